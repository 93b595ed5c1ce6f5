import errno

import pyrage
import pytest

from sigedge import InvalidInputError, exports, files
from sigedge.exports import Document, ToBrowser, ToFile, ToFolder
from sigedge.roles import Role, Staff
from sigedge.store import events

BY = Staff("operator1", Role.OPERATOR).approved_by(Staff("supervisor1", Role.SUPERVISOR))
PASSPHRASE = "a long enough passphrase"
ENTRY = [("import", events.ImportExported(count=1))]
SIGNED = Document("a/b: c.pdf", b"specimens", ENTRY, has_signatures=True)


@pytest.fixture
def stick(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGEDGE_STICKS", str(tmp_path / "sticks"))
    (folder := tmp_path / "sticks" / "USB").mkdir(parents=True)
    return folder


def secret():
    return PASSPHRASE


def never_asked():
    pytest.fail("a passphrase was asked for")


def actors(base):
    with base.reading() as db:
        return [actor for (actor,) in db.execute("SELECT actor FROM events WHERE subject = 'import'")]


def test_signatures_reach_a_stick_only_encrypted_even_through_a_link(base, stick, tmp_path):
    (link := tmp_path / "link").symlink_to(stick)
    [written] = exports.deliver(base, BY, ToFile(link / "out.pdf", secret), SIGNED)
    assert [file.name for file in stick.iterdir()] == ["out.pdf.age"]
    assert pyrage.passphrase.decrypt(written.path.read_bytes(), PASSPHRASE) == b"specimens"
    assert actors(base) == ["operator1 (approved by supervisor1)"]


def test_a_short_passphrase_writes_nothing(base, stick):
    with pytest.raises(InvalidInputError, match="12 characters"):
        exports.deliver(base, BY, ToFolder(stick, lambda: "short"), Document("plain", b"", ENTRY), SIGNED)
    assert (list(stick.iterdir()), actors(base)) == ([], [])


def test_the_devices_own_disk_and_other_documents_need_no_passphrase(base, stick, tmp_path):
    [own] = exports.deliver(base, BY, ToFolder(tmp_path / "out", never_asked), SIGNED)
    assert (own.path.name, own.path.read_bytes(), own.path.stat().st_mode & 0o77) == (
        "a-b- c.pdf",
        b"specimens",
        0,
    )
    plain = Document("Hall 1.5.pdf", lambda file: file.write(b"register"), ENTRY)
    twice = exports.deliver(base, BY, ToFolder(stick, never_asked, overwrite=False), plain, plain)
    assert [each.path.name for each in twice] == ["Hall 1.5.pdf", "Hall 1.5 (2).pdf"]
    assert exports.deliver(base, BY, ToBrowser(), plain)[0].content == b"register"
    assert len(actors(base)) == 4


@pytest.mark.parametrize("step", ["flush", "put_in_place"])
def test_a_pulled_stick_leaves_no_entry_and_the_older_file(base, stick, monkeypatch, step):
    def pulled(*arguments):
        raise OSError(errno.ENODEV, "No such device")

    (file := stick / "out.pdf").write_bytes(b"older")
    monkeypatch.setattr(files, step, pulled)
    with pytest.raises(InvalidInputError, match="the stick was removed"):
        exports.deliver(base, BY, ToFile(file, never_asked), Document("", b"newer", ENTRY))
    assert ([each.read_bytes() for each in stick.iterdir()], actors(base)) == ([b"older"], [])
