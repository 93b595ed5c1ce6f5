import pypdfium2
import pytest

from sigedge.reports.canvas import PdfCanvas, Style
from sigedge.reports.fonts import font_for
from sigedge.reports.pdf import PdfReport

NAMES = ["Zoë <b>Test</b> (1) {nb} €", "Łukasz Nguyễn", "परीक्षार्थी तीन", "Тест Ελένη", "রবীন্দ্রনাথ কৌশিক"]
NAMES += ["صلاح عبد الله", "علی\u200cرضا پژوهش\u200cگر", "שלום כהן"]


def texts(content):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]


def test_a_long_table_keeps_every_row_and_repeats_its_header():
    report = PdfReport("Register", "Hall A")
    rows = [[f"seat{number}x", "long " * (number % 40), None] for number in range(120)]
    report.table(["Seat", "Remarks", "Empty"], [*rows, ["", "w" * 9000, ""]], widths=[1, 2, 1])
    pages = texts(report.finish())
    assert all("Seat Remarks" in page and f"Page {n} of" in page for n, page in enumerate(pages, 1))
    assert all("".join(pages).count(row[0]) == 1 for row in rows)
    assert "".join(pages).count("w") == 9000


def written(text):
    canvas = PdfCanvas("Title")
    canvas.pdf.add_page()
    canvas.write(text, (10, 20), Style(30))
    return pypdfium2.PdfDocument(canvas.finish())[0]


def test_names_in_any_script_can_be_searched_for():
    report = PdfReport("Register")
    report.table(["Name"], [[name] for name in NAMES], widths=[1])
    content = report.finish()
    [page] = texts(content)
    assert [name for name in NAMES if name not in page] == []
    assert b"/Subtype /Image" not in content


def test_a_chinese_name_can_be_searched_for():
    if not font_for("王", bold=False):
        pytest.skip("fonts-noto-cjk is not installed")
    assert written("王小明").get_textpage().get_text_range() == "王小明"


def test_a_letter_that_no_font_has_leaves_a_mark():
    assert written("a\U000efffdb").get_textpage().get_text_range() == "a\ufffdb"


def test_arabic_letters_are_joined():
    canvas = PdfCanvas("Title")
    assert canvas.width("ببب", Style(10)) < 0.7 * 3 * canvas.width("ب", Style(10))


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [("तीन שלום", "तनםולש"), ("שלום तीन", "तनםולש"), ("a אב גד 12", "a12דגבא"), ("אב cd גד", "דגcdבא")],
)
def test_a_line_in_two_scripts_runs_the_way_of_its_first(text, from_the_left):
    page = written(text).get_textpage()
    letters = sorted(
        (page.get_charbox(at)[0], page.get_text_range(at, 1)) for at in range(page.count_chars())
    )
    assert "".join(letter for _, letter in letters if letter.isalnum()) == from_the_left


def test_the_same_report_gives_the_same_bytes():
    assert PdfReport("سجل").finish() == PdfReport("سجل").finish()


def test_amounts_end_at_one_edge():
    report = PdfReport("Day")
    report.table(["Amount", "Remarks"], [["7.00", "a"], ["1,250,000.00", "b"]], widths=[1, 3], right=[0])
    page = pypdfium2.PdfDocument(report.finish())[0].get_textpage()
    ends = [sum(page.search(text).get_next()) - 1 for text in ("Amount", "7.00", "1,250,000.00")]
    first, *others = (page.get_charbox(end, loose=True)[2] for end in ends)
    assert others == pytest.approx([first] * 2, abs=0.5)
