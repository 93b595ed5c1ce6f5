"""The `sigedge` command.

Commands import numpy, OpenCV and Flask inside their bodies, so that `--help` does not wait for them.
"""

from pathlib import Path

import click
from platformdirs import user_data_path

from sigedge.cli import bulk, checks, enrolment, evaluate, people, settings
from sigedge.errors import SigedgeError


class _ExplainingGroup(click.Group):
    """Turns every expected failure into one line and exit status 1."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SigedgeError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_ExplainingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--home",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    envvar="SIGEDGE_HOME",
    default=user_data_path("sigedge"),
    show_envvar=True,
    show_default=True,
    help="The folder that holds the case base.",
)
@click.version_option(package_name="sigedge")
@click.pass_context
def main(context: click.Context, home: Path) -> None:
    """Say whose signature is on a piece of paper, with no network."""
    context.obj = home.expanduser()


main.add_command(bulk.import_)
main.add_command(checks.identify)
main.add_command(checks.verify)
main.add_command(enrolment.enrol)
main.add_command(enrolment.specimens)
main.add_command(evaluate.evaluate)
main.add_command(people.people)
main.add_command(people.note)
main.add_command(people.erase)
main.add_command(settings.strictness)
