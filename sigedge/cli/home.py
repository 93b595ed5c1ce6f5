"""The home folder that `--home` chose, and the case base in it."""

import os
from pathlib import Path

import click

import sigedge
from sigedge.cli.output import show_progress
from sigedge.roles import Role, Staff


def chosen_home() -> Path:
    home: Path = click.get_current_context().obj
    return home


def open_base(home: Path | None = None) -> "sigedge.CaseBase":
    """The case base in the chosen home, unless another is given. Use it in a `with` block."""
    return sigedge.CaseBase(home or chosen_home(), actor=at_the_terminal().name, progress=show_progress)


def at_the_terminal() -> Staff:
    """Whoever can read the home folder is an admin."""
    return Staff(f"command line (uid {os.getuid()})", Role.ADMIN)
