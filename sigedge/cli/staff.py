"""Staff accounts: `staff add`, `share`, `list`, `remove` and `reset`."""

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, warn
from sigedge.cli.prompts import passphrase
from sigedge.cli.sync import warn_of_older_devices
from sigedge.roles import Role

_TRAVELS = " The other devices follow at their next sync."


@click.group()
def staff() -> None:
    """Manage who can sign in to this device's staff pages."""


@staff.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice([role.value for role in Role]), required=True, help="What they may do."
)
@click.option("--fleet", is_flag=True, help="On the admin's device: for every device of the fleet.")
def add(name: str, role: str, fleet: bool) -> None:
    """Add an account. Its password comes from a prompt or SIGEDGE_PASSPHRASE."""
    from sigedge.staff import service

    with open_base() as base:
        password = passphrase("Password", twice=True)
        added = service.add(base, at_the_terminal(), name, Role(role), password, for_fleet=fleet)
        if fleet:
            warn_of_older_devices(base)
    click.echo(f"Added {added.name} as {added.role}.{_TRAVELS * fleet}")


@staff.command()
@click.argument("name")
def share(name: str) -> None:
    """On the admin's device: make one of its own accounts the fleet's."""
    from sigedge.staff import service

    with open_base() as base:
        service.share(base, at_the_terminal(), name)
        warn_of_older_devices(base)
    click.echo(f"{name} is now an account of the fleet.{_TRAVELS}")


@staff.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the accounts and their roles."""
    from sigedge.staff import service

    with open_base() as base:
        for account in service.listed(base):
            member, is_the_fleets = account.staff, account.is_the_fleets
            if as_json:
                echo_json(name=member.name, role=member.role, **{"fleet": True} if is_the_fleets else {})
            else:
                click.echo(f"{member.role:<12}{member.name}{'  (fleet)' * is_the_fleets}")


@staff.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account, and sign it out. What it did stays in the audit trail."""
    from sigedge.staff import service

    with open_base() as base:
        removal = service.remove(base, at_the_terminal(), name)
    click.echo(f"Removed {name}.{_TRAVELS * removal.was_the_fleets}")
    for warning in removal.warnings():
        warn(warning)


@staff.command()
@click.argument("name")
def reset(name: str) -> None:
    """Give an account a new password, and sign it out."""
    from sigedge.staff import service

    with open_base() as base:
        name = service.get(base, name).staff.name
        account = service.reset_password(
            base, at_the_terminal(), name, passphrase("New password", twice=True)
        )
        if account.is_the_fleets:
            warn_of_older_devices(base)
    click.echo(f"{name} has a new password.{_TRAVELS * account.is_the_fleets}")
