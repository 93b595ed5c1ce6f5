"""Fit the forecast of flags on the calibration writers, and try it on the test writers.

Everybody in a trial is honest.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import groupby, islice, permutations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.signers import Role, Signer, folders
from benchmarks.tables import table
from benchmarks.term import shrunk
from sigedge import Decision, NoSignatureError, Strictness
from sigedge.arrays import Pixels
from sigedge.features.query import Query
from sigedge.folders import PICTURE_SUFFIXES
from sigedge.imaging.ink import read_ink
from sigedge.matching import decision, grading
from sigedge.matching.assessment import Assessment
from sigedge.matching.case import Case
from sigedge.matching.grading import CUES, CaseTraits, Forecaster, TallyRow
from sigedge.matching.one_to_one import best_look
from sigedge.results import Grade, Origin
from training.pens import Pen, read_trace

SPECIMENS, VISITS, CHECK_INS = 3, 3, 3
SMALL, TINY = (300, 80), (140, 60)
_DRAWS = {Role.CALIBRATION: 3, Role.TEST: 1}  # of each writer's signatures; few writers are there to fit on
_FREER = 3  # the weights are held less tightly to zero than the sets' shifts are


class HallTrial(NamedTuple):
    """One writer with one kind of case."""

    dataset: str
    kind: str
    traits: CaseTraits
    check_ins: int
    flags: dict[str, int]  # at each strictness


class HallOutcome(NamedTuple):
    """In percent of the seats."""

    fewest: float
    expected: float
    most: float
    flagged: float


def measure(data: Path, seed: int, writers: int, kept: Path | None, write: bool) -> Iterator[str]:
    trials = _kept_or_made(data, seed, writers, kept)
    fitted = _fit(trials[Role.CALIBRATION])
    constants = json.dumps(asdict(fitted), indent=2) + "\n"
    if write:
        grading.FILE.write_text(constants, encoding="utf-8")
    in_use = fitted if write else grading.forecaster()
    yield f"Fitted on the calibration writers:\n{constants}"
    yield f"The constants in use, which the tables try, are {'these' if in_use == fitted else 'others'}.\n"
    parts, held_back = {f"{role.title()} writers": own for role, own in trials.items()}, trials[Role.TEST]
    yield from table(["Writers", "Grade", "Cases", "Forecast", "Flagged"], _by_grade(in_use, parts))
    sets = sorted({each.dataset for each in held_back})
    yield from table(["Flagged (forecast range)", *sets], _by_hall(in_use, held_back, sets))
    headings = ["Sitting", "Halls within the range", "Mean width", "Mean miss"]
    yield from table(headings, _in_all(in_use, held_back))
    areas = [_area(in_use, [each for each in held_back if each.dataset == name]) for name in sets]
    yield from table(["", *sets], [["AUC of the order of need", *areas]])


def _kept_or_made(data: Path, seed: int, writers: int, kept: Path | None) -> dict[str, list[HallTrial]]:
    """For each role."""
    if kept and kept.exists():
        return {
            role: [HallTrial(name, kind, CaseTraits(*traits), *rest) for name, kind, traits, *rest in rows]
            for role, rows in json.loads(kept.read_text(encoding="utf-8")).items()
        }
    rng = np.random.default_rng(seed)
    trials = {
        str(role): [
            each for folder in [*_writers(data, role, writers)] * draws for each in _trials(folder, rng)
        ]
        for role, draws in _DRAWS.items()
    }
    if kept:
        kept.write_text(json.dumps(trials), encoding="utf-8")
    return trials


def _fit(trials: list[HallTrial]) -> Forecaster:
    """A logistic regression. Each set has shifts of its own, as a site would, and they give the spreads."""
    sites = sorted({(bool(each.traits.learned), each.dataset) for each in trials})
    others = [level for level in Strictness if level != Strictness.STANDARD]
    rows, flagged, counts = [], [], []
    for trial, level in product(trials, Strictness):
        site = bool(trial.traits.learned), trial.dataset
        shared = [*trial.traits.cues, *(level == each for each in others)]
        rows += [[*(_FREER * np.array(shared)), *(site == each for each in sites)]] * 2
        flagged += [True, False]
        counts += [trial.flags[level], trial.check_ins - trial.flags[level]]
    model = LogisticRegression(fit_intercept=False, max_iter=5000, tol=1e-7)
    found = model.fit(rows, flagged, sample_weight=np.array(counts) / len(Strictness)).coef_[0]
    weights, shifts = np.round(_FREER * found[: -len(sites)], 2).tolist(), found[-len(sites) :]
    spreads = []
    for has_learned in (False, True):
        own = shifts[[site[0] == has_learned for site in sites]]
        spreads.append(round(float(own.std(ddof=1) * np.sqrt(1 + 1 / len(own))), 2))  # of one more site
    levels = dict(zip(map(str, others), weights[len(CUES) :], strict=True))
    return Forecaster(dict(zip(CUES, weights, strict=False)), {"standard": 0, **levels}, spreads)


def _by_grade(model: Forecaster, parts: dict[str, list[HallTrial]]) -> Iterator[list[str]]:
    for (name, trials), grade in product(parts.items(), Grade):
        if own := [each for each in trials if model.grading(each.traits).grade == grade]:
            found = _outcome(model, own)
            yield [name, grade.words, str(len(own)), f"{found.expected:.0f}%", f"{found.flagged:.0f}%"]


def _by_hall(model: Forecaster, trials: list[HallTrial], sets: list[str]) -> Iterator[list[str]]:
    halls = _halls(trials)
    for kind in dict.fromkeys(kind for _, kind in halls):
        found = (_outcome(model, halls[name, kind]) if (name, kind) in halls else None for name in sets)
        yield [kind, *(f"{e.flagged:.0f} ({e.fewest:.0f}–{e.most:.0f})" if e else "–" for e in found)]


def _in_all(model: Forecaster, trials: list[HallTrial]) -> Iterator[list[str]]:
    first = [_outcome(model, own) for own in _halls(trials).values()]
    for when, halls in (("First", first), ("Second", list(_second_sittings(model, trials)))):
        within = sum(each.fewest <= each.flagged <= each.most for each in halls)
        width = np.mean([each.most - each.fewest for each in halls])
        miss = np.mean([abs(each.expected - each.flagged) for each in halls])
        yield [when, f"{within} of {len(halls)}", f"{width:.0f}", f"{miss:.0f}"]


def _second_sittings(model: Forecaster, trials: list[HallTrial]) -> Iterator[HallOutcome]:
    """Half of a set's writers have sat before, with the kind of case that the other half now have."""
    for own in _halls(trials).values():
        for earlier, later in permutations((own[::2], own[1::2])) if len(own) > 1 else ():
            past = model.rows_of(model.tally(_seats(earlier), Strictness.STANDARD))
            yield _outcome(model, later, past)


