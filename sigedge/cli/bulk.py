"""Enrol a folder of people: `import`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import chosen_home, open_base
from sigedge.cli.output import complain, counted, named, show_progress, warn

if TYPE_CHECKING:
    from sigedge.importing import Outcome, Plan

_UNCHECKED_PATH = click.Path(path_type=Path, readable=False)  # a bad path is status 1, not wrong usage


@click.command("import")
@click.argument("folder", type=_UNCHECKED_PATH)
@click.option("--roster", type=_UNCHECKED_PATH, metavar="FILE", help="CSV or xlsx with IDs and names.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
def import_(folder: Path, roster: Path | None, dry_run: bool) -> None:
    """Enrol everybody in a folder of pictures.

    The pictures are FOLDER/ID/* or FOLDER/ID.png. With a roster that lists the ID, they can also be
    FOLDER/ID_1.png, FOLDER/ID_2.png and so on. Importing again adds only what is new.
    """
    from sigedge.importing import carry_out, plan_import, preview, read_roster

    plan = plan_import(folder, read_roster(roster) if roster else None)
    step, label = (preview, "Checking") if dry_run else (carry_out, "Enrolling")
    outcomes = []
    with _home(dry_run) as home, open_base(home) as base:
        _report_problems(plan)
        for entry in show_progress(plan.entries, label):
            outcomes.append(step(base, entry))
            _report_problems(outcomes[-1])
    if dry_run:
        for outcome in outcomes:
            person = named(outcome.entry.person_id, outcome.entry.name)
            click.echo(f"{person}: {counted(outcome.added, 'specimen')} to add")
    errors = len(plan.errors) + sum(len(outcome.errors) for outcome in outcomes)
    click.echo(_summary(outcomes, errors, dry_run))
    if errors:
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


def _report_problems(source: "Plan | Outcome") -> None:
    for warning in source.warnings:
        warn(warning)
    for error in source.errors:
        complain(error)


def _summary(outcomes: "list[Outcome]", errors: int, dry_run: bool) -> str:
    people = counted(sum(outcome.is_new for outcome in outcomes), "person", "people")
    specimens = counted(sum(outcome.added for outcome in outcomes), "specimen")
    facts = [f"{'Would add' if dry_run else 'Added'} {people} and {specimens}"]
    if held := sum(outcome.held for outcome in outcomes):
        facts.append(f"{held} held until confirmed with 'sigedge specimens'")
    if repeated := sum(outcome.repeated for outcome in outcomes):
        facts.append(f"{counted(repeated, 'picture')} already enrolled")
    if errors:
        facts.append(counted(errors, "error"))
    return "; ".join(facts)
