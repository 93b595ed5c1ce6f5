"""Every field and file of every form, and every part of an address, with odd values in turn."""

import io
import itertools
import re
import shutil
from dataclasses import replace
from functools import cache, partial
from urllib.parse import parse_qsl, quote, urlsplit

from hypothesis import given, settings

from sigedge.backup import local
from sigedge.errors import InvalidInputError
from sigedge.forms.sheets import enrolment_sheets
from sigedge.imaging.decoding import encode_png
from sigedge.store.database import LEDGER
from sigedge.synthetic import Writer
from sigedge_web.demo.jobs import CONTENT
from support import odd
from support.client import PASSWORD
from support.pages import Form, Page

SENSIBLE = {  # for the fields that a page leaves empty, so that the odd one is reached
    **dict.fromkeys(("person_id", "ids-1"), "0001"),
    **dict.fromkeys(("password", "password_again", "present", "second_password"), PASSWORD),
    **dict.fromkeys(("reason", "refusal", "voiding", "means", "name"), "because"),
    **{"account": "1001", "amount": "20", "reference": "R7", "rule-1": "any one", "second_name": "admin2"},
    **{"column": "4", "number": "1", "heading_rows": "1", "areas": "55,60,97,92"},
}
KEY = re.compile(r"[0-9a-f]{32}")
_SIGN_IN = "/staff/sign-in"
_SIGNING_IN = Form("post", _SIGN_IN, {"name": "admin1", "password": PASSWORD})


def _post(action, *files, **fields):
    return Form("post", action, fields, list(files))


_CLOCK = {"year": "2031", "month": "6", "day": "1", "hour": "9", "minute": "0"}
_SECOND = {"second_name": "admin2", "second_password": PASSWORD}
# The ways to what no link reaches: a job, the forms sent first, and those that only rarer states show.
# {} is the address that the first forms have led to, and {1} the one above it.
BEGINNINGS = [
    (
        "general",
        [],
        [
            _post("/check", person_id=""),
            _post("/staff/sign-in", name="admin2", password=PASSWORD),
            _post("/staff/people/renewal", years="3"),
            _post("/staff/status/clock", **_CLOCK),
            _post("/staff/status/capture", "picture"),
            _post("/staff/backup/restore", backup_on_stick="stick/", its_passphrase="", replace="on"),
        ],
    ),
    (
        "general",
        [_post("/staff/check", "picture", person_id="0002")],
        [_post("{}/again", person_id="0001")],
    ),
    (
        "general",
        [_post("/staff/enrol", person_id="new")],
        [_post("{1}/consent", consent="in_person")],
    ),
    (
        "general",
        [_post("/staff/fleet/create")],
        [
            _post("/staff/fleet/revoke", code="ABCD", last="1"),
            _post("/staff/fleet/approve", stick="stick", code="ABCD"),
        ],
    ),
    ("exams", [], []),
    ("exams", [_post("/staff/sittings/import", "list")], []),
    ("counter", [], []),
    (
        "counter",
        [_post("/staff/counter/slips", unsigned="on", **SENSIBLE)],
        [
            _post("{}/pass", reason="because", flag="", **_SECOND),
            _post("{}/vouch", person_id="0001", means="because", **_SECOND),
        ],
    ),
    ("counter", [_post("/staff/counter/accounts/import", "file")], []),
    (
        "counter",
        [_post("/staff/counter/batches", "list")],
        [_post("{}", "picture"), _post("/staff/counter/batches/0/pass", shown="{}")],
    ),
    ("counter", [_post("/staff/counter/accounts/papers", "blank")], []),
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


class Admin:
    def __init__(self, app):
        self._http, self._seen = app.test_client(), set()
        self._token = re.findall(r'name="csrf-token" content="(.+?)"', self._http.get(_SIGN_IN).text)[0]

    def begin(self, steps):
        """Signed in, and with these forms sent."""
        if (page := self.send(Form("get", "/staff"))).request.path == _SIGN_IN:
            page = self.send(_SIGNING_IN)
        for step in steps:
            page = self.send(step)
        assert (page.status_code, page.request.path == _SIGN_IN) == (200, False), page.text
        return page

    def new_forms(self, start):
        """One of each shape that links lead to from here. A link counts as a form."""
        pages = [start]
        while pages:
            found = Page((page := pages.pop(0)).request.full_path.rstrip("?"), page.text)
            links = [
                Form("get", (parts := urlsplit(link)).path, dict(parse_qsl(parts.query)))
                for link in found.links
            ]
            for form in filter(self._is_new, links):
                if (linked := self.send(form)).mimetype == "text/html":
                    pages.append(linked)
                yield replace(form, fields={"page": "1"} | form.fields)
            for form in filter(self._is_new, found.forms):
                filled = {name: text or SENSIBLE.get(name, "") for name, text in form.fields.items()}
                yield replace(form, fields=filled)

    def send(self, form, file=None):
        """`file` takes the place of the sensible one."""
        if form.method == "get":
            return self._http.get(form.action, query_string=form.fields or None, follow_redirects=True)
        data = {"csrf_token": self._token, **form.fields}
        for name in form.files[:1]:
            content, file_name = file or sensible_file(form)
            data[name] = io.BytesIO(content), file_name
        return self._http.post(form.action, data=data, follow_redirects=True)

    def try_out(self, form, file):
        page = self.send(form, file)
        assert page.status_code < 500, page.status
        if page.request.path == _SIGN_IN:
            self.send(_SIGNING_IN)
        if page.status_code >= 400:
            raise InvalidInputError(page.status)

    def _is_new(self, form):
        shape = (form.method, KEY.sub("", urlsplit(form.action).path), *sorted(form.fields))
        is_new = shape not in self._seen
        self._seen.add(shape)
        return is_new


def table_for(form):
    """Which kind of spreadsheet its first file is, if it is one."""
    kinds = {
        "list": "stack" if "counter" in form.action else "candidates",
        "file": "mandates",
        "rows": "roster",
    }
    return kinds.get(form.files[0])


def sensible_file(form):
    if form.files[0] == "blank":
        return enrolment_sheets([("1", None)]), "blank.pdf"
    kind = table_for(form)
    return (odd.TABLES[kind].encode(), "table.csv") if kind else (_signature(), "picture.png")


@cache
def _signature():
    return encode_png(Writer(1).sign(9))
