import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigedge import InvalidInputError, SigedgeError, UnreadableImageError
from sigedge.imaging import limits
from sigedge.imports import zips
from sigedge.imports.owners import planned
from sigedge.imports.sources import uploaded_folder
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.roster import RosterError

ROSTER = b"ID,Name\n0042,Synthetic One\n7,Synthetic Two\n"


def zipped(*names, method=zipfile.ZIP_DEFLATED, roster=ROSTER):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name in names:
            archive.writestr(name, roster if name.endswith(".csv") else name.encode() * 9)
    return File("intake.zip", file.getvalue())


def owners(pictures, roster=None):
    with planned(pictures, roster) as plan:
        return {entry.person_id: [file.name for file in entry.files] for entry in plan.entries}


@pytest.mark.parametrize(
    "names",
    [
        ["0042/a.png", "7.png"],
        ["scans/", "scans/0042/", "scans/0042/a.png", "scans/7.png", "__MACOSX/scans/._7.png"],
        ["term 1\\scans\\0042\\a.png", "term 1\\scans\\7.png", "term 1\\roster.csv"],
        ["/0042/a.png", "./7.png", "../8.png", "more.zip"],
    ],
)
def test_a_zip_reads_as_the_folder_that_was_zipped(names):
    assert owners(zipped(*names)) == {"0042": ["a.png"], "7": ["7.png"]}


def test_only_a_roster_says_whether_a_lone_folder_is_one_persons():
    assert owners(zipped("0042/7.png", "roster.csv")) == {"0042": ["7.png"]}
    assert list(owners(zipped("scans/0042.png", "scans/7.png"), File("r.csv", ROSTER))) == ["0042", "7"]
    for names in (["0042/a.png", "0042/b.png"], ["0099/a.png", "roster.csv"]):
        with pytest.raises(InvalidInputError, match="could hold one person's pictures"):
            owners(zipped(*names))


def test_every_faulty_row_of_a_roster_is_named():
    roster = b"ID,Name\n1.2E+11,A\n7,B\n7,C\n8,#REF!\n"
    with pytest.raises(RosterError, match=r"row 2: .* 2 more") as refusal:
        owners(zipped("7.png", "roster.csv", roster=roster))
    assert [remark.row for remark in refusal.value.remarks] == ["row 2", "row 4", "row 5"]


def altered(file, old, new):
    return File(file.name, file.content.replace(old, new))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (File("intake.zip", b""), "not a zip"),
        (File("intake.zip", zipped("7.png").content[:-30]), "incomplete"),
        (zipped(), "nothing to import"),
        (zipped("inner.zip"), "nothing to import"),
        (zipped("a/" * 9 + "7.png"), "nested more than 8 deep"),
        (zipped("7.png", "a.csv", "b.csv"), "could each be the list of names"),
        (zipped("7.png", method=zipfile.ZIP_BZIP2), "Deflate"),
        (altered(zipped("7.png"), b"\x14\0\0\0\x08\0", b"\x14\0\x01\0\x08\0"), "password"),
        (altered(zipped("7x.png"), b"7x.png", b"7\x81.png"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_zip_is_refused_with_its_cause(file, cause):
    with pytest.raises(InvalidInputError, match=cause):
        owners(file)


@pytest.mark.parametrize(
    ("limit", "cause"), [("MOST_FILES", "files and folders: split"), ("MOST_BYTES", "unpacks to")]
)
def test_a_zip_past_a_limit_is_refused_unread(monkeypatch, limit, cause):
    monkeypatch.setattr(zips, limit, 1)
    with pytest.raises(InvalidInputError, match=cause):
        owners(zipped("1.png", "2.png"))


def test_a_picture_past_the_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with planned(zipped("1.png"), None) as plan, pytest.raises(UnreadableImageError, match="larger than"):
        plan.entries[0].files[0].read()


def test_any_damage_gives_the_right_bytes_or_a_plain_error():
    whole, read = zipped("0042/a.png", "7.png").content, []

    @settings(max_examples=500)
    @given(st.integers(0, len(whole) - 1), st.integers(0, 255))
    def check(place, byte):
        content = bytearray(whole)
        content[place] = byte
        with suppress(SigedgeError), planned(File("intake.zip", bytes(content)), None) as plan:
            read.extend(file.read() for entry in plan.entries for file in entry.files)

    check()
    assert set(read) - {b""} == {b"0042/a.png" * 9, b"7.png" * 9}


def test_an_uploaded_folder_is_planned_like_any_other():
    folder = uploaded_folder([("scans/0042/a.png", b""), ("scans/7.png", b""), ("scans/.DS_Store", b"")])
    assert owners(folder) == {"0042": ["a.png"], "7": ["7.png"]}
    with pytest.raises(InvalidInputError, match="one folder"):
        uploaded_folder([("7.png", b"")])
