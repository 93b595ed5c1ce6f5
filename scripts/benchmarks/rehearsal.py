"""A sitting with real signatures, through the running kiosk. `scripts/rehearse` starts it.

It runs one sitting for each route, closes it, and compares its spreadsheet with what really happened.
"""

import io
import itertools
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

import click
import numpy as np
import openpyxl
from numpy.random import Generator

from benchmarks import term
from benchmarks.signers import Role, Signer, read_sets, roles_by_id
from sigedge import CaseBase
from sigedge.arrays import Pixels
from sigedge.forms.attendance import SheetLayout
from sigedge_web.demo.paper import lay, photograph
from support import paper, scenes
from support.processes import Browser, Site, found, upload

STAFF = "supervisor1"
ROUTES = ("door", "paper", "compact", "own-sheet")
FIGURES = ("register_errors", "genuine_flagged_percent", "impostors_unflagged")
SPECIMENS = 3
_SIGNINGS = 3  # the most that anybody can be asked for


class Part(StrEnum):
    GENUINE = "genuine"
    IMPERSONATED = "impersonated"  # by somebody who has practised the signature
    STRANGER = "stranger"  # who is not enrolled, and takes the seat with their own signature
    ABSENT = "absent"


_OF_200 = {Part.IMPERSONATED: 10, Part.STRANGER: 5, Part.ABSENT: 10}


@dataclass(frozen=True)
class Seat:
    number: int
    listed: Signer
    part: Part
    hand: Signer  # whose folder holds what is signed

    @property
    def person_id(self) -> str:
        return f"{self.number:04}"

    def signatures(self) -> Iterator[Pixels]:
        """Each is fresh, and none was enrolled."""
        files = self.hand.forged if self.part == Part.IMPERSONATED else self.hand.genuine[SPECIMENS:]
        return self.hand.pictures(files[::-1])


def draw(data: Path, seed: int, rng: Generator) -> list[Signer]:
    """From each set in turn, so that the sets weigh as equally as their sizes allow."""
    sets = [sorted(signers, key=lambda _: rng.random()) for signers in read_sets(data, seed).values()]
    return [signer for turn in itertools.zip_longest(*sets) for signer in turn if signer]


def cast(data: Path, writers: int, seed: int) -> list[Seat]:
    drawn = draw(data, seed, rng := np.random.default_rng(seed))
    counts = {part: max(1, round(count * writers / 200)) for part, count in _OF_200.items()}
    if len(drawn) < writers + counts[Part.STRANGER]:
        raise SystemExit(
            f"{data} has {len(drawn)} writers, too few for {writers} and the strangers: use --writers"
        )
    listed, strangers = sorted(drawn[:writers], key=lambda _: rng.random()), iter(drawn[writers:])
    free = rng.permutation(writers).tolist()
    imitated = [at for at in free if len(listed[at].forged) >= _SIGNINGS][: counts[Part.IMPERSONATED]]
    if len(imitated) < counts[Part.IMPERSONATED]:
        raise SystemExit(f"only {len(imitated)} of the writers drawn have {_SIGNINGS} or more forgeries")
    others = [Part.STRANGER] * counts[Part.STRANGER] + [Part.ABSENT] * counts[Part.ABSENT]
    parts = dict.fromkeys(imitated, Part.IMPERSONATED)
    parts |= zip([at for at in free if at not in imitated], others, strict=False)
    return [
        Seat(
            at + 1,
            signer,
            parts.get(at, Part.GENUINE),
            next(strangers) if parts.get(at) == Part.STRANGER else signer,
        )
        for at, signer in enumerate(listed)
    ]


