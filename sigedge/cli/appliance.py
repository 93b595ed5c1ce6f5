"""`sigedge appliance`: upgrades from a shell, and the hidden commands that the units run.

An upgrade does not replace a box's units, so the hidden commands keep the names that released units use.
"""

import sys
from pathlib import Path

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.roles import Role, Staff

_file = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def appliance() -> None:
    """Upgrade a box from a shell, as root."""


@appliance.command()
@click.argument("key_file", type=_file)
def trust(key_file: Path) -> None:
    """Accept upgrades signed with this minisign public key, and no other."""
    from sigedge.appliance import service

    click.echo(f"This box now trusts {service.trust_key_as_root(at_the_terminal(), key_file)}")


@appliance.command()
@click.argument("package", type=_file)
def upgrade(package: Path) -> None:
    """Back up, try a signed release, and go back if it fails its self-test."""
    from sigedge.appliance import service

    version = service.prepare_upgrade_as_root(at_the_terminal(), package)
    click.echo(f"Trying version {version}.", err=True)
    click.echo(service.upgrade_as_root(at_the_terminal(), version))


@appliance.command(hidden=True)
@click.argument("actor")
@click.argument("what")
@click.argument("version", required=False)
def record_change(actor: str, what: str, version: str | None) -> None:
    """Write the audit entry for a command that root gave."""
    from sigedge.appliance import service

    with open_base() as base:
        service.record_change(base, Staff(actor, Role.ADMIN), what, version)


@appliance.command(hidden=True)
def gate() -> None:
    """Serve the set-up and passphrase pages while the volume is locked."""
    from sigedge_web import server
    from sigedge_web.appliance.unlocking import create_locked_app

    server.serve(create_locked_app(), 8000, click.echo)


@appliance.command(hidden=True)
def keeper() -> None:
    """Answer one of the kiosk's requests for root."""
    from sigedge.appliance import service

    service.answer_request(sys.stdin, sys.stdout)


@appliance.command(hidden=True)
@click.argument("name")
def attach_stick(name: str) -> None:
    """Mount a stick, or unlock the box with it."""
    from sigedge.appliance import service

    service.attach_stick(name)


@appliance.command(hidden=True)
@click.argument("name")
def detach_stick(name: str) -> None:
    """Clear up after a stick."""
    from sigedge.appliance import service

    service.detach_stick(name)


@appliance.command(hidden=True)
def mount_volume() -> None:
    """Check and mount the unlocked volume."""
    from sigedge.appliance import service

    service.mount_volume()


@appliance.command(hidden=True)
def try_upgrade() -> None:
    """Try the unpacked release."""
    from sigedge.appliance import service

    service.try_upgrade()


@appliance.command(hidden=True)
def settle_upgrade() -> None:
    """Undo a trial that failed or was cut off."""
    from sigedge.appliance import service

    service.settle_upgrade()


@appliance.command(hidden=True)
def back_up() -> None:
    """Take a local backup and print its path."""
    from sigedge.backup import service as backups

    click.echo(backups.back_up_for_upgrade(chosen_home()))


@appliance.command(hidden=True)
@click.argument("backup", type=_file)
def go_back(backup: Path) -> None:
    """Go back to a local backup."""
    from sigedge.backup import service as backups

    backups.undo_upgrade(chosen_home(), backup)
