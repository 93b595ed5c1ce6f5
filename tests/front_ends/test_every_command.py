"""Walk every command. Whichever writes a file must encrypt signatures on a stick, and leave an entry."""

import inspect

import click
import pytest

from sigedge import files
from sigedge.cli import main
from sigedge.exams import service as exams
from sigedge.forms.layout import Area
from sigedge.forms.sheets import enrolment_sheets
from sigedge.imaging.decoding import encode_png
from sigedge.store.registry import topics_of
from sigedge.synthetic import Writer
from sigedge.topics import Topic
from support import odd
from support.client import PASSWORD
from support.leaks import entries, pulled, shows_a_picture

# Each command that writes, with its arguments. OUT is a stick.
WITH_SIGNATURES = {
    "backup": "OUT/backup",
    "evaluate": "--html OUT/report.html",
    "exam close": "SITTING OUT --yes",
    "exam report": "SITTING OUT",
    "explain": "0001 imitation.png --out OUT/why.png",
    "export": "0001 OUT/person.zip",
}
WITHOUT = {
    "audit": "--export OUT/trail.xlsx",
    "counter import": "mandates.csv --dry-run --report OUT/report.xlsx",
    "counter report": "OUT/day.pdf",
    "doctor": "--support-file OUT/support.txt",
    "exam export": "OUT/results.csv",
    "exam import": "candidates.csv --dry-run --report OUT/report.xlsx",
    "exam sheets": "SITTING OUT/sheets.pdf",
    "import": "scans --dry-run --report OUT/report.xlsx",
    "layout show": "slip OUT/layout.png",
    "leads export": "OUT/leads.xlsx",
    "sheets print": "OUT/sheets.pdf 0001",
}


def commands(command=main, path=()):
    if not isinstance(command, click.Group):
        yield " ".join(path), command
    else:
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


def test_every_command_that_writes_a_file_is_tried_here():
    signs = ("ToFile", "ToFolder", "output_file(", "_run(", "invoke(report")
    writing = {name for name, each in commands() if any(map(inspect.getsource(each.callback).count, signs))}
    assert writing == WITH_SIGNATURES.keys() | WITHOUT.keys()


@pytest.fixture
def command(site, base, run, stick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSWORD)
    (tmp_path / "scans").mkdir()
    for name, pixels in {"imitation": Writer(1).imitate(0), "scans/0009": Writer(9).sign(0)}.items():
        (tmp_path / f"{name}.png").write_bytes(encode_png(pixels))
    for kind in ("mandates", "candidates"):
        (tmp_path / f"{kind}.csv").write_text(odd.TABLES[kind])
    exams.check_in(base, Writer(9).sign(1), "0001")
    base.layouts.add("slip", enrolment_sheets([("1", None)]), [Area(55, 60, 97, 92)])
    sitting = exams.checking_in(base)[0].key
    return lambda line, status=0: run(
        *line.replace("SITTING", sitting).replace("OUT", str(stick)).split(), status=status
    )


def test_a_file_has_an_entry_only_if_it_is_written_and_shows_no_signature(command, base, stick, monkeypatch):
    for name, arguments in (WITH_SIGNATURES | WITHOUT).items():
        before = exported(base)
        with monkeypatch.context() as patch:
            patch.setattr(files, "put_in_place", pulled)
            assert "was removed" in command(f"{name} {arguments}", status=1).stderr, name
        assert (list(stick.iterdir()), exported(base)) == ([], before), name

        if name == "exam close":
            command("exam reopen SITTING")
        command(f"{name} {arguments}")
        written = [file.read_bytes() for file in stick.iterdir()]
        assert len(exported(base)) >= len(before) + len(written) > len(before), name
        assert any(map(shows_a_picture, written)) == (name == "layout show"), name  # of the blank form
        assert any(b"age-encryption.org" in each[:200] for each in written) == (name in WITH_SIGNATURES), name
        for file in stick.iterdir():
            file.unlink()


def exported(base):
    return [kind for kind, _ in entries(base) if Topic.EXPORTS in topics_of(kind)]
