"""The branch counter's pages."""

from flask import Blueprint

from sigedge.counter import wording
from sigedge.jobs import Job
from sigedge.text import written_amount
from sigedge_web.access import only_for
from sigedge_web.counter import accounts, batches, corrections, days, papers, queue, slips


def routes() -> Blueprint:
    counter = Blueprint("counter", __name__, url_prefix="/staff/counter")
    counter.add_app_template_filter(written_amount, "amount")
    counter.add_app_template_global(lambda: wording, "counter_wording")
    counter.add_app_template_global(queue.held_slips)
    counter.add_app_template_global(queue.slip_of)
    mandates = accounts.routes()
    corrections.add_to(mandates)
    papers.add_to(mandates)
    for part in (slips.routes(), batches.routes(), days.routes(), mandates):
        counter.register_blueprint(part)
    return only_for(Job.COUNTER, counter)
