"""Running Tesseract."""

import io
import signal
import subprocess

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageSequence

from sigedge.imaging import ocr


def printed(text):
    line = Image.new("L", (200, 60), 255)
    ImageDraw.Draw(line).text((15, 10), text, 0, ImageFont.load_default(32))
    return np.asarray(line)


def test_a_line_that_crashes_tesseract_costs_no_other_its_reading(monkeypatch):
    run = subprocess.run

    def fragile(command, **options):
        if any(page.width < 20 for page in ImageSequence.Iterator(Image.open(io.BytesIO(options["input"])))):
            raise subprocess.CalledProcessError(-signal.SIGFPE, command)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", fragile)
    read = ocr.read_lines([printed("4271"), printed("")[:, :10], printed("9635")])
    assert [[word.text for word in words] for words in read] == [["4271"], [], ["9635"]]
