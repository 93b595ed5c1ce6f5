"""The flows in Chromium, through the server, the daemon and the case base."""

from selenium.webdriver import Keys

from sigedge import settings
from sigedge.checks import service as check_service
from sigedge.store.settings import SOUND
from sigedge_web.demo.paper import photograph
from support.client import PASSWORD


def test_the_public_are_checked_and_staff_rule_on_a_doubt(base, signer, slips, accounts, camera, browser):
    base.set_note("ID-7301", "Writes with the left hand since May.")
    browser.open("/")
    browser.ask("preview.matches('.live')")
    browser.audit("start")
    camera.lay(slips.own)
    browser.see("Synthetic <b>writer</b> 1")
    browser.audit("match")
    browser.keys(Keys.ESCAPE)

    browser.press("Type my ID first")
    if browser.hand == "touch":
        for key in ("ABC", "I", "D"):
            browser.press(key)
        browser.audit("letters")
        for key in ("123", "-", "7", "3", "0", "2", "Delete", "1"):
            browser.press(key)
        browser.audit("digits")
        browser.press("OK")
    else:
        browser.keys("ID-7301", Keys.ENTER)
    browser.see("ID ID-7301")
    camera.lay(slips.strangers)
    browser.see("Please see staff")
    assert "7301" not in browser.text
    browser.audit("see-staff")

    browser.sign_in("operator1")
    browser.press("Review")
    browser.see("No match")
    browser.audit("queue")
    browser.press("Synthetic")
    browser.see("left hand")
    browser.audit("case")
    browser.press("Accept")
    browser.type("Supervisor's name", "supervisor1")
    browser.type("Supervisor's password", PASSWORD)
    browser.audit("override")
    browser.press("Photo ID seen")
    browser.see("Nothing is waiting")
    browser.press("Sign out")
    browser.see("Show your signature")


def test_staff_check_a_signature_and_somebody_who_cannot_sign(signer, slips, accounts, camera, browser):
    browser.sign_in("operator1")
    browser.press("Check a signature")
    browser.ask("preview.matches('.live')")
    camera.lay(slips.own)
    browser.see("Synthetic <b>writer</b> 1")
    browser.audit("staff-check")
    browser.press("This person cannot sign")
    browser.see("How did you check who this is?")
    browser.type("ID", "ID-7301")
    browser.press("Known to staff")
    browser.audit("other-means")
    browser.press("Record the check")
    browser.see("No signature")


def test_an_admin_sets_up_a_device_and_its_staff(base, browser):
    browser.open("/")
    browser.ask("control('.primary') == control('Set up this device')")
    browser.press("Set up this device")
    browser.type("Name", "admin1")
    browser.type("Password", PASSWORD)
    browser.type("Type it again", PASSWORD)
    browser.audit("first-admin")
    browser.press("Create and sign in")
    browser.see("Signed in as admin1")
    browser.audit("home")

    browser.press("Staff accounts")
    browser.type("Name", "supervisor1")
    browser.press("Supervisor")
    browser.type("Password", PASSWORD)
    browser.type("Type it again", PASSWORD)
    browser.press("Add")
    browser.see("supervisor1 can sign in now.")
    browser.audit("accounts")
    browser.press("supervisor1")
    browser.press("I am sure")
    browser.audit("account")
    browser.press("Remove")
    browser.see("supervisor1 is removed.")

    browser.open("/staff/settings")
    browser.press("Strict")
    browser.type("Days to keep", "7")
    browser.choose("Camera or scanner", "USB camera")
    browser.audit("settings")
    browser.press("Save")
    browser.see("The settings are saved.")
    assert (
        settings.current(base).items()
        >= {"strictness": "strict", "picture-days": "7", "source": "usb"}.items()
    )


def test_a_barcode_gives_an_id_that_outlasts_a_retry_and_rules_on_nothing(
    base, signer, slips, accounts, camera, one_browser
):
    browser = one_browser
    with base.changing() as changes:
        changes.set_setting(SOUND, "on")
    browser.open("/")
    browser.ask("preview.matches('.live')")
    browser.keys("ID-7301" + Keys.ENTER)
    camera.lay(photograph(None, 1))
    browser.see("No signature was found")
    browser.audit("retry")
    camera.lay(slips.copied)
    browser.see("Please see staff")
    [check] = check_service.waiting(base)
    assert check.claimed

    browser.sign_in("operator1")
    browser.open(f"/staff/review/{check.key}")
    browser.keys("A1")
    browser.audit("review")
    assert browser.chromium.execute_script("return document.querySelector(':checked')") is None
    browser.keys("r")
    browser.see("No other proof")
    browser.audit("reasons")
    browser.keys("2")
    browser.see("Nothing is waiting")
    assert check_service.get(base, check.key).ruling_reason == "No other proof"
