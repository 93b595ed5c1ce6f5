"""Where an import keeps the pictures and measurements that memory could not hold."""

import os
import secrets
import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

MOST_KEPT_BYTES = 4_000_000_000  # and at most a quarter of the free space


class SealedFile:
    """It has no name and its key is never written, so nothing of a signature can be read from the disk."""

    def __init__(self) -> None:
        self._cipher = ChaCha20Poly1305(ChaCha20Poly1305.generate_key())
        self._places: dict[bytes, tuple[int, int, bytes]] = {}  # start, size and nonce
        self._file: IO[bytes] | None = None
        self._end = self._room = 0
        self._lock = threading.Lock()

    def put(self, folder: Path, key: bytes, content: bytes) -> bool:
        """False where there is no room."""
        with self._lock, suppress(OSError):
            if not self._file:
                self._room = min(MOST_KEPT_BYTES, shutil.disk_usage(folder).free // 4)
                self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115 (see `close`)
            if self._end < self._room:
                sealed = self._cipher.encrypt(nonce := secrets.token_bytes(12), content, key)
                if os.pwrite(self._file.fileno(), sealed, self._end) == len(sealed):
                    self._places[key] = self._end, len(sealed), nonce
                    self._end += len(sealed)
                    return True
        return False

    def get(self, key: bytes) -> bytes | None:
        """Only what this process sealed ever comes back, so it is safe to unpickle."""
        with self._lock, suppress(OSError, InvalidTag):
            if self._file and key in self._places:
                start, size, nonce = self._places[key]
                return self._cipher.decrypt(nonce, os.pread(self._file.fileno(), size, start), key)
        return None

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file, self._places, self._end = None, {}, 0
