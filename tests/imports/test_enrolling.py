import numpy as np
import pytest

from sigedge.imaging.decoding import encode_png
from sigedge.imports.enrolling import carry_out, preview
from sigedge.imports.planning import Entry
from sigedge.imports.sources import OnDisk
from sigedge.people.consent import Means
from sigedge.people.profiles import search
from sigedge.synthetic import Writer


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for number, path in enumerate(paths):
        path.write_bytes(encode_png(Writer(1).sign(number)))
    return list(map(OnDisk, paths))


def test_a_preview_foretells_the_outcome_and_changes_nothing(base, files, tmp_path):
    (blank := tmp_path / "blank.png").write_bytes(encode_png(np.full((200, 300), 255, np.uint8)))
    entry = Entry("1", None, [*files, files[0], OnDisk(blank), OnDisk(tmp_path / "gone.png")], "row 2")
    foretold = preview(base, entry)
    assert base.people() == []
    for outcome in (foretold, carry_out(base, entry)):
        assert (outcome.is_new, outcome.added, outcome.repeated) == (True, 3, 1)
        errors = [(remark.about, remark.row, remark.is_error) for remark in outcome.remarks]
        assert errors == [(file.place, "row 2", True) for file in entry.files[-2:]]


def test_nobody_is_enrolled_without_a_usable_picture(base, tmp_path):
    assert not carry_out(base, Entry("1", "Synthetic One", [OnDisk(tmp_path / "gone.png")])).is_new
    assert base.people() == []


def test_importing_again_does_not_bring_back_a_retired_specimen(base, files):
    carry_out(base, Entry("1", None, files))
    base.retire("1", base.specimens("1")[0].key)
    before = base.specimens("1")
    assert carry_out(base, Entry("1", None, files)).repeated == 3
    assert base.specimens("1") == before


def test_a_preview_says_which_would_be_held(base, files, tmp_path):
    (misfiled := tmp_path / "misfiled.png").write_bytes(encode_png(Writer(8).sign(0)))
    outcome = preview(base, Entry("1", None, [*files, OnDisk(misfiled)]))
    assert outcome.held == 1
    assert str(outcome.remarks[0]).startswith(f"{misfiled}: it disagrees")


def test_a_turned_picture_is_not_imported_twice(base, files):
    files[2].path.write_bytes(encode_png(np.rot90(Writer(1).sign(2), 2)))
    assert carry_out(base, Entry("1", None, files)).remarks == []
    again = carry_out(base, Entry("1", None, files))
    assert (again.added, again.repeated, again.remarks) == (0, 3, [])


def test_a_later_roster_supplies_a_missing_name_and_consent_once(base, files):
    carry_out(base, Entry("1", None, files))
    assert carry_out(base, Entry("1", "Synthetic One", files), Means.IN_WRITING).remarks == []
    carry_out(base, Entry("1", "Synthetic One", files), Means.IN_PERSON)
    with base.reading() as db:
        [found] = search(db)
    assert (found.person.name, found.consent.means) == ("Synthetic One", "in_writing")


@pytest.mark.parametrize("step", [preview, carry_out])
def test_an_id_that_belongs_to_another_name_gains_nothing(base, files, step):
    carry_out(base, Entry("1", "Synthetic One", files[:2]))
    outcome = step(base, Entry("1", "Synthetic Two", files, "row 9"))
    [remark] = outcome.remarks
    assert (outcome.added, remark.is_error, remark.row) == (0, True, "row 9")
    assert "belongs to Synthetic One" in remark.words
    assert (base.person("1").name, base.person("1").specimens) == ("Synthetic One", 2)


def test_the_same_name_written_another_way_is_the_same_person(base, files):
    carry_out(base, Entry("1", "Synthétic One", files[:2]))
    outcome = carry_out(base, Entry("1", "ONE, Synthetic", files))
    assert (outcome.added, outcome.remarks, base.person("1").name) == (1, [], "Synthétic One")


def test_adding_to_an_id_with_no_name_to_check_it_by_is_pointed_out(base, files):
    carry_out(base, Entry("1", "Synthetic One", files[:2]))
    [remark] = preview(base, Entry("1", None, files)).remarks
    assert (remark.is_error, "already enrolled" in remark.words) == (False, True)


def test_a_disputed_id_is_one_rows_error(base, files):
    with base.changing() as changes:
        for _ in range(2):
            changes.add_person("1", None)
    [remark] = carry_out(base, Entry("1", None, files)).remarks
    assert remark.is_error
    assert "two devices" in remark.words
