import re
import time

import pytest

from sigedge.jobs import Job
from sigedge.roles import Role
from sigedge.staff.service import everyone
from sigedge.sync import service as fleet
from sigedge.sync import upgrades
from sigedge_web.sync.plugging_in import StickWatcher
from support.client import Client
from support.fleet import ADMIN, PASSPHRASE, admit, code_of, enrol, ids, share_account, sync
from support.writers import picture


@pytest.fixture(autouse=True)
def plugged_in(sticks, stick):
    sticks.append(stick)


def test_an_admin_starts_a_fleet_syncs_settles_an_id_and_backs_up(
    accounts, browser, base, device, stick, quick_passphrases
):
    enrol(base, "7", 1)
    enrol(other := device("other"), "7", 2)
    fleet.join(other, ADMIN, stick, "Hall A")
    browser.sign_in("admin1")
    browser.press("Fleet")
    browser.press("Start a new fleet")
    assert "This device's name" not in browser.text  # which is for joining, and would be ignored
    browser.type("Name of the admin's device", "Office")
    browser.audit("fleet-none")
    browser.press("Start it here")
    browser.see(code_of(other))
    browser.press("Approve it")
    browser.see("Approval code")
    browser.audit("fleet-code")
    answer = browser.text
    browser.open("/staff/fleet")
    browser.see("It must show")
    assert "Approve it" not in browser.text
    browser.press("Revoke a device")
    browser.press("Leave the fleet")
    browser.audit("fleet-waiting")
    browser.press("Sync with stick")
    browser.press("Sync now")
    browser.see("It is safe to remove the stick")
    welcome = fleet.approval(other, ADMIN, stick)
    assert welcome.code in answer
    fleet.trust(other, ADMIN, welcome)
    sync(stick, other)

    browser.press("Back to the fleet")
    browser.press("Sync with stick")
    browser.see("Entries to save on the stick")
    assert ids(base) == ["7"]
    browser.press("Sync now")
    browser.see("needs your decision")
    browser.audit("fleet-receipt")
    browser.press("Back to the fleet")
    browser.see("Hall A")
    browser.audit("fleet")
    browser.press("Compare 7")
    browser.press("Record 2")
    browser.type("New ID", "8")
    browser.audit("fleet-dispute")
    browser.press("They are two people")
    browser.see("That is decided")
    assert ids(base) == ["7", "8"]

    browser.open("/staff/backup")
    browser.type("Passphrase", PASSPHRASE)
    browser.type("Type it again", PASSPHRASE)
    browser.press("Back up to stick")
    browser.see("is written")
    browser.audit("backup")


def test_a_new_device_trusts_a_fleet_only_once_its_code_is_confirmed(staff, base, device, stick):
    admin, other = staff("admin"), device("other")
    fleet.create(other, ADMIN)
    enrol(other, "1", 1)
    asked = admin.post("/staff/fleet/join", stick="stick", name="Hall A").text
    [request], _ = fleet.join_requests(other, ADMIN, stick)
    answer = fleet.approve(other, ADMIN, stick, request.code)
    sync(stick, other)
    assert request.code in asked
    assert answer in admin.post("/staff/fleet/preview", stick="stick", code="AAAA-AAAA-AAAA").text
    assert fleet.approval(base, ADMIN, stick)
    admin.post("/staff/fleet/preview", stick="stick", code=answer)
    finished(admin, "/staff/fleet/work")
    admin.confirm("/staff/fleet/sync", page="/staff/fleet/work", stick="stick")
    assert ("safe to remove" in finished(admin, "/staff/fleet/work"), ids(base)) == (True, ["1"])


def test_a_revoked_devices_entries_can_be_looked_at(staff, base, device, stick):
    admin = staff("admin")
    fleet.create(base, ADMIN)
    admit(base, [other := device("other")], stick)
    assert "no device of this fleet" in admin.get("/staff/fleet/revoke", code="ZZZZ").text.lower()
    admin.confirm(
        "/staff/fleet/revoke", page=f"/staff/fleet/revoke?code={code_of(other)}", code=code_of(other)
    )
    sync(stick, other, base)
    [link] = re.findall(r'href="([^"]*)">\d+ set aside', admin.get("/staff/fleet").text)
    assert admin.get(link).text.count('<tr class="set-aside">') == 3
    assert "Tick the box to leave" in admin.post("/staff/fleet/leave").text
    assert "in no fleet" in admin.post("/staff/fleet/leave", sure="on").text


def test_a_device_is_restored_from_a_stick(staff, base, stick, quick_passphrases):
    admin = staff("admin")
    enrol(base, "1", 1)
    assert (
        "not the same"
        in admin.post("/staff/backup", stick="stick", passphrase=PASSPHRASE, again="other").text
    )
    admin.post("/staff/backup", stick="stick", passphrase=PASSPHRASE, again=PASSPHRASE)
    finished(admin, "/staff/backup")
    enrol(base, "2", 2)
    [file] = stick.glob("*.backup")
    form = {"backup_on_stick": f"stick/{file.name}", "its_passphrase": PASSPHRASE}
    assert "agree to replace" in admin.post("/staff/backup/restore", **form).text
    following = admin.confirm(
        "/staff/backup/restore", page="/staff/backup", **form, replace="on"
    ).request.path
    assert ("is restored" in finished(admin, following), ids(base)) == (True, ["1"])


