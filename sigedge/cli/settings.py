"""This device's settings: `settings`."""

import click

from sigedge.cli.home import at_the_terminal, open_base

_NAMES = ["job", "source", "strictness", "learning", "picture-days", "appeal-days", "sound", "language"]


@click.command()
@click.argument("name", type=click.Choice(_NAMES), metavar="[NAME]", required=False)
@click.argument("value", required=False)
def settings(name: str | None, value: str | None) -> None:
    """Show this device's settings, or show or set one.

    \b
    job           general, exams or counter
    source        what `sigedge capture --help` lists; a running daemon follows at once
    strictness    lenient, standard or strict
    picture-days  how long the pictures of checks are kept
    appeal-days   how long one is kept after a ruling on it
    sound         on or off
    language      a code, such as en or es
    """
    from sigedge.settings import change, current

    with open_base() as base:
        if name and value is not None:
            change(base, at_the_terminal(), {name: value})
        values = current(base)
    click.echo(values[name] if name else "\n".join(f"{each:<14}{values[each]}" for each in _NAMES))
