from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import sigedge
from sigedge.errors import InvalidInputError, NotAllowedError
from sigedge.roles import Role, Staff
from sigedge.staff import guessing
from sigedge.staff.accounts import Accounts
from sigedge.store import clock
from sigedge.synthetic import Writer
from support.client import PASSWORD

ADMIN = Staff("admin1", Role.ADMIN)


def refusal(accounts, name, password="a wrong one"):
    with pytest.raises(NotAllowedError) as refused:
        accounts.authenticate(name, password)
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
    accounts = Accounts(base)
    assert accounts.add_first_admin(" admin1 ", PASSWORD) == ADMIN
    assert accounts.find("admin1").password_hash.startswith("scrypt:32768:")
    assert PASSWORD.encode() not in on_the_disk(home)
    with pytest.raises(NotAllowedError):
        accounts.add_first_admin("admin2", PASSWORD)


def test_a_case_base_that_has_held_anybody_cannot_be_claimed(base):
    base.enrol("0042", Writer(1).sign(0))
    assert not Accounts(base).is_unclaimed()
    base.erase("0042")
    assert not Accounts(base).is_unclaimed()


def test_a_name_in_any_case_and_a_password_from_any_keyboard_will_do(accounts):
    accounts.add("Opérateur 2", Role.OPERATOR, "clé de l'opérateur", ADMIN)
    decomposed = "cle\u0301 de l'ope\u0301rateur"
    assert accounts.authenticate(" OPÉRATEUR  2", decomposed).staff.name == "Opérateur 2"


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("Operator1", PASSWORD, "already"),
        (" ", PASSWORD, "1 to 40"),
        ("x" * 41, PASSWORD, "1 to 40"),
        ("Kiosk", PASSWORD, "sigedge itself"),
        ("command line (uid 0)", PASSWORD, "brackets"),
        ("operator2", "short", "8 to 200"),
        ("operator2", "Password12", "guessed"),
        ("operator2", "operator2!", "guessed"),
        ("operator2", "abababab", "guessed"),
    ],
)
def test_a_bad_account_is_refused(accounts, name, password, cause):
    with pytest.raises(InvalidInputError, match=cause):
        accounts.add(name, Role.OPERATOR, password, ADMIN)


def test_only_an_admin_manages_others_and_one_always_remains(accounts):
    supervisor = Staff("supervisor1", Role.SUPERVISOR)
    for deed in (
        lambda by: accounts.remove("admin1", by),
        lambda by: accounts.set_role("admin1", Role.OPERATOR, by),
    ):
        with pytest.raises(NotAllowedError):
            deed(supervisor)
        with pytest.raises(InvalidInputError, match="only admin"):
            deed(ADMIN)
    with pytest.raises(NotAllowedError):
        accounts.set_password("admin1", "another passphrase", supervisor)


@pytest.mark.parametrize("name", ["operator1", "nobody"])
def test_guessing_slows_alike_for_any_name_and_across_a_restart(accounts, home, wait, name):
    assert {refusal(accounts, name) for _ in range(3)} == {"the name or the password is wrong"}
    with sigedge.CaseBase(home) as restarted:
        assert refusal(Accounts(restarted), name, PASSWORD).endswith("in 5 s")
    wait(5)
    assert "is wrong" in refusal(accounts, name)
    assert refusal(accounts, name).endswith("in 10 s")
    assert b"nobody" not in on_the_disk(home)


def test_guesses_made_at_once_all_count(accounts, wait):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(refusal, [accounts] * 8, ["operator1"] * 8))
    assert sum("is wrong" in answer for answer in answers) == guessing.FREE_TRIES


def test_endless_guessing_neither_fills_the_log_nor_locks_out_for_long(base, accounts, wait):
    for _ in range(30):
        assert "is wrong" in refusal(accounts, "admin1")
        wait(guessing.LONGEST_WAIT_SECONDS)
    with base.reading() as db:
        assert db["events"].count_where("kind = 'staff.password_refused'") == 20
    assert accounts.authenticate("admin1", PASSWORD).staff == ADMIN


def test_every_change_is_audited(base, accounts):
    accounts.set_role("operator1", Role.SUPERVISOR, ADMIN)
    accounts.set_password("operator1", "another passphrase", ADMIN)
    accounts.remove("operator1", ADMIN)
    with base.reading() as db:
        logged = db.execute("SELECT kind, actor FROM events WHERE subject = 'operator1'").fetchall()
    kinds = ["staff.role_changed", "staff.password_changed", "staff.removed"]
    assert logged == [("staff.added", "library"), *((kind, "admin1") for kind in kinds)]
