from sigedge.counter import service
from sigedge.imaging.decoding import encode_png
from sigedge_web.appliance import screen
from sigedge_web.demo.paper import photograph
from support.bank import STRANGER, A, B, check, csv, slip
from support.client import PASSWORD


def test_a_day_at_the_counter(accounts, camera, browser, tmp_path):
    browser.sign_in("supervisor1")
    _import_and_correct(browser, tmp_path)
    _pass_a_slip(browser, camera)
    _check_a_stack(browser, tmp_path)
    browser.open("/staff/counter/day")
    browser.see("1,510.00")
    browser.audit("counter-day")
    browser.press("17")
    browser.press("Void")
    browser.type("Why it is voided", "Mistyped")
    browser.audit("counter-void")
    browser.press("Void 1,500.00")
    browser.see("Voided")


def _import_and_correct(browser, folder):
    (folder / "mandates.csv").write_bytes(csv(f"400,{A};{B},all,,900,,01/02/2999", f"500,{A},most"))
    browser.open("/staff/counter/accounts/import")
    browser.see("An example")
    browser.upload("The mandates", folder / "mandates.csv")
    browser.press("Preview")
    browser.press("Day first")
    browser.press("Preview")
    browser.see("'most' is not a rule")
    browser.audit("counter-preview")
    browser.press("Import these")
    browser.see("The import is finished")
    browser.press("Close")
    browser.see("Needs attention")
    browser.press("400")
    browser.see("No band covers amounts over 900.00")
    browser.audit("counter-account")
    browser.press("Correct the mandate")
    browser.type("Up to", "")
    browser.audit("counter-correction")
    browser.press("Save")
    browser.see("The mandate is saved.")


def _pass_a_slip(browser, camera):
    browser.open("/staff/counter/slips")
    camera.lay(photograph(slip(A, B)))
    for field, text in (("Account", "400"), ("Reference", "17"), ("Amount", "1.500")):
        browser.type(field, text)
    browser.press("Check")
    browser.press("1,500.00")
    browser.see("The paper is in place.")
    browser.audit("counter-check")
    browser.press("Check")
    browser.see("Needs approval")
    browser.audit("counter-slip")
    browser.type("Colleague's name", "operator1")
    browser.type("Colleague's password", PASSWORD)
    browser.press("Pass")
    browser.see("17 is passed for 1,500.00.")


def _check_a_stack(browser, folder):
    (folder / "list.csv").write_bytes(csv("100,10,21", "100,20,22", header="Account,Amount,Reference"))
    for name, person_id in (("1.png", A), ("2.png", STRANGER)):
        (folder / name).write_bytes(encode_png(slip(person_id, number=11)))
    browser.open("/staff/counter/batches")
    browser.upload("The list", folder / "list.csv")
    browser.upload("The scans", folder / "1.png", folder / "2.png")
    browser.press("Check the scans")
    browser.see("Ready to pass")
    browser.audit("counter-batch")
    browser.ask(
        "(paper => (paper.scrollIntoView(), paper.naturalWidth))(document.querySelector('.papers img'))"
    )
    browser.audit("counter-papers")
    browser.press("Pass these")
    browser.see("Slips passed: 1.")
    browser.press("22")
    browser.press("Refuse")
    browser.type("Why it is refused", "Another hand")
    browser.press("Record the refusal")
    browser.see("22, for 20.00, is refused.")


def test_an_amount_is_corrected_on_the_number_pad_and_only_a_pass_is_green(base, app, accounts, one_browser):
    browser, app.wsgi_app = one_browser, screen.fitted(app.wsgi_app)
    key = check(base, "100", A, amount="45").slip.key
    browser.sign_in("operator1")
    browser.open(f"/staff/counter/slips/{key}")
    browser.ask("document.querySelector('.standing:not(.good)')")
    browser.ask("localStorage.removeItem('has-keys') || true")  # signing in used a real keyboard
    browser.press("Correct the details")
    browser.press("Amount")
    browser.ask(
        "document.querySelector('.keyboard.pad:not([hidden])') && (document.activeElement.select(), true)"
    )
    browser.audit("counter-pad")
    for digit in "450↵":
        browser.chromium.find_element(
            "xpath", f"//*[contains(@class, 'keyboard')]//button[.='{digit}']"
        ).click()
    browser.see("Corrected from R1, for 45.00.")
    browser.audit("counter-corrected")
    browser.press("Pass")
    browser.see("R1 is passed for 450.00.")
    browser.open(f"/staff/counter/slips/{service.latest_slip(base, '100', 'R1').slip.key}")
    browser.ask("document.querySelector('.standing.good')")


def test_an_extra_page_is_removed_from_a_feed_that_was_left(accounts, camera, one_browser, tmp_path):
    browser = one_browser
    (tmp_path / "list.csv").write_bytes(csv("100,10,21", header="Account,Amount,Reference"))
    browser.sign_in("operator1")
    browser.open("/staff/counter/batches")
    browser.upload("The list", tmp_path / "list.csv")
    browser.press("Feed slips one by one")
    for number, person_id in enumerate((B, A), 1):
        camera.lay(photograph(slip(person_id), number))
        browser.see(f"{number} of 1 pages taken")
    browser.open("/staff/counter/batches")
    browser.press("Continue feeding")
    browser.audit("counter-feed")
    browser.press("Remove page 1")
    browser.see("1 of 1 pages taken")
    browser.press("Finish")
    browser.see("Pass these for 10.00")
