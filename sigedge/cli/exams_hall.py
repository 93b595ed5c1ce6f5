"""The commands of `exam` for the day itself: check-in at the door, and on paper."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.exams_lists import sitting_argument
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, echo_json, json_option, named, warn
from sigedge.cli.paper import output_argument, write_output

if TYPE_CHECKING:
    from sigedge.exams.stack import Page


@click.command("door")
@click.argument("keys", metavar="[SITTING]...", nargs=-1)
@click.option("--stop", is_flag=True, help="Stop checking in.")
def set_door(keys: tuple[str, ...], stop: bool) -> None:
    """Choose the sittings that this device checks in, and so set it to exams; or show them."""
    from sigedge.exams import door
    from sigedge.jobs import Job
    from sigedge.store.settings import JOB

    if keys and stop:
        raise click.UsageError("Give sittings or --stop, not both.")
    with open_base() as base, base.changing() as changes:
        if keys or stop:
            door.set_sittings(changes, keys)
        if keys and JOB.of(changes.db) != Job.EXAMS:
            changes.set_setting(JOB, Job.EXAMS)
        chosen = door.sittings_at(changes.db)
    click.echo("\n".join(f"Checking in {sitting}" for sitting in chosen) or "Check-in is not open.")


@click.command("check-in")
@click.argument("image")
@click.option("--id", "person_id", metavar="ID", help="Who they say they are.")
@json_option
def check_in(image: str, person_id: str | None, as_json: bool) -> None:
    """Check somebody in from a picture of their signature, as the public screen does."""
    from sigedge.checks import service
    from sigedge.exams import door

    with open_base() as base:
        admission = service.check_unattended(base, image, person_id, door.check_in, keeps_going=True)
    sitting, seat, late = admission.sitting, admission.seat, admission.minutes_late
    if as_json:
        return echo_json(**{**asdict(admission), "sitting": sitting and sitting.key})
    details = [admission.name, sitting and str(sitting), seat and f"seat {seat}", late and f"{late} min late"]
    return click.echo("; ".join(str(each) for each in (admission.outcome, *details) if each))


@click.command("sheets")
@sitting_argument
@output_argument
@click.option("--compact", is_flag=True, help="Twenty rows of one box on a page, not ten of two.")
def print_sheets(sitting: str, output: Path, compact: bool) -> None:
    """Write a PDF of attendance sheets to pass round."""
    from sigedge.exams import printing
    from sigedge.forms.attendance import SheetLayout

    with open_base() as base:
        layout = SheetLayout.COMPACT if compact else SheetLayout.TWO_BOXES
        write_output(output, ".pdf", printing.print_sheets(base, sitting, layout))


@click.command("read")
@sitting_argument
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True)
@click.option(
    "--column", type=click.IntRange(1), help="Of your own ruled sheet: which is signed, from the left."
)
@click.option(
    "--order",
    metavar="ORDER",
    default="seat",
    show_default=True,
    help="Of its rows: seat, id, name, or a spreadsheet of IDs.",
)
@click.option("--heading-rows", type=click.IntRange(0), default=1, show_default=True, help="Of its table.")
@click.option("--first", metavar="ID", help="Who is on its first row, where the signatures do not show that.")
@json_option
def read_sheets(
    sitting: str,
    scans: tuple[str, ...],
    column: int | None,
    order: str,
    heading_rows: int,
    first: str | None,
    as_json: bool,
) -> None:
    """Enter the signed sheets in scans or photographs, in any order and any way up."""
    from sigedge.exams import wording
    from sigedge.exams.missing import missing
    from sigedge.exams.own_sheets import OwnSheet, RowOrder
    from sigedge.exams.stack import Stack

    rows = RowOrder(order) if order in list(RowOrder) else Path(order)
    failed = False
    with open_base() as base:
        stack = Stack(
            base, sitting, at_the_terminal(), OwnSheet(column, rows, heading_rows, first) if column else None
        )
        for scan in scans:
            for page in stack.read(scan):
                failed |= page.error is not None
                (_echo_page_json if as_json else _echo_page)(scan, page)
        with base.reading() as db:
            if gap := missing(db, stack.sitting.key):
                warn(wording.what_is_missing(gap))
    if failed:
        raise SystemExit(1)


def _echo_page_json(scan: str, page: "Page") -> None:
    rows = [{"seat": who.seat, "person_id": who.person_id, "result": result} for who, result in page.rows]
    echo_json(
        image=scan, page=page.place, sheet=page.number, repeated=page.is_repeat, rows=rows, error=page.error
    )


def _echo_page(scan: str, page: "Page") -> None:
    place = f"{click.format_filename(scan)}, page {page.place}" + (
        f" (sheet {page.number})" if page.number else ""
    )
    if page.error:
        return complain(f"{place}: {page.error}")
    if page.is_repeat:
        warn(f"{place} has been read before")
    counts = Counter(result for _, result in page.rows)
    click.echo(f"{place}: {', '.join(f'{count} {result}' for result, count in counts.most_common())}")
    for who, result in page.exceptions:
        click.echo(f"  {who.seat or '-':<6} {named(who.person_id, who.name)}: {result}")
    return None
