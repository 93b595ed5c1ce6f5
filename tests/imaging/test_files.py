import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from sigedge import UnreadableImageError
from sigedge.imaging.decoding import read_grey, read_pages
from sigedge.imaging.ink import find_ink, read_ink
from support.inks import agreement, loops

GREY = loops()
PICTURE = Image.fromarray(GREY)
BLANK = Image.new("L", PICTURE.size, "white")
BITONAL = Image.fromarray(GREY > 215)


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def in_alpha(colour):
    picture = Image.new("RGB", PICTURE.size, colour)
    picture.putalpha(ImageOps.invert(PICTURE))
    return picture


FILES = {
    "progressive JPEG": saved(PICTURE.convert("RGB"), "JPEG", progressive=True),
    "CMYK JPEG": saved(PICTURE.convert("CMYK"), "JPEG"),
    "transparent PNG": saved(in_alpha("navy"), "PNG"),
    "transparent PNG in white ink": saved(in_alpha("white"), "PNG"),
    "palette PNG": saved(PICTURE.quantize(16), "PNG"),
    "1-bit PNG": saved(BITONAL, "PNG"),
    "16-bit PNG": saved(Image.fromarray(GREY.astype(np.uint16) * 257), "PNG"),
    "negative PNG": saved(ImageOps.invert(PICTURE), "PNG"),
    "Group 4 TIFF": saved(BITONAL, "TIFF", compression="group4"),
    "TIFF after a blank page": saved(BLANK, "TIFF", save_all=True, append_images=[PICTURE]),
    "fax": saved(PICTURE.resize((PICTURE.width, PICTURE.height // 2)), "TIFF", dpi=(204, 102)),
    "BMP": saved(PICTURE, "BMP"),
    "GIF": saved(PICTURE, "GIF"),
    "WebP": saved(PICTURE, "WEBP"),
    "PNM": saved(PICTURE.convert("RGB"), "PPM"),
    "PDF": saved(PICTURE, "PDF", resolution=200),
    "PDF after a blank page": saved(BLANK, "PDF", save_all=True, append_images=[PICTURE]),
    "HEIC taken sideways": Path(__file__).with_name("sideways.heic").read_bytes(),  # GREY, by pillow-heif
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_the_same_ink(kind):
    ink, clean = read_ink(FILES[kind]), find_ink(GREY)
    assert agreement(ink, clean) > 0.97
    assert ink.pixels.shape == pytest.approx(clean.pixels.shape, rel=0.04)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_as_pillow_applies_it(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = saved(PICTURE.resize((60, 30)), kind, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("L")
    assert np.array_equal(read_grey(file), expected)


def test_the_name_does_not_matter(tmp_path):
    (path := tmp_path / "हस्ताक्षर امضا.JPG").write_bytes(saved(PICTURE, "PNG"))
    assert np.array_equal(read_grey(path), GREY)


def test_a_scanned_pdf_keeps_its_pixels_and_its_pages():
    file = saved(BITONAL, "PDF", save_all=True, append_images=[BLANK], resolution=150)
    first, second = read_pages(file)
    assert np.array_equal(first > 127, BITONAL)
    assert second.min() > 250


@pytest.mark.parametrize("dpi", [96, 150, 200, 300, 600])
def test_a_scanned_pdf_of_any_size_is_not_resampled(dpi):
    chance = np.random.default_rng(dpi)
    for size in chance.integers(20, 500, (30, 2)):
        dots = chance.random(size) > 0.5
        assert np.array_equal(read_grey(saved(Image.fromarray(dots), "PDF", resolution=dpi)), 255 * dots)


def many_pages(kind):
    dot = Image.new("1", (8, 8))
    return saved(dot, kind, save_all=True, append_images=[dot.copy() for _ in range(200)])


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"ID,Name\n", "not a PNG"),
        (lambda: b"\0\0\0\x18ftypmp42" + bytes(100), "not a PNG"),
        (lambda: b"%PDF-1.4 and no more", "PDF is damaged"),
        (lambda: FILES["palette PNG"][:500], "damaged"),
        (lambda: FILES["HEIC taken sideways"][:900], "damaged"),
        (lambda: b"P5 9000 9000 255\n", "megapixels"),  # there are no pixels to decode
        (lambda: many_pages("TIFF"), "200 pages"),
        (lambda: many_pages("PDF"), "200 pages"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(file, cause):
    with pytest.raises(UnreadableImageError, match=cause) as refusal:
        read_ink(file())
    assert "\n" not in str(refusal.value)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.png").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(UnreadableImageError, match="110 MB"):
        read_ink(path)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(("kind", "size"), [("JPEG", (8160, 6120)), ("PDF", (4961, 7016))])
def test_a_50_megapixel_photograph_and_a_600_dpi_page_fit_in_400_mb(tmp_path, kind, size):
    page = Image.new("RGB", size, "cornsilk")
    page.paste("navy", (1000, 2000), ImageOps.scale(ImageOps.invert(PICTURE), 4))
    page.save(path := tmp_path / "large", kind)
    program = (
        "import pathlib, sys, sigedge\n"
        "print(sigedge.CaseBase(sys.argv[1]).enrol('1', sys.argv[2]).added)\n"
        "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    added, kilobytes = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / "home", path]
    ).split()
    assert int(added) == 1
    assert int(kilobytes) * 1024 < 400e6
