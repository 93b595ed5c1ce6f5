"""The pages of the three imports."""

from flask import Blueprint

from sigedge.jobs import Job
from sigedge_web.access import only_for
from sigedge_web.imports import candidates, mandates, people


def routes() -> Blueprint:
    imports = Blueprint("imports", __name__)
    lists = Blueprint("candidates", __name__, url_prefix="/staff/sittings")
    accounts = Blueprint("mandates", __name__, url_prefix="/staff/counter/accounts")
    candidates.add_routes(lists)
    mandates.add_to(accounts)
    for part in (people.routes(), only_for(Job.EXAMS, lists), only_for(Job.COUNTER, accounts)):
        imports.register_blueprint(part)
    return imports
