"""What a test looks for once something has been done: entries in the log, and pictures in a file."""

import errno
import io
import re
import zipfile

_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1\xdb]|/Subtype ?/Image|data:image/(png|jpeg)")


def entries(base):
    """The kind and the actor of each."""
    with base.reading() as db:
        return db.execute("SELECT kind, actor FROM events ORDER BY rank").fetchall()


def shows_a_picture(content):
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return any(shows_a_picture(archive.read(name)) for name in archive.namelist())
    return bool(_PICTURE.search(content))


def pulled(*arguments):
    raise OSError(errno.ENODEV, "No such device")
