"""The branch counter's pages."""

from flask import Blueprint

from sigedge.counter import wording
from sigedge.jobs import Job
from sigedge.text import written_amount
from sigedge_web.access import only_for
from sigedge_web.counter import accounts, slips, stacks


def routes() -> Blueprint:
    counter = Blueprint("counter", __name__, url_prefix="/staff/counter")
    counter.add_app_template_filter(written_amount, "amount")
    counter.add_app_template_filter(wording.in_words)
    counter.add_app_template_global(lambda: wording, "counter_wording")
    counter.add_app_template_global(slips.held_slips)
    counter.add_app_template_global(slips.slip_of)
    for part in (slips.routes(), slips.day_routes(), stacks.routes(), accounts.routes()):
        counter.register_blueprint(part)
    return only_for(Job.COUNTER, counter)
