"""Whether the device is fit for work, its daily upkeep, its clock, and its rescue.

What must work with a damaged case base takes the home folder.
"""

from sigedge.doctor.service.clock import ClockReading, clock_finding, confirm_clock, read_clock, set_clock
from sigedge.doctor.service.examining import (
    DeviceStatus,
    alarms,
    check_aim,
    damaged_pictures,
    examine,
    export_aiming_card,
    export_support_file,
    ink_found,
    last_report,
    mend,
    naming_people,
    status,
)
from sigedge.doctor.service.maintenance import (
    Maintenance,
    examine_in_background,
    maintain,
    maintain_in_background,
)
from sigedge.doctor.service.rescue import (
    keep_reserve,
    rescue_language,
    take_out_of_use,
    take_way_back,
    ways_back,
)

__all__ = [
    "ClockReading",
    "DeviceStatus",
    "Maintenance",
    "alarms",
    "check_aim",
    "clock_finding",
    "confirm_clock",
    "damaged_pictures",
    "examine",
    "examine_in_background",
    "export_aiming_card",
    "export_support_file",
    "ink_found",
    "keep_reserve",
    "last_report",
    "maintain",
    "maintain_in_background",
    "mend",
    "naming_people",
    "read_clock",
    "rescue_language",
    "set_clock",
    "status",
    "take_out_of_use",
    "take_way_back",
    "ways_back",
]
