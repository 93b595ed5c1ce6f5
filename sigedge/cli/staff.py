"""Staff accounts: `staff add`, `list`, `remove` and `reset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option
from sigedge.cli.prompts import passphrase
from sigedge.roles import Role

if TYPE_CHECKING:
    from sigedge.staff.accounts import Accounts


@click.group()
def staff() -> None:
    """Manage who can sign in to this device's staff pages."""


@staff.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice([role.value for role in Role]), required=True, help="What they may do."
)
def add(name: str, role: str) -> None:
    """Add an account. Its password comes from a prompt or SIGEDGE_PASSPHRASE."""
    with _accounts() as accounts:
        added = accounts.add(name, Role(role), passphrase("Password", twice=True), at_the_terminal())
    click.echo(f"Added {added.name} as {added.role}.")


@staff.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the accounts and their roles."""
    with _accounts() as accounts:
        for member in accounts.everyone():
            if as_json:
                echo_json(name=member.name, role=member.role)
            else:
                click.echo(f"{member.role:<12}{member.name}")


@staff.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account, and sign it out. What it did stays in the audit trail."""
    with _accounts() as accounts:
        accounts.remove(name, at_the_terminal())
    click.echo(f"Removed {name}.")


@staff.command()
@click.argument("name")
def reset(name: str) -> None:
    """Give an account a new password, and sign it out."""
    with _accounts() as accounts:
        name = accounts.get(name).staff.name
        accounts.set_password(name, passphrase("New password", twice=True), at_the_terminal())
    click.echo(f"{name} has a new password.")


@contextmanager
def _accounts() -> Iterator["Accounts"]:
    from sigedge.staff.accounts import Accounts

    with open_base() as base:
        yield Accounts(base)
