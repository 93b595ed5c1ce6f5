"""A spreadsheet of people that staff choose, for some other use than an import."""

import secrets
from dataclasses import dataclass

from flask import request

from sigedge import InvalidInputError
from sigedge.imports import service as imports
from sigedge.language import _
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers
from sigedge.spreadsheets.roster import Roster
from sigedge_web import files
from sigedge_web.access import Quotation, scratch, signed_in
from sigedge_web.state import case_base


@dataclass(frozen=True)
class OpenQuestions:
    """For the macro `roster_questions`."""

    doubt: InvalidInputError
    answers: Answers
    token: str


def chosen() -> tuple[Roster, list[str]] | OpenQuestions:
    """With its warnings. While there are questions, the file waits under a token that their form carries."""
    waiting = scratch().setdefault(f"list for {request.endpoint}", {})
    if token := request.form.get("list"):
        if token not in waiting:
            raise InvalidInputError(_("That list is closed. Choose it again."))
        file, before = waiting[token].content
        answers = Answers({**before.given, **before.changed_by(request.form)})
    else:
        picked = files.one_chosen("rows")
        file, answers = File(picked.name, picked.read()), Answers()
    waiting.clear()
    try:
        roster = imports.read_people(case_base(), signed_in(), file, answers)
    except InvalidInputError as error:
        if not answers.needed:
            raise
        waiting[token := secrets.token_hex(8)] = Quotation((file, answers))
        return OpenQuestions(error, answers, token)
    return roster, answers.warnings + roster.warnings
