"""The on-screen keyboard, by touch alone in Chromium at 800×480."""

import pytest
from selenium.webdriver.common.by import By

from sigedge.appliance import luks
from sigedge_web.appliance import screen
from sigedge_web.appliance.unlocking import create_locked_app
from support.client import PASSWORD


@pytest.fixture
def page(app, one_browser, chromium):
    """The keyboard remembers a real one, which an earlier test may have used."""
    app.wsgi_app = screen.fitted(app.wsgi_app)
    one_browser.open("/staff/sign-in")
    chromium.execute_script("localStorage.clear()")
    return one_browser


def tap(page, *labels):
    for label in labels:
        key = f"button[@class='{label}' or .='{label}']"
        page.chromium.find_element(By.XPATH, f"//div[@class='keyboard']//{key}").click()


def focus(page, name):
    (field := page.chromium.find_element(By.NAME, name)).click()
    page.ask("!document.querySelector('.keyboard').hidden")
    return field


def test_the_keyboard_fills_in_a_form_and_gives_way_to_a_real_one(accounts, page):
    name = focus(page, "name")
    tap(page, "⇧", "A", "b", "⌫", "àéñ", "é", "↵", "ß")
    password = page.chromium.find_element(By.NAME, "password")
    assert (name.get_property("value"), password.get_property("value")) == ("Aé", "ß")
    password.send_keys("x")
    assert not page.chromium.find_element(By.CLASS_NAME, "keyboard").is_displayed()


def test_staff_sign_in_with_no_other_keyboard_and_the_field_stays_in_view(accounts, page):
    focus(page, "name")
    tap(page, *"admin1", "enter", *PASSWORD)
    page.ask(
        "document.activeElement.getBoundingClientRect().bottom"
        " <= document.querySelector('.keyboard').getBoundingClientRect().top"
    )
    page.audit("keyboard")
    tap(page, "enter")
    page.see("Signed in as")


def test_every_character_of_an_ascii_passphrase_has_a_key_and_so_do_other_scripts(accounts, page):
    field, offered = focus(page, "name"), set()
    for switch in ("shift", "shift", "symbols", "symbols", *["alphabet"] * 4):
        offered |= set(page.chromium.execute_script("return document.querySelector('.keyboard').textContent"))
        tap(page, switch)
    assert set(map(chr, range(33, 127))) | set("éжش") <= offered
    tap(page, "क", "ि", "space", "ख")
    assert field.get_property("value") == "कि ख"


def test_the_locked_screen_takes_its_passphrase_by_touch(running_root_helper, volume, app, page, monkeypatch):
    monkeypatch.setattr(luks, "open_with_passphrase", luks.check)  # opening takes root
    app.wsgi_app = screen.fitted(create_locked_app())
    page.open("/")
    page.see("This box is locked")
    focus(page, "passphrase")
    tap(page, *"guess", "enter")
    page.see("That is not this box's passphrase.")
