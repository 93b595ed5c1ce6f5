import io
import re
import shutil

import openpyxl
import pytest

from support.rig import until

IMPORT = "/staff/import"


@pytest.fixture
def admin(staff):
    yield (admin := staff("admin"))
    admin.post(f"{IMPORT}/close")


def settled(client):
    return until(lambda: "<progress" not in (page := client.get(IMPORT).text) and page)


def figures(page):
    return {
        name: int(count) for count, name in re.findall(r"<b>(\d+)</b>([\w ]+)</div>", page) if count != "0"
    }


def go_ahead(client, **fields):
    preview = re.search(r'name="preview" value="(\w+)"', settled(client))[1]
    client.post(f"{IMPORT}/go-ahead", preview=preview, **fields)
    return settled(client)


def test_a_folder_on_a_stick_is_previewed_imported_and_safe_to_run_again(base, admin, sticks, scans, actors):
    sticks.append(scans.parent)
    admin.post(IMPORT, pictures_on_stick="RED/scans/")
    page = settled(admin)
    assert figures(page) == {"New people": 2, "New specimens": 3, "Left out": 1}
    assert re.search(r"row 3.*scans/7_2.png.*The file is empty.*row 4.*without pictures", page, re.DOTALL)
    assert "Another import is open" in admin.post(IMPORT, pictures_on_stick="RED/scans/").text
    assert "has been replaced" in admin.post(f"{IMPORT}/go-ahead", preview="an older one").text
    assert base.people() == []

    assert "finished" in go_ahead(admin, consent="in_writing")
    assert [(each.person_id, each.specimens) for each in base.people()] == [("0042", 2), ("7", 1)]
    assert actors("person.added") == actors("consent.recorded") == ["admin1"] * 2
    sheet = openpyxl.load_workbook(io.BytesIO(admin.post(f"{IMPORT}/problems").data)).active
    assert list(sheet.values)[2][:3] == ("Warning", "row 4", "0099")

    admin.post(f"{IMPORT}/close")
    admin.post(IMPORT, pictures_on_stick="RED/scans/")
    assert figures(go_ahead(admin)) == {"Pictures already in": 3, "Left out": 1}


def test_an_uploaded_zip_or_folder_gives_the_same_and_leaves_nothing_on_disk(admin, scans, home, tmp_path):
    archive = tmp_path / shutil.make_archive(tmp_path / "intake", "zip", scans)
    files = [(file.read_bytes(), str(file.relative_to(scans.parent))) for file in scans.rglob("*.*")]
    for upload in ({"pictures": (archive.read_bytes(), "intake.zip")}, {"folder": files}):
        admin.post(IMPORT, **upload)
        assert figures(settled(admin)) == {"New people": 2, "New specimens": 3, "Left out": 1}
        admin.post(f"{IMPORT}/close")
    assert not any(b"Synthetic writer" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_roster_that_could_be_misread_is_explained_row_by_row(base, admin, sticks, scans):
    assert "Choose one folder" in admin.post(IMPORT).text
    sticks.append(scans.parent)
    admin.post(IMPORT, pictures_on_stick="RED/scans/", roster=(b"ID,Name\n1.2E+11,A\n7,B\n7,C\n", "list.csv"))
    page = settled(admin)
    assert re.search(r"Nothing has changed.*row 2.*rounded.*row 4.*different names", page, re.DOTALL)
    assert "Import these" not in page
