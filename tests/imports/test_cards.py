"""Cards in bulk, from a layout that was made of one filled-in card."""

import io
from functools import cache

import numpy as np
import pytest
from PIL import Image

import sigedge
from sigedge.forms.layout import Layout
from sigedge.imaging.decoding import encode_png
from sigedge.imports import service
from sigedge.imports.cards import CardCorrection, CardImport
from sigedge.imports.sources import OnDisk
from sigedge.synthetic import Writer
from support import cards
from support.cards import BARCODED, PRINTED, card_of, layout_of
from support.imports import ADMIN, previewed
from support.leaks import entries

IDS = {1: "400101", 2: "400202", 3: "400303"}


@cache
def pdf_of_three():
    first, *others = (Image.fromarray(card_of(PRINTED, IDS[writer], writer)) for writer in IDS)
    first.save(file := io.BytesIO(), "PDF", save_all=True, append_images=others, resolution=150, quality=90)
    return file.getvalue()


@pytest.fixture
def folder(tmp_path):
    def holding(**pages):
        (path := tmp_path / "cards").mkdir()
        for name, page in pages.items():
            (path / f"{name}.png").write_bytes(page if isinstance(page, bytes) else encode_png(page))
        return path

    return holding


@pytest.fixture
def listing(tmp_path):
    def written(*rows):
        (path := tmp_path / "list.csv").write_text("\n".join(rows))
        return path

    return written


def owners(base, *writers):
    found = (base.identify(Writer(writer).sign(8)) for writer in writers)
    return [each.candidates[0].person_id for each in found]


def test_a_pdf_is_shown_then_enrolled_by_its_printed_numbers_and_undone(
    base, run, run_json, listing, tmp_path
):
    base.layouts.add("card", layout_of(PRINTED))
    (stack := tmp_path / "stack.pdf").write_bytes(pdf_of_three())
    roster = listing("ID,Name", *(f"{each},Writer {writer}" for writer, each in IDS.items()), "400404,Absent")
    command = "import", stack, "--layout", "card", "--roster", roster
    done = run(*command, "--contact-sheet", tmp_path / "cuts.pdf", typed="y\n")
    assert "3 cards. Would add 3 people and 9 specimens" in done.stdout
    assert "3 cards. Added 3 people and 9 specimens" in done.stdout
    assert "400404 (row 5): on the list, but without a usable card" in done.stderr
    assert (tmp_path / "cuts.pdf").read_bytes().count(b"/Subtype /Image") == 3
    assert owners(base, *IDS) == list(IDS.values())
    assert base.verify("400202", Writer(2).sign(8)).decision == "match"
    assert base.verify("400202", Writer(cards.SAMPLES_WRITER).sign(8)).decision == "no_match"

    base.enrol("400303", Writer(3).sign(9))
    [intake] = run_json("intake", "list")
    assert (intake["people"], intake["specimens"]) == (3, 9)
    assert "Removed 2 people" in run("intake", "undo", intake["key"][:8], "--yes").stdout
    assert [(each.person_id, each.specimens) for each in base.people()] == [("400303", 1)]
    assert "already been undone" in run("intake", "undo", intake["key"], status=1).stderr
    assert "Added 2 people and 9 specimens" in run(*command).stdout


def test_doubts_come_first_and_corrections_read_no_picture_again(base, folder, monkeypatch):
    base.layouts.add("card", layout_of(PRINTED))
    pages = folder(
        scan1=card_of(PRINTED, IDS[1], 1),
        scan2=np.full((600, 900), 240, np.uint8),
        scan3=card_of(PRINTED, IDS[2], 2),
        scan4=b"not a picture",
        scan5=card_of(PRINTED, IDS[3], 3),
    )
    base.enrol(IDS[1], Writer(1).sign(9))
    read, real = [], OnDisk.read
    monkeypatch.setattr(OnDisk, "read", lambda item: read.append(item.name) or real(item))
    before, work = entries(base), CardImport(pages, "card")
    report = previewed(base, work)
    assert entries(base) == before
    assert [each.page.place[-9:] for each in work.contacts] == [f"scan{n}.png" for n in (3, 4, 5, 1)]
    assert "its number reads 400202, which is on no list" in [each.words for each in report.errors]
    assert "1 blank page was skipped" in [each.words for each in report.warnings]

    service.correct_card(ADMIN, work, work.contacts[0].page.number, CardCorrection({1: "B2"}, frozenset({3})))
    previewed(base, work)
    service.carry_out(base, ADMIN, work)
    assert {each.person_id: each.specimens for each in base.people()} == {IDS[1]: 4, "B2": 2}
    assert len(read) == 5


def test_two_cards_that_read_as_one_id_are_both_left_out_unless_they_agree(base, folder):
    base.layouts.add("card", layout_of(PRINTED))
    pages = folder(
        a=card_of(PRINTED, IDS[1], 1), b=card_of(PRINTED, IDS[1], 2), c=card_of(PRINTED, IDS[3], 3)
    )
    report = service.import_at_once(base, ADMIN, CardImport(pages, "card"), {"unlisted": "take"})
    assert [each.person_id for each in base.people()] == [IDS[3]]
    assert [each.words for each in report.errors] == 2 * [
        "another card reads as 400101 too, and their signatures differ"
    ]


def test_a_joint_card_gives_its_areas_to_the_holders_that_the_list_names(base, folder, listing, run):
    design, single = cards.design(BARCODED), layout_of(BARCODED)
    areas = [design.area(box, 1 + at // 2) for at, box in enumerate(design.places)]
    base.layouts.add("joint", single.with_areas(areas, single.numbers))
    pages = folder(a=card_of(BARCODED, "7001", 1, 1, 2, 2), b=card_of(BARCODED, "7002", 3, 3, 4, 4))
    roster = listing("Card,ID,Name", "7001,A,One", "7001,B,Two", "7002,C,Three")
    report = service.import_at_once(base, ADMIN, CardImport(pages, "joint", roster))
    assert owners(base, 1, 2, 3) == ["A", "B", "C"]
    assert [each.words for each in report.errors] == ["nothing says who holder 2 is"]
    assert "which holder" in run("enrol", "D", pages / "b.png", "--layout", "joint", status=1).stderr
    assert (
        "2 specimens added" in run("enrol", "D", pages / "b.png", "--layout", "joint", "--holder", 2).stdout
    )
    assert owners(base, 4) == ["D"]


def test_an_empty_area_is_no_doubt_but_an_unsigned_card_is(base, folder):
    base.layouts.add("card", layout_of(BARCODED))
    pages = folder(a=card_of(BARCODED, "7001", 1, 0, 1, 0), b=card_of(BARCODED, "7002", 0))
    report = service.import_at_once(base, ADMIN, CardImport(pages, "card"))
    assert [(each.person_id, each.specimens) for each in base.people()] == [("7001", 2)]
    assert [each.words for each in report.errors] == ["no area of it is signed"]


def test_a_layout_that_is_changed_after_the_preview_stops_the_import(base, folder):
    base.layouts.add("card", layout := layout_of(BARCODED))
    previewed(base, work := CardImport(folder(a=card_of(BARCODED, "7001", 1, 1, 2, 2)), "card"))
    base.layouts.add("card", Layout.with_areas(layout, layout.areas[:2]), replace=True)
    with pytest.raises(sigedge.InvalidInputError, match="changed after the preview: the layout card"):
        service.carry_out(base, ADMIN, work)
    assert base.people() == []