class Door:
    """Everybody who comes signs a slip, and does whatever the screen asks."""

    def __init__(self, screen: Browser, replayed: Path) -> None:
        self._screen, self._replayed, self._placings = screen, replayed, itertools.count()

    def admit(self, seats: list[Seat], rng: Generator) -> None:
        for seat in sorted(seats, key=lambda _: rng.random()):
            if seat.part != Part.ABSENT:
                self._check_in(seat, gives_id=seat.part == Part.GENUINE and rng.random() < 0.5)

    def _check_in(self, seat: Seat, gives_id: bool) -> None:
        """An impostor takes every chance: first without an ID, and each time with a fresh signature."""
        signatures = seat.signatures()
        signature = next(signatures)
        then = self._show(signature, seat.person_id if gives_id else "")
        while then != "next":
            is_same_slip = then == "ask_for_id" and seat.part == Part.GENUINE
            gives_id |= then == "ask_for_id"
            signature = signature if is_same_slip else next(signatures)
            then = self._show(signature, seat.person_id if gives_id else "")

    def _show(self, signature: Pixels, person_id: str) -> str:
        """What the screen does next."""
        cover = scenes.cover_of(scenes.cropped(signature), 760, 440)
        lay(photograph(np.asarray(255 - 255 * cover, np.uint8), next(self._placings)), self._replayed)
        self._screen.await_camera("arrived", "/watch")
        page = self._screen.post("/check", person_id=person_id).decode()
        self._replayed.unlink()
        self._screen.await_camera("waiting", "/watch")
        return found(r'data-then="(\w+)"', page)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--writers", type=click.IntRange(5), default=200, show_default=True, help="How many are listed."
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Draws the writers and their signatures.",
)
@click.option(
    "--route",
    "routes",
    type=click.Choice(ROUTES),
    multiple=True,
    default=ROUTES[:2],
    help="[default: door and paper]",
)
@click.option("--term", "is_term", is_flag=True, help="Five sittings, in which the device learns.")
def main(folder: Path, writers: int, seed: int, routes: tuple[str, ...], is_term: bool) -> None:
    """Rehearse an exam sitting with the writers in FOLDER/SET/WRITER/{genuine,forged}/*."""
    if is_term:
        _rehearse_term(folder, writers, seed)
        return
    seats = cast(folder, writers, seed)
    click.echo(f"Writers: {_counted([seat.listed.dataset for seat in seats])}")
    click.echo(f"Seats: {_counted([seat.part for seat in seats])}")
    results = {}
    with tempfile.TemporaryDirectory(prefix="sigedge-rehearsal-") as scratch, Site(scratch) as site:
        _open(site, seats)
        for route in dict.fromkeys(routes):
            rng, staff = np.random.default_rng([seed, ROUTES.index(route)]), site.signed_in(STAFF)
            sitting = _import(staff, route, seats)
            if route == "door":
                staff.get(sitting)
                staff.get(f"{sitting}/door")
                staff.post(f"{sitting}/door")
                Door(Browser(site.address), site.replayed).admit(seats, rng)
                staff.sign_in(STAFF)
            else:
                _pass_sheets_round(staff, sitting, route, seats, rng)
            results[route] = _figures(seats, _closed_register(staff, sitting))
            click.echo(f"{route}: {json.dumps(results[route])}")
    worst = {name: max(figures[name] for figures in results.values()) for name in FIGURES}
    click.echo(json.dumps({**worst, "writers": writers, "seed": seed, "routes": results}))


def _rehearse_term(folder: Path, writers: int, seed: int) -> None:
    """Writers that the matcher was trained on flatter it, so they only make up the number."""
    drawn, roles = draw(folder, seed, np.random.default_rng(seed)), roles_by_id(folder)
    drawn.sort(key=lambda each: roles[each.person_id] == Role.TRAINING)
    signers = [each for each in drawn if len(each.genuine) >= term.FEWEST_GENUINE][:writers]
    if len(signers) < writers:
        raise SystemExit(f"only {len(signers)} writers have {term.FEWEST_GENUINE} signatures: use --writers")
    click.echo(f"Writers: {_counted([each.dataset for each in signers])}")
    click.echo(f"Roles: {_counted([roles[each.person_id] for each in signers])}")
    curves: dict[str, list[dict[str, float]]] = {start: [] for start in term.Start}
    for number, tallies in enumerate(term.run(signers), 1):
        for start, tally in tallies.items():
            curves[start].append(tally.figures)
            click.echo(f"sitting {number}, {start}: {json.dumps(tally.figures)}")
    click.echo(json.dumps({"writers": writers, "seed": seed, "term": curves}))


