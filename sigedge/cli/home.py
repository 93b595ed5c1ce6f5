"""The home folder that `--home` chose, and the case base in it."""

import os
from pathlib import Path

import click

import sigedge
from sigedge.cli.output import show_progress


def chosen_home() -> Path:
    home: Path = click.get_current_context().obj
    return home


def open_base(home: Path | None = None) -> "sigedge.CaseBase":
    """The case base in the chosen home, unless another is given. Use it in a `with` block."""
    actor = f"command line (uid {os.getuid()})"
    return sigedge.CaseBase(home or chosen_home(), actor=actor, progress=show_progress)
