"""`sigedge appliance`: upgrades from a shell, and the hidden commands that the units run."""

import os
import sys
from pathlib import Path

import click

from sigedge.appliance.errors import ApplianceError
from sigedge.cli.home import chosen_home

_file = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def appliance() -> None:
    """Upgrade a box from a shell, as root."""


@appliance.command()
@click.argument("key_file", type=_file)
def trust(key_file: Path) -> None:
    """Accept upgrades signed with this minisign public key, and no other."""
    from sigedge.appliance import trust

    _require_open_box()
    trust.trust(key := trust.key_in(key_file) or "")
    click.echo(f"This box now trusts {key}")


@appliance.command()
@click.argument("package", type=_file)
def upgrade(package: Path) -> None:
    """Back up, try a signed release, and go back if it fails its self-test."""
    from sigedge.appliance import programs, upgrade

    _require_open_box()
    click.echo(f"Trying version {upgrade.prepare(package)}.", err=True)
    try:
        programs.run("systemctl", "start", upgrade.UNIT)
    except programs.ProgramError as error:
        raise ApplianceError(upgrade.last_outcome() or str(error)) from error
    click.echo(upgrade.last_outcome())


@appliance.command(hidden=True)
def gate() -> None:
    """Serve the set-up and passphrase pages while the volume is locked."""
    from sigedge_web import server
    from sigedge_web.appliance.gate import create_gate

    server.serve(create_gate(), 8000, click.echo)


@appliance.command(hidden=True)
def keeper() -> None:
    """Answer one request from the kiosk."""
    from sigedge.appliance import keeper

    keeper.answer(sys.stdin, sys.stdout)


@appliance.command(hidden=True)
@click.argument("name")
def attach_stick(name: str) -> None:
    """Mount a stick, or unlock the box with it."""
    from sigedge.appliance import sticks

    sticks.attach(name)


@appliance.command(hidden=True)
@click.argument("name")
def detach_stick(name: str) -> None:
    """Clear up after a stick."""
    from sigedge.appliance import sticks

    sticks.detach(name)


@appliance.command(hidden=True)
def mount_volume() -> None:
    """Check and mount the unlocked volume."""
    from sigedge.appliance import volume

    volume.mount()


@appliance.command(hidden=True)
def try_upgrade() -> None:
    """Try the unpacked release."""
    from sigedge.appliance import upgrade

    upgrade.try_candidate()


@appliance.command(hidden=True)
def settle_upgrade() -> None:
    """Undo a trial that failed or was cut off."""
    from sigedge.appliance import upgrade

    upgrade.settle()


@appliance.command(hidden=True)
def back_up() -> None:
    """Take a local backup and print its path."""
    from sigedge.backup import service

    click.echo(service.back_up_for_upgrade(chosen_home()))


@appliance.command(hidden=True)
@click.argument("backup", type=_file)
def go_back(backup: Path) -> None:
    """Go back to a local backup."""
    from sigedge.backup import service

    service.undo_upgrade(chosen_home(), backup)


def _require_open_box() -> None:
    from sigedge.appliance import places

    if not places.VOLUME.is_mount():
        raise ApplianceError("this is not a sigedge box, or it is still locked")
    if os.geteuid():
        raise ApplianceError("only root can do this: use sudo, or the kiosk's Box page")
    os.umask(0o022)  # the services must be able to read what is unpacked
