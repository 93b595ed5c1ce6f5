"""How often a copy is known for one, and how often a new signing is taken for one."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, groupby, islice
from pathlib import Path

import numpy as np

from benchmarks import reproductions
from benchmarks.signers import Signer, enrolled
from benchmarks.tables import percent, table
from sigedge import NoSignatureError
from sigedge.arrays import Pixels
from sigedge.features.query import Query
from sigedge.folders import PICTURE_SUFFIXES
from sigedge.imaging.ink import find_ink
from sigedge.matching import copies, registration
from sigedge.synthetic import Writer

SPECIMENS = 3
HISTORIES = (3, 30, 300, 3000)  # earlier signings of one person
CASE_SIZES = (1, 3, 8)
_SAME_SIGNING = 0.15  # pixels of miss. Pictures of one signing come closer, and two signings do not
_MOST_SIGNINGS = 12


def measure(signers: list[Signer]) -> Iterator[str]:
    yield from _of_specimens(signers)
    yield from _among_earlier_signings()


def false_alarms(data: Path, writers: int, seed: int) -> Iterator[str]:
    """Some sets hold two pictures of one signing. The test is right there, so those are counted apart."""
    rng, found = np.random.default_rng(seed), defaultdict(list)
    folders = sorted(genuine.parent for genuine in data.glob("**/genuine"))
    for dataset, own in groupby(folders, key=lambda folder: folder.parent.name):
        for folder in islice(own, writers):
            files = (file for kind in ("genuine", "later") for file in sorted(folder.glob(f"{kind}/*")))
            pictures = sorted((f for f in files if f.suffix in PICTURE_SUFFIXES), key=lambda _: rng.random())
            signings = list(_read(Signer(dataset, "", [], []).pictures(pictures[:_MOST_SIGNINGS])))
            for size in (size for size in CASE_SIZES if size < len(signings)):
                for at, query in enumerate(signings):
                    found[dataset, size].append(_alarm(query, (signings[at + 1 :] + signings[:at])[:size]))
    yield from table(
        ["Set", "Specimens", "Signatures", "A new signing, called a copy", "The same signing again"],
        (
            [dataset, str(size), str(len(alarms)), *map(percent, zip(*alarms, strict=True))]
            for (dataset, size), alarms in found.items()
        ),
    )


def _alarm(query: Query, specimens: list[Query]) -> tuple[bool, bool]:
    """Whether it is wrongly called a copy, and whether rightly."""
    if not (places := copies.originals(query, [*map(copies.imprint_of, specimens)])):
        return False, False
    imprint = specimens[places[0]].line.imprint
    fit = registration.fit(query.line, imprint, registration.sightings(query.line, imprint[None])[0])
    is_the_same = fit is not None and fit.miss < _SAME_SIGNING
    return not is_the_same, is_the_same


def _of_specimens(signers: list[Signer]) -> Iterator[str]:
    rng = np.random.default_rng(0)
    found = defaultdict(list)
    with enrolled(signers, SPECIMENS) as base:
        for signer in signers:
            for kind, picture in _trials(signer, rng):
                result = base.verify(signer.person_id, picture)
                found[kind].append((signer.dataset, "copy" in result.reason, result.decision == "match"))
    sets = sorted({signer.dataset for signer in signers})
    rows = (
        [
            kind,
            *(percent(is_copy for dataset, is_copy, _ in results if dataset == name) for name in sets),
            percent(is_copy for _, is_copy, _ in results),
            percent(is_match for *_, is_match in results),
        ]
        for kind, results in found.items()
    )
    yield from table(["Picture", *sets, "Called a copy", "Matched"], rows)


def _among_earlier_signings() -> Iterator[str]:
    """One synthetic writer, because no real set has thousands of signings by one person."""
    rng = np.random.default_rng(0)
    writer = Writer(1)
    signings = _read(map(writer.sign, count()))
    kept = [copies.imprint_of(query) for query in islice(signings, max(HISTORIES))]
    new = list(islice(signings, 100))
    pages = [reproductions.on_a_page(writer.sign(number % min(HISTORIES))) for number in range(50)]
    kinds = (reproductions.trimmed, reproductions.creased, reproductions.traced)
    copied = [list(_read(kind(page, rng) for page in pages)) for kind in kinds]

    def row(size: int) -> list[str]:
        found = [percent(copies.originals(query, kept[:size]) for query in each) for each in (*copied, new)]
        start = time.thread_time()
        for query in new:
            copies.originals(query, kept[:size])
        return [f"{size:,}", *found, f"{1000 * (time.thread_time() - start) / len(new):.1f}"]

    headings = ["Earlier signings", *(kind.__name__ for kind in kinds), "new signing", "Search, ms"]
    yield from table(headings, map(row, HISTORIES))


def _trials(signer: Signer, rng: np.random.Generator) -> Iterator[tuple[str, Pixels]]:
    page = reproductions.on_a_page(next(signer.pictures(signer.genuine)))
    yield from ((kind.__name__, kind(page, rng)) for kind in reproductions.REPRODUCTIONS)


def _read(pictures: Iterable[Pixels]) -> Iterator[Query]:
    for picture in pictures:
        with suppress(NoSignatureError):
            yield Query(find_ink(picture))
