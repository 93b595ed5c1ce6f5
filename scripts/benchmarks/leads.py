"""Plant strangers, stand-ins and duplicates among real and synthetic people, and search for them."""

import json
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sigedge
from benchmarks import crowd
from benchmarks.signers import Role as WriterRole
from benchmarks.signers import Signer, read_sets, roles_by_id
from benchmarks.tables import table
from sigedge.checks import service as checks
from sigedge.folders import entries
from sigedge.leads import service
from sigedge.leads.links import LeadKind
from sigedge.leads.records import Lead
from sigedge.roles import Role, Staff
from sigedge.synthetic import Writer

FIELD_SETS = ("chisig", "photos", "ssbi")  # those of DATA/extra/field that are pictures
STRANGER, FRIEND, STAND_IN, MISFILED, TWICE = PLANTS = (
    "A stranger under three IDs",
    "An enrolled person under another ID",
    "A stand-in who signs twice",
    "Two specimens of somebody else",
    "Enrolled twice",
)
_TEAM = 16  # writers, among whom one of each is planted
_ROLES = 5  # those of a team who sign under an ID that is not their own
_SYNTHETIC, _ALL, _AGAIN = "synthetic", "all", "-again"
_SAMPLE = 1000
_A_NIGHT = 100  # newcomers, and as many doubts
_BY = Staff("benchmark", Role.ADMIN)


class Plant(NamedTuple):
    name: str
    kind: str
    ids: list[str]


def measure(data: Path, seed: int, writers: int | None, sizes: Sequence[int], folder: Path) -> Iterator[str]:
    sets = {name: signers[:writers] for name, signers in (read_sets(data, seed) | _field_sets(data)).items()}
    roles = roles_by_id(data)
    sets = {name: sorted(own, key=lambda each: roles[each.person_id]) for name, own in sets.items()}
    # Each seed gives every writer another part to play.
    sets = {name: each[_ROLES * seed :] + each[: _ROLES * seed] for name, each in sets.items()}
    home, plants = planted(sets, sizes[0], folder / f"leads-{sizes[0]}-{seed}-{writers or 'all'}", folder)
    known = {each.person_id: (name, roles[each.person_id]) for name, own in sets.items() for each in own}
    times = []
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        with sigedge.CaseBase(shutil.copytree(home, Path(scratch, "home"))) as base:
            groups_by_id = {
                each.person_id: (*known.get(each.person_id.removesuffix(_AGAIN), [_SYNTHETIC]), _ALL)
                for each in base.people()
            }
            first = _timed(base)
            yield from scores(service.leads(base, _BY), plants, groups_by_id)
            times.append(_times(base, *first))
        for size in sizes[1:]:
            shutil.rmtree(Path(scratch, "home"))
            with sigedge.CaseBase(shutil.copytree(home, Path(scratch, "home"))) as base:
                crowd.pad(base.store, size)
                times.append(_times(base, *_sample(base)))
    headings = [
        "People",
        "Searched at first",
        "That search, s",
        f"After {_A_NIGHT} newcomers and {_A_NIGHT} doubts, s",
    ]
    yield from table([*headings, "With nothing new, s", "Listing the leads, s"], times)


def scores(leads: list[Lead], plants: list[Plant], groups_by_id: dict[str, tuple[str, ...]]) -> Iterator[str]:
    """A plant is found if one lead of its kind has all its IDs. A lead with any further ID is false."""
    found = {
        id(plant): any(lead.kind == plant.kind and set(plant.ids) <= lead.names.keys() for lead in leads)
        for plant in plants
    }
    false = [lead for lead in leads if not any(lead.names.keys() <= set(plant.ids) for plant in plants)]
    people = Counter(group for groups in groups_by_id.values() for group in groups)

    def share(some: list[Plant]) -> str:
        return f"{sum(found[id(each)] for each in some)} of {len(some)}" if some else "-"

    def row(group: str) -> list[str]:
        theirs = [each for each in plants if group in groups_by_id[each.ids[0]]]
        wrong = sum(any(group in groups_by_id[each] for each in lead.names) for lead in false)
        by_name = (share([each for each in theirs if each.name == name]) for name in PLANTS)
        rate = f"{100 * np.mean([found[id(each)] for each in theirs]):.1f}" if theirs else "-"
        return [group, str(people[group]), *by_name, rate, f"{100 * wrong / people[group]:.2f}"]

    groups = sorted(people, key=lambda group: (group == _ALL, group in list(WriterRole), group))
    yield from table(
        ["Writers", "People", *PLANTS, "Found, %", "False leads in 100 people"], map(row, groups)
    )


