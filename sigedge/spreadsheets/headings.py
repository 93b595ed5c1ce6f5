"""Which columns of a user's table hold what, going by their headings."""

import re

from sigedge.errors import InvalidInputError

_WHO = "(person|student|pupil|candidate|employee|staff|member|customer|client|user|signatory|writer)"


class Column:
    """`patterns` match the headings that users give it, in lower case and without spaces or punctuation.

    They run from the surest to the least sure, after `heading` itself, which messages recommend.
    """

    def __init__(self, heading: str, *patterns: str, required: bool = False) -> None:
        self.heading, self.required = heading, required
        self._patterns = [re.escape(_bare(heading)), *patterns]

    def matches(self, header: list[str]) -> list[int]:
        headings = [_bare(cell) for cell in header]
        for pattern in self._patterns:
            if found := [at for at, heading in enumerate(headings) if re.fullmatch(pattern, heading)]:
                return found
        return []

    def find(self, header: list[str]) -> list[int]:
        """Where it is, if anywhere. Raises where that is not certain."""
        found = self.matches(header)
        if len(found) > 1:
            raise InvalidInputError(
                f"the columns {listed([header[at] for at in found])} could each be the {self.heading}: "
                "give exactly one that heading"
            )
        if self.required and not found:
            raise self.missing_from(header)
        return found

    def missing_from(self, header: list[str]) -> InvalidInputError:
        return InvalidInputError(
            f"none of the headings {listed(header)} is the {self.heading}: head that column {self.heading!r}"
        )


class _Name(Column):
    """A name is in one column, or in parts that are joined."""

    def find(self, header: list[str]) -> list[int]:
        if full := _FULL_NAME.find(header):
            return full
        first, last, name = _FIRST_NAME.find(header), _LAST_NAME.find(header), super().find(header)
        if name and len(first + last) == 1:
            raise InvalidInputError(
                f"beside {header[(first + last)[0]]!r}, the column {header[name[0]]!r} could be a whole name "
                "or a part: head it 'Full name', 'First name' or 'Last name'"
            )
        return name or first + _MIDDLE_NAME.matches(header) + last


def listed(headings: list[str]) -> str:
    return ", ".join(repr(heading) for heading in headings if heading)


def _bare(heading: str) -> str:
    return re.sub(r"[\s_.:#*'’()/-]", "", heading).casefold()


_FULL_NAME = Column("Full name", f"{_WHO}fullname")
_FIRST_NAME = Column("First name", "(first|given|fore)names?")
_MIDDLE_NAME = Column("Middle name", "middlenames")
_LAST_NAME = Column("Last name", "(family|sur)name")
NAME = _Name("Name", "names", f"{_WHO}s?name|nameof{_WHO}|accountholder")
ID = Column(
    "ID",
    "personid",
    f"({_WHO}|account|roll|registration|matric)(id|no|number)|idno|idnumber|identifier",
    required=True,
)
_NUMBER = "(id|no|number)"
CANDIDATE_ID = Column(
    "ID",
    f"(person|candidate){_NUMBER}",
    f"(student|pupil|learner|roll|registration|reg|matric|matriculation|index|enrolment|exam|examination){_NUMBER}",
    "idno|idnumber|identifier",
    required=True,
)
