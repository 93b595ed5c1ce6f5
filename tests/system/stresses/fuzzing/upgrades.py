"""Upgrades that the trusted key has signed, but that are odd or damaged. It needs minisign and dpkg-deb."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

from sigedge.appliance import candidate, places, trust
from sigedge.appliance.programs import run
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case

_VALUES = ["99.0|amd64", "٩٩", "9" * 5000, "99..0", "../99", "1:99", "99.0\n more", "*", "100.0"]


def cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    secret, public, package = folder / "key", folder / "key.pub", folder / "next.deb"
    run("minisign", "-G", "-W", "-p", public, "-s", secret)
    with patch.multiple(places, RELEASES=folder, CANDIDATE=folder / "candidate", TRUSTED_KEY=public):
        for number in range(rounds):
            control = _build(folder / "tree", package, chance if number % 3 else None)
            if number % 6 == 0 and number:  # the first is sound
                package.write_bytes(odd.content(package.read_bytes(), chance))
            run("minisign", "-S", "-s", secret, "-m", package)
            if number % 6 == 3:
                (signature := trust.signature_of(package)).write_bytes(
                    odd.content(signature.read_bytes(), chance)
                )
            yield control, partial(candidate.unpack, package)


def _build(tree: Path, package: Path, chance: Random | None) -> dict[str, str]:
    control = {
        "Package": "sigedge",
        "Version": "99.0",
        "Architecture": run("dpkg", "--print-architecture"),
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    if chance:
        control[chance.choice([*control, "Version", "Version"])] = chance.choice(_VALUES)
    shutil.rmtree(tree, ignore_errors=True)
    (tree / "opt/sigedge/99.0").mkdir(parents=True)
    (tree / "DEBIAN").mkdir(mode=0o755)
    (tree / "DEBIAN/control").write_text("".join(f"{name}: {value}\n" for name, value in control.items()))
    run("dpkg-deb", "--nocheck", "-Zgzip", "--build", tree, package)
    return control
