"""Take in what a stick holds, and write what the other devices lack."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding, retaining
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.store import events, policy, settings, shared_pictures
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    authority,
    bundles,
    devices,
    disputes,
    erased_ids,
    erasures,
    incoming,
    membership,
    merging,
    outgoing,
    pictures,
    standing,
    upgrades,
)
from sigedge.sync.incoming import StickContents, SyncReport
from sigedge.sync.membership import DeviceKeys
from sigedge.sync.service.moving_authority import NewAuthorityError, has_new_authority
from sigedge.sync.sticks import Stick, StickError

_PICTURES_AT_ONCE = 50  # to a transaction, which checks have to wait for


class UnwrittenError(StickError):
    """What the stick held has gone in, as the receipt says, but it cannot be written to."""

    def __init__(self, cause: StickError, receipt: SyncReport) -> None:
        super().__init__(
            _("this device has read the stick, but could not write to it: %(cause)s", cause=cause)
        )
        self.receipt = receipt


def syncs_unasked(base: CaseBase, folder: Path) -> bool:
    """Whether the kiosk should, now that this is plugged in. It leaves alone any stick but the fleet's."""
    with base.reading() as db:
        if not settings.AUTO_SYNC.of(db) or not (fleet := membership.fleet_of(db)):
            return False
    return any(outgoing.is_ours(path, fleet) for path in Stick(folder).files(bundles.SUFFIX)) or (
        has_new_authority(base, folder)
    )


def upgrade_on(folder: Path) -> tuple[str, Path] | None:
    """The version and the package of a later release."""
    with suppress(OSError):
        return upgrades.latest_on(folder)
    return None


def preview(base: CaseBase, by: Staff, folder: Path, progress: Progress = silently) -> SyncReport:
    """What `sync` would take in, and about how many of this device's events it would write."""
    by.require(Permission.SYNC)
    stick = Stick(folder)
    with stick.failures_explained():
        keys, contents, report = _begin(base, by, stick)
        if keys.device in contents.fleet.revocations:  # there is nothing to decide, and it must hear of it
            return sync(base, by, folder, progress)
        standing.require_member(contents.fleet, keys.device)
        incoming.read(base, by, contents, keys, report, progress, for_real=False)
        stick.require_plugged_in()
        with base.reading() as db:
            report.outgoing = outgoing.plan(db, stick, contents, keys.device).events
    return report


def sync(
    base: CaseBase, by: Staff, folder: Path, progress: Progress = silently, shown: Shown | None = None
) -> SyncReport:
    """Each step is whole or not at all, so after any interruption it can simply be run again.

    Once it returns, the stick is safe to pull. Very many new people are left for `measure_the_rest`.
    """
    by.require(Permission.SYNC)
    stick = Stick(folder)
    with between_syncs(base.home), stick.failures_explained():
        keys, contents, report = _begin(base, by, stick)
        require_unchanged(shown, report.shown)
        try:
            with base.changing(by) as changes:
                was_admins = policy.authority(changes.db)
                merging.adopt(changes, contents.fleet)
                keeper = contents.fleet.keeper if was_admins and not policy.authority(changes.db) else None
            standing.require_member(contents.fleet, keys.device)
            incoming.read(base, by, contents, keys, report, progress, for_real=True)
            _settle(base, by, report)
            _follow_the_admin(base, by, contents, keys, report, keeper)
            _mend(base, by, stick, contents, keys, report, progress)
            _exchange_pictures(base, by)
        finally:  # what has gone in must take effect, even if the stick has been pulled
            erasing.finish_if_interrupted(base.store)
            if rebuilding.backlog(base.store) < rebuilding.MANY:
                rebuilding.catch_up(base.store, progress)
        stick.require_plugged_in()
        report.unmeasured = rebuilding.backlog(base.store)
        _write(base, by, stick, contents, keys, report, progress)
    return report


def measure_the_rest(base: CaseBase, progress: Progress = silently) -> None:
    """Checks go on meanwhile. It gives way to a sync, and goes on from there when it is called again."""
    rebuilding.catch_up(base.store, progress, giving_way=True)


def unmeasured(base: CaseBase) -> int:
    """How many people `measure_the_rest` has yet to reach."""
    return rebuilding.backlog(base.store)


