"""All that the kiosk may have root do. systemd starts one helper for each request, a line of JSON.

The caller is not trusted: whatever changes who can unlock or upgrade the box needs the passphrase.
"""

import inspect
import json
import os
import socket
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TextIO

from sigedge import files
from sigedge.appliance import clock, luks, paths, sticks, upgrade, volume
from sigedge.appliance.programs import run
from sigedge.errors import ApplianceError, SigedgeError

_LONGEST_REQUEST = 8192
_ROTATIONS = ("auto", "normal", "90", "180", "270")
_ANSWER_SECONDS = 1800  # unpacking an upgrade on a slow card takes minutes
_actions: dict[str, Callable[..., str | None]] = {}


def is_appliance() -> bool:
    """The units name the helper's socket. Anywhere else, sigedge is an ordinary program."""
    return "SIGEDGE_KEEPER" in os.environ


def ask_root(action: str, **arguments: str) -> str:
    if not is_appliance():
        raise ApplianceError("this computer is not a sigedge box: use its own settings")
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_ANSWER_SECONDS)
            connection.connect(os.environ["SIGEDGE_KEEPER"])
            connection.sendall(json.dumps({"action": action, "arguments": arguments}).encode() + b"\n")
            with connection.makefile("rb") as stream:
                answer = json.loads(stream.readline())
    except (OSError, ValueError) as error:
        raise ApplianceError("the box's system service did not answer: switch it off and on") from error
    if "error" in answer:
        raise ApplianceError(answer["error"])
    return str(answer["result"])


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
    luks.replace_key_stick(volume.existing(), passphrase, chosen := _stick(stick))
    if chosen:
        sticks.attach_again(chosen)


@_offered
def trust_key(passphrase: str, key: str) -> None:
    luks.check(volume.existing(), passphrase)
    upgrade.trust(key)


@_offered
def prepare_upgrade(package: str) -> str:
    if not (file := Path(package).resolve()).is_relative_to(paths.STICKS):
        raise ApplianceError("an upgrade must be on a stick")
    return upgrade.prepare(file)


@_offered
def start_upgrade() -> None:
    run("systemctl", "start", "--no-block", upgrade.UNIT)


@_offered
def set_time_zone(zone: str) -> None:
    files.write(paths.TIME_ZONE, clock.checked_zone(zone).encode(), files.READABLE)
    clock.apply_zone(zone)


@_offered
def set_rotation(rotation: str) -> None:
    if rotation not in _ROTATIONS:
        raise ApplianceError("choose a rotation from the list")
    files.write(paths.SCREEN_ROTATION, rotation.encode(), files.READABLE)


@_offered
def set_clock(moment: str) -> None:
    try:
        parsed = datetime.fromisoformat(moment)
    except ValueError as error:
        raise ApplianceError("that is not a date and time") from error
    clock.set_time(parsed)


@_offered
def restart_camera() -> None:
    run("systemctl", "restart", "--no-block", "sigedge-capture.service")


@_offered
def restart() -> None:
    run("systemctl", "reboot", "--no-block")


@_offered
def switch_off() -> None:
    run("systemctl", "poweroff", "--no-block")


def _stick(name: str) -> Path | None:
    if name and not any(found.name == name and found.is_mount() for found in paths.STICKS.iterdir()):
        raise ApplianceError("that stick is no longer plugged in")
    return paths.STICKS / name if name else None