def planted(sets: dict[str, list[Signer]], size: int, home: Path, crowds: Path) -> tuple[Path, list[Plant]]:
    """It is kept, and never searched. The real writers are topped up with synthetic people."""
    if not (list_file := home / "plants.json").exists():
        # In each team, three are not enrolled and one is enrolled twice.
        real = sum(len(signers) - 2 * (len(signers) // _TEAM) for signers in sets.values())
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(crowd.crowd_of(max(size - real, 1), crowds), home)
        with sigedge.CaseBase(home) as base:
            list_file.write_text(json.dumps([plant for each in sets.values() for plant in _sign(base, each)]))
    sigedge.CaseBase(home).close()  # a new extractor then measures the specimens once, and not in each copy
    return home, [Plant(*each) for each in json.loads(list_file.read_text())]


def _sign(base: sigedge.CaseBase, signers: list[Signer]) -> Iterator[Plant]:
    """One in three has a single specimen. All who are enrolled sign twice more, so honest doubts abound."""

    def enrol(signer: Signer, files: list[Path], person_id: str) -> None:
        with suppress(sigedge.NoSignatureError):
            base.enrol(person_id, signer.pictures(files))

    def check(signer: Signer, files: list[Path], person_id: str) -> None:
        for picture in signer.pictures(files):
            with suppress(sigedge.NoSignatureError, sigedge.UnknownPersonError):
                checks.check(base, _BY, picture, person_id)

    teams = [signers[at : at + _TEAM] for at in range(0, len(signers) - _TEAM + 1, _TEAM)]
    outsiders, repeaters = [each for team in teams for each in team[:3]], [team[3] for team in teams]
    repeaters += [team[4] for team in teams]
    for number, signer in enumerate(each for each in signers if each not in outsiders):
        enrol(signer, signer.genuine[: 1 if number % 3 == 0 else crowd.SPECIMENS], signer.person_id)
        check(signer, [] if signer in repeaters else signer.genuine[-2:], signer.person_id)
    for stranger, stand_in, misfiled, twice, friend, *rest in teams:
        ids = [each.person_id for each in rest]
        for file, person_id in zip(stranger.genuine[::2], ids[:3], strict=False):
            check(stranger, [file], person_id)
        yield Plant(STRANGER, LeadKind.SEVERAL_IDS, ids[:3])
        check(friend, friend.genuine[-1:], ids[3])
        yield Plant(FRIEND, LeadKind.SEVERAL_IDS, [friend.person_id, ids[3]])
        check(stand_in, [stand_in.genuine[0], stand_in.genuine[-1]], ids[4])
        yield Plant(STAND_IN, LeadKind.TWO_HANDS, [ids[4]])
        enrol(misfiled, misfiled.genuine[:2], ids[5])
        yield Plant(MISFILED, LeadKind.TWO_HANDS, [ids[5]])
        enrol(twice, twice.genuine[-2:], again := twice.person_id + _AGAIN)
        yield Plant(TWICE, LeadKind.DUPLICATE, [twice.person_id, again])


def _field_sets(data: Path) -> dict[str, list[Signer]]:
    """The first signatures are from one day, and the last from another."""
    found: dict[str, list[Signer]] = {}
    for name in FIELD_SETS:
        for later in sorted(data.glob(f"extra/field/{name}/*/later")):
            files = [*entries(later.with_name("genuine")), *entries(later)]
            found.setdefault(name, []).append(Signer(name, f"{name}-{later.parent.name}", files, []))
    return found


def _timed(base: sigedge.CaseBase) -> tuple[int, float]:
    """How many people a search takes in, and its processor time."""
    started = time.process_time()
    return service.search_for_leads(base, _BY), time.process_time() - started


def _sample(base: sigedge.CaseBase) -> tuple[int, float]:
    """A first search of the latest people alone, each against everybody."""
    for left in (0, _SAMPLE):  # the first round clears the checks away
        with base.changing() as changes:
            changes.db.execute(
                "UPDATE searched_cases SET number = (SELECT max(number) FROM cases) - ?", [left]
            )
        timed = _timed(base)
    return timed


def _times(base: sigedge.CaseBase, searched: int, first: float) -> list[str]:
    people = base.head_count()
    for seed in range(1, _A_NIGHT + 1):
        with suppress(sigedge.NoSignatureError):
            base.enrol(f"new-{seed}", [Writer(seed).sign(0)])
            checks.check(base, _BY, Writer(_A_NIGHT + seed).sign(0), f"new-{seed}")
    nightly, idle, started = _timed(base)[1], _timed(base)[1], time.process_time()
    service.leads(base, _BY)
    return [
        f"{people:,}",
        f"{searched:,}",
        f"{first:.1f}",
        f"{nightly:.1f}",
        f"{idle:.3f}",
        f"{time.process_time() - started:.3f}",
    ]
