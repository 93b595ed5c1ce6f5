"""All that the kiosk may have root do. systemd starts one keeper for each request.

The caller is not trusted: whatever changes who can unlock or upgrade the box needs the passphrase.
"""

import inspect
import json
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TextIO

from sigedge import files
from sigedge.appliance import key_stick, luks, places, sticks, time_zone, trust, upgrade, volume
from sigedge.appliance.errors import ApplianceError
from sigedge.appliance.programs import run
from sigedge.errors import SigedgeError

_LONGEST_REQUEST = 8192
_BATTERY_CLOCK = Path("/dev/rtc0")
_YEARS = range(2025, 2100)
_actions: dict[str, Callable[..., str | None]] = {}


def answer(requests: TextIO, answers: TextIO) -> None:
    try:
        reply = {"result": _understood(requests.readline(_LONGEST_REQUEST))() or ""}
    except SigedgeError as error:
        reply = {"error": str(error)}
    except OSError as error:
        reply = {"error": f"{Path(error.filename or 'the box').name}: {error.strerror}"}
    print(json.dumps(reply), file=answers, flush=True)


def _understood(line: str) -> Callable[[], str | None]:
    try:
        request = json.loads(line)
        action, arguments = _actions[request["action"]], request["arguments"]
        inspect.signature(action).bind(**arguments)
        if b"\0" in "".join(arguments.values()).encode():
            raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ApplianceError("the box's system service does not understand the request") from error
    return lambda: action(**arguments)


def _offered(action: Callable[..., str | None]) -> Callable[..., str | None]:
    _actions[action.__name__] = action
    return action


@_offered
def volume_state() -> str:
    return volume.state()


@_offered
def set_up(passphrase: str, zone: str, stick: str) -> None:
    volume.set_up(passphrase, zone, chosen := _stick(stick))
    if chosen:
        sticks.attach_again(chosen)


@_offered
def unlock(passphrase: str) -> None:
    volume.unlock(passphrase)


@_offered
def check_passphrase(passphrase: str) -> None:
    luks.check(volume.existing(), passphrase)


@_offered
def change_passphrase(passphrase: str, new: str) -> None:
    luks.change_passphrase(volume.existing(), passphrase, new)


@_offered
def replace_key_stick(passphrase: str, stick: str) -> None:
    key_stick.replace(volume.existing(), passphrase, chosen := _stick(stick))
    if chosen:
        sticks.attach_again(chosen)


@_offered
def trust_key(passphrase: str, key: str) -> None:
    luks.check(volume.existing(), passphrase)
    trust.trust(key)


@_offered
def prepare_upgrade(package: str) -> str:
    if not (file := Path(package).resolve()).is_relative_to(places.STICKS):
        raise ApplianceError("an upgrade must be on a stick")
    return upgrade.prepare(file)


@_offered
def start_upgrade() -> None:
    run("systemctl", "start", "--no-block", upgrade.UNIT)


@_offered
def set_time_zone(zone: str) -> None:
    files.write(places.TIME_ZONE, time_zone.checked(zone).encode(), files.READABLE)
    time_zone.apply(zone)


@_offered
def set_clock(moment: str) -> None:
    try:
        parsed = datetime.fromisoformat(moment)
    except ValueError as error:
        raise ApplianceError("that is not a date and time") from error
    if parsed.year not in _YEARS:
        raise ApplianceError(f"the year must be from {_YEARS[0]} to {_YEARS[-1]}")
    time.clock_settime(time.CLOCK_REALTIME, parsed.timestamp())
    if _BATTERY_CLOCK.exists():
        run("hwclock", "--systohc", "--utc", "--noadjfile")


@_offered
def restart() -> None:
    run("systemctl", "reboot", "--no-block")


@_offered
def switch_off() -> None:
    run("systemctl", "poweroff", "--no-block")


def _stick(name: str) -> Path | None:
    if name and not any(found.name == name and found.is_mount() for found in places.STICKS.iterdir()):
        raise ApplianceError("that stick is no longer plugged in")
    return places.STICKS / name if name else None
