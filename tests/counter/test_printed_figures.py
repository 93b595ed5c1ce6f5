import numpy as np
import pytest

from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag, SlipState
from sigedge.counter.figures import SlipFigures
from sigedge.counter.printed_figures import UnreadFigureError
from sigedge.imaging import ocr
from support.bank import CLERK, A, B, load, signature, stack
from support.printing import printed_slip


def cheque(*lines, code=None, signer=A, number=10):
    return printed_slip(signature(signer, number), lines, code)


def places(checked):
    return [(each.slip.other_place, each.assessment.flags) for each in checked.slips]


@pytest.mark.parametrize(
    "paper",
    [
        lambda: cheque("Account 4400 1278", "Cheque No. 000731", "Date 04/01/2027"),
        lambda: np.rot90(cheque("Account 44001278", "Ref: 000731"), 2),
        lambda: cheque(code=("QRCode", "44001278;000731")),
        lambda: cheque("Slip number 000731", code=("Code128", "44001278")),
    ],
    ids=["print", "upside down", "QR code", "barcode"],
)
def test_the_account_and_the_reference_are_read(base, paper):
    load(base, f"44001278,{A},any one", f"44001273,{B},any one")
    assert service.figures_on(base, paper(), "", "45", "") == SlipFigures.of("44001278", "45", "000731")


@pytest.mark.parametrize(
    ("lines", "typed", "refusal"),
    [
        (["From account 100 to account 200", "Ref 731"], "", "more than one account"),
        (["Account 900", "Ref 731", "Pay 100.00"], "", "No account"),
        (["Account 100", "Telephone 555731"], "", "reference could not be read"),
        (["Account 100", "Ref 731", "Cheque no 732"], "", "reference could not be read"),
        (["Account 100", "Ref 731"], "200", "another account"),
    ],
)
def test_nothing_is_guessed(base, lines, typed, refusal):
    with pytest.raises(UnreadFigureError, match=refusal):
        service.figures_on(base, cheque(*lines), typed, "45", "")


def test_a_clerk_types_only_the_amount(staff):
    paper = cheque(code=("QRCode", "100 5512"))
    page = staff().post("/staff/counter/slips", paper, account="", amount="45", reference="").text
    assert "Slip 5512" in page
    assert "Mandate met" in page


def test_papers_that_name_each_others_rows_are_put_right(base):
    papers = [cheque(f"Cheque No. 00073{at}", number=10 + at) for at in (2, 1, 3)]
    checked = stack(base, ["100,10,731", "100,400,732", "100,30,733"], papers)
    assert places(checked) == [(2, ()), (1, ()), (None, ())]
    assert service.figures_on(
        base, service.paper_picture(base, checked.ready[0].slip.key), "100", "10", ""
    ) == (SlipFigures.of("100", "10", "000731"))


def test_one_legible_reference_stops_both_until_they_are_swapped(base):
    papers = [
        cheque(code=("QRCode", "000732")),
        cheque(number=11),
        cheque(code=("QRCode", "733"), number=12),
    ]
    checked = stack(base, ["100,10,731", "100,400,732", "100,30,733"], papers)
    assert places(checked) == [(2, (SlipFlag.MISPLACED,)), (1, (SlipFlag.MISPLACED,)), (None, ())]
    corrected = service.correct_slip(
        base, CLERK, checked.slips[0].slip.key, SlipFigures.of("100", "11", "731")
    )
    assert corrected.state == SlipState.FLAGGED
    service.swap_slips(base, CLERK, corrected.slip.key, 2)
    assert service.pass_stack(base, CLERK, checked.key) == 3


def test_nothing_is_read_that_need_not_be(base, monkeypatch):
    load(base, f"400,{B},any one")
    monkeypatch.setattr(ocr, "read_page", lambda page: pytest.fail("it was read"))
    assert service.figures_on(base, cheque(), "100", "45", "731").reference == "731"
    assert len(stack(base, ["100,10,731", "400,20,732"], [cheque(), cheque(signer=B)]).ready) == 2


def test_codes_are_read_without_tesseract(base, monkeypatch):
    monkeypatch.setattr(ocr, "program", lambda: None)
    assert service.figures_on(base, cheque(code=("QRCode", "100,731")), "", "45", "").reference == "731"
    with pytest.raises(UnreadFigureError):
        service.figures_on(base, cheque("Account 100", "Ref 731"), "", "45", "")
