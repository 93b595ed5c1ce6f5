import pypdfium2
import pytest

import sigedge
from sigedge import InvalidInputError
from sigedge.audit.chain import faults
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import NotAllowedError
from sigedge.exams import service, wording
from sigedge.exams.attendance import EntryKind
from sigedge.exams.printing import MissingSheets
from sigedge.exports import ToBrowser
from sigedge.sync import service as fleet
from support.fleet import ADMIN, admit, agree, sync
from support.hall import (
    HERE,
    NEXT_DOOR,
    OPERATOR,
    SUPERVISOR,
    USUAL,
    arrive,
    attendance,
    close,
    id_of,
    imitated,
    import_rows,
    line,
    open_door,
    register_of,
    report,
    row,
    rows_in,
    signed,
    text_in,
)


def correct(base, writer, way, by=OPERATOR, reason="Seen in the seat"):
    return service.correct(base, by, HERE.key, id_of(writer), way, reason)


def text_of(page):
    return " ".join(page.get_textpage().get_text_range().split())


def sheets(base):
    return rows_in(report(base, "xlsx"))


def pdf_text(base, file="pdf"):
    return text_in(report(base, file))


def rule(base, writer, ruling, by=OPERATOR, place=-1):
    check_service.rule(base, by, line(base, writer).checks[place].key, ruling, "Card seen")


def test_the_register_follows_rulings(hall):
    arrive(hall, imitated(1), 1)
    [check] = check_service.waiting(hall)
    with pytest.raises(InvalidInputError, match="under Review"):
        correct(hall, 1, EntryKind.CLEARED)
    check_service.rule(hall, OPERATOR, check.key, Ruling.REJECTED, "Not the person on the card")
    assert (line(hall, 1).attendance, line(hall, 1).flags) == ("rejected", ["rejected"])
    check_service.rule(hall, SUPERVISOR, check.key, Ruling.ACCEPTED, "Passport")
    assert line(hall, 1).attendance == "present"
    both = "Rejected by operator1: Not the person on the card. Accepted by supervisor1: Passport"
    assert both in pdf_text(hall)
    assert sheets(hall)["Register"][0][7] == both


@pytest.mark.parametrize("is_set_aside", [True, False])
def test_an_operator_cannot_get_round_a_no_match_by_marking_present(hall, is_set_aside):
    arrive(hall, signed(6), 1)
    [check] = check_service.waiting(hall)
    if is_set_aside:
        check_service.rule(hall, OPERATOR, check.key, Ruling.TRY_AGAIN, "Poor picture")
    else:
        correct(hall, 1, EntryKind.ABSENT)
    with pytest.raises(NotAllowedError, match="needs a supervisor"):
        correct(hall, 1, EntryKind.PRESENT)
    assert correct(hall, 1, EntryKind.PRESENT, SUPERVISOR).attendance == "present"


def test_corrections_are_new_entries_and_settle_only_what_came_before(hall):
    assert correct(hall, 2, EntryKind.PRESENT).attendance == "present"
    for number in (10, 11):
        arrive(hall, signed(1, number))
    assert correct(hall, 1, EntryKind.CLEARED).attendance == "present"
    arrive(hall, imitated(1), 1)
    assert line(hall, 1).flags == ["signature", "second_check_in"]
    assert (correct(hall, 1, EntryKind.ABSENT).attendance, check_service.calls(hall).waiting) == ("absent", 0)
    assert arrive(hall, signed(1, 12)).outcome == "seated"
    assert [entry.kind for entry in line(hall, 1).entries] == [
        "door",
        "door",
        "cleared",
        "door",
        "absent",
        "door",
    ]


