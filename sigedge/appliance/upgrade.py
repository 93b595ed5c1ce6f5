"""Signed upgrades: check and unpack one, try it on the real records, then keep it or go back.

The launcher runs the highest version among the releases, so one rename makes the upgrade final. Until then
nobody can make an entry, and `settle`, which also runs at every start, undoes whatever the trial did.
"""

import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from sigedge import files
from sigedge.appliance import paths
from sigedge.appliance.programs import ProgramError, run, run_as_service_user
from sigedge.errors import ApplianceError
from sigedge.language import _

UNIT = "sigedge-upgrade.service"
_SERVICES = ("sigedge-web.service", "sigedge-capture.service")
_MAINTENANCE = ("sigedge-maintain.timer", "sigedge-maintain.service")
_SCREEN = "sigedge-kiosk.service"
_PUBLIC_KEY = re.compile(r"RW[A-Za-z0-9+/]{54}")
_MOST_KEY_BYTES = 1000
_MOST_BYTES = 500_000_000
_ROOM_PER_BYTE = 6  # the copy, its contents and their compiled code


# The one key whose signature makes a file an upgrade. Keys and signatures are minisign's.


def key_in(file: Path) -> str | None:
    with file.open("rb") as stream:
        lines = stream.read(_MOST_KEY_BYTES).decode("utf-8-sig", errors="replace").splitlines()
    return next((line.strip() for line in lines if _PUBLIC_KEY.fullmatch(line.strip())), None)


def trusted_key() -> str | None:
    return key_in(paths.TRUSTED_KEY) if paths.TRUSTED_KEY.exists() else None


def trust(key: str) -> None:
    if not _PUBLIC_KEY.fullmatch(key):
        raise ApplianceError("that is not a minisign public key")
    files.write(paths.TRUSTED_KEY, f"{key}\n".encode(), files.READABLE)


def signature_of(package: Path) -> Path:
    return package.with_name(f"{package.name}.minisig")


def _check_signature(package: Path, signature: Path) -> None:
    if not (key := trusted_key()):
        raise ApplianceError("this box trusts no upgrade key yet")
    if not signature.is_file():
        raise ApplianceError(_("the signature, %(name)s, is missing", name=signature.name))
    try:
        run("minisign", "-V", "-H", "-P", key, "-m", package, "-x", signature)
    except ProgramError as error:
        raise ApplianceError("the upgrade is damaged, or is not signed with the trusted key") from error


# Unpacking, beside the running release.


def running_version() -> str:
    from importlib.metadata import version  # slow to import

    return version("sigedge")


def unpack(package: Path) -> str:
    """Returns the new version."""
    _check_room(package.stat().st_size)
    shutil.rmtree(paths.CANDIDATE, ignore_errors=True)
    paths.CANDIDATE.mkdir()
    try:
        copy = shutil.copyfile(package, paths.CANDIDATE / "package")  # a stick can change after the check
        _check_signature(copy, signature_of(package))
        new_version = _suitable_version(copy)
        run("dpkg-deb", "--extract", copy, tree := paths.CANDIDATE / "files")
        copy.unlink()
        if not (folder := tree / "opt/sigedge" / new_version).is_dir():
            raise ApplianceError(
                _("that package does not hold release %(new_version)s", new_version=new_version)
            )
        run(sys.executable, "-I", "-m", "compileall", "-q", folder)
        run("sync", "--file-system", tree)
        folder.rename(paths.CANDIDATE / new_version)
    except BaseException:
        shutil.rmtree(paths.CANDIDATE)
        raise
    return new_version


def unpacked_release() -> Path | None:
    """The folder of the wholly unpacked release, which is named by its version."""
    return next(paths.CANDIDATE.glob("[0-9]*"), None)


