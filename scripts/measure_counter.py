#!/usr/bin/env python3
"""Measure how well slips with several signatures are read. docs/counter.md gives the figures."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageOps

import sigedge
from measure_paper import Figures, empty_base, labelled
from sigedge.arrays import Floats, Pixels
from sigedge.counter.accounts import Accounts
from sigedge.counter.examining import examine
from sigedge.counter.grounds import Flag
from sigedge.counter.mandate import ALWAYS, Band, Mandate, Signatory, Term
from sigedge.counter.rules import ALL
from sigedge.counter.slips import Entry
from sigedge.counter.teller import Teller
from sigedge.forms.area import Area
from sigedge.imaging.decoding import read_grey, read_picture
from sigedge.staff.roles import Role, Staff
from support import scenes

ADMIN = Staff("admin1", Role.ADMIN)
SPECIMENS = 5


@dataclass(frozen=True)
class Paper:
    way: str
    blank: Floats
    places: Floats  # left, top, right, bottom in pixels, of the strip along which people sign
    layout: str | None = None


def enrolled(base: sigedge.CaseBase, data: Path, people: int) -> dict[str, Path]:
    """Writers' folders by ID. Only those who have been imitated take part."""
    writers = {}
    for dataset in sorted(folder for folder in data.iterdir() if folder.name != "extra"):
        for writer in [each for each in sorted(dataset.iterdir()) if (each / "forged").is_dir()][:people]:
            writers[person_id := f"{dataset.name}-{writer.name}"] = writer
            base.enrol(person_id, sorted(writer.glob("genuine/*"))[:SPECIMENS])
    return writers


def all_of(base: sigedge.CaseBase, ids: list[str], reference: str = "1") -> Entry:
    account = Accounts(base).set(
        "+".join(ids), Mandate((Term(Band(), ALWAYS, ALL, tuple(map(Signatory, ids))),)), ADMIN
    )
    return Entry(account.number, Decimal(1), reference)


def one_of(files: list[Path], rng: np.random.Generator) -> Pixels:
    return read_grey(files[rng.integers(len(files))])


def signed(paper: Paper, signatures: list[Pixels], rng: np.random.Generator) -> Floats:
    """Side by side in a third of the strip each, some only half as long as their neighbours."""
    left, top, right, bottom = paper.places
    page, room = paper.blank, (right - left) / 3
    for number, signature in enumerate(signatures):
        cover = scenes.cover_of(scenes.cropped(signature), room * rng.uniform(0.5, 0.95), bottom - top)
        centre = (right - (number + 0.5) * room, (top + bottom) / 2 + rng.uniform(-15, 15))
        page = scenes.inked(page, cover, (scenes.BLUE, scenes.BLACK)[rng.integers(2)], centre)
    return page


def papers(base: sigedge.CaseBase, data: Path) -> Iterator[Paper]:
    """Each cheque's own signing area holds one signature, so it is widened leftwards to hold three."""
    for path, (area, *_) in labelled(data / "extra/ssbi/checks").items():
        strip = np.array([max(area[2] - 0.7, 0.05), *area[1:]])
        base.layouts.add(path.name, path, [Area(*(100 * strip).tolist())])
        colours = ImageOps.contain(Image.fromarray(read_picture(path)).convert("RGB"), (2000, 2000))
        yield Paper("cheque", np.asarray(colours, np.float32) / 255, strip * (colours.size * 2), path.name)
        yield Paper("slip", scenes.blank((1800, 800)), np.array([100, 380, 1700, 640]))


def matched(
    base: sigedge.CaseBase, entry: Entry, picture: Pixels, layout: str | None
) -> dict[str | None, str]:
    try:
        return {
            each.person_id: each.decision for each in reversed(examine(base, entry, picture, layout).findings)
        }
    except sigedge.NoSignatureError:
        return {}


def slips(data: Path, people: int) -> Figures:
    """Everybody on the account must sign. Every other picture is a scan, and the rest photographs."""
    rng, figures = np.random.default_rng(0), defaultdict(list)
    with empty_base() as base:
        writers, forms = enrolled(base, data, people), list(papers(base, data))
        for number, (signers, first) in enumerate((n, each) for n in (1, 2, 3) for each in list(writers) * 2):
            ids = [first, *rng.choice(sorted(writers.keys() - {first}), signers - 1, replace=False).tolist()]
            paper, entry = forms[(number + number // len(writers)) % len(forms)], all_of(base, sorted(ids))
            own = [one_of(sorted(writers[each].glob("genuine/*"))[SPECIMENS:], rng) for each in ids]
            imitation = one_of(sorted(writers[first].glob("forged/*")), rng)
            order, scene = rng.permutation(signers), (scenes.scanned, scenes.photographed)[rng.integers(2)]
            genuine, forged = (
                scene(signed(paper, [each[at] for at in order], rng), rng)
                for each in (own, [imitation, *own[1:]])
            )
            started = time.process_time()
            found = matched(base, entry, genuine, paper.layout)
            name = f"{paper.way}.{signers}"
            figures[f"{name}.seconds"].append(time.process_time() - started)
            figures[f"{name}.found"] += [100 * (found.get(each) in ("match", "review")) for each in ids]
            figures[f"{name}.match"] += [100 * (found.get(each) == "match") for each in ids]
            found = matched(base, entry, forged, paper.layout)
            figures[f"{name}.imitation_match"].append(100 * (found.get(first) == "match"))
            figures["alone.match"] += [
                100 * (base.verify(*each).decision == "match") for each in zip(ids, own, strict=True)
            ]
            figures["alone.imitation_match"].append(100 * (base.verify(first, imitation).decision == "match"))
    yield from ((name, float(np.mean(values))) for name, values in sorted(figures.items()))


def copies(data: Path, people: int) -> Figures:
    """Each writer signs ten slips. Then two of those signatures come again on other slips, any way up."""
    rng, figures = np.random.default_rng(0), defaultdict(list)
    with empty_base() as base:
        teller = Teller(base, ADMIN)
        for person_id, writer in enrolled(base, data, people).items():
            signatures = list(map(read_grey, sorted(writer.glob("genuine/*"))[SPECIMENS:][:10]))
            for number, signature in enumerate(signatures):
                slip = teller.check(all_of(base, [person_id], str(number)), scenes.plain(signature, rng))
                figures["new_signing_flagged"].append(100 * (Flag.COPY in slip.grounds.flags))
            for way, signature in zip((scenes.plain, scenes.desk), signatures, strict=False):
                picture = np.rot90(way(signature, rng), int(rng.integers(4)))
                slip = teller.check(all_of(base, [person_id], way.__name__), picture)
                figures[f"{way.__name__}_copy_flagged"].append(100 * (Flag.COPY in slip.grounds.flags))
    yield from ((name, float(np.mean(values))) for name, values in figures.items())


SUITES: dict[str, Callable[[Path, int], Figures]] = {suite.__name__: suite for suite in (slips, copies)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--people", default=10, show_default=True, help="Writers from each set.")
def main(data: Path, suites: tuple[str, ...], people: int) -> None:
    for suite in suites or SUITES:
        for name, value in SUITES[suite](data, people):
            click.echo(f"{suite}.{name} {round(value, 2):g}")


if __name__ == "__main__":
    main()
