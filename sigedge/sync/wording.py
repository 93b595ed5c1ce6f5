"""What a decision about the fleet would do, in the sentences that commands and pages both show."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sigedge import topics
from sigedge.language import N_, _, ngettext

if TYPE_CHECKING:
    from sigedge.sync.devices import Device, LimitChange
    from sigedge.sync.disputes import MergePlan
    from sigedge.sync.erased_ids import ErasedIdUse
    from sigedge.sync.incoming import SyncReport
    from sigedge.sync.service import Revocation, TakeOver

_MOST_NAMED = 10
_NEXT_STEPS = {
    "set_up": N_("Take the set-up stick to that device. Then bring the stick back."),
    "first_sync": N_("Sync it for the first time, and bring the stick back."),
    "accept_authority": N_("Sync it, and type the code of the new admin's device there."),
    "take_authority": N_("Sync it, so that it becomes the admin's device. Then bring the stick back."),
    "revoke": N_("It now has a new identity. Revoke this one, unless another device still uses it."),
    "tell_of_leavers": N_(
        "Sync it, and bring the stick back. Until then, %(names)s may still sign in there."
    ),
    "remove_leavers": N_("On that device, remove the account of %(names)s. It was removed from the fleet."),
    "mend": N_("Open Status on it, and do what that says."),
    "sync": N_("Sync it with a stick, and bring the stick back here."),
    "upgrade": N_("Upgrade it."),
    "back_up": N_("Back it up to a stick, because it is the admin's device."),
}


def named(person_id: str, name: str | None) -> str:
    return f"{person_id} ({name})" if name else person_id


def some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    listed = ", ".join(names[:most])
    return (
        _("%(names)s and %(count)d more", names=listed, count=len(names) - most) if names[most:] else listed
    )


def next_steps(device: "Device") -> Iterator[str]:
    for step in device.next_steps:
        names = some(device.own_leavers if step == "remove_leavers" else device.unheard_leavers)
        yield _("Sync it.") if step == "sync" and device.is_this else _(_NEXT_STEPS[step], names=names)
        if step == "upgrade" and device.predates_policy:
            yield _(
                "Until then it ignores the fleet's accounts and settings, and sends no pictures of checks."
            )


def ignoring_policy(names: Sequence[str]) -> str:
    return _(
        "An older release on %(devices)s ignores the fleet's accounts and settings. "
        "Until it is upgraded, make each change there too.",
        devices=some(names),
    )


def unmeasured(count: int) -> str:
    return ngettext(
        "The specimens of %(num)d person are still being measured. Until then, check people with their IDs.",
        "The specimens of %(num)d people are still being measured. Until then, check people with their IDs.",
        count,
    )


def health(device: "Device") -> str:
    if device.faults is None:
        return _("not reported")
    if device.faults:
        return _("fault: %(parts)s", parts=", ".join(device.faults))
    return _("warning: %(parts)s", parts=", ".join(device.warnings)) if device.warnings else _("good")


def refusals(report: "SyncReport") -> Iterator[str]:
    """One for each device and cause, however many files that is."""
    files = defaultdict(list)
    for name, cause in report.refused.items():
        files[report.refused_from.get(name), cause].append(name)
    for (device, cause), names in files.items():
        said = {"files": some(names, 2), "device": device, "cause": cause}
        yield (
            _("What %(device)s wrote in %(files)s was refused: %(cause)s", **said)
            if device
            else _("%(files)s was refused: %(cause)s", **said)
        )


def revocation(plan: "Revocation") -> Iterator[str]:
    yield from limit_change(plan.change)
    if plan.had_authority:
        yield _(
            "It may be able to act as the admin's device. If a stranger may have it, also use “Replace a "
            "lost or stolen admin's device”."
        )


def limit_change(change: "LimitChange") -> Iterator[str]:
    """Of a revocation."""
    if not change.count:
        yield _("Nothing on this device changes.")
        return
    yield (
        ngettext("%(num)d entry is set aside.", "%(num)d entries are set aside.", change.count)
        if change.sets_aside
        else ngettext("%(num)d entry counts again.", "%(num)d entries count again.", change.count)
    )
    yield from _by_topic(change.by_topic)
    if people := change.enrolled:
        yield (
            _("These people are removed: %(people)s.", people=some(people, 50))
            if change.sets_aside
            else _("These people come back: %(people)s.", people=some(people, 50))
        )
    if people := change.erased:
        yield _("These people are permanently erased: %(people)s.", people=some(people, 50))
    if people := change.edited:
        yield _("Specimens, names, notes or suspensions change for: %(people)s.", people=some(people, 50))


def take_over(plan: "TakeOver") -> Iterator[str]:
    for device in plan.revoked:
        yield _(
            "%(device)s is revoked. Its work that has not reached this device is set aside.", device=device
        )
    if plan.members:
        yield _(
            "These stay in the fleet, once an admin types a code on each: %(devices)s.",
            devices=some(plan.members, 50),
        )
    if plan.older:
        yield _(
            "These must be upgraded before they can sync again: %(devices)s.", devices=some(plan.older, 50)
        )
    if plan.accounts:
        yield _("These accounts stay: %(accounts)s.", accounts=some(plan.accounts, 100))
    yield _("Afterwards, revoke or remove any that you do not know.")


def merge_plan(plan: "MergePlan") -> Iterator[str]:
    yield _("The records become one. This cannot be undone.")
    yield from merged_details(plan)


def merged_details(plan: "MergePlan") -> Iterator[str]:
    if plan.name:
        yield _("The name will be %(name)s.", name=plan.name)
    for name in plan.dropped_names:
        yield _("The name %(name)s is dropped.", name=name)
    for note in plan.dropped_notes:
        yield _("The note “%(note)s” is dropped.", note=note)
    if plan.is_suspended:
        yield _("The person stays suspended.")
    if plan.held:
        yield ngettext(
            "%(num)d specimen in different handwriting is on hold, and gives no match until staff confirm "
            "it.",
            "%(num)d specimens in different handwriting are on hold, and give no match until staff confirm "
            "them.",
            sum(map(len, plan.held.values())),
        )


def erased_id_use(use: "ErasedIdUse") -> Iterator[str]:
    yield _("This ID was erased, but %(device)s did not know that yet.", device=use.device)
    for name in use.names:
        yield _("It enrolled %(name)s under the ID.", name=name or _("somebody with no name"))
    if use.listings:
        yield _("It made entries that name the ID.")
        yield from _by_topic(use.listings)


def _by_topic(counts: Mapping[topics.Topic, int]) -> Iterator[str]:
    if counts:
        listed = ", ".join(f"{_(topics.LABELS[topic]).lower()} ({count})" for topic, count in counts.items())
        yield _("They concern %(topics)s.", topics=listed)
