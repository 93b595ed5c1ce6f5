"""The exam hall: `exam` and its commands."""

import sys
from collections import Counter
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli import prompts
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, counted, echo_json, file_label, json_option, named, warn
from sigedge.cli.people import grade_fields
from sigedge.cli.review import learn_and_tell
from sigedge.errors import SigedgeError
from sigedge.people.consent import Means
from sigedge.results import Grade

if TYPE_CHECKING:
    from sigedge.exams.printing import MissingSheets
    from sigedge.exams.scanning import AttendancePage

sitting_argument = click.argument("sitting")
folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.group()
def exam() -> None:
    """Run the sittings of an exam hall. SITTING is the key that `exam list` shows."""


@exam.command("list")
@json_option
def list_sittings(as_json: bool) -> None:
    """List the sittings, in order of time."""
    from sigedge.exams import service

    with open_base() as base:
        sittings, at_door = service.list_sittings(base), service.checking_in(base)
        counts = service.head_counts(base, sittings)
    for each in sittings:
        state = "closed" if each.closing else "checking in" if each in at_door else "open"
        if as_json:
            place = {"paper": each.paper, "room": each.room, "start": each.start.isoformat()}
            echo_json(sitting=each.key, **place, candidates=counts[each.key], state=state)
        else:
            click.echo(f"{each.short_key}  {each}: {counted(counts[each.key], 'candidate')}, {state}")


@exam.command()
@sitting_argument
@click.option("--summary", is_flag=True, help="Give the forecast alone, and name nobody.")
@json_option
def readiness(sitting: str, summary: bool, as_json: bool) -> None:
    """Forecast how many will be flagged, and list who is not ready, in order of need."""
    from sigedge.exams import service, wording

    with open_base() as base:
        hall = service.readiness(base, sitting)
    for each in [] if summary else hall.unready:
        who = each.candidate
        if as_json:
            meant = dict(zip(("enrolled_id", "enrolled_name"), each.enrolled_as or (None, None), strict=True))
            place = {"seat": who.seat, "person_id": who.person_id, "name": who.name}
            echo_json(**place, lack=each.problem, **meant, **grade_fields(each.grading))
            continue
        facts = [wording.READINESS_PROBLEMS[each.problem], wording.enrolled_as(each)]
        if each.grading and not each.problem.is_sure_to_flag:
            facts = [wording.weaknesses(each), f"Grade: {each.grading.grade}"]
        click.echo(f"{who.seat or '-':<6} {named(who.person_id, who.name)}: {'. '.join(filter(None, facts))}")
    if not as_json:
        said = (wording.flags_expected(hall), wording.range_of_flags(hall), wording.what_is_lacking(hall))
        click.echo("\n".join(filter(None, said)))
    elif summary:
        grades = {str(grade): hall.grades[grade] for grade in Grade}
        echo_json(candidates=hall.candidates, **hall.flags._asdict(), sure=hall.sure, **grades)


@exam.command()
@sitting_argument
def remove(sitting: str) -> None:
    """Remove a sitting at which nobody has checked in."""
    from sigedge.exams import service

    with open_base() as base:
        service.remove_sitting(base, at_the_terminal(), sitting)


@exam.command()
@click.argument("keys", metavar="[SITTING]...", nargs=-1)
@click.option("--add", is_flag=True, help="Go on checking in the others too.")
@click.option("--stop", is_flag=True, help="Stop checking in these sittings or, with none, all.")
@prompts.yes_option
def door(keys: tuple[str, ...], add: bool, stop: bool, yes: bool) -> None:
    """Choose the sittings that this device checks in, and so set it to exams; or show them."""
    from sigedge.exams import service, wording

    if add and stop:
        raise click.UsageError("Give --add or --stop, not both.")
    with open_base() as base:
        if stop:
            service.stop_check_in(base, at_the_terminal(), keys)
        elif keys:
            plan = service.plan_check_in(base, keys)
            stopping = [f"This stops check-in for {each}." for each in plan.others if not add]
            is_asked = _confirm(wording.not_today(plan.starting) + stopping, "Start check-in?", yes)
            shown = plan.shown if is_asked else None
            service.start_check_in(base, at_the_terminal(), keys, keep_others=add, shown=shown)
        chosen = service.checking_in(base)
    click.echo("\n".join(f"Checking in {sitting}" for sitting in chosen) or "Check-in is not open.")


