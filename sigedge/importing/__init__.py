"""Bulk enrolment: read a roster, plan from a folder of pictures, then preview the plan or carry it out."""

from sigedge.importing.enrolling import Outcome, carry_out, preview
from sigedge.importing.planning import Entry, Plan, plan_import
from sigedge.importing.roster import Roster, read_roster

__all__ = ["Entry", "Outcome", "Plan", "Roster", "carry_out", "plan_import", "preview", "read_roster"]
