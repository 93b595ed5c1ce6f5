"""Whole pages, and the things on them that are not a signature. Paper is RGB from 0 to 1."""

import io
from functools import cache

import cv2
import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFont

from sigedge.synthetic import Writer
from support import scenes

A4 = (1240, 1754)  # at 150 dpi
SIGNING_PLACE, FOOT = (380, 1130), (950, 1530)


def drawn(size, draw):
    """The cover of whatever is drawn in white."""
    plate = Image.new("L", size)
    draw(ImageDraw.Draw(plate))
    return np.asarray(plate, np.float32) / 255


def font(size, number=2):
    return ImageFont.truetype(scenes.FONTS[number], size)


def put(paper, cover, centre, colour=scenes.BLACK):
    left, top = (
        max(round(middle - side / 2) - 2, 0) for middle, side in zip(centre, cover.shape[::-1], strict=True)
    )
    paper, place = paper.copy(), np.s_[top : top + cover.shape[0] + 4, left : left + cover.shape[1] + 4]
    paper[place] = scenes.inked(paper[place], cover, colour, (centre[0] - left, centre[1] - top))
    return paper


def sign(paper, signature, centre=SIGNING_PLACE, colour=scenes.BLUE, width=380):
    return put(paper, scenes.cover_of(signature, width, 0.42 * width), centre, colour)


def stamp():
    def draw(pen):
        for inset in (4, 52):
            pen.ellipse((inset, inset, 300 - inset, 300 - inset), None, 255, 4)
        pen.multiline_text((150, 150), "HEAD\nOFFICE", 255, font(34, 1), "mm", align="center")

    cover = drawn((300, 300), draw)
    for number, letter in enumerate("UNION SAVINGS BANK LTD * "):
        upright = drawn(
            (300, 300), lambda pen, letter=letter: pen.text((150, 29), letter, 255, font(30, 1), "mm")
        )
        cover = cover + cv2.warpAffine(
            upright, cv2.getRotationMatrix2D((150, 150), -14.4 * number, 1), (300, 300)
        )
    return cover.clip(0, 1)


def crest():
    def draw(pen):
        pen.polygon([(20, 10), (200, 10), (200, 140), (110, 230), (20, 140)], None, 255, 5)
        pen.line([(20, 150), (110, 70), (200, 150)], 255, 14)
        for x, y in ((62, 48), (158, 48), (110, 160)):
            pen.regular_polygon((x, y, 24), 5, 0, None, 255, 4)
        for x in range(26, 200, 9):
            pen.line((x, 10, x, 22), 255, 2)

    return drawn((220, 240), draw)


def thumbprint(rng):
    y, x = np.indices((300, 220), np.float32) - np.array([150, 110], np.float32)[:, None, None]
    ridges = np.sin(np.hypot(x, 0.75 * y) / 1.6 + 2 * scenes.clouds((220, 300), (4, 5), rng))
    return (ridges + 0.3 * scenes.clouds((220, 300), (40, 50), rng)).clip(0, 1) * (
        np.hypot(x / 100, y / 140) < 1
    )


def portrait(rng):
    def draw(pen):
        pen.rectangle((0, 0, 240, 300), 60)
        pen.ellipse((10, 220, 230, 420), 220)
        pen.ellipse((55, 30, 185, 190), 235)
        pen.ellipse((68, 65, 172, 215), 110)
        for box in ((88, 120, 108, 130), (132, 120, 152, 130), (102, 175, 138, 183)):
            pen.ellipse(box, 230)

    return (drawn((240, 300), draw) + 0.06 * scenes.clouds((240, 300), (30, 40), rng)).clip(0, 1)


def code(kind):
    modules = 1 - np.asarray(zxingcpp.create_barcode("00421977", kind).to_image(), np.float32) / 255
    size = (170, 170) if kind == zxingcpp.BarcodeFormat.QRCode else (330, 100)
    return cv2.resize(modules, size, interpolation=cv2.INTER_AREA)


