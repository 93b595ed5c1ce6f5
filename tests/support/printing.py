"""Paper with print and codes on it."""

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFont


def printed_slip(signature, lines=(), code=None):
    """`code` is a barcode's format and its text."""
    paper = Image.new("L", (1500, 750), 255)
    for at, line in enumerate(lines):
        ImageDraw.Draw(paper).text((60, 50 + 60 * at), line, 0, ImageFont.load_default(30))
    if code:
        made = zxingcpp.create_barcode(code[1], getattr(zxingcpp.BarcodeFormat, code[0]))
        paper.paste(Image.fromarray(np.array(made.to_image(scale=4))), (1000, 30))
    paper.paste(Image.fromarray(signature), (700, 720 - signature.shape[0]))
    return np.array(paper)
