import html
import re
import shutil
import sqlite3
from contextlib import closing, nullcontext
from functools import partial

import pytest
from werkzeug.test import Client

import sigedge
from sigedge.audit import chain
from sigedge.backup import local
from sigedge.capture.client import CaptureClient
from sigedge.doctor import rescue, service
from sigedge.roles import Role, Staff
from sigedge.staff import passwords
from sigedge.staff import service as staff_service
from sigedge.store import database
from sigedge_web import create_app
from sigedge_web.doctor.rescue import RescueSwitch, create_rescue
from support.backups import back_up
from support.client import PASSWORD


@pytest.fixture
def staffed(worked, monkeypatch):
    """Backed up, after which one person was erased and another renamed."""
    monkeypatch.setattr(passwords, "METHOD", "scrypt:128:8:1")
    monkeypatch.setattr(rescue, "RESERVE_BYTES", 4096)
    with sigedge.CaseBase(worked) as base:
        for role in Role:
            staff_service.add(base, Staff("library", Role.ADMIN), f"{role}1", role, PASSWORD)
        local.take(worked)
        base.erase("ID-001")
        base.rename("ID-002", "Lost")
    return worked


@pytest.fixture
def harm():
    return None


@pytest.fixture
def app(staffed, damage, harm, sticks):
    if harm:
        damage(harm)

    def kiosk(base):
        return nullcontext(create_app(base, CaptureClient(staffed)))

    with closing(RescueSwitch(staffed, kiosk, partial(create_rescue, sticks=lambda: sticks))) as switch:
        yield switch


class Screen(Client):
    def see(self, path="/"):
        return self.get(path, follow_redirects=True).text

    def send(self, path, on="/", **fields):
        page = self.see(on)
        token = re.search(r'name="csrf.token" \w+="(.+?)"', page)[1]
        if shown := re.search(r'name="shown" value="(.*?)"', page):
            fields.setdefault("shown", html.unescape(shown[1]))
        return self.post(path, data={"csrf_token": token, **fields}, follow_redirects=True).text

    def sign_in(self, name="admin1", password=PASSWORD):
        return self.send("/staff/sign-in", "/staff/sign-in", name=name, password=password)

    def repair(self, way, name="admin1", password=PASSWORD, **fields):
        return self.send("/rescue", way=way, name=name, password=password, **fields)


@pytest.fixture
def screen(app):
    return Screen(app)


def people_in(home):
    with sigedge.CaseBase(home) as base:
        assert list(chain.faults(base.store)) == []
        return [(person.person_id, person.name) for person in base.people()]


@pytest.mark.parametrize("harm", ["gone", "emptied", "header", "schema", "cut", "page"])
def test_damage_gives_a_screen_and_an_admin_the_way_back(screen, home, harm):
    if harm == "page":  # it shows only once the log is used
        screen.sign_in()
    assert "The records are damaged" in screen.see("/staff/anything")
    assert str(home) not in screen.see()
    assert "The records are back" in (said := screen.repair("local:1.sqlite", " Admin1"))
    is_readable = harm in ("header", "schema")
    assert people_in(home) == [("ID-002", "Lost" if is_readable else "Synthetic writer 2")]
    assert ("may be missing" in said) != is_readable
    assert "was not used" not in said
    screen.sign_in()
    assert "Went back to a local backup" in screen.see("/staff/audit")


@pytest.mark.parametrize("harm", ["gone"])
def test_only_an_admin_repairs_and_guesses_are_slowed(screen, home):
    for name, password in (("supervisor1", PASSWORD), ("admin1", "wrong"), ("nobody", PASSWORD)):
        assert "not an admin" in screen.repair("local:1.sqlite", name, password)
    assert "Too many wrong passwords" in screen.repair("local:1.sqlite")
    assert screen.post("/rescue", data={"way": "local:1.sqlite"}).status_code == 303
    assert "Nothing has changed" in screen.send("/rescue/try-again")
    assert not (home / "casebase.sqlite").exists()


@pytest.mark.parametrize("harm", ["gone"])
@pytest.mark.parametrize("way", ["", "local:../casebase.sqlite", "stick:none", "empty"])
def test_a_way_that_is_not_on_offer_is_refused(screen, home, way):
    assert 'role="alert"' in screen.repair(way)
    assert not (home / "casebase.sqlite").exists()


def test_open_pages_are_sent_away_when_the_case_base_goes_and_come_back_with_it(screen, home):
    screen.sign_in()
    (home / "casebase.sqlite").unlink()
    assert screen.get("/staff/pulse?polling=1", follow_redirects=True).status_code == 503
    assert screen.get("/staff/pulse?polling=1").status_code == 401
    assert screen.post("/watch", headers={"X-CSRFToken": "old"}).status_code == 401
    local.recover(home)
    assert "The records are damaged" not in screen.send("/rescue/try-again")


