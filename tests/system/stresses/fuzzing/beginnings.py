"""The ways to the pages and forms that no link reaches."""

from typing import NamedTuple

from sigedge.jobs import Job
from support.pages import Form
from system.stresses.fuzzing.admin import PASSWORD, SENSIBLE


class Beginning(NamedTuple):
    job: Job
    steps: list[Form]  # sent first
    unlinked: list[Form]  # that only rarer states show; {} is the address that the steps have led to


def _post(action: str, *files: str, **fields: str) -> Form:
    return Form("post", action, fields, list(files))


_CLOCK = {"year": "2031", "month": "6", "day": "1", "hour": "9", "minute": "0"}
_SECOND = {"second_name": "admin2", "second_password": PASSWORD}
BEGINNINGS = [
    Beginning(
        Job.GENERAL,
        [],
        [
            _post("/check", person_id=""),
            _post("/staff/sign-in", name="admin2", password=PASSWORD),
            _post("/staff/people/renewal", years="3"),
            _post("/staff/status/clock", **_CLOCK),
            _post("/staff/status/capture", "picture"),
            _post("/staff/backup/restore", backup_on_stick="STICK/", its_passphrase="", replace="on"),
        ],
    ),
    Beginning(
        Job.GENERAL,
        [_post("/staff/check", "picture", person_id="0002")],
        [_post("{}/again", person_id="0001")],
    ),
    Beginning(
        Job.GENERAL,
        [_post("/staff/enrol", person_id="new")],
        [_post("/staff/enrol/consent", consent="in_person")],
    ),
    Beginning(
        Job.GENERAL,
        [_post("/staff/fleet/create")],
        [
            _post("/staff/fleet/revoke", code="ABCD", last="1"),
            _post("/staff/fleet/approve", stick="STICK", code="ABCD"),
        ],
    ),
    Beginning(Job.EXAMS, [], []),
    Beginning(Job.EXAMS, [_post("/staff/sittings/import", "list")], [_post("{}", others="keep")]),
    Beginning(Job.COUNTER, [], []),
    Beginning(
        Job.COUNTER,
        [_post("/staff/counter/slips", unsigned="on", **SENSIBLE)],
        [
            _post("{}/pass", reason="because", flag="", **_SECOND),
            _post("{}/vouch", person_id="0001", means="because", **_SECOND),
        ],
    ),
    Beginning(Job.COUNTER, [_post("/staff/counter/accounts/import", "file")], []),
    Beginning(
        Job.COUNTER,
        [_post("/staff/counter/batches", "list")],
        [_post("/staff/counter/batches/feed", "picture"), _post("/staff/counter/batches/0/pass", slips="0")],
    ),
    Beginning(Job.COUNTER, [_post("/staff/counter/accounts/papers", "blank")], []),
]
