"""Run inside the guest, as the service user, on the installed product: `inside.py JOB [ARGUMENT...]`."""

import html
import itertools
import json
import os
import re
import sys
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

KIOSK = "http://127.0.0.1:8000"
PASSWORD = "the trial's password"
PASSPHRASE = "trialpassphrase"
_browser = build_opener(HTTPCookieProcessor())


def gate(action: str, *fields: str) -> None:
    token = json.loads(_fetch("/gate"))["token"]
    print(_post(f"/gate/{action}", token, *fields))


def admin(*steps: str) -> None:
    """Sign in, as the first admin if there is none. Each step is a path and its fields, joined by |."""
    page = _fetch("/staff/sign-in")
    token = re.findall(r'name="csrf-token" content="(.+?)"', page)[0]
    if "/staff/box/claim" in page:
        page = _post("/staff/box/claim", token, f"passphrase={PASSPHRASE}")
    door = "/staff/first-admin" if "password_again" in page else "/staff/sign-in"
    _post(door, token, "name=admin1", f"password={PASSWORD}", f"password_again={PASSWORD}")
    page = _fetch("/staff/box")
    for path, *fields in (step.split("|") for step in steps):
        shown = [f"shown={html.unescape(each)}" for each in re.findall(r'name="shown" value="(.*?)"', page)]
        page = _post(path, token, *shown[:1], *fields)
        print(" ".join(re.sub(r"<[^>]*>", " ", page).split()))


def enrol_for_ever(prefix: str) -> None:
    from sigedge import CaseBase
    from sigedge.synthetic import Writer

    signature = Writer(1).sign(0)
    with CaseBase(os.environ["SIGEDGE_HOME"]) as base:
        for number in itertools.count():
            base.enrol(f"{prefix}-{number}", [signature], name="Synthetic writer in the trial")
            print(f"enrolled {prefix}-{number}.", flush=True)
            base.set_note(f"{prefix}-{number}", "written while the power may go")


def set_clock(moment: str) -> None:
    from datetime import datetime

    from sigedge.appliance.service import set_system_clock

    set_system_clock(datetime.fromisoformat(moment))


def _post(path: str, token: str, *fields: str) -> str:
    form = urlencode(dict(field.split("=", 1) for field in fields)).encode()
    return _fetch(path, form, {"X-CSRFToken": token})


def _fetch(path: str, form: bytes | None = None, headers: dict[str, str] | None = None) -> str:
    try:
        return str(_browser.open(Request(KIOSK + path, form, headers or {})).read().decode())
    except HTTPError as refusal:
        return refusal.read().decode()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
