"""Accounts and their mandates: `counter accounts`, `suspend` and `close`."""

from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, named

if TYPE_CHECKING:
    from sigedge.counter.account import Account
    from sigedge.counter.mandate import Term


decimal_option = click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The file's decimal mark, to read 1,234 or 1.234.",
)


@click.command()
@click.argument("words", metavar="[NUMBER or ID]", default="")
@json_option
def accounts(words: str, as_json: bool) -> None:
    """Show accounts and their mandates: all, those whose number begins so, or a signatory's."""
    from sigedge.counter.accounts import Accounts

    with open_base() as base:
        found = Accounts(base).find(words)
    for account in found:
        if as_json:
            terms = [_fields(account, term) for term in account.mandate.terms]
            echo_json(account=account.number, terms=terms, warnings=list(account.warnings()))
        else:
            _describe(account)
    if not found and not as_json:
        click.echo("No account was found: see 'sigedge counter import'.", err=True)


@click.command()
@click.argument("account")
@click.argument("person_id", metavar="ID")
@click.option("--lift", is_flag=True, help="Let them sign again.")
def suspend(account: str, person_id: str, lift: bool) -> None:
    """Stop a signatory counting on one account."""
    from sigedge.counter.accounts import Accounts

    with open_base() as base:
        _describe(Accounts(base).suspend(account, person_id, at_the_terminal(), not lift))


@click.command()
@click.argument("account")
def close(account: str) -> None:
    """Pass no more slips on an account, until it is given a mandate again."""
    from sigedge.counter.accounts import Accounts

    with open_base() as base:
        _describe(Accounts(base).close(account, at_the_terminal()))


def _describe(account: "Account") -> None:
    click.echo(account.number if account.mandate.terms else f"{account.number}: closed")
    for term in account.mandate.terms:
        click.echo(f"  {term.scope}: {term.spelt_rule}")
        for each in term.signatories:
            facts = [str(each.period) * (each.period != term.period), account.bar(each)]
            who = named(each.person_id or "Somebody", account.name_of(each.person_id))
            click.echo(f"    {', '.join(filter(None, [who, *facts]))}")
    for warning in account.warnings():
        click.echo(f"  Warning: {warning}")


def _fields(account: "Account", term: "Term") -> dict[str, object]:
    signatories = [
        {"person_id": each.person_id, "period": str(each.period), "bar": account.bar(each)}
        for each in term.signatories
    ]
    rule = {"rule": term.spelt_rule, "needed": term.needed}
    return {"band": str(term.band), "period": str(term.period), **rule, "signatories": signatories}
