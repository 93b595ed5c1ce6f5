"""Bring the catalogues in sigedge/translations up to date with the code, and say what they lack.

    python scripts/translations.py [NEW...]

NEW starts a catalogue, as in fr/public or fr/staff.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import read_po, write_po

from sigedge.language import CATALOGUES

ROOT = Path(__file__).parent.parent
_TERMINAL_ONLY = ("cli", "evaluation", "methods")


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
            for text in _marked(file, {"public": None}):
                found["public"].add(text)
            for text in _marked(file, DEFAULT_KEYWORDS):
                found["public" if "public" in names else "staff"].add(text)
            for text in _errors(file) if file.suffix == ".py" else ():
                found["staff"].add(text)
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


def _marked(file: Path, keywords: Mapping[str, Any]) -> Iterator[str | tuple[str, ...]]:
    method = "python" if file.suffix == ".py" else "jinja2.ext:babel_extract"
    options = {"trimmed": "true", "silent": "false", "newstyle_gettext": "true"}
    return (text for _, text, *_ in extract_from_file(method, file, keywords, options=options) if text)


def _errors(file: Path) -> Iterator[str]:
    """Errors with fixed words need no mark: the screen translates them as it shows them."""
    for node in ast.walk(ast.parse(file.read_text())):
        match node:
            case ast.Call(ast.Name(name), [ast.Constant(str(text))]) if name.endswith("Error"):
                yield text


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
