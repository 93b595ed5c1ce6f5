"""Leads: search for them, list and dismiss them, and merge duplicates."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import counted, echo_json, json_option, named, show_progress
from sigedge.cli.prompts import export_passphrase, yes_option

if TYPE_CHECKING:
    from sigedge.leads.records import Lead


@click.group()
def leads() -> None:
    """Find one signature under several IDs, two hands under one ID, and people who are enrolled twice."""


@leads.command()
def search() -> None:
    """Search whatever has changed since the last search. `maintain` does it daily."""
    from sigedge.leads import service

    with open_base() as base:
        searched = service.search_for_leads(base, at_the_terminal(), show_progress)
        still_open = [lead for lead in service.leads(base, at_the_terminal()) if not lead.dismissal]
    click.echo(f"Searched {counted(searched, 'ID')}. Open leads: {len(still_open)}.")


@leads.command("list")
@click.option("--dismissed", is_flag=True, help="List those that were dismissed instead.")
@json_option
def list_(dismissed: bool, as_json: bool) -> None:
    """List the open leads. Their pictures are under Leads in the kiosk."""
    from sigedge.leads import service

    with open_base() as base:
        found = [lead for lead in service.leads(base, at_the_terminal()) if bool(lead.dismissal) == dismissed]
        is_due = service.is_search_due(base)
    for lead in found:
        if as_json:
            reason, actor = (lead.dismissal.reason, lead.dismissal.actor) if lead.dismissal else (None, None)
            echo_json(
                key=lead.key, kind=lead.kind, person_ids=[*lead.names], reason=reason, dismissed_by=actor
            )
        else:
            click.echo(_line(lead))
    if not found and not as_json:
        click.echo("No lead is dismissed." if dismissed else "No lead is open.", err=True)
    if is_due:
        click.echo("Some signatures have not been searched yet: run 'sigedge leads search'.", err=True)


@leads.command()
@click.argument("key")
def show(key: str) -> None:
    """List a lead's signatures by ID and date. KEY is from `leads list`."""
    from sigedge.leads import service, wording

    with open_base() as base:
        lead = service.get(base, at_the_terminal(), key)
        exhibits = service.exhibits(base, at_the_terminal(), lead)
    click.echo(f"{_line(lead)}\n{wording.advice(lead)}")
    for each in exhibits:
        hand = f"hand {each.hand}  " if each.hand else ""
        click.echo(f"  {each.party.person_id}  {each.day}  {hand}{wording.source(each)}")


@leads.command()
@click.argument("key")
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the audit trail.")
def dismiss(key: str, reason: str) -> None:
    """Take a lead off the list, until it is reopened or gains an ID."""
    from sigedge.leads import service

    with open_base() as base:
        click.echo(f"Dismissed: {_people(service.dismiss(base, at_the_terminal(), key, reason))}.")


@leads.command()
@click.argument("key")
def reopen(key: str) -> None:
    """Put a dismissed lead back on the list."""
    from sigedge.leads import service

    with open_base() as base:
        click.echo(f"Reopened: {_people(service.reopen(base, at_the_terminal(), key))}.")


@leads.command()
@click.argument("output", type=click.Path(path_type=Path))
def export(output: Path) -> None:
    """Write every lead to an xlsx file, without pictures."""
    from sigedge.exports import ToFile
    from sigedge.leads import service

    if output.suffix.lower() != ".xlsx":
        raise click.UsageError("OUTPUT must end in .xlsx.")
    with open_base() as base:
        written = service.export_spreadsheet(base, at_the_terminal(), ToFile(output, export_passphrase))
    click.echo(f"Wrote {written.path}")


@leads.command()
@click.argument("duplicate_id", metavar="ID")
@click.option("--into", "main_id", required=True, metavar="ID", help="The ID that stays.")
@yes_option
def merge(duplicate_id: str, main_id: str, yes: bool) -> None:
    """Merge a duplicate into the ID that stays. It first says what that would do."""
    from sigedge.leads import service, wording

    with open_base() as base:
        planned = service.plan_merge(base, at_the_terminal(), main_id, duplicate_id)
        click.echo("\n".join(wording.merge(planned)))
        if not yes:
            click.confirm("Are they one person?", abort=True, err=True)
        service.merge(base, at_the_terminal(), main_id, duplicate_id, planned.shown)
    click.echo(f"Merged {planned.duplicate.person_id} into {planned.main.person_id}.")


@leads.command()
@click.argument("former_id", metavar="[ID]", required=False)
@yes_option
def unmerge(former_id: str | None, yes: bool) -> None:
    """Undo the merge of an ID into another. Without an ID, list the merges."""
    from sigedge.leads import service, wording

    by = at_the_terminal()
    with open_base() as base:
        if former_id is None:
            for each in (merges := service.past_merges(base, by)):
                into, day = named(each.person_id, each.name), each.time.astimezone().date()
                click.echo(f"{day}  {each.former_id} into {into}, by {each.actor}")
            if not merges:
                click.echo("No ID has been merged.", err=True)
            return
        planned = service.plan_parting(base, by, service.merge_of(base, by, former_id).key)
        click.echo("\n".join(wording.parting(planned)))
        if not yes:
            click.confirm("Undo the merge?", abort=True, err=True)
        service.part(base, by, planned.merge.key, planned.shown)
    click.echo(f"{planned.merge.former_id} and {planned.merge.person_id} are two people again.")


def _line(lead: "Lead") -> str:
    dismissal = f' Dismissed by {lead.dismissal.actor}: "{lead.dismissal.reason}"' if lead.dismissal else ""
    return f"{lead.key}  {lead.kind.words}: {_people(lead)}.{dismissal}"


def _people(lead: "Lead") -> str:
    return ", ".join(named(*each) for each in lead.names.items())
