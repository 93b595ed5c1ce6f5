import pytest

from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer


@pytest.fixture(scope="session")
def signings(tmp_path_factory):
    """Eight files for each of two synthetic writers."""
    folder = tmp_path_factory.mktemp("signings")
    files = {seed: [folder / f"writer{seed}-{number}.png" for number in range(8)] for seed in (1, 2)}
    for seed, paths in files.items():
        for number, path in enumerate(paths):
            path.write_bytes(encode_png(Writer(seed).sign(number)))
    return files


@pytest.fixture
def two_people(base, signings):
    """IDs that differ only as text, with the first four signings each."""
    base.enrol("0042", signings[1][:4], "Synthetic One")
    base.enrol("42", signings[2][:4])


@pytest.fixture
def empty_file(tmp_path):
    (path := tmp_path / "empty.png").touch()
    return path


@pytest.fixture
def blank_paper(tmp_path):
    (path := tmp_path / "blank.pgm").write_bytes(b"P5 300 200 255\n" + b"\xff" * 300 * 200)
    return path
