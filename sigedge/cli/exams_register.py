"""The commands of `exam` for the register: show it, correct it, close it and hand it in."""

from pathlib import Path

import click

from sigedge.cli.exams_lists import sitting_argument
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import echo_json, json_option, named, warn

folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.command("register")
@sitting_argument
@json_option
def show_register(sitting: str, as_json: bool) -> None:
    """Show who is present, flagged and absent."""
    from sigedge.exams import register, wording
    from sigedge.exams.missing import missing

    with open_base() as base, base.reading() as db:
        found = register.of(db, sitting)
        gap = missing(db, found.sitting.key)
    for line in found.lines:
        who = line.candidate
        if as_json:
            person = {
                "seat": who.seat,
                "person_id": who.person_id,
                "name": who.name,
                "listed": not who.withdrawn,
            }
            echo_json(**person, attendance=line.attendance, flags=line.flags, minutes_late=line.minutes_late)
        else:
            start = f"{who.seat or '-':<6} {line.attendance:<8} {named(who.person_id, who.name)}"
            click.echo("  ".join([start, *wording.remarks(line)]))
    if not as_json:
        counts = {**found.counts, "not on the list": len(found.visitors)}
        click.echo(", ".join(f"{count} {what}" for what, count in counts.items()))
    if gap:
        warn(wording.what_is_missing(gap))


@click.command()
@sitting_argument
@click.argument("person_id", metavar="ID")
@click.argument("correction", type=click.Choice(["present", "absent", "cleared"]))
@click.option("--reason", required=True, help="Why; for present, how you made sure who it was.")
def correct(sitting: str, person_id: str, correction: str, reason: str) -> None:
    """Mark somebody present or absent, or clear a flag that is not about their signature."""
    from sigedge.exams import corrections
    from sigedge.exams.entries import Way

    with open_base() as base:
        line = corrections.correct(base, sitting, person_id, Way(correction), reason, at_the_terminal())
    click.echo(f"{line.candidate.person_id} is now {line.attendance}")
    if line.signings and line.candidate.withdrawn:
        warn(f"{line.candidate.person_id} is not on the list: if the ID is mistyped, mark it absent")


@click.command()
@sitting_argument
@folder_argument
def close(sitting: str, folder: Path) -> None:
    """Stop check-in, sign the register off, and write its reports into a folder."""
    from sigedge.exams import corrections

    _make(folder)
    with open_base() as base:
        corrections.close(base, sitting, at_the_terminal())
    click.get_current_context().invoke(report, sitting=sitting, folder=folder)


@click.command()
@sitting_argument
def reopen(sitting: str) -> None:
    """Undo the closing of a sitting."""
    from sigedge.exams import corrections

    with open_base() as base:
        corrections.reopen(base, sitting, at_the_terminal())


@click.command()
@sitting_argument
@folder_argument
def report(sitting: str, folder: Path) -> None:
    """Write the register as PDF and xlsx, and the evidence for whoever is flagged, which shows specimens."""
    from sigedge.exams import register, reports, wording
    from sigedge.exams.evidence import evidence_pdf
    from sigedge.exams.missing import missing
    from sigedge.files import write

    with open_base() as base:
        with base.reading() as db:
            found = register.of(db, sitting)
            if gap := missing(db, found.sitting.key):
                warn(wording.what_is_missing(gap))
        _make(folder)
        files = {
            ("Register", ".pdf"): reports.register_pdf(base, sitting),
            ("Register", ".xlsx"): reports.register_workbook(base, sitting),
        }
        if found.flagged:
            files["Evidence", ".pdf"] = evidence_pdf(base, sitting, at_the_terminal())
    for (what, ending), content in files.items():
        write(file := folder / reports.file_name(found.sitting, what, ending), content)
        click.echo(click.format_filename(file))


def _make(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
