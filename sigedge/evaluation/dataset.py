"""A folder of signatures, and its split into what a method learns from and what it is tested on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.folders import entries, is_picture
from sigedge.imaging.decoding import read_file, read_grey


@dataclass(frozen=True, eq=False)
class SignatureFile:
    name: str
    load: Callable[[], bytes]


@dataclass(frozen=True)
class Signatures:
    """Of one writer."""

    genuine: Sequence[SignatureFile]
    forged: Sequence[SignatureFile] = ()


@dataclass(frozen=True)
class Split:
    """By writer: the first `references` genuine files and the first half of the forgeries, and the rest."""

    references: int
    training: dict[str, Signatures]
    test: dict[str, Signatures]


def read_folder(
    folder: Path, on_unreadable: Callable[[Path, UnreadableImageError], None]
) -> dict[str, Signatures]:
    """`WRITER/genuine/*` (or `WRITER/*`) and `WRITER/forged/*`, in name order, less what cannot be read."""

    def pictures(place: Path) -> list[SignatureFile]:
        readable = []
        for path in entries(place) if place.is_dir() else []:
            if is_picture(path):
                try:
                    read_grey(path)
                    readable.append(SignatureFile(str(path.relative_to(folder)), partial(read_file, path)))
                except UnreadableImageError as error:
                    on_unreadable(path, error)
        return readable

    writers = {
        place.name: Signatures(genuine, pictures(place / "forged"))
        for place in entries(folder)
        if (genuine := pictures(place / "genuine") or pictures(place))
    }
    if not writers or writers.keys() <= {"genuine", "forged"}:
        raise InvalidInputError(f"{folder} holds no signatures laid out as WRITER/genuine/*")
    return writers


def split(writers: dict[str, Signatures], references: int) -> Split:
    """A writer with no more than `references` signatures is enrolled, but never asked for."""
    most = max(len(signatures.genuine) for signatures in writers.values())
    if most <= references:
        raise InvalidInputError(
            f"--references {references} leaves no queries: the most genuine signatures a writer has is {most}"
        )
    training, test = {}, {}
    for writer, signatures in writers.items():
        half = len(signatures.forged) // 2
        training[writer] = Signatures(signatures.genuine[:references], signatures.forged[:half])
        test[writer] = Signatures(signatures.genuine[references:], signatures.forged[half:])
    return Split(references, training, test)
