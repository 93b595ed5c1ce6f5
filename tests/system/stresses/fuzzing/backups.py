"""Backups that are damaged, or whole but with odd parts."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

import pyrage

from sigedge import CaseBase
from sigedge.backup import archive
from sigedge.errors import SigedgeError
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case

_PASSPHRASE = "a trial of odd backups"


def cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    """The key is left unwrapped, because age makes each use of a passphrase take seconds."""
    file, home = folder / "odd.backup", folder / "home"
    with patch.multiple(pyrage.passphrase, encrypt=lambda key, _: key, decrypt=lambda key, _: key):
        with CaseBase(home) as base:
            base.set_strictness("strict")
            archive.write(base, file, _PASSPHRASE)
        good = file.read_bytes()
        for number in range(rounds):
            file.write_bytes(odd.content(good, chance) if number % 2 else _with_odd_part(good, chance))
            yield f"round {number}", partial(_restore, home, file)


def _with_odd_part(good: bytes, chance: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(good)) as whole:
        _version, key, database = parts = [whole.read(name) for name in whole.namelist()]
        identity = pyrage.x25519.Identity.from_str(key.decode().strip())
        parts[-1] = pyrage.decrypt(database, [identity])
        at = chance.choice([0, 1, 2, 2, 2])
        parts[at] = odd.content(parts[at], chance)
        parts[-1] = pyrage.encrypt(parts[-1], [identity.to_public()])
        with zipfile.ZipFile(file := io.BytesIO(), "w") as spoilt:
            for name, part in zip(whole.namelist(), parts, strict=True):
                spoilt.writestr(name, part)
    return file.getvalue()


def _restore(home: Path, file: Path) -> None:
    """Whether it is taken or refused, the home must be left with a case base that works."""
    archive.is_backup(file)
    try:
        archive.restore(home, file, _PASSPHRASE, "fuzz", replace=True)
    finally:
        try:
            with CaseBase(home) as base:
                base.set_strictness("strict")
        except SigedgeError as error:
            raise AssertionError(f"the home is left unusable: {error}") from error