@exam.command("check-in")
@click.argument("image")
@click.option("--id", "person_id", metavar="ID", help="Who they say they are.")
@json_option
def check_in(image: str, person_id: str | None, as_json: bool) -> None:
    """Check somebody in from a picture of their signature, as the public screen does."""
    from sigedge.exams import service

    with open_base() as base:
        admission = service.check_in(base, image, person_id)
    sitting, seat, late = admission.sitting, admission.seat, admission.minutes_late
    if as_json:
        return echo_json(**{**asdict(admission), "sitting": sitting and sitting.key})
    details = [admission.name, sitting and str(sitting), seat and f"seat {seat}", late and f"{late} min late"]
    return click.echo("; ".join(str(each) for each in (admission.outcome, *details) if each))


@exam.command("sheets")
@sitting_argument
@click.argument("output", type=Path)
@click.option("--compact", is_flag=True, help="Twenty rows of one box on a page, not ten of two.")
def print_sheets(sitting: str, output: Path, compact: bool) -> None:
    """Write a PDF of attendance sheets to pass round."""
    from sigedge.exams import service
    from sigedge.exports import ToFile
    from sigedge.forms.attendance import SheetLayout

    _require_ending(output, ".pdf")
    layout, to = (
        SheetLayout.COMPACT if compact else SheetLayout.TWO_BOXES,
        ToFile(output, prompts.export_passphrase),
    )
    with open_base() as base:
        click.echo(
            click.format_filename(service.print_sheets(base, at_the_terminal(), sitting, to, layout).path)
        )


