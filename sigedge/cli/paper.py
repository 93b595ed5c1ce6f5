"""Paper of a known shape: `layout` for a site's forms, and `sheets` for enrolment."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.lists import column_option, encoding_option, roster_in
from sigedge.cli.output import complain, counted, echo_json, file_label, json_option, warn
from sigedge.cli.people import consent_option, other_name_option
from sigedge.cli.prompts import export_passphrase
from sigedge.errors import UnreadableImageError

if TYPE_CHECKING:
    from sigedge.exports import ToFile

output_argument = click.argument("output", type=click.Path(path_type=Path))


@click.group()
def layout() -> None:
    """Say where a form, such as a card or a cheque, is signed."""


@layout.command("add")
@click.argument("name")
@click.argument("sample")
@click.option(
    "--area",
    "areas",
    metavar="[HOLDER:]LEFT,TOP,RIGHT,BOTTOM",
    multiple=True,
    required=True,
    help="Where it is signed, in percent of the sample from its top left corner. Repeat for more areas. "
    "On a joint card, 2: begins an area of the second holder.",
)
@click.option(
    "--number",
    "numbers",
    metavar="[HOLDER:]LEFT,TOP,RIGHT,BOTTOM",
    multiple=True,
    help="Where the holder's ID is printed, or its barcode.",
)
@click.option(
    "--filled-in/--blank",
    "is_filled_in",
    default=None,
    help="What the sample is. By default it counts as filled in if it is signed.",
)
@click.option("--replace", is_flag=True, help="Replace the layout that has this name.")
def add_layout(
    name: str,
    sample: str,
    areas: tuple[str, ...],
    numbers: tuple[str, ...],
    is_filled_in: bool | None,
    replace: bool,
) -> None:
    """Describe a form, from a picture of a blank one or of one that is filled in.

    Of a filled-in sample, only the rules and the places of the words are kept.
    """
    from sigedge import layouts
    from sigedge.forms.layout import Area, Layout

    with open_base() as base:
        try:
            signed, numbered = ([Area.parse(area) for area in each] for each in (areas, numbers))
            made = Layout.of(sample, signed, numbered, is_filled_in=is_filled_in)
        except UnreadableImageError as error:
            raise click.ClickException(f"{click.format_filename(sample)}: {error}") from error
        layouts.add(base, at_the_terminal(), name, made, replace=replace)
    click.echo(f"{name}: {counted(len(areas), 'signature area')}")
    if made.is_redacted:
        click.echo(
            "The sample is filled in, so only its rules and the places of its words are kept.", err=True
        )
    else:
        click.echo("The sample is kept whole, as a blank. If it names anybody, use --filled-in.", err=True)


@layout.command("show")
@click.argument("name")
@output_argument
def show_layout(name: str, output: Path) -> None:
    """Write a PNG of the blank, with its areas and a grid of percentages."""
    from sigedge import layouts

    with open_base() as base:
        layouts.export(base, at_the_terminal(), name, output_file(output, ".png"))


@layout.command("list")
@json_option
def list_layouts(as_json: bool) -> None:
    """List the layouts and their areas."""
    from sigedge import layouts

    with open_base() as base:
        for name, each in layouts.every(base).items():
            if not as_json:
                click.echo("  ".join([name, *str(each).split("; ")]))
                continue
            fields: dict[str, object] = {"areas": [area.edges for area in each.areas]}
            if each.numbers or any(area.holder > 1 for area in each.areas):
                fields["holders"] = [area.holder for area in each.areas]
                fields["numbers"] = {area.holder: area.edges for area in each.numbers}
            echo_json(name=name, **fields)


@layout.command("remove")
@click.argument("name")
def remove_layout(name: str) -> None:
    """Forget a layout."""
    from sigedge import layouts

    with open_base() as base:
        layouts.remove(base, at_the_terminal(), name)


@click.group()
def sheets() -> None:
    """Enrol people from sheets of boxes."""


@sheets.command("print")
@output_argument
@click.argument("person_ids", metavar="[ID]...", nargs=-1)
@click.option("--roster", type=Path, metavar="FILE", help="A spreadsheet of IDs and names.")
@click.option("--sitting", metavar="SITTING", help="Also for each of its candidates who needs to sign.")
@column_option
@encoding_option
def print_sheets(
    output: Path,
    person_ids: tuple[str, ...],
    roster: Path | None,
    sitting: str | None,
    column: dict[str, str],
    encoding: str | None,
) -> None:
    """Write a PDF with a sheet for each ID, or for everybody on the roster."""
    from sigedge.exams.service import readiness
    from sigedge.people import service
    from sigedge.text import clean_id

    if not person_ids and not roster and not sitting:
        raise click.UsageError("Give some IDs, or --roster, or --sitting.")
    with open_base() as base:
        names = roster_in(base, roster, column, encoding).names if roster else {}
        people = {each: names.get(each) for each in map(clean_id, person_ids or names)}
        people |= readiness(base, sitting).needing_sheets if sitting else {}
        written = service.print_sheets(base, at_the_terminal(), people, output_file(output, ".pdf"))
    click.echo(f"{click.format_filename(written.path)}: {counted(len(people), 'sheet')}")


@sheets.command("read")
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True)
@click.option("--id", "person_id", metavar="ID", help="Whose the sheets are, where they have no code.")
@consent_option
@other_name_option
@click.option("--even-if-erased", is_flag=True, help="Also take sheets that were erased.")
@json_option
def read_sheets(scans: tuple[str, ...], person_id: str | None, as_json: bool, **choices: object) -> None:
    """Enrol a specimen from each signed box, on every page of each scan or photograph."""
    from sigedge.people import service
    from sigedge.people.enrolment import SheetOutcome

    failed = False

    def report(scan: str, outcome: SheetOutcome) -> None:
        nonlocal failed
        failed |= outcome.error is not None
        place = f"{file_label(scan)}, page {outcome.page}"
        if as_json:
            return echo_json(image=scan, **asdict(outcome))
        for warning in outcome.warnings:
            warn(f"{place}: {warning}")
        if outcome.error:
            return complain(f"{place}: {outcome.error}")
        return click.echo(f"{place}: {counted(outcome.added, 'specimen')} added to {outcome.person_id}")

    with open_base() as base:
        for scan in scans:
            outcome = SheetOutcome(0)
            try:
                for outcome in service.enrol_sheets(base, at_the_terminal(), scan, person_id, **choices):
                    report(scan, outcome)
            except UnreadableImageError as error:
                report(scan, SheetOutcome(outcome.page + 1, error=str(error)))
    if failed:
        raise SystemExit(1)


def output_file(path: Path, suffix: str) -> "ToFile":
    from sigedge.exports import ToFile

    if path.suffix.lower() != suffix:  # more likely an ID or a name in the wrong place
        raise click.UsageError(f"OUTPUT must end in {suffix}, and {click.format_filename(path)} does not.")
    return ToFile(path, export_passphrase)
