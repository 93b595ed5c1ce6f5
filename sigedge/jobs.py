"""The one job that a device is set to. Its staff see only that."""

from enum import StrEnum

from sqlite_utils import Database

from sigedge.language import public
from sigedge.store import records
from sigedge.store.changes import Changes


class Job(StrEnum):
    GENERAL = "general"
    EXAMS = "exams"
    COUNTER = "counter"


JOB_NAMES = {
    Job.GENERAL: public("General"),
    Job.EXAMS: public("Exam hall"),
    Job.COUNTER: public("Branch counter"),
}


def current_job(db: Database) -> Job:
    return Job(records.setting(db, "job", Job.GENERAL))


def set_job(changes: Changes, job: Job) -> None:
    changes.set_setting("job", job)
