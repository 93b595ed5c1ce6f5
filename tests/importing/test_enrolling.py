import numpy as np
import pytest

from sigedge.imaging.decoding import encode_png
from sigedge.importing import Entry, carry_out, preview
from sigedge.synthetic import Writer


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for number, path in enumerate(paths):
        path.write_bytes(encode_png(Writer(1).sign(number)))
    return paths


def test_a_preview_foretells_the_outcome_and_changes_nothing(base, files, tmp_path):
    (blank := tmp_path / "blank.png").write_bytes(encode_png(np.full((200, 300), 255, np.uint8)))
    entry = Entry("1", None, [*files, files[0], blank, tmp_path / "gone.png"])
    foretold = preview(base, entry)
    assert base.people() == []
    for outcome in (foretold, carry_out(base, entry)):
        assert (outcome.is_new, outcome.added, outcome.repeated) == (True, 3, 1)
        assert [error.split(":")[0] for error in outcome.errors] == [str(path) for path in entry.files[-2:]]


def test_nobody_is_enrolled_without_a_usable_picture(base, tmp_path):
    assert not carry_out(base, Entry("1", "Synthetic One", [tmp_path / "gone.png"])).is_new
    assert base.people() == []


def test_importing_again_does_not_bring_back_a_retired_specimen(base, files):
    carry_out(base, Entry("1", None, files))
    base.retire("1", base.specimens("1")[0].key)
    before = base.specimens("1")
    assert carry_out(base, Entry("1", None, files)).repeated == 3
    assert base.specimens("1") == before


def test_a_later_roster_supplies_a_missing_name_but_replaces_none(base, files):
    carry_out(base, Entry("1", None, files))
    assert carry_out(base, Entry("1", "Synthetic One", files)).warnings == []
    [warning] = carry_out(base, Entry("1", "Synthetic Two", files)).warnings
    assert "belongs to Synthetic One" in warning
    assert (base.person("1").name, base.person("1").specimens) == ("Synthetic One", 3)
