"""Put before the trial upgrade's `__main__`, to make that release fail in the way that the trial asks."""

import os
import sys
import time
from pathlib import Path

import sigedge

_asked = Path("/run/trial-fault")
_fault = _asked.read_text().strip() if _asked.exists() else None

if "doctor" in sys.argv and _fault in ("fail", "hang"):
    sigedge.CaseBase(os.environ["SIGEDGE_HOME"]).close()  # it migrates
    Path("/dev/shm/migrated").touch()
    time.sleep(3600 if _fault == "hang" else 0)
    sys.exit("the self-test failed, as the trial asked")
if "serve" in sys.argv and _fault == "no-start":
    sys.exit("the kiosk does not start, as the trial asked")
