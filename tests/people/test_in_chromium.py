from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer


def test_enrolling_with_a_retake(base, accounts, browser, tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(4)]
    for file, signature in zip(files, [Writer(8).sign(0), *map(Writer(2).sign, range(3))], strict=True):
        file.write_bytes(encode_png(signature))
    browser.sign_in("operator1")
    browser.press("Enrol")
    browser.type("ID", "0042")
    browser.type("Name", "Synthetic writer 2")
    browser.audit("enrol-who")
    browser.press("Continue")
    browser.press("Use files")
    browser.upload("Pictures", *files)
    browser.press("Send")
    browser.see("Disagrees")
    browser.audit("enrol-signatures")
    browser.press(".odd button")
    browser.see("That is enough")
    browser.press("Continue")
    browser.press("Agreed in person")
    browser.audit("enrol-consent")
    browser.press("Save 3 signatures")
    browser.see("3 signatures are saved")
    browser.audit("enrol-done")
    assert [(each.person_id, each.specimens, each.held) for each in base.people()] == [("0042", 3, 0)]


def test_looking_after_a_person(base, key, accounts, browser):
    base.enrol("ID-7301", Writer(2).sign(5))
    base.enrol("0043", Writer(3).sign(0), "نویسندهٔ ساختگی ۳")
    browser.sign_in("admin1")
    browser.open("/staff/people")
    browser.audit("people")
    browser.type("ID or name", "writer synth\n")
    browser.ask("document.querySelectorAll('.row-link').length == 1")
    browser.press("ID-7301")
    browser.press("Suspend")
    browser.see("End the suspension")
    browser.audit("person")
    browser.press("Edit")
    browser.type("Note", "In plaster")
    browser.audit("person-edit")
    browser.press("Save")
    browser.see("The changes are saved")
    browser.press("Specimens")
    browser.see("A held specimen")
    browser.audit("person-specimens")
    browser.press("Confirm")
    browser.see("is confirmed")
    browser.press("Undo")
    browser.see("is undone")
    person = base.person("ID-7301")
    assert (person.specimens, person.held, person.suspended, person.note) == (4, 0, True, "In plaster")
    browser.press("Export or erase")
    browser.press("I know")
    browser.audit("person-privacy")
    browser.press("Erase")
    browser.see("The person is erased")
    assert base.head_count() == 1


def test_correcting_an_id_and_erasing_a_list(base, key, accounts, browser, sticks, stick):
    (stick / "leavers.csv").write_text("ID\nID-7310\nID-9\n")
    sticks.append(stick)
    browser.sign_in("admin1")
    browser.open(f"/staff/people/{key}")
    browser.press("Correct the ID")
    browser.type("The right ID", "ID-7310")
    browser.audit("person-id")
    browser.press("Change it")
    browser.see("The ID is corrected")
    browser.open("/staff/people")
    browser.press("Erase many")
    browser.choose("From a USB stick", "stick/leavers.csv")
    browser.audit("erase-many")
    browser.press("Preview the list")
    browser.press("I know")
    browser.audit("erase-many-preview")
    browser.press("Erase 1 person")
    browser.see("1 person is erased")
    assert base.head_count() == 0
