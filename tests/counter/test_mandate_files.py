from datetime import date, datetime
from decimal import Decimal

import pytest

from sigedge import InvalidInputError, NotAllowedError
from sigedge.counter import service
from sigedge.counter.assessment import SlipAssessment
from sigedge.imports.mandates import MandateImport, read_mandates
from sigedge.imports.service import import_at_once
from sigedge.reports.spreadsheet import workbook
from sigedge.spreadsheets.dates import AmbiguousDateError
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers
from support.bank import CLERK, HEADER, MANDATES, SUPERVISOR, A, B, check, csv, load
from support.imports import previewed


def read(*rows, header=HEADER, **answers):
    return read_mandates(File("mandates.csv", csv(*rows, header=header)), Answers(answers))


def terms(*rows, **options):
    [mandate] = read(*rows, **options).mandates.values()
    return [
        (term.scope, term.spelt_rule, [each.person_id for each in term.signatories]) for term in mandate.terms
    ]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Account,Signatory,Rule,Up to", ["1,01;02,any,500", "1,01;02,all,", "TOTAL,,,500"]),
        (
            "A/C No.,Mandate,Limit,Customer ID",
            ["1,all,no limit,02", "1,any,500,01", "1,all,-,01", "1,any,500,02"],
        ),
        ("Account,Signatory,Rule,Above", ['1,"01, 02",either,', "1,01|02,both,500"]),
        ("Account,Signatory,Rule,Min,Max", ["1,01;02,any,0,£500.00", "1,01;02,all,over 500,"]),
    ],
)
def test_one_mandate_written_in_several_ways(header, rows):
    expected = [("up to 500.00", "any one", ["01", "02"]), ("over 500.00", "all", ["01", "02"])]
    assert terms(*rows, header=header) == expected


def test_a_workbook_with_real_numbers_and_dates():
    rows = [["Account", "Signatory", "Rule", "Up to", "End"], ["007", "0042", 1, 500.5, datetime(2031, 2, 1)]]
    [term] = read_mandates(File("m.xlsx", workbook({"Mandates": rows}))).mandates["007"].terms
    assert (term.band.highest, term.period.ends) == (Decimal("500.5"), date(2031, 2, 1))


def test_one_mandate_may_follow_another():
    assert terms("1,a;b,all,,,,2030-12-31", "1,a;c,all,,,2031-01-01") == [
        ("any amount; until 2030-12-31", "all", ["a", "b"]),
        ("any amount; from 2031-01-01", "all", ["a", "c"]),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["1,a,any,0,500", "1,a;b,all,500,900"], "overlap: 500.00 comes under both"),
        (["1,a,any", "1,b,all"], "overlap"),
        (["1,a;b,2 of 3"], "for 3 people but it lists 2"),
        (["1,a;b,former or survivor"], "for one person, who signs alone, but it lists 2"),
        (["1,a;a,any two"], "2 must sign but it lists 1"),
        (["1,a,all", "1,,all"], "row 4: it names no signatory"),
        (["1,a,all", "1,b"], "row 4: it has no rule"),
        (["1,a,any,,5k"], "not an amount"),
        (["1,a,any,900,500"], "lowest amount is above"),
        (["1,a,any,,,2031-01-01,2030-01-01"], "before it starts"),
        (["1,a,any,,,,soon"], "not a date"),
    ],
)
def test_a_fault_leaves_out_its_whole_account_and_no_other(rows, cause):
    file = read("2,a,any", *rows)
    assert list(file.mandates) == ["2"]
    assert cause in f"{file.errors['1'].row}: {file.errors['1'].words}"


def test_a_file_is_refused_where_passing_over_something_would_loosen_a_mandate():
    with pytest.raises(InvalidInputError, match="row 3: it has no account number"):
        read("1,a,all", ",b,all")
    with pytest.raises(InvalidInputError, match="'Daily limit' may limit who can sign"):
        read("1,a,all,500", header="Account,Signatory,Rule,Daily limit")


def test_dates_that_could_be_two_are_asked_about():
    with pytest.raises(AmbiguousDateError, match="row 2"):
        read("1,a,any,,,,01/02/2031")
    assert terms("1,a,any,,,,01/02/2031", dates="month-first")[0][0].endswith("2031-01-02")
    assert terms("1,a,any,,,13/01/2031,01/02/2031")[0][0].endswith("2031-02-01")


def test_gaps_and_people_who_are_not_enrolled_are_reported(base):
    assert list(map(str, load(base, f"1,{A},any,0,500", f"1,{A};X,all,501,900").warnings)) == [
        "account 1: no band covers amounts over 500.00, under 501.00",
        "account 1: no band covers amounts over 900.00",
        "signatories cannot count until they are enrolled: X",
    ]


def test_importing_again_or_as_a_preview_records_nothing(base):
    with base.reading() as db:
        before = db.table("events").count
    assert load(base, *reversed(MANDATES)).counts["unchanged"] == 3
    preview = previewed(base, MandateImport(File("m.csv", csv(f"100,{B},any", f"400,{B},any"))))
    assert (preview.counts["added"], preview.counts["changed"]) == (1, 1)
    with pytest.raises(NotAllowedError):
        import_at_once(base, CLERK, MandateImport(File("m.csv", csv(f"100,{B},any"))))
    with base.reading() as db:
        assert db.table("events").count == before


