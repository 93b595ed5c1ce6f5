"""A trial's figures as a JSON record, and records as a table."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from tabulate import tabulate

from sigedge.evaluation.methods.catalogue import METHODS
from sigedge.evaluation.metrics import figures
from sigedge.evaluation.trial import Trial

Summary: TypeAlias = dict[str, Any]


class TrialQuestion(NamedTuple):
    """One table of figures. `headings` are by their keys in a summary."""

    words: str
    headings: dict[str, str]
    legend: list[str]


IDENTIFICATION = TrialQuestion(
    "Who signed? (identification)",
    {
        "accuracy": "Accuracy",
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F1",
        "query_ms": "ms/query",
    },
    [
        "Accuracy: how often is the first candidate the signer?",
        "Precision: when a person comes first, how often did they sign?",
        "Recall: when a person signed, how often do they come first? F1 combines the two.",
    ],
)
VERIFICATION = TrialQuestion(
    "Did this person sign? (verification)",
    {"far": "FAR", "frr": "FRR", "eer": "EER"},
    [
        "FAR: how often is somebody else's signature accepted?",
        "FRR: how often is the person's own signature not accepted?",
        "EER: what are both rates at the threshold that makes them equal?",
    ],
)


def identifies(method: str) -> bool:
    """A verifier knows one person alone, so its scores cannot rank people."""
    return method not in METHODS or not METHODS[method].verifies


def summarise(trial: Trial) -> Summary:
    found = {
        name: estimate and [round(float(n), 2) for n in estimate] for name, estimate in figures(trial).items()
    }
    if not identifies(trial.method):
        found |= dict.fromkeys(IDENTIFICATION.headings.keys() - {"query_ms"})
    genuine_claims = sum(claim.is_genuine for claim in trial.claims)
    return {
        "method": trial.method,
        **{name: estimate and estimate[0] for name, estimate in found.items()},
        "seconds": round(trial.seconds, 1),
        "intervals": {name: estimate and estimate[1:] for name, estimate in found.items()},
        "people": len(trial.specimens),
        "references": trial.references,
        "queries": len(trial.queries),
        "unusable_queries": sum(query.first is None for query in trial.queries),
        "genuine_claims": genuine_claims,
        "impostor_claims": len(trial.claims) - genuine_claims,
        "impostors": trial.impostors,
        **trial.findings,
    }


def answers(summaries: Sequence[Summary]) -> list[tuple[TrialQuestion, Sequence[Summary]]]:
    """Each question, with the methods that are built to answer it."""
    identifiers = [summary for summary in summaries if identifies(summary["method"])]
    return [each for each in ((IDENTIFICATION, identifiers), (VERIFICATION, summaries)) if each[1]]


def cells(summary: Summary, question: TrialQuestion) -> list[tuple[str, str]]:
    """The figure and its interval under each of the question's headings."""
    return [
        (f"{summary[name]:.2f}", "{:.1f}-{:.1f}".format(*interval))
        if (interval := summary["intervals"][name])
        else ("-", "")
        for name in question.headings
    ]


def protocols(summaries: Sequence[Summary]) -> list[str]:
    """What the figures were measured on, naming the methods that met other signatures than the first did."""
    methods: dict[str, list[str]] = {}
    for summary in summaries:
        methods.setdefault(_protocol(summary), []).append(summary["method"])
    first, *others = methods
    lines = [first, *(f"For {', '.join(methods[protocol])}: {protocol}" for protocol in others)]
    if verifiers := [summary["method"] for summary in summaries if not identifies(summary["method"])]:
        lines.append(f"Built to verify only, so not asked who signed: {', '.join(verifiers)}.")
    return lines


def findings(summaries: Sequence[Summary]) -> list[str]:
    """In words; there are none unless the default method was tried on the case base."""
    if (examined := next((summary for summary in summaries if "confused" in summary), None)) is None:
        return []
    confused = [
        "Easily confused: {} and {}, in {} of their specimens.".format(*pair["people"], pair["specimens"])
        for pair in examined["confused"]
    ]
    disagreeing = [
        f"Specimens disagree: {person['person_id']}, at number {', '.join(map(str, person['specimens']))}."
        for person in examined["disagreeing"]
    ]
    return confused + disagreeing or ["Nobody is easily confused, and nobody's specimens disagree."]


def table(summaries: Sequence[Summary]) -> str:
    tables = [_table_of(*each) for each in answers(summaries)]
    notes = ["Rates are in percent, above their 95% intervals.", *protocols(summaries)]
    return "\n\n".join("\n".join(block) for block in (*tables, notes, findings(summaries)) if block)


def _table_of(question: TrialQuestion, summaries: Sequence[Summary]) -> list[str]:
    rows = []
    for summary in summaries:
        values, intervals = zip(*cells(summary, question), strict=True)
        rows += [[summary["method"], *values, summary["seconds"]], ["", *intervals, ""]]
    headers = ["Method", *question.headings.values(), "Seconds"]
    lines = tabulate(
        rows, headers, "plain", disable_numparse=True, stralign="right", colalign=["left"]
    ).splitlines()
    return [question.words, *lines, *question.legend]


def _protocol(summary: Summary) -> str:
    held_out = f"references each: {summary['references']}" if summary["references"] else "leaving one out"
    unusable = (
        f" ({summary['unusable_queries']} without a usable signature)" if summary["unusable_queries"] else ""
    )
    return (
        f"People: {summary['people']}, {held_out}. Queries: {summary['queries']}{unusable}. "
        f"Claims: {summary['genuine_claims']} genuine, "
        f"{summary['impostor_claims']} false ({summary['impostors']})."
    )
