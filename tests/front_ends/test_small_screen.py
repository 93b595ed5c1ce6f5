"""At 800×480, under both alarms and a message, no page hides its main action or its first row."""

import pytest
from flask import flash, g, template_rendered
from werkzeug import Request, Response

from sigedge import settings
from sigedge.doctor import service as doctor
from sigedge.sync import service as fleet
from sigedge_web.appliance import screen
from support.crawling import FIRST_STEPS, SENSIBLE, post
from support.fleet import ADMIN, admit, enrol, sync

FURTHER_STEPS = [
    ("general", [post("/staff/people/erase", "rows")]),
    ("counter", [post("/staff/counter/slips", "picture", **SENSIBLE | {"reference": "000100"})]),
    ("counter", [post("/staff/counter/accounts/import", "file")]),
    ("counter", [post("/staff/counter/batches", "list", feed="")]),
]
MUST_BE_REACHED = {
    *("exams/register", "reviewing/case", "sync/dispute", "settings/form"),
    *("accounts/everyone", "imports/report", "counter/slip"),
}


@pytest.fixture
def dispute(admin, base, device, stick):
    fleet.create(base, ADMIN, "Office")
    enrol(base, "7", 7)
    enrol(other := device("other"), "7", 8)
    admit(base, [other], stick)
    sync(stick, base)


@pytest.fixture
def notices(app, monkeypatch):
    monkeypatch.setattr(doctor, "alarms", lambda *_: {"clock": True, "fault": True, "disk": True})
    app.before_request(lambda: flash("The changes are saved.", "done"))


@pytest.fixture
def templates(app):
    """Each page names its template in a header."""

    def drawn(_app, template, **_context):
        g.template = template.name.removesuffix(".html")

    @app.after_request
    def name_it(response):
        response.headers["Template"] = g.get("template", "")
        return response

    with template_rendered.connected_to(drawn, app):
        yield


@pytest.fixture
def show(app, admin, one_browser, chromium):
    """Puts a page of the crawl on a box's screen, so that the answer to a form can be measured too."""
    kiosk, texts = app.wsgi_app, []

    @Request.application
    def replaying(request):
        return Response(texts[-1], mimetype="text/html") if request.path == "/crawled" else kiosk

    def show(page):
        texts.append(page.text)
        chromium.execute_cdp_cmd("Network.setCookie", {"url": one_browser.address, **admin.cookie})
        one_browser.open("/crawled")

    app.wsgi_app = screen.fitted(replaying)
    chromium.execute_cdp_cmd(
        "Storage.clearDataForOrigin", {"origin": one_browser.address, "storageTypes": "all"}
    )
    return show


def test_every_page_shows_its_main_action_and_first_row(
    notices, templates, admin, dispute, base, visitor, show, one_browser
):
    def pages():
        yield visitor.get("/staff/sign-in")
        for job, steps in FIRST_STEPS + FURTHER_STEPS:
            settings.change(base, ADMIN, {"job": job})
            yield from admin.new_pages(admin.begin(steps))

    cut_off, reached = [], []
    for page in pages():
        reached.append(template := page.headers["Template"])
        name = f"{template.replace('/', '-')}-{reached.count(template)}"
        show(page)
        found = one_browser.cut_off(name) + one_browser.cut_off_while_typing()
        cut_off += [f"{name}: {each}" for each in found]
    assert not cut_off, "\n".join(cut_off)
    assert set(reached) >= MUST_BE_REACHED
