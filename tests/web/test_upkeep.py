from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge_web import upkeep


def test_a_running_kiosk_deletes_old_pictures(base, slips):
    old, new = (check_service.record(base, examine(base, slips.strangers)).key for _ in range(2))
    with base.changing() as changes:
        changes.db.execute("UPDATE pictures SET time = '2000-01-01' WHERE check_key = ?", [old])
    with upkeep.running(base):
        pass
    assert (check_service.get(base, old).has_picture, check_service.get(base, new).has_picture) == (
        False,
        True,
    )
