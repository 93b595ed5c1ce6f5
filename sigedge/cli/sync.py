"""Keep in step through a stick: `sync` and `disputes`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, counted, show_progress, warn
from sigedge.cli.prompts import yes_option

if TYPE_CHECKING:
    from sigedge import CaseBase
    from sigedge.confirming import Shown
    from sigedge.sync.incoming import SyncReport

stick_argument = click.argument("stick", type=click.Path(path_type=Path, readable=False))

_MOST_NAMED = 10
_NOUNS = {
    "people": ("new person", "new people"),
    "again": ("further record of an ID", "further records of IDs"),
    "specimens": ("specimen", "specimens"),
    "edits": ("edit", "edits"),
    "checks": ("check", "checks"),
    "other": ("other entry", "other entries"),
    "set_aside": ("entry of a revoked device, set aside", "entries of a revoked device, set aside"),
}


@click.command()
@stick_argument
@yes_option
def sync(stick: Path, yes: bool) -> None:
    """Take in what a stick holds, and write what this device holds."""
    from sigedge.sync import service

    by, shown = at_the_terminal(), None
    with open_base() as base:
        if approval := service.approval(base, by, stick):
            click.echo(f"A fleet has approved this device, under the code {approval.code}.")
            if not yes:
                click.confirm("Did the admin's device show that code?", abort=True, err=True)
            service.trust(base, by, approval)
        if not yes:
            preview = service.preview(base, by, stick, show_progress)
            _tell(preview, "Would take in", "Would erase")
            click.echo(f"Would write about {_entries(preview)}.")
            click.confirm("Go on?", abort=True, err=True)
            shown = preview.shown
        sync_and_tell(base, stick, shown)


def sync_and_tell(base: "CaseBase", stick: Path, shown: "Shown | None" = None) -> None:
    from sigedge.sync import service

    try:
        receipt = service.sync(base, at_the_terminal(), stick, show_progress, shown)
    except service.UnwrittenError as error:
        _tell(error.receipt, "Took in", "Erased")
        raise
    _tell(receipt, "Took in", "Erased")
    click.echo(f"Wrote {_entries(receipt)}.")
    click.echo("It is safe to pull the stick.")
    if receipt.refused:
        raise SystemExit(1)


@click.command()
@click.argument("person_id", metavar="[ID]", required=False)
@click.option("--one", is_flag=True, help="The records are of one person: pool their specimens.")
@click.option("--two", type=(int, str), metavar="N NEW_ID", help="Record N is somebody else, with this ID.")
def disputes(person_id: str | None, one: bool, two: tuple[int, str] | None) -> None:
    """List the IDs that two devices enrolled from different files, or settle one."""
    from sigedge.sync import service

    if (one and two) or ((one or two) and person_id is None):
        raise click.UsageError("Give an ID, and either --one or --two.")
    by = at_the_terminal()
    with open_base() as base:
        ids = list(service.disputed_ids(base, by)) if person_id is None else [person_id]
        found = [service.dispute(base, by, each) for each in ids]
        for dispute in found:
            each, records = dispute.person_id, dispute.records
            if one:
                service.settle_as_one(base, by, each, dispute.shown)
                click.echo(f"{each} is one person.")
            elif two:
                if not 1 <= two[0] <= len(records):
                    raise click.ClickException(f"the records are numbered 1 to {len(records)}, not {two[0]}")
                suspended = service.settle_as_two(
                    base, by, each, records[two[0] - 1].key, two[1], dispute.shown
                )
                click.echo(f"Record {two[0]} of {each} is now {two[1]}. Seats and mandates stay with {each}.")
                _warn_of_suspensions(suspended)
            else:
                for number, record in enumerate(records, start=1):
                    name, specimens = record.name or "(no name)", counted(len(record.specimens), "specimen")
                    click.echo(f"{each}  {number}: {name}, {specimens}, enrolled on {record.enrolled_on}")
    if not found:
        click.echo("No ID is disputed.", err=True)
    elif not (one or two):
        click.echo("Compare them under Fleet in the kiosk, or add --one or --two to an ID.", err=True)


def _tell(report: "SyncReport", took: str, erased: str) -> None:
    for name, cause in report.refused.items():
        complain(f"{click.format_filename(name)} was refused: {cause}")
    news = [
        counted(report.incoming[heading], *nouns)
        for heading, nouns in _NOUNS.items()
        if report.incoming[heading]
    ]
    click.echo(f"{took} {', '.join(news) or 'nothing new'}.")
    if ids := sorted(report.erased):
        more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
        click.echo(f"{erased} {', '.join(ids[:_MOST_NAMED])}{more}.")
    for device in report.revoked:
        click.echo(f"The admin has revoked {device}.")
    if report.merged:
        click.echo(f"Joined {counted(report.merged, 'record')} enrolled twice from the same files.")
    if report.incoming["set_aside"]:
        warn("see 'sigedge audit --kind set-aside'. The admin can accept more by revoking with --last")
    if report.disputed:
        warn(f"{counted(report.disputed, 'ID')} enrolled twice cannot match yet: see 'sigedge disputes'")
    _warn_of_suspensions(report.suspended)
    if report.waiting:
        warn(f"{counted(report.waiting, 'bundle')} cannot be used here yet: sync the others, then this again")


def _entries(report: "SyncReport") -> str:
    return f"{counted(report.outgoing, 'entry', 'entries')} for the other devices"


def _warn_of_suspensions(count: int) -> None:
    if count:
        warn(
            f"on {counted(count, 'account')}, a signatory is suspended, as their ID may be another's now: "
            "a supervisor must correct the mandate, or reinstate whoever has the ID"
        )
