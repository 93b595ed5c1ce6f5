"""An enrolment under way. It is kept in memory, so an abandoned one leaves nothing behind."""

import secrets
import time
from dataclasses import dataclass, field

from flask import current_app, session

from sigedge import InvalidInputError
from sigedge.capture.source import Picture


@dataclass
class Draft:
    person_id: str
    name: str | None
    pictures: list[Picture] = field(default_factory=list)
    key: str = field(default_factory=secrets.token_hex)
    touched: float = field(default_factory=time.monotonic)


class Drafts:
    """A box has one camera, so it has one draft, which only the browser that began it can reach."""

    def __init__(self) -> None:
        self._draft: Draft | None = None

    def begin(self, person_id: str, name: str | None) -> None:
        self._draft = draft = Draft(person_id, name)
        session["draft"] = draft.key

    def current(self) -> Draft:
        draft = self._draft
        if draft is None or draft.key != session.get("draft"):
            raise InvalidInputError("no enrolment is under way")
        draft.touched = time.monotonic()
        return draft

    def end(self) -> None:
        if self._draft and self._draft.key == session.pop("draft", None):
            self._draft = None

    def expire(self) -> None:
        draft = self._draft
        if draft and time.monotonic() - draft.touched > current_app.config["ENROLMENT_IDLE_SECONDS"]:
            self._draft = None
