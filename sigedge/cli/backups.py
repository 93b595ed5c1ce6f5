"""Copies of the whole device: `backup`, `restore`, `recover` and `maintain`."""

from pathlib import Path

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.output import complain, counted
from sigedge.cli.prompts import passphrase, yes_option

_file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file_argument
def backup(file: Path) -> None:
    """Write the whole device to one file, encrypted with a passphrase."""
    from sigedge.backup import archive

    with open_base() as base:
        archive.write(base, file, passphrase("Passphrase for the backup", twice=True))
        people = counted(base.head_count(), "person", "people")
    click.echo(f"Backed up {people} to {click.format_filename(file)}. It is on the disk.")


@click.command()
@_file_argument
@yes_option
def restore(file: Path, yes: bool) -> None:
    """Rebuild this device from a backup file."""
    from sigedge.backup import archive

    home = chosen_home()
    file.stat()  # a mistyped name is said before any question
    if not yes and archive.is_in_use(home):
        yes = click.confirm(f"There is already a case base in {home}. Replace it?", abort=True, err=True)
    archive.restore(home, file, passphrase("Passphrase of the backup"), at_the_terminal().name, replace=yes)
    _say_what_is_there("Restored")


@click.command()
@yes_option
def recover(yes: bool) -> None:
    """Go back to the latest local backup, when the case base is damaged."""
    from sigedge.backup import local

    if not yes and local.latest(chosen_home()):
        question = "Go back to the latest local backup? Later changes come back only if they were synced."
        click.confirm(question, abort=True, err=True)
    local.recover(chosen_home(), actor=at_the_terminal().name)
    _say_what_is_there("Recovered")


@click.command()
def maintain() -> None:
    """Purge old pictures, check the case base and make a local backup. The appliance does it daily."""
    from sigedge.doctor import maintenance
    from sigedge.doctor.finding import Level

    with open_base() as base:
        done = maintenance.maintain(base)
    backed_up = f"backed up to {done.backup}" if done.backup else "made no backup"
    click.echo(f"Purged {counted(done.purged, 'picture')}, and {backed_up}")
    if any(finding.level == Level.FAULT for finding in done.findings):
        complain("the check found a fault: see 'sigedge doctor'")
        raise SystemExit(1)


def _say_what_is_there(verb: str) -> None:
    from sigedge.store import identity
    from sigedge.sync import freshness, membership

    with open_base() as base, base.reading() as db:
        click.echo(f"{verb} {counted(base.head_count(), 'person', 'people')}.")
        if freshness.needs_approval(db):
            click.echo("This device has a new identity. Before it syncs, use 'sigedge fleet join' again.")
        elif (roll := membership.roll(db)) and identity.peek(db) not in roll.members:
            click.echo(
                "This is the admin's device, under a new identity. Take a stick round the fleet and back, "
                "for all that has changed since, then revoke the old identity: see 'sigedge fleet status'."
            )
