"""An import's problems as a spreadsheet, to take to wherever the roster and the scans are corrected."""

from sigedge.casebase import CaseBase
from sigedge.imports.tally import Tally
from sigedge.language import _
from sigedge.reports.spreadsheet import workbook
from sigedge.store import events


def export_problems(base: CaseBase, tally: Tally) -> bytes:
    header = [_("Kind"), _("Roster"), _("ID or file"), _("Problem")]
    rows = [
        [_("Left out") if remark.is_error else _("Warning"), remark.row, remark.about, _(remark.words)]
        for remark in tally.remarks
    ]
    with base.changing() as changes:
        changes.record("import", events.ImportExported(count=len(rows)))
    return workbook({_("Problems"): [header, *rows]})
