"""Staff accounts: `staff add`, `list`, `remove` and `reset`."""

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option
from sigedge.cli.prompts import passphrase
from sigedge.roles import Role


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
    from sigedge.staff import service

    with open_base() as base:
        added = service.add(base, at_the_terminal(), name, Role(role), passphrase("Password", twice=True))
    click.echo(f"Added {added.name} as {added.role}.")


@staff.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the accounts and their roles."""
    from sigedge.staff import service

    with open_base() as base:
        for member in service.everyone(base):
            if as_json:
                echo_json(name=member.name, role=member.role)
            else:
                click.echo(f"{member.role:<12}{member.name}")


@staff.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account, and sign it out. What it did stays in the audit trail."""
    from sigedge.staff import service

    with open_base() as base:
        service.remove(base, at_the_terminal(), name)
    click.echo(f"Removed {name}.")


@staff.command()
@click.argument("name")
def reset(name: str) -> None:
    """Give an account a new password, and sign it out."""
    from sigedge.staff import service

    with open_base() as base:
        name = service.get(base, name).staff.name
        service.reset_password(base, at_the_terminal(), name, passphrase("New password", twice=True))
    click.echo(f"{name} has a new password.")
