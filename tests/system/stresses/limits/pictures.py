"""Pictures, each of which is enrolled."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

from sigedge import CaseBase
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from system.stresses.limits.limit import Limit, written

_WIDTH = 5000  # pixels


def _padded(folder: Path, size: int) -> Path:
    return written(folder / "1.png", encode_png(Writer(1).sign(0)), size)


def _large(suffix: str, mode: str = "RGB") -> Callable[[Path, int], Path]:
    def make(folder: Path, pixels: int) -> Path:
        page, signature = (
            Image.new(mode, (_WIDTH, pixels // _WIDTH), "white"),
            Image.fromarray(Writer(1).sign(0)),
        )
        page.paste(signature.resize((3000, 3000 * signature.height // signature.width)), (1000, 500))
        page.save(folder / f"1{suffix}", compress_level=1, method=0)
        return folder / f"1{suffix}"

    return make


def _paged(suffix: str) -> Callable[[Path, int], Path]:
    """Only the last page is signed."""

    def make(folder: Path, pages: int) -> Path:
        signed = Image.fromarray(Writer(1).sign(0))
        blank = Image.new("L", signed.size, "white")
        blank.save(folder / f"1{suffix}", save_all=True, append_images=[*[blank] * (pages - 2), signed])
        return folder / f"1{suffix}"

    return make


def _several(folder: Path, count: int) -> Path:
    for number in range(count):
        written(folder / f"{number}.png", encode_png(Writer(1).sign(number)))
    return folder


def _enrol(path: Path) -> None:
    folder = path if path.is_dir() else path.parent
    with CaseBase(folder / "home") as base:
        base.enrol("1", sorted(folder.glob("*.*")))


LIMITS = {
    "picture-bytes": Limit(110_000_000, _padded, _enrol, "110 MB"),
    "png-pixels": Limit(65_000_000, _large(".png", "RGBA"), _enrol, "65 megapixels", _WIDTH),
    "jpeg-pixels": Limit(65_000_000, _large(".jpg"), _enrol, "65 megapixels", _WIDTH),
    "webp-pixels": Limit(17_000_000, _large(".webp"), _enrol, "17 megapixels", _WIDTH),
    "tiff-pages": Limit(200, _paged(".tif"), _enrol, "200 pages"),
    "pdf-pages": Limit(200, _paged(".pdf"), _enrol, "200 pages"),
    "person-pictures": Limit(100, _several, _enrol, "100 images"),
}
