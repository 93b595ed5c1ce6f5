"""Try an unpacked release on the real records, then keep it or go back.

The launcher runs the highest version among the releases, so one rename makes the upgrade final. Until then
nobody can make an entry, and `settle`, which also runs at every start, undoes whatever the trial did.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from sigedge import files
from sigedge.appliance import candidate, places
from sigedge.appliance.errors import ApplianceError
from sigedge.appliance.programs import ProgramError, run

UNIT = "sigedge-upgrade.service"
_SERVICES = ("sigedge-web.service", "sigedge-capture.service")
_MAINTENANCE = ("sigedge-maintain.timer", "sigedge-maintain.service")
_SCREEN = "sigedge-kiosk.service"


def prepare(package: Path) -> str:
    """Returns the new version. Starting `UNIT` does the rest."""
    with files.locked(places.RELEASES):
        if _backup_note().exists():
            raise ApplianceError("an upgrade is under way")
        _drop_old_releases()
        return candidate.unpack(package)


def try_candidate() -> None:
    with files.locked(places.RELEASES):
        if not (release := candidate.release()):
            raise ApplianceError("no upgrade has been unpacked")
        old_version = candidate.running_version()
        _report(f"The upgrade to {release.name} was interrupted. The box stays on {old_version}.")
        try:
            run("systemctl", "stop", *_SERVICES, *_MAINTENANCE)
            files.write(_backup_note(), _on_records("appliance", "back-up").encode(), files.READABLE)
            _on_records("doctor", "--only=database", "--only=self-test", release=release)
            _start_unseen(release)
        except (ApplianceError, OSError) as error:
            _report(f"The upgrade to {release.name} failed, so the box stays on {old_version}: {error}")
            raise
        files.put_in_place(release, places.RELEASES / release.name)
        _report(f"Upgraded from {old_version} to {release.name}.")


def settle() -> None:
    """Put the records back if a trial has ended in anything but success."""
    with files.locked(places.RELEASES):
        if places.TRIAL_SETTINGS.exists():
            run("systemctl", "stop", *_SERVICES)
            places.TRIAL_SETTINGS.unlink()
        if _backup_note().exists():
            if candidate.release():
                _put_records_back(_backup_note().read_text())
            # Whatever happened: once there are new entries, going back to that backup would lose them.
            files.put_in_place(_backup_note(), places.CANDIDATE / "settled")
        shutil.rmtree(places.CANDIDATE, ignore_errors=True)


def last_outcome() -> str | None:
    return places.LAST_UPGRADE.read_text() if places.LAST_UPGRADE.exists() else None


def _start_unseen(release: Path) -> None:
    """In their real sandboxes, but with the screen off. systemctl waits until they report readiness."""
    run("systemctl", "stop", _SCREEN)
    places.TRIAL_SETTINGS.write_text(f"SIGEDGE_RELEASE={release}\n")
    try:
        run("systemctl", "start", *_SERVICES)
    except ProgramError as error:
        raise ApplianceError("its services did not start") from error
    run("systemctl", "stop", *_SERVICES)


def _put_records_back(backup: str) -> None:
    try:
        _on_records("appliance", "go-back", backup)
    except ApplianceError as error:
        _report(f"{last_outcome()} The records could not be put back: {error}")


def _on_records(*arguments: str, release: Path | None = None) -> str:
    """Root never opens the case base."""
    user = ["setpriv", f"--reuid={places.USER}", f"--regid={places.USER}", "--init-groups", "--no-new-privs"]
    settings = ["env", f"SIGEDGE_RELEASE={release or ''}", f"SIGEDGE_HOME={places.HOME}"]
    try:
        return run(*user, *settings, "sigedge", *arguments)
    except ProgramError as error:
        raise ProgramError(f"sigedge {arguments[0]}", error.status, error.output) from error


def _drop_old_releases() -> None:
    for release in places.RELEASES.iterdir():
        if release.name != candidate.running_version():
            shutil.rmtree(release)


def _report(outcome: str) -> None:
    with suppress(OSError):  # a full disk must not stop the way back
        files.write(places.LAST_UPGRADE, outcome.encode(), files.READABLE)


def _backup_note() -> Path:
    return places.CANDIDATE / "backup"
