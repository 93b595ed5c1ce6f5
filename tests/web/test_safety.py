import re

import pytest

from sigedge.jobs import Job
from sigedge.roles import Role
from sigedge.store.settings import JOB
from sigedge_web import access
from support.client import PASSWORD

TILE = r'class="tile[^"]*" href="(.+?)"'
OPEN = {
    *("/", "/watch", "/preview.jpg", "/check", "/static/1"),
    *("/staff/display", "/staff/sign-in", "/staff/first-admin", "/staff/sign-out", "/staff/box/claim"),
}
# By an empty device, or by a secret.
GUARDED = {"/staff/backup/empty-device", "/staff/set-up", "/staff/backup/replacing/1"}


def requests(app):
    """Every method of every route, with its endpoint."""
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<[^>]+>", "1", re.sub(r"<any\(['\"]?([\w.-]+)[^>]*>", r"\1", rule.rule))
        for method in rule.methods - {"OPTIONS"}:
            yield method, path, rule.endpoint


def test_every_route_but_these_is_closed(app, accounts, visitor):
    answered = set()
    for method, path, _ in sorted(requests(app), key=lambda request: request[1] == "/staff/display"):
        with visitor.http.open(path, method=method, headers={"X-CSRFToken": visitor.token}) as response:
            is_turned_away = response.location == "/staff/sign-in" and path not in OPEN
        if not is_turned_away:
            answered.add(path)
    assert answered == OPEN


def test_only_the_listed_endpoints_are_public(app):
    assert {path for _, path, endpoint in requests(app) if endpoint in access.PUBLIC} == OPEN | GUARDED


@pytest.mark.parametrize("role", [Role.OPERATOR, Role.SUPERVISOR])
def test_a_route_refuses_a_lower_role(app, staff, role):
    client, higher = staff(role), list(Role)[list(Role).index(role) + 1 :]
    with app.app_context():
        guarded = [
            each for each in requests(app) if getattr(access.permission_for(each[2]), "role", None) in higher
        ]
    assert ("POST", "/staff/accounts", "accounts.add") in guarded
    for method, path, _ in guarded:
        assert client.http.open(path, method=method, headers={"X-CSRFToken": client.token}).status_code == 403


@pytest.mark.parametrize("job", Job)
def test_the_menu_offers_each_role_only_what_it_can_open(app, base, staff, job):
    with base.changing() as changes:
        changes.set_setting(JOB, job)
    for role in Role:
        client = staff(role)
        links = re.findall(TILE, client.get("/staff").text)
        assert ("/staff/check" in links, "/staff/settings" in links) == (job == "general", role == "admin")
        assert {link: client.get(link).status_code for link in links} == dict.fromkeys(links, 200)
    assert client.get("/staff/check").status_code == (200 if job == "general" else 404)
    for role in (Role.OPERATOR, Role.SUPERVISOR):
        withheld = set(links) - set(re.findall(TILE, (client := staff(role)).get("/staff").text))
        assert {client.get(link).status_code for link in withheld} == {403}


def test_every_post_needs_its_token(app, staff):
    client = staff("admin")
    for method, path, _ in requests(app):
        if method == "POST":
            assert "open for too long" in client.http.post(path, follow_redirects=True).text, path


@pytest.mark.parametrize(("method", "path"), [("GET", "/"), ("POST", "/staff/sign-in"), ("GET", "/staff")])
def test_another_host_name_is_refused(visitor, method, path):
    response = visitor.http.open(path, method=method, headers={"Host": "kiosk.example"})
    assert response.status_code == 400
    assert "only as localhost" in response.text


@pytest.mark.parametrize("path", ["/", "/staff", "/staff/camera/preview.jpg", "/nowhere"])
def test_nothing_is_cached_or_may_load_from_elsewhere(staff, path):
    headers = staff().get(path).headers
    assert headers["Cache-Control"] == "no-store"
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_the_public_cannot_send_a_file_and_staff_not_a_huge_one(staff, visitor, slips, logged):
    assert visitor.post("/check", slips.own).status_code == 413
    assert "not running" in visitor.post("/check", b"a file so small that it is let in").text
    response = staff().post("/staff/check", bytes(access.MOST_UPLOAD_BYTES + 1))
    assert (response.status_code, "at most 40 MB" in response.text) == (413, True)
    assert logged("check.made") == []


def test_the_first_admin_cannot_be_made_on_a_device_in_use(signer, visitor, logged):
    assert "Ask the person who installed" in visitor.get("/staff").text
    response = visitor.post("/staff/first-admin", name="admin1", password=PASSWORD, password_again=PASSWORD)
    assert response.status_code == 403
    assert logged("staff.added") == []


def test_the_demos_buttons_are_absent_from_a_real_kiosk(visitor):
    assert visitor.post("/demo/paper/0").status_code == 404
    assert "Demo" not in visitor.get("/staff/sign-in").text
