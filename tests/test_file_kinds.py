"""Every way in takes every kind of file that can be decoded."""

from pathlib import Path

import pytest
from PIL import Image

from sigedge.capture.sources.files import decode_rgb, picture_files
from sigedge.evaluation.dataset import read_folder
from sigedge.imports.owners import plan_import
from sigedge.imports.people import PeopleImport
from sigedge.imports.sources import OnDisk
from support.imports import previewed
from support.inks import loops

ENDINGS = ["BMP", "gif", "HEIC", "heif", "jpeg", "JPG", "PDF", "pdf", "pgm", "png", "pnm", "TIF", "webp"]
HEIC = Path(__file__).parent / "imaging" / "sideways.heic"


@pytest.fixture(params=ENDINGS)
def picture(request, tmp_path):
    (folder := tmp_path / "scans" / "0042").mkdir(parents=True)
    path = folder / f"scan.{request.param}"
    if request.param.lower().startswith("hei"):
        path.write_bytes(HEIC.read_bytes())
    else:
        Image.fromarray(loops()).save(path)
    for litter in ("Thumbs.db", f"._{path.name}", f"{path.name}.part", "scan.json"):
        (folder / litter).write_bytes(path.read_bytes())
    return path


def test_import_takes_it(base, picture):
    [entry] = plan_import(OnDisk(picture.parents[1])).entries
    assert entry.files == [OnDisk(picture)]
    assert previewed(base, PeopleImport(picture.parents[1])).counts["added"] == 1


def test_evaluate_takes_it(picture):
    writers = read_folder(picture.parents[1], lambda path, error: pytest.fail(str(error)))
    assert [found.load() for found in writers["0042"].genuine] == [picture.read_bytes()]


def test_a_watched_or_replayed_folder_takes_it(picture):
    assert picture_files(picture.parent) == [picture]
    assert decode_rgb(picture.read_bytes()).shape == (*loops().shape, 3)


def test_the_kiosk_takes_it_as_an_upload(staff, picture):
    assert "Nobody is enrolled yet." in staff().post("/staff/check", picture.read_bytes()).text
