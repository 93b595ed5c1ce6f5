import pytest

from sigedge.doctor import self_test
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from support.fleet import PASSPHRASE


@pytest.fixture(autouse=True)
def quick_commands(monkeypatch):
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSPHRASE)
    monkeypatch.setattr(self_test, "run", lambda: Diagnosis(DevicePart.SELF_TEST, Severity.OK, "Skipped."))


@pytest.fixture
def file(tmp_path, quick_passphrases):
    return tmp_path / "device.backup"
