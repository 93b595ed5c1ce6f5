"""The one job that a device is set to. Its staff see only that."""

from enum import StrEnum

from sigedge.language import public


class Job(StrEnum):
    GENERAL = "general"
    EXAMS = "exams"
    COUNTER = "counter"


JOB_NAMES = {
    Job.GENERAL: public("General"),
    Job.EXAMS: public("Exam hall"),
    Job.COUNTER: public("Branch counter"),
}
