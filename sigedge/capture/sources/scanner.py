"""A SANE scanner: a flatbed, or one with a feeder."""

import re
import time
from collections.abc import Sequence

from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.sources import scanimage
from sigedge.capture.sources.files import decode_rgb
from sigedge.capture.status import CaptureError, Kind
from sigedge.language import public

DPI = 200
ROLL_CALL_SECONDS = 3.0
EMPTY_FEEDER_SECONDS = 0.5
_LONGEST_HEADER = 64  # bytes


class Scanner(Source):
    patience = scanimage.SCAN_SECONDS + 2 * scanimage.QUESTION_SECONDS  # it notices a hang sooner by itself

    def __init__(
        self, device: str | None = None, *, feeder: bool = False, options: Sequence[str] = ()
    ) -> None:
        """With no `device`, the first that SANE finds: a USB scanner's name changes when it is replugged."""
        found = [name for name in scanimage.devices() if device in (None, name)]
        if not found:
            raise CaptureError(public("No scanner was found. Check that it is plugged in and switched on."))
        self._device, self._last_seen = found[0], time.monotonic()
        offered = scanimage.choices(self._device)
        self.kind, source = _paper_source(offered.get("source", []), feeder)
        settings = {  # the source comes first, because it changes what the others allow
            "source": source,
            "mode": _first(offered.get("mode", []), "colou?r", "gr[ae]y"),
            "resolution": _resolution(offered.get("resolution", [])),
        }
        self._options = [*(f"--{name}={value}" for name, value in settings.items() if value), *options]

    def read(self) -> Pixels | None:
        file = scanimage.scan(self._device, self._options)
        if len(file) > _LONGEST_HEADER:
            return decode_rgb(file)
        time.sleep(EMPTY_FEEDER_SECONDS)
        return None

    def idle(self) -> None:
        if time.monotonic() - self._last_seen > ROLL_CALL_SECONDS:
            if self._device not in scanimage.devices():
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
