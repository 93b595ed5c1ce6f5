from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import sigedge
from sigedge.errors import InvalidInputError, NotAllowedError
from sigedge.roles import Role, Staff
from sigedge.staff import guessing, service
from sigedge.store import clock
from sigedge.synthetic import Writer
from support.client import PASSWORD

ADMIN = Staff("admin1", Role.ADMIN)


def refusal(base, name, password="a wrong one"):
    with pytest.raises(NotAllowedError) as refused:
        service.authenticate(base, name, password)
    return str(refused.value)


def on_the_disk(home):
    return b"".join(file.read_bytes() for file in home.iterdir() if file.is_file())


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock, and moves it by so many seconds."""
    now = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: now[0])
    return lambda seconds: now.insert(0, now[0] + timedelta(seconds=seconds))


def test_only_an_untouched_device_can_be_claimed(base, home):
    assert service.add_first_admin(base, " admin1 ", PASSWORD).staff == ADMIN
    assert service.find(base, "admin1").password_hash.startswith("scrypt:32768:")
    assert PASSWORD.encode() not in on_the_disk(home)
    with pytest.raises(NotAllowedError):
        service.add_first_admin(base, "admin2", PASSWORD)


def test_a_case_base_that_has_held_anybody_cannot_be_claimed(base):
    base.enrol("0042", Writer(1).sign(0))
    assert not service.is_unclaimed(base)
    base.erase("0042")
    assert not service.is_unclaimed(base)


def test_a_name_in_any_case_and_a_password_from_any_keyboard_will_do(base, accounts):
    service.add(base, ADMIN, "Opérateur 2", Role.OPERATOR, "clé de l'opérateur")
    decomposed = "cle\u0301 de l'ope\u0301rateur"
    assert service.authenticate(base, " OPÉRATEUR  2", decomposed).staff.name == "Opérateur 2"


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("Operator1", PASSWORD, "already"),
        (" ", PASSWORD, "1 to 40"),
        ("x" * 41, PASSWORD, "1 to 40"),
        ("Kiosk", PASSWORD, "sigedge itself"),
        ("command line (uid 0)", PASSWORD, "brackets"),
        ("operator2", "short", "8 to 200"),
        ("operator2", "Password12", "easy to guess"),
        ("operator2", "operator2!", "easy to guess"),
        ("operator2", "abababab", "easy to guess"),
    ],
)
def test_a_bad_account_is_refused(base, accounts, name, password, cause):
    with pytest.raises(InvalidInputError, match=cause):
        service.add(base, ADMIN, name, Role.OPERATOR, password)


def test_only_an_admin_manages_others_and_one_always_remains(base, accounts):
    supervisor = Staff("supervisor1", Role.SUPERVISOR)
    for deed in (
        lambda by: service.remove(base, by, "admin1"),
        lambda by: service.set_role(base, by, "admin1", Role.OPERATOR),
    ):
        with pytest.raises(NotAllowedError):
            deed(supervisor)
        with pytest.raises(InvalidInputError, match="only admin"):
            deed(ADMIN)
    with pytest.raises(NotAllowedError):
        service.reset_password(base, supervisor, "admin1", "another passphrase")


@pytest.mark.parametrize("name", ["operator1", "nobody"])
def test_guessing_slows_alike_for_any_name_and_across_a_restart(base, accounts, home, wait, name):
    assert {refusal(base, name) for _ in range(3)} == {"the name or the password is wrong"}
    with sigedge.CaseBase(home) as restarted:
        assert refusal(restarted, name, PASSWORD).endswith("in 5 s")
    wait(5)
    assert "is wrong" in refusal(base, name)
    assert refusal(base, name).endswith("in 10 s")
    assert b"nobody" not in on_the_disk(home)


def test_guesses_made_at_once_all_count(base, accounts, wait):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(refusal, [base] * 8, ["operator1"] * 8))
    assert sum("is wrong" in answer for answer in answers) == guessing.FREE_TRIES


def test_endless_guessing_neither_fills_the_log_nor_locks_out_for_long(base, accounts, wait):
    for _ in range(30):
        assert "is wrong" in refusal(base, "admin1")
        wait(guessing.LONGEST_WAIT_SECONDS)
    with base.reading() as db:
        assert db["events"].count_where("kind = 'staff.password_refused'") == 20
    assert service.authenticate(base, "admin1", PASSWORD).staff == ADMIN


def test_every_change_is_audited(base, accounts):
    service.set_role(base, ADMIN, "operator1", Role.SUPERVISOR)
    service.reset_password(base, ADMIN, "operator1", "another passphrase")
    service.remove(base, ADMIN, "operator1")
    with base.reading() as db:
        logged = db.execute("SELECT kind, actor FROM events WHERE subject = 'operator1'").fetchall()
    kinds = ["staff.role_changed", "staff.password_changed", "staff.removed"]
    assert logged == [("staff.added", "library"), *((kind, "admin1") for kind in kinds)]
