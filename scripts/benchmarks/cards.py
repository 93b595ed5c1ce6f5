"""Measure the import of cards against enrolling the same signatures clean. docs/cards.md has the figures.

Every layout is made from one filled-in sample, and every stack is previewed and then imported.
"""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import sigedge
from benchmarks.paper import labelled
from benchmarks.signers import Signer, enrolled
from benchmarks.tables import table
from sigedge.arrays import Floats, Pixels
from sigedge.features.query import Query
from sigedge.forms.layout import Area, Layout
from sigedge.imaging.decoding import read_picture
from sigedge.imports import service
from sigedge.imports.cards import CardImport
from support import cards, scenes
from support.imports import ADMIN

_QUERIES, _FORGERIES = 4, 2
_FIRST_ID = 40_012_300  # the rest follow it, so that a misread figure is often somebody else's ID
_SHEETS_BOXES = [
    Area(left, top, right, bottom)
    for top, bottom in pairwise((8.4, 29, 49.5, 70, 90.7))
    for left, right in pairwise((10.8, 50, 89.3))
]
_WAYS = {"scanned": cards.scanned, "photographed": cards.photographed}


@dataclass(frozen=True)
class CardHolder:
    person_id: str
    clean: list[Pixels]
    genuine: list[Query]
    forged: list[Query]


class CardTrials:
    """Totals, by the name of a row."""

    def __init__(self, clean: sigedge.CaseBase) -> None:
        self._clean, self.totals = clean, defaultdict[str, Counter[str]](Counter)

    def holder(self, clean: list[Pixels], genuine: Iterable[Pixels], forged: Iterable[Pixels]) -> CardHolder:
        person_id = str(_FIRST_ID + self._clean.head_count())
        self._clean.enrol(person_id, clean)
        return CardHolder(person_id, clean, [*self._read(genuine)], [*self._read(forged)])

    def _read(self, pictures: Iterable[Pixels]) -> Iterator[Query]:
        for picture in pictures:
            with suppress(sigedge.NoSignatureError):
                yield self._clean.read(picture)

    def signer(self, signer: Signer, specimens: int) -> CardHolder:
        clean = list(signer.pictures(signer.genuine[:specimens]))
        return self.holder(
            clean, signer.queries(specimens, _QUERIES), signer.pictures(signer.forged[:_FORGERIES])
        )

    def stack(self, row: str, layout: Layout, holders: Sequence[CardHolder], pages: Iterable[Pixels]) -> None:
        """Where the layout has a number, the files' names say nothing."""
        total = self.totals[row]
        with tempfile.TemporaryDirectory() as folder, enrolled([], 0) as base:
            names = [f"scan{at}" if layout.numbers else each.person_id for at, each in enumerate(holders)]
            for name, page in zip(names, pages, strict=True):
                Image.fromarray(page).save(f"{folder}/{name}.jpg", quality=92)
            (listed := base.home / "list.csv").write_text(
                "\n".join(["ID", *map(str, range(_FIRST_ID, _FIRST_ID + 500))])
            )
            base.layouts.add("card", layout)
            started, work = sum(os.times()[:4]), CardImport(Path(folder), "card", listed)
            service.read(base, ADMIN, work)
            service.preview(base, ADMIN, work)
            given = {
                Path(each.page.place).stem: [one.person_id for one in each.holders.values()]
                for each in work.contacts
            }
            service.carry_out(base, ADMIN, work)
            total["milliseconds"] += round(1000 * (sum(os.times()[:4]) - started))
            people = {each.person_id for each in base.people()}
            for name, holder in zip(names, holders, strict=True):
                is_wrong = bool(set(given.get(name, ())) - {holder.person_id, None})
                total.update(cards=1, wrong=is_wrong, left_out=holder.person_id not in people)
                for kind, queries in (("genuine", holder.genuine), ("forged", holder.forged)):
                    total[kind] += len(queries)
                    total[f"clean {kind}"] += _matches(self._clean, holder.person_id, queries)
                    total[f"card {kind}"] += holder.person_id in people and _matches(
                        base, holder.person_id, queries
                    )


def measure(data: Path, signers: Sequence[Signer], designs: range, kinds: Sequence[str]) -> Iterator[str]:
    with enrolled([], 0) as clean:
        trials = CardTrials(clean)
        if "drawn" in kinds:
            _drawn(trials, signers, designs)
        if "cheques" in kinds:
            _cheques(trials, signers, data)
        if "sheets" in kinds:
            _sheets(trials, data)
    headings = [
        "",
        "Cards",
        "Match: clean",
        "card",
        "Imitations: clean",
        "card",
        "Left out",
        "Wrong ID",
        "Cards/s",
    ]
    yield from table(headings, ([row, *_figures(total)] for row, total in trials.totals.items()))


