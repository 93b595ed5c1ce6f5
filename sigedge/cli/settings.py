"""Settings of the whole case base: `strictness`."""

import click

from sigedge.cli.home import open_base
from sigedge.results import Strictness


@click.command()
@click.argument("name", type=click.Choice([level.value for level in Strictness]), required=False)
def strictness(name: str | None) -> None:
    """Show or set how much evidence a match takes."""
    with open_base() as base:
        if name:
            base.set_strictness(name)
        click.echo(base.strictness())
