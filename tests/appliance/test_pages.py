import pytest
from selenium.webdriver.common.by import By
from werkzeug.test import Client

from sigedge.appliance import disk, luks, paths, upgrade
from sigedge_web.appliance import screen
from sigedge_web.appliance.unlocking import create_locked_app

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
    assert "differ" in staff("admin").post("/staff/box/passphrase", **fields).text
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


@pytest.fixture
def with_keyboard(app):
    app.wsgi_app = screen.fitted(app.wsgi_app)


def test_the_keyboard_fills_in_a_form_and_gives_way_to_a_real_one(
    with_keyboard, accounts, one_browser, chromium, address
):
    chromium.get(f"{address}/staff/sign-in")
    (name := chromium.find_element(By.NAME, "name")).click()
    one_browser.see("àéñ")
    for label in ["⇧", "A", "b", "⌫", "àéñ", "é", "↵", "ß"]:
        chromium.find_element(By.XPATH, f"//div[@class='keyboard']//button[.='{label}']").click()
    password = chromium.find_element(By.NAME, "password")
    assert (name.get_property("value"), password.get_property("value")) == ("Aé", "ß")
    password.send_keys("x")
    assert not chromium.find_element(By.CLASS_NAME, "keyboard").is_displayed()


def test_the_box_page_fits_a_small_touch_screen(running_root_helper, accounts, sticks, tmp_path, one_browser):
    upgrade.trust(KEY)
    (tmp_path / "next.pub").write_text(KEY.replace("A", "B"))
    (tmp_path / "sigedge_9.0_arm64.deb").touch()
    sticks.append(tmp_path)
    one_browser.sign_in("admin1")
    one_browser.press("Box")
    one_browser.see("Trust this key")
    one_browser.audit("box")


def test_the_gate_explains_a_refusal_and_makes_way_for_the_kiosk(
    running_root_helper, volume, app, one_browser, monkeypatch
):
    monkeypatch.setattr(disk, "find_volume", lambda: None)
    kiosk, app.wsgi_app = app.wsgi_app, create_locked_app()
    (paths.STICKS / "KEY (sda1)").mkdir()
    one_browser.open("/staff/sign-in")
    one_browser.see("KEY (sda1)")
    one_browser.type("Passphrase", "five unrelated words")
    one_browser.type("Passphrase again", "five unrelated worms")
    one_browser.press("Set up")
    one_browser.see("The two passphrases differ.")
    one_browser.audit("set-up")
    app.wsgi_app = kiosk
    one_browser.see("admin")
