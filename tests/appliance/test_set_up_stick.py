"""One stick brings a new box into its fleet, and upgrades it. Only systemd and the release are made up."""

import shutil

import pytest

from sigedge.appliance import paths, root_helper, service, upgrade
from sigedge.jobs import Job
from sigedge.roles import Role
from sigedge.sync import service as fleet
from support.client import Client, shown_on
from support.fleet import ADMIN, PASSPHRASE, enrol, ids, share_account, sync


@pytest.fixture
def home(box):
    return paths.HOME


@pytest.fixture
def stick(running_root_helper, volume, device, sticks, quick_passphrases):
    sticks.append(stick := paths.STICKS / "DATA (sda1)")
    stick.mkdir()
    fleet.create(office := device("office"), ADMIN, "Office")
    share_account(office, "chief", Role.ADMIN)
    enrol(office, "1", 1, [0])
    fleet.prepare_setup(office, ADMIN, stick, "Hall A", Job.EXAMS, PASSPHRASE)
    sync(stick, office)
    return stick


def test_a_new_box_asks_for_its_own_passphrase_and_then_the_sticks(stick, passphrase, app, base, one_browser):
    stranger, browser = Client(app), one_browser
    assert "Hall A" not in stranger.get("/staff/set-up").text
    refusal = stranger.post("/staff/set-up", setup=f"{stick.name}/Hall A", its_passphrase=PASSPHRASE)
    assert (refusal.status_code, fleet.setups_on(stick)) == (403, ["Hall A"])
    browser.open("/staff/sign-in")
    browser.type("The box's passphrase", passphrase)
    browser.press("Continue")
    browser.press("Use a set-up stick")
    browser.type("The set-up's passphrase", PASSPHRASE)
    browser.audit("set-up-stick")
    browser.press("Set it up")
    browser.see("This device is set up")
    browser.audit("set-up-stick-done")
    browser.press("Sign in with an account of the fleet")
    assert "Create the first admin" not in browser.text
    browser.sign_in("chief")
    browser.see("Signed in as")
    assert ids(base) == ["1"]


def test_a_box_whose_stick_is_pulled_cannot_be_claimed_and_says_what_it_awaits(stick, passphrase, app, base):
    fleet.take_setup(base, ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
    owner = Client(app)
    assert "have not arrived yet" in owner.post("/staff/box/claim", passphrase=passphrase).text
    account = {"name": "mole", "password": PASSPHRASE, "password_again": PASSPHRASE}
    assert "only an admin can add" in owner.post("/staff/first-admin", **account).text


def test_the_upgrade_on_the_stick_is_installed_once_its_key_is_trusted(
    stick, passphrase, release, system_programs, app, base, tmp_path, monkeypatch
):
    def systemctl(*words):
        assert words[-1] == upgrade.UNIT
        service.try_upgrade()
        service.settle_upgrade()

    monkeypatch.setattr(root_helper, "run", systemctl)
    key, package = upgrade.trusted_key(), release(doctor=f'echo "$SIGEDGE_HOME" >{tmp_path}/tried')
    paths.TRUSTED_KEY.unlink()
    shutil.copy(tmp_path / "admin.pub", stick)
    shutil.copy(package, carried := stick / "sigedge_99.0_all.deb")
    shutil.copy(upgrade.signature_of(package), upgrade.signature_of(carried))
    fleet.take_setup(base, ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
    assert sync(stick, base).upgrade == "99.0"
    (admin := Client(app)).sign_in("chief")
    chosen = f"{stick.name}/{carried.name}"
    assert f'value="{chosen}"' in admin.get("/staff/fleet").text
    refusal = admin.post("/staff/box/upgrade", package_on_stick=chosen).text
    assert ("trusts no upgrade key yet" in refusal, key in refusal) == (True, True)
    admin.confirm("/staff/box/trust_key", page="/staff/box", key=key, passphrase=passphrase)
    waiting = admin.post("/staff/box/upgrade", package_on_stick=chosen)
    assert admin.post("/staff/box/now/start_upgrade", shown=shown_on(waiting)).status_code == 204
    assert [folder.name for folder in paths.RELEASES.iterdir()] == ["99.0"]
    assert (tmp_path / "tried").read_text().strip() == str(paths.HOME)
    assert "Upgraded from" in admin.get("/staff/box").text
    assert (sync(stick, base).is_whole, ids(base)) == (True, ["1"])
