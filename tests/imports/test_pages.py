import io
import re
import shutil
import threading

import openpyxl
import pytest

from sigedge.counter import service as counter
from sigedge.exams import service as exams
from sigedge.imaging.decoding import encode_png
from sigedge.imports.sources import OnDisk
from sigedge.synthetic import Writer
from sigedge_web import imports
from support import bank, hall
from support.client import shown_on
from support.imports import ImportPages, figures
from support.rig import PATIENCE

LISTS, MANDATES = "/staff/sittings/import", "/staff/counter/accounts/import"


@pytest.fixture
def scans(tmp_path, sticks):
    """On a stick: two people with their roster, an empty file, and a row without pictures."""
    (folder := tmp_path / "RED" / "scans" / "0042").mkdir(parents=True)
    for name, seed, number in (("0042/a.png", 2, 0), ("0042/b.png", 2, 1), ("7_1.png", 3, 0)):
        (folder.parent / name).write_bytes(encode_png(Writer(seed).sign(number)))
    (folder.parent / "7_2.png").touch()
    rows = "ID;Name\n0042;Synthetic writer 2\n7;Synthetic writer 3\n0099;Synthetic writer 4\n"
    (folder.parent / "roster.csv").write_text(rows)
    sticks.append(tmp_path / "RED")
    return folder.parent


@pytest.fixture
def admin(staff):
    yield (pages := ImportPages(staff("admin")))
    pages.look()
    pages.post("close")


@pytest.fixture
def tabs(run, staff):
    """Two of them, on a device that has the job."""

    def tabs(address):
        run("settings", "job", "exams" if address == LISTS else "counter")
        client = staff("supervisor")
        return ImportPages(client, address), ImportPages(client, address)

    return tabs


def actors(base, kind):
    with base.reading() as db:
        return [actor for (actor,) in db.execute("SELECT actor FROM events WHERE kind = ?", [kind])]


def test_a_folder_on_a_stick_is_previewed_imported_and_safe_to_run_again(base, admin, scans):
    page = admin.choose(pictures_on_stick="RED/scans/")
    assert figures(page) == {"New people": 2, "New specimens": 3, "Left out": 1}
    assert re.search(r"row 3.*scans/7_2.png.*The file is empty.*row 4.*without pictures", page, re.DOTALL)
    assert re.search(r"0042 \(Synthetic writer 2\).*2 specimens to add", page, re.DOTALL)
    assert "The preview is not the same" in admin.press("go-ahead", shown='{"preview": "an older one"}')
    assert base.people() == []

    assert "finished" in admin.press("go-ahead", consent="in_writing")
    assert [(each.person_id, each.specimens) for each in base.people()] == [("0042", 2), ("7", 1)]
    assert actors(base, "person.added") == actors(base, "consent.recorded") == ["admin1"] * 2
    problems, changes = openpyxl.load_workbook(io.BytesIO(admin.post("problems").data))
    assert list(problems.values)[2][:3] == ("Warning", "row 4", "0099")
    assert list(changes.values)[2][1:] == (
        "7 (Synthetic writer 3)",
        None,
        "1 specimen to add",
        "Fair: too few specimens",
    )
    assert "No preview is waiting" in admin.press("go-ahead")

    admin.press("close")
    admin.choose(pictures_on_stick="RED/scans/")
    assert figures(admin.press("go-ahead")) == {"Pictures imported before": 3, "Left out": 1}


