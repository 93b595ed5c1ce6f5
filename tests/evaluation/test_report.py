import json
import stat
from html.parser import HTMLParser

import pyrage
import pytest

from sigedge import NotAllowedError
from sigedge.evaluation import service
from sigedge.exports import ToFile
from sigedge.roles import Role, Staff

PASSPHRASE = "a long enough passphrase"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture
def report(run, folder, signature, tmp_path):
    """Of a folder with one misfiled query, whose writer's name looks like markup."""
    (folder / "00/genuine/4.png").write_bytes(signature(1, 9))
    (folder / "00").rename(folder / '<script>"&')

    def report(*arguments):
        assert run("evaluate", folder, "--html", tmp_path / "report.html", *arguments).exit_code == 0
        return Page(tmp_path / "report.html")

    return report


def test_it_is_one_private_file_with_curves_and_the_worst_errors(report, tmp_path):
    page = report("--method", "cbr", "--method", "cbr-clustered")
    assert page.values("aria-label") == ["Rank curve", "DET curve", "Rank curve", "DET curve", "Dendrogram"]
    assert page.values("src")
    assert all(link.startswith(("data:image/png", "#")) for link in page.values("src") + page.values("href"))
    assert '<script>"&/genuine/4.png: taken for 01' in page.text
    assert "script" not in dict(page.tags)
    assert stat.S_IMODE((tmp_path / "report.html").stat().st_mode) == 0o600


def test_the_dendrogram_joins_every_specimen_under_a_trunk_of_two_merges(report):
    styles = report("--method", "cbr-clustered").values("class")
    assert (styles.count("trunk"), sum(style.startswith("cluster-") for style in styles)) == (2, 12 - 3)


def test_pictures_can_be_left_out(report):
    page = report("--method", "cbr", "--no-pictures")
    assert "taken for 01" in page.text
    assert not page.values("src")


@pytest.fixture
def stick(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGEDGE_STICKS", str(tmp_path / "sticks"))
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSPHRASE)
    (folder := tmp_path / "sticks" / "USB").mkdir(parents=True)
    return folder


@pytest.fixture
def misfiled(base, signature):
    """One of ann's signatures is filed under bob, and cy has no part in that."""
    for writer, person_id in enumerate(["ann", "bob", "cy"]):
        base.enrol(person_id, [signature(writer, number) for number in range(4)])
    base.enrol("bob", [signature(0, 9)])


def exported(run):
    return [json.loads(line) for line in run("audit", "--kind", "exports", "--json").stdout.splitlines()]


def evaluations(run):
    return [entry for entry in exported(run) if entry["kind"].startswith("evaluation.")]


@pytest.mark.parametrize("of_folder", [True, False])
def test_pictures_reach_a_stick_only_encrypted(run, folder, misfiled, stick, of_folder):
    result = run("evaluate", *[folder] * of_folder, "--method", "cbr", "--html", stick / "report.html")
    [file] = stick.iterdir()
    assert file.name == "report.html.age"
    assert f"Wrote {file}" in result.stderr
    assert b"data:image/png" in pyrage.passphrase.decrypt(file.read_bytes(), PASSPHRASE)
    assert bool(evaluations(run)) != of_folder


def test_the_audit_trail_names_exactly_the_people_who_are_shown(run, misfiled, tmp_path):
    run("evaluate", "--html", tmp_path / "report.html")
    shown = {name.split()[-1] for name in Page(tmp_path / "report.html").values("alt")}
    assert shown == {"ann", "bob"}
    entries = evaluations(run)
    assert {each["person_id"] for each in entries if each["kind"] == "evaluation.showed"} == shown
    assert len(entries) == 3


def test_a_report_without_pictures_is_plain_on_a_stick_and_shows_nobody(run, misfiled, stick):
    run("evaluate", "--method", "cbr", "--no-pictures", "--html", stick / "report.html")
    assert Page(stick / "report.html").values("src") == []
    assert [entry["kind"] for entry in evaluations(run)] == ["evaluation.exported"]


def test_a_report_that_was_not_written_leaves_no_entry(run, base, misfiled, stick, monkeypatch):
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", "short")
    assert run("evaluate", "--method", "cbr", "--html", stick / "report.html").exit_code != 0
    with pytest.raises(NotAllowedError, match="needs a supervisor"):
        service.export_report(base, Staff("op", Role.OPERATOR), [], ToFile(stick / "a", str), pictures=False)
    assert (list(stick.iterdir()), evaluations(run)) == ([], [])
