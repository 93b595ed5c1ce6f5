"""This device's settings: `settings`."""

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.prompts import fleet_or_local_option
from sigedge.cli.sync import warn_of_older_devices

_NAMES = [
    "job",
    "source",
    "strictness",
    "learning",
    "picture-days",
    "appeal-days",
    "auto-sync",
    "sound",
    "language",
]


@click.command()
@click.argument("name", type=click.Choice(_NAMES), metavar="[NAME]", required=False)
@click.argument("value", required=False)
@fleet_or_local_option
def settings(name: str | None, value: str | None, fleet: bool | None) -> None:
    """Show this device's settings, or show or set one.

    \b
    job           general, exams or counter
    source        what `sigedge capture --help` lists; a running daemon follows at once
    strictness    lenient, standard or strict
    learning      on or off
    picture-days  how long the pictures of checks are kept
    appeal-days   how long one is kept after a ruling on it
    auto-sync     on or off: the kiosk syncs when the fleet's stick is plugged in
    sound         on or off
    language      a code, such as en or es
    """
    from sigedge.settings import change, current, set_by_the_fleet

    if fleet is not None and not name:
        raise click.UsageError("--fleet and --local go with the name of a setting.")
    with open_base() as base:
        if name and (value is not None or fleet is not None):
            change(
                base,
                at_the_terminal(),
                {} if value is None else {name: value},
                for_fleet=[name] if fleet else [],
                for_each_device=[name] if fleet is False else [],
            )
        if fleet:
            warn_of_older_devices(base)
        values, shared = current(base), set_by_the_fleet(base)
    lines = (f"{each:<14}{values[each]}{'  (fleet)' * (each in shared)}" for each in _NAMES)
    click.echo(values[name] if name else "\n".join(lines))