def _counted(kinds: list[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in sorted(Counter(kinds).items()))


def _open(site: Site, seats: list[Seat]) -> None:
    with CaseBase(site.home) as base:
        for seat in seats:
            base.enrol(seat.person_id, seat.listed.pictures(seat.listed.genuine[:SPECIMENS]))
    site.add_staff(STAFF)
    site.run("settings", "job", "exams")
    site.start_daemon()
    site.start_kiosk()


def _import(staff: Browser, paper_name: str, seats: list[Seat]) -> str:
    """Returns the sitting's address."""
    start = datetime.now() + timedelta(hours=2)
    rows = [
        f"{each.person_id},Candidate {each.number},{each.number},{paper_name},Hall A,{start:%Y-%m-%d,%H:%M}"
        for each in seats
    ]
    content = "\n".join(["ID,Name,Seat,Paper,Room,Date,Time", *rows]).encode()
    staff.post("/staff/sittings/import", list=upload(content, "list.csv"))
    staff.finished("/staff/sittings/import/preview")
    staff.post("/staff/sittings/import/go-ahead")
    staff.finished("/staff/sittings/import/preview")
    return found(
        r'href="(/staff/sittings/[0-9a-f]{32})"', staff.post("/staff/sittings/import/close").decode()
    )


def _pass_sheets_round(staff: Browser, sitting: str, route: str, seats: list[Seat], rng: Generator) -> None:
    """The photographs come shuffled, and one of the pages twice."""
    if route == "own-sheet":
        pdf, boxes = paper.own_sheets([seat.person_id for seat in seats]), paper.OWN_BOXES
    else:
        layout = SheetLayout.COMPACT if route == "compact" else SheetLayout.TWO_BOXES
        pdf = staff.post(f"{sitting}/sheets.pdf", **({"compact": "1"} if route == "compact" else {}))
        boxes = [row.boxes for row in layout.rows]
    absences = itertools.cycle([[], [paper.dash()], [paper.word("absent", rng)], [paper.word("ABS", rng)]])
    rows = (
        next(absences) if seat.part == Part.ABSENT else list(itertools.islice(seat.signatures(), 2))
        for seat in seats
    )
    photographs = [paper.photographed(page, rng) for page in paper.signed(pdf, boxes, rows, rng)]
    stack = sorted([*photographs, photographs[0]], key=lambda _: rng.random())
    staff.sign_in(STAFF)  # the simulation can outlast a sign-in
    reading = f"{sitting}/reading"
    staff.post(reading, picture=[upload(file, "page.jpg")[0] for file in stack])
    while "Reading…" in found(r'id="progress"(.*?)class="desk"', staff.get(f"{sitting}/reading")):
        time.sleep(1)
    while draft := re.search(r'href="([^"]*/drafts/\w+)"', staff.get(reading)):
        staff.post(f"{draft[1]}/save")


def _closed_register(staff: Browser, sitting: str) -> dict[str, str]:
    """Each ID's attendance. Nobody has ruled on a flag."""
    staff.get(f"{sitting}/closing")
    staff.post(f"{sitting}/close", early="on")
    sheet = openpyxl.load_workbook(io.BytesIO(staff.post(f"{sitting}/register.xlsx")))["Register"]
    return {str(row[1]): str(row[3]) for row in sheet.iter_rows(min_row=2, values_only=True)}


def _figures(seats: list[Seat], register: dict[str, str]) -> dict[str, float]:
    shown = {part: [register[seat.person_id] for seat in seats if seat.part == part] for part in Part}
    settled = [seat for seat in seats if register[seat.person_id] != "Unclear"]
    errors = sum((register[seat.person_id] == "Absent") != (seat.part == Part.ABSENT) for seat in settled)
    flagged = (
        100 * sum(each in ("Flagged", "Unclear") for each in shown[Part.GENUINE]) / len(shown[Part.GENUINE])
    )
    unflagged = (shown[Part.IMPERSONATED] + shown[Part.STRANGER]).count("Present")
    figures = dict(zip(FIGURES, (errors, round(flagged, 1), unflagged), strict=True))
    return {**figures, "absentees_unclear": shown[Part.ABSENT].count("Unclear")}


main(prog_name="scripts/rehearse")
