"""Measure how well slips with several signatures are read. docs/counter.md gives the figures."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps

import sigedge
from benchmarks import reproductions
from benchmarks.paper import Figures, Suite, labelled
from sigedge.arrays import Floats, Pixels
from sigedge.counter.figures import SlipFigures
from sigedge.counter.signatures import examine
from sigedge.forms.layout import Area
from sigedge.imaging.decoding import read_grey, read_picture
from support import scenes
from support.processes import Site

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


def account_of(site: Site, ids: list[str]) -> str:
    """One that all of them must sign for."""
    number = "+".join(ids)
    site.run(
        "counter",
        "import",
        site.table("mandate.csv", "Account,Signatory,Rule", [f"{number},{';'.join(ids)},all"]),
    )
    return number


def is_flagged(site: Site, account: str, reference: object, slip: Pixels) -> bool:
    Image.fromarray(slip).save(file := site.folder / "slip.png", compress_level=1)
    return "copy" in site.run_json("counter", "check", account, 1, reference, file)[0].get("flags", ())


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
        base.layouts.add(path.name, path, [Area(*(100 * strip).tolist())], is_filled_in=False)
        colours = ImageOps.contain(Image.fromarray(read_picture(path)).convert("RGB"), (2000, 2000))
        yield Paper("cheque", np.asarray(colours, np.float32) / 255, strip * (colours.size * 2), path.name)
        yield Paper("slip", scenes.blank((1800, 800)), np.array([100, 380, 1700, 640]))


def matched(
    base: sigedge.CaseBase, entry: SlipFigures, picture: Pixels, layout: str | None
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
    with TemporaryDirectory() as folder, Site(folder) as site, sigedge.CaseBase(site.home) as base:
        writers, forms = enrolled(base, data, people), list(papers(base, data))
        for number, (signers, first) in enumerate((n, each) for n in (1, 2, 3) for each in list(writers) * 2):
            ids = [first, *rng.choice(sorted(writers.keys() - {first}), signers - 1, replace=False).tolist()]
            paper = forms[(number + number // len(writers)) % len(forms)]
            entry = SlipFigures.of(account_of(site, sorted(ids)), "1", "1")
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


def trimmed(signature: Pixels, rng: np.random.Generator) -> Pixels:
    scanned: Pixels = scenes.plain(reproductions.trimmed(signature, rng), rng)
    return scanned


def copies(data: Path, people: int) -> Figures:
    """Each writer signs ten slips. Then three of those signatures come again on other slips, any way up."""
    rng, figures = np.random.default_rng(0), defaultdict(list)
    with TemporaryDirectory() as folder, Site(folder) as site, sigedge.CaseBase(site.home) as base:
        for person_id, writer in enrolled(base, data, people).items():
            flagged = partial(is_flagged, site, account_of(site, [person_id]))
            signatures = list(map(read_grey, sorted(writer.glob("genuine/*"))[SPECIMENS:][:10]))
            for number, signature in enumerate(signatures):
                figures["new_signing_flagged"].append(100 * flagged(number, scenes.plain(signature, rng)))
            for way, signature in zip((scenes.plain, scenes.desk, trimmed), signatures, strict=False):
                picture = np.rot90(way(signature, rng), int(rng.integers(4)))
                figures[f"{way.__name__}_copy_flagged"].append(100 * flagged(way.__name__, picture))
    yield from ((name, float(np.mean(values))) for name, values in figures.items())


SUITES: dict[str, Suite] = {suite.__name__: suite for suite in (slips, copies)}
