"""Try each limit that the docs state, at it and just over it, under a cap on memory and time."""

import json
import subprocess
import sys
from pathlib import Path

from system.stresses.limits import pictures, tables, texts, uploads, zips

LIMITS = texts.LIMITS | tables.LIMITS | zips.LIMITS | pictures.LIMITS | uploads.LIMITS
MOST_BYTES = 1_500_000_000  # of data, which leaves a box of 4 GB room for its browser
WORK_SECONDS, REFUSAL_SECONDS = 120, 20  # of processor time


def holds(name: str, folder: Path) -> bool:
    limit = LIMITS[name]
    at = _tried(name, limit.most, folder / "at", WORK_SECONDS)
    over = _tried(name, limit.most + limit.step, folder / "over", REFUSAL_SECONDS)
    is_kept = at["outcome"] == "works" and over["outcome"] == "refused" and limit.cause in over["said"]
    print(
        f"{'ok' if is_kept else 'FAILED':7}{name}, {limit.most:,}: {_told(at)}; over it, {_told(over)}",
        flush=True,
    )
    return is_kept


def _tried(name: str, size: int, folder: Path, seconds: int) -> dict[str, str]:
    folder.mkdir()
    file = LIMITS[name].make(folder, size)
    caps = ["prlimit", f"--data={MOST_BYTES}", f"--cpu={seconds}", "timeout", str(20 * seconds)]
    command = [*caps, sys.executable, "-m", __name__, name, str(file)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], check=False)
    if done.returncode:
        return {"outcome": "fails", "cost": f"status {done.returncode}", "said": done.stderr[-500:]}
    return dict(json.loads(done.stdout))


def _told(result: dict[str, str]) -> str:
    return f"{result['outcome']} ({result['cost']}) {result['said']}".strip()