def _halls(trials: list[HallTrial]) -> dict[tuple[str, str], list[HallTrial]]:
    """A set's writers, who all have one kind of case."""
    halls = defaultdict(list)
    for each in trials:
        halls[each.dataset, each.kind].append(each)
    return halls


def _seats(trials: list[HallTrial]) -> list[tuple[CaseTraits, bool]]:
    """One for each check-in, with whether it was flagged."""
    return [(e.traits, at < e.flags[Strictness.STANDARD]) for e in trials for at in range(e.check_ins)]


def _outcome(model: Forecaster, trials: list[HallTrial], past: Sequence[TallyRow] = ()) -> HallOutcome:
    traits, flagged = zip(*_seats(trials), strict=True)
    counts = *model.flags(traits, Strictness.STANDARD, past), sum(flagged)
    return HallOutcome(*(100 * count / len(flagged) for count in counts))


def _area(model: Forecaster, trials: list[HallTrial]) -> str:
    """How well the order of need tells who is flagged."""
    traits, flagged = zip(*_seats(trials), strict=True)
    return f"{roc_auc_score(flagged, [model.log_odds(each) for each in traits]):.2f}"


def _writers(data: Path, role: Role, most: int) -> Iterator[Path]:
    for _, own in groupby(folders(data, role), key=lambda folder: folder.parent):
        yield from islice(filter(_has_enough, own), most)


