from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge_web import upkeep


def test_a_running_kiosk_deletes_old_pictures(base, signer, slips):
    old, new = (check_service.record(base, examine(base, each)).key for each in (slips.own, slips.next))
    with base.changing() as changes:
        changes.db.execute("UPDATE pictures SET time = '2000-01-01' WHERE check_key = ?", [old])
        for day in range(40):  # time counts only while the device is seen to run
            changes.db.execute("REPLACE INTO days_running VALUES (date('now', ?))", [f"-{day} days"])
    with upkeep.running(base):
        pass
    assert [check_service.get(base, key).has_picture for key in (old, new)] == [False, True]