def test_the_status_page_leads_to_the_way_back_and_it_can_be_left_again(screen):
    screen.sign_in()
    assert "Go back to the local backup of" in screen.send("/staff/status/go-back", "/staff/status")
    assert "The records are damaged" not in screen.send("/rescue/try-again")


def test_a_backup_file_on_a_stick_is_a_way_back(screen, home, sticks, tmp_path, quick_passphrases):
    sticks.append(stick := tmp_path / "STICK")
    stick.mkdir()
    (stick / "other.txt").touch()
    with sigedge.CaseBase(home) as base:
        back_up(base, stick / "all.backup", "a long passphrase")
    (home / "casebase.sqlite").unlink()
    assert re.findall(r'value="(stick:.*?)"', screen.see()) == ["stick:STICK/all.backup"]
    screen.repair("stick:STICK/all.backup", passphrase="a long passphrase")
    assert people_in(home) == [("ID-002", "Lost")]


@pytest.mark.parametrize("harm", ["header"])
def test_with_no_backup_a_box_starts_empty_only_on_its_passphrase(screen, home, monkeypatch):
    def check_passphrase(passphrase):
        if passphrase != "the box's passphrase":
            raise sigedge.NotAllowedError("wrong passphrase")

    shutil.rmtree(home / "backups")
    assert "Ask the person who installed" in screen.see()
    assert "cannot be done here" in screen.repair("empty")
    monkeypatch.setenv("SIGEDGE_KEEPER", "none")
    monkeypatch.setattr(rescue, "check_passphrase", check_passphrase)
    assert "Wrong passphrase" in screen.repair("empty")
    screen.repair("empty", "admin2", "the box's passphrase")
    assert people_in(home) == []
    screen.sign_in("admin2", "the box's passphrase")
    assert "Started an empty database" in screen.see("/staff/audit")


def test_records_that_are_rebuilt_without_their_accounts_get_the_rescuers(staffed, tamper):
    shutil.rmtree(staffed / "backups")
    tamper("DROP TABLE staff")
    rescuer = Staff("admin2", Role.ADMIN)
    done = service.take_way_back(
        staffed, rescuer, "rebuild", [], is_full=False, password=PASSWORD, passphrase=""
    )
    assert "The password of admin1 could not be read. Add that account again." in done.warnings()
    assert people_in(staffed) == [("ID-002", "Lost")]
    with sigedge.CaseBase(staffed) as base:
        assert staff_service.everyone(base) == [rescuer]


def test_a_full_disk_gives_a_screen_and_an_admin_makes_room(staffed, monkeypatch, request):
    """SQLite's own limit on pages stands in for the disk: system/test_full_disk.py fills a real one."""
    connect = database.connect

    def with_no_room(path):
        db = connect(path)
        if (staffed / rescue.RESERVE).exists():
            db.execute("PRAGMA max_page_count = 1")
        return db

    local.take(staffed)
    rescue.keep_reserve(staffed)
    with closing(sqlite3.connect(staffed / "casebase.sqlite")) as connection:
        connection.execute("VACUUM")
    monkeypatch.setattr(database, "connect", with_no_room)
    screen = request.getfixturevalue("screen")
    assert any("The disk is full" in screen.sign_in() for _ in range(50))
    assert "local:" not in screen.see()
    monkeypatch.setattr(rescue, "keep_reserve", lambda home: None)
    assert "The disk is full" not in screen.repair("room")
    assert [backup.name for backup in database.local_backups(staffed)] == ["2.sqlite"]
    assert "Signed in as" in screen.sign_in()
    assert people_in(staffed) == [("ID-002", "Lost")]


def test_making_room_keeps_the_only_backup_even_if_a_page_of_it_is_damaged(staffed):
    [backup] = database.local_backups(staffed)
    with backup.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)
    assert not local.is_intact(backup)
    rescue.make_room(staffed)
    assert database.local_backups(staffed) == [backup]


@pytest.mark.parametrize("harm", ["gone"])
def test_a_way_back_that_is_no_longer_as_it_was_shown_is_refused(screen, home):
    shown = '{"local:1.sqlite": "Go back to the local backup of 2020-01-01 09:00"}'
    assert "something changed after it was shown" in screen.repair("local:1.sqlite", shown=shown)
    assert not (home / "casebase.sqlite").exists()


@pytest.mark.parametrize("harm", ["header"])
def test_a_walk_back_to_the_backup(browser):
    browser.open("/")
    browser.see("The records are damaged")
    browser.audit("rescue")
    browser.press("For the admin")
    browser.type("Admin's name", "admin1")
    browser.type("Password", PASSWORD)
    browser.audit("rescue-admin")
    browser.press("Go ahead")
    browser.see("Later entries that were kept")
    browser.audit("rescue-done")
    browser.press("Continue")
    browser.ask("document.querySelector('.viewfinder')")
