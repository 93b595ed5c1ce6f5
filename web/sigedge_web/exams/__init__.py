"""The exam hall's pages: sittings, their registers and their sheets, and check-in on the public screen."""

from flask import Blueprint

from sigedge.exams import wording
from sigedge.jobs import Job
from sigedge_web.access import only_for
from sigedge_web.exams import public, sheets, sittings
from sigedge_web.public.takeover import take_over


def routes() -> Blueprint:
    exams = Blueprint("exams", __name__, url_prefix="/staff/sittings")
    sittings.add_sitting_routes(exams)
    sittings.add_register_routes(exams)
    sittings.add_newcomer_routes(exams)
    sittings.add_closing_routes(exams)
    sittings.add_period_routes(exams)
    sheets.add_routes(exams)
    exams.context_processor(lambda: {"wording": wording})
    exams.add_app_template_global(sittings.place_of)
    take_over(exams, Job.EXAMS, public.TAKEOVER)
    return only_for(Job.EXAMS, exams)
