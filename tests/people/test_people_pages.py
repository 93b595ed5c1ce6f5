import io
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from sigedge.checks import service as check_service
from sigedge.checks.findings import examine_discreetly
from sigedge.people import service
from sigedge.store import log
from sigedge.synthetic import Writer
from support.client import shown_on
from support.events import Undeclared

PEOPLE = "/staff/people"


def test_an_old_search_hides_nobody_when_a_link_opens_the_list(base, key, staff):
    operator = staff()
    search = operator.post(PEOPLE, words="Synthetic").request.full_path
    assert f'href="{search}"' in operator.get(f"{PEOPLE}/{key}").text
    assert key not in operator.post(PEOPLE, words="nobody at all").text
    assert "?words=" not in operator.get(f"{PEOPLE}/{key}").text
    assert all(key in operator.get(PEOPLE, **link).text for link in ({}, {"only": "no_consent"}))


def test_a_search_is_paged_and_leaves_nothing_in_the_browsers_history(base, key, staff):
    with base.changing() as changes:
        for number in range(30):
            changes.add_person(f"{number:04}", f"نویسنده {number}")
    operator = staff()
    first = operator.post(PEOPLE, words="نويسنده", only="no_consent")
    operator.post(PEOPLE, words="in another tab")
    second = operator.get(PEOPLE, **first.request.args, page=2)
    assert re.fullmatch(rb"words=[0-9a-f]{8}&only=no_consent", first.request.query_string)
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
    assert supervisor.confirm(edit, name="Renamed", note="x" * 1001).status_code == 400
    supervisor.confirm(edit, name="Synthetic <writer> 2", note="In plaster", always_review="on")
    person = base.person("ID-7301")
    assert (person.note, person.always_review, actors("person.edited")) == (
        "In plaster",
        True,
        ["supervisor1"],
    )


def test_consent_is_recorded_later(key, staff):
    operator = staff()
    assert (
        "Not recorded"
        in operator.confirm(f"{PEOPLE}/{key}/consent", page=f"{PEOPLE}/{key}", consent="perhaps").text
    )
    assert (
        "Not recorded"
        not in operator.confirm(f"{PEOPLE}/{key}/consent", page=f"{PEOPLE}/{key}", consent="in_writing").text
    )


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
    assert "must decide" in admin.confirm(f"{PEOPLE}/{key}/export", page=f"{PEOPLE}/{key}/privacy").text
    assert "must decide" in admin.confirm(f"/staff/enrol/adding/{key}").text


def test_an_export_is_downloaded_but_takes_a_passphrase_for_a_stick(key, staff, sticks, tmp_path, actors):
    (stick := tmp_path / "RED").mkdir()
    sticks.append(stick)
    admin, export = staff("admin"), f"{PEOPLE}/{key}/export"
    assert (
        "passphrase needs"
        in admin.confirm(export, page=f"{PEOPLE}/{key}/privacy", stick="RED", passphrase="short").text
    )
    assert list(stick.iterdir()) == actors("person.exported") == []
    assert (
        "files/003.png"
        in zipfile.ZipFile(io.BytesIO(admin.confirm(export, page=f"{PEOPLE}/{key}/privacy").data)).namelist()
    )
    assert actors("person.exported") == ["admin1"]


def test_an_id_that_is_only_on_a_list_is_found_and_erased(base, staff, actors):
    with base.changing() as changes:
        changes.record(listing := log.new_key(), Undeclared("hall.seated", personal={"person_id": "ID-9944"}))
    admin, erase = staff("admin"), f"{PEOPLE}/{listing}/erase"
    assert f"{listing}/privacy" in admin.post(PEOPLE, words="ID-9944").text
    assert "Tick the box" in admin.post(erase).text
    assert "ID-9944" not in admin.confirm(erase, page=f"{PEOPLE}/{listing}/privacy", is_sure="on").text
    assert actors("listing.erased") == ["admin1"]
    assert "may have been erased" in admin.get(f"{PEOPLE}/{listing}/privacy").text


def test_an_admin_sets_the_renewal_period(staff):
    admin = staff("admin")
    assert (
        "1 to 50 years"
        in admin.confirm(f"{PEOPLE}/renewal", page=f"{PEOPLE}?only=renewal_due", years="soon").text
    )
    assert (
        'name="years" value="7"'
        in admin.confirm(f"{PEOPLE}/renewal", page=f"{PEOPLE}?only=renewal_due", years=7).text
    )


def test_an_old_edit_form_leaves_a_colleagues_correction_standing(base, key, staff):
    supervisor, edit = staff("supervisor"), f"{PEOPLE}/{key}/edit"
    old = {"name": "Synthetic <writer> 2", "shown": supervisor.shown(edit)}
    staff("admin").confirm(edit, name="Corrected", note="")
    refused = supervisor.post(edit, **old, note="x" * 1001)
    supervisor.post(edit, name=old["name"], note="In plaster", shown=shown_on(refused))
    assert "is now “Corrected”" in supervisor.post(edit, name="Mine", note="", shown=old["shown"]).text
    assert (base.person("ID-7301").name, base.person("ID-7301").note) == ("Corrected", "In plaster")


@pytest.mark.parametrize(
    ("page", "action", "said"),
    [
        ("/privacy", "/erase", "number of specimens was “4”, and is now “5”"),
        ("/privacy", "/export", "is now “Corrected”"),
        ("", "/suspension", "is now “Corrected”"),
        ("", "/consent", "is now “Corrected”"),
        ("/specimens", "/specimens/confirm", "list of specimens is not the same"),
        ("/specimens", "/specimens/retire", "list of specimens is not the same"),
        ("/specimens", "/specimens/undo", "list of specimens is not the same"),
    ],
)
def test_a_stale_page_does_nothing_and_says_why(base, key, staff, page, action, said):
    admin = staff("admin")
    showed = admin.shown(f"{PEOPLE}/{key}{page}")
    base.rename("ID-7301", "Corrected")
    addition = base.enrol("ID-7301", Writer(2).sign(5)).addition
    before = service.profile(base, key)
    fields = {"is_sure": "on", "suspended": "yes", "consent": "in_person", "addition": addition}
    answer = admin.post(
        f"{PEOPLE}/{key}{action}", shown=showed, specimen=base.specimens("ID-7301")[3].key, **fields
    )
    assert said in answer.text
    assert service.profile(base, key) == before


def test_a_keypad_slip_is_not_taken_for_the_person_whom_it_resembles(base, staff):
    base.enrol("3014", Writer(2).sign(0))
    check_service.record(base, examine_discreetly(base, Writer(2).sign(1), "014"))
    admin = staff("admin")
    page = admin.post(PEOPLE, words="014").text
    assert page.index("<bdi>3014</bdi>") < page.index("exactly the ID <bdi>014</bdi>")
    privacy = re.search(r'href="(\S+/privacy)"', page)[1]
    assert "It erases nobody who is enrolled" in admin.get(privacy).text
    page = admin.confirm(privacy.replace("privacy", "erase"), page=privacy, is_sure="on").text
    assert ("Nobody who is enrolled was erased" in page, "The person is erased" in page) == (True, False)
    assert base.head_count() == 1
