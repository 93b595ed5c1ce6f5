"""The review queue: its checks, their rulings, and the specimens that clerks propose."""

from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, named, show_progress
from sigedge.errors import StaleError
from sigedge.results import Band

if TYPE_CHECKING:
    from sigedge import CaseBase

_RULINGS = {"accept": "accepted", "reject": "rejected", "again": "try_again"}


@click.group()
def review() -> None:
    """See the checks that wait for staff, and rule on them."""


@review.command("list")
@click.option(
    "--band", type=click.Choice([each.value for each in Band]), help="Only the doubts of this band."
)
@json_option
def list_(band: str | None, as_json: bool) -> None:
    """List the checks that wait on this device, the worst first."""
    from sigedge.checks import service

    with open_base() as base:
        waiting = [check for check in service.waiting(base, most=-1) if band in (None, check.band)]
    for check in waiting:
        time = check.time.astimezone()
        if as_json:
            fields = ("key", "person_id", "name", "decision", "reason", "reason_code", "score", "resembles")
            echo_json(
                **{name: getattr(check, name) for name in fields}, band=check.band, time=time.isoformat()
            )
        else:
            who = named(check.person_id, check.name) if check.person_id else "Not recognised"
            start = f"{check.key}  {time:%Y-%m-%d %H:%M}  {check.band or '-':<8}"
            click.echo(f"{start}  {who}: {check.decision}. {check.reason}")
    if not waiting and not as_json:
        click.echo(f"No {band} doubt is waiting." if band else "Nothing is waiting for review.", err=True)


@review.command()
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@click.argument("ruling", type=click.Choice(list(_RULINGS)))
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the audit trail.")
@click.option("--change", is_flag=True, help="Replace a ruling that somebody has already made.")
@click.option("--on-proof", is_flag=True, help="You made sure who the signer is, so the case may learn it.")
def rule(keys: tuple[str, ...], ruling: str, reason: str, change: bool, on_proof: bool) -> None:
    """Accept or reject a check, or ask for the signature again.

    KEY is from `review list`. Several are ruled on together, or not at all, and each must be a mild doubt.
    """
    from sigedge.checks import service
    from sigedge.checks.records import UNRULED, Ruling

    if change and keys[1:]:
        raise click.UsageError("--change takes one KEY.")
    by, chosen = at_the_terminal(), Ruling(_RULINGS[ruling])
    with open_base() as base:
        if keys[1:]:
            checks = service.rule_on_many(base, by, keys, chosen, reason, on_proof=on_proof)
        else:
            # The list shows only checks with no ruling, so a colleague's since then is not undone unseen.
            shown = None if change else {**service.get(base, keys[0]).shown, **UNRULED}
            try:
                checks = [service.rule(base, by, keys[0], chosen, reason, shown, on_proof=on_proof)]
            except StaleError as error:
                raise click.ClickException(f"{error} Add --change to replace that ruling.") from error
    for check in checks:
        who = named(check.person_id, check.name) if check.person_id else "the unrecognised signature"
        click.echo(f"{chosen.words}: {who}.")


@review.command()
@click.option("--confirm", "confirmed", multiple=True, metavar="KEY", help="Keep this one as a specimen.")
@click.option("--decline", "declined", multiple=True, metavar="KEY", help="Do not keep this one.")
@json_option
def proposals(confirmed: tuple[str, ...], declined: tuple[str, ...], as_json: bool) -> None:
    """List the specimens that clerks have proposed on this device, or confirm or decline some."""
    from sigedge.checks import service

    with open_base() as base:
        if declined:
            service.decline_proposals(base, at_the_terminal(), declined)
        if confirmed:
            kept = service.confirm_proposals(base, at_the_terminal(), confirmed)
            click.echo(f"Kept as specimens: {kept} of {len(set(confirmed))}.", err=True)
        waiting = service.proposals(base)
    for check in waiting:
        time = check.time.astimezone()
        if as_json:
            fields = ("key", "person_id", "name", "ruled_by", "ruling_reason")
            echo_json(**{name: getattr(check, name) for name in fields}, time=time.isoformat())
        else:
            who = named(check.person_id or "", check.name)
            click.echo(f"{check.key}  {time:%Y-%m-%d %H:%M}  {who}: {check.ruling_reason} ({check.ruled_by})")
    if not waiting and not as_json:
        click.echo("No specimen is proposed.", err=True)


def learn_and_tell(base: "CaseBase") -> None:
    """After a command that may have made checks ready to learn from."""
    from sigedge.checks import service, wording

    if said := wording.what_was_learned(service.learn(base, show_progress)):
        click.echo(said, err=True)