def test_after_closing_a_change_takes_a_supervisor_and_is_listed_apart(hall):
    arrive(hall, imitated(1), 1)
    service.close(hall, OPERATOR, HERE.key, even_if_early=True)
    with pytest.raises(InvalidInputError, match="not open"):
        arrive(hall, signed(2))
    for refused in (
        lambda: correct(hall, 2, EntryKind.PRESENT),
        lambda: service.reopen(hall, OPERATOR, HERE.key),
        lambda: check_service.rule(
            hall, OPERATOR, check_service.waiting(hall)[0].key, Ruling.REJECTED, "No card"
        ),
    ):
        with pytest.raises(NotAllowedError):
            refused()
    correct(hall, 2, EntryKind.PRESENT, SUPERVISOR, "=Script handed in")
    check_service.rule(hall, SUPERVISOR, check_service.waiting(hall)[0].key, Ruling.ACCEPTED, "Passport")
    book = sheets(hall)
    assert [cells[3] for cells in book["Register"]] == ["Present", "Present", "Absent", "Absent"]
    assert "with 0 present, 1 flagged and 3 absent" in dict(book["Summary"])["Closed"]
    assert [cells[1:] for cells in book["Changes after closing"]] == [
        (id_of(2), "Marked present", "supervisor1", "=Script handed in"),
        (id_of(1), "Decision", "supervisor1", "Accepted by supervisor1: Passport"),
    ]
    [page] = pypdfium2.PdfDocument(report(hall, "pdf"))
    assert f"A3 {id_of(3)} Synthetic writer 3 Absent" in text_of(page)
    assert "Changes after closing" in text_of(page)


def test_only_whoever_sat_here_counts_as_not_listed(hall):
    for picture, claiming in ((signed(5), None), (signed(6), None), (signed(8), 88), (signed(9), 99)):
        arrive(hall, picture, claiming)
    rule(hall, 99, Ruling.REJECTED)
    for writer in (5, 88, 99):
        correct(hall, writer, EntryKind.ABSENT, reason="Sent away")
    correct(hall, 6, EntryKind.CLEARED)
    close(hall)
    book = sheets(hall)
    assert (dict(book["Summary"])["Came, but not listed"], "Came, but not listed 1" in pdf_text(hall)) == (
        1,
        True,
    )
    assert [cells[1] for cells in book["Register"][4:]] == [id_of(6)]
    assert [cells[1] for cells in book["Sent elsewhere, or ID mistyped"]] == [id_of(5), id_of(88), id_of(99)]
    assert wording.remarks(line(hall, 5, NEXT_DOOR)) == []


def test_a_rejected_impostor_has_a_state_and_evidence_of_their_own(hall):
    for number in range(2):
        arrive(hall, imitated(1, number), 1)
    rule(hall, 1, Ruling.REJECTED)
    assert line(hall, 1).corrections == ["present"]
    close(hall)
    assert (sheets(hall)["Register"][0][3], dict(sheets(hall)["Summary"])["Rejected"]) == ("Rejected", 1)
    assert f"A1 {id_of(1)} Synthetic writer 1 Rejected" in pdf_text(hall)
    assert "0 flagged and 3 absent; 1 rejected" in pdf_text(hall)
    assert "Rejected by operator1: Card seen" in pdf_text(hall, "evidence")


def test_marking_absent_rejects_nobody(hall):
    arrive(hall, imitated(1), 1)
    assert correct(hall, 1, EntryKind.ABSENT).attendance == "absent"


@pytest.mark.parametrize("is_rejected_first", [True, False])
def test_the_real_candidate_can_follow_an_impostor(hall, is_rejected_first):
    arrive(hall, signed(6), 1)
    if is_rejected_first:
        rule(hall, 1, Ruling.REJECTED)
    assert arrive(hall, signed(1), 1).seat == "A1"
    if not is_rejected_first:
        rule(hall, 1, Ruling.REJECTED, place=0)
    assert (line(hall, 1).attendance, line(hall, 1).flags) == ("flagged", ["rejected"])
    assert correct(hall, 1, EntryKind.CLEARED).attendance == "present"
    assert f"Specimens of {id_of(6)}" in pdf_text(hall, "evidence")


def test_a_reopened_register_keeps_its_first_closing_and_all_since(hall, exam, tmp_path):
    arrive(hall, imitated(1), 1)
    signed_off = {
        name: (tmp_path / name).read_bytes() for name in exam("close", HERE.key, "out").splitlines()[1:]
    }
    rule(hall, 1, Ruling.REJECTED, SUPERVISOR)
    service.reopen(hall, SUPERVISOR, HERE.key)
    rule(hall, 1, Ruling.ACCEPTED, SUPERVISOR)
    correct(hall, 2, EntryKind.PRESENT)
    exam("close", HERE.key, "out")
    assert {name: (tmp_path / name).read_bytes() for name in signed_off} == signed_off
    book = sheets(hall)
    assert [(cells[2], cells[4]) for cells in book["Changes after closing"]] == [
        ("Decision", "Rejected by supervisor1: Card seen"),
        ("Reopened", None),
        ("Decision", "Accepted by supervisor1: Card seen"),
        ("Marked present", "Seen in the seat"),
        ("Closed again", "2 present, 0 flagged and 2 absent"),
    ]
    assert "0 present, 1 flagged and 3 absent" in dict(book["Summary"])["First closed"]
    assert all(words in pdf_text(hall) for words in ("First closed", "Reopened", "Closed again"))


