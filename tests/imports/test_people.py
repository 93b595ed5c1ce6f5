from contextlib import closing

import numpy as np
import pytest

from sigedge.cases.measuring import Offer
from sigedge.errors import StaleError
from sigedge.imaging.decoding import encode_png
from sigedge.imports import scratch, service
from sigedge.imports.people import PeopleImport
from sigedge.people.consent import Means
from sigedge.people.profiles import search
from sigedge.spreadsheets.formats import File
from sigedge.store import log
from sigedge.synthetic import Writer
from support import letters, scenes
from support.imports import ADMIN, previewed


@pytest.fixture
def put(tmp_path):
    """Adds a picture to the folder of the ID 1."""

    def put(name, picture):
        (file := tmp_path / "scans" / "1" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(picture if isinstance(picture, bytes) else encode_png(picture))
        return file

    return put


@pytest.fixture
def files(put):
    return [put(f"{number}.png", Writer(1).sign(number)) for number in range(3)]


@pytest.fixture
def work(tmp_path, request):
    def work(name=None, **options):
        roster = File("roster.csv", f'ID,Name\n1,"{name or ""}"'.encode())
        request.addfinalizer((made := PeopleImport(tmp_path / "scans", roster, **options)).close)
        return made

    return work


def imported(base, work, **answers):
    return service.import_at_once(base, ADMIN, work, answers)


def test_a_preview_foretells_the_outcome_and_changes_nothing(base, files, put, work):
    put("3.png", files[0].read_bytes())
    bad = [put("blank.png", np.full((200, 300), 255, np.uint8)), put("empty.png", b"")]
    foretold = previewed(base, both := work())
    assert base.people() == []
    assert service.carry_out(base, ADMIN, both) == foretold
    assert +foretold.counts == {"new": 1, "added": 3, "repeated": 1}
    errors = [(remark.about, remark.row, remark.is_error) for remark in foretold.remarks]
    assert errors == [(str(file), "row 2", True) for file in bad]


@pytest.mark.parametrize(("room", "times"), [(10**9, 1), (0, 2)])
def test_pictures_are_measured_once_where_there_is_room(base, files, put, work, monkeypatch, room, times):
    put("3.png", np.rot90(Writer(1).sign(3), 2))
    measured, measure = [], Offer.of
    monkeypatch.setattr(scratch, "MOST_KEPT_BYTES", room)
    monkeypatch.setattr(Offer, "of", lambda label, file: measured.append(label) or measure(label, file))
    previewed(base, both := work())
    service.carry_out(base, ADMIN, both)
    assert len(measured) == 4 * times
    stored = {base.specimen_image(each.key) for each in base.specimens("1")}
    assert (len(stored), stored > {file.read_bytes() for file in files}) == (4, True)
    assert base.verify("1", Writer(1).sign(9)).decision == "match"


def test_nobody_is_enrolled_without_a_usable_picture(base, put, work):
    put("empty.png", b"")
    assert not imported(base, work("Synthetic One")).counts["new"]
    assert base.people() == []


def test_importing_again_does_not_bring_back_a_retired_specimen(base, files, work):
    imported(base, work())
    base.retire("1", base.specimens("1")[0].key)
    before = base.specimens("1")
    assert imported(base, work()).counts["repeated"] == 3
    assert base.specimens("1") == before


def test_a_preview_says_which_would_be_held(base, files, put, work):
    misfiled = put("misfiled.png", Writer(8).sign(0))
    report = previewed(base, work())
    assert report.counts["held"] == 1
    assert str(report.remarks[0]).startswith(f"{misfiled} (row 2): it looks different")


def test_a_turned_picture_is_not_imported_twice(base, files, put, work):
    put("2.png", np.rot90(Writer(1).sign(2), 2))
    assert imported(base, work()).remarks == []
    again = imported(base, work())
    assert (+again.counts, again.remarks) == ({"repeated": 3}, [])


def test_a_later_roster_supplies_a_missing_name_and_consent_once(base, files, work):
    imported(base, work())
    report = imported(base, work("Synthetic One", consent=Means.IN_WRITING))
    assert report.remarks == []
    assert [(each.before, each.after) for each in report.changes] == [("3 specimens, no name", "the name")]
    imported(base, work("Synthetic One", consent=Means.IN_PERSON))
    with base.reading() as db:
        [found] = search(db)
    assert (found.person.name, found.consent.means) == ("Synthetic One", "in_writing")


@pytest.mark.parametrize("step", [previewed, imported])
def test_an_id_that_belongs_to_another_name_gains_nothing(base, files, work, step):
    base.enrol("1", files[:2], "Synthetic One")
    report = step(base, work("Synthetic Two"))
    [remark] = report.remarks
    assert (report.counts["added"], remark.is_error, remark.row) == (0, True, "row 2")
    assert "belongs to Synthetic One" in remark.words
    assert (base.person("1").name, base.person("1").specimens) == ("Synthetic One", 2)


def test_the_same_name_written_another_way_is_the_same_person(base, files, work):
    base.enrol("1", files[:2], "Synthétic One")
    report = imported(base, work("ONE, Synthetic"))
    assert (report.counts["added"], report.remarks, base.person("1").name) == (1, [], "Synthétic One")


def test_adding_to_an_id_with_no_name_to_check_it_by_is_pointed_out(base, files, work):
    base.enrol("1", files[:2], "Synthetic One")
    [remark] = previewed(base, work()).remarks
    assert (remark.is_error, "already enrolled" in remark.words) == (False, True)


def test_a_disputed_id_is_one_rows_error(base, files, work):
    with base.changing() as changes:
        for _ in range(2):
            changes.add_person("1", None)
    [remark] = imported(base, work()).remarks
    assert remark.is_error
    assert "two devices" in remark.words


def test_somebody_who_is_erased_is_not_enrolled_again_unasked(base, files, work):
    imported(base, work())
    both = work()
    assert not previewed(base, both).counts["new"]
    base.erase("1")
    with pytest.raises(StaleError, match="erased since the preview"):
        service.carry_out(base, ADMIN, both)
    again = work()
    assert "were erased" in imported(base, again).errors[0].words
    assert (base.people(), "erased" in again.answers.asked) == ([], True)
    assert "enrolled again" in imported(base, work(), erased="enrol").warnings[0].words
    assert base.head_count() == 1


def test_a_learned_picture_that_makes_room_for_another_leaves_the_preview_open(base, files, work):
    previewed(base, both := work())
    with base.changing() as changes:
        changes.erase_picture(log.new_key())
    assert service.carry_out(base, ADMIN, both).counts["new"] == 1


def test_an_id_that_was_taken_after_the_preview_stops_the_import(base, files, work):
    previewed(base, both := work())
    base.enrol("1", Writer(8).sign(0))
    with pytest.raises(StaleError, match="who has the ID 1"):
        service.carry_out(base, ADMIN, both)
    assert len(base.specimens("1")) == 1


def test_a_picture_that_was_changed_after_the_preview_is_left_out(base, files, put, work):
    previewed(base, both := work())
    put("0.png", Writer(8).sign(0))
    assert "changed after the preview" in service.carry_out(base, ADMIN, both).errors[0].words
    assert base.people() == []


def test_ids_that_are_nearly_the_same_are_pointed_out(base):
    with closing(PeopleImport([File(f"scans/{each}.png", b"") for each in ("42", "0042", "7")])) as work:
        [warning] = previewed(base, work).warnings
    assert str(warning) == "0042 and 42: these differ only in leading zeros or letter case"


def test_a_whole_card_is_held_and_points_to_layouts(base, put, work):
    rng = np.random.default_rng(0)
    put("card.png", scenes.scanned(letters.card(map(Writer(3).sign, range(3)), rng), rng))
    [remark] = imported(base, work()).remarks
    assert "use a layout" in remark.words
    [specimen] = base.specimens("1")
    assert specimen.status == "held"
    base.confirm("1", specimen.key)
    assert base.verify("1", Writer(3).sign(4)).decision == "match"
