import io
import json

import numpy as np
import openpyxl
import pypdfium2
import pytest
from click.testing import CliRunner
from PIL import Image

from sigedge.cli import main
from sigedge.counter import service
from sigedge.imaging.decoding import encode_png
from support.bank import CLERK, STRANGER, SUPERVISOR, A, B, C, check, csv, slip, stack
from support.client import PASSWORD

BLANK = np.full((300, 600), 255, np.uint8)
LIST = "Account,Amount,Reference"


@pytest.fixture
def run(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, typed=None):
        arguments = ["--home", str(home), "counter", *line.split()]
        result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return (
            [json.loads(each) for each in result.stdout.splitlines()] if "--json" in line else result.output
        )

    return run


def scan(path, *pages):
    first, *others = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=others)


def test_accounts_are_imported_shown_and_corrected(run, tmp_path):
    (tmp_path / "m.csv").write_bytes(csv(f"gb 04,{B},any,,,,01/02/2999", f"5,{B},2 of 3"))
    assert "could be 1 February or 2 January" in run("import m.csv", 1)
    assert "Dry run: 1 account added" in run("import m.csv --dates day-first --dry-run", 1)
    assert "No account" in run("accounts GB")
    assert "0 changed, 0 unchanged, 1 left out" in run("import m.csv --dates day-first", 1)
    assert [each["account"] for each in run(f"accounts {B} --json")] == ["200", "300", "GB04"]
    assert "(Synthetic writer B), suspended" in run(f"suspend GB04 {B}")
    assert "suspended" not in run(f"suspend GB04 {B} --lift")
    assert "GB04: closed" in run("close GB04")
    assert "above 75.50" in run("approval 75,5")


def test_a_slip_from_check_to_pass(run, tmp_path, accounts):
    (tmp_path / "slip.png").write_bytes(encode_png(slip(A)))
    (tmp_path / "blank.png").write_bytes(encode_png(BLANK))
    assert "1,500.00 or 1.50" in run("check 200 1.500 R1 slip.png", 1)
    assert run("check 200 1500 R1 blank.png --json")[0]["state"] == "retry"
    assert f"Mandate not met. Missing: Synthetic writer B ({B})." in run("check 200 1500 R1 slip.png")
    assert "not met" in run("pass 200 R1", 1)
    assert "Needs approval" in run(f"vouch 200 R1 {B} Telephoned")
    assert "password is wrong" in run("pass 200 R1 --approver operator1", 1, "guess\n")
    assert "approved by operator1" in run("pass 200 R1 --approver operator1", typed=f"{PASSWORD}\n")
    assert run("show 200 r1 --json")[0]["amount"] == "1500.00"
    assert run("check 200 5 R1 --unsigned --json")[0]["flags"] == ["already-passed"]
    assert "Refused" in run("refuse 200 R1 Duplicate")


def test_a_stack_and_the_days_report(run, tmp_path):
    rows = ["100,10.10,=1+1", "200,20.20,2", "100,30,3", "100,40,4", "999,50,5", "200,60,6", "Total,210.30,"]
    (tmp_path / "list.csv").write_bytes(csv(*rows, header=LIST))
    (tmp_path / "scans").mkdir()
    scan(tmp_path / "scans/scan2.tif", slip(A), slip(A, number=11), slip(STRANGER), BLANK, slip(B))
    scan(tmp_path / "scans/scan10.pdf", slip(A, number=11))
    found = run("batch list.csv scans --pass --json")
    assert [each["state"] for each in found] == [
        "passed",
        "flagged",
        "waiting",
        "not_met",
        "not_met",
        "waiting",
    ]
    shown = run("report")
    assert "Passed: 1 for 10.10" in shown
    assert "Undecided: 5 for 200.20" in shown
    assert run("report --day 2020-01-01 --json") == []
    run("report day.pdf day.xlsx")
    printed = pypdfium2.PdfDocument(tmp_path / "day.pdf")[0].get_textpage().get_text_range()
    assert "Same picture: 6 on 200" in " ".join(printed.split())
    cells = openpyxl.load_workbook(io.BytesIO((tmp_path / "day.xlsx").read_bytes()))["Slips"][2]
    assert [(cell.value, cell.data_type) for cell in cells[1:4]] == [("100", "s"), ("=1+1", "s"), (10.1, "n")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["100,1,1", "100,2,2", "100,3,3"], "has 3 pages but the stack has 2"),
        (["100,1,1"], "if both sides were scanned"),
        (["100,1,01", "100,2,1"], "row 3: it has the same account and reference as row 2"),
        (["100,1,1", "100,2.500,2"], "row 3: '2.500' could be"),
        (["100,1,1", ",2,2"], "row 3: an account number is needed"),
    ],
)
def test_a_stack_in_doubt_records_nothing(run, tmp_path, rows, cause):
    (tmp_path / "list.csv").write_bytes(csv(*rows, header=LIST))
    scan(tmp_path / "stack.tif", BLANK, BLANK)
    assert cause in run("batch list.csv stack.tif", 1)
    assert run("report --json") == []


