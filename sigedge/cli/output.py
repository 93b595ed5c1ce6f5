"""How commands speak: results on stdout; progress, warnings and errors on stderr."""

import json
import sys
from collections.abc import Iterable, Sequence

import click

from sigedge.progress import Item

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def echo_json(**fields: object) -> None:
    click.echo(json.dumps(fields))


def warn(message: str) -> None:
    _echo_on_stderr(f"Warning: {message}")


def complain(message: str) -> None:
    """Report a failure that does not stop the command, which should end with `SystemExit(1)`."""
    _echo_on_stderr(f"Error: {message}")


def show_progress(items: Sequence[Item], label: str, /) -> Iterable[Item]:
    """A bar on a terminal, and the label alone in a log."""
    with click.progressbar(items, label=label, show_pos=True, file=sys.stderr) as bar:
        yield from bar


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def named(person_id: str, name: str | None) -> str:
    return f"{person_id} ({name})" if name else person_id


def _echo_on_stderr(line: str) -> None:
    # The escape wipes a progress bar off the line.
    click.echo(f"\r\x1b[K{line}" if sys.stderr.isatty() else line, err=True)
