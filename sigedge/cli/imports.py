"""The three imports: `import`, `exam import` and `counter import`. And `intake`, for cards."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.lists import column_option, encoding_option, with_advice
from sigedge.cli.output import complain, echo_json, json_option, show_progress, warn
from sigedge.cli.people import consent_option
from sigedge.cli.prompts import export_passphrase, yes_option
from sigedge.errors import InvalidInputError
from sigedge.people.consent import Means
from sigedge.progress import Item

if TYPE_CHECKING:
    from sigedge.imports.plans import Import
    from sigedge.spreadsheets.tables import Remark

_UNCHECKED_PATH = click.Path(path_type=Path, readable=False)  # a bad path is status 1, not wrong usage
_EXAMPLES = 5
_dates_option = click.option(
    "--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2027."
)


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Any other option that a command leaves to `_run` answers the question of the same name."""
    report = click.option("--report", type=Path, metavar="FILE.xlsx", help="Write every problem and change.")
    dry_run = click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
    return column_option(encoding_option(dry_run(report(command))))


@click.command("import")
@click.argument("folder", type=_UNCHECKED_PATH)
@click.option("--roster", type=_UNCHECKED_PATH, metavar="FILE", help="A spreadsheet of IDs and names.")
@click.option("--layout", metavar="NAME", help="The pictures are cards of this layout.")
@click.option(
    "--ids", type=click.Choice(["number", "name", "order"]), help="Where each card's ID comes from."
)
@click.option(
    "--unlisted", type=click.Choice(["take"]), help="Also take the cards' numbers that no list confirms."
)
@click.option(
    "--contact-sheet", type=Path, metavar="FILE.pdf", help="Write every cut, and then ask whether to go on."
)
@consent_option
@click.option(
    "--even-if-erased", "erased", flag_value="enrol", help="Also take pictures that were enrolled and erased."
)
@_shared_options
def import_(
    folder: Path, roster: Path | None, layout: str | None, consent: Means | None, **options: Any
) -> None:
    """Enrol everybody in a folder of pictures, or in a zip of one.

    The pictures are FOLDER/ID/* or FOLDER/ID.png. With a roster that lists the ID, they can also be
    FOLDER/ID_1.png, FOLDER/ID_2.png and so on. Importing again adds only what is new.

    With --layout, each page is a signature card, and FOLDER can also be one PDF or picture.
    """
    from sigedge.imports.cards import CardImport
    from sigedge.imports.people import PeopleImport

    if (sheet := options["contact_sheet"]) and sheet.suffix.lower() != ".pdf":
        raise InvalidInputError(f"the name of {sheet} must end in .pdf")
    if sheet and Path(os.path.realpath(sheet)).is_relative_to(os.path.realpath(folder)):
        raise InvalidInputError(f"the contact sheet would lie among the cards: put it outside {folder}")
    if layout is not None:
        return _run(CardImport(folder, layout, roster, consent=consent), roster, **options)
    if options["ids"] or options["unlisted"] or options["contact_sheet"]:
        raise click.UsageError("--ids, --unlisted and --contact-sheet are for cards: give --layout too.")
    return _run(PeopleImport(folder, roster, consent=consent), roster, **options)


@click.group()
def intake() -> None:
    """List the imports of cards, and undo one."""


@intake.command("list")
@json_option
def list_intakes(as_json: bool) -> None:
    """List the imports of cards, the latest first."""
    from sigedge.imports import service

    with open_base() as base:
        for each in service.card_intakes(base):
            if as_json:
                echo_json(**asdict(each) | {"time": each.time.isoformat()})
            else:
                click.echo(
                    f"{each.short_key}  {each.time.astimezone():%Y-%m-%d %H:%M}  {each.layout}  {each.words}"
                )


@intake.command("undo")
@click.argument("key")
@yes_option
def undo_intake(key: str, yes: bool) -> None:
    """Take back every specimen that an import of cards added."""
    from sigedge.imports import service

    with open_base() as base:
        found = service.card_intake(base, key)
        if not (yes or found.is_undone):
            click.confirm(f"Take back {found.words}?", abort=True, err=True)
        click.echo(service.undo_intake(base, at_the_terminal(), found.key, found.shown, show_progress).words)


