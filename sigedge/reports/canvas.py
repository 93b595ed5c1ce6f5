"""A4 pages of a PDF, with searchable text in any script. Places are in millimetres from the top left."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from sigedge.reports.fonts import Font, font_for

Place = tuple[float, float]
POINT = 25.4 / 72  # millimetres

_ENCODING = "windows-1252"
_BEYOND_HELVETICA = re.compile(r"[^ -~\xa0-\xffŒœŠšŽžŸ–—‘’“”•…€]")
_NO_FONT = "\N{REPLACEMENT CHARACTER}"


@dataclass(frozen=True)
class Style:
    size: float  # points
    bold: bool = False

    @property
    def height(self) -> float:
        return self.size * POINT

    @property
    def leading(self) -> float:
        return 1.4 * self.height


class PdfCanvas:
    """Text is written through its methods, and shapes and pictures through `pdf`."""

    def __init__(self, title: str, *, wide: bool = False) -> None:
        from fpdf import FPDF  # slow to load, and most commands print nothing

        self.pdf = FPDF("landscape" if wide else "portrait", "mm", "A4")
        self.pdf.core_fonts_encoding = _ENCODING
        self.pdf.c_margin = 0
        self.pdf.alias_nb_pages(None)  # type: ignore[arg-type]  # "{nb}" in a name stays text
        self.pdf.set_auto_page_break(False)
        self.pdf.set_title(title)
        self.pdf.set_creation_date(datetime(2000, 1, 1, tzinfo=UTC))  # the same content gives the same bytes
        self._families: dict[Font, str] = {}

    def write(self, text: str, place: Place, style: Style, widest: float | None = None) -> None:
        """On its baseline, made smaller if it would be wider than `widest`."""
        if widest is not None and (width := self.width(text, style)) > widest:
            style = replace(style, size=style.size * widest / width)
        if not _BEYOND_HELVETICA.search(text):  # much quicker than a cell, but it cannot shape
            self.pdf.set_text_shaping(False)
            self.pdf.set_font("helvetica", "B" if style.bold else "", style.size)
            self.pdf.text(*place, text)
        elif text := self._select_fonts(text, style):
            self.pdf.set_xy(place[0], place[1] - 0.8 * style.height)  # fpdf2's baseline within a cell
            self.pdf.cell(text=text)

    def width(self, text: str, style: Style) -> float:
        if not _BEYOND_HELVETICA.search(text):
            return sum(map(_helvetica_widths(style.bold).__getitem__, text)) * style.height / 1000
        return self.pdf.get_string_width(self._select_fonts(text, style))

    def lines(self, text: str, style: Style, widest: float) -> list[str]:
        """Broken between words, or inside one that is longer than a line."""
        lines, rest = [], " ".join(text.split())
        while (end := self._most_that_fit(rest, style, widest)) < len(rest):
            end = space if (space := rest.rfind(" ", 0, end + 1)) > 0 else end
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
        return [*lines, rest]

    def boxed(self, text: str, style: Style, widest: float, most_lines: int) -> tuple[Style, list[str]]:
        """Its lines, made smaller if they would be higher than so many of this size."""
        highest = most_lines * style.size
        while len(lines := self.lines(text, style, widest)) * style.size > highest:
            style = replace(style, size=0.9 * style.size)
        return style, lines

    def finish(self) -> bytes:
        return bytes(self.pdf.output())

    def _most_that_fit(self, text: str, style: Style, widest: float) -> int:
        """At least one letter. It doubles before it halves, so that a long text is never shaped whole."""
        fits, tried = 1, 64
        while self.width(text[:tried], style) <= widest:
            if tried >= len(text):
                return len(text)
            fits, tried = tried, 2 * tried
        tried = min(tried, len(text))
        while tried - fits > 1:
            middle = (fits + tried) // 2
            fits, tried = (middle, tried) if self.width(text[:middle], style) <= widest else (fits, middle)
        return fits

    def _select_fonts(self, text: str, style: Style) -> str:
        """Gives the text with a mark for each letter that no font has, which fpdf2 would leave out."""
        text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)
        beyond = _BEYOND_HELVETICA.findall(text)
        # An optional ligature, as in "الله", is searched for with its letters backwards.
        self.pdf.set_text_shaping(bool(beyond), features={"liga": False})
        if not beyond:
            self.pdf.set_font("helvetica", "B" if style.bold else "", style.size)
            return text
        # The first script leads, so that its joiners, marks and spaces are shaped with its letters.
        fonts: list[Font] = []
        for letter in dict.fromkeys([*filter(str.isalpha, beyond), *text]):
            if any(font.has(letter) for font in fonts):
                continue
            if not (font := font_for(letter, style.bold)):
                text = text.replace(letter, "" if unicodedata.category(letter) == "Cf" else _NO_FONT)
                font = font_for(_NO_FONT, style.bold)
            fonts += [font] if font else []
        first, *others = map(self._family, fonts)
        self.pdf.set_font(first, "", style.size)
        self.pdf.set_fallback_fonts(others)
        return text

    def _family(self, font: Font) -> str:
        if font not in self._families:
            self._families[font] = f"font{len(self._families)}"
            self.pdf.add_font(self._families[font], fname=font.file, collection_font_number=font.index)
        return self._families[font]


@cache
def _helvetica_widths(bold: bool) -> dict[str, int]:
    """In thousandths of the size. fpdf2's own measuring would take most of a long report's time."""
    from fpdf.fonts import CORE_FONTS_CHARWIDTHS

    by_byte = CORE_FONTS_CHARWIDTHS["helveticaB" if bold else "helvetica"]
    return {byte.encode("latin-1").decode(_ENCODING, "replace"): width for byte, width in by_byte.items()}
