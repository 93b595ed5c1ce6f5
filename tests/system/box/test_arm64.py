"""Install the arm64 bundle with no network, under qemu-user, and compare its decisions with this machine's.

It needs root, and SIGEDGE_DATA.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

pytestmark = [pytest.mark.system, pytest.mark.emulated]

HERE = Path(__file__).parent
WRITERS, SPECIMENS = 4, 3
NUMPY = "import numpy; print(numpy.__version__, numpy.__file__)"


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_arm64_decides_as_this_machine_does(suite, kept, real_data, size):
    root = installed(kept, suite, size(["--program-only"], []))  # that leaves out the browser and the units
    emulated = ["unshare", "--net", "env", "-i", "PATH=/usr/sbin:/usr/bin", "chroot", str(root)]
    (release,) = (f"/{folder.relative_to(root)}" for folder in root.glob("opt/sigedge/*"))
    numpy = run(*emulated, "env", f"PYTHONPATH={release}", "python3", "-c", NUMPY)
    assert "/usr/lib/python3/dist-packages/" in numpy, numpy
    shutil.rmtree(root / "trial", ignore_errors=True)
    try:
        queries = lay_out(real_data, root / "trial")
        theirs = answers([*emulated, "sigedge", "--home=/trial/arm64"], "/trial", queries)
        ours = answers(
            [sys.executable, "-m", "sigedge", f"--home={root}/trial/x86"], f"{root}/trial", queries
        )
    finally:
        shutil.rmtree(root / "trial")
    pairs = list(zip(ours, theirs, strict=True))
    different = [(mine, other) for mine, other in pairs if mine[:2] != other[:2]]
    gaps = sorted(abs(mine[2] - other[2]) for mine, other in pairs)
    print(f"{root.name}, numpy {numpy.split()[0]}: {dict(Counter(answer[0] for answer in theirs))}")
    print(f"  scores differ by a median of {gaps[len(gaps) // 2]:.4f}, and at most {gaps[-1]:.4f}")
    print(f"  {len(different)} of {len(pairs)} decisions or first candidates differ")
    # A stranger's first candidate is shown to nobody, and varies with OpenCV's version on one machine too.
    assert [(mine, other) for mine, other in different if not mine[0] == other[0] == "no_match"] == []


def installed(kept, suite, options):
    """A root that is kept has the bundle installed over the last one."""
    root = kept / f"arm64-{suite}"
    base = run(HERE / "base-root", suite, "arm64")
    bundle = run("env", f"SIGEDGE_DIST={kept}", HERE.parents[2] / "scripts/bundle", suite, "arm64")
    if not root.exists():
        run("cp", "-a", base, root)
    run(HERE / "install-offline", root, bundle, *options)
    return root


def lay_out(data, folder):
    """From each set: people to enrol, three more signatures and a forgery of each, and a stranger's two."""
    chosen = []
    for group in sorted(data.iterdir()):
        if not (writers := sorted(path.parent for path in group.glob("*/forged"))):
            continue
        for writer in writers[:WRITERS]:
            genuine = sorted(writer.glob("genuine/*"))
            (person := folder / "people" / f"{group.name}-{writer.name}").mkdir(parents=True)
            for file in genuine[:SPECIMENS]:
                shutil.copy(file, person)
            chosen += [*genuine[SPECIMENS : SPECIMENS + 3], min(writer.glob("forged/*"))]
        chosen += sorted(writers[WRITERS].glob("genuine/*"))[:2]
    return [
        Path(shutil.copy(file, folder / f"{number}{file.suffix}")).name for number, file in enumerate(chosen)
    ]


def answers(sigedge, folder, queries):
    run(*sigedge, "import", f"{folder}/people")
    lines = run(*sigedge, "identify", "--json", *(f"{folder}/{name}" for name in queries)).splitlines()
    nobody = {"person_id": None, "score": 0.0}
    firsts = [(found["decision"], [*found["candidates"], nobody][0]) for found in map(json.loads, lines)]
    return [(decision, first["person_id"], first["score"]) for decision, first in firsts]


def run(*command):
    done = subprocess.run(["nice", *command], capture_output=True, text=True)
    assert done.returncode == 0, f"{command[:3]}: {done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout.strip()
