import socket
import stat

import numpy as np
import pytest

from sigedge.capture import protocol
from sigedge.capture.client import CaptureClient
from sigedge.capture.sources.choice import opener
from sigedge.capture.sources.files import Replay
from sigedge.capture.status import CaptureError, CaptureState
from sigedge_web.demo.paper import lay
from support.rig import command, reach, reach_fault, running, settle, slip, until


@pytest.fixture
def paper(tmp_path):
    return tmp_path / "paper.png"


def test_a_frame_arrives_whole_and_in_colour_however_long_the_home_path(tmp_path, paper):
    home = tmp_path / ("long" * 40) / ("path" * 40)
    lay(slip(1), paper)
    with running(home, opener(f"replay:{paper}")) as client:
        settle(client)
        assert np.array_equal(client.capture(), slip(1))
        assert stat.S_IMODE(protocol.socket_folder(home).stat().st_mode) == 0o700
    assert not list(protocol.socket_folder(home).iterdir())


def test_the_client_outlives_a_killed_daemon_and_finds_the_next(home, paper):
    client = CaptureClient(home)
    with command("--home", home, "capture", f"--source=replay:{paper}") as first:
        reach(client, CaptureState.WAITING)
        with command("--home", home, "capture", f"--source=replay:{paper}") as rival:
            assert rival.communicate()[1] == f"Error: a capture daemon is already running for {home}\n"
        assert settle(client) == CaptureState.WAITING
        first.kill()
    assert client.watch().fault == "The camera program is not running."
    with pytest.raises(CaptureError, match="not running"):
        client.capture()
    with command("--home", home, "capture", f"--source=replay:{paper}") as second:
        reach(client, CaptureState.WAITING)
    assert second.returncode == 0


@pytest.mark.parametrize("nonsense", [b"", b"\xff\n", b"[]\n", b'{"size": 9}\n', b'{"do": "x", "size": 0}\n'])
def test_the_daemon_shrugs_off_a_broken_request(home, paper, nonsense, capsys):
    with running(home, opener(f"replay:{paper}")) as client:
        with socket.socket(socket.AF_UNIX) as connection, protocol.socket_address(home) as address:
            connection.connect(address)
            connection.sendall(nonsense)
        assert settle(client) == CaptureState.WAITING
    assert "Traceback" not in capsys.readouterr().err


def test_a_damaged_file_is_a_fault_until_it_is_replaced(home, paper):
    paper.write_bytes(b"not a picture")
    with running(home, opener(f"replay:{paper}")) as client:
        reach_fault(client, "damaged")
        lay(slip(1), paper)
        settle(client)
        assert np.array_equal(client.capture(), slip(1))


def test_a_folder_is_replayed_in_a_loop(tmp_path):
    for writer in (1, 2):
        lay(slip(writer), tmp_path / f"{writer}.png")
    (tmp_path / "Thumbs.db").write_bytes(b"not a picture")
    replay = Replay(tmp_path, turn_seconds=0.3)
    for expected in (slip(1), slip(2), slip(1)):
        assert until(lambda expected=expected: np.array_equal(replay.read(), expected))


@pytest.mark.parametrize(
    ("source", "complaint"),
    [("telescope", "no source 'telescope'"), ("replay:x.png", "cannot make the capture socket")],
)
def test_a_bad_source_or_home_gets_one_line(home, source, complaint):
    home.write_text("a file")
    with command("--home", home, "capture", "--source", source) as process:
        (line,) = process.communicate()[1].splitlines()
    assert complaint in line
    assert process.returncode == 1
