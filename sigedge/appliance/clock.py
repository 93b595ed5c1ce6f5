"""The system's clock and time zone. The zone is kept on the volume, because /etc forgets at every start."""

import time
import zoneinfo
from datetime import datetime
from pathlib import Path

from sigedge.appliance.programs import run
from sigedge.errors import ApplianceError
from sigedge.language import _

_BATTERY_CLOCK = Path("/dev/rtc0")
_YEARS = range(2025, 2100)
_ZONES, _LOCAL_TIME = Path("/usr/share/zoneinfo"), Path("/etc/localtime")
_REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


def zones() -> list[str]:
    return ["UTC", *sorted(zone for zone in zoneinfo.available_timezones() if zone.startswith(_REGIONS))]


def checked_zone(zone: str) -> str:
    if zone not in zones():
        raise ApplianceError("choose a time zone from the list")
    return zone


def current_zone() -> str:
    return str(_LOCAL_TIME.readlink()).rpartition("zoneinfo/")[2] if _LOCAL_TIME.is_symlink() else "UTC"


def apply_zone(zone: str) -> None:
    _LOCAL_TIME.unlink(missing_ok=True)
    _LOCAL_TIME.symlink_to(_ZONES / zone)


def set_time(moment: datetime) -> None:
    if moment.year not in _YEARS:
        raise ApplianceError(
            _("the year must be from %(years)s to %(years2)s", years=_YEARS[0], years2=_YEARS[-1])
        )
    time.clock_settime(time.CLOCK_REALTIME, moment.timestamp())
    if _BATTERY_CLOCK.exists():
        run("hwclock", "--systohc", "--utc", "--noadjfile")
