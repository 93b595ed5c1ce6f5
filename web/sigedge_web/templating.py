"""What every template can call."""

from datetime import datetime

from flask import Flask

from sigedge.appliance.service import is_appliance
from sigedge.folders import PICTURE_SUFFIXES
from sigedge.jobs import JOB_NAMES
from sigedge.language import _, written_day
from sigedge.results import Grade
from sigedge.roles import Permission
from sigedge.sync.service import policy_warning
from sigedge_web import access, files, home, language, menu
from sigedge_web.state import case_base, kiosk


def furnish(app: Flask) -> None:
    language.translate(app)
    app.jinja_env.globals.update(
        signed_in=access.signed_in,
        Permission=Permission,
        Grade=Grade,
        is_staff_display=access.is_staff_display,
        menu_items=menu.items,
        calls=home.calls,
        sticks=lambda: [stick.name for stick in kiosk().sticks()],
        on_sticks=files.on_sticks,
        is_appliance=is_appliance,
        policy_warning=lambda: policy_warning(case_base()),
        job_names=lambda: {job: _(name) for job, name in JOB_NAMES.items()},
        picture_endings=",".join(sorted(PICTURE_SUFFIXES)),
    )
    app.jinja_env.filters.update(day=day, time=time, moment=moment, recently=recently)
    app.add_template_filter(lambda labels: {label: label for label in labels}, "as_options")


def day(when: datetime) -> str:
    return written_day(when.astimezone() if isinstance(when, datetime) else when)


def time(when: datetime) -> str:
    return f"{when.astimezone():%H:%M}"


def moment(when: datetime) -> str:
    return f"{day(when)}, {time(when)}"


def recently(when: datetime) -> str:
    return time(when) if when.astimezone().date() == datetime.now().date() else moment(when)
