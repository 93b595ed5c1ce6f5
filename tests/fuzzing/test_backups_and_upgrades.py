"""Files that are damaged, or whole but with odd parts."""

import io
import shutil
import sys
import zipfile
from functools import partial

import pyrage
from hypothesis import strategies as st

from sigedge import CaseBase, encryption
from sigedge.appliance import paths, upgrade
from sigedge.appliance.programs import run
from sigedge.backup import archive
from sigedge.backup import service as backups
from sigedge.errors import SigedgeError
from support import odd
from support.backups import ADMIN, back_up
from support.fleet import PASSPHRASE

_VALUES = ["99.0|amd64", "٩٩", "9" * 5000, "99..0", "../99", "1:99", "99.0\n more", "*", "100.0"]


def test_backups(fuzz, home, tmp_path, quick_passphrases):
    with CaseBase(home) as base:
        base.set_strictness("strict")
        back_up(base, file := tmp_path / "odd.backup", PASSPHRASE)
    good = file.read_bytes()

    def case(draw):
        file.write_bytes(draw(odd.content(good)) if draw(st.booleans()) else _with_odd_part(good, draw))
        return partial(_restore, home, file)

    fuzz(case, quick=30, long=600)


def test_upgrades_that_the_trusted_key_has_signed(fuzz, tmp_path, monkeypatch):
    secret, public, package = tmp_path / "key", tmp_path / "key.pub", tmp_path / "next.deb"
    run("minisign", "-G", "-W", "-p", public, "-s", secret)
    for name, place in ("RELEASES", tmp_path), ("CANDIDATE", tmp_path / "candidate"), ("TRUSTED_KEY", public):
        monkeypatch.setattr(paths, name, place)
    odd_control = st.dictionaries(
        st.sampled_from(["Version", "Package", "Architecture", "Python"]),
        st.sampled_from(_VALUES),
        max_size=1,
    )

    def case(draw):
        damaged = draw(st.sampled_from([None, package, upgrade.signature_of(package)]))
        _build(tmp_path / "tree", package, {} if damaged else draw(odd_control))
        if damaged == package:
            package.write_bytes(draw(odd.content(package.read_bytes())))
        run("minisign", "-S", "-s", secret, "-m", package)
        if damaged not in (None, package):
            damaged.write_bytes(draw(odd.content(damaged.read_bytes())))
        return partial(upgrade.unpack, package)

    fuzz(case, quick=12, long=60)


def _with_odd_part(good, draw):
    with zipfile.ZipFile(io.BytesIO(good)) as whole:
        _version, key, database = parts = [whole.read(name) for name in whole.namelist()]
        identity = pyrage.x25519.Identity.from_str(encryption.decrypted(key, PASSPHRASE).decode().strip())
        parts[-1] = pyrage.decrypt(database, [identity])
        at = draw(st.sampled_from([2, 2, 2, 1, 0]))
        parts[at] = draw(odd.content(parts[at]))
        parts[-1] = pyrage.encrypt(parts[-1], [identity.to_public()])
        with zipfile.ZipFile(file := io.BytesIO(), "w") as spoilt:
            for name, part in zip(whole.namelist(), parts, strict=True):
                spoilt.writestr(name, part)
    return file.getvalue()


def _restore(home, file):
    """Whether it is taken or refused, the home must be left with a case base that works."""
    archive.is_backup(file)
    try:
        backups.restore(home, ADMIN, file, PASSPHRASE, replace=True)
    finally:
        try:
            with CaseBase(home) as base:
                base.set_strictness("strict")
        except SigedgeError as error:
            raise AssertionError(f"the home is left unusable: {error}") from error


def _build(tree, package, odd_control):
    control = {
        "Package": "sigedge",
        "Version": "99.0",
        "Architecture": run("dpkg", "--print-architecture"),
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    control |= odd_control
    shutil.rmtree(tree, ignore_errors=True)
    (tree / "opt/sigedge/99.0").mkdir(parents=True)
    (tree / "DEBIAN").mkdir(mode=0o755)
    (tree / "DEBIAN/control").write_text("".join(f"{name}: {value}\n" for name, value in control.items()))
    run("dpkg-deb", "--nocheck", "-Zgzip", "--build", tree, package)
