"""Synthetic customers, their slips, and short words for what staff do with them."""

import io
from csv import DictReader
from functools import cache

import openpyxl
import pypdfium2

from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter import service
from sigedge.counter.figures import SlipFigures
from sigedge.exports import ToBrowser
from sigedge.imaging.decoding import encode_png
from sigedge.imports.mandates import MandateImport
from sigedge.imports.service import import_at_once
from sigedge.roles import Role, Staff
from sigedge.spreadsheets.formats import File
from sigedge.synthetic import Writer
from sigedge_web.counter.demo import one_above_another

CLERK, COLLEAGUE = Staff("operator1", Role.OPERATOR), Staff("operator2", Role.OPERATOR)
SUPERVISOR, ADMIN = Staff("supervisor1", Role.SUPERVISOR), Staff("admin1", Role.ADMIN)
A, B, C = IDS = ("CUST-A", "CUST-B", "CUST-C")
STRANGER = "nobody"
SEEDS = {A: 2, B: 3, C: 4, STRANGER: 13}
HEADER = "Account,Signatory,Rule,From amount,Up to,Start,End,Signatory until"
MANDATES = (
    f"100,{A},any one",
    f"200,{A};{B},either,,500",
    f"200,{A};{B},all,500.01",
    f"300,{A};{B};{C},2 of 3",
)


@cache
def signature(person_id, number=10):
    return Writer(SEEDS[person_id]).sign(number)


def slip(*signers, number=10):
    """Somebody who is named twice signs twice."""
    return one_above_another(
        [signature(each, number + signers[:at].count(each)) for at, each in enumerate(signers)]
    )


def csv(*rows, header=HEADER):
    return "\n".join([header, *rows]).encode()


def load(base, *rows, header=HEADER):
    imported = import_at_once(base, SUPERVISOR, MandateImport(File("m.csv", csv(*rows, header=header))))
    assert imported.errors == []
    return imported


def check(base, account, *signers, amount="100", reference="R1", number=10):
    return service.check_slip(
        base, CLERK, SlipFigures.of(account, amount, reference), slip(*signers, number=number)
    )


def now(base, standing):
    return service.slip(base, standing.slip.key)


def accept_all(base):
    for waiting in check_service.waiting(base):
        check_service.rule(base, SUPERVISOR, waiting.key, Ruling.ACCEPTED, "Known to the branch")


def counted(standing):
    return [line.person_id for line in standing.assessment.count.lines if line.counts]


def stack(base, rows, pages):
    """Rows are "account,amount,reference"."""
    begun = service.begin_stack(File("list.csv", csv(*rows, header="Account,Amount,Reference")))
    service.check_stack(
        base, CLERK, begun, [(f"{at}.png", encode_png(each)) for at, each in enumerate(pages)]
    )
    return service.checked_stack(base, begun.key)


def exported(base, form, first=None, last=None):
    """The PDF's text, the spreadsheet's rows by sheet, or the CSV's records."""
    period = service.chosen_period(base, first and str(first), last and str(last))
    content = service.export_report(base, SUPERVISOR, period, form, ToBrowser()).content
    if form == "pdf":
        pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content))
        return " ".join(" ".join(pages).split())
    if form == "xlsx":
        return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))}
    return list(DictReader(io.StringIO(content.decode())))
