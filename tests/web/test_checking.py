import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from sigedge import Candidate, Decision, Identification
from sigedge.store.database import FILE_NAME
from sigedge.synthetic import Writer
from web.signers import first_decided

BLANK = np.full((300, 600), 255, np.uint8)


def matching(base, signer):
    return first_decided(base, map(signer.sign, range(5, 25)), "match")


def logged_checks(home):
    query = (
        "SELECT detail, person_id, content FROM events LEFT JOIN people ON key = subject"
        " LEFT JOIN personal ON event = position WHERE kind = 'check.made' ORDER BY position"
    )
    with closing(sqlite3.connect(home / FILE_NAME)) as db:
        return [
            (json.loads(detail)["decision"], who, bool(personal))
            for detail, who, personal in db.execute(query)
        ]


def test_a_match_shows_the_name_as_text(base, signer, visitor):
    page = visitor.post("/check", matching(base, signer)).text
    assert "Synthetic &lt;b&gt;writer&lt;/b&gt; 1" in page
    assert "ID-7301" in page


def test_review_and_no_match_get_the_same_page_with_no_name(base, signer, visitor):
    stranger = first_decided(base, (Writer(seed).sign(0) for seed in range(50, 70)), "no_match")
    copy = first_decided(base, map(signer.sign, range(5)), "review")
    pages = [visitor.post("/check", picture).text for picture in (stranger, copy)]
    without_tokens = [[line for line in page.splitlines() if "csrf" not in line] for page in pages]
    assert without_tokens[0] == without_tokens[1]
    assert "Please see staff" in pages[0]
    assert "Synthetic" not in pages[0]
    assert "7301" not in "".join(without_tokens[0])


def test_blank_paper_gets_the_librarys_advice(base, visitor):
    assert base.identify(BLANK).reason in visitor.post("/check", BLANK).text


def test_checks_are_logged_and_erasure_takes_their_personal_part(base, home, signer, visitor):
    visitor.post("/check", matching(base, signer))
    visitor.post("/check", BLANK)
    base.record_check(Identification(Decision.NO_MATCH, "", (Candidate("ID-7301", None, 0.1),)))
    others = [("retry", None, False), ("no_match", None, False)]
    assert logged_checks(home) == [("match", "ID-7301", True), *others]
    base.erase("ID-7301")
    assert logged_checks(home) == [("match", None, False), *others]


@pytest.mark.parametrize(("file", "cause"), [(b"", "The file is empty."), (b"words", "The file is not")])
def test_a_bad_upload_is_explained_and_not_logged(home, visitor, file, cause):
    response = visitor.post("/check", file)
    assert response.status_code == 400
    assert cause in response.text
    assert logged_checks(home) == []


def test_a_missing_daemon_is_explained(visitor):
    assert visitor.post("/watch").json["advice"] == "The capture service is not running."
    assert "The capture service is not running." in visitor.post("/check").text
    assert visitor.http.get("/preview.jpg").status_code == 503


def test_a_failing_case_base_does_not_show_its_folder(home, visitor):
    with closing(sqlite3.connect(home / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 9999")
    response = visitor.http.get("/")
    assert "Out of order" in response.text
    assert str(home) not in response.text
