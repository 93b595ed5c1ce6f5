import html
import json
import shutil
import time
from pathlib import Path

import pytest
from werkzeug.test import Client

from sigedge.appliance import clock, disk, luks, paths, root_helper, service, upgrade
from sigedge.appliance import sticks as sticks_module
from sigedge.errors import NotAllowedError
from sigedge.roles import Role, Staff
from sigedge.staff import service as accounts_service
from sigedge_web.appliance import screen
from sigedge_web.appliance.unlocking import create_locked_app
from support.client import PASSWORD, shown_on
from support.client import Client as Visitor
from support.rig import slip

KEY = "RW" + "A" * 54


def test_an_admin_trusts_a_key_from_a_stick(running_root_helper, volume, passphrase, staff, sticks, tmp_path):
    (tmp_path / "minisign.pub").write_text(f"\ufeffuntrusted comment: ours\r\n{KEY}\r\n")
    sticks.append(tmp_path)
    admin = staff("admin")
    assert KEY in admin.get("/staff/box").text
    assert (
        "passphrase."
        in admin.confirm("/staff/box/trust_key", page="/staff/box", key=KEY, passphrase="a guess").text
    )
    assert upgrade.trusted_key() is None
    assert (
        "now accepts"
        in admin.confirm("/staff/box/trust_key", page="/staff/box", key=KEY, passphrase=passphrase).text
    )
    assert upgrade.trusted_key() == KEY


def test_a_mistyped_passphrase_changes_nothing(running_root_helper, volume, passphrase, staff):
    fields = {"passphrase": passphrase, "new": "the next passphrase", "again": "the nxet passphrase"}
    assert "not the same" in staff("admin").post("/staff/box/passphrase", **fields).text
    luks.check(volume, passphrase)


def test_the_page_is_for_admins_and_only_on_a_box(staff, monkeypatch, tmp_path):
    assert staff("admin").get("/staff/box").status_code == 404
    assert "/staff/box" not in staff("admin").get("/staff").text
    monkeypatch.setenv("SIGEDGE_KEEPER", str(tmp_path / "no keeper"))
    assert staff("supervisor").post("/staff/box/now/switch_off").status_code == 403


def test_the_gate_needs_its_token_and_follows_the_volume(running_root_helper, volume):
    gate = create_locked_app().test_client()
    status = gate.get("/gate").json
    assert status["state"] == "locked"
    form = {"new": "a second passphrase", "again": "a second passphrase", "zone": "UTC", "stick": ""}
    assert "CSRF" in gate.post("/gate/set-up", data=form).text
    refusal = gate.post("/gate/set-up", data=form, headers={"X-CSRFToken": status["token"]})
    assert refusal.json == {"problem": "This box has been set up already."}
    paths.VOLUME_STATE.write_text("opening")
    assert gate.get("/gate").json["state"] == "opening"


def test_each_display_has_a_pulse_of_its_own(app):
    browser = Client(screen.fitted(app))
    assert "pulse.js" in browser.get("/no/such/page").text
    browser.post("/pulse", "http://localhost")
    assert browser.get("/pulse", "http://localhost").text == "beating\n"
    assert browser.get("/pulse", "http://127.0.0.1").text == "silent\n"


def test_the_box_page_fits_a_small_touch_screen(running_root_helper, accounts, sticks, tmp_path, one_browser):
    upgrade.trust(KEY)
    (tmp_path / "next.pub").write_text(KEY.replace("A", "B"))
    (tmp_path / "sigedge_9.0_arm64.deb").touch()
    sticks.append(tmp_path)
    paths.DISPLAY_CHOOSER.parent.mkdir(parents=True)
    paths.DISPLAY_CHOOSER.touch()
    one_browser.sign_in("admin1")
    one_browser.press("Box")
    one_browser.see("Trust this key")
    one_browser.audit("box")
    one_browser.choose("Rotation", "270")
    one_browser.press("Turn")
    one_browser.see("come back turned")
    assert paths.SCREEN_ROTATION.read_text() == "270"


def test_the_gate_explains_a_refusal_and_makes_way_for_the_kiosk(
    running_root_helper, volume, app, one_browser, monkeypatch
):
    monkeypatch.setattr(disk, "find_volume", lambda: None)
    kiosk, app.wsgi_app = app.wsgi_app, create_locked_app()
    (paths.STICKS / "KEY (sda1)").mkdir()
    one_browser.open("/")
    one_browser.see("KEY (sda1)")
    one_browser.type("Passphrase", "five unrelated words")
    one_browser.type("Passphrase again", "five unrelated worms")
    one_browser.press("Set up")
    one_browser.see("The two passphrases are not the same.")
    one_browser.audit("set-up")
    app.wsgi_app = kiosk
    one_browser.see("This box has no admin yet.")
    one_browser.audit("finish-set-up")


def test_only_somebody_with_the_passphrase_makes_or_restores_the_first_admin(
    running_root_helper, volume, passphrase, app, base
):
    owner, stranger = Visitor(app), Visitor(app)
    account = {"name": "admin1", "password": PASSWORD, "password_again": PASSWORD}
    assert "not this box" in stranger.post("/staff/box/claim", passphrase="a guess").text
    assert "Create the first admin" in owner.post("/staff/box/claim", passphrase=passphrase).text
    for way_in in ("/staff/first-admin", "/staff/backup/empty-device"):
        assert stranger.post(way_in, **account).status_code == 403
    owner.get("/")  # the owner has walked away
    assert owner.post("/staff/first-admin", **account).status_code == 403
    assert accounts_service.everyone(base) == []
    owner.post("/staff/box/claim", passphrase=passphrase)
    assert "Signed in as" in owner.post("/staff/first-admin", **account).text


