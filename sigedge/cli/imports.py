"""The three imports: `import`, `exam import` and `counter import`."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.lists import column_option, encoding_option, with_advice
from sigedge.cli.output import complain, show_progress, warn
from sigedge.cli.people import consent_option
from sigedge.cli.prompts import export_passphrase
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
@consent_option
@click.option(
    "--even-if-erased", "erased", flag_value="enrol", help="Also take pictures that were enrolled and erased."
)
@_shared_options
def import_(folder: Path, roster: Path | None, consent: Means | None, **options: Any) -> None:
    """Enrol everybody in a folder of pictures, or in a zip of one.

    The pictures are FOLDER/ID/* or FOLDER/ID.png. With a roster that lists the ID, they can also be
    FOLDER/ID_1.png, FOLDER/ID_2.png and so on. Importing again adds only what is new.
    """
    from sigedge.imports.people import PeopleImport

    _run(PeopleImport(folder, roster, consent=consent), roster, **options)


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
    **said: str | None,
) -> None:
    """Neither a dry run nor a file that is refused creates the case base."""
    from sigedge.exports import ToFile
    from sigedge.imports import service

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
            (service.preview if dry_run else service.carry_out)(base, by, work, progress)
        except InvalidInputError as error:
            raise with_advice(error, work.answers) from error
        tell()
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
