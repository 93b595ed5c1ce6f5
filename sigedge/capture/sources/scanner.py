"""A flatbed or a feeder, through SANE's `scanimage`, which can hang and whose failures are put into words."""

import os
import re
import selectors
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.sources.files import decode_rgb
from sigedge.capture.status import CaptureError, Kind
from sigedge.language import public

DPI = 200
ROLL_CALL_SECONDS = 3.0
EMPTY_FEEDER_SECONDS = 0.5
_LONGEST_HEADER = 64  # bytes

QUESTION_SECONDS = 10.0
SILENCE_SECONDS = 20.0  # a lamp may warm up for this long before the first line comes
SCAN_SECONDS = 120.0
_MOST_BYTES = 120_000_000  # A4 in colour at 600 dpi
_NO_PAPER = 7
_FAULTS = {
    3: public("The scanner is in use by another program."),
    4: public("The scanner has been unplugged, or refuses its settings."),
    6: public("The scanner is jammed. Clear the paper path."),
    8: public("The scanner's cover is open. Close it."),
    11: public("This user is not allowed to use the scanner."),
}
_OFFLINE_SETTINGS = f"{Path(__file__).with_name('sane.d')}:/etc/sane.d"


class Scanner(Source):
    patience = SCAN_SECONDS + 2 * QUESTION_SECONDS  # it notices a hang sooner by itself

    def __init__(
        self, device: str | None = None, *, feeder: bool = False, options: Sequence[str] = ()
    ) -> None:
        """With no `device`, the first that SANE finds: a USB scanner's name changes when it is replugged."""
        found = [name for name in find_scanners() if device in (None, name)]
        if not found:
            raise CaptureError(public("No scanner was found. Check that it is plugged in and switched on."))
        self._device, self._last_seen = found[0], time.monotonic()
        offered = _choices(self._device)
        self.kind, source = _paper_source(offered.get("source", []), feeder)
        settings = {  # the source comes first, because it changes what the others allow
            "source": source,
            "mode": _first(offered.get("mode", []), "colou?r", "gr[ae]y"),
            "resolution": _resolution(offered.get("resolution", [])),
        }
        self._options = [*(f"--{name}={value}" for name, value in settings.items() if value), *options]

    def read(self) -> Pixels | None:
        file = _scan(self._device, self._options)
        if len(file) > _LONGEST_HEADER:
            return decode_rgb(file)
        time.sleep(EMPTY_FEEDER_SECONDS)
        return None

    def idle(self) -> None:
        if time.monotonic() - self._last_seen > ROLL_CALL_SECONDS:
            if self._device not in find_scanners():
                raise CaptureError(public("The scanner has been unplugged or switched off."))
            self._last_seen = time.monotonic()


def _paper_source(sources: list[str], wants_feeder: bool) -> tuple[Kind, str | None]:
    glass, feeder = _first(sources, "flatbed"), _first(sources, "^(?!.*(duplex|back)).*(adf|feeder)")
    if wants_feeder and sources and not feeder:
        raise CaptureError(public("This scanner has no feeder."))
    return (Kind.FEEDER, feeder) if wants_feeder or (feeder and not glass) else (Kind.FLATBED, glass)


def _first(values: list[str], *patterns: str) -> str | None:
    return next((value for pattern in patterns for value in values if re.search(pattern, value, re.I)), None)


def _resolution(values: list[str]) -> str | None:
    """The lowest on offer that reaches DPI, or else the highest."""
    offered = [int(value) for value in values if value.isdigit()]
    for lowest, highest in re.findall(r"(\d+)\.\.(\d+)", " ".join(values)):
        offered.append(min(max(DPI, int(lowest)), int(highest)))
    return str(min((dpi for dpi in offered if dpi >= DPI), default=max(offered))) if offered else None


def find_scanners() -> list[str]:
    return _run(["--formatted-device-list=%d%n"], QUESTION_SECONDS).decode(errors="replace").splitlines()


def _choices(device: str) -> dict[str, list[str]]:
    """The values of each option that can be set. A range, such as `50..1200`, is one value."""
    listing = _run(["-d", device, "--all-options"], QUESTION_SECONDS).decode(errors="replace")
    options = re.findall(r"^ +--([\w-]+) (.+?)(?:dpi)?(?: \(in steps.*?\))? \[(.*)\]$", listing, re.MULTILINE)
    return {
        name: [value for value in values.split("|") if value]
        for name, values, setting in options
        if not setting.endswith(("inactive", "read-only"))
    }


def _scan(device: str, options: list[str]) -> bytes:
    """A PNM file. It is empty, or has no pixels, where there was no paper."""
    return _run(["-d", device, "--format=pnm", "--progress", *options], SCAN_SECONDS)


def _run(arguments: list[str], seconds: float) -> bytes:
    try:
        process = subprocess.Popen(
            ["scanimage", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"SANE_CONFIG_DIR": _OFFLINE_SETTINGS, **os.environ, "LC_ALL": "C"},
        )
    except FileNotFoundError as error:
        raise CaptureError(
            public("The scanner's program, scanimage (sane-utils), is not installed.")
        ) from error
    with process:
        try:
            output, remarks = _listen(process, time.monotonic() + seconds)
            status = process.wait(QUESTION_SECONDS)
        except (TimeoutError, subprocess.TimeoutExpired) as error:
            raise CaptureError(public("The scanner is not responding. Switch it off and on.")) from error
        finally:
            _end(process)
    if status not in (0, _NO_PAPER):
        last_remark = b"".join(remarks.splitlines()[-1:]).decode(errors="replace")
        raise CaptureError(_FAULTS.get(status, public("The scanner failed. Check its cable."))) from OSError(
            last_remark
        )
    return b"" if status else output


def _listen(process: subprocess.Popen[bytes], deadline: float) -> tuple[bytes, bytes]:
    """All of stdout and stderr. A scan may be slow, but one that falls silent has hung."""
    output, remarks = bytearray(), bytearray()
    with selectors.DefaultSelector() as pipes:
        for pipe, heard in ((process.stdout, output), (process.stderr, remarks)):
            assert pipe
            pipes.register(pipe, selectors.EVENT_READ, heard)
        while pipes.get_map():
            seconds = min(SILENCE_SECONDS, deadline - time.monotonic())
            if seconds < 0 or not (ready := pipes.select(seconds)):
                raise TimeoutError
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    pipes.unregister(key.fileobj)
            if len(output) > _MOST_BYTES:
                raise CaptureError(public("The scan is too large. Lower the scanner's resolution."))
    return bytes(output), bytes(remarks)


def _end(process: subprocess.Popen[bytes]) -> None:
    """Gently first, so that the scanner can park its head."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
    process.kill()