def _check_room(size: int) -> None:
    if size > _MOST_BYTES:
        raise ApplianceError(_("an upgrade can be at most %(most)s MB", most=_MOST_BYTES // 10**6))
    if shutil.disk_usage(paths.RELEASES).free < _ROOM_PER_BYTE * size:
        raise ApplianceError(
            _(
                "the upgrade needs %(room_per_byte)s MB of free space",
                room_per_byte=_ROOM_PER_BYTE * size // 10**6,
            )
        )


def _suitable_version(package: Path) -> str:
    fields = run(
        "dpkg-deb", "--show", "--showformat=${Package}|${Version}|${Architecture}|${Python}", package
    )
    name, new_version, architecture, python = fields.split("|", 3)
    if name != "sigedge" or not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,9}", new_version):
        raise ApplianceError("that package is not a release of sigedge")
    here = run("dpkg", "--print-architecture"), f"{sys.version_info.major}.{sys.version_info.minor}"
    if (architecture, python) != here:
        raise ApplianceError(
            _(
                "the upgrade is for %(architecture)s with Python %(python)s, not %(here)s with %(here2)s",
                architecture=architecture,
                python=python,
                here=here[0],
                here2=here[1],
            )
        )
    if _numbers(new_version) <= _numbers(running_version()):
        raise ApplianceError(
            _(
                "version %(new_version)s is not newer than this box's %(value)s",
                new_version=new_version,
                value=running_version(),
            )
        )
    return new_version


def _numbers(dotted: str) -> list[int]:
    return [int(number) for number in dotted.split(".")]


# The trial.


def prepare(package: Path) -> str:
    """Returns the new version. Starting `UNIT` does the rest."""
    with files.locked(paths.RELEASES):
        if _backup_note().exists():
            raise ApplianceError("an upgrade is under way")
        _drop_old_releases()
        return unpack(package)


def try_unpacked() -> None:
    with files.locked(paths.RELEASES):
        if not (release := unpacked_release()):
            raise ApplianceError("no upgrade has been unpacked")
        old_version = running_version()
        _report(f"The upgrade to {release.name} was interrupted. The box stays on {old_version}.")
        try:
            run("systemctl", "stop", *_SERVICES, *_MAINTENANCE)
            files.write(_backup_note(), run_as_service_user("appliance", "back-up").encode(), files.READABLE)
            run_as_service_user("doctor", "--only=database", "--only=self-test", release=release)
            _start_unseen(release)
        except (ApplianceError, OSError) as error:
            _report(f"The upgrade to {release.name} failed, so the box stays on {old_version}: {error}")
            raise
        files.put_in_place(release, paths.RELEASES / release.name)
        _report(f"Upgraded from {old_version} to {release.name}.")


def settle() -> None:
    """Put the records back if a trial has ended in anything but success."""
    with files.locked(paths.RELEASES):
        if paths.TRIAL_SETTINGS.exists():
            run("systemctl", "stop", *_SERVICES)
            paths.TRIAL_SETTINGS.unlink()
        if _backup_note().exists():
            if unpacked_release():
                _put_records_back(_backup_note().read_text())
            # Whatever happened: once there are new entries, going back to that backup would lose them.
            files.put_in_place(_backup_note(), paths.CANDIDATE / "settled")
        shutil.rmtree(paths.CANDIDATE, ignore_errors=True)


def last_outcome() -> str | None:
    return paths.LAST_UPGRADE.read_text() if paths.LAST_UPGRADE.exists() else None


def _start_unseen(release: Path) -> None:
    """In their real sandboxes, but with the screen off. systemctl waits until they report readiness."""
    run("systemctl", "stop", _SCREEN)
    paths.TRIAL_SETTINGS.write_text(f"SIGEDGE_RELEASE={release}\n")
    try:
        run("systemctl", "start", *_SERVICES)
    except ProgramError as error:
        raise ApplianceError("its services did not start") from error
    run("systemctl", "stop", *_SERVICES)


def _put_records_back(backup: str) -> None:
    try:
        run_as_service_user("appliance", "go-back", backup)
    except ApplianceError as error:
        _report(f"{last_outcome()} The records could not be put back: {error}")


def _drop_old_releases() -> None:
    for release in paths.RELEASES.iterdir():
        if release.name != running_version():
            shutil.rmtree(release)


def _report(outcome: str) -> None:
    with suppress(OSError):  # a full disk must not stop the way back
        files.write(paths.LAST_UPGRADE, outcome.encode(), files.READABLE)


def _backup_note() -> Path:
    return paths.CANDIDATE / "backup"
