"""All that a screen can say, held to the rules in docs/web.md."""

import ast
import re
from functools import cache
from pathlib import Path

from sigedge.cli import main

ROOT = Path(__file__).parents[2]
TERMINAL_ONLY = ("sigedge/cli/", "sigedge/evaluation/", "sigedge/capture/daemon", "web/sigedge_web/server")
COMMAND = (
    rf"(?:['`>]|\brun |\buse )sigedge (?:{'|'.join(main.commands)})\b|command line|<code>sigedge|\bsudo\b"
)
JARGON = (
    r"\b(case bases?|daemon|capture service|afresh|for good|vouch\w*|purged?|mend(s|ed)?|rulings?|retired?"
    r"|beyond doubt|by other means|another hand|authority|takes an? (supervisor|admin))\b"
)
# Only a command can raise these, or they are the name of a terminal's user in the audit trail.
NEVER_ON_A_SCREEN = ("only root can do this", "command line")


@cache
def texts():
    """Each string of the code and the templates with its file, and whether it is marked as a screen's."""
    found = []
    for file in [*ROOT.glob("sigedge/**/*.*"), *ROOT.glob("web/**/*.*")]:
        name = file.relative_to(ROOT).as_posix()
        if file.suffix == ".py" and not name.startswith(TERMINAL_ONLY):
            found += [(name, *each) for each in strings_in(ast.parse(file.read_text()))]
        elif file.suffix == ".html" and not name.startswith(TERMINAL_ONLY):
            source = file.read_text()
            found += [(name, line, False) for line in source.splitlines()]
            found += [
                (name, text, True) for _, text in re.findall(r"""(?:_|gettext)\((["'])(.+?)\1""", source)
            ]
    return found


def strings_in(tree):
    docstrings, marked = set(), set()
    for node in ast.walk(tree):  # a parent comes before its children
        match node:
            case ast.Expr(value):
                docstrings.add(value)
            case ast.Call(ast.Name(name), words) if (
                name in ("_", "N_", "public", "ngettext") or "Error" in name
            ):
                marked.update(words)
            case ast.Constant(str(text)) if node not in docstrings:
                yield text, node in marked


def test_no_screen_tells_anybody_to_type_a_command():
    assert re.search(COMMAND, "see 'sigedge fleet status'")
    naming = [(file, text) for file, text, _ in texts() if re.search(COMMAND, text)]
    assert [each for each in naming if not each[1].startswith(NEVER_ON_A_SCREEN)] == []


def test_the_screens_keep_to_the_glossary():
    marked = [(file, re.sub(r"%\(\w+\)", "", text)) for file, text, is_marked in texts() if is_marked]
    assert len(marked) > 1000
    assert [each for each in marked if re.search(JARGON, each[1], re.IGNORECASE)] == []


def test_a_terminal_is_told_the_command(run, base, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    assert "sigedge fleet" in run("sync", stick, status=1).stderr
    assert "sigedge capture" in run("doctor", "--only=camera").stdout


def test_the_guide_names_only_what_is_on_a_screen():
    said = "\n".join(text for _name, text, _is_marked in texts())
    named = set(re.findall(r"\*\*([^*]+[^*.])\*\*", (ROOT / "docs/guide.md").read_text()))
    assert "Start check-in" in named
    assert {words for words in named if words not in said} == set()
