"""Candidates who are on the list but not enrolled. Their first sitting enrols them, if they agree."""

from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.checks.records import Check, Ruling
from sigedge.confirming import fingerprint
from sigedge.exams.attendance import THE_DEVICE, RegisterLine
from sigedge.exams.register import Register
from sigedge.store import records, spellings


@dataclass(frozen=True)
class Newcomer:
    line: RegisterLine
    checks: list[Check]  # what they signed, the earliest first
    vouched: Check  # the one that staff answer for

    @property
    def has_consented(self) -> bool:
        return any(each.has_consent and each.is_accepted for each in self.checks)

    @property
    def shown(self) -> str:
        return fingerprint((self.line.candidate, [(each.key, each.shown) for each in self.checks]))


def of(db: Database, register: Register) -> list[Newcomer]:
    """Those who have signed, in order of seat. A signature that matches somebody else enrols nobody."""
    found = []
    for line in register.listed:
        person_id = line.candidate.person_id
        checks = [each.check for each in line.signings if each.check and _is_theirs(each.check)]
        if not checks or line.resembles or records.find_key(db, spellings.id_meant(db, person_id)):
            continue
        if standing := [each for each in checks if each.ruling != Ruling.TRY_AGAIN]:
            found.append(Newcomer(line, checks, max(standing[::-1], key=lambda each: each.has_picture)))
    return found


def _is_theirs(check: Check) -> bool:
    """The device sets a first signature aside when a second is given, and finds no fault with it."""
    return check.decision is not None and (check.ruling != Ruling.TRY_AGAIN or check.ruled_by == THE_DEVICE)