def test_a_disputed_persons_page_leads_to_the_comparison(staff, base, device, stick):
    fleet.create(base, ADMIN)
    enrol(base, "7", 1, [0])
    enrol(other := device("other"), "7", 2, [0])
    admit(base, [other], stick)
    sync(stick, base)
    admin = staff("admin")
    [link, _] = re.findall(r'href="(/staff/people/[0-9a-f]{32})', admin.get("/staff/people", q="7").text)
    [link] = re.findall(r'href="([^"]*)">Compare and decide', admin.get(link).text)
    assert "Who is 7?" in admin.get(link).text


def test_an_admin_sees_what_a_merge_an_erased_id_and_a_revocation_will_do(
    accounts, one_browser, base, device, stick
):
    browser = one_browser
    fleet.create(base, ADMIN)
    admit(base, [other := device("other")], stick)
    for person_id, writer in (("7", 1), ("9", 3)):
        enrol(base, person_id, writer, [0, 1])
    other.enrol("7", picture(2, 0), "Another name")
    enrol(other, "9", 3, [2])
    enrol(other, "5", 5, [0])
    base.erase("9")
    sync(stick, other, base)
    browser.sign_in("admin1")
    browser.press("Fleet")
    browser.press("Compare 7")
    browser.see("The handwriting looks different")
    browser.press("They are one person")
    browser.see("The name Another name is dropped")
    browser.audit("fleet-merge")
    assert ids(base) == ["5", "7", "7", "9"]
    browser.press("Merge into record 1")
    browser.press("Compare 9")
    browser.audit("fleet-erased-id")
    browser.press("Erase it too")
    browser.see("That is decided")
    browser.open(f"/staff/fleet/revoke?code={code_of(other)}&last=1")
    browser.see("These people are removed: 5")
    browser.audit("fleet-revoke")
    assert ids(base) == ["5", "7"]
    browser.press("Revoke it")
    browser.see("are set aside")
    assert ids(base) == ["7"]


def test_a_confirmation_does_not_act_on_what_it_did_not_show(staff, base, device, stick):
    admin = staff("admin")
    fleet.create(base, ADMIN)
    admit(base, [other := device("other")], stick)
    sync(stick, base)
    revoking = admin.shown("/staff/fleet/revoke", code=code_of(other), last=1)
    admin.post("/staff/fleet/preview", stick="stick")
    finished(admin, "/staff/fleet/work")
    syncing = admin.shown("/staff/fleet/work")
    enrol(other, "1", 1, [0])
    sync(stick, other)
    admin.post("/staff/fleet/sync", stick="stick", shown=syncing)
    assert ("stick is not the same" in finished(admin, "/staff/fleet/work"), ids(base)) == (True, [])
    sync(stick, base)
    said = admin.post("/staff/fleet/revoke", code=code_of(other), last="1", shown=revoking).text
    assert ("set aside is not the same" in said, ids(base)) == (True, ["1"])
    assert admin.post("/staff/fleet/approve", stick="stick", code="AAAA-AAAA-AAAA").status_code == 409


def test_only_an_admin_may_do_more_than_sync(staff, base):
    fleet.create(base, ADMIN)
    supervisor, paths = (
        staff("supervisor"),
        ("/staff/fleet/revoke", "/staff/fleet/take-over", "/staff/backup"),
    )
    assert [supervisor.get(path).status_code for path in paths] == [403, 403, 403]
    page = supervisor.get("/staff/fleet").text
    assert ("Sync with stick" in page, "Leave the fleet" in page, "set-up" in page) == (True, False, False)


