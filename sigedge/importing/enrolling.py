"""Enrol a plan's entries. Each is one transaction, so an interrupted import can simply be run again."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from sigedge.casebase import CaseBase
from sigedge.errors import NoSignatureError, UnknownPersonError, UnreadableImageError
from sigedge.imaging.decoding import read_file
from sigedge.imaging.ink import read_ink
from sigedge.importing.planning import Entry
from sigedge.results import Person


@dataclass(frozen=True)
class Outcome:
    """What became of one entry, or would. Each error stands for a picture that is left out."""

    entry: Entry
    is_new: bool  # the person joins the case base
    added: int
    repeated: int
    held: int = 0  # among those added
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def preview(base: CaseBase, entry: Entry) -> Outcome:
    """Changes nothing. It compares no signatures, so it cannot say which would be held."""
    return _Survey(base, entry).outcome


def carry_out(base: CaseBase, entry: Entry) -> Outcome:
    survey = _Survey(base, entry)
    expected = survey.outcome
    name = None if survey.known_as else entry.name
    if not survey.fresh:
        if name and survey.repeats:
            base.enrol(entry.person_id, survey.repeats[0], name)  # adds nothing but the name
        return expected
    enrolment = base.enrol(entry.person_id, survey.fresh, name)
    return replace(
        expected,
        added=enrolment.added,
        repeated=expected.repeated + expected.added - enrolment.added,
        held=enrolment.held,
        warnings=expected.warnings + [f"{entry.person_id}: {warning}" for warning in enrolment.warnings],
    )


class _Survey:
    """An entry's files, sorted into the fresh, the repeats and the unusable."""

    def __init__(self, base: CaseBase, entry: Entry) -> None:
        person = _enrolled(base, entry.person_id)
        specimens = base.specimens(entry.person_id) if person else []
        self.known_as = person.name if person else None
        self.fresh: list[Path] = []
        self.repeats: list[Path] = []
        self._seen = {hashlib.sha256(base.specimen_image(specimen.key)).digest() for specimen in specimens}
        warnings, errors = [], []
        for path in entry.files:
            try:
                self._sort(path)
            except (UnreadableImageError, NoSignatureError) as error:
                errors.append(f"{path}: {error}")
        if self.known_as and entry.name and entry.name != self.known_as:
            warnings.append(
                f"{entry.person_id}: the roster says {entry.name}, "
                f"but this ID belongs to {self.known_as}, and keeps that name"
            )
        is_new = person is None and bool(self.fresh)
        self.outcome = Outcome(entry, is_new, len(self.fresh), len(self.repeats), 0, warnings, errors)

    def _sort(self, path: Path) -> None:
        file = read_file(path)
        digest = hashlib.sha256(file).digest()
        if digest in self._seen:
            self.repeats.append(path)
        else:
            read_ink(file)  # raises where enrolment would reject the picture
            self._seen.add(digest)
            self.fresh.append(path)


def _enrolled(base: CaseBase, person_id: str) -> Person | None:
    try:
        return base.person(person_id)
    except UnknownPersonError:
        return None
