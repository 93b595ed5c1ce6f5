"""Backups, as an admin makes them, and damage, as a worn card does it."""

import pytest

import sigedge
from sigedge.backup import local, service
from sigedge.counter import service as counter
from sigedge.exports import ToFile
from sigedge.roles import Role, Staff
from sigedge.staff import passwords
from sigedge.staff import service as staff_service
from sigedge.store.database import connect
from support import bank
from support.client import PASSWORD
from support.fleet import enrol

ADMIN = Staff("admin1", Role.ADMIN)


def back_up(base, file, passphrase):
    return service.back_up(base, ADMIN, ToFile(file, str), passphrase)


def flip_a_bit(file, within):
    """In the middle of the last place in a database that holds those bytes."""
    with connect(file) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    content = file.read_bytes()
    place = content.rindex(within) + len(within) // 2
    with file.open("r+b") as opened:
        opened.seek(place)
        opened.write(bytes([content[place] ^ 1]))


def spoil_picture(file, picture):
    """One bit of it. A connection that is open sees that too."""
    spoiled = bytearray(picture)
    spoiled[len(picture) // 2] ^= 1
    with connect(file) as db:
        assert db.execute("UPDATE files SET file = ? WHERE file = ?", [spoiled, picture]).rowcount


def work_around_a_backup(home):
    """After it a cheque is passed, staff are changed, and people are erased, suspended and enrolled."""
    with pytest.MonkeyPatch.context() as patch, sigedge.CaseBase(home) as base:
        patch.setattr(passwords, "METHOD", "scrypt:128:8:1")
        for person_id in (bank.A, bank.B):
            base.enrol(person_id, [bank.signature(person_id, n) for n in range(4)])
        bank.load(base, bank.MANDATES[0])
        for role in (Role.ADMIN, Role.SUPERVISOR):
            staff_service.add(base, ADMIN, f"{role}1", role, PASSWORD)
        enrol(base, "ERASED-SINCE", 6, [0])
        local.take(home)
        base.erase("ERASED-SINCE")
        counter.pass_slip(base, bank.CLERK, bank.check(base, "100", bank.A).slip.key)
        base.set_note(bank.A, "A NOTE THAT GETS DAMAGED")
        staff_service.remove(base, ADMIN, "supervisor1")
        staff_service.add(base, ADMIN, "operator1", Role.OPERATOR, PASSWORD)
        staff_service.reset_password(base, ADMIN, "admin1", "a later password")
        base.suspend(bank.B)
        base.set_strictness("strict")
        enrol(base, "LATER", 1)
