"""The review queue: `review list` and `review rule`."""

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, named
from sigedge.errors import StaleError

_RULINGS = {"accept": "accepted", "reject": "rejected", "again": "try_again"}


@click.group()
def review() -> None:
    """See the checks that wait for staff, and rule on them."""


@review.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the checks that wait on this device, the latest first."""
    from sigedge.checks import service

    with open_base() as base:
        waiting = service.waiting(base, most=-1)
    for check in waiting:
        time = check.time.astimezone()
        if as_json:
            fields = ("key", "person_id", "name", "decision", "reason", "reason_code", "score", "resembles")
            echo_json(**{name: getattr(check, name) for name in fields}, time=time.isoformat())
        else:
            who = named(check.person_id, check.name) if check.person_id else "Not recognised"
            click.echo(f"{check.key}  {time:%Y-%m-%d %H:%M}  {who}: {check.decision}. {check.reason}")
    if not waiting and not as_json:
        click.echo("Nothing is waiting for review.", err=True)


@review.command()
@click.argument("key")
@click.argument("ruling", type=click.Choice(list(_RULINGS)))
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the audit trail.")
@click.option("--change", is_flag=True, help="Replace a ruling that somebody has already made.")
def rule(key: str, ruling: str, reason: str, change: bool) -> None:
    """Accept or reject a check, or ask for the signature again. KEY is from `review list`."""
    from sigedge.checks import service
    from sigedge.checks.records import UNRULED, Ruling

    with open_base() as base:
        # The list shows only checks that have no ruling, so a colleague's since then is not undone unseen.
        shown = None if change else {**service.get(base, key).shown, **UNRULED}
        try:
            check = service.rule(base, at_the_terminal(), key, Ruling(_RULINGS[ruling]), reason, shown)
        except StaleError as error:
            raise click.ClickException(f"{error} Add --change to replace that ruling.") from error
    who = named(check.person_id, check.name) if check.person_id else "the unrecognised signature"
    click.echo(f"{Ruling(_RULINGS[ruling]).words}: {who}.")
