import pytest

from sigedge.capture import acquisition
from sigedge.capture.sources import files
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureState
from sigedge.imaging.decoding import encode_png
from support.rig import reach, reach_fault, running, slip, until

FIRST, SECOND = encode_png(slip(1)), encode_png(slip(2))


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "QUIET_SECONDS", 0.1)
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def has_no_page(source):
    return all(source.read() is None for _ in range(3))


def test_a_file_is_read_once_it_is_complete_and_again_if_rewritten(inbox):
    source = opener(f"folder:{inbox}")()
    (inbox / "scan.png").write_bytes(FIRST[: len(FIRST) // 2])
    assert has_no_page(source)
    (inbox / "scan.png").write_bytes(FIRST)
    assert until(source.read) == FIRST
    assert has_no_page(source)
    (inbox / "scan.png").write_bytes(SECOND)
    assert until(source.read) == SECOND


def test_old_unawaited_and_hidden_files_are_passed_over(inbox):
    (inbox / "old.png").write_bytes(FIRST)
    source = opener(f"folder:{inbox}")()
    assert has_no_page(source)
    (inbox / "unawaited.png").write_bytes(FIRST)
    source.idle()
    assert source.dropped == 1
    for name in ("._scan.png", "scan.png.part", "Thumbs.db"):
        (inbox / name).write_bytes(FIRST)
    assert has_no_page(source)


def test_an_unawaited_file_that_grows_is_one_dropped_page(inbox, monkeypatch):
    monkeypatch.setattr(files, "QUIET_SECONDS", 60)
    source = opener(f"folder:{inbox}")()
    for length in (10, len(FIRST)):
        (inbox / "scan.png").write_bytes(FIRST[:length])
        source.idle()
    assert source.dropped == 1


@pytest.mark.parametrize("damaged", [b"", b"words"])
def test_a_file_that_never_decodes_is_handed_on_to_be_explained(inbox, monkeypatch, damaged):
    monkeypatch.setattr(files, "ABANDONED_SECONDS", 0)
    source = opener(f"folder:{inbox}")()
    (inbox / "scan.png").write_bytes(damaged)
    assert until(lambda: source.read() == damaged)
    assert has_no_page(source)


def test_work_resumes_when_the_folder_is_back(home, inbox):
    inbox.rmdir()
    with running(home, opener(f"folder:{inbox}")) as client:
        reach_fault(client, "cannot be read")
        inbox.mkdir()
        reach(client, CaptureState.WAITING)
        (inbox / "scan.png").write_bytes(FIRST)
        reach(client, CaptureState.ARRIVED)
        assert client.capture() == FIRST


def test_dropped_scans_are_shown_at_the_camera_and_on_the_status_page(home, inbox, staff, monkeypatch):
    monkeypatch.setattr(acquisition, "LAPSE_SECONDS", 0)
    operator = staff("operator")
    with running(home, opener(f"folder:{inbox}")) as client:
        reach(client, CaptureState.WAITING)
        (inbox / "unawaited.png").write_bytes(FIRST)
        until(lambda: client.look().dropped)
        assert (
            operator.post("/staff/camera/watch").json["advice"].endswith("no screen was waiting for them: 1.")
        )
        assert "no screen was waiting for them: 1." in operator.get("/staff/status").text
