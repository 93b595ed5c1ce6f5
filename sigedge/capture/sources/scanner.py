"""A flatbed or a feeder: find it, choose its settings from what it offers, and read its pages."""

import re
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeAlias

from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.sources import scanimage
from sigedge.capture.sources.files import decode_rgb
from sigedge.capture.status import CaptureError, Kind
from sigedge.language import public

DPI = 200
EMPTY_FEEDER_SECONDS = 0.5
STACK_SECONDS = 30.0  # how long a feeder is kept open for the next sheet while nobody wants one
USB_DEVICES = Path("/dev/bus/usb")
IPP_USB_STATE = Path("/var/ipp-usb/dev")
_LONGEST_HEADER = 64  # bytes
_FED_WIDTH, _FED_LENGTH = 216, 356  # millimetres: A4, Letter and Legal. Some feeders offer five metres
_GLASS = "flatbed|platen|document table|^normal$|^fb$"
_FEEDER = "^(?!.*(duplex|back)).*(adf|feeder)"

_Choices: TypeAlias = dict[str, str]  # as scanimage lists them, such as "Gray|Color" or "0..216mm"


class Scanner(Source):
    patience = scanimage.SCAN_SECONDS + 2 * scanimage.QUESTION_SECONDS  # it notices a hang sooner by itself

    def __init__(
        self, device: str | None = None, *, feeder: bool = False, options: Sequence[str] = ()
    ) -> None:
        """With no `device`, the first that is found: a USB scanner's name changes when it is replugged."""
        self._on_usb = _usb_devices()
        if not (device := device or first_scanner()):
            raise CaptureError(scanimage.NOT_FOUND)
        self._device = device
        self.kind, source = _paper_source(_values(self._choices().get("--source", "")), feeder)
        self._options = self._settings(source, options)
        self._batch: scanimage.ScanBatch | None = None
        self._last_read = time.monotonic()

    def read(self) -> Pixels | None:
        if not (file := self._batch.next_page() if self._batch else b""):  # a new stack needs a new batch
            self.close()
            self._batch = scanimage.ScanBatch(self._device, self._options)
            file = self._batch.next_page()
        self._last_read, has_pixels = time.monotonic(), len(file) > _LONGEST_HEADER
        if self.kind == Kind.FLATBED or not has_pixels:
            self.close()
        if has_pixels:
            return decode_rgb(file)
        time.sleep(EMPTY_FEEDER_SECONDS)
        return None

    def idle(self) -> None:
        """A capture would wait behind a question to SANE, so one is put only after an unplugging."""
        if time.monotonic() - self._last_read > STACK_SECONDS:
            self.close()
        if not self._batch:
            before, self._on_usb = self._on_usb, _usb_devices()
            if before - self._on_usb:
                self._choices()

    def close(self) -> None:
        batch, self._batch = self._batch, None
        if batch:
            batch.close()

    def _settings(self, source: str | None, overrides: Sequence[str]) -> list[str]:
        """In three steps, because the source changes the modes and the page's size changes the area."""
        settings = [f"--source={source}"] if source else []
        offered = self._choices(*settings, *overrides)
        settings += _flags(
            {
                "--mode": _first(_values(offered.get("--mode", "")), "colou?r", "gr[ae]y"),
                "--resolution": _resolution(offered.get("--resolution", "")),
            }
        )
        if self.kind == Kind.FEEDER and (
            page := _largest(offered, "--page-width", "--page-height", self.kind)
        ):
            settings += page
            offered = self._choices(*settings, *overrides)
        return [*settings, *_largest(offered, "-x", "-y", self.kind), *overrides]

    def _choices(self, *settings: str) -> _Choices:
        """Of each option that can be set."""
        listing = scanimage.ask("-d", self._device, *settings, "--all-options")
        options = re.findall(r"^ +(-[\w-]+) (.+?)(?: \(in steps.*?\))? \[(.*)\]$", listing, re.MULTILINE)
        return {name: values for name, values, now in options if not re.search("inactive|read-only", now)}


def first_scanner() -> str | None:
    """A driverless one first: while ipp-usb holds a device, its own back end cannot open it."""
    return _driverless_scanner() or next(
        iter(scanimage.ask("--formatted-device-list=%d%n").splitlines()), None
    )


def _driverless_scanner() -> str | None:
    """ipp-usb notes the loopback port of each device that it has served, so nothing need be searched for."""
    from http.client import HTTPConnection, HTTPException  # slow to load

    for state in sorted(IPP_USB_STATE.glob("*.state")):
        with suppress(OSError, HTTPException):
            if port := re.search(
                r"^http-port *= *(\d{1,5})$", state.read_text(errors="replace"), re.MULTILINE
            ):
                with closing(HTTPConnection("localhost", int(port[1]), timeout=3)) as connection:
                    connection.request("GET", "/eSCL/ScannerCapabilities")
                    if connection.getresponse().status == 200:
                        return f"airscan:escl:USB:http://localhost:{port[1]}/eSCL"
    return None


def _usb_devices() -> set[Path]:
    """A device gets a new number each time it is plugged in."""
    return set(USB_DEVICES.glob("*/*"))


def _paper_source(sources: list[str], wants_feeder: bool) -> tuple[Kind, str | None]:
    glass, feeder = _first(sources, _GLASS), _first(sources, _FEEDER)
    if wants_feeder and sources and not feeder:
        raise CaptureError(public("This scanner has no feeder."))
    return (Kind.FEEDER, feeder) if wants_feeder or (feeder and not glass) else (Kind.FLATBED, glass)


def _values(choices: str) -> list[str]:
    return [value for value in choices.split("|") if value]


def _first(values: list[str], *patterns: str) -> str | None:
    return next((value for pattern in patterns for value in values if re.search(pattern, value, re.I)), None)


def _resolution(choices: str) -> str | None:
    """The lowest on offer that reaches DPI, or else the highest."""
    offered = [int(value) for value in _values(choices.removesuffix("dpi")) if value.isdigit()]
    for lowest, highest in re.findall(r"(\d+)\.\.(\d+)", choices):
        offered.append(min(max(DPI, int(lowest)), int(highest)))
    return str(min((dpi for dpi in offered if dpi >= DPI), default=max(offered))) if offered else None


def _largest(offered: _Choices, width: str, height: str, kind: Kind) -> list[str]:
    """All of the glass, or the largest usual sheet. A back end's default is often much less."""
    sizes: dict[str, str | None] = {}
    for name, most_fed in ((width, _FED_WIDTH), (height, _FED_LENGTH)):
        if found := re.search(r"\.\.([\d.]+)(mm)?", offered.get(name, "")):
            is_limited = kind == Kind.FEEDER and found[2] and float(found[1]) > most_fed
            sizes[name] = str(most_fed) if is_limited else found[1]
    return _flags(sizes)


def _flags(settings: dict[str, str | None]) -> list[str]:
    return [
        f"{name}{'=' if name.startswith('--') else ''}{value}" for name, value in settings.items() if value
    ]
