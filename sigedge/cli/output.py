"""How commands speak: results on stdout; progress, warnings and errors on stderr."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

import click

from sigedge.progress import Item

# What ends a line, moves the cursor, or turns the rest of the line round.
_STEERING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


class AdvisedError(click.ClickException):
    """The one failure that takes several lines: its cause, and then what to type."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(map(one_line, lines)))


def one_line(text: str) -> str:
    """Text from outside, such as a file's name, cannot then pass for a line of ours."""
    return _STEERING.sub(lambda found: repr(found[0])[1:-1], click.format_filename(text))


def file_label(path: str | os.PathLike[str]) -> str:
    """To stand before a colon and a result. A name that could be read as having a result is quoted."""
    name = one_line(os.fspath(path))
    return '"{}"'.format(name.replace('"', r"\"")) if re.search(r":\s", name) else name


def echo_json(**fields: object) -> None:
    click.echo(json.dumps(fields))


def warn(message: str) -> None:
    _echo_on_stderr(f"Warning: {one_line(message)}")


def complain(message: str) -> None:
    """Report a failure that does not stop the command, which should end with `SystemExit(1)`."""
    _echo_on_stderr(f"Error: {one_line(message)}")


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
