"""age files under a passphrase (https://c2sp.org/age), at a fixed cost.

pyrage times scrypt to choose the cost, and to decide which files it will open, and neither can be set. So its
files take any amount of memory, and a slow device refuses those of a fast one. Here the same format is put
together from the primitives of `cryptography`.
"""

import base64
import hmac
import re
import secrets
from collections.abc import Iterator

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from sigedge.errors import InvalidInputError

WORK_FACTOR = 18  # 2**18 KiB of memory, as the stock age program uses
_MOST_WORK = 22  # the most that the stock program opens
_CHUNK, _TAG, _NONCE = 64 * 1024, 16, 16
_HEADER = re.compile(
    rb"(age-encryption\.org/v1\n-> scrypt ([\w+/]{22}) ([1-9]\d?)\n([\w+/]{43})\n---) ([\w+/]{43})\n"
)


def encrypted(content: bytes, passphrase: str) -> Iterator[bytes]:
    """The file, a piece at a time."""
    file_key, salt, nonce = (secrets.token_bytes(16) for _ in range(3))
    wrapped = _wrapper(passphrase, salt, WORK_FACTOR).encrypt(bytes(12), file_key, None)
    header = b"age-encryption.org/v1\n-> scrypt %b %d\n%b\n---" % (_text(salt), WORK_FACTOR, _text(wrapped))
    yield b"%b %b\n%b" % (header, _mac(file_key, header), nonce)
    cipher = ChaCha20Poly1305(_derived(file_key, nonce, b"payload"))
    for place, chunk in _chunks(content, _CHUNK):
        yield cipher.encrypt(place, chunk, None)


def decrypted(file: bytes, passphrase: str) -> bytes:
    """Raises ValueError where the file is damaged."""
    if not (found := _HEADER.match(file)) or int(found[3]) > _MOST_WORK:
        raise ValueError("not an age file with a passphrase")
    header, salt, work_factor, wrapped, mac = found.groups()
    try:
        wrapper = _wrapper(passphrase, _bytes(salt), int(work_factor))
        file_key = wrapper.decrypt(bytes(12), _bytes(wrapped), None)
    except InvalidTag as error:
        raise InvalidInputError("the passphrase does not open this file") from error
    if not hmac.compare_digest(mac, _mac(file_key, header)):
        raise ValueError("its header is altered")
    payload = file[found.end() :]
    cipher = ChaCha20Poly1305(_derived(file_key, payload[:_NONCE], b"payload"))
    try:
        return b"".join(cipher.decrypt(*each, None) for each in _chunks(payload[_NONCE:], _CHUNK + _TAG))
    except InvalidTag as error:
        raise ValueError("it is damaged or incomplete") from error


def _wrapper(passphrase: str, salt: bytes, work_factor: int) -> ChaCha20Poly1305:
    stretch = Scrypt(b"age-encryption.org/v1/scrypt" + salt, length=32, n=2**work_factor, r=8, p=1)
    try:
        return ChaCha20Poly1305(stretch.derive(passphrase.encode(errors="surrogatepass")))
    except MemoryError as error:
        raise InvalidInputError(
            f"this passphrase needs {2**work_factor // 1024} MB of free memory: close other programs, or "
            "use a computer that has more"
        ) from error


def _chunks(content: bytes, size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each with its nonce, which gives its place and whether it is the last."""
    for number, start in enumerate(range(0, len(content) or 1, size)):
        yield number.to_bytes(11) + bytes([start + size >= len(content)]), content[start : start + size]


def _mac(file_key: bytes, header: bytes) -> bytes:
    return _text(hmac.digest(_derived(file_key, b"", b"header"), header, "sha256"))


def _derived(file_key: bytes, salt: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), 32, salt, purpose).derive(file_key)


def _text(content: bytes) -> bytes:
    return base64.b64encode(content).rstrip(b"=")


def _bytes(text: bytes) -> bytes:
    return base64.b64decode(text + b"==")
