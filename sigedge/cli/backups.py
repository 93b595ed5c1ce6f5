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
    from sigedge.backup import service
    from sigedge.exports import ToFile

    with open_base() as base:
        words = passphrase("Passphrase for the backup", twice=True)
        file = service.back_up(base, at_the_terminal(), ToFile(file, lambda: words), words)
        people = counted(base.head_count(), "person", "people")
    click.echo(f"Backed up {people} to {click.format_filename(file)}. It is on the disk.")


@click.command()
@_file_argument
@yes_option
def restore(file: Path, yes: bool) -> None:
    """Rebuild this device from a backup file."""
    from sigedge.backup import service

    home = chosen_home()
    file.stat()  # a mistyped name is said before any question
    shown = None
    if not yes and service.is_in_use(home):
        shown = service.restore_facts(home, [file])
        yes = click.confirm(f"There is already a case base in {home}. Replace it?", abort=True, err=True)
    service.restore(
        home, at_the_terminal(), file, passphrase("Passphrase of the backup"), replace=yes, shown=shown
    )
    _say_what_is_there("Restored")


@click.command()
@yes_option
def recover(yes: bool) -> None:
    """Go back to the latest local backup, when the case base is damaged."""
    from sigedge.backup import service

    if not yes and service.readable_backups(chosen_home()):
        question = "Go back to the latest local backup? Later changes come back only if they were synced."
        click.confirm(question, abort=True, err=True)
    service.recover(chosen_home(), at_the_terminal())
    _say_what_is_there("Recovered")


@click.command()
def maintain() -> None:
    """Purge old pictures, check the case base and make a local backup. The appliance does it daily."""
    from sigedge.doctor import service
    from sigedge.doctor.diagnosis import Severity

    with open_base() as base:
        done = service.maintain(base, at_the_terminal())
    backed_up = f"backed up to {done.backup}" if done.backup else "made no backup"
    click.echo(f"Purged {counted(done.purged, 'picture')}, and {backed_up}")
    if any(finding.level == Severity.FAULT for finding in done.findings):
        complain("the check found a fault: see 'sigedge doctor'")
        raise SystemExit(1)


def _say_what_is_there(verb: str) -> None:
    from sigedge.backup import service

    with open_base() as base:
        click.echo(f"{verb} {counted(base.head_count(), 'person', 'people')}.")
        if advice := service.fleet_advice(base):
            click.echo(advice)
