"""Copies of the whole device: `backup`, `restore`, `recover`, `mend`, `copies` and `maintain`."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.output import complain, counted, show_progress, warn
from sigedge.cli.prompts import passphrase, yes_option
from sigedge.doctor.diagnosis import DevicePart, Severity
from sigedge.text import written_minute, written_size

if TYPE_CHECKING:
    from sigedge.backup.service import Replacement

_file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file_argument
def backup(file: Path) -> None:
    """Write the whole device to one file, encrypted with a passphrase."""
    from sigedge.backup import service
    from sigedge.exports import ToFile

    with open_base() as base:
        words = passphrase("Passphrase for the backup", twice=True)
        written = service.back_up(base, at_the_terminal(), ToFile(file, lambda: words), words)
        people = counted(base.head_count(), "person", "people")
    click.echo(f"Backed up {people} to {click.format_filename(written.file)}. It is on the disk.")
    if written.fault:
        raise click.ClickException(
            f"keep your earlier backups, because this one has a fault: {written.fault}"
        )


@click.command()
@_file_argument
@yes_option
def restore(file: Path, yes: bool) -> None:
    """Rebuild this device from a backup file."""
    from sigedge.backup import service

    home, shown = chosen_home(), None
    file.stat()  # a mistyped name is said before any question
    if not yes and service.is_in_use(home):
        shown = service.restore_facts(home, [file])
        yes = click.confirm(f"There is already a database in {home}. Replace it?", abort=True, err=True)
    words = passphrase("Passphrase of the backup")
    _report(
        "Restored",
        service.restore(
            home, at_the_terminal(), file, words, replace=yes, shown=shown, progress=show_progress
        ),
    )


@click.command()
@click.option("--from", "name", metavar="NAME", help="A copy that 'sigedge copies' lists.")
@yes_option
def recover(name: str | None, yes: bool) -> None:
    """Repair a damaged case base from a local backup, and carry over the work done since."""
    from sigedge.backup import service

    if not yes and (service.backups_here(chosen_home()) or service.is_in_use(chosen_home())):
        question = (
            f"Go back to {name or 'the latest good local backup'}, and carry over all that can be read?"
        )
        click.confirm(question, abort=True, err=True)
    _report("Recovered", service.recover(chosen_home(), at_the_terminal(), name, show_progress))


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def mend(files: tuple[Path, ...]) -> None:
    """Mend damaged pictures from the local backups, backup files, or the scans that were enrolled."""
    from sigedge.doctor import service

    with open_base() as base:
        asked_once = cache(partial(passphrase, "Passphrase of the backup"))
        done = service.mend(base, at_the_terminal(), files, asked_once)
    click.echo(f"Mended {counted(done.mended, 'picture')}.")
    for whose in done.left:
        complain(f"a picture is still damaged: {whose}")
    if done.left:
        raise SystemExit(1)


@click.command()
@click.option("--delete-replaced", is_flag=True, help="Delete what a recovery or a restore has put aside.")
@yes_option
def copies(delete_replaced: bool, yes: bool) -> None:
    """List the local backups, and the case bases that have been replaced."""
    from tabulate import tabulate

    from sigedge.backup import service

    home = chosen_home()
    shown, replaced = service.replaced_facts(home), service.replaced_here(home)
    rows = [
        (each.file.name, written_minute(each.until) if each.until else "damaged", written_size(each.size))
        for each in (replaced if delete_replaced else service.backups_here(home) + replaced)
    ]
    click.echo(tabulate(rows, ("Name", "Reaches to", "Size"), "plain") if rows else "There are none.")
    if delete_replaced and replaced:
        if not yes:
            click.confirm("Delete them for good?", abort=True, err=True)
        with open_base() as base:
            deleted = service.delete_replaced(base, at_the_terminal(), shown)
        click.echo(f"Deleted {counted(deleted, 'copy', 'copies')}.")


@click.command()
def maintain() -> None:
    """Purge old pictures, check and back up the case base, and search for leads. A box does it daily."""
    from sigedge.doctor import service

    with open_base() as base:
        done = service.maintain(base, at_the_terminal())
    backed_up = f"backed up to {done.backup}" if done.backup else "made no backup"
    mended = f", mended {done.mended}" if done.mended else ""
    click.echo(f"Purged {counted(done.purged, 'picture')}{mended}, and {backed_up}")
    for finding in done.findings:
        if (finding.topic, finding.level) == (DevicePart.CLOCK, Severity.WARNING):
            warn(f"The clock: {finding.summary} {finding.advice}")
    if any(finding.level == Severity.FAULT for finding in done.findings):
        complain("the check found a fault: see 'sigedge doctor'")
        raise SystemExit(1)


def _report(verb: str, done: "Replacement") -> None:
    click.echo(f"{verb} {counted(done.people, 'person', 'people')}.")
    for note in done.notes():
        click.echo(note)
    for warning in done.warnings():
        warn(warning)