def _drawn(trials: CardTrials, signers: Sequence[Signer], designs: range) -> None:
    for at, seed in enumerate(designs):
        rng, design = np.random.default_rng(seed), cards.Card.drawn(seed, (200, 300)[seed % 3 == 0])
        sample, *holders = (trials.signer(each, len(design.places)) for each in signers[at :: len(designs)])
        filled_in = scenes.scanned(design.filled(sample.person_id, sample.clean, rng), rng)
        layout = Layout.of(filled_in, design.areas, [design.area(design.number)])
        for way, taken in _WAYS.items():
            pages = (
                taken(design.filled(each.person_id, each.clean, rng, _name(rng)), rng) for each in holders
            )
            trials.stack(f"Drawn cards, {way}", layout, holders, pages)


def _cheques(trials: CardTrials, signers: Sequence[Signer], data: Path) -> None:
    """Real designs, each signed once."""
    rng, blanks = np.random.default_rng(0), labelled(data / "extra/ssbi/checks")
    for at, (path, (area, *_)) in enumerate(blanks.items()):
        colours = Image.fromarray(read_picture(path)).convert("RGB")
        blank = np.asarray(ImageOps.contain(colours, (1600, 1600)), np.float32) / 255
        sample, *holders = (trials.signer(each, 1) for each in signers[at :: len(blanks)])
        layout = Layout.of(
            scenes.scanned(_signed(blank, area, sample, rng), rng), [Area(*(100 * area).tolist())]
        )
        pages = (cards.scanned(_signed(blank, area, each, rng), rng) for each in holders)
        trials.stack("Real cheque designs, scanned", layout, holders, pages)


def _sheets(trials: CardTrials, data: Path) -> None:
    """Real scans of real paper. The clean signatures are cut out by the set's labels."""
    by_signer, folder = defaultdict(list), data / "extra/ssbi/signatures"
    for path, boxes in sorted(labelled(folder / "genuine").items()):
        by_signer[path.name[:3]].append((path, boxes))
    forged = {path.name[:3]: (path, boxes) for path, boxes in labelled(folder / "forged").items()}
    sample, *firsts = (own[0][0] for own in by_signer.values())
    holders = [
        trials.holder(
            _cut_out(*first),
            [each for other in others[:1] for each in _cut_out(*other)],
            _cut_out(*forged[name]) if name in forged else [],
        )
        for name, (first, *others) in list(by_signer.items())[1:]
    ]
    layout = Layout.of(sample, _SHEETS_BOXES)
    trials.stack("Real sheets of eight boxes", layout, holders, map(read_picture, firsts))


def _cut_out(path: Path, boxes: list[Floats]) -> list[Pixels]:
    page = read_picture(path)
    edges = ((box * (page.shape[1::-1] * 2)).astype(int) for box in boxes)
    return [page[top:bottom, left:right] for left, top, right, bottom in edges]


def _signed(blank: Floats, area: Floats, holder: CardHolder, rng: np.random.Generator) -> Floats:
    start, end = area.reshape(2, 2) * blank.shape[1::-1]
    cover = scenes.cover_of(scenes.cropped(holder.clean[0]), *(end - start) * (0.95, 1.25))
    centre = (start + end) / 2 + (end - start) * rng.uniform(-0.1, 0.1, 2)
    return scenes.inked(blank, cover, scenes.BLUE, tuple(centre))


def _name(rng: np.random.Generator) -> str:
    return " ".join(rng.choice(scenes.PROSE.split(), 3)).title()


def _matches(base: sigedge.CaseBase, person_id: str, queries: list[Query]) -> int:
    return sum(base.verify(person_id, query).decision == "match" for query in queries)


def _figures(total: Counter[str]) -> list[str]:
    shares = (
        100 * total[f"{way} {kind}"] / max(total[kind], 1)
        for kind in ("genuine", "forged")
        for way in ("clean", "card")
    )
    speed = 1000 * total["cards"] / total["milliseconds"]
    return [
        str(total["cards"]),
        *(f"{each:.1f}" for each in shares),
        str(total["left_out"]),
        str(total["wrong"]),
        f"{speed:.1f}",
    ]
