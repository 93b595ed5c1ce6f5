"""Which columns of a roster hold the ID and the name, going by their headings."""

import re

from sigedge.errors import InvalidInputError

_WHO = "(person|student|pupil|candidate|employee|staff|member|customer|client|user|signatory|writer)"
# Each list runs from the surest heading to the least sure, in lower case and without spaces or punctuation.
_ID = ["(person)?id", f"({_WHO}|account|roll|registration|matric)(id|no|number)|idno|idnumber|identifier"]
_FULL_NAME = [f"{_WHO}?fullname"]
_NAME = ["names?", f"{_WHO}s?name|nameof{_WHO}|accountholder"]
_FIRST_NAME = ["(first|given|fore)names?"]
_MIDDLE_NAME = ["middlenames?"]
_LAST_NAME = ["(last|family|sur)name"]


def is_header(cells: list[str]) -> bool:
    return bool(_columns(cells, _ID))


def id_column(header: list[str]) -> int:
    return _at_most_one(header, _ID, "ID")[0]


def name_columns(header: list[str]) -> list[int]:
    """In the order in which their cells are joined. A roster of IDs alone has none."""
    if full := _at_most_one(header, _FULL_NAME, "Full name"):
        return full
    first = _at_most_one(header, _FIRST_NAME, "First name")
    last = _at_most_one(header, _LAST_NAME, "Last name")
    name = _at_most_one(header, _NAME, "Name")
    if name and len(first + last) == 1:
        raise InvalidInputError(
            f"beside {header[(first + last)[0]]!r}, the column {header[name[0]]!r} could be a whole name "
            "or a part: head it 'Full name', 'First name' or 'Last name'"
        )
    columns = name or first + _columns(header, _MIDDLE_NAME) + last
    if not columns and sum(map(bool, header)) > 1:
        raise InvalidInputError(
            f"none of the headings {_listed(header)} is a name's: head that column 'Name'"
        )
    return columns


def _at_most_one(header: list[str], patterns: list[str], heading: str) -> list[int]:
    columns = _columns(header, patterns)
    if len(columns) > 1:
        rivals = _listed([header[column] for column in columns])
        raise InvalidInputError(
            f"the columns {rivals} could each be the {heading}: give exactly one that heading"
        )
    return columns


def _columns(header: list[str], patterns: list[str]) -> list[int]:
    headings = [re.sub(r"[\s_.:#*'’-]", "", cell).casefold() for cell in header]
    for pattern in patterns:
        if columns := [column for column, heading in enumerate(headings) if re.fullmatch(pattern, heading)]:
            return columns
    return []


def _listed(headings: list[str]) -> str:
    return ", ".join(repr(heading) for heading in headings if heading)
