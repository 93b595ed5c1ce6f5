"""Run SANE's `scanimage`, which can hang, and put its failures into words."""

import os
import resource
import selectors
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from sigedge.capture.status import CaptureError
from sigedge.language import public

QUESTION_SECONDS = 10.0
WARMING_SECONDS = 90.0  # some lamps warm in silence for 65 s before the first line comes
SILENCE_SECONDS = 20.0  # between one line and the next
SCAN_SECONDS = 150.0
NOT_FOUND = public("No scanner was found. Check that it is plugged in and switched on.")

_MOST_BYTES = 120_000_000  # A4 in colour at 600 dpi
_IN_MEMORY = "/dev/shm"
_OFFLINE_SETTINGS = f"{Path(__file__).with_name('sane.d')}:/etc/sane.d"
_HUNG = public("The scanner is not responding. Switch it off and on.")
_NO_PAPER = (5, 7)  # some back ends call the end of a stack the end of the file
_BUSY, _INVALID, _DENIED = 3, 4, 11
_FAULTS = {
    _BUSY: public("The scanner is in use by another program."),
    _INVALID: public("The scanner is unplugged, or cannot use these settings."),
    6: public("The scanner is jammed. Clear the paper path."),
    8: public("The scanner's cover is open. Close it."),
    _DENIED: public("This user is not allowed to use the scanner."),
    -signal.SIGXFSZ: public("The scan is too large. Lower the scanner's resolution."),
}
# Every failure to open a device or set an option ends with status 1, so only SANE's words tell them apart.
_STATUS_IN_WORDS = {
    "Device busy": _BUSY,
    "Access to resource has been denied": _DENIED,
    "Invalid argument": _INVALID,
}


def ask(*arguments: str) -> str:
    """What scanimage prints about its devices or their options."""
    with _start(*arguments) as process:
        try:
            output, remarks = process.communicate(timeout=QUESTION_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise CaptureError(_HUNG) from error
        finally:
            _end(process)
    _require_success(process.returncode, remarks)
    return output.decode(errors="replace")


class ScanBatch:
    """One process that scans a page each time it is asked. Some feeders need one for a whole stack."""

    def __init__(self, device: str, options: list[str]) -> None:
        self._folder = tempfile.TemporaryDirectory(dir=_IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None)
        batch = [f"--batch={self._folder.name}/%d", "--batch-prompt", "--batch-print"]
        self._process = _start("-d", device, "--format=pnm", "--progress", *batch, *options)
        with suppress(ProcessLookupError):
            resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (_MOST_BYTES, _MOST_BYTES))

    def next_page(self) -> bytes:
        """A PNM file. It is empty, or has no pixels, where there was no paper."""
        assert self._process.stdin
        with suppress(BrokenPipeError):  # it has ended, and its last words say why
            self._process.stdin.write(b"\n")
        try:
            name, remarks = self._listen()
            if not name:
                _require_success(self._process.wait(QUESTION_SECONDS), remarks)
                return b""
        except (TimeoutError, subprocess.TimeoutExpired) as error:
            raise CaptureError(_HUNG) from error
        page = (file := Path(os.fsdecode(name))).read_bytes()
        file.unlink()
        return page

    def close(self) -> None:
        """The end of its input lets it park the scanner."""
        with self._folder, self._process as process:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=2)
            _end(process)

    def _listen(self) -> tuple[bytes, bytes]:
        """The name of the page's file, if one comes, and the remarks. A scan that falls silent has hung."""
        output, remarks, deadline = bytearray(), bytearray(), time.monotonic() + SCAN_SECONDS
        with selectors.DefaultSelector() as pipes:
            for pipe, heard in ((self._process.stdout, output), (self._process.stderr, remarks)):
                assert pipe
                pipes.register(pipe, selectors.EVENT_READ, heard)
            while pipes.get_map() and not output.endswith(b"\n"):
                silence = SILENCE_SECONDS if b"Progress:" in remarks else WARMING_SECONDS
                seconds = min(silence, deadline - time.monotonic())
                if seconds < 0 or not (ready := pipes.select(seconds)):
                    raise TimeoutError
                for key, _ in ready:
                    if chunk := os.read(key.fd, 1 << 16):
                        key.data.extend(chunk)
                    else:
                        pipes.unregister(key.fileobj)
        return bytes(output).strip(), bytes(remarks)


def _start(*arguments: str) -> subprocess.Popen[bytes]:
    pipe, settings = subprocess.PIPE, {"SANE_CONFIG_DIR": _OFFLINE_SETTINGS, **os.environ, "LC_ALL": "C"}
    try:
        return subprocess.Popen(
            ["scanimage", *arguments], 0, stdin=pipe, stdout=pipe, stderr=pipe, env=settings
        )
    except FileNotFoundError as error:
        raise CaptureError(public("The software for the scanner (sane-utils) is not installed.")) from error


def _require_success(status: int, remarks: bytes) -> None:
    if status in (0, *_NO_PAPER):
        return
    lines = remarks.decode(errors="replace").splitlines()
    last = next((line for line in reversed(lines) if line.startswith("scanimage:")), "")
    if status == 1:
        status = next((code for words, code in _STATUS_IN_WORDS.items() if words in last), status)
    fault = _FAULTS.get(status, public("The scanner failed. Check its cable."))
    raise CaptureError(NOT_FOUND if status == _INVALID and "open of device" in last else fault) from OSError(
        last
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    """Gently first, so that the scanner can park its head."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
    process.kill()
