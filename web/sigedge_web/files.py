"""Files in and out: through the browser, or on a USB stick, which is all that a box has."""

import io
import itertools
import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from flask import flash, redirect, request, send_file, url_for
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wrappers import Response

from sigedge import InvalidInputError, exports
from sigedge.language import _
from sigedge_web.access import MOST_FILES
from sigedge_web.state import kiosk

_MOST_LISTED, _MOST_LOOKED_AT = 300, 3000


@dataclass(frozen=True)
class Chosen:
    name: str
    source: Path | IO[bytes]  # a file or folder on a stick, or an upload

    def read(self) -> bytes:
        if not isinstance(self.source, Path):
            self.source.seek(0)
            return self.source.read()
        most = request.max_content_length or 0
        try:
            if self.source.stat().st_size > most:
                raise InvalidInputError(
                    _(
                        "A file can be at most %(size)d MB, and %(name)s is larger.",
                        size=most // 10**6,
                        name=self.name,
                    )
                )
            return self.source.read_bytes()
        except OSError as error:
            raise InvalidInputError(f"{self.name}: {error.strerror}") from error


def chosen(field: str) -> list[Chosen]:
    """What the macro `file_chooser` sent, which may be nothing."""
    uploads = [Chosen(file.filename, file.stream) for file in request.files.getlist(field) if file.filename]
    if len(uploads) > MOST_FILES:
        raise RequestEntityTooLarge
    paths = [_on_a_stick(name) for name in request.form.getlist(f"{field}_on_stick") if name]
    return uploads + [Chosen(path.name, path) for path in paths]


def one_chosen(field: str) -> Chosen:
    if len(found := chosen(field)) != 1:
        raise InvalidInputError(_("Choose one file."))
    return found[0]


def on_sticks(endings: str, folders: bool = False) -> list[str]:
    """The files with these endings, as in ".csv,.xlsx", each as STICK/PATH. The least deep come first."""
    wanted, names = tuple(endings.lower().split(",")), []
    for stick in kiosk().sticks():
        names += [f"{stick.name}/"] * folders
        for entry in itertools.islice(_breadth_first(stick), _MOST_LOOKED_AT):
            if folders if entry.is_dir() else entry.name.lower().endswith(wanted):
                names.append(f"{stick.name}{entry.path.removeprefix(str(stick))}{'/' * entry.is_dir()}")
    return names[:_MOST_LISTED]


def destination() -> exports.Destination:
    """What the macro `hand_out` chose. Pass it to a service, and what that returns to `handed_out`."""
    if not (stick := request.form.get("stick")):
        return exports.ToBrowser()
    passphrase = request.form.get("passphrase", "")
    return exports.ToFolder(_on_a_stick(stick), lambda: passphrase, overwrite=False, is_stick=True)


def handed_out(delivery: exports.Delivery) -> Response:
    """A download, or a notice of the file on the stick and a return to the page."""
    file = delivery.path
    if delivery.content is not None:
        return send_file(io.BytesIO(delivery.content), as_attachment=True, download_name=file.name)
    flash(_("Saved as %(name)s on %(stick)s.", name=file.name, stick=file.parent.name), "done")
    return back_to_the_page()


def back_to_the_page() -> Response:
    back = request.referrer or ""
    return redirect(back if back.startswith(request.host_url) else url_for("home.menu"), 303)


def _on_a_stick(name: str) -> Path:
    stick_name, _slash, rest = name.partition("/")
    for stick in kiosk().sticks():
        if stick.name == stick_name:
            with suppress(OSError, ValueError):
                if (path := (stick / rest).resolve(strict=True)).is_relative_to(stick.resolve()):
                    return path
    raise InvalidInputError(_("%(name)s is not there. Is the stick still plugged in?", name=name))


def _breadth_first(stick: Path) -> Iterator[os.DirEntry[str]]:
    folders = deque([str(stick)])
    while folders:
        with suppress(OSError), os.scandir(folders.popleft()) as listing:
            for entry in sorted(itertools.islice(listing, _MOST_LOOKED_AT), key=lambda entry: entry.name):
                if entry.name.isprintable() and not (entry.name.startswith(".") or entry.is_symlink()):
                    yield entry
                    if entry.is_dir():
                        folders.append(entry.path)
