import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from sigedge.cli import main

DOCS = "\n".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").rglob("*.md"))


def commands(command=main, words="sigedge"):
    yield pytest.param(words, command, id=words)
    for name, subcommand in getattr(command, "commands", {}).items():
        if not subcommand.hidden:  # those are for the box's own units
            yield from commands(subcommand, f"{words} {name}")


@pytest.mark.parametrize(("words", "command"), list(commands()))
def test_every_command_and_option_has_help_and_is_in_the_docs(words, command):
    assert command.help
    assert re.search(rf"{words}\b|`{words.removeprefix('sigedge ')}[ `]", DOCS)
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            assert option.help, f"{option.opts} has no help"
            assert re.search(rf"{max(option.opts, key=len)}\b", DOCS), f"{option.opts} is not in docs/"


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "sigedge", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("Usage: sigedge")
    assert "click" in loaded
    assert not loaded & {"PIL", "cryptography", "cv2", "flask", "numpy", "openpyxl", "sqlite_utils"}


@pytest.mark.parametrize("words", [["people"], ["exam", "list"], ["clock"]])
def test_a_command_that_only_lists_loads_no_library_for_other_work(words, home):
    command = [sys.executable, "-X", "importtime", "-m", "sigedge", "--home", str(home), *words]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "sqlite_utils" in loaded
    assert not loaded & {"fontTools", "fpdf", "natsort", "openpyxl", "segno", "werkzeug", "xlrd", "zxingcpp"}


def test_the_option_outranks_the_environment(base, home, tmp_path):
    base.set_strictness("strict")
    runner = CliRunner(env={"SIGEDGE_HOME": str(home)})
    assert runner.invoke(main, ["settings", "strictness"]).stdout == "strict\n"
    assert (
        runner.invoke(main, ["--home", str(tmp_path / "other"), "settings", "strictness"]).stdout
        == "standard\n"
    )


def test_an_empty_home_is_not_taken_for_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["--home", "", "people"]).exit_code == 2
    assert list(tmp_path.iterdir()) == []


def test_a_home_that_cannot_be_used_is_one_line(run, home):
    home.write_text("a file")
    [line] = run("people", status=1).stderr.splitlines()
    assert "not a folder" in line


def test_the_home_of_a_user_who_does_not_exist_is_one_line():
    result = CliRunner().invoke(main, ["--home", "~no-such-user/data", "people"], catch_exceptions=False)
    assert result.exit_code == 1
    assert "does not exist" in result.stderr
