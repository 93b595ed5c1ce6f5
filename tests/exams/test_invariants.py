"""What holds for a register after any sequence of arrivals and staff actions. `-m system` tries many more."""

import csv
import io
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

import sigedge
from sigedge import InvalidInputError
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine_discreetly
from sigedge.checks.records import Ruling
from sigedge.errors import NotAllowedError
from sigedge.exams import door, service, wording
from sigedge.exams.attendance import EntryKind
from sigedge.exams.period import ResultsForm
from sigedge.exams.reports import RegisterFile
from sigedge.exports import ToBrowser
from support.hall import (
    HERE,
    NEXT_DOOR,
    OPERATOR,
    SUPERVISOR,
    close,
    id_of,
    imitated,
    register_of,
    report,
    rows_in,
    signed,
    text_in,
)

STATES = ("present", "flagged", "unclear", "rejected", "absent")
LABELS = (
    "Present",
    "Present, but flagged",
    "Unclear whether signed",
    "Rejected",
    "Absent",
    "Came, but not listed",
)
STAFF = (OPERATOR, SUPERVISOR, OPERATOR.approved_by(SUPERVISOR))


@pytest.fixture(scope="module")
def findings(enrolled_home):
    """Candidates, imitators, a classmate's ID, another hall's candidate and an ID that is nobody's."""
    arrivals = [(signed(1), 1), (signed(2), 2), (imitated(1), 1), (imitated(1, 1), 1), (imitated(3), 3)]
    arrivals += [(signed(2, 11), 3), (signed(6), 2), (signed(5), 5), (signed(9), 99), (imitated(1, 1), None)]
    with sigedge.CaseBase(enrolled_home) as base:
        return [
            examine_discreetly(base, picture, claimed and id_of(claimed)) for picture, claimed in arrivals
        ]


