"""A small hall for the tests: writers 1 to 4 sit in Hall A, 5 in Hall B, and 6 is on no list."""

import io
from datetime import datetime, timedelta
from functools import cache

import openpyxl
import pypdfium2

from sigedge.checks.findings import examine_discreetly
from sigedge.exams import door, service
from sigedge.exams.reports import RegisterFile
from sigedge.exams.sittings import Sitting
from sigedge.exports import ToBrowser
from sigedge.imaging.ink import find_ink
from sigedge.imports.candidates import CandidateImport
from sigedge.imports.service import import_at_once
from sigedge.roles import Role, Staff
from sigedge.spreadsheets.formats import File
from sigedge.synthetic import Writer

OPERATOR, SUPERVISOR = Staff("operator1", Role.OPERATOR), Staff("supervisor1", Role.SUPERVISOR)
START = (datetime.now() + timedelta(hours=2)).replace(second=0, microsecond=0)
HERE, NEXT_DOOR = Sitting.of("Maths", "Hall A", START), Sitting.of("History", "Hall B", START)
ENROLLED = range(1, 7)


def id_of(writer):
    return f"C-00{writer}"


def row(writer, seat=None, sitting=HERE):
    place = f"{sitting.paper},{sitting.room},{sitting.start:%Y-%m-%d,%H:%M}"
    return f"{id_of(writer)},Synthetic writer {writer},{seat or f'A{writer}'},{place}"


def spreadsheet(*rows):
    return "\n".join(["ID,Name,Seat,Paper,Room,Date,Time", *rows]).encode()


USUAL = [row(1), row(2), row(3), row(4), row(5, "B1", NEXT_DOOR)]


def import_rows(base, *rows, **answers):
    return import_at_once(base, SUPERVISOR, CandidateImport(File("list.csv", spreadsheet(*rows))), answers)


def open_door(base, *sittings):
    service.start_check_in(base, Staff("admin1", Role.ADMIN), [sitting.key for sitting in sittings])


@cache
def signed(writer, number=10):
    return Writer(writer).sign(number)


@cache
def imitated(writer, number=0):
    return Writer(writer).imitate(number)


def arrive(base, picture, claiming=None):
    return door.check_in(base, examine_discreetly(base, find_ink(picture), claiming and id_of(claiming)))


def register_of(base, sitting=HERE):
    return service.get_register(base, sitting.key)


def close(base, sitting=HERE, by=OPERATOR):
    service.close(base, by, sitting.key, even_if_early=True)


def report(base, file, by=SUPERVISOR, sitting=HERE):
    return service.export_register(base, by, sitting.key, ToBrowser(), [RegisterFile(file)])[0].content


def line(base, writer, sitting=HERE):
    found = register_of(base, sitting)
    [only] = (each for each in found.listed + found.off_list if each.candidate.person_id == id_of(writer))
    return only


def attendance(base, sitting=HERE):
    return [each.attendance for each in register_of(base, sitting).listed]


def rows_in(xlsx):
    """Of each sheet, without its headings."""
    book = openpyxl.load_workbook(io.BytesIO(xlsx))
    return {sheet.title: list(sheet.iter_rows(min_row=2, values_only=True)) for sheet in book}


def text_in(pdf):
    return " ".join(
        word for page in pypdfium2.PdfDocument(pdf) for word in page.get_textpage().get_text_range().split()
    )
