"""Every field and file of every form, and every part of an address, with odd values in turn."""

import itertools
import shutil
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from hypothesis import given, settings

from sigedge.backup import local
from sigedge.store.database import LEDGER
from sigedge.synthetic import Writer
from sigedge_web.demo.jobs import CONTENT
from support import odd
from support.client import PASSWORD
from support.crawling import KEY, SENSIBLE, Admin, post, sensible_file, table_for

_CLOCK = {"year": "2031", "month": "6", "day": "1", "hour": "9", "minute": "0"}
_SECOND = {"second_name": "admin2", "second_password": PASSWORD}
# The ways to what no link reaches: a job, the forms sent first, and those that only rarer states show.
# {} is the address that the first forms have led to, and {1} the one above it.
BEGINNINGS = [
    (
        "general",
        [],
        [
            post("/check", person_id=""),
            post("/staff/sign-in", name="admin2", password=PASSWORD),
            post("/staff/people/renewal", years="3"),
            post("/staff/status/clock", **_CLOCK),
            post("/staff/status/capture", "picture"),
            post("/staff/backup/restore", backup_on_stick="stick/", its_passphrase="", replace="on"),
        ],
    ),
    (
        "general",
        [post("/staff/check", "picture", person_id="0002")],
        [post("{}/again", person_id="0001")],
    ),
    (
        "general",
        [post("/staff/enrol", person_id="new")],
        [post("{1}/consent", consent="in_person")],
    ),
    (
        "general",
        [post("/staff/fleet/create")],
        [
            post("/staff/fleet/revoke", code="ABCD", last="1"),
            post("/staff/fleet/approve", stick="stick", code="ABCD"),
        ],
    ),
    ("exams", [], []),
    ("exams", [post("/staff/sittings/import", "list")], []),
    ("counter", [], []),
    (
        "counter",
        [post("/staff/counter/slips", unsigned="on", **SENSIBLE)],
        [
            post("{}/pass", reason="because", flag="", **_SECOND),
            post("{}/vouch", person_id="0001", means="because", **_SECOND),
        ],
    ),
    ("counter", [post("/staff/counter/accounts/import", "file")], []),
    (
        "counter",
        [post("/staff/counter/batches", "list")],
        [post("{}", "picture"), post("/staff/counter/batches/0/pass", shown="{}")],
    ),
    ("counter", [post("/staff/counter/accounts/papers", "blank")], []),
]


def test_every_form(app, accounts, base, home, stick, sticks, run, attempt, outcomes, how_many):
    """What one form does is undone before the next."""
    sticks.append(stick)
    run("staff", "add", "admin2", "--role", "admin", typed=f"{PASSWORD}\n" * 2)
    for seed in (1, 2):
        base.enrol(f"{seed:04}", [Writer(seed).sign(0)], f"Synthetic writer {seed}")
    for content in CONTENT.values():
        content.prepare(base)
    admin, rounds = Admin(app), how_many(quick=1, long=25)
    supply = _Supply(200 * rounds)
    for job, steps, unlinked in BEGINNINGS[: how_many(quick=-1, long=None)]:  # a blank is slow to take in
        run("settings", "job", job)
        here = (page := admin.begin(steps)).request.path
        forms = [
            *admin.new_forms(page),
            *(replace(each, action=each.action.format(here, here.rpartition("/")[0])) for each in unlinked),
        ]
        before = shutil.copyfile(local.take(home), home.parent / "before.sqlite")
        for form in forms:
            for spoilt, file in itertools.chain(*(supply.spoilt(form) for _ in range(rounds))):
                try:
                    attempt(partial(admin.try_out, spoilt, file))
                except Exception as error:
                    error.add_note(f"It was given {spoilt!a:.1000} and {file!a:.300}")
                    raise
            if form.method == "post":
                (home / LEDGER).write_bytes(b"")  # or an erasure would outlast the recovery
                local.recover(home, before)
                admin.begin([step for step in steps if "/fleet" not in step.action])
    assert outcomes["taken"]


class _Supply:
    """Odd values, drawn beforehand, as the forms are found on the way and each field must have a turn."""

    def __init__(self, count):
        self._texts, self._bytes = (
            self._drawn(odd.text_edits, count),
            self._drawn(odd.byte_edits, count // 10),
        )
        self._tables = {kind: self._drawn(odd.csv_file(kind), count // 10) for kind in odd.TABLES}

    def spoilt(self, form):
        """The form with one odd part after another, each with any file in place of the sensible one."""
        for name, sensible in form.fields.items():
            yield replace(form, fields=form.fields | {name: self._text(sensible)}), None
        if KEY.search(form.action):
            yield replace(form, action=KEY.sub(quote(self._text("0" * 32), safe=""), form.action, 1)), None
        if form.files:
            (content, name), kind = sensible_file(form), table_for(form)
            yield form, (next(self._tables[kind]) if kind else odd.edited(content, next(self._bytes)), name)
            yield form, (content, "".join(filter(str.isprintable, self._text(name)))[:255])

    def _text(self, good):
        return odd.edited(good, next(self._texts))

    @staticmethod
    def _drawn(strategy, count):
        examples = []

        @settings(max_examples=count)
        @given(strategy)
        def keep(example):
            examples.append(example)

        keep()
        return itertools.cycle(examples[::-1])  # the first are the plainest
