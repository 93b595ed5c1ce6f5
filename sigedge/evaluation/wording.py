"""A trial's figures as a JSON record, and records as a table."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from tabulate import tabulate

from sigedge.evaluation.methods.catalogue import METHODS
from sigedge.evaluation.metrics import figures
from sigedge.evaluation.trial import Trial

Summary: TypeAlias = dict[str, Any]

HEADINGS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "far": "FAR",
    "frr": "FRR",
    "eer": "EER",
    "query_ms": "ms/query",
}


def summarise(trial: Trial) -> Summary:
    found = {
        name: estimate and [round(float(n), 2) for n in estimate] for name, estimate in figures(trial).items()
    }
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


def cells(summary: Summary) -> list[tuple[str, str]]:
    """The figure and its interval under each of HEADINGS."""
    return [
        ("-", "") if interval is None else (f"{summary[name]:.2f}", "{:.1f}-{:.1f}".format(*interval))
        for name, interval in summary["intervals"].items()
    ]


def protocols(summaries: Sequence[Summary]) -> list[str]:
    """What the figures were measured on, naming the methods that met other signatures than the first did."""
    methods: dict[str, list[str]] = {}
    for summary in summaries:
        methods.setdefault(_protocol(summary), []).append(summary["method"])
    first, *others = methods
    lines = [first, *(f"For {', '.join(methods[protocol])}: {protocol}" for protocol in others)]
    tried = {summary["method"] for summary in summaries}
    if verifiers := [name for name, method in METHODS.items() if method.verifies and name in tried]:
        lines.append(f"Not built to identify, so judge by FAR, FRR and EER: {', '.join(verifiers)}.")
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
    rows = []
    for summary in summaries:
        values, intervals = zip(*cells(summary), strict=True)
        rows += [[summary["method"], *values, summary["seconds"]], ["", *intervals, ""]]
    headers = ["Method", *HEADINGS.values(), "Seconds"]
    lines = tabulate(
        rows, headers, "plain", disable_numparse=True, stralign="right", colalign=["left"]
    ).splitlines()
    notes = ["Rates are in percent, above their 95% intervals.", *protocols(summaries)]
    return "\n\n".join("\n".join(block) for block in (lines, notes, findings(summaries)) if block)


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
