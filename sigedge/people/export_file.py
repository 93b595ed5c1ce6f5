"""Write a person's export to a file. It holds their specimens, so it leaves this disk only encrypted."""

import os
from pathlib import Path

import pyrage

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.files import replacing
from sigedge.people.export import export_person
from sigedge.sync.sticks import plugged_in
from sigedge.text import clean_passphrase


def write_export(base: CaseBase, person_id: str, file: Path, passphrase: str | None) -> None:
    is_elsewhere = _is_elsewhere(file.parent.resolve(strict=True), base.store.home)
    if os.path.lexists(file):
        raise InvalidInputError(f"{file} exists: choose another name")
    if passphrase is not None:
        clean_passphrase(passphrase)
    elif is_elsewhere:
        raise InvalidInputError(f"{file} is not on the case base's disk, so it must be encrypted")
    with replacing(file) as output:
        content = export_person(base, person_id)
        output.write(content if passphrase is None else pyrage.passphrase.encrypt(content, passphrase))


def _is_elsewhere(folder: Path, home: Path) -> bool:
    """A stick may be mounted anywhere."""
    on_a_stick = any(folder.is_relative_to(stick.resolve()) for stick in plugged_in())
    return on_a_stick or folder.stat().st_dev != home.stat().st_dev
