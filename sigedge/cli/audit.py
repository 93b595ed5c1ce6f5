"""Read the audit trail: `audit`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, named
from sigedge.cli.prompts import export_passphrase
from sigedge.topics import Topic

if TYPE_CHECKING:
    from sigedge.audit.entries import AuditEntry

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
    from sigedge.audit import service
    from sigedge.audit.search import AuditSearch
    from sigedge.exports import ToFile

    if file and (last or as_json):
        raise click.UsageError("--export goes with neither --last nor --json.")
    if file and file.suffix.lower() != ".xlsx":
        raise click.UsageError("The name after --export must end in .xlsx.")
    days = (moment.date() if moment else None for moment in (since, until))
    wanted = AuditSearch(person, staff, Topic(kind) if kind else None, *days)
    with open_base() as base:
        if file:
            written = service.export_spreadsheet(
                base, at_the_terminal(), wanted, ToFile(file, export_passphrase)
            )
            click.echo(f"Wrote {written.path}")
        elif as_json:
            for entry in service.export_stream(base, at_the_terminal(), wanted, last or -1):
                _echo_as_json(entry)
        else:
            found = service.find(base, at_the_terminal(), wanted, last or _USUAL_NUMBER)
            if not found:
                click.echo("Nothing was found.", err=True)
            elif not last and len(found) == _USUAL_NUMBER:
                click.echo(f"These are the latest {_USUAL_NUMBER}: --last gives more.", err=True)
            for entry in reversed(found):
                _echo(entry)


def _echo(entry: "AuditEntry") -> None:
    person = (
        f"erased ({entry.erased})" if entry.erased else entry.person_id and named(entry.person_id, entry.name)
    )
    parts = (person, entry.words, entry.concerning, entry.reason and f'"{entry.reason}"')
    marks = ["clock in doubt"] * entry.clock_in_doubt + ["set aside"] * entry.is_set_aside
    time = f"{entry.time:%Y-%m-%d %H:%M:%S}" if entry.time else "?"
    said = " · ".join(filter(None, parts))
    click.echo(f"{time}  {entry.actor}: {said}  [{', '.join([entry.device, *marks])}]")


def _echo_as_json(entry: "AuditEntry") -> None:
    fields = {"matter" if name == "concerning" else name: value for name, value in vars(entry).items()}
    echo_json(**fields | {"time": entry.time and entry.time.isoformat()})
