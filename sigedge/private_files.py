"""Write files that show specimens, and so are for their owner's eyes only."""

import os
from pathlib import Path

from sigedge.errors import StorageError


def write_private(file: Path, content: bytes) -> None:
    try:
        with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            if file.is_file():  # one that was there already may be open to others; a device is left alone
                file.chmod(0o600)
            output.write(content)
    except OSError as error:
        raise StorageError(f"{file} cannot be written: {error.strerror}") from error
