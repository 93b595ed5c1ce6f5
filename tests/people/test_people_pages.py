import io
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from sigedge.store import log
from sigedge.synthetic import Writer
from support.events import Undeclared

PEOPLE = "/staff/people"


def test_a_search_is_paged_and_leaves_nothing_in_the_browsers_history(base, key, staff):
    with base.changing() as changes:
        for number in range(30):
            changes.add_person(f"{number:04}", f"نویسنده {number}")
    operator = staff()
    first = operator.post(PEOPLE, words="نويسنده", only="no_consent")
    second = operator.get(PEOPLE, only="no_consent", page=2)
    assert first.request.query_string == b"only=no_consent"
    assert [page.text.count('class="row-link"') for page in (first, second)] == [25, 5]
    record = operator.get(f"{PEOPLE}/{key}").text
    assert "<bdi>Synthetic &lt;writer&gt; 2</bdi>" in record
    assert not re.search(r'(<title>[^<]*|(href|action|src)="[^"]*)(7301|Synthetic)', record)


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        ("operator", ["edit", "suspension", "specimens/confirm", "specimens/retire", "specimens/undo"]),
        ("supervisor", ["export", "erase"]),
    ],
)
def test_changes_take_their_roles(key, staff, role, paths):
    client = staff(role)
    assert {client.post(f"{PEOPLE}/{key}/{path}").status_code for path in paths} == {403}
    assert client.post(f"{PEOPLE}/renewal", years=1).status_code == 403
    assert client.get("/staff/import").status_code == 403


def test_an_edit_records_only_what_changed(base, key, staff, actors):
    supervisor, edit = staff("supervisor"), f"{PEOPLE}/{key}/edit"
    assert supervisor.post(edit, name="Renamed", note="x" * 1001).status_code == 400
    supervisor.post(edit, name="Synthetic <writer> 2", note="In plaster", always_review="on")
    person = base.person("ID-7301")
    assert (person.note, person.always_review, actors("person.edited")) == (
        "In plaster",
        True,
        ["supervisor1"],
    )


def test_consent_is_recorded_later(key, staff):
    operator = staff()
    assert "Not recorded" in operator.post(f"{PEOPLE}/{key}/consent", consent="perhaps").text
    assert "Not recorded" not in operator.post(f"{PEOPLE}/{key}/consent", consent="in_writing").text


def test_any_kind_of_specimen_shows_and_each_viewer_is_on_the_record(base, key, staff, actors):
    Image.fromarray(Writer(2).sign(5)).save(pdf := io.BytesIO(), "PDF")
    base.enrol("ID-7301", [pdf.getvalue(), Path(__file__).parents[1] / "imaging" / "sideways.heic"])
    base.enrol("other", Writer(3).sign(0))
    operator = staff()
    pictures = re.findall(r'<img src="(.+?)"', operator.get(f"{PEOPLE}/{key}/specimens").text)
    assert [Image.open(io.BytesIO(operator.get(each).data)).format for each in pictures] == ["PNG"] * 6
    assert staff("admin").get(pictures[0]).headers["Cache-Control"] == "no-store"
    assert actors("specimens.viewed") == ["operator1", "admin1"]
    anothers = f"{PEOPLE}/{key}/specimens/{base.specimens('other')[0].key}.png"
    assert operator.get(anothers).status_code == 400


def test_a_disputed_id_is_shown_as_such_and_left_alone(base, key, staff):
    with base.changing() as changes:
        changes.add_person("ID-7301", "Somebody else")
    admin = staff("admin")
    assert admin.get(PEOPLE).text.count("ID disputed</span>") == 2
    assert "Two devices enrolled" in admin.get(f"{PEOPLE}/{key}").text
    assert "Both records" in admin.get(f"{PEOPLE}/{key}/privacy").text
    assert "must settle" in admin.post(f"{PEOPLE}/{key}/export").text
    assert "must settle" in admin.post(f"/staff/enrol/adding/{key}").text


def test_an_export_is_downloaded_but_takes_a_passphrase_for_a_stick(key, staff, sticks, tmp_path, actors):
    (stick := tmp_path / "RED").mkdir()
    sticks.append(stick)
    admin, export = staff("admin"), f"{PEOPLE}/{key}/export"
    assert "passphrase needs" in admin.post(export, stick="RED", passphrase="short").text
    assert list(stick.iterdir()) == actors("person.exported") == []
    assert "files/003.png" in zipfile.ZipFile(io.BytesIO(admin.post(export).data)).namelist()
    assert actors("person.exported") == ["admin1"]


def test_an_id_that_is_only_on_a_list_is_found_and_erased(base, staff, actors):
    with base.changing() as changes:
        changes.record(listing := log.new_key(), Undeclared("hall.seated", personal={"person_id": "ID-9944"}))
    admin, erase = staff("admin"), f"{PEOPLE}/{listing}/erase"
    assert f"{listing}/privacy" in admin.post(PEOPLE, words="ID-9944").text
    assert "Tick the box" in admin.post(erase).text
    assert "ID-9944" not in admin.post(erase, is_sure="on").text
    assert actors("listing.erased") == ["admin1"]
    assert "may have been erased" in admin.get(f"{PEOPLE}/{listing}/privacy").text


def test_an_admin_sets_the_renewal_period(staff):
    admin = staff("admin")
    assert "1 to 50 years" in admin.post(f"{PEOPLE}/renewal", years="soon").text
    assert 'name="years" value="7"' in admin.post(f"{PEOPLE}/renewal", years=7).text
