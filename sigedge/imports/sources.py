"""Where an import's pictures lie: in a folder, a zip or an upload. Nothing is ever unpacked to a disk."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from sigedge import folders
from sigedge.errors import InvalidInputError
from sigedge.imaging.decoding import read_file
from sigedge.language import _

DEEPEST = 8  # folders within folders


class FolderItem(Protocol):
    """A file or a folder. `place` is where the user will find it."""

    @property
    def name(self) -> str: ...
    @property
    def place(self) -> str: ...
    @property
    def is_folder(self) -> bool: ...
    @property
    def size(self) -> int: ...
    def entries(self) -> "list[FolderItem]": ...
    def read(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class OnDisk:
    path: Path
    shown_from: Path | None = None  # the folder, such as a stick, that the user need not be told about

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def place(self) -> str:
        return str(self.path.relative_to(self.shown_from) if self.shown_from else self.path)

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)  # noqa: PTH112 (Path.is_dir raises where permission is denied)

    @property
    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:
            return 0  # reading it will say what is wrong

    def entries(self) -> list[FolderItem]:
        return [OnDisk(path, self.shown_from) for path in folders.entries(self.path)]

    def read(self) -> bytes:
        return read_file(self.path)


@dataclass(frozen=True, slots=True)
class Packed:
    """An item of a zip or an upload."""

    place: str
    size: int = 0
    content: Callable[[], bytes] | None = None  # a folder has none
    inside: Sequence["Packed"] = ()

    @classmethod
    def of(cls, place: str, content: bytes) -> "Packed":
        return cls(place, len(content), partial(bytes, content))

    @property
    def name(self) -> str:
        return self.place.rpartition("/")[2]

    @property
    def is_folder(self) -> bool:
        return self.content is None

    def entries(self) -> list[FolderItem]:
        return sorted(self.inside, key=lambda item: item.name)

    def read(self) -> bytes:
        return self.content() if self.content else b""


def tree(name: str, files: Iterable[Packed]) -> Packed:
    """The folder that holds these files, each of which has its path inside it for its place."""
    contents: dict[str, list[Packed]] = {name: []}  # by the folder's place
    for file in files:
        # Some Windows programs write their own separator.
        parts = [part for part in file.place.replace("\\", "/").split("/") if part not in ("", ".")]
        if not parts or any(map(folders.is_litter, parts)):
            continue
        if len(parts) > DEEPEST + 1:
            raise InvalidInputError(
                _("%(name)s has folders nested more than %(deepest)s deep", name=name, deepest=DEEPEST)
            )
        folder = name
        for part in parts[:-1]:
            if (place := f"{folder}/{part}") not in contents:
                contents[folder].append(Packed(place, inside=contents.setdefault(place, [])))
            folder = place
        contents[folder].append(Packed(f"{folder}/{parts[-1]}", file.size, file.content))
    return Packed(name, inside=contents[name])


def uploaded_folder(files: Iterable[tuple[str, bytes]]) -> Packed:
    """A browser names each file by its path, which begins with the chosen folder."""
    split = [(*path.partition("/")[::2], content) for path, content in files]
    if len(names := {top for top, _, _ in split}) != 1 or not all(rest for _, rest, _ in split):
        raise InvalidInputError("choose one folder, or one zip")
    return tree(names.pop(), (Packed.of(rest, content) for _, rest, content in split))