def test_what_another_door_brings_after_closing_is_listed_as_a_change(base, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    with sigedge.CaseBase(tmp_path / "other door") as other:
        fleet.create(base, ADMIN, "Front door")
        import_rows(base, *USUAL)
        admit(base, [other], stick)
        correct(other, 1, EntryKind.PRESENT)
        for writer in (2, 3, 4):
            correct(base, writer, EntryKind.PRESENT)
        close(base)
        sync(stick, other, base)
    assert [cells[1:3] for cells in sheets(base)["Changes after closing"]] == [(id_of(1), "Marked present")]
    assert "Present When closed: Absent." in pdf_text(base)


def test_missing_sheets_are_named_in_runs():
    assert "Sheets 1, 3–6, 8–9 are missing." in wording.what_is_missing(
        MissingSheets([1, 3, 4, 5, 6, 8, 9], [])
    )


def test_each_flagged_case_has_a_page_of_evidence(hall):
    for picture, claiming in ((imitated(1), 1), (signed(6), 2), (signed(3), 3)):
        arrive(hall, picture, claiming)
    with pytest.raises(NotAllowedError):
        report(hall, "evidence", OPERATOR)
    _, doubted, other = pypdfium2.PdfDocument(report(hall, "evidence", SUPERVISOR))
    assert "The signature needs review" in text_of(doubted)
    assert f"matches somebody else: {id_of(6)}" in text_of(other)
    pictures = [len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) for page in (doubted, other)]
    assert pictures == [1 + 3, 1 + 3 + 3]
    with hall.reading() as db:
        assert db.execute("SELECT count(*) FROM events WHERE kind = 'specimens.viewed'").fetchone()[0] == 3


@pytest.mark.parametrize("writer", [1, 9], ids=["enrolled", "only listed"])
def test_erasing_a_candidate_leaves_no_id_or_name_in_the_home(hall, home, writer):
    def traces():
        kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file()).lower()
        return [text for text in (id_of(writer), f"writer {writer}") if text.lower().encode() in kept]

    import_rows(hall, *USUAL, row(9))
    import_rows(hall, row(1, "Z1"), *USUAL[1:], row(9, "Z9"))
    service.print_sheets(hall, OPERATOR, HERE.key, ToBrowser())
    arrive(hall, signed(writer), writer)
    arrive(hall, signed(writer, 11), claiming=2)
    correct(hall, writer, EntryKind.ABSENT, reason=f"{id_of(writer)} went home")
    service.close(hall, OPERATOR, HERE.key, even_if_early=True)
    report(hall, "evidence", SUPERVISOR)
    assert len(traces()) == 2
    hall.erase(id_of(writer))
    assert traces() == []
    assert len(sheets(hall)["Register"]) == 4


def test_two_doors_that_each_imported_the_list_give_one_register(base, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    with sigedge.CaseBase(tmp_path / "other door") as other:
        fleet.create(base, ADMIN, "Front door")
        admit(base, [other], stick)
        import_rows(base, *USUAL)
        import_rows(base, row(1, "A9"), *USUAL[1:])
        import_rows(other, *USUAL[::-1], row(6, sitting=HERE))
        for device, writers in ((base, (1, 3)), (other, (2, 3))):
            open_door(device, HERE)
            for writer in writers:
                arrive(device, signed(writer))
        correct(base, 2, EntryKind.PRESENT)
        correct(base, 2, EntryKind.ABSENT)
        sync(stick, base, other, base)
        assert agree(base, other)
        for device in (base, other):
            assert [each.candidate.seat for each in register_of(device).listed] == [
                "A2",
                "A3",
                "A4",
                "A6",
                "A9",
            ]
            assert attendance(device) == ["present", "flagged", "absent", "absent", "present"]
            assert line(device, 3).flags == ["second_check_in"]
            assert list(faults(device.store)) == []
