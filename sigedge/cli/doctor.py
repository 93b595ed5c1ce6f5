"""Whether the device is fit for work: `doctor` and `clock`."""

from pathlib import Path

import click

from sigedge import files
from sigedge.cli.home import at_the_terminal, chosen_home, open_base
from sigedge.cli.output import echo_json, json_option
from sigedge.doctor.finding import Finding, Level, Topic

_COLOURS = {Level.OK: "green", Level.WARNING: "yellow", Level.FAULT: "red"}
_INDENT = " " * 20


@click.command()
@click.option(
    "--only",
    "topics",
    multiple=True,
    type=click.Choice([topic.value for topic in Topic]),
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
    from sigedge.doctor import support
    from sigedge.doctor.doctor import examine

    findings = []
    for finding in examine(chosen_home(), [Topic(topic) for topic in topics or Topic]):
        findings.append(finding)
        if as_json:
            echo_json(**finding.as_json())
        else:
            _show(finding)
    if support_file:
        files.write(support_file, support.report(chosen_home(), findings))
        click.echo(f"Wrote {support_file}", err=True)
    if faults := [finding for finding in findings if finding.level == Level.FAULT]:
        raise click.ClickException(" ".join(dict.fromkeys(fault.summary for fault in faults)))


@click.command()
@click.option("--confirm", is_flag=True, help="Vouch that it is right, which ends a doubt.")
def clock(confirm: bool) -> None:
    """Show the clock, and whether it is in doubt."""
    from sigedge.doctor import device, timekeeping

    with open_base() as base:
        if confirm:
            timekeeping.confirm(base, at_the_terminal())
        _show(device.clock(base.store))


def _show(finding: Finding) -> None:
    level = click.style(f"{finding.level:8}", fg=_COLOURS[finding.level])
    click.echo(f"{level} {finding.topic:10} {finding.summary}")
    for line in finding.details:
        click.echo(f"{_INDENT}- {line}")
    if finding.advice:
        click.echo(f"{_INDENT}{finding.advice}")