def test_an_admin_sets_policy_prepares_a_stick_and_hands_the_authority_over(
    accounts, one_browser, base, device, stick, quick_passphrases
):
    browser = one_browser
    fleet.create(base, ADMIN, "Office")
    browser.sign_in("admin1")
    browser.open("/staff/accounts/one?name=admin1")
    browser.press("Use it on every device of the fleet")
    browser.ask("document.querySelector('#notices .notice')")  # or leaving the page might cancel the form
    browser.open("/staff/accounts")
    browser.audit("fleet-accounts")
    browser.open("/staff/settings")
    browser.press("Exam hall")
    browser.press("Strict")
    browser.press("Strictness")
    browser.audit("fleet-settings")
    browser.press("Save")
    browser.see("The settings are saved")
    browser.open("/staff/fleet")
    browser.press("Prepare a set-up stick")
    browser.ask("control('Its job').value == 'exams'")
    browser.type("The new device's name", "Hall A")
    browser.type("Passphrase", PASSPHRASE)
    browser.type("Type it again", PASSPHRASE)
    browser.audit("fleet-prepare")
    browser.press("Prepare stick")
    browser.see("safe to remove")
    fleet.take_setup(hall := device("hall"), ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
    sync(stick, hall, base)
    assert (hall.strictness(), [each.name for each in everyone(hall)]) == ("strict", ["admin1"])

    browser.open(f"/staff/fleet/hand-over?heir={code_of(hall)}")
    browser.audit("fleet-hand-over")
    browser.press("Hand it over")
    browser.see("so that it becomes the admin's device")
    browser.audit("fleet-next-steps")
    sync(stick, base, hall, base)
    browser.press("Replace a lost or stolen admin's device")
    browser.see("is revoked")
    browser.audit("fleet-take-over")
    browser.press("Replace it")
    browser.see("This is now the admin's device")


def test_an_empty_device_is_set_up_and_then_syncs_as_the_stick_goes_in(
    app, base, device, stick, sticks, tmp_path, quick_passphrases
):
    fleet.create(office := device("office"), ADMIN)
    share_account(office, "chief", Role.ADMIN)
    share_account(office, "ana", Role.OPERATOR)
    fleet.prepare_setup(office, ADMIN, stick, "Hall A", Job.EXAMS, PASSPHRASE)
    sync(stick, office)
    client, state = Client(app), app.extensions["sigedge"]
    assert "Hall A" in client.get("/staff/set-up").text
    assert "does not open" in client.post("/staff/set-up", setup="stick/Hall A", its_passphrase="no").text
    client.post("/staff/set-up", setup="stick/Hall A", its_passphrase=PASSPHRASE)
    assert "This device is set up" in finished(client, "/staff/set-up")
    assert "Hall A" not in Client(app).get("/staff/set-up").text

    (stranger := tmp_path / "stranger").mkdir()
    sticks[:], watcher = [stranger], StickWatcher(state)
    watcher.look()
    enrol(office, "1", 1, [0])
    sync(stick, office)
    sticks.append(stick)
    watcher.look()
    (task := state.syncer.task).wait()
    watcher.look()
    assert (ids(base), list(stranger.iterdir()), state.syncer.task) == (["1"], [], task)
    assert "safe to remove" in client.sign_in("ana").text

    code = fleet.take_over(office, ADMIN)
    sync(stick, office)
    assert "An admin must accept" in client.get("/staff/fleet").text
    assert client.post("/staff/fleet/accept", stick="stick", authority=code).status_code == 403
    client.sign_in("chief")
    assert code not in client.get("/staff/fleet").text
    client.post("/staff/fleet/accept", stick="stick", authority=code)
    assert "The sync is finished" in finished(client, "/staff/fleet/work")


def test_a_refused_bundle_is_named_by_its_device_and_the_sync_is_not_called_finished(
    staff, base, device, stick
):
    fleet.create(other := device("other"), ADMIN, "Office")
    admit(other, [base], stick)
    before, admin = set(stick.rglob("*.bundle")), staff("admin")
    sync(stick, other)
    for file in set(stick.rglob("*.bundle")) - before:
        file.write_bytes(file.read_bytes()[:-9])
    admin.post("/staff/fleet/preview", stick="stick")
    finished(admin, "/staff/fleet/work")
    admin.confirm("/staff/fleet/sync", page="/staff/fleet/work", stick="stick")
    page = finished(admin, "/staff/fleet/work")
    assert (f"What Office ({code_of(other)}) wrote" in page, "is finished" in page) == (True, False)


def test_the_admin_is_told_of_a_device_that_ignores_accounts_and_settings(
    staff, base, device, stick, run, monkeypatch
):
    fleet.create(base, ADMIN)
    admit(base, [old := device("old")], stick)
    with monkeypatch.context() as patch:
        patch.setattr(upgrades, "running_version", lambda: None)  # as the first release
        sync(stick, old)
    share_account(base, "ana", Role.OPERATOR)
    admin, warning = staff("admin"), f"older release on {code_of(old)} ignores"
    assert (sync(stick, base).is_whole, len(list(stick.glob("sigedge/The list*")))) == (True, 1)
    for page in "/staff/accounts", "/staff/accounts/one?name=ana", "/staff/settings":
        assert warning in admin.get(page).text
    assert warning in run("settings", "strictness", "strict", "--fleet").stderr
    assert f"does not reach {code_of(old)}" in run("staff", "remove", "ana").stderr
    assert f"sync again: {code_of(old)}" in admin.get("/staff/fleet/take-over").text
    sync(stick, old, base)
    assert (warning in admin.get("/staff/accounts").text, list(stick.glob("sigedge/The list*"))) == (
        False,
        [],
    )


def test_a_box_offers_an_admin_the_upgrade_on_the_stick(app, staff, stick):
    app.jinja_env.globals["is_appliance"] = lambda: True
    for ending in "", ".minisig":
        (stick / f"sigedge_70.0_arm64.deb{ending}").touch()
    offers = [
        'value="stick/sigedge_70.0_arm64.deb"' in staff(role).get("/staff/fleet").text
        for role in ("admin", "operator")
    ]
    assert offers == [True, False]


def finished(client, path):
    while "<progress" in (page := client.get(path).text):
        time.sleep(0.05)
    return page
