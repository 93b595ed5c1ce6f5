import io
import json
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sigedge.appliance import clock, root_helper, upgrade
from sigedge.appliance.root_helper import ask_root
from sigedge.appliance.service import set_system_clock
from sigedge.errors import ApplianceError

KEY = "RW" + "A" * 54


@pytest.mark.parametrize(
    "line",
    [
        "",
        "[]",
        "[" * 8000,
        '{"action": "answer", "arguments": {}}',
        '{"action": ["unlock"], "arguments": {}}',
        '{"action": "unlock", "arguments": {}}',
        '{"action": "unlock", "arguments": {"passphrase": 7}}',
        '{"action": "unlock", "arguments": {"passphrase": "\\ud800"}}',
        '{"action": "prepare_upgrade", "arguments": {"package": "\\u0000"}}',
    ],
    ids=lambda line: line[:60],
)
def test_nonsense_is_refused(line):
    root_helper.answer(io.StringIO(line), answers := io.StringIO())
    assert "does not understand" in json.loads(answers.getvalue())["error"]


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("prepare_upgrade", {"package": "../elsewhere.deb"}, "must be on a stick"),
        ("replace_key_stick", {"passphrase": "any", "stick": ".."}, "no longer plugged in"),
        ("set_time_zone", {"zone": "../../secret"}, "from the list"),
        ("trust_key", {"passphrase": "a guess", "key": KEY}, "not this box's passphrase"),
    ],
)
def test_the_kiosk_is_not_trusted(running_root_helper, volume, action, arguments, cause):
    with pytest.raises(ApplianceError, match=cause):
        ask_root(action, **arguments)
    assert upgrade.trusted_key() is None


def test_the_clock_is_set_to_the_moment_given(running_root_helper, monkeypatch):
    set_to = []
    monkeypatch.setattr(time, "clock_settime", lambda _, seconds: set_to.append(seconds))
    monkeypatch.setattr(clock, "_BATTERY_CLOCK", Path("/nowhere"))
    set_system_clock(moment := datetime(2031, 5, 4, 9, 30, tzinfo=UTC))
    with pytest.raises(ApplianceError, match="the year must be"):
        set_system_clock(moment.replace(year=1970))
    assert set_to == [moment.timestamp()]


def test_an_ordinary_computer_keeps_its_clock():
    with pytest.raises(ApplianceError, match="not a sigedge box"):
        set_system_clock(datetime.now(UTC))
