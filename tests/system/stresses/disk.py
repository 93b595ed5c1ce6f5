"""The disk fills up under the clerks, and work goes on once there is room."""

from system.stresses.clerks import Clerks
from system.stresses.site import CLERKS, Site, require
from system.stresses.waiting import until
from system.trials.full_disk import FULL, Screen, fill

ROUNDS = 3


def run(site: Site) -> None:
    """The site must be on a small file system of its own."""
    clerks, screen, filler = Clerks(site), Screen(site.address), site.folder / "filler"

    def is_full() -> bool:
        fill(filler)
        return FULL in screen.see()

    def is_back() -> bool:
        return FULL not in screen.see() or FULL not in screen.send("/rescue/try-again", "/")

    with clerks.working(pause=0.2):
        for _ in range(ROUNDS):
            clerks.failures.clear()
            until(is_full, "the screen says that the disk is full", pause=1)
            until(lambda: len(clerks.failures) >= len(CLERKS), "checks are refused")
            errors = [failure for failure in clerks.failures if "500" in failure]
            require(not errors, "a full disk is explained", errors)
            filler.unlink()
            until(is_back, "the kiosk is back", pause=1)
            clerks.await_everybody()
    clerks.require_on_record()
    site.require_health()
