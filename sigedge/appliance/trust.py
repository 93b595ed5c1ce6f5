"""The one key whose signature makes a file an upgrade. Keys and signatures are minisign's."""

import re
from pathlib import Path

from sigedge import files
from sigedge.appliance import places
from sigedge.appliance.errors import ApplianceError
from sigedge.appliance.programs import ProgramError, run

_PUBLIC_KEY = re.compile(r"RW[A-Za-z0-9+/]{54}")
_MOST_KEY_BYTES = 1000


def key_in(file: Path) -> str | None:
    with file.open("rb") as stream:
        lines = stream.read(_MOST_KEY_BYTES).decode("utf-8-sig", errors="replace").splitlines()
    return next((line.strip() for line in lines if _PUBLIC_KEY.fullmatch(line.strip())), None)


def trusted_key() -> str | None:
    return key_in(places.TRUSTED_KEY) if places.TRUSTED_KEY.exists() else None


def trust(key: str) -> None:
    if not _PUBLIC_KEY.fullmatch(key):
        raise ApplianceError("that is not a minisign public key")
    files.write(places.TRUSTED_KEY, f"{key}\n".encode(), files.READABLE)


def signature_of(package: Path) -> Path:
    return package.with_name(f"{package.name}.minisig")


def check_signature(package: Path, signature: Path) -> None:
    if not (key := trusted_key()):
        raise ApplianceError("this box trusts no upgrade key yet")
    if not signature.is_file():
        raise ApplianceError(f"the signature, {signature.name}, is missing")
    try:
        run("minisign", "-V", "-H", "-P", key, "-m", package, "-x", signature)
    except ProgramError as error:
        raise ApplianceError("the upgrade is damaged, or is not signed with the trusted key") from error
