import pytest

from sigedge.capture.client import CaptureClient
from sigedge.capture.status import CaptureState, Kind
from support.rig import command, reach, reach_fault


def test_settings_are_shown_and_kept(run):
    wanted = {"job": "exams", "source": "usb", "strictness": "strict", "picture-days": "7", "sound": "on"}
    wanted |= {"appeal-days": "120", "learning": "off", "auto-sync": "on"}
    for name, value in wanted.items():
        run("settings", name, value)
    assert dict(map(str.split, run("settings").stdout.splitlines())) == {**wanted, "language": "en"}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("job", "bakery", "general, exams, counter"),
        ("source", "telescope", "no source"),
        ("source", "folder:scans", "whole path"),
        ("picture-days", "0", "1 to 3650"),
        ("picture-days", "a week", "whole number"),
        ("sound", "loud", "on, off"),
        ("language", "../xx", "one of en"),
    ],
)
def test_a_bad_value_changes_nothing(run, name, value, cause):
    before = run("settings").stdout
    assert cause in run("settings", name, value, status=1).stderr
    assert run("settings").stdout == before


def test_a_running_daemon_follows_the_source(run, home, tmp_path):
    run("settings", "source", f"replay:{tmp_path / 'paper.png'}")
    with command("--home", home, "capture"):
        reach(client := CaptureClient(home), CaptureState.WAITING)
        assert client.watch().kind == Kind.CAMERA
        run("settings", "source", f"folder:{tmp_path / 'scans'}")
        reach_fault(client, "folder")
        (tmp_path / "scans").mkdir()
        reach(client, CaptureState.WAITING)
        assert client.watch().kind == Kind.FEEDER
