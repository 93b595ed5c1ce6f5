from sigedge.imaging.decoding import encode_png
from sigedge_web.demo.paper import photograph
from support.bank import STRANGER, A, B, csv, slip
from support.client import PASSWORD


def test_a_day_at_the_counter(accounts, camera, browser, tmp_path):
    browser.sign_in("supervisor1")
    _import_and_correct(browser, tmp_path)
    _pass_a_slip(browser, camera)
    _check_a_stack(browser, tmp_path)
    browser.open("/staff/counter/day")
    browser.see("1,510.00")
    browser.audit("counter-day")


def _import_and_correct(browser, folder):
    (folder / "mandates.csv").write_bytes(csv(f"400,{A};{B},all,,900,,01/02/2999", f"500,{A},most"))
    browser.open("/staff/counter/accounts/import")
    browser.upload("The mandates", folder / "mandates.csv")
    browser.press("Preview")
    browser.press("Day first")
    browser.press("Preview")
    browser.see("'most' is not a rule")
    browser.audit("counter-preview")
    browser.press("Import these")
    browser.see("The import is finished")
    browser.press("Close")
    browser.see("Needs a look")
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
    for field, text in (("Account", "400"), ("Reference", "17"), ("Amount", "1,500")):
        browser.type(field, text)
    browser.press("Check")
    browser.press("1,500.00")
    browser.see("The paper is in place.")
    browser.audit("counter-check")
    browser.press("Check")
    browser.see("Needs approval")
    browser.audit("counter-slip")
    browser.type("Their name", "operator1")
    browser.type("Their password", PASSWORD)
    browser.press("Pass")
    browser.see("17 is passed for 1,500.00.")


def _check_a_stack(browser, folder):
    (folder / "list.csv").write_bytes(csv("100,10,21", "100,20,22", header="Account,Amount,Reference"))
    for name, person_id in (("1.png", A), ("2.png", STRANGER)):
        (folder / name).write_bytes(encode_png(slip(person_id, number=11)))
    browser.open("/staff/counter/batches")
    browser.upload("The list", folder / "list.csv")
    browser.upload("The scans", folder / "1.png", folder / "2.png")
    browser.press("Check the stack")
    browser.see("Ready to pass")
    browser.audit("counter-batch")
    browser.press("Pass these")
    browser.see("Slips passed: 1.")
    browser.press("22")
    browser.press("Refuse")
    browser.type("Why it is refused", "Another hand")
    browser.press("Record the refusal")
    browser.see("22, for 20.00, is refused.")