@exam.command("read")
@sitting_argument
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True)
@click.option(
    "--column",
    type=click.IntRange(1),
    help="Of your own sheet, if the device cannot tell: which is signed, from the left.",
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
@click.option("--dry-run", is_flag=True, help="Show what each page says, and enter nothing.")
@json_option
def read_sheets(
    sitting: str,
    scans: tuple[str, ...],
    column: int | None,
    order: str,
    heading_rows: int,
    first: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Enter the signed sheets in scans or photographs, in any order and any way up.

    Your own ruled sheet is read by its printed IDs. One without IDs needs --column.
    """
    from sigedge.exams import service
    from sigedge.exams.own_sheets import OwnSheet, RowOrder
    from sigedge.exams.scanning import PageDraft

    rows = RowOrder(order) if order in list(RowOrder) else Path(order)
    own, failed = OwnSheet(column, rows, heading_rows, first) if column else None, False
    with open_base() as base:
        reader = service.sheet_reader(base, at_the_terminal(), sitting, own)
        for scan in scans:
            for page in reader.examine(scan):
                if isinstance(page, PageDraft):
                    page = page.page if dry_run else reader.enter(page)
                failed |= bool(page.error or page.left_out)
                (_echo_page_json if as_json else _echo_page)(scan, page)
        if not dry_run:
            _warn_of(service.missing_sheets(base, sitting))
            learn_and_tell(base)
    if failed:
        raise SystemExit(1)


@exam.command("take-back")
@sitting_argument
@click.argument("person_id", metavar="ID")
@click.option("--reason", required=True, help="Why.")
@prompts.yes_option
def take_back(sitting: str, person_id: str, reason: str, yes: bool) -> None:
    """Take back the page of a sheet that has this ID, with all its rows."""
    from sigedge.exams import service, wording

    with open_base() as base:
        page = service.page_with(base, sitting, person_id)
        _confirm([f"This takes back the page of {wording.page_span(page)}."], "Take it back?", yes)
        service.take_back_page(base, at_the_terminal(), sitting, page.key, reason, page.shown)
    click.echo(f"Took back {counted(len(page.lines), 'row')}")


@exam.command()
@sitting_argument
@json_option
def register(sitting: str, as_json: bool) -> None:
    """Show who is present, flagged, unclear, rejected and absent."""
    from sigedge.exams import service, wording

    with open_base() as base:
        found = service.get_register(base, sitting)
    for line in found.lines:
        who = line.candidate
        if as_json:
            person = {"seat": who.seat, "person_id": who.person_id, "name": who.name}
            state = {"attendance": line.attendance, "flags": line.flags, "minutes_late": line.minutes_late}
            echo_json(**person, listed=not who.withdrawn, **state, band=line.band)
        else:
            start = f"{who.seat or '-':<6} {line.attendance:<8} {named(who.person_id, who.name)}"
            click.echo("  ".join([start, *wording.remarks(line)]))
    if not as_json:
        click.echo(wording.counted(found.counts))
    _warn_of(found.missing)


@exam.command()
@sitting_argument
@click.argument("person_id", metavar="ID")
@click.argument("correction", type=click.Choice(["present", "absent", "cleared"]))
@click.option("--reason", required=True, help="Why; for present, how you made sure who it was.")
def correct(sitting: str, person_id: str, correction: str, reason: str) -> None:
    """Mark somebody present or absent, or clear a flag that is not about their signature."""
    from sigedge.exams import service
    from sigedge.exams.attendance import EntryKind

    with open_base() as base:
        line = service.correct(base, at_the_terminal(), sitting, person_id, EntryKind(correction), reason)
    click.echo(f"{line.candidate.person_id} is now {line.attendance}")
    if line.signings and line.candidate.withdrawn:
        warn(f"{line.candidate.person_id} is not on the list: if the ID is mistyped, mark it absent")


@exam.command()
@sitting_argument
@click.argument("person_ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--consent",
    type=click.Choice(Means, case_sensitive=False),
    help="You have seen these candidates' cards, and this is how they agreed.",
)
@json_option
def newcomers(sitting: str, person_ids: tuple[str, ...], consent: Means | None, as_json: bool) -> None:
    """List the candidates who signed and are not enrolled, or have some enrolled when the sitting closes."""
    from sigedge.exams import service

    if bool(person_ids) != bool(consent):
        raise click.UsageError("Give both the IDs and --consent, or neither.")
    with open_base() as base:
        if consent:
            waiting = (each.line for each in service.list_newcomers(base, sitting) if not each.has_consented)
            lines = {line.candidate.person_id: line.key for line in waiting}
            for person_id in sorted(set(person_ids) - lines.keys()):
                raise click.ClickException(f"{person_id} is not waiting to be enrolled from this sitting")
            chosen = [lines[each] for each in person_ids]
            service.vouch_for_newcomers(base, at_the_terminal(), sitting, chosen, consent)
            learn_and_tell(base)
        found = service.list_newcomers(base, sitting)
    for each in found:
        who = each.line.candidate
        if as_json:
            echo_json(seat=who.seat, person_id=who.person_id, name=who.name, consent=each.has_consented)
        else:
            state = "agreed" if each.has_consented else "to be asked"
            click.echo(f"{who.seat or '-':<6} {named(who.person_id, who.name)}: {state}")
    if not found and not as_json:
        click.echo("No candidate is waiting to be enrolled.", err=True)


@exam.command()
@sitting_argument
@folder_argument
@prompts.yes_option
def close(sitting: str, folder: Path, yes: bool) -> None:
    """Stop check-in, sign the register off, and write its reports into a folder."""
    from sigedge.exams import service, wording

    with open_base() as base:
        found = service.get_register(base, sitting)
        is_asked = _confirm(wording.not_begun(found.sitting), "Close it?", yes)
        service.close(base, at_the_terminal(), sitting, found.shown if is_asked else None, even_if_early=True)
        learn_and_tell(base)
    try:
        click.get_current_context().invoke(report, sitting=sitting, folder=folder)
    except SigedgeError as error:
        raise click.ClickException(
            f"{error}. The sitting is closed: `exam report` writes its files."
        ) from error


@exam.command()
@sitting_argument
def reopen(sitting: str) -> None:
    """Undo the closing of a sitting."""
    from sigedge.exams import service

    with open_base() as base:
        service.reopen(base, at_the_terminal(), sitting)


@exam.command()
@sitting_argument
@folder_argument
def report(sitting: str, folder: Path) -> None:
    """Write the register as PDF and xlsx, and the evidence for its cases, which shows specimens."""
    from sigedge.exams import service
    from sigedge.exports import ToFolder

    with open_base() as base:
        _warn_of(service.missing_sheets(base, sitting))
        to = ToFolder(folder, prompts.export_passphrase)
        for delivery in service.export_register(base, at_the_terminal(), sitting, to):
            click.echo(click.format_filename(delivery.path))


@exam.command()
@click.argument("output", type=Path)
@click.option(
    "--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="The first day, as 2027-03-25."
)
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="The last day.")
def export(output: Path, since: datetime | None, until: datetime | None) -> None:
    """Write the registers of a period, across all halls, as one .xlsx or .csv."""
    from sigedge.exams import service
    from sigedge.exams.period import ResultsForm
    from sigedge.exports import ToFile

    _require_ending(output, ".xlsx", ".csv")
    form, to = ResultsForm(output.suffix.lower()[1:]), ToFile(output, prompts.export_passphrase)
    first, last = (each.date() if each else None for each in (since, until))
    with open_base() as base:
        click.echo(
            click.format_filename(service.export_results(base, at_the_terminal(), first, last, form, to).path)
        )
        if still_open := sum(each.is_open for each in service.sittings_between(base, first, last)):
            warn(f"the period has {counted(still_open, 'sitting')} not yet closed")


def _confirm(cautions: list[str], question: str, yes: bool) -> bool:
    """Says whether somebody was asked. A script is only warned."""
    for caution in cautions:
        warn(caution)
    return bool(cautions) and not yes and sys.stdin.isatty() and click.confirm(question, abort=True, err=True)


def _require_ending(output: Path, *endings: str) -> None:
    if output.suffix.lower() not in endings:
        name = click.format_filename(output)
        raise click.UsageError(f"OUTPUT must end in {' or '.join(endings)}, and {name} does not.")


def _warn_of(missing: "MissingSheets | None") -> None:
    from sigedge.exams import wording

    if missing:
        warn(wording.what_is_missing(missing))


def _echo_page_json(scan: str, page: "AttendancePage") -> None:
    rows = [{"seat": who.seat, "person_id": who.person_id, "result": result} for who, result in page.rows]
    echo_json(
        image=scan,
        page=page.place,
        sheet=page.number,
        repeated=page.is_repeat,
        rows=rows,
        error=page.error,
        left_out=page.left_out,
    )


def _echo_page(scan: str, page: "AttendancePage") -> None:
    sheet = f" (sheet {page.number})" if page.number else ""
    place = f"{file_label(scan)}, page {page.place}{sheet}"
    if page.error:
        return complain(f"{place}: {page.error}")
    if page.is_repeat:
        warn(f"{place} has been read before")
    for note in page.left_out:
        complain(f"{place}: {note}")
    counts = Counter(result for _, result in page.rows)
    click.echo(f"{place}: {', '.join(f'{count} {result}' for result, count in counts.most_common())}")
    for who, result in page.exceptions:
        click.echo(f"  {who.seat or '-':<6} {named(who.person_id, who.name)}: {result}")
    return None
