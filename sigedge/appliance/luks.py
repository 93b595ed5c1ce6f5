"""The volume's encryption: LUKS2, with one passphrase and at most one key on a stick."""

import json
import secrets
import unicodedata
from pathlib import Path

from sigedge import files
from sigedge.appliance.programs import ProgramError, run
from sigedge.errors import ApplianceError
from sigedge.language import _

NAME = "sigedge"
OPENED = Path("/dev/mapper") / NAME
SHORTEST_PASSPHRASE, LONGEST_PASSPHRASE = 12, 200
_SLOT = "7"  # the key stick's, beyond those that changing the passphrase passes through
_STICK_SLOT = f"--key-slot={_SLOT}"
_KEY_BYTES = 64
_WRONG_KEY = 2
_SLOW_TO_GUESS = ("--pbkdf=argon2id", "--pbkdf-memory=262144", "--iter-time=2000")
_RANDOM_ALREADY = ("--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000")


def cipher_for(cpuinfo: str) -> tuple[str, int]:
    """With its key's bits. A Pi 4 has no AES instructions, and Adiantum is made for such processors."""
    return ("aes-xts-plain64", 512) if "aes" in cpuinfo.split() else ("xchacha12,aes-adiantum-plain64", 256)


def format_volume(volume: Path, passphrase: str) -> None:
    cipher, bits = cipher_for(Path("/proc/cpuinfo").read_text())
    options = ["--type=luks2", f"--cipher={cipher}", f"--key-size={bits}", "--sector-size=4096"]
    _cryptsetup("luksFormat", *options, *_SLOW_TO_GUESS, volume, _new(passphrase))


def is_readable(volume: Path) -> bool:
    return _succeeds("isLuks", volume)


def open_with_passphrase(volume: Path, passphrase: str) -> None:
    _cryptsetup("open", "--key-file", _encoded(passphrase), volume, NAME)


def open_with_key(volume: Path, key: bytes) -> None:
    _cryptsetup("open", _STICK_SLOT, "--key-file", key, volume, NAME)


def accepts_key(volume: Path, key: bytes) -> bool:
    return _succeeds("open", "--test-passphrase", _STICK_SLOT, "--key-file", key, volume)


def close() -> None:
    _cryptsetup("close", NAME)


def check(volume: Path, passphrase: str) -> None:
    _cryptsetup("open", "--test-passphrase", "--key-file", _encoded(passphrase), volume)


def change_passphrase(volume: Path, old: str, new: str) -> None:
    # With no slot named, the new passphrase is written before the old one is wiped.
    _cryptsetup("luksChangeKey", *_SLOW_TO_GUESS, "--key-file", _encoded(old), volume, _new(new))


# The key stick unlocks a box with nobody there.


def read_key(stick: Path, volume: Path) -> bytes | None:
    if not (file := _key_file(stick, volume)).is_file():
        return None
    with file.open("rb") as stream:
        return stream.read(_KEY_BYTES)


def replace_key_stick(volume: Path, passphrase: str, stick: Path | None) -> None:
    """The earlier key stick stops working. It still works if the new one cannot be written."""
    check(volume, passphrase)
    key = secrets.token_bytes(_KEY_BYTES)
    if stick:
        files.write(_key_file(stick, volume), key)
    _remove_key(volume)
    if stick:
        _add_key(volume, passphrase, key)


def _key_file(stick: Path, volume: Path) -> Path:
    return stick / f"sigedge-{_cryptsetup('luksUUID', volume)}.key"


def _add_key(volume: Path, passphrase: str, key: bytes) -> None:
    options = [_STICK_SLOT, *_RANDOM_ALREADY]
    _cryptsetup("luksAddKey", *options, "--key-file", _encoded(passphrase), volume, key)


def _remove_key(volume: Path) -> None:
    if _SLOT in json.loads(_cryptsetup("luksDump", "--dump-json-metadata", volume))["keyslots"]:
        _cryptsetup("luksKillSlot", volume, _SLOT)


def _new(passphrase: str) -> bytes:
    if not SHORTEST_PASSPHRASE <= len(passphrase.strip()) <= LONGEST_PASSPHRASE:
        raise ApplianceError(
            _(
                "a passphrase needs %(shortest)s to %(longest)s characters",
                shortest=SHORTEST_PASSPHRASE,
                longest=LONGEST_PASSPHRASE,
            )
        )
    return _encoded(passphrase)


def _encoded(passphrase: str) -> bytes:
    """The same bytes from any keyboard, with or without a stray space at an end."""
    if not passphrase.strip():
        raise ApplianceError("the passphrase is missing")
    return unicodedata.normalize("NFC", passphrase.strip()).encode()


def _succeeds(*arguments: str | Path | bytes) -> bool:
    try:
        _cryptsetup(*arguments)
    except ApplianceError:
        return False
    return True


def _cryptsetup(*arguments: str | Path | bytes) -> str:
    try:
        return run("cryptsetup", "--batch-mode", *arguments)
    except ProgramError as error:
        if error.status == _WRONG_KEY:
            raise ApplianceError("that is not this box's passphrase") from error
        raise
