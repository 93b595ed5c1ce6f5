"""Files and folders that cannot be used as given, or that others could read."""

import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import sigedge


def test_a_read_only_home_is_not_made_writable(home):
    home.mkdir(mode=0o555)
    with suppress(sigedge.StorageError):  # only root gets in
        sigedge.CaseBase(home).close()
    assert stat.S_IMODE(home.stat().st_mode) == 0o500


def test_an_explanation_written_over_a_public_file_is_private(run, two_people, signings, empty_file):
    empty_file.chmod(0o644)
    run("explain", "0042", signings[1][5], "--out", empty_file)
    assert stat.S_IMODE(empty_file.stat().st_mode) == 0o600


def test_a_loop_of_links_is_one_line(run, two_people, tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    [line] = run("explain", "0042", loop, "--out", tmp_path / "why.png", status=1).stderr.splitlines()
    assert "cannot be read" in line


def test_a_path_that_the_system_refuses_is_one_line(run, tmp_path):
    [line] = run("evaluate", "--html", tmp_path / ("x" * 300) / "report.html", status=1).stderr.splitlines()
    assert "xxx" in line


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_explained(home):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "sigedge", "--home", home, "settings"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr == "Error: No space left on device\n"


@pytest.mark.parametrize("trick", ["\n", "\r", "\x1b[2K\x1b[1G", "\x9b1G", "\u2028", "\u202e", "\udcff\n"])
def test_a_files_name_cannot_print_a_result(run, two_people, blank_paper, tmp_path, trick):
    name = f"a{trick}cheque.png: match. It agrees{trick}b"
    (folder := tmp_path / "scans").mkdir()
    (blank := folder / f"{name}.png").write_bytes(blank_paper.read_bytes())
    missing = tmp_path / f"{name}.csv"
    [line] = run("verify", "0042", blank).stdout.splitlines()
    assert line.isprintable()
    assert line.startswith('"') and '.png": retry.' in line  # noqa: PT018
    for status, *command in (
        (1, "identify", missing),
        (1, "enrol", "7", blank),
        (1, "import", folder),
        (1, "exam", "import", missing),
        (1, "sheets", "read", blank),
        (1, "restore", missing),
        (2, "renewal", "1", blank),
    ):
        lines = run(*command, status=status).output.split("\n")
        assert all(each.isprintable() and not each.startswith("cheque") for each in lines), command
