"""The three imports: `import`, `exam import` and `counter import`."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.output import complain, counted, named, show_progress, warn
from sigedge.cli.people import consent_option
from sigedge.people.consent import Means

if TYPE_CHECKING:
    from sigedge.imports.tally import Tally
    from sigedge.spreadsheets.remarks import Remark

_UNCHECKED_PATH = click.Path(path_type=Path, readable=False)  # a bad path is status 1, not wrong usage
_EXAMPLES = 5
_decimal_option = click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The file's decimal mark, to read 1,234 or 1.234.",
)


@click.command("import")
@click.argument("folder", type=_UNCHECKED_PATH)
@click.option("--roster", type=_UNCHECKED_PATH, metavar="FILE", help="CSV or xlsx with IDs and names.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@consent_option
def import_(folder: Path, roster: Path | None, dry_run: bool, consent: Means | None) -> None:
    """Enrol everybody in a folder of pictures, or in a zip of one.

    The pictures are FOLDER/ID/* or FOLDER/ID.png. With a roster that lists the ID, they can also be
    FOLDER/ID_1.png, FOLDER/ID_2.png and so on. Importing again adds only what is new.
    """
    from sigedge.imports.enrolling import carry_out, preview
    from sigedge.imports.opening import on_disk, planned
    from sigedge.imports.tally import Tally

    tally, foreseen = Tally(), []
    with planned(on_disk(folder), roster) as plan, _home(dry_run) as home, open_base(home) as base:
        tally.note(plan.remarks)
        _report(plan.remarks)
        for entry in show_progress(plan.entries, "Checking" if dry_run else "Enrolling"):
            outcome = preview(base, entry) if dry_run else carry_out(base, entry, consent)
            tally.count(outcome)
            _report(outcome.remarks)
            foreseen.append(
                f"{named(entry.person_id, entry.name)}: {counted(outcome.added, 'specimen')} to add"
            )
    click.echo("\n".join([*(foreseen if dry_run else []), _summary(tally, dry_run)]))
    if tally.errors:
        raise SystemExit(1)


@contextmanager
def _home(dry_run: bool) -> Iterator[Path]:
    """A dry run does not even create the case base."""
    from sigedge.store.database import FILE_NAME

    if dry_run and not os.path.exists(chosen_home() / FILE_NAME):  # noqa: PTH110 (Path.exists can raise)
        with TemporaryDirectory() as empty:
            yield Path(empty)
    else:
        yield chosen_home()


def _report(remarks: "list[Remark]") -> None:
    """Each error has a line, and each kind of warning has one however many there are of it."""
    alike: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        if remark.is_error:
            complain(str(remark))
        else:
            alike[remark.words].append(remark)
    for words, cases in alike.items():
        more = f" and {len(cases) - _EXAMPLES} more" if len(cases) > _EXAMPLES else ""
        warn(f"{', '.join(case.place for case in cases[:_EXAMPLES])}{more}: {words}")


def _summary(tally: "Tally", dry_run: bool) -> str:
    people, specimens = counted(tally.new_people, "person", "people"), counted(tally.added, "specimen")
    facts = [f"{'Would add' if dry_run else 'Added'} {people} and {specimens}"]
    if tally.added_to:
        facts.append(f"adding to {counted(tally.added_to, 'person', 'people')} already enrolled")
    if tally.held:
        facts.append(f"{tally.held} held until confirmed with 'sigedge specimens'")
    if tally.repeated:
        facts.append(f"{counted(tally.repeated, 'picture')} already enrolled")
    if tally.errors:
        facts.append(counted(len(tally.errors), "error"))
    return "; ".join(facts)


@click.command("import")
@click.argument("file", type=Path)
@click.option("--paper", default="", help="For rows that name no paper.")
@click.option("--room", default="", help="For rows that name no room.")
@click.option("--date", default="", help="For rows that give no date.")
@click.option("--time", default="", help="For rows that give no time.")
@click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2027.")
@click.option(
    "--others",
    type=click.Choice(["withdraw", "keep"]),
    help="For candidates who are not in the file. They are withdrawn, unless they are most of a sitting.",
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
def import_lists(
    file: Path,
    paper: str,
    room: str,
    date: str,
    time: str,
    dates: str | None,
    others: str | None,
    dry_run: bool,
) -> None:
    """Add or correct sittings and their candidates, from CSV or xlsx."""
    from sigedge.imports import candidates as importing
    from sigedge.imports.candidate_lists import Given, read_lists
    from sigedge.spreadsheets.dates import DateOrder

    lists = read_lists(file, Given(paper, room, date, time, DateOrder(dates) if dates else None))
    fate = importing.Others(others) if others else None
    with open_base() as base:
        if dry_run:
            with base.reading() as db:
                plan = importing.plan(db, lists, fate)
        else:
            plan = importing.carry_out(base, lists, at_the_terminal(), fate)
    for warning in plan.warnings:
        warn(warning)
    for each in plan.revisions:
        counts = f"{len(each.added)} added, {len(each.changed)} changed, {len(each.withdrawn)} withdrawn"
        click.echo(f"{each.sitting.short_key}  {each.sitting}: {counts}, {each.unchanged} unchanged")


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2027.")
@_decimal_option
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
def import_mandates(file: Path, dates: str | None, decimal: str | None, dry_run: bool) -> None:
    """Take in the mandates in a CSV or xlsx file.

    Each row has an Account, a Signatory and a Rule, and may have From amount, Up to, Start and End.
    An account's rows replace its mandate. Importing again changes only what differs.
    """
    from sigedge.counter.figures import DecimalMark
    from sigedge.imports.mandate_file import read_mandates
    from sigedge.imports.mandates import import_mandates as take_in
    from sigedge.spreadsheets.dates import DateOrder

    read = read_mandates(file, DateOrder(dates) if dates else None, DecimalMark(decimal) if decimal else None)
    with open_base() as base:
        done = take_in(base, read, at_the_terminal(), dry_run=dry_run, progress=show_progress)
    for warning in done.warnings:
        warn(warning)
    for error in read.errors:
        complain(error)
    facts = f"{counted(done.added, 'account')} added, {done.changed} changed, {done.unchanged} unchanged"
    click.echo(f"{'Dry run: ' * dry_run}{facts}, {len(read.errors)} left out")
    if read.errors:
        raise SystemExit(1)