def table():
    def draw(pen):
        pen.rectangle((0, 0, 900, 50), 255)
        for y in range(0, 201, 50):
            pen.line((0, y, 900, y), 255, 2)
        for x in range(0, 901, 225):
            pen.line((x, 0, x, 200), 255, 2)
            pen.text((x + 12, 8), "Amount", 0, font(24, 1))

    return drawn((903, 203), draw)


def letter(heading=None):
    return put(_typed(), crest() if heading is None else heading, (620, 220))


@cache
def _typed():
    def draw(pen):
        pen.multiline_text((150, 430), "\n".join([scenes.PROSE] * 12), 255, font(22), spacing=16)
        pen.text((150, 1000), "Yours faithfully,", 255, font(22))
        pen.text((150, 1190), "Secretary and Treasurer", 255, font(22))

    return scenes.inked(scenes.blank(A4), drawn(A4, draw), scenes.BLACK)


def with_a_flourish(signature):
    """A scanned letter with a device at its foot, longer than the signature, that could be handwriting."""
    page = put(letter(), scenes.cover_of(Writer(5).sign(0), 640, 370), FOOT)
    return scenes.scanned(sign(page, signature), np.random.default_rng(0))


def card(signatures, rng):
    """A signature card with a photograph, and three lines to sign on."""

    def draw(pen):
        pen.text((60, 40), "SPECIMEN SIGNATURE CARD", 255, font(40, 1))
        pen.text((60, 110), "Account number 00421977     Branch Market Street", 255, font(24, 0))
        for number in range(3):
            pen.line((60, 330 + 200 * number, 800, 330 + 200 * number), 255, 2)
            pen.text((60, 338 + 200 * number), f"Specimen {number + 1}", 255, font(20, 0))

    paper = put(
        scenes.inked(scenes.blank(), drawn(scenes.SLIP, draw), scenes.BLACK), portrait(rng), (1080, 300)
    )
    for number, signature in enumerate(signatures):
        paper = sign(paper, signature, (450, 270 + 200 * number), width=330)
    return paper


def cheque():
    def draw(pen):
        pen.text((200, 60), "Union Savings Bank", 255, font(46, 1))
        pen.rectangle((960, 290, 1240, 360), None, 255, 3)
        for y, words in ((250, "Pay"), (350, "The sum of"), (600, "")):
            pen.text((60, y - 30), words, 255, font(24))
            pen.line((200 if words else 800, y, 920 if words else 1240, y), 255, 2)
        pen.text((900, 610), "Authorised signatory", 255, font(20))
        pen.text((200, 700), "004219  20-45-77  00421977", 255, font(36, 0))

    paper = scenes.inked(scenes.blank(), drawn(scenes.SLIP, draw), scenes.BLACK)
    return put(paper, cv2.resize(crest(), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (110, 95))


def tiff(pages):
    file, (first, *others) = io.BytesIO(), map(Image.fromarray, pages)
    first.save(file, "TIFF", save_all=True, append_images=others)
    return file.getvalue()


def pdf_with_signature_field(signature):
    """The signature is only in the appearance of a form field."""
    jpeg, (height, width) = cv2.imencode(".jpg", signature)[1].tobytes(), signature.shape
    size = f"{width / 3:.0f} {height / 3:.0f}"

    def stream(entries, content):
        return f"<<{entries}/Length {len(content)}>>stream\n".encode() + content + b"\nendstream"

    image = f"/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 250]/Annots[4 0 R]>>",
        f"<</Type/Annot/Subtype/Widget/FT/Sig/T(S)/F 4/Rect[0 0 {size}]/AP<</N 5 0 R>>>>".encode(),
        stream(
            f"/Subtype/Form/BBox[0 0 {size}]/Resources<</XObject<</I 6 0 R>>>>",
            f"{size.replace(' ', ' 0 0 ')} 0 0 cm /I Do".encode(),
        ),
        stream(f"{image}/Filter/DCTDecode", jpeg),
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"
