import pytest

from sigedge.capture.client import CaptureClient
from sigedge.roles import Role, Staff
from sigedge.staff import service
from sigedge_web import create_app, sessions
from support.client import PASSWORD

ADMIN = Staff("admin1", Role.ADMIN)


def is_signed_in(client):
    return client.get("/staff/pulse", polling=1).status_code == 200


@pytest.fixture
def wait(app):
    def wait(share):
        for visit in app.extensions["sigedge"].sessions._visits.values():
            visit.active -= share * sessions.IDLE_SECONDS

    return wait


def test_work_keeps_a_sign_in_alive_and_polling_does_not(staff, wait, logged):
    working, idle = staff("operator"), staff("supervisor")
    wait(0.6)
    working.post("/staff/pulse")
    idle.get("/staff/pulse")
    idle.get("/staff/camera/preview.jpg")
    idle.post("/staff/camera/watch")
    idle.get("/staff/review", polling=1)
    wait(0.6)
    assert (is_signed_in(working), is_signed_in(idle)) == (True, False)
    assert logged("staff.signed_out") == [("supervisor1", "supervisor1")]


@pytest.mark.parametrize(
    "ending",
    [
        lambda base, client: service.remove(base, ADMIN, "operator1"),
        lambda base, client: service.reset_password(base, ADMIN, "operator1", PASSWORD),
        lambda base, client: client.post("/staff/sign-out"),
        lambda base, client: client.get("/"),
    ],
)
def test_an_ended_sign_in_stays_ended_even_for_its_old_cookie(base, staff, ending):
    client = staff()
    cookie = client.http.get_cookie("sigedge")
    assert (cookie.http_only, cookie.same_site) == (True, "Strict")
    ending(base, client)
    client.http.set_cookie("sigedge", cookie.value)
    assert not is_signed_in(client)


def test_a_new_role_counts_at_once(base, staff):
    client = staff()
    service.set_role(base, ADMIN, "operator1", Role.ADMIN)
    assert client.get("/staff/settings").status_code == 200


def test_changing_ones_own_password_takes_the_present_one_and_ends_other_sign_ins(staff):
    here, elsewhere = staff(), staff()
    new = {"password": "another passphrase", "password_again": "another passphrase"}
    assert here.post("/staff/password", present="a wrong one", **new).status_code == 403
    assert "is changed" in here.post("/staff/password", present=PASSWORD, **new).text
    assert (is_signed_in(here), is_signed_in(elsewhere)) == (True, False)


def test_the_staffs_display_never_turns_public(base, home, accounts, visitor):
    visitor.get("/staff/display")
    visitor.sign_in("operator1")
    assert "Staff sign-in" in visitor.post("/staff/sign-out").text
    visitor.http.application = create_app(base, CaptureClient(home))
    assert "open for too long" in visitor.sign_in("operator1").text
    assert "Staff sign-in" in visitor.get("/").text


def test_one_display_returns_to_the_public_when_idle(accounts, one_browser, wait):
    one_browser.sign_in("operator1")
    wait(0.92)
    one_browser.see("about to be signed out")
    wait(0.1)
    one_browser.see("Out of order")  # there is no camera