@click.command("import")
@click.argument("file", type=_UNCHECKED_PATH)
@click.option("--paper", help="For rows that name no paper.")
@click.option("--room", help="For rows that name no room.")
@click.option("--date", help="For rows that give no date.")
@click.option("--time", help="For rows that give no time.")
@_dates_option
@click.option(
    "--others",
    type=click.Choice(["withdraw", "keep"]),
    help="For candidates who are not in the file. They are withdrawn, unless they are most of a sitting.",
)
@_shared_options
def import_lists(file: Path, **options: Any) -> None:
    """Add or correct sittings and their candidates, from a spreadsheet."""
    from sigedge.imports.candidates import CandidateImport

    _run(CandidateImport(file), file, **options)


@click.command("import")
@click.argument("file", type=_UNCHECKED_PATH)
@_dates_option
@click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The file's decimal mark, to read 1,234 or 1.234.",
)
@click.option(
    "--unread", type=click.Choice(["ignore"]), help="Say that no column which is not read limits a mandate."
)
@click.option("--reopen", "closed", flag_value="reopen", help="Reopen the closed accounts that it lists.")
@_shared_options
def import_mandates(file: Path, **options: Any) -> None:
    """Take in the mandates in a spreadsheet.

    Each row has an Account, a Signatory and a Rule, and may have From amount, Up to, Start and End.
    An account's rows replace its mandate. Importing again changes only what differs.
    """
    from sigedge.imports.mandates import MandateImport

    _run(MandateImport(file), file, **options)


def _run(
    work: "Import",
    source: Path | None,
    column: dict[str, str],
    dry_run: bool,
    report: Path | None,
    contact_sheet: Path | None = None,
    **said: str | None,
) -> None:
    """Neither a dry run nor a file that is refused creates the case base."""
    from sigedge.exports import ToFile
    from sigedge.imports import service
    from sigedge.imports.cards import CardImport

    by, told = at_the_terminal(), 0

    def tell() -> None:
        nonlocal told
        _tell(work.report.remarks[told:])
        told = len(work.report.remarks)

    def progress(items: Sequence[Item], label: str, /) -> Iterator[Item]:
        for item in show_progress(items, label):
            tell()
            yield item

    if report and report.suffix.lower() != ".xlsx":
        raise InvalidInputError(f"the name of {report} must end in .xlsx")
    if report and source and os.path.realpath(report) == os.path.realpath(source):
        raise InvalidInputError(f"the report would replace {source}: give it another name")
    with closing(work), ExitStack() as opened:
        base = opened.enter_context(open_base()) if service.has_case_base(chosen_home()) else None
        try:
            service.read(base, by, work, column | {name: answer for name, answer in said.items() if answer})
            if not base:
                empty = Path(opened.enter_context(TemporaryDirectory())) if dry_run else None
                base = opened.enter_context(open_base(empty))
            if dry_run or contact_sheet:
                service.preview(base, by, work, progress)
            if contact_sheet and isinstance(work, CardImport):
                tell()
                to = ToFile(contact_sheet, export_passphrase)
                click.echo(service.export_contact_sheet(base, by, work, to, show_progress).path, err=True)
                if not dry_run:
                    click.echo("\n".join(work.summary(True)))
                    click.confirm("Look at the contact sheet. Import these?", abort=True, err=True)
            if not dry_run:
                service.carry_out(base, by, work, progress)
        except InvalidInputError as error:
            raise with_advice(error, work.answers) from error
        tell()
        if advice := _advice(work):
            warn(advice)
        for each in work.report.changes + work.report.newcomers if dry_run else ():
            about = f"{each.about} in {each.within}" if each.within else each.about
            after = f"{each.after}. {each.grading.words}" if each.grading else each.after
            click.echo(f"{about}: {each.before} -> {after}" if each.before else f"{about}: {after}")
        click.echo("\n".join(work.summary(dry_run)))
        if report:
            click.echo(
                service.export_report(base, by, work, ToFile(report, export_passphrase)).path, err=True
            )
    if work.report.errors:
        raise SystemExit(1)


def _advice(work: "Import") -> str | None:
    if (asked := work.answers.asked.get("unlisted")) and asked.answer != "take":
        return "List those IDs in --roster, or take the numbers as they were read with --unlisted take."
    return None


def _tell(remarks: "list[Remark]") -> None:
    """Each error has a line, and each kind of warning has one however many there are of it."""
    alike: dict[str, list[str]] = defaultdict(list)
    for remark in remarks:
        if remark.is_error:
            complain(str(remark))
        else:
            alike[remark.words] += [remark.place] * bool(remark.place)
    for words, places in alike.items():
        more = f" and {len(places) - _EXAMPLES} more" if len(places) > _EXAMPLES else ""
        warn(f"{', '.join(places[:_EXAMPLES])}{more}: {words}" if places else words)
