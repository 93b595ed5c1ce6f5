"""Read printed text with the system's Tesseract. It misreads now and then, so callers check what it says."""

import io
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from sigedge.arrays import Pixels
from sigedge.errors import SigedgeError

_PATIENCE_SECONDS = 120
_ONE_LINE, _SCATTERED = "7", "11"  # Tesseract's modes of page segmentation
_CRASHES = (signal.SIGFPE, signal.SIGSEGV, signal.SIGABRT)  # a sliver of ink can bring Tesseract down
_WORD = "5"  # its level in Tesseract's table


class OcrError(SigedgeError):
    """Tesseract is missing, or failed."""


class PrintedWord(NamedTuple):
    text: str
    confidence: float  # up to 100
    left: int
    top: int
    width: int
    height: int


def program() -> str | None:
    """`scripts/setup` puts one beside Python, where the system has none."""
    return shutil.which("tesseract") or shutil.which("tesseract", path=Path(sys.executable).parent)


def read_page(page: Pixels) -> list[PrintedWord]:
    """All the words of an upright grey page, dark on light."""
    return _read([page], _SCATTERED)[0]


def read_lines(lines: Sequence[Pixels]) -> list[list[PrintedWord]]:
    """The words of each picture of one line. One run reads them all, because starting takes longest."""
    return _read(lines, _ONE_LINE) if lines else []


def _read(pictures: Sequence[Pixels], mode: str) -> list[list[PrintedWord]]:
    if not (tesseract := program()):
        raise OcrError("printed numbers cannot be read without Tesseract: install the package tesseract-ocr")
    first, *others = map(Image.fromarray, pictures)
    first.save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=others, dpi=(300, 300))
    settings = ["tessedit_create_tsv=1", "tessedit_do_invert=0", "load_system_dawg=0", "load_freq_dawg=0"]
    try:
        done = subprocess.run(
            [tesseract, "-", "-", "--psm", mode, *(part for each in settings for part in ("-c", each))],
            input=pages.getvalue(),  # through a pipe, so that no signature reaches a disk
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads spin, and starve the checks
        )
    except (OSError, subprocess.SubprocessError) as error:
        if isinstance(error, subprocess.CalledProcessError) and -error.returncode in _CRASHES:
            half = len(pictures) // 2
            return _read(pictures[:half], mode) + _read(pictures[half:], mode) if half else [[]]
        raise OcrError(
            "Tesseract failed: install the packages tesseract-ocr and tesseract-ocr-eng"
        ) from error
    words: list[list[PrintedWord]] = [[] for _ in pictures]
    for row in done.stdout.decode(errors="replace").splitlines():
        match row.split("\t"):
            case [level, page, _, _, _, _, *box, confidence, text] if level == _WORD and text.strip():
                words[int(page) - 1].append(PrintedWord(text.strip(), float(confidence), *map(int, box)))
    return words