class History:
    def __init__(self, base, findings, seed):
        self.base, self.findings, self.random = base, findings, random.Random(seed)
        self.overrides, self.closings, self.changes = [], [], []
        self.issued = {}  # each closed register's rows, by the name of its file

    def step(self, number):
        action = self.random.choices(
            [self.arrive, self.rule, self.correct, self.close_or_reopen, self.stray], [4, 4, 3, 1.5, 1.5]
        )
        before = register_of(self.base)
        try:
            action[0](before, self.random.choice(STAFF), f"Reason {number}.")
        except (NotAllowedError, door.CheckInClosedError):
            assert register_of(self.base).shown == before.shown

    def arrive(self, register, by, reason):
        door.check_in(self.base, self.random.choice(self.findings))

    def rule(self, register, by, reason):
        if checks := [
            e.check for line in register.listed + register.off_list for e in line.entries if e.check
        ]:
            ruling = self.random.choice([*Ruling, Ruling.REJECTED])
            check_service.rule(self.base, by, self.random.choice(checks).key, ruling, reason)
            self.overrides += [f"by {by.actor}: {reason}"] * (ruling != Ruling.TRY_AGAIN)

    def correct(self, register, by, reason):
        line = self.random.choice(register.listed + register.off_list)
        kind = self.random.choice(line.corrections)
        after = service.correct(self.base, by, HERE.key, line.candidate.person_id, kind, reason, line.shown)
        assert (after.attendance, after.flags) != (line.attendance, line.flags), (
            "an offered correction did nothing"
        )
        assert after.rejections == line.rejections
        self.overrides.append(f"by {by.actor}: {reason}")

    def stray(self, register, by, reason):
        """The other hall enters one of this hall's candidates, or sends them away."""
        for kind in (EntryKind.PRESENT, EntryKind.ABSENT):
            with suppress(InvalidInputError):
                service.correct(self.base, by, NEXT_DOOR.key, id_of(4), kind, reason)
                return

    def close_or_reopen(self, register, by, reason):
        if register.sitting.closing:
            service.reopen(self.base, by, HERE.key)
        else:
            close(self.base, by=by)
            self.closings.append((register.counts, {line.key: line.attendance for line in register.lines}))

    def what_was_signed_stands(self):
        register = register_of(self.base)
        changes = wording.changes(register)
        assert changes[: len(self.changes)] == self.changes
        self.changes = changes
        assert [step.counts for step in register.history[::2]] == [counts for counts, _ in self.closings]
        if register.sitting.closing:
            for line in register.listed + register.off_list:
                assert register.at_closing(line) == self.closings[-1][1].get(line.key, "absent")
            [file] = service.export_register(
                self.base, SUPERVISOR, HERE.key, ToBrowser(), [RegisterFile.WORKBOOK]
            )
            book = rows_in(file.content)
            book["Summary"] = [each for each in book["Summary"] if each[0] != "Produced"]
            assert self.issued.setdefault(file.path, book) == book

    def the_reports_agree_and_name_everybody(self, client):
        pdf, book = text_in(report(self.base, "pdf")), rows_in(report(self.base, "xlsx"))
        figures = re.findall(r"<b>(\d+)</b> ([\w ]+)</a>", client.get(f"/staff/sittings/{HERE.key}").text)
        on_screen = {label.lower().replace("not here yet", "absent"): int(count) for count, label in figures}
        counts = [on_screen.get(name, 0) for name in (*STATES, "not on the list")]
        assert sum(counts[:5]) == on_screen["listed"] == 4
        assert " ".join(f"{label} {count}" for label, count in zip(LABELS, counts, strict=True)) in pdf
        assert [dict(book["Summary"])[label] for label in LABELS] == counts
        in_rows = Counter(cells[3].lower() if cells[4] else "unlisted" for cells in book["Register"])
        both_halls = csv.DictReader(io.StringIO(self._results(ResultsForm.CSV).decode()))
        records = [each for each in both_halls if each["sitting"] == HERE.key]
        in_csv = Counter(each["attendance"] if each["listed"] == "true" else "unlisted" for each in records)
        assert [in_rows[name] for name in (*STATES, "unlisted")] == counts
        assert in_csv == in_rows
        sittings = rows_in(self._results(ResultsForm.WORKBOOK))["Sittings"]
        assert [list(each[4:10]) for each in sittings if each[1] == HERE.room] == [counts]
        remarks = " ".join(
            cells[7] or "" for cells in book["Register"] + book["Sent elsewhere, or ID mistyped"]
        )
        assert [each for each in self.overrides if each not in remarks or each not in pdf] == []
        assert [each for each, _ in self.closings if wording.counted(each) not in pdf] == []

    def _results(self, form):
        return service.export_results(self.base, SUPERVISOR, None, None, form, ToBrowser()).content

    def every_state_can_be_left(self):
        """A supervisor can make anybody plainly present, and then plainly absent."""
        register = register_of(self.base)
        for line in register.listed + register.off_list:
            for entry in line.signings:
                if entry.check and not entry.check.is_accepted:
                    check_service.rule(self.base, SUPERVISOR, entry.check.key, Ruling.ACCEPTED, "Passport")
            for kind in (EntryKind.PRESENT, EntryKind.CLEARED):
                with suppress(InvalidInputError):
                    service.correct(
                        self.base, SUPERVISOR, HERE.key, line.candidate.person_id, kind, "Passport"
                    )
            assert service.get_line(self.base, HERE.key, line.key).attendance == "present"
            for entry in line.rejections:
                check_service.rule(self.base, SUPERVISOR, entry.check.key, Ruling.TRY_AGAIN, "A mistake")
            gone = service.correct(
                self.base, SUPERVISOR, HERE.key, line.candidate.person_id, EntryKind.ABSENT, "Left"
            )
            assert gone.attendance == "absent"


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.system) for n in range(3, 40))]
)
def test_a_register_after_any_history(hall, findings, staff, seed):
    history, client = History(hall, findings, seed), staff()
    for number in range(1, 61):
        history.step(number)
        history.what_was_signed_stands()
        if number % 20 == 0:
            history.the_reports_agree_and_name_everybody(client)
    history.every_state_can_be_left()
    history.what_was_signed_stands()
