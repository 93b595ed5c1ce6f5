"""An admin who follows every link, and fills in every form with sensible values."""

import io
import re
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from sigedge.errors import InvalidInputError
from sigedge.forms.sheets import enrolment_sheets
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from support import odd
from support.client import PASSWORD
from support.pages import Form, Page

SENSIBLE = {  # for the fields that a page leaves empty, so that the odd one is reached
    **dict.fromkeys(("person_id", "ids-1"), "0001"),
    "new_id": "0100",
    **dict.fromkeys(("password", "password_again", "present", "second_password"), PASSWORD),
    **dict.fromkeys(("reason", "refusal", "voiding", "means", "name"), "because"),
    **{"account": "1001", "amount": "20", "reference": "R7", "rule-1": "any one", "second_name": "admin2"},
    **{"column": "4", "number": "1", "heading_rows": "1", "areas": "55,60,97,92"},
}
KEY = re.compile(r"[0-9a-f]{32}")
_SIGN_IN = "/staff/sign-in"
_SIGNING_IN = Form("post", _SIGN_IN, {"name": "admin1", "password": PASSWORD})


def post(action, *files, **fields):
    return Form("post", action, fields, list(files))


# The ways to what no link reaches: a job, and the forms to send first.
FIRST_STEPS = [
    ("general", [post("/staff/check", "picture", person_id="0002")]),
    ("general", [post("/staff/enrol", person_id="new")]),
    ("exams", []),
    ("exams", [post("/staff/sittings/import", "list")]),
    ("counter", [post("/staff/counter/slips", unsigned="on", **SENSIBLE)]),
]


class Admin:
    def __init__(self, app):
        self._http, self._seen = app.test_client(), set()
        self._token = re.findall(r'name="csrf-token" content="(.+?)"', self._http.get(_SIGN_IN).text)[0]

    @property
    def cookie(self):
        """With it a browser shares this sign-in."""
        cookie = self._http.get_cookie("sigedge")
        return {"name": cookie.key, "value": cookie.value}

    def begin(self, steps):
        """Signed in, and with these forms sent."""
        if (page := self.send(Form("get", "/staff"))).request.path == _SIGN_IN:
            page = self.send(_SIGNING_IN)
        for step in steps:
            page = self.send(step)
        assert (page.status_code, page.request.path == _SIGN_IN) == (200, False), page.text
        return page

    def new_pages(self, start):
        """This page, and one of each shape that links lead to from it."""
        return (page for page, _found, _links in self._crawl(start))

    def new_forms(self, start):
        """One of each shape that links lead to from here. A link counts as a form."""
        for _page, found, links in self._crawl(start):
            for form in links:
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

    def _crawl(self, start):
        pages = [start]
        while pages:
            found = Page((page := pages.pop(0)).request.full_path.rstrip("?"), page.text)
            addresses = map(urlsplit, found.links)
            links = [Form("get", each.path, dict(parse_qsl(each.query))) for each in addresses]
            links = list(filter(self._is_new, links))
            pages += [linked for linked in map(self.send, links) if linked.mimetype == "text/html"]
            yield page, found, links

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
