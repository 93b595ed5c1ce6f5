"""Which columns of a user's table hold what, going by their headings and by what the user has picked."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from sigedge.language import N_, _

_WHO = "(person|student|pupil|candidate|employee|staff|member|customer|client|user|signatory|writer)"

Places: TypeAlias = Mapping["Column", list[int]]


class Column:
    """`patterns` match the headings that users give it, in lower case and without spaces or punctuation.

    They run from the surest to the least sure, after `heading` itself, which messages recommend. A code
    names something, so its figures are not a number.
    """

    def __init__(self, heading: str, *patterns: str, required: bool = False, is_code: bool = False) -> None:
        self.heading, self.required, self.is_code = heading, required, is_code
        self._patterns = [re.escape(_bare(heading)), *patterns]

    @property
    def parts(self) -> tuple["Column", ...]:
        """What the user can pick for it, in the order in which they are joined."""
        return (self,)

    def matches(self, header: list[str]) -> list[int]:
        headings = [_bare(cell) for cell in header]
        for pattern in self._patterns:
            if found := [at for at, heading in enumerate(headings) if re.fullmatch(pattern, heading)]:
                if self.is_code and headings[found[0]] == "id":  # often only the exporting program's own
                    return [at for at, heading in enumerate(headings) if _SOMEBODYS_ID.fullmatch(heading)]
                return found
        return []

    def find(self, header: list[str], picked: Places) -> Places:
        """Where each of its parts may be."""
        return {self: picked[self] if self in picked else self.matches(header)}

    def doubt(self, header: list[str], found: Places, picked: Places) -> str | None:
        for part in self.parts:
            if len(found[part]) > 1:
                return _(
                    "the columns %(value)s could each be the %(heading)s: choose one, or give the "
                    "others another heading",
                    value=listed([header[at] for at in found[part]]),
                    heading=part.heading,
                )
        return self.absence(header) if self.required and not found[self] else None

    def absence(self, header: list[str]) -> str:
        return _(
            "none of the headings %(header)s is the %(heading)s: choose its column, or head that %(word)r",
            header=listed(header),
            heading=self.heading,
            word=self.heading,
        )


class _Name(Column):
    """A name is in one column, or in parts that are joined."""

    @property
    def parts(self) -> tuple[Column, ...]:
        return _FIRST_NAME, _MIDDLE_NAME, self, _LAST_NAME

    def find(self, header: list[str], picked: Places) -> Places:
        found = {part: part.matches(header) for part in self.parts}
        halves = bool(found[_FIRST_NAME]) + bool(found[_LAST_NAME])
        whole = _FULL_NAME.matches(header) or (found[self] if halves != 1 else [])
        whole = whole or ([] if halves else _WHOSE.matches(header))
        if whole or picked.get(self):
            found = {part: whole if part is self else [] for part in self.parts}
        found |= {part: picked[part] for part in self.parts if part in picked}
        if found[_FIRST_NAME] and found[_LAST_NAME] and self not in picked:
            found[self] = []
        return found

    def doubt(self, header: list[str], found: Places, picked: Places) -> str | None:
        halves = found[_FIRST_NAME] + found[_LAST_NAME]
        if found[self] and halves and not any(part in picked for part in self.parts):
            return _(
                "beside %(header)r, the column %(header2)r could be a whole name or a part: choose "
                "which, or head it 'Full name', 'First name' or 'Last name'",
                header=header[halves[0]],
                header2=header[found[self][0]],
            )
        return super().doubt(header, found, picked)


def listed(headings: list[str]) -> str:
    return ", ".join(repr(heading) for heading in headings if heading)


def _bare(heading: str) -> str:
    return re.sub(r"[\s_.:#*'’()/-]", "", heading).casefold()


_SOMEBODYS_ID = re.compile(rf"(.*({_WHO}|learner|login))?id")
_WHOSE = Column("Student", "pupil|learner|candidate|person|employee|member|customer|client")
_WHOSE_PART = f"({_WHO}s?)?"
_FULL_NAME = Column(N_("Full name"), f"{_WHO}fullname")
_FIRST_NAME = Column(N_("First name"), f"{_WHOSE_PART}((name)?(first|given|fore)names?|name(first|given))")
_MIDDLE_NAME = Column(N_("Middle name"), f"{_WHOSE_PART}((name)?middlenames?|namemiddle)")
_LAST_NAME = Column(N_("Last name"), f"{_WHOSE_PART}((name)?(last|family|sur)name|name(last|family))")
NAME = _Name("Name", "names", f"{_WHO}s?name|nameof{_WHO}|accountholder")
ID = Column(
    "ID",
    "personid",
    f"({_WHO}|account|roll|registration|matric)(id|no|number)|idno|idnumber|identifier",
    required=True,
    is_code=True,
)
_NUMBER = "(id|no|number)"
CANDIDATE_ID = Column(
    "ID",
    f"(person|candidate){_NUMBER}",
    f"(student|pupil|learner|roll|registration|reg|matric|matriculation|index|enrolment|exam|examination){_NUMBER}",
    "idno|idnumber|identifier",
    required=True,
    is_code=True,
)
