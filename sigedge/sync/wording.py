"""What a decision about the fleet would do, in the sentences that commands and pages both show."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sigedge import topics
from sigedge.language import _, ngettext

if TYPE_CHECKING:
    from sigedge.sync.devices import LimitChange
    from sigedge.sync.disputes import MergePlan
    from sigedge.sync.erased_ids import ErasedIdUse

_MOST_NAMED = 10


def named(person_id: str, name: str | None) -> str:
    return f"{person_id} ({name})" if name else person_id


def some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    listed = ", ".join(names[:most])
    return (
        _("%(names)s and %(count)d more", names=listed, count=len(names) - most) if names[most:] else listed
    )


def limit_change(change: "LimitChange") -> Iterator[str]:
    """Of a revocation."""
    if not change.count:
        yield _("No entry that is held here changes.")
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
    if people := change.edited:
        yield _("Specimens, names, notes or suspensions change for: %(people)s.", people=some(people, 50))


def merge_plan(plan: "MergePlan") -> Iterator[str]:
    yield _("The records become one, for good.")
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
            "%(num)d specimen in another hand is held, and gives no match until staff confirm it.",
            "%(num)d specimens in another hand are held, and give no match until staff confirm them.",
            sum(map(len, plan.held.values())),
        )


def erased_id_use(use: "ErasedIdUse") -> Iterator[str]:
    yield _("This ID was erased, but %(device)s had not heard.", device=use.device)
    for name in use.names:
        yield _("It enrolled %(name)s under the ID.", name=name or _("somebody with no name"))
    if use.listings:
        yield _("It made entries that name the ID.")
        yield from _by_topic(use.listings)


def _by_topic(counts: Mapping[topics.Topic, int]) -> Iterator[str]:
    if counts:
        listed = ", ".join(f"{_(topics.LABELS[topic]).lower()} ({count})" for topic, count in counts.items())
        yield _("They concern %(topics)s.", topics=listed)