def test_an_extra_page_of_the_scans_is_left_out(run, tmp_path):
    (tmp_path / "list.csv").write_bytes(csv("100,1,1", "200,2,2", header=LIST))
    scan(tmp_path / "stack.tif", slip(A), BLANK, slip(B))
    assert "there is no page 4" in run("batch list.csv stack.tif --without 4", 1)
    assert [each["state"] for each in run("batch list.csv stack.tif --without 2 --json")] == ["clear"] * 2


def test_backs_are_passed_over_and_a_page_column_gives_the_order(run, tmp_path):
    (tmp_path / "list.csv").write_bytes(csv("100,1,1,2", "200,2.000,2,1", header=f"{LIST},Page"))
    scan(tmp_path / "stack.tif", slip(B), BLANK, slip(A), BLANK)
    found = run("batch list.csv stack.tif --backs --decimal comma --json")
    assert [(each["account"], each["state"]) for each in found] == [("200", "not_met"), ("100", "clear")]


@pytest.mark.parametrize(
    ("signers", "amount", "command", "typed", "cause"),
    [
        ([A], "600", "pass 200 R1", {}, "mandate is not met"),
        ([A, B], "2000", "pass 200 R1", {}, "needs the approval of a second member of staff"),
        (
            [A],
            "600",
            "vouch 200 R1 CUST-C Passport",
            {"person_id": C, "means": "Passport"},
            "is not a signatory",
        ),
    ],
)
def test_the_kiosk_refuses_what_the_command_refuses(run, base, staff, signers, amount, command, typed, cause):
    page = f"/staff/counter/slips/{check(base, '200', *signers, amount=amount).slip.key}"
    assert cause in run(command, 1)
    assert cause in staff("admin").confirm(f"{page}/{command.split()[0]}", page=page, **typed).text


def test_a_report_that_could_not_be_written_leaves_no_entry(run, base):
    assert "cannot write" in run("report nowhere/day.pdf", 1)
    assert "Wrote day.pdf" in run("report day.pdf")
    with base.reading() as db:
        assert db.table("events").count_where("kind = 'counter_report.exported'") == 1


def test_a_slip_is_corrected_and_voided_and_the_days_go_to_csv(run, base, tmp_path):
    check(base, "100", A, amount="4")
    assert "no slip is passed" in run("void 100 R1 Mistyped", 1)
    assert run("correct 100 R1 --amount 45 --json")[0]["amount"] == "45.00"
    run("pass 100 R1")
    again = check(base, "100", A, amount="450")
    service.pass_slip(base, CLERK.approved_by(SUPERVISOR), again.slip.key, again.assessment.flags, "Mistyped")
    assert "passed for 45.00 and 450.00: say which" in run("void 100 R1 Mistyped", 1)
    assert run("void 100 R1 Mistyped --amount 45 --json")[0]["state"] == "voided"
    assert "Passed: 1 for 450.00" in run("report days.csv --from 2020-01-01")
    assert [line.split(",")[4:6] for line in (tmp_path / "days.csv").read_text().splitlines()] == [
        ["amount", "state"],
        ["4.00", "replaced"],
        ["45.00", "voided"],
        ["450.00", "passed"],
    ]
    assert "before it starts" in run("report --from 2020-01-02 --to 2020-01-01", 1)
    assert "needs a clerk" in run("approval --doubts clerk")


def test_two_slips_of_a_stack_are_swapped(run, base):
    stack(base, ["100,1,1", "200,2,2"], [slip(B), slip(A)])
    run("swap 100 1 2")
    assert service.latest_slip(base, "200", "2").checks[0].person_id == B
