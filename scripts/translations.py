"""Bring the catalogues in sigedge/translations up to date with the code, and say what they lack.

    python scripts/translations.py [NEW...]

NEW starts a catalogue, as in fr/public or fr/staff.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import click
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from sigedge.language import CATALOGUES

ROOT = Path(__file__).parent.parent
_TERMINAL_ONLY = ("cli", "evaluation", "methods")
_MARKS = ("_", "N_", "public")
_Text = str | tuple[str, ...]


def template(pages: str) -> Catalog:
    """All the text of the `public` or the `staff` pages. The staff's falls back on the public's.

    Text is the public's if it is marked with `public`, or lies in a file or folder of that name.
    """
    found = {"public": Catalog(), "staff": Catalog()}
    for folder in ("sigedge", "web"):
        for file in sorted([*(ROOT / folder).rglob("*.py"), *(ROOT / folder).rglob("*.html")]):
            names = file.relative_to(ROOT).with_suffix("").parts
            if names[1] in _TERMINAL_ONLY:
                continue
            for mark, text in _in_code(file) if file.suffix == ".py" else _in_template(file):
                is_public = mark == "public" or ("public" in names and mark in _MARKS)
                found["public" if is_public else "staff"].add(text)
    for message in found["public"]:
        found["staff"].delete(message.id)
    return found[pages]


def updated(file: Path, wanted: Catalog) -> Catalog:
    catalogue = Catalog(locale=file.parent.name, project="sigedge", fuzzy=False, header_comment="")
    if file.exists():
        with file.open("rb") as source:
            catalogue = read_po(source)
    catalogue.update(wanted, update_creation_date=False)
    return catalogue


def lacking(catalogue: Catalog) -> list[object]:
    """What is untranslated, only guessed from similar text, or wrong in its placeholders."""
    return [
        message.id
        for message in catalogue
        if message.id and (message.fuzzy or not all(_forms(message.string)) or message.check(catalogue))
    ]


def _forms(string: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return [string or ""] if not isinstance(string, tuple | list) else list(string)


def _in_template(file: Path) -> Iterator[tuple[str, _Text]]:
    options = {"trimmed": "true", "silent": "false", "newstyle_gettext": "true"}
    found = extract_from_file("jinja2.ext:babel_extract", file, options=options)
    return (("_", text) for _, text, *_ in found if text)


def _in_code(file: Path) -> Iterator[tuple[str, _Text]]:
    """Each text with its mark. Babel's own reader misses a call inside an f-string or inside another call.

    Errors with fixed words need no mark: the screen translates them as it shows them.
    """
    calls = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call.func, call.args:
            case ast.Name("ngettext"), [ast.Constant(str(one)), ast.Constant(str(many)), *_]:
                yield "_", (one, many)
            case ast.Name(mark), [words] if mark in _MARKS or mark.endswith("Error"):
                yield from ((mark, text) for text in _constants(words))


def _constants(words: ast.expr) -> list[str]:
    match words:
        case ast.Constant(str(text)) if text:
            return [text]
        case ast.IfExp(_, one, other):
            return _constants(one) + _constants(other)
        case ast.BoolOp(_, choices):
            return [text for choice in choices for text in _constants(choice)]
    return []


@click.command(help=__doc__)
@click.argument("new", nargs=-1)
def main(new: list[str]) -> None:
    if not all(re.fullmatch(r"\w+/(public|staff)", name) for name in new):
        raise click.UsageError("A new catalogue is CODE/public or CODE/staff.")
    for file in sorted({*CATALOGUES.glob("*/*.po"), *(CATALOGUES / f"{name}.po" for name in new)}):
        catalogue = updated(file, template(file.stem))
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as output:
            write_po(output, catalogue, width=110, no_location=True, ignore_obsolete=True)
        click.echo(
            f"{file.relative_to(CATALOGUES)}: {len(lacking(catalogue))} of {len(catalogue)} to translate"
        )


if __name__ == "__main__":
    main()
