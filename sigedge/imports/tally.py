"""What an import's outcomes come to."""

from dataclasses import dataclass, field

from sigedge.imports.enrolling import Outcome
from sigedge.spreadsheets.remarks import Remark


@dataclass
class Tally:
    errors: list[Remark] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)
    done: int = 0  # entries
    new_people: int = 0
    added_to: int = 0  # people who were already enrolled, and gain specimens
    added: int = 0
    held: int = 0
    repeated: int = 0

    @property
    def remarks(self) -> list[Remark]:
        return self.errors + self.warnings

    def note(self, remarks: list[Remark]) -> None:
        for remark in remarks:
            (self.errors if remark.is_error else self.warnings).append(remark)

    def count(self, outcome: Outcome) -> None:
        self.note(outcome.remarks)
        self.done += 1
        self.new_people += outcome.is_new
        self.added_to += bool(outcome.added and not outcome.is_new)
        self.added += outcome.added
        self.held += outcome.held
        self.repeated += outcome.repeated
