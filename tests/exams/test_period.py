import csv
import io
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import NotAllowedError
from sigedge.exams import service
from sigedge.exams.period import ResultsForm
from sigedge.exams.sittings import Sitting
from sigedge.exports import ToBrowser
from support.hall import (
    HERE,
    OPERATOR,
    arrive,
    close,
    id_of,
    imitated,
    import_rows,
    line,
    row,
    rows_in,
    signed,
)

COLUMNS = (
    "sitting,paper,room,start,closed_at,person_id,name,seat,listed,"
    "attendance,attendance_at_closing,flags,arrived_at,minutes_late,remarks"
)
EARLIER = Sitting.of("=Physics", "Gym", datetime(2020, 3, 25, 9, 30))
RESULTS = "/staff/sittings/results"


@pytest.fixture
def period(hall):
    """Physics is long past and still open, Maths is closed, and History has not begun."""
    import_rows(hall, row(6, sitting=EARLIER))
    for picture, claiming in ((signed(1), 1), (imitated(3), 3), (signed(6), 4)):
        arrive(hall, picture, claiming)
    check_service.rule(hall, OPERATOR, line(hall, 4).checks[0].key, Ruling.REJECTED, 'Said "no", and left')
    close(hall)
    return hall


def test_one_workbook_has_the_absent_the_flagged_and_the_rejected_of_all_halls(period, exam, tmp_path):
    assert "2 sittings not yet closed" in exam("export", "all.xlsx")
    book = rows_in((tmp_path / "all.xlsx").read_bytes())
    assert {
        name: [(cells[1], cells[9]) for cells in book[name]] for name in ("Absent", "Flagged", "Rejected")
    } == {
        "Absent": [(id_of(6), "Gym"), (id_of(2), "Hall A")],
        "Flagged": [(id_of(3), "Hall A")],
        "Rejected": [(id_of(4), "Hall A")],
    }
    assert [cells[3:10] for cells in book["Sittings"]] == [
        (1, 0, 0, 0, 0, 1, 0),
        (4, 1, 1, 0, 1, 1, 0),
        (1, *[None] * 6),
    ]


def test_the_csv_has_the_documented_columns_and_is_the_same_at_the_kiosk(period, exam, staff, tmp_path):
    exam("export", "all.csv")
    content = (tmp_path / "all.csv").read_bytes()
    assert content == staff("supervisor").post(f"{RESULTS}.csv").data
    assert content.startswith(f"{COLUMNS}\r\n{EARLIER.key},'=Physics,Gym,2020-03-25T09:30:00,,".encode())
    _, *rows = csv.DictReader(io.StringIO(content.decode()))
    assert [each["attendance"] for each in rows] == ["present", "absent", "flagged", "rejected"]
    assert (rows[2]["flags"], rows[2]["listed"], rows[2]["attendance_at_closing"]) == (
        "signature",
        "true",
        "flagged",
    )
    assert rows[3]["remarks"].endswith('Said "no", and left')
    assert datetime.fromisoformat(rows[0]["arrived_at"]).tzinfo
    manual = (Path(__file__).parents[2] / "docs/exams.md").read_text()
    assert [name for name in COLUMNS.split(",") if f"`{name}`" not in manual] == []


def test_both_days_are_included_and_a_wrong_period_is_refused_alike(period, exam, staff, tmp_path):
    supervisor, day = staff("supervisor"), HERE.start.date()
    exam("export", "one.csv", "--since=2020-03-25", "--until=2020-03-25")
    assert len((tmp_path / "one.csv").read_text().splitlines()) == 2
    assert "2 sittings, on" in supervisor.get(RESULTS, since=day).text
    for since, until, words in (
        (day, "2020-01-01", "ends before"),
        (day + timedelta(1), "2999-01-01", "no sitting"),
    ):
        assert words in exam("export", "none.csv", f"--since={since}", f"--until={until}", status=1)
        assert words in supervisor.post(f"{RESULTS}.xlsx", since=str(since), until=until).text
    assert supervisor.get(RESULTS, since="soon").status_code == 400
    assert "must end in .xlsx or .csv" in exam("export", "all.pdf", status=2)
    with pytest.raises(NotAllowedError):
        service.export_results(period, OPERATOR, None, None, ResultsForm.CSV, ToBrowser())
    with period.reading() as db:
        assert (
            db.execute("SELECT count(*) FROM events WHERE kind = 'exam_results.exported'").fetchone()[0] == 1
        )
