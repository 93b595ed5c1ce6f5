import pytest

from sigedge.synthetic import Writer
from sigedge_web.demo.jobs import CONTENT


@pytest.fixture
def site(base, stick, sticks, monkeypatch, quick_passphrases):
    """People, sittings and accounts, with a stick plugged in."""
    monkeypatch.setenv("SIGEDGE_STICKS", str(stick.parent))
    sticks.append(stick)
    for seed in (1, 2):
        base.enrol(f"{seed:04}", map(Writer(seed).sign, range(2)), f"Synthetic writer {seed}")
    for content in CONTENT.values():
        content.prepare(base)


@pytest.fixture
def stick(tmp_path):
    (folder := tmp_path / "sticks" / "stick").mkdir(parents=True)
    return folder
