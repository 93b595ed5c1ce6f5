"""Use one file, in a process of its own, and say what came of it."""

import json
import sys
import time
from pathlib import Path

from sigedge.errors import SigedgeError
from system.stresses.limits import LIMITS

name, file = sys.argv[1:]
began, outcome, said = time.process_time(), "works", ""
try:
    LIMITS[name].use(Path(file))
except SigedgeError as error:
    outcome, said = "refused", str(error).replace(file, Path(file).name)
peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
print(
    json.dumps({"outcome": outcome, "said": said, "cost": f"{time.process_time() - began:.1f} s, {peak} MB"})
)
