"""The pages of an import of cards, and what was cut from them. Each picture is read once."""

import hashlib
import pickle
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath

import cv2
import numpy as np

from sigedge import folders
from sigedge.arrays import Pixels
from sigedge.errors import DiskFullError, InvalidInputError, UnreadableImageError
from sigedge.forms.cards import CutCard, read_cards
from sigedge.forms.layout import Layout
from sigedge.imaging.decoding import ImageSource, count_pages, encode_png, read_file, read_pages
from sigedge.imaging.ink import Ink, drawn
from sigedge.imaging.tone import quickly_reduced
from sigedge.imports.card_owners import CardClues
from sigedge.imports.scratch import SealedFile
from sigedge.imports.sources import DEEPEST, FolderItem, Packed
from sigedge.language import N_, _
from sigedge.progress import Progress
from sigedge.reasons import Reason

MOST_CARDS = 20_000
_NUMBER_SIDE = 400  # pixels


@dataclass(frozen=True, slots=True)
class CardCut:
    area: int
    holder: int
    digest: str  # of its page and its area, so that it is the same in whatever stack the card comes
    fault: Reason | None


@dataclass(frozen=True)
class CardPage:
    number: int  # in the stack, from 1
    place: str  # where the user will find it
    clues: CardClues
    cuts: list[CardCut] = field(default_factory=list)
    fault: str | None = None  # why it has no cuts
    has_picture: bool = True
    numbered: tuple[int, ...] = ()  # the holders whose numbers have a picture

    def place_of(self, cut: CardCut) -> str:
        return _("%(card)s, area %(area)d", card=self.place, area=cut.area)


class FedCards:
    """Pages from the scanner or the camera, which wait for the preview."""

    def __init__(self) -> None:
        self.files: list[FolderItem] = []
        self._kept = SealedFile()

    def add(self, folder: Path, picture: ImageSource) -> None:
        if len(self.files) >= MOST_CARDS:
            raise _too_many()
        file, place = read_file(picture), _("Card %(number)d", number=len(self.files) + 1)
        if not self._kept.put(folder, key := hashlib.sha256(file).digest(), file):
            raise DiskFullError(_("There is no room for more cards. Import these, and then feed the rest."))
        self.files.append(Packed(place, len(file), partial(self._content, key)))

    def close(self) -> None:
        self._kept.close()

    def _content(self, key: bytes) -> bytes:
        return self._kept.get(key) or b""


class CardStack:
    def __init__(self) -> None:
        self.pages: list[CardPage] = []
        self.blank_pages = 0
        self._kept = SealedFile()

    def read(
        self,
        layout: Layout,
        files: Sequence[tuple[PurePath | None, FolderItem]],
        folder: Path,
        progress: Progress,
    ) -> None:
        """`folder` is where the cuts may wait."""
        unreadable: dict[tuple[str, int], str] = {}

        def pages() -> Iterator[tuple[tuple[PurePath | None, str, int, str], Pixels]]:
            for path, item in progress(files, N_("Reading the cards")) if len(files) > 1 else files:
                done = 0
                try:
                    file = item.read()
                    numbers, digest = range(1, count_pages(file) + 1), hashlib.sha256(file).hexdigest()
                    counted = progress(numbers, N_("Reading the cards")) if len(files) == 1 else numbers
                    for done, picture in zip(counted, read_pages(file), strict=False):
                        place = _("%(file)s, page %(page)d", file=item.place, page=done)
                        yield (path, place if len(numbers) > 1 else item.place, done, digest), picture
                except UnreadableImageError as error:  # it keeps its place in the stack, as a blank page
                    unreadable[item.place, done + 1] = str(error)
                    yield (path, item.place, done + 1, ""), np.full((8, 8), 255, np.uint8)

        for (path, place, page, digest), card in read_cards(layout, pages()):
            number, clues = len(self.pages) + 1, CardClues(path, page, card.numbers, not card.fault)
            if number > MOST_CARDS:
                raise _too_many()
            if fault := unreadable.get((place, page)):
                self.pages.append(CardPage(number, place, clues, fault=fault, has_picture=False))
            elif card.is_blank:
                self.blank_pages += 1
            else:
                cuts = self._keep(folder, number, card, [f"{digest} {page} {area}" for area in layout.areas])
                self.pages.append(
                    CardPage(
                        number,
                        place,
                        clues,
                        cuts,
                        card.fault and card.fault.sentence,
                        numbered=(*card.fields,),
                    )
                )

    def picture(self, number: int, holder: int = 0) -> bytes | None:
        """A JPEG of a whole page, or of one holder's number on it."""
        return self._kept.get(f"{number} {holder}".encode())

    def content(self, cut: CardCut) -> tuple[bytes, Ink | None]:
        """The PNG that would be stored, and its ink."""
        if not (kept := self._kept.get(cut.digest.encode())):
            raise InvalidInputError(_("That import is closed, so nothing was done."))
        file, ink = pickle.loads(kept)
        return file, pickle.loads(zlib.decompress(ink))

    def shown(self, cut: CardCut) -> bytes:
        """A PNG of just what would be compared, or of all that is in the area if nothing would."""
        file, ink = self.content(cut)
        return drawn(ink) if ink else file

    def close(self) -> None:
        self._kept.close()

    def _keep(self, folder: Path, number: int, card: CutCard, origins: list[str]) -> list[CardCut]:
        shown = {0: card.shown} | {
            holder: quickly_reduced(each, _NUMBER_SIDE) for holder, each in card.fields.items()
        }
        cuts, contents = [], {f"{number} {holder}": _jpeg(picture) for holder, picture in shown.items()}
        for cut in card.cuts:
            digest = hashlib.sha256(origins[cut.area - 1].encode()).hexdigest()
            cuts.append(CardCut(cut.area, cut.holder, digest, cut.fault))
            contents[digest] = pickle.dumps(
                (encode_png(cut.picture), zlib.compress(pickle.dumps(cut.ink), 1))
            )
        if not all(self._kept.put(folder, key.encode(), content) for key, content in contents.items()):
            raise DiskFullError(_("There is no room for so many cards. Import fewer at a time."))
        return cuts


def pictures_in(item: FolderItem, inside: PurePath | None = None) -> Iterator[tuple[PurePath, FolderItem]]:
    """Each with its path inside the folder. Numbers in names count as numbers, so scan 10 follows scan 9."""
    from natsort import natsorted

    if not item.is_folder:
        if inside is None or folders.is_picture(inside):
            yield inside or PurePath(item.name), item
    elif inside is None or len(inside.parts) <= DEEPEST:
        for entry in natsorted(item.entries(), lambda each: each.name):
            yield from pictures_in(entry, (inside or PurePath()) / entry.name)


def _jpeg(grey: Pixels) -> bytes:
    return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()


def _too_many() -> InvalidInputError:
    return InvalidInputError(
        _("One import can have at most %(most)d cards. Split the stack.", most=MOST_CARDS)
    )