def _begin(base: CaseBase, by: Staff, stick: Stick) -> tuple[DeviceKeys, StickContents, SyncReport]:
    with base.changing(by) as changes:
        keys, fleet = standing.keys_and_fleet(changes)
    contents = StickContents.of(stick, fleet)
    if contents.has_other_fleets and incoming.replacements_on(stick, fleet):
        raise NewAuthorityError
    with base.reading() as db:
        revoked = contents.fleet.revocations.keys() - fleet.revocations.keys()
        names = devices.names_of(db, revoked)
        limits = [
            devices.limit_change(db, each, its["last"]) for each, its in contents.fleet.revocations.items()
        ]
    removed = [person for each in limits if each.sets_aside for person in each.enrolled]
    upgrade = (upgrade_on(stick.root) or [None])[0]
    return keys, contents, SyncReport(revoked=names, removed=removed, upgrade=upgrade, shown=contents.shown)


def _settle(base: CaseBase, by: Staff, report: SyncReport) -> None:
    """This waits until every chain has been read, since one may explain another."""
    report.merged = disputes.merge_repeats(base, by)
    with base.changing(by) as changes:
        erasures.forget_leftovers(changes)
        retaining.withdraw_lost(changes)
        retaining.withdraw_discredited(changes)
        erased_ids.forget_old(changes)
        report.suspended = erasures.suspend_misplaced(changes)
    with base.reading() as db:
        report.disputed = len(disputes.disputed_ids(db))


def _follow_the_admin(
    base: CaseBase,
    by: Staff,
    contents: StickContents,
    keys: DeviceKeys,
    report: SyncReport,
    keeper: str | None,
) -> None:
    """`keeper` is the device that this one has just given the authority up to."""
    with base.changing(by) as changes:
        before, contents.fleet = contents.fleet, authority.take_any_offer(changes, keys, contents.fleet)
        report.has_become_admins = contents.fleet is not before
        if keeper and not report.has_become_admins:
            report.new_admins_device = devices.name_of(changes.db, keeper)
        for name, value in sorted(policy.settings(changes.db).items()):
            if (
                (setting := settings.BY_NAME.get(name))
                and setting.is_policy
                and setting.text(changes.db) != value
            ):
                with suppress(InvalidInputError):  # a later release may allow more
                    changes.set_setting(setting, value)
                    report.policy.append(f"{setting.public_name} {setting.shown(value)}")


def _exchange_pictures(base: CaseBase, by: Staff) -> None:
    """Those of doubtful and rejected checks."""
    with base.changing(by) as changes:
        shared_pictures.unpack(changes.db)
        checks = shared_pictures.unshared(changes.db)
    for start in range(0, len(checks), _PICTURES_AT_ONCE):
        with base.changing(by) as changes:
            for check in checks[start : start + _PICTURES_AT_ONCE]:
                shared_pictures.share(changes, check)


def _mend(
    base: CaseBase,
    by: Staff,
    stick: Stick,
    contents: StickContents,
    keys: DeviceKeys,
    report: SyncReport,
    progress: Progress,
) -> None:
    with base.reading() as db:
        plan = outgoing.plan(db, stick, contents, keys.device)
    outgoing.find_damaged_pictures(base.store, plan, progress)
    report.mended = incoming.mend_pictures(base, by, contents, keys)
    incoming.note_refusals(base, contents, report)
    with base.reading() as db:
        report.damaged = pictures.owners(db)


def _write(
    base: CaseBase,
    by: Staff,
    stick: Stick,
    contents: StickContents,
    keys: DeviceKeys,
    report: SyncReport,
    progress: Progress,
) -> None:
    with base.changing(by) as changes:
        holds, wants = membership.heads(changes.db), pictures.request(changes.db)
        said: dict[str, Any] = {"wants": wants} if wants else {}
        changes.record(keys.device, events.SyncMade(holds=holds, version=upgrades.running_version(), **said))
    try:
        with stick.failures_explained():
            with base.reading() as db:
                plan = outgoing.plan(db, stick, contents, keys.device)
            report.outgoing, report.unsent = outgoing.carry_out(
                base.store, stick, plan, contents.fleet, keys, progress
            )
    except StickError as error:
        raise UnwrittenError(error, report) from error
