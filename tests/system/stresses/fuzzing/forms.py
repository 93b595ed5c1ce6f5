"""Every field and file of every form, and every part of an address, with odd values in turn."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch
from urllib.parse import quote

from sigedge import CaseBase
from sigedge.backup import local
from sigedge.capture.client import CaptureClient
from sigedge.jobs import set_job
from sigedge.staff import passwords
from sigedge.staff.accounts import Accounts
from sigedge.staff.roles import Role, Staff
from sigedge.store.database import LEDGER
from sigedge.synthetic import Writer
from sigedge_web import create_app
from sigedge_web.demo.jobs import CONTENT
from support.pages import Form
from system.stresses.fuzzing import odd, tables
from system.stresses.fuzzing.admin import KEY, PASSWORD, Admin, sensible_file, table_for
from system.stresses.fuzzing.beginnings import BEGINNINGS
from system.stresses.fuzzing.harness import Case


def cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    """`rounds` is the number of odd values for each field. What one form does is undone before the next."""
    with (
        patch.dict(os.environ),
        patch.object(passwords, "METHOD", "scrypt:128:8:1"),
        CaseBase(home := folder / "home", actor="kiosk") as base,
    ):
        os.environ.pop("SIGEDGE_KEEPER", None)  # on a box, forms would reach its clock and its power
        _furnish(base)
        (stick := folder / "STICK").mkdir()
        app = create_app(base, CaptureClient(home), sticks=lambda: [stick])
        app.testing = True
        admin = Admin(app)
        for job, steps, unlinked in BEGINNINGS:
            with base.changing() as changes:
                set_job(changes, job)
            here = (page := admin.begin(steps)).request.path
            forms = [
                *admin.new_forms(page),
                *(replace(each, action=each.action.format(here)) for each in unlinked),
            ]
            before = shutil.copyfile(local.take(home), folder / "before.sqlite")
            for form in forms:
                for given, spoilt, file in _spoilt(form, chance, rounds):
                    yield (form.action, given), partial(admin.try_out, spoilt, file)
                if form.method == "post":
                    (home / LEDGER).write_bytes(b"")  # or an erasure would outlast the recovery
                    local.recover(home, before)
                    admin.begin([step for step in steps if "/fleet" not in step.action])


def _furnish(base: CaseBase) -> None:
    for name in ("admin1", "admin2"):
        Accounts(base).add(name, Role.ADMIN, PASSWORD, Staff("fuzz", Role.ADMIN))
    for seed in (1, 2):
        base.enrol(f"{seed:04}", [Writer(seed).sign(0)], f"Synthetic writer {seed}")
    for content in CONTENT.values():
        content.prepare(base)


def _spoilt(
    form: Form, chance: Random, rounds: int
) -> Iterator[tuple[object, Form, tuple[bytes, str] | None]]:
    """What is odd, the form, and any file in place of the sensible one."""
    for name, sensible in form.fields.items():
        for value in _odd_values(sensible, chance, rounds):
            yield {name: value}, replace(form, fields=form.fields | {name: value}), None
    for value in _odd_values("0" * 32, chance, rounds if KEY.search(form.action) else 0):
        yield value, replace(form, action=KEY.sub(quote(value, safe=""), form.action, 1)), None
    for value in _odd_values("table.csv", chance, rounds if form.files else 0):
        content, name = sensible_file(form)
        spoilt = tables.odd_csv(kind, chance) if (kind := table_for(form)) else odd.content(content, chance)
        name = chance.choice([name, name, "".join(filter(str.isprintable, value))[:255]])
        yield (name, spoilt), form, (spoilt, name)


def _odd_values(sensible: str, chance: Random, count: int) -> list[str]:
    mixed = max(count // 5, count - len(odd.TEXTS))
    return chance.sample(odd.TEXTS, count - mixed) + [odd.text(sensible, chance) for _ in range(mixed)]
