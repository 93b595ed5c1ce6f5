import stat

import numpy as np

from sigedge.forms.attendance import SheetLayout
from sigedge.imaging.decoding import encode_png
from support import paper
from support.hall import HERE, NEXT_DOOR, USUAL, id_of, imitated, row, signed, spreadsheet


def test_a_sitting_from_the_list_to_the_signed_off_record(exam, tmp_path):
    key = HERE.short_key
    (tmp_path / "list.csv").write_bytes(spreadsheet(*USUAL, row(9)))
    assert f"{key}  {HERE}: 5 added" in exam("import", "list.csv", "--dry-run")
    assert exam("list") == ""
    exam("import", "list.csv")
    exam("remove", NEXT_DOOR.short_key)
    assert all(words in exam("readiness", key) for words in ("A9", "1 candidate will certainly be flagged"))

    exam("door", key)
    assert [(each["candidates"], each["state"]) for each in exam("list", "--json")] == [(5, "checking in")]
    (tmp_path / "slip.png").write_bytes(encode_png(signed(2)))
    assert exam("check-in", "slip.png", "--json")[0]["seat"] == "A2"

    exam("sheets", key, "sheets.pdf", "--compact")
    boxes, rows = [each.boxes for each in SheetLayout.COMPACT.rows], [[imitated(1)], [], [signed(3)]]
    [page] = paper.signed((tmp_path / "sheets.pdf").read_bytes(), boxes, rows, np.random.default_rng(0))
    (tmp_path / "scan.png").write_bytes(encode_png((255 * page[..., 0]).astype(np.uint8)))
    said = exam("read", key, "scan.png", "gone.png", status=1)
    assert "scan.png, page 1 (sheet 1): 3 unsigned" in said
    assert "gone.png, page 1: the file cannot be read" in said

    exam("correct", key, id_of(9), "present", "--reason", "Passport")
    assert [each["attendance"] for each in exam("register", key, "--json")] == [
        "flagged",
        "present",
        "present",
        "absent",
        "present",
    ]
    assert "9 is not on the list" in exam("correct", key, "9", "present", "--reason", "Passport")
    exam("close", key, "out")
    files = sorted((tmp_path / "out").iterdir())
    assert [(file.name.split()[0], file.suffix) for file in files] == [
        ("Evidence", ".pdf"),
        ("Register", ".pdf"),
        ("Register", ".xlsx"),
    ]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert "closed already" in exam("close", key, "out", status=1)
    exam("reopen", key)
    assert "there is no sitting 'abcdef'" in exam("register", "abcdef", status=1)
