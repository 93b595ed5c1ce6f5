"""Find the installed font for a letter, by its script, through fontconfig."""

import subprocess
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache

from sigedge.errors import SigedgeError

# Noto Sans Arabic draws lam and alef as one glyph, which PDF readers give back with its letters swapped.
_FAMILIES = {"Arab": "Noto Naskh Arabic"}


@dataclass(frozen=True, eq=False)
class Font:
    file: str
    index: int  # within a collection
    bounds: list[int]  # where each range of its code points begins, and where the next gap does

    def has(self, letter: str) -> bool:
        return bisect_right(self.bounds, ord(letter)) % 2 == 1


def font_for(letter: str, bold: bool) -> Font | None:
    from fontTools.unicodedata import script  # slow to load

    return next((font for font in _fonts(script(letter), bold) if font.has(letter)), None)


@cache
def _fonts(script_code: str, bold: bool) -> list[Font]:
    """The script's own Noto font first, and then each font that adds letters."""
    from fontTools.unicodedata import script_name

    family = _FAMILIES.get(script_code, f"Noto Sans {script_name(script_code)}")
    pattern = f"{family},Noto Sans:weight={200 if bold else 80}:color=false"
    command = ["fc-match", "--sort", "--format=%{file}\t%{index}\t%{charset}\n", pattern]
    try:
        lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    except OSError:
        lines = []
    fonts = [font for font in map(_font, lines) if font.file.lower().endswith((".ttf", ".otf", ".ttc"))]
    if not fonts:
        raise SigedgeError("printing in this alphabet needs fontconfig and fonts-noto-core: install them")
    return fonts


@cache  # so that a font is one object, whichever script found it
def _font(line: str) -> Font:
    file, index, charset = line.split("\t")
    ranges = [[int(end, 16) for end in each.split("-")] for each in charset.split()]
    in_collection = int(index) & 0xFFFF  # the high bits number a variable font's instances
    return Font(file, in_collection, [bound for ends in ranges for bound in (ends[0], ends[-1] + 1)])
