import json
import re

import pytest

from sigedge.audit import chain
from sigedge.backup import service
from sigedge.doctor import service as doctor
from sigedge.roles import Role
from sigedge.staff import service as staff_service
from sigedge.store.database import FILE_NAME, replaced_copies
from support.backups import ADMIN, back_up, spoil_picture
from support.client import PASSWORD
from support.fleet import PASSPHRASE, enrol, ids
from support.rig import until
from support.writers import picture


@pytest.fixture(autouse=True)
def plugged_in(sticks, stick, quick_passphrases):
    sticks.append(stick)


@pytest.fixture
def theirs(device, stick):
    enrol(other := device("other"), "THEIRS", 1, [0])
    staff_service.add(other, ADMIN, "admin2", Role.ADMIN, PASSWORD)
    back_up(other, stick / "theirs.backup", PASSPHRASE)
    return {"backup_on_stick": "stick/theirs.backup", "its_passphrase": PASSPHRASE}


def finished(client, answer):
    return until(lambda: "<progress" not in (page := client.get(answer.request.path).text) and page, 60)


def test_a_backup_is_called_written_only_while_its_stick_is_in(staff, stick):
    admin = staff("admin")
    page = finished(
        admin, admin.post("/staff/backup", stick="stick", passphrase=PASSPHRASE, again=PASSPHRASE)
    )
    assert "safe to remove" in page
    stick.rename(stick.with_name("pulled"))
    stick.mkdir()
    assert "is written" not in admin.get("/staff/backup").text


def test_the_status_says_when_a_backup_last_left_the_device(staff, run, file):
    admin = staff("admin")
    run("maintain")
    run("backup", file)
    assert "There is none yet" in admin.get("/staff/status").text
    finished(admin, admin.post("/staff/backup", stick="stick", passphrase=PASSPHRASE, again=PASSPHRASE))
    assert re.search(r"Backup on a stick</h3>\s*<div>\s*<p>Last made", admin.get("/staff/status").text)


def test_an_empty_device_is_restored_with_no_account(theirs, base, one_browser):
    one_browser.open("/staff/sign-in")
    one_browser.audit("backup-first-admin")
    one_browser.press("Restore from a backup")
    one_browser.type("Its passphrase", "the wrong passphrase")
    one_browser.audit("backup-empty-device")
    one_browser.press("Restore it")
    one_browser.see("does not open")
    one_browser.press("Try again")
    one_browser.type("Its passphrase", PASSPHRASE)
    one_browser.press("Restore it")
    one_browser.see("This device is restored")
    one_browser.audit("backup-restored")
    one_browser.sign_in("admin2")
    assert (ids(base), replaced_copies(base.home)) == (["THEIRS"], [])


def test_a_device_in_use_is_not_restored_by_a_visitor(theirs, base, visitor):
    enrol(base, "OURS", 2, [0])
    assert visitor.post("/staff/backup/empty-device", **theirs).request.path == "/staff/sign-in"
    assert ids(base) == ["OURS"]


def test_a_restore_says_what_it_did_to_an_admin_whose_account_went_and_can_be_undone(theirs, base, staff):
    enrol(base, "OURS", 2, [0])
    admin = staff("admin")
    answer = admin.confirm("/staff/backup/restore", page="/staff/backup", replace="on", **theirs)
    assert re.search("is restored.*only the replaced database has", finished(admin, answer), re.DOTALL)
    assert admin.get("/staff/backup/replacing/guess").request.path == "/staff/sign-in"
    admin.sign_in("admin2")
    shown = json.dumps(service.replaced_facts(base.home))
    finished(admin, admin.post("/staff/backup/replaced/go-back", name="replaced-1.sqlite", shown=shown))
    assert ids(base) == ["OURS"]


def test_an_admin_mends_a_picture_and_deletes_a_replaced_case_base(accounts, base, home, stick, one_browser):
    enrol(base, "0042", 1, [0])
    service.recover(home, ADMIN)
    (stick / "scan.png").write_bytes(picture(1, 0))
    for database in (home / FILE_NAME, *replaced_copies(home)):
        spoil_picture(database, picture(1, 0))
    list(doctor.examine(home))
    one_browser.sign_in("admin1")
    one_browser.open("/staff/status")
    one_browser.see("0042, Synthetic writer 0042")
    one_browser.audit("backup-status")
    one_browser.press("Repair…")
    one_browser.choose("File", "stick/scan.png")
    one_browser.audit("backup-mend")
    one_browser.press("Repair them")
    one_browser.see("Pictures repaired: 1. Still damaged: 0.")
    one_browser.press("I know that they cannot be brought back.")
    one_browser.audit("backup-replaced")
    one_browser.press("Delete them")
    one_browser.see("were deleted: 1")
    assert (list(chain.faults(base.store)), replaced_copies(home)) == ([], [])
    assert not doctor.last_report(home).has_fault
