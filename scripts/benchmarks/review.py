"""What a doubt's band means, and how well the overlay's marks tell an imitation from an honest signature."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

from benchmarks.signers import Role, Signer, folders
from benchmarks.tables import percent, table
from sigedge import CaseBase, Decision, SigedgeError, Strictness
from sigedge.cases.index import cases_of
from sigedge.features.query import Query
from sigedge.folders import PICTURE_SUFFIXES
from sigedge.matching import bands
from sigedge.matching.decision import shortfall
from sigedge.matching.one_to_one import best_look
from sigedge.matching.overlay import DIFFERENCE
from sigedge.reasons import Reason
from sigedge.results import Band
from sigedge.store import records

SPECIMENS = (1, 3)
QUERIES = 5  # of each kind, for each writer
MISPLACED = 0.1  # of the imitations under review are mild, and of the honest signatures serious


@dataclass(frozen=True)
class Doubt:
    dataset: str
    specimens: int
    is_imitation: bool
    is_review: bool  # rather than `no_match`
    band: Band | None
    score: float
    shortfall: float
    marked: float  # the share of the overlay that is amber


def measure(data: Path, seed: int, writers: int) -> Iterator[str]:
    choosing, held_back = (
        [doubt for signer in _signers(folders(data, role), seed, writers) for doubt in _doubts(signer)]
        for role in (Role.CALIBRATION, Role.TEST)
    )
    yield from _edges([each for each in choosing if each.is_review])
    groups = {"Calibration writers": choosing, "Test writers": held_back}
    groups |= {name: list(own) for name, own in groupby(held_back, key=lambda each: each.dataset)}
    parts = [
        ([label, str(count)], [each for each in doubts if each.specimens == count])
        for label, doubts in groups.items()
        for count in SPECIMENS
    ]
    kinds = [
        f"{kind} {words}"
        for kind in ("Honest", "Imitated")
        for words in ("doubts", "mild, moderate, serious")
    ]
    yield from table(["Writers", "Specimens", *kinds], (start + _shares(part) for start, part in parts))
    rows = (start + _areas([each for each in part if each.is_review]) for start, part in parts)
    yield from table(["Writers", "Specimens", "Reviews", "AUC: marks", "AUC: band", "AUC: score"], rows)


def _signers(writers: list[Path], seed: int, most: int) -> Iterator[Signer]:
    """From each set of pictures with imitations. The queries are from `later`, where a writer has it."""
    rng = np.random.default_rng(seed)

    def shuffled(folder: Path) -> list[Path]:
        pictures = sorted(file for file in folder.glob("*") if file.suffix in PICTURE_SUFFIXES)
        return sorted(pictures, key=lambda _: rng.random())

    imitated = (folder for folder in writers if (folder / "forged").is_dir())
    for dataset, own in groupby(imitated, key=lambda folder: folder.parent.name):
        for folder in list(own)[:most]:
            genuine, later, forged = (shuffled(folder / kind) for kind in ("genuine", "later", "forged"))
            if len(genuine) >= max(SPECIMENS):
                yield Signer(
                    dataset, folder.name, genuine[: max(SPECIMENS)] + later if later else genuine, forged
                )


def _doubts(signer: Signer) -> Iterator[Doubt]:
    kinds = {False: signer.queries(max(SPECIMENS), QUERIES), True: signer.pictures(signer.forged[:QUERIES])}
    with tempfile.TemporaryDirectory() as home, CaseBase(home) as base:
        queries = []
        for is_imitation, pictures in kinds.items():
            for picture in pictures:
                with suppress(SigedgeError):  # it would be `retry`, which is no doubt
                    queries.append((is_imitation, base.read(picture)))
        for count in SPECIMENS:
            try:
                base.enrol(signer.person_id, signer.pictures(signer.genuine[:count]))
            except SigedgeError:
                continue
            for is_imitation, query in queries:
                found = base.verify(signer.person_id, query)
                if found.reason_code == Reason.COPY:  # some sets hold one signing twice
                    continue
                if found.decision != Decision.MATCH and found.score is not None:
                    is_review = found.decision == Decision.REVIEW
                    measures = _measures(base, signer.person_id, query) if is_review else (np.inf, 0)
                    yield Doubt(
                        signer.dataset, count, is_imitation, is_review, found.band, found.score, *measures
                    )


def _measures(base: CaseBase, person_id: str, query: Query) -> tuple[float, float]:
    with base.reading() as db:
        looks = [best_look(query, case) for case in cases_of(db, records.key_of(db, person_id))]
    picture = np.asarray(Image.open(io.BytesIO(base.explain(person_id, query))))
    amber = (picture == DIFFERENCE).all(axis=2)
    return shortfall(max(looks, key=lambda look: look.score), Strictness.STANDARD), float(amber.mean())


def _edges(reviews: list[Doubt]) -> Iterator[str]:
    honest, imitated = ([e.shortfall for e in reviews if e.is_imitation == kind] for kind in (False, True))
    rows = [("In use", bands.MILD_UP_TO, bands.SERIOUS_FROM)]
    if honest and imitated:
        rows.append(
            (
                "By the calibration writers",
                np.quantile(imitated, MISPLACED),
                np.quantile(honest, 1 - MISPLACED),
            )
        )
    return table(
        ["Edges", "Mild up to", "Serious from"],
        ([name, f"{low:.1f}", f"{high:.1f}"] for name, low, high in rows),
    )


def _shares(doubts: list[Doubt]) -> list[str]:
    cells = []
    for kind in (False, True):
        own = [each.band for each in doubts if each.is_imitation == kind]
        shares = (percent((each == band for each in own), digits=0) for band in Band)
        cells += [str(len(own)), ", ".join(shares) if own else "–"]
    return cells


def _areas(reviews: list[Doubt]) -> list[str]:
    truth = [each.is_imitation for each in reviews]
    cues = np.array(
        [(each.marked, list(Band).index(each.band or Band.MILD), -each.score) for each in reviews]
    ).T
    areas = [f"{roc_auc_score(truth, cue):.2f}" for cue in cues] if len(set(truth)) > 1 else ["–"] * 3
    return [str(len(reviews)), *areas]
