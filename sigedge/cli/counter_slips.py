"""One slip or cheque: `counter check`, `show`, `vouch`, `pass` and `refuse`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from sigedge.cli.counter_output import tell
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option
from sigedge.cli.prompts import passphrase
from sigedge.errors import InvalidInputError, NoSignatureError

if TYPE_CHECKING:
    from sigedge import CaseBase
    from sigedge.counter.standing import Standing
    from sigedge.counter.teller import Teller
    from sigedge.roles import Staff

layout_option = click.option(
    "--layout", metavar="NAME", help="The form that is signed: see 'sigedge layout'."
)


@click.command()
@click.argument("account")
@click.argument("amount")
@click.argument("reference")
@click.argument("image", required=False)
@click.option("--unsigned", is_flag=True, help="In place of IMAGE, for a customer who cannot sign.")
@layout_option
@json_option
def check(
    account: str,
    amount: str,
    reference: str,
    image: str | None,
    unsigned: bool,
    layout: str | None,
    as_json: bool,
) -> None:
    """Check a slip against the account's mandate, and put it on the record."""
    from sigedge.counter.slips import Entry
    from sigedge.counter.teller import Teller

    if unsigned == (image is not None):
        raise click.UsageError("Give either IMAGE or --unsigned.")
    entry = Entry.of(account, amount, reference)
    with open_base() as base:
        teller = Teller(base, at_the_terminal())
        try:
            tell(
                teller.enter_unsigned(entry) if image is None else teller.check(entry, image, layout), as_json
            )
        except NoSignatureError as advice:
            if as_json:
                echo_json(
                    account=entry.account, reference=entry.reference, state="retry", summary=str(advice)
                )
            else:
                click.echo(f"Try again. {advice}")


@click.command()
@click.argument("account")
@click.argument("reference")
@json_option
def show(account: str, reference: str, as_json: bool) -> None:
    """Say where a slip stands now."""
    with open_base() as base:
        tell(_latest(base, account, reference), as_json)


@click.command()
@click.argument("account")
@click.argument("reference")
@click.argument("person_id", metavar="ID")
@click.argument("means")
def vouch(account: str, reference: str, person_id: str, means: str) -> None:
    """Count a signatory whom staff have checked by other means."""
    with _at_the_counter(account, reference) as (_, teller, key):
        tell(teller.vouch(key, person_id, means))


@click.command("pass")
@click.argument("account")
@click.argument("reference")
@click.option("--approver", metavar="NAME", help="A second member of staff, who is asked for their password.")
@click.option("--override", multiple=True, metavar="FLAG", help="A flag to override. Repeat it for each.")
@click.option("--reason", default="", help="Why, for an override.")
def pass_(account: str, reference: str, approver: str | None, override: tuple[str, ...], reason: str) -> None:
    """Pass a slip whose mandate is met."""
    from sigedge.counter.grounds import Flag

    if unknown := set(override) - set(Flag):
        raise click.UsageError(f"{min(unknown)!r} is not a flag: they are {', '.join(Flag)}.")
    with _at_the_counter(account, reference) as (base, teller, key):
        second = _authenticated(base, approver) if approver else None
        tell(teller.pass_slip(key, second, list(map(Flag, override)), reason))


@click.command()
@click.argument("account")
@click.argument("reference")
@click.argument("reason")
def refuse(account: str, reference: str, reason: str) -> None:
    """Refuse a slip."""
    with _at_the_counter(account, reference) as (_, teller, key):
        tell(teller.refuse(key, reason))


@contextmanager
def _at_the_counter(account: str, reference: str) -> Iterator[tuple["CaseBase", "Teller", str]]:
    from sigedge.counter.teller import Teller

    with open_base() as base:
        yield base, Teller(base, at_the_terminal()), _latest(base, account, reference).slip.key


def _latest(base: "CaseBase", account: str, reference: str) -> "Standing":
    from sigedge.counter.ledger import Ledger
    from sigedge.counter.names import clean_account, clean_reference

    if standing := Ledger(base).latest(clean_account(account), clean_reference(reference)):
        return standing
    raise InvalidInputError(f"no slip has been checked under the reference {reference} on account {account}")


def _authenticated(base: "CaseBase", name: str) -> "Staff":
    from sigedge.staff.accounts import Accounts

    return Accounts(base).authenticate(name, passphrase(f"Password of {name}")).staff