def test_an_uploaded_zip_or_folder_gives_the_same_and_leaves_nothing_on_disk(admin, scans, home, tmp_path):
    archive = tmp_path / shutil.make_archive(tmp_path / "intake", "zip", scans)
    files = [(file.read_bytes(), str(file.relative_to(scans.parent))) for file in scans.rglob("*.*")]
    for upload in ({"pictures": (archive.read_bytes(), "intake.zip")}, {"folder": files}):
        assert figures(admin.choose(**upload)) == {"New people": 2, "New specimens": 3, "Left out": 1}
    assert not any(b"Synthetic writer" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_roster_that_could_be_misread_is_explained_row_by_row(admin, scans):
    assert "Choose one folder" in admin.choose()
    page = admin.choose(
        pictures_on_stick="RED/scans/", roster=(b"ID,Name\n1.2E+11,A\n7,B\n7,C\n", "list.csv")
    )
    assert re.search(r"Nothing has changed.*row 2.*rounded.*row 4.*different names", page, re.DOTALL)
    assert "Import these" not in page


def test_checks_go_on_during_an_import_which_can_be_stopped_and_run_again(base, admin, scans, monkeypatch):
    is_reached, may_go_on, read = threading.Event(), threading.Event(), OnDisk.read

    def pause(item):
        if item.name == "7_1.png":
            is_reached.set()
            may_go_on.wait(PATIENCE)
        return read(item)

    (scans / "8.png").write_bytes(encode_png(Writer(5).sign(0)))
    assert (figures(admin.choose(pictures_on_stick="RED/scans/"))["New people"], base.head_count()) == (3, 0)
    with monkeypatch.context() as paused:
        paused.setattr(OnDisk, "read", pause)
        admin.shown = shown_on(admin.post("go-ahead"))
        is_reached.wait(PATIENCE)
        assert base.identify(Writer(2).sign(5)).candidates[0].person_id == "0042"
        refusal = admin.post("close").text
        assert ("is running" in refusal, 'max="3" value="1"' in refusal) == (True, True)
        assert (
            "Another import is open" in admin.client.post(admin.address, pictures_on_stick="RED/scans/").text
        )
        admin.post("stop")
        may_go_on.set()
        assert ("was stopped" in admin.look(), base.head_count()) == (True, 2)
    admin.press("go-ahead", again="")
    assert figures(admin.press("go-ahead")) == {
        "New people": 1,
        "New specimens": 1,
        "Pictures imported before": 3,
        "Left out": 1,
    }


def test_a_preview_that_nobody_takes_up_is_forgotten(base, admin, scans, monkeypatch):
    admin.choose(pictures_on_stick="RED/scans/")
    monkeypatch.setattr(imports, "KEPT_SECONDS", 0)
    assert "That import is closed" in admin.press("go-ahead")
    assert ("Synthetic writer" in admin.look(), base.head_count()) == (False, 0)


@pytest.mark.parametrize("is_a_preview", [True, False])
def test_no_name_outlives_an_erasure_in_a_report_or_a_preview(base, admin, scans, run, is_a_preview):
    admin.choose(pictures_on_stick="RED/scans/")
    assert "Synthetic writer 2" in admin.press("go-ahead")
    if is_a_preview:
        assert "New people" not in figures(admin.choose(pictures_on_stick="RED/scans/"))
    run("erase", "0042", "--yes")
    assert admin.post("problems").status_code == 400
    page = admin.press("go-ahead")
    assert ("has been erased" in page, "Synthetic writer" in page, base.head_count()) == (True, False, 1)


def test_one_tabs_preview_does_not_import_the_others_file(base, tabs):
    one, other = tabs(LISTS)
    one.choose(list=(hall.spreadsheet(hall.row(1)), "one.csv"))
    other.choose(list=(hall.spreadsheet(hall.USUAL[-1]), "other.csv"))
    for button in ("go-ahead", "close"):
        assert "The file was “one.csv”, and is now “other.csv”" in one.post(button).text
    assert exams.list_sittings(base) == []
    other.press("go-ahead")
    assert [each.paper for each in exams.list_sittings(base)] == ["History"]


def test_a_list_that_a_colleague_has_changed_is_previewed_again(base, tabs):
    pages, _ = tabs(LISTS)
    hall.import_rows(base, *hall.USUAL)
    page = pages.choose(list=(hall.spreadsheet(hall.row(1, "Z9"), *hall.USUAL[1:3]), "list.csv"))
    assert re.search(r"C-004.*seat A4.*withdrawn.*C-001.*seat A1.*seat Z9", page, re.DOTALL)
    hall.import_rows(base, *hall.USUAL, hall.row(6))
    assert "this changed after the preview: Maths, Hall A" in pages.press("go-ahead")
    assert len(hall.register_of(base).listed) == 5
    assert figures(pages.press("go-ahead", again=""))["Withdrawn"] == 2
    assert "Withdrawn" not in figures(page := pages.press("go-ahead", others="keep"))
    assert ("nothing has changed yet" in page, hall.line(base, 1).candidate.seat) == (True, "A1")
    pages.press("go-ahead", others="keep")
    assert (len(hall.register_of(base).listed), hall.line(base, 1).candidate.seat) == (5, "Z9")


def test_a_mandate_that_a_colleague_has_changed_is_not_overwritten(base, tabs):
    pages, _ = tabs(MANDATES)
    bank.load(base, "1,A,any,,500")
    page = pages.choose(file=(bank.csv("1,A;B,all", "2,A,any"), "m.csv"))
    assert re.search(r"up to 500.00: any one \(A\).*any amount: all \(A, B\)", page, re.DOTALL)
    bank.load(base, "1,C,any")
    assert "this changed after the preview: account 1" in pages.press("go-ahead")
    assert [each.mandate.person_ids for each in counter.find_accounts(base)] == [["C"]]


def test_a_long_preview_lists_everybody_a_page_at_a_time(tabs):
    pages, _ = tabs(MANDATES)
    assert "All 30 changes" in pages.choose(file=(bank.csv(*(f"N{n},A,any" for n in range(30))), "m.csv"))
    assert re.findall(r"<bdi>N(\d+)<", pages.look(only="changes", page=2)) == ["25", "26", "27", "28", "29"]


@pytest.mark.parametrize(
    ("command", "address", "rows", "cause"),
    [
        ("exam", LISTS, hall.spreadsheet(hall.row(1)), "leaves out most"),
        ("exam", LISTS, b"ID,Seat\n1,1", "there is no paper"),
        ("counter", MANDATES, bank.csv("1,A,any,,,,01/02/2999"), "could be 1 February"),
        ("counter", MANDATES, b"Account,Signatory,Rule,Daily limit\n1,A,any,5", "may limit who can sign"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_both_front_ends_refuse_the_same_files(base, tabs, run, tmp_path, command, address, rows, cause):
    hall.import_rows(base, *hall.USUAL)
    (tmp_path / "list.csv").write_bytes(rows)
    pages, _ = tabs(address)
    assert cause in run(command, "import", tmp_path / "list.csv", status=1).stderr
    assert cause in pages.choose(list=(rows, "list.csv"), file=(rows, "list.csv")).replace(
        "The file", "the file"
    )
    assert "No preview is waiting" in pages.press("go-ahead")


def test_importing_from_a_stick(base, accounts, browser, scans):
    browser.sign_in("admin1")
    browser.open("/staff/import")
    browser.choose("From a USB stick", "RED/scans/")
    browser.audit("import")
    browser.press("Preview")
    browser.see("nothing has changed yet")
    browser.audit("import-preview")
    browser.press("Import these")
    browser.see("The import is finished")
    browser.press("Close")
    browser.see("Nothing changes until")
    assert base.head_count() == 2
