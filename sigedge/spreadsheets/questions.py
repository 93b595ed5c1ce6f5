"""What a file leaves open is asked, never guessed. The kiosk shows a form, and a command names its option."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sigedge.language import N_

COLUMN = "column "  # and a column's usual heading: the name of the question of where it is
NO_COLUMN, TAB = "-", "(tab)"  # answers to that, beside a heading or a column's letter


@dataclass(frozen=True)
class Question:
    name: str
    words: str
    options: Mapping[str, str] = field(default_factory=dict)  # words by answer; with none, it is typed
    answer: str = ""  # what holds unless the user says otherwise
    is_decision: bool = False  # of what to do, and not of how to read the file

    @property
    def is_of_column(self) -> bool:
        return self.name.startswith(COLUMN)


@dataclass
class Answers:
    """What the user has said about one file. Reading it adds the questions and doubts that came up."""

    given: Mapping[str, str] = field(default_factory=dict)  # by the question's name
    remembered: Mapping[str, dict[str, str]] = field(default_factory=dict)  # columns, by a header's digest
    picked: dict[str, dict[str, str]] = field(default_factory=dict)  # likewise, as they are for this file
    asked: dict[str, Question] = field(default_factory=dict)
    needed: list[str] = field(default_factory=list)  # those for want of which the file was refused
    warnings: list[str] = field(default_factory=list)  # about the file as a whole

    def ask(self, question: Question) -> str:
        answer = self.given.get(question.name) or question.answer
        self.asked[question.name] = replace(question, answer=answer)
        return answer

    def changed_by(self, form: Mapping[str, str]) -> dict[str, str]:
        """The answers on a form of the questions that differ from those which it showed."""
        changed = {}
        for name, question in dict(self.asked).items():
            answer = form.get(name, question.answer).strip()
            if answer != question.answer and (answer in question.options or not question.options):
                changed[name] = answer
        return changed

    def need(self, question: Question) -> None:
        """Before the file is refused."""
        self.ask(question)
        self.needed.append(question.name)


DATE_ORDER = Question(
    "dates",
    N_("How does the file write its dates?"),
    {"day-first": N_("Day first: 01/02 is 1 February"), "month-first": N_("Month first: 01/02 is 2 January")},
)