def test_a_file_can_suspend_but_not_reinstate(base):
    header = "Account,Signatory,Rule,Status"
    load(base, f"100,{A},any,Suspended", header=header)
    load(base, f"100,{B},any,active", header=header)
    load(base, f"100,{A},any,active", header=header)
    assert service.account(base, "100").ineligible == {A: "suspended"}
    assert service.suspend_signatory(base, SUPERVISOR, "100", A, False).ineligible == {}


def test_an_account_title_is_not_kept(base, home):
    load(base, f"400,{A},any,Synthetic Holdings", header="Account,Signatory,Rule,Account name")
    assert not [file for file in home.iterdir() if b"Synthetic Holdings" in file.read_bytes()]


@pytest.mark.parametrize("is_saved_by_hand", [False, True])
def test_an_old_mandate_does_not_pay_unflagged_when_its_successor_has_a_fault(base, is_saved_by_hand):
    faulty = File("m.csv", csv(f"100,{B},any,,5k", "999,X,most"))
    [change] = previewed(base, MandateImport(faulty)).changes
    assert (change.about, "flagged" in change.after) == ("100", True)
    assert service.account(base, "100").history.is_outdated is False
    assert len(import_at_once(base, SUPERVISOR, MandateImport(faulty)).errors) == 2
    assessment = check(base, "100", A).assessment
    assert (assessment.state, assessment.flags) == ("flagged", ("outdated-mandate",))
    assert assessment.stored({})["flags"] == ["rival-mandate"]  # which the first release knows
    assert SlipAssessment.restored(assessment.stored({}), {}).flags == assessment.flags
    assert "could not be read" in next(service.account(base, "100").warnings())
    if is_saved_by_hand:
        service.set_mandate(base, SUPERVISOR, "100", service.account(base, "100").mandate)
    else:
        assert load(base, MANDATES[0]).counts["changed"] == 1
    assert check(base, "100", A, reference="R2", number=11).assessment.flags == ()


def test_a_closed_account_is_reopened_only_when_that_is_asked_for(base, run, tmp_path):
    service.close_account(base, SUPERVISOR, "100")
    (file := tmp_path / "m.csv").write_bytes(csv(*MANDATES))
    assert "account 100: it has been closed, and stays so" in run("counter", "import", file).stderr
    assert service.account(base, "100").mandate.terms == ()
    preview = run("counter", "import", file, "--reopen", "--dry-run").stdout
    assert f"100: closed -> any amount: any one ({A})" in preview
    run("counter", "import", file, "--reopen", "--report", tmp_path / "report.xlsx")
    assert service.account(base, "100").mandate.person_ids == [A]
    assert (tmp_path / "report.xlsx").read_bytes().startswith(b"PK")


def test_other_amounts_settle_the_decimal_mark():
    assert terms('1,a,any,,"1,500.50"', '1,a,all,1500.51,"25,000"')[1][0].endswith("up to 25,000.00")


def test_a_blank_below_a_limit_is_pointed_out():
    [warning] = read("1,a,any,,500", "1,b,any", "2,a,any,,500", "2,a;b,all").warnings
    assert str(warning).startswith("account 1 (row 3): 'Up to' is empty")


def test_figures_under_a_foreign_heading_are_not_passed_over_unasked():
    picks = {"column Account": "Konto", "column Signatory": "Kunde", "column Rule": "Regel"}
    file = {"header": "Konto,Kunde,Regel,Höchstbetrag", **picks}
    with pytest.raises(InvalidInputError, match="under 'Höchstbetrag' are not read"):
        read("1001,42,any,500", **file)
    assert terms("1001,42,any,500", **file, **{"column Up to": "Höchstbetrag"})[0][0] == "up to 500.00"
    assert terms("1001,42,any,500", **file, unread="ignore")[0][0] == "any amount"


@pytest.mark.parametrize(
    ("heading", "cell"), [("", "500"), ("Höchstbetrag", "500"), ("Ceiling", "500"), ("Revoked", "yes")]
)
def test_what_may_be_a_limit_is_asked_about_beside_known_headings(heading, cell):
    row, header = f"1001,42,any,{cell}", f"Account,Signatory,Rule,{heading}"
    with pytest.raises(InvalidInputError, match=f"under '{heading or 'column D'}' are not read"):
        read(row, header=header)
    assert terms(row, header=header, unread="ignore")[0][0] == "any amount"


def test_row_numbers_and_a_branch_are_not_asked_about():
    assert terms("0,1001,42,any,77", header=",Account,Signatory,Rule,Branch")[0][0] == "any amount"


def test_a_blank_below_a_suspension_and_a_band_of_nobodys_are_pointed_out():
    found = read("1,a,any,,suspended", "1,b,any", ",,,500", header="Account,Signatory,Rule,Up to,Status")
    assert sorted(each.row for each in found.warnings) == ["row 3", "row 4"]
