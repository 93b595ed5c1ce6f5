"""Read the audit trail: `audit`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge import files
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, named
from sigedge.topics import Topic

if TYPE_CHECKING:
    from sigedge.audit.lines import Line

_USUAL_NUMBER = 50
_day = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.option("--person", default="", metavar="TEXT", help="An ID, or words of a name.")
@click.option("--staff", default="", metavar="NAME", help="Who did it.")
@click.option("--kind", type=click.Choice([topic.value for topic in Topic]), help="What was done.")
@click.option("--since", type=_day, metavar="YYYY-MM-DD", help="The first day, in local time.")
@click.option("--until", type=_day, metavar="YYYY-MM-DD", help="The last day.")
@click.option(
    "--last",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help=f"Only the latest N.  [default: {_USUAL_NUMBER}, but all with --json]",
)
@click.option(
    "--export", "file", metavar="FILE", type=click.Path(path_type=Path), help="Write all that fit, as xlsx."
)
@json_option
def audit(
    person: str,
    staff: str,
    kind: str | None,
    since: datetime | None,
    until: datetime | None,
    last: int | None,
    file: Path | None,
    as_json: bool,
) -> None:
    """Search the audit trail, or export it."""
    from sigedge.audit import export, search

    if file and (last or as_json):
        raise click.UsageError("--export goes with neither --last nor --json.")
    if file and file.suffix.lower() != ".xlsx":
        raise click.UsageError("The name after --export must end in .xlsx.")
    days = (moment.date() if moment else None for moment in (since, until))
    wanted = search.Search(person, staff, Topic(kind) if kind else None, *days)
    with open_base() as base:
        if file:
            files.write(file, export.spreadsheet(base, wanted, at_the_terminal()))
            click.echo(f"Wrote {file}")
            return
        most = last or (-1 if as_json else _USUAL_NUMBER)
        with base.reading() as db:
            positions = search.positions(db, wanted, most)
        if not last and len(positions) == most:
            click.echo(f"These are the latest {most}: --last gives more.", err=True)
        for line in export.each_line(base, positions[::-1]):
            (_echo_as_json if as_json else _echo)(line)
    if not positions and not as_json:
        click.echo("No entry fits.", err=True)


def _echo(line: "Line") -> None:
    person = f"erased ({line.erased})" if line.erased else line.person_id and named(line.person_id, line.name)
    parts = (person, line.words, line.matter, line.reason and f'"{line.reason}"')
    marks = ["clock in doubt"] * line.clock_in_doubt + ["set aside"] * line.is_set_aside
    time = f"{line.time:%Y-%m-%d %H:%M:%S}" if line.time else "?"
    said = " · ".join(filter(None, parts))
    click.echo(f"{time}  {line.actor}: {said}  [{', '.join([line.device, *marks])}]")


def _echo_as_json(line: "Line") -> None:
    echo_json(**vars(line) | {"time": line.time and line.time.isoformat()})
