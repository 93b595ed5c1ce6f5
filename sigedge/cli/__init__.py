"""The `sigedge` command.

Commands import numpy, OpenCV and Flask inside their bodies, so that `--help` does not wait for them.
"""

import os
import sys
from pathlib import Path

import click
from platformdirs import user_data_dir

from sigedge.cli import (
    appliance,
    audit,
    backups,
    checks,
    counter,
    doctor,
    evaluate,
    exams,
    fleet,
    imports,
    kiosk,
    leads,
    paper,
    people,
    review,
    settings,
    staff,
    sync,
)
from sigedge.cli.output import AdvisedError, one_line
from sigedge.errors import SigedgeError


class _ExplainingGroup(click.Group):
    """Turns every expected failure into one line and exit status 1."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SigedgeError as error:
            help_ = f" (see 'sigedge {error.command} --help')" if error.command else ""
            raise click.ClickException(one_line(str(error)) + help_) from error
        except (AdvisedError, click.exceptions.NoArgsIsHelpError):
            raise
        except click.ClickException as error:
            if (line := one_line(error.message)) == error.message:
                raise
            if isinstance(error, click.UsageError):
                raise click.UsageError(line, error.ctx) from error
            raise click.ClickException(line) from error
        except click.Abort as error:
            if isinstance(error.__context__, EOFError) and not sys.stdin.isatty():
                advice = "add --yes to agree, or set SIGEDGE_PASSPHRASE where it wants a secret"
                click.echo(err=True)
                raise click.ClickException(f"there is no terminal to answer on: {advice}") from error
            raise
        except BrokenPipeError:
            raise  # the reader has seen enough, and click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(one_line(f"{place}{error.strerror or error}")) from error


@click.group(cls=_ExplainingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--home",
    metavar="DIR",
    envvar="SIGEDGE_HOME",
    default=user_data_dir("sigedge"),
    show_envvar=True,
    show_default=True,
    help="The folder that holds the case base.",
)
@click.version_option(package_name="sigedge")
@click.pass_context
def main(context: click.Context, home: str) -> None:
    """Say whose signature is on a piece of paper, with no network."""
    # Our products are small, and OpenBLAS's threads make them five times slower when a core is busy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not home:  # an unset shell variable, which Path would take for the current folder
        raise click.UsageError("--home cannot be empty.")
    try:
        context.obj = Path(home).expanduser()
    except RuntimeError as error:
        raise click.ClickException(f"{home} begins with ~ and a user who does not exist") from error


counter.counter.add_command(imports.import_mandates)
exams.exam.add_command(imports.import_lists)
main.add_command(appliance.appliance)
main.add_command(audit.audit)
main.add_command(backups.backup)
main.add_command(backups.restore)
main.add_command(backups.recover)
main.add_command(backups.mend)
main.add_command(backups.copies)
main.add_command(backups.maintain)
main.add_command(imports.import_)
main.add_command(imports.intake)
main.add_command(checks.identify)
main.add_command(checks.verify)
main.add_command(checks.explain)
main.add_command(counter.counter)
main.add_command(doctor.clock)
main.add_command(doctor.doctor)
main.add_command(people.enrol)
main.add_command(people.consent)
main.add_command(people.renewal)
main.add_command(people.specimens)
main.add_command(people.retain)
main.add_command(evaluate.evaluate)
main.add_command(exams.exam)
main.add_command(fleet.fleet)
main.add_command(sync.sync)
main.add_command(sync.disputes)
main.add_command(kiosk.capture)
main.add_command(kiosk.demo)
main.add_command(kiosk.serve)
main.add_command(leads.leads)
main.add_command(paper.layout)
main.add_command(paper.sheets)
main.add_command(people.people)
main.add_command(people.edit)
main.add_command(people.correct_id)
main.add_command(people.rename)
main.add_command(people.note)
main.add_command(people.suspend)
main.add_command(people.export)
main.add_command(people.erase)
main.add_command(review.review)
main.add_command(settings.settings)
main.add_command(staff.staff)
