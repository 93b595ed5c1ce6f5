"""How every file on a stick begins: its kind and format, a line of JSON, and a signature of both."""

import json
import re
from collections.abc import Mapping
from typing import Any, BinaryIO

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge.store.identity import public_hex
from sigedge.store.log import canonical, is_signed
from sigedge.sync.errors import RefusedError, SpoiledError

FORMAT = 1
_LONGEST_LINE = 4 * 2**20
_SPOILED = "it is altered or truncated"


def sealed(kind: str, fields: Mapping[str, object], key: Ed25519PrivateKey) -> bytes:
    lines = f"sigedge {kind} {FORMAT}\n{canonical({**fields, 'writer': public_hex(key)})}\n".encode()
    return lines + key.sign(lines).hex().encode() + b"\n"


def opened(kind: str, file: BinaryIO) -> dict[str, Any]:
    """The fields, as their `writer` signed them. Whether to trust that device is for the caller to say."""
    first, second, signature = file.readline(64), file.readline(_LONGEST_LINE), file.readline(129)
    if not (begins := re.fullmatch(rb"sigedge %b (\d+)\n" % kind.encode(), first)):
        raise SpoiledError(_SPOILED)
    if int(begins[1]) > FORMAT:
        raise RefusedError(f"it is in format {int(begins[1])}, from a newer release: upgrade this device")
    try:
        fields: dict[str, Any] = json.loads(second)
        canonical(fields).encode()  # JSON can spell text that is not Unicode
        is_whole = is_signed(fields["writer"], bytes.fromhex(signature.decode()), first + second)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise SpoiledError(_SPOILED) from error
    if not is_whole or not re.fullmatch(rb"[0-9a-f]{128}\n", signature):
        raise SpoiledError(_SPOILED)
    return fields


def require_types(fields: Mapping[str, Any], **types: type | tuple[type, type]) -> None:
    """A pair is a collection and the type of its items, which for a dict are its values."""
    for name, wanted in types.items():
        outer, inner = wanted if isinstance(wanted, tuple) else (wanted, None)
        value: Any = fields.get(name)
        if not isinstance(value, outer) or (inner and not _all_are(fields[name], inner)):
            raise SpoiledError(f"its {name!r} is malformed")


def _all_are(items: Any, wanted: type) -> bool:
    return all(isinstance(item, wanted) for item in (items.values() if isinstance(items, dict) else items))
