"""Whether the device is fit for work: `doctor` and `clock`."""

from pathlib import Path

import click

from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.output import echo_json, json_option, one_line
from sigedge.cli.prompts import export_passphrase
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity

_COLOURS = {Severity.OK: "green", Severity.WARNING: "yellow", Severity.FAULT: "red"}
_COMMANDS = {DevicePart.CAMERA: "capture", DevicePart.CLOCK: "clock --confirm", DevicePart.BACKUP: "maintain"}
_INDENT = " " * 20


@click.command()
@click.option(
    "--only",
    "topics",
    multiple=True,
    type=click.Choice([topic.value for topic in DevicePart]),
    help="Look at this alone. May be repeated.",
)
@click.option(
    "--support-file",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Also write the findings and versions, with no personal data.",
)
@json_option
def doctor(topics: tuple[str, ...], support_file: Path | None, as_json: bool) -> None:
    """Check the device and its records, and say what to do."""
    from sigedge.doctor import service
    from sigedge.exports import ToFile

    findings = []
    for finding in service.examine(chosen_home(), [DevicePart(topic) for topic in topics or DevicePart]):
        findings.append(finding)
        named = service.naming_people(chosen_home(), finding)
        if as_json:
            echo_json(**named.as_json())
        else:
            _show(named)
    if support_file:
        to = ToFile(support_file, export_passphrase)
        written = service.export_support_file(chosen_home(), at_the_terminal(), findings, to)
        click.echo(f"Wrote {written.path}", err=True)
    if faults := [finding for finding in findings if finding.level == Severity.FAULT]:
        raise click.ClickException(" ".join(dict.fromkeys(fault.summary for fault in faults)))


@click.command()
@click.option("--confirm", is_flag=True, help="Vouch that it is right, which ends a doubt.")
def clock(confirm: bool) -> None:
    """Show the clock, and whether it is in doubt."""
    from sigedge.doctor import service

    with open_base() as base:
        if confirm:
            service.confirm_clock(base, at_the_terminal())
        _show(service.clock_finding(base))


def _show(finding: Diagnosis) -> None:
    level = click.style(f"{finding.level:8}", fg=_COLOURS[finding.level])
    click.echo(f"{level} {finding.topic:10} {finding.summary}")
    for line in finding.details:
        click.echo(f"{_INDENT}- {one_line(line)}")
    if finding.advice:
        click.echo(f"{_INDENT}{finding.advice}")
    if finding.level != Severity.OK and (command := _command_for(finding)):
        click.echo(f"{_INDENT}At a terminal: sigedge {command}")


def _command_for(finding: Diagnosis) -> str | None:
    """The advice is worded for the Status page, where there is no shell."""
    if finding.topic in (DevicePart.DATABASE, DevicePart.AUDIT) and finding.level == Severity.FAULT:
        return "mend" if finding.pictures else "recover" if finding.details else "maintain"
    return _COMMANDS.get(finding.topic)
