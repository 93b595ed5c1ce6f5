"""The exam hall: `exam` and its commands."""

import click

from sigedge.cli import exams_hall, exams_lists, exams_register


@click.group()
def exam() -> None:
    """Run the sittings of an exam hall. SITTING is the key that `exam list` shows."""


exam.add_command(exams_lists.list_sittings)
exam.add_command(exams_lists.readiness)
exam.add_command(exams_lists.remove)
exam.add_command(exams_hall.set_door)
exam.add_command(exams_hall.check_in)
exam.add_command(exams_hall.print_sheets)
exam.add_command(exams_hall.read_sheets)
exam.add_command(exams_register.show_register)
exam.add_command(exams_register.correct)
exam.add_command(exams_register.close)
exam.add_command(exams_register.reopen)
exam.add_command(exams_register.report)
