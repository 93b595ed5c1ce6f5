"""Measure how well signatures are lifted off paper. docs/paper.md gives the figures and their meaning."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import sigedge
from benchmarks.signers import enrolled
from sigedge.arrays import Floats, Pixels
from sigedge.forms.layout import Area
from sigedge.forms.sheets import read_sheet
from sigedge.imaging.decoding import read_grey, read_picture
from sigedge.imaging.ink import find_ink
from support import scenes

Figures = Iterator[tuple[str, float]]
Suite = Callable[[Path, int], Figures]  # given the data, and how many writers to take from each set
Queries = list[tuple[str, Pixels]]


def labelled(folder: Path) -> dict[Path, list[Floats]]:
    """The signatures in each picture of a COCO folder, as shares of it: left, top, right, bottom."""
    labels = json.loads((folder / "labels.json").read_text())
    boxes = defaultdict(list)
    for label in labels["annotations"]:
        if label["category_id"] == 1:
            left, top, width, height = label["bbox"]
            boxes[label["image_id"]].append(np.array([left, top, left + width, top + height]))
    return {
        folder / "data" / image["file_name"]: [
            box / ([image["width"], image["height"]] * 2) for box in boxes[image["id"]]
        ]
        for image in labels["images"]
    }


def enrol_writers(base: sigedge.CaseBase, data: Path, people: int) -> Queries:
    """Three specimens of the first writers of each set. Returns two other signatures of each."""
    queries = []
    for dataset in sorted(folder for folder in data.iterdir() if folder.name != "extra"):
        for writer in sorted(dataset.iterdir())[:people]:
            genuine, person_id = sorted(writer.glob("genuine/*")), f"{dataset.name}-{writer.name}"
            base.enrol(person_id, genuine[:3])
            queries += [(person_id, read_grey(path)) for path in genuine[-2:]]
    return queries


def rates(name: str, results: list[tuple[str, sigedge.Identification]]) -> Figures:
    first = np.array(
        [[each.person_id for each in found.candidates[:1]] == [signer] for signer, found in results]
    )
    yield f"{name}.first", 100 * first.mean()
    yield f"{name}.match", 100 * np.mean(first & [found.decision == "match" for _, found in results])


def sheets(data: Path, people: int) -> Figures:
    """The labels only mark the result. Each signer is enrolled from their first genuine sheet."""
    labels = found = empty_boxes = 0
    by_signer, forged = defaultdict(list), {}
    for kind in ("genuine", "forged"):
        for path, boxes in sorted(labelled(data / "extra/ssbi/signatures" / kind).items()):
            sheet = read_sheet(read_picture(path))
            centres = np.array([box.centre for box in sheet.boxes])
            nearest = {int(np.hypot(*(centres - (box[:2] + box[2:]) / 2).T).argmin()) for box in boxes}
            signed = {number for number, box in enumerate(sheet.boxes) if box.advice is None}
            labels += len(boxes)
            found += len(signed & nearest)
            empty_boxes += len(signed - nearest)
            if kind == "genuine":
                by_signer[path.name[:3]].append(sheet.specimens)
            else:
                forged[path.name[:3]] = sheet.specimens
    yield "labelled", labels
    yield "found", 100 * found / labels
    yield "empty_boxes_taken", empty_boxes
    with enrolled([], 0) as base:
        for signer, (first, *_) in by_signer.items():
            base.enrol(signer, first)
        others = [(signer, own) for signer, pages in by_signer.items() for page in pages[1:] for own in page]
        yield from rates("other_sheets", [(signer, base.identify(own)) for signer, own in others])
        refused = [base.verify(signer, own).decision == "no_match" for signer, own in others]
        yield "other_sheets.no_match", 100 * np.mean(refused)
        matched = [
            base.verify(signer, one).decision == "match" for signer in forged for one in forged[signer]
        ]
        yield "forged.match", 100 * np.mean(matched)


def cheques(data: Path, people: int) -> Figures:
    """Each signature goes on the next cheque in turn, printed at 300 dpi, off-centre and a little too big."""
    rng = np.random.default_rng(0)
    results = defaultdict(list)
    with enrolled([], 0) as base:
        queries = enrol_writers(base, data, people)
        blanks = labelled(data / "extra/ssbi/checks")
        for number, (path, (area, *_)) in enumerate(blanks.items()):
            base.layouts.add(path.name, path, [Area(*(100 * area).tolist())])
            colours = Image.fromarray(read_picture(path)).convert("RGB")
            blank = np.asarray(ImageOps.contain(colours, (2000, 2000)), np.float32) / 255
            start, end = area.reshape(2, 2) * blank.shape[1::-1]
            for signer, signature in queries[number :: len(blanks)]:
                cover = scenes.cover_of(scenes.cropped(signature), *(end - start) * (0.95, 1.25))
                centre = (start + end) / 2 + (end - start) * rng.uniform(-0.1, 0.1, 2)
                cheque = scenes.inked(blank, cover, scenes.BLUE, tuple(centre))
                results["alone"].append((signer, base.identify(signature)))
                for way, picture in (
                    ("scanned", scenes.scanned(scenes.askew(cheque, rng), rng)),
                    ("photographed", np.rot90(scenes.photographed(cheque, rng), int(rng.integers(4)))),
                ):
                    results[way].append((signer, base.identify(picture, layout=path.name)))
            unsigned = base.identify(scenes.photographed(blank, rng), layout=path.name)
            results["unsigned"].append(("", unsigned))
    yield "unsigned.retry", 100 * np.mean([found.decision == "retry" for _, found in results.pop("unsigned")])
    for way, found in results.items():
        yield from rates(way, found)


def conditions(data: Path, people: int) -> Figures:
    rng = np.random.default_rng(0)
    with enrolled([], 0) as base:
        queries = enrol_writers(base, data, people)
        yield from rates("clean", [(signer, base.identify(signature)) for signer, signature in queries])
        for scene in scenes.SCENES:
            results = [(signer, base.identify(scene(signature, rng))) for signer, signature in queries]
            yield from rates(scene.__name__, results)


def letters(data: Path, people: int) -> Figures:
    """Three of each signer's letters are enrolled, and up to five more are checked."""
    folder, signed, unsigned = data / "extra/letters", defaultdict(list), []
    for label in json.loads((folder / "labels.json").read_text()):
        if label["box"] is None:
            unsigned.append(folder / label["page"])
        else:
            left, top, width, height = label["box"]
            page = np.asarray(Image.open(folder / label["page"]).convert("L"))  # a fax keeps its own pixels
            cut = page[max(top - 6, 0) : top + height + 6, max(left - 6, 0) : left + width + 6].copy()
            signed[str(label["signer"])].append({"cut": cut, "page": folder / label["page"]})
    for given, checked in (("cut", "cut"), ("cut", "page"), ("page", "page")):
        with enrolled([], 0) as base:
            for signer, own in signed.items():
                with suppress(sigedge.NoSignatureError):
                    base.enrol(signer, [each[given] for each in own[:3]])
            results = [
                (signer, base.identify(each[checked])) for signer in signed for each in signed[signer][3:8]
            ]
            yield from rates(route := f"{given}_{checked}", results)
            named = [
                (signer, found.candidates[0].person_id)
                for signer, found in results
                if found.decision == "match"
            ]
            yield f"{route}.named_wrong", sum(signer != taken for signer, taken in named)
            yield (
                f"{route}.refused",
                100 * np.mean([found.decision in ("no_match", "retry") for _, found in results]),
            )
            if given == "page":
                decisions = [str(base.identify(page).decision) for page in unsigned]
                yield "unsigned.match", decisions.count("match")
                yield "unsigned.retry", 100 * decisions.count("retry") / len(decisions)


def gate(data: Path, people: int) -> Figures:
    """How many of all the clean signatures are turned away."""
    paths, usable = sorted(set(data.glob("*/*/*/*.*")) - set(data.glob("extra/**/*"))), 0
    for path in paths:
        with suppress(sigedge.NoSignatureError):
            find_ink(read_grey(path))
            usable += 1
    yield "pictures", len(paths)
    yield "refused", len(paths) - usable


SUITES: dict[str, Suite] = {suite.__name__: suite for suite in (sheets, cheques, conditions, letters, gate)}