def _has_enough(folder: Path) -> bool:
    genuine, later = (len(_files(folder / kind)) for kind in ("genuine", "later"))
    return genuine >= SPECIMENS and (later or genuine - SPECIMENS) >= 2


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if file.suffix in (*PICTURE_SUFFIXES, ".csv"))


def _trials(folder: Path, rng: np.random.Generator) -> Iterator[HallTrial]:
    """The check-ins are from `later`, where the writer has it. Traces get another pen for those."""
    signer = Signer(folder.parent.name, folder.name, [], [])

    def pictures(files: list[Path]) -> list[Pixels]:
        if files[0].suffix != ".csv":
            return list(signer.pictures(files))
        pen = Pen.random(rng)
        return [pen.follow(read_trace(file), rng) for file in files]

    genuine, later = (
        sorted(_files(folder / kind), key=lambda _: rng.random()) for kind in ("genuine", "later")
    )
    specimens = pictures(genuine[:SPECIMENS])
    signed = _read(pictures((later or genuine[SPECIMENS:])[: 2 * CHECK_INS + VISITS]))
    learnable = VISITS if len(signed) >= VISITS + 4 else 0
    visits, signed = signed[:learnable], signed[learnable:]
    pairs = list(zip(signed[::2], signed[1::2], strict=False))[:CHECK_INS]
    for kind, case in _cases(specimens, visits) if pairs else ():
        flags = [_flags(case, *pair) for pair in pairs]
        counts = {str(level): sum(level in each for each in flags) for level in Strictness}
        yield HallTrial(signer.dataset, kind, CaseTraits.of(case), len(pairs), counts)


def _read(pictures: list[Pixels] | list[bytes]) -> list[Query]:
    found = []
    for picture in pictures:
        with suppress(NoSignatureError):  # it is refused, and they sign again
            found.append(Query(read_ink(picture)))
    return found


def _cases(specimens: list[Pixels], visits: list[Query]) -> Iterator[tuple[str, Case]]:
    whole = _read(specimens)
    small, tiny = (_read([shrunk(specimens[at], size)]) for at, size in enumerate((SMALL, TINY), 1))
    kinds = {"One tiny": tiny, "One small": small, "One": whole[:1], "Two": whole[1:], "Three": whole}
    yield from ((kind, _case_of(own, [Origin.ENROLLED] * len(own))) for kind, own in kinds.items() if own)
    own, origins = list(small), [Origin.ENROLLED]
    for number, visit in enumerate(visits if small else [], 1):
        look = best_look(visit, _case_of(own, origins))
        if (is_sure := decision.is_convincing(look)) or not _matches(look, Strictness.STANDARD):
            own.append(visit)
            origins.append(Origin.MATCHED if is_sure else Origin.VOUCHED)
        if number in (1, VISITS):
            yield f"One small, after {number} of {VISITS} sittings", _case_of(own, origins)


def _case_of(specimens: list[Query], origins: list[Origin]) -> Case:
    features = np.stack([each.as_specimen() for each in specimens])
    return Case.of([str(at) for at in range(len(specimens))], features, origins=origins)


def _flags(case: Case, first: Query, second: Query) -> set[Strictness]:
    """The strictnesses at which the door flags somebody who signs again when asked."""
    look = best_look(first, case)
    doubting = {level for level in Strictness if not _matches(look, level)}
    both = replace(best_look(second, case), other_score=look.score) if doubting else look
    return {level for level in doubting if not _matches(both, level)}


def _matches(look: Assessment, level: Strictness) -> bool:
    return decision.one_to_one(look, level, False)[0] == Decision.MATCH
