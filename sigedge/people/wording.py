"""The choices that commands and pages offer, and their words. It loads nothing slow, for `--help`."""

from enum import StrEnum


class OtherName(StrEnum):
    """What an enrolment does where the ID belongs to somebody with another name."""

    REFUSE = "refuse"
    KEEP = "keep"  # it is the same person, and the name on the record is right
    REPLACE = "replace"  # it is the same person, who has changed their name