@pytest.fixture
def systemctl(running_root_helper, monkeypatch):
    """What root asked of systemd."""
    asked = []
    monkeypatch.setattr(root_helper, "run", lambda *words: asked.append(" ".join(words[1:])))
    return asked


def test_an_operator_restarts_a_camera_that_is_down(systemctl, staff):
    operator = staff()
    assert all(
        "/staff/camera/restart" in operator.get(page).text for page in ("/staff/status", "/staff/check")
    )
    assert "The camera is restarting" in operator.post("/staff/camera/restart").text
    assert systemctl == ["restart --no-block sigedge-capture.service"]
    assert "Restarted the camera" in staff("admin").get("/staff/audit").text


def test_a_box_with_records_but_no_account_gets_an_admin_on_its_passphrase(
    running_root_helper, volume, passphrase, base, visitor
):
    with base.changing() as changes:
        changes.add_person("7", None)

    def add(name, **more):
        visitor.post("/staff/first-admin", name=name, password=PASSWORD, password_again=PASSWORD, **more)
        return [each.name for each in accounts_service.everyone(base)]

    assert 'name="passphrase"' in visitor.get("/staff/sign-in").text
    assert add("stranger") == add("guesser", passphrase="a guess") == []
    assert add("owner", passphrase=passphrase) == add("second", passphrase=passphrase) == ["owner"]


def test_each_change_is_made_and_entered_once(systemctl, volume, passphrase, staff, tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "_LOCAL_TIME", tmp_path / "localtime")
    monkeypatch.setattr(Path, "is_mount", lambda folder: folder.parent == paths.STICKS)
    (stick := paths.STICKS / "KEY (sda1)").mkdir()
    monkeypatch.setattr(sticks_module, "attach_again", lambda stick: None)
    admin, new = staff("admin"), "the next passphrase"
    admin.post("/staff/box/passphrase", passphrase="a guess", new=new, again=new)
    admin.post("/staff/box/passphrase", passphrase=passphrase, new=new, again=new)
    admin.post("/staff/box/key_stick", passphrase=new, stick=stick.name)
    admin.confirm("/staff/box/time_zone", page="/staff/box", zone="Asia/Tehran")
    assert "Restarting" in admin.post("/staff/box/restart").text
    assert systemctl == []
    admin.post("/staff/box/now/restart")
    assert systemctl == ["reboot --no-block"]
    assert luks.accepts_key(volume, luks.read_key(stick, volume))
    assert service.time_zone() == paths.TIME_ZONE.read_text() == "Asia/Tehran"
    trail = html.unescape(admin.get("/staff/audit").text)
    for words in (
        "Changed the box's passphrase",
        "Replaced the box's key",
        "Changed the time zone",
        "Restarted",
    ):
        assert trail.count(words) == 1


def test_a_stale_box_page_replaces_no_key(running_root_helper, volume, passphrase, staff):
    stale = (admin := staff("admin")).shown("/staff/box")
    upgrade.trust(colleagues := KEY.replace("A", "B"))
    assert "is now" in admin.post("/staff/box/trust_key", key=KEY, passphrase=passphrase, shown=stale).text
    assert upgrade.trusted_key() == colleagues


def test_an_upgrade_starts_only_as_the_version_that_was_shown(systemctl, release, staff, sticks):
    admin, package = staff("admin"), release()
    (stick := paths.STICKS / "DATA (sda1)").mkdir()
    sticks.append(stick)
    for file in (package, upgrade.signature_of(package)):
        shutil.copy(file, stick)
    waiting = admin.post("/staff/box/upgrade", package_on_stick=f"{stick.name}/{package.name}")
    assert "Upgrading to 99.0" in waiting.text
    other = json.dumps({"version of the upgrade": "98.0"})
    assert (admin.post("/staff/box/now/start_upgrade", shown=other).status_code, systemctl) == (409, [])
    assert admin.post("/staff/box/now/start_upgrade", shown=shown_on(waiting)).status_code == 204
    assert systemctl == [f"start --no-block {upgrade.UNIT}"]
    assert admin.get("/staff/audit").text.count("Began an upgrade to version 99.0") == 1


def test_a_supervisor_is_refused_before_root_is_asked(base):
    by = Staff("supervisor1", Role.SUPERVISOR)
    for deed, *arguments in [
        (service.trust_key, KEY, "any"),
        (service.replace_key_stick, "", "any"),
        (service.change_passphrase, "any", "new", "new"),
        (service.set_time_zone, "UTC"),
        (service.set_rotation, "90"),
        (service.start_upgrade,),
        (service.shut_down, "switch_off"),
    ]:
        with pytest.raises(NotAllowedError, match="needs an admin"):
            deed(base, by, *arguments)


@pytest.mark.parametrize("days", [32, -2])
def test_setting_the_clock_loses_neither_the_next_check_nor_a_sign_in(
    staff, visitor, camera, monkeypatch, days
):
    admin = staff("admin")
    camera.present(slip(1))
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + days * 86400)
    assert visitor.post("/check").status_code == 200
    assert "Signed in as" in admin.get("/staff").text
