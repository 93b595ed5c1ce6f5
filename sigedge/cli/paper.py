"""Paper of a known shape: `layout` for a site's forms, and `sheets` for enrolment."""

from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path

import click

from sigedge.cli.home import open_base
from sigedge.cli.output import complain, counted, echo_json, json_option, warn
from sigedge.errors import UnknownPersonError, UnreadableImageError

output_argument = click.argument("output", type=click.Path(path_type=Path))


@click.group()
def layout() -> None:
    """Say where a form, such as a cheque, is signed."""


@layout.command("add")
@click.argument("name")
@click.argument("blank")
@click.option(
    "--area",
    "areas",
    metavar="LEFT,TOP,RIGHT,BOTTOM",
    multiple=True,
    required=True,
    help="Where it is signed, in percent of the blank from its top left corner. Repeat for more areas.",
)
@click.option("--replace", is_flag=True, help="Replace the layout that has this name.")
def add_layout(name: str, blank: str, areas: tuple[str, ...], replace: bool) -> None:
    """Keep a scan of a blank form, and its signature areas."""
    from sigedge.forms.layout import Area

    with open_base() as base:
        try:
            base.layouts.add(name, blank, [Area.parse(area) for area in areas], replace=replace)
        except UnreadableImageError as error:
            raise click.ClickException(f"{click.format_filename(blank)}: {error}") from error
    click.echo(f"{name}: {counted(len(areas), 'signature area')}")


@layout.command("show")
@click.argument("name")
@output_argument
def show_layout(name: str, output: Path) -> None:
    """Write a PNG of the blank, with its areas and a grid of percentages."""
    from sigedge.forms.layout import preview
    from sigedge.imaging.decoding import encode_png

    with open_base() as base:
        write_output(output, ".png", encode_png(preview(base.layouts.get(name))))


@layout.command("list")
@json_option
def list_layouts(as_json: bool) -> None:
    """List the layouts and their areas."""
    with open_base() as base:
        for name, areas in base.layouts.areas().items():
            if as_json:
                echo_json(name=name, areas=[astuple(area) for area in areas])
            else:
                click.echo("  ".join([name, *map(str, areas)]))


@layout.command("remove")
@click.argument("name")
def remove_layout(name: str) -> None:
    """Forget a layout."""
    with open_base() as base:
        base.layouts.remove(name)


@click.group()
def sheets() -> None:
    """Enrol people from sheets of boxes."""


@sheets.command("print")
@output_argument
@click.argument("person_ids", metavar="[ID]...", nargs=-1)
@click.option("--roster", type=Path, metavar="FILE", help="CSV or xlsx with IDs and names.")
def print_sheets(output: Path, person_ids: tuple[str, ...], roster: Path | None) -> None:
    """Write a PDF with a sheet for each ID, or for everybody on the roster."""
    from sigedge.forms.sheets import enrolment_sheets
    from sigedge.spreadsheets.roster import Roster, read_roster
    from sigedge.text import clean_id

    if not person_ids and not roster:
        raise click.UsageError("Give some IDs, or --roster.")
    listed = read_roster(roster) if roster else Roster({})
    for warning in listed.warnings:
        warn(warning)
    people = {each: listed.names.get(each) for each in map(clean_id, person_ids or listed.names)}
    with open_base() as base:
        for person_id in [each for each, name in people.items() if not name]:
            with suppress(UnknownPersonError):
                people[person_id] = base.person(person_id).name
    write_output(output, ".pdf", enrolment_sheets(people.items()))
    click.echo(f"{click.format_filename(output)}: {counted(len(people), 'sheet')}")


@sheets.command("read")
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True)
@click.option("--id", "person_id", metavar="ID", help="Whose the sheets are, where they have no code.")
@json_option
def read_sheets(scans: tuple[str, ...], person_id: str | None, as_json: bool) -> None:
    """Enrol a specimen from each signed box, on every page of each scan or photograph."""
    from sigedge.people.sheet_stack import Outcome, enrol_stack

    failed = False

    def report(scan: str, outcome: Outcome) -> None:
        nonlocal failed
        failed |= outcome.error is not None
        place = f"{click.format_filename(scan)}, page {outcome.page}"
        if as_json:
            return echo_json(image=scan, **asdict(outcome))
        for warning in outcome.warnings:
            warn(f"{place}: {warning}")
        if outcome.error:
            return complain(f"{place}: {outcome.error}")
        return click.echo(f"{place}: {counted(outcome.added, 'specimen')} added to {outcome.person_id}")

    with open_base() as base:
        for scan in scans:
            outcome = Outcome(0)
            try:
                for outcome in enrol_stack(base, scan, person_id):
                    report(scan, outcome)
            except UnreadableImageError as error:
                report(scan, Outcome(outcome.page + 1, error=str(error)))
    if failed:
        raise SystemExit(1)


def write_output(path: Path, suffix: str, content: bytes) -> None:
    if path.suffix.lower() != suffix:  # more likely an ID or a name in the wrong place
        raise click.UsageError(f"OUTPUT must end in {suffix}, and {click.format_filename(path)} does not.")
    try:
        path.write_bytes(content)
    except OSError as error:
        raise click.ClickException(f"cannot write {click.format_filename(path)}: {error.strerror}") from error
