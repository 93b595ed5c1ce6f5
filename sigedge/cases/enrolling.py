"""Enrol new specimens: skip repeats, hold what looks like another hand, and retire the surplus."""

from collections.abc import Container, Iterator, Mapping

from sqlite_utils import Database

from sigedge.cases import index, retaining
from sigedge.cases.measuring import Offer, Offers
from sigedge.errors import InvalidInputError
from sigedge.features.extraction import Features
from sigedge.language import _
from sigedge.matching import copies, decision, upkeep
from sigedge.matching.one_to_many import FIRST_LOOK, Search
from sigedge.matching.simplicity import is_too_simple
from sigedge.results import Caution, Concern, Enrolment, Origin, Status
from sigedge.store import events, records
from sigedge.store.changes import Changes


def appraise(
    db: Database, cases: index.CaseIndex, person_id: str, name: str | None, offers: Offers
) -> Enrolment:
    """What enrolling would do."""
    person = records.find_key(db, person_id) and records.undisputed_key_of(db, person_id)
    statuses = _statuses(db, person, offers)
    printed = [each for each in statuses if _is_anothers_too(cases, db, person, offers.usable[each])]
    enrolment = Enrolment(statuses | dict.fromkeys(printed, Status.HELD), offers.rejected)
    enrolment.unsure = [each for each in statuses if each in printed or offers.usable[each].doubt]
    if person is None:
        _add_first_impressions(enrolment, cases.recall(db), list(offers.usable.values()))
    elif name and (known_as := records.person(db, person).name) and name != known_as:
        # More likely a mistyped ID than a new name.
        words = _("This ID belongs to %(known_as)s, and keeps that name.", known_as=known_as)
        enrolment.append(Caution.of(Concern.OTHER_NAME, words))
    enrolment.extend(_remarks_on_images(offers, enrolment.statuses, printed))
    return enrolment


def enrol(
    changes: Changes, cases: index.CaseIndex, person_id: str, name: str | None, offers: Offers
) -> Enrolment:
    db = changes.db
    enrolment = appraise(db, cases, person_id, name, offers)
    person = records.find_key(db, person_id)
    if person is None:
        _add(changes, changes.add_person(person_id, name), offers, enrolment.statuses)
        return enrolment
    if name and not records.person(db, person).name:
        changes.record(person, events.PersonEdited(name=name))
    if enrolment.added:
        before = _statuses_of(db, person)
        added = _add(changes, person, offers, enrolment.statuses)
        after = _statuses_of(db, person)
        displaced: dict[str, str] = {key: status for key, status in before.items() if after[key] != status}
        # Named by a specimen, so that two devices that add the same files make one addition.
        enrolment.addition = added[0]
        changes.record(person, events.AdditionMade(key=added[0], specimens=added, displaced=displaced))
    return enrolment


def set_statuses(changes: Changes, person: str, wanted: Mapping[str, Status]) -> None:
    statuses = _statuses_of(changes.db, person)
    for specimen in wanted.keys() - statuses:
        raise InvalidInputError(_("this person has no specimen %(specimen)r", specimen=specimen))
    changed = {specimen: status for specimen, status in wanted.items() if statuses[specimen] != status}
    if not changed:
        return
    trusted = [each.key for each in records.specimens(changes.db, person) if each.origin != Origin.MATCHED]
    if {(statuses | changed)[key] for key in trusted} == {Status.RETIRED}:
        raise InvalidInputError(
            "this is the person's last specimen in use: add another first, or erase the person"
        )
    for specimen, status in changed.items():
        changes.set_status(person, specimen, status)
    _keep_up(changes, person, {}, spared=changed)
    if Status.RETIRED in changed.values() and len(trusted) < len(statuses):
        retaining.withdraw_unsupported(changes, person)


def _statuses_of(db: Database, person: str) -> dict[str, Status]:
    return {specimen.key: specimen.status for specimen in records.specimens(db, person)}


def _statuses(db: Database, person: str | None, offers: Offers) -> dict[int, Status]:
    """By position, of the offers that repeat nothing."""
    cases, digests = (index.cases_of(db, person), records.digests(db, person)) if person else ([], set())
    statuses = offers.statuses_beside(cases).items()
    return {
        position: status for position, status in statuses if offers.usable[position].digest not in digests
    }


def _add(changes: Changes, person: str, offers: Offers, statuses: Mapping[int, Status]) -> list[str]:
    """Store the offers that have a status, and return their keys."""
    added = {}
    for position, status in statuses.items():
        offer = offers.usable[position]
        added[changes.add_specimen(person, status, offer.digest, offer.file, **offers.source)] = (
            offer.features
        )
    _keep_up(changes, person, added)
    return list(added)


def _keep_up(changes: Changes, person: str, added: dict[str, Features], spared: Container[str] = ()) -> None:
    """Rebuild a person's cases, retiring what is over the limit."""
    known = index.features_of(index.cases_of(changes.db, person)) | added
    surplus = [
        key for case in index.revise(changes.db, person, known) for key in upkeep.surplus(case, spared)
    ]
    for key in surplus:
        changes.set_status(person, key, Status.RETIRED)
    if surplus:
        index.revise(changes.db, person, known)


def _add_first_impressions(enrolment: Enrolment, recall: index.Recall, offers: list[Offer]) -> None:
    if all(is_too_simple(offer.features) for offer in offers):
        words = _("This signature is so simple that it would be easy to imitate.")
        enrolment.append(Caution.of(Concern.TOO_SIMPLE, words))
    ranking = Search(offers[0].query, recall).quick()
    if ranking and decision.could_pass_for(ranking.leader):
        enrolment.lookalike = records.person(recall.db, next(iter(ranking.scores))).person_id
        words = _(
            "This signature looks like that of %(lookalike)s, who is already enrolled.",
            lookalike=enrolment.lookalike,
        )
        enrolment.append(Caution.of(Concern.LOOKALIKE, words))


def _is_anothers_too(cases: index.CaseIndex, db: Database, person: str | None, offer: Offer) -> bool:
    """What is the very same on two people's pages came with the paper, as a printed signature does."""
    nearest = cases.recall(db).nearest(offer.features["outline"], FIRST_LOOK) if offer.is_cut_out else []
    return any(
        copies.is_among(offer.query, case.specimens["imprint"]) for key, case in nearest if key != person
    )


def _remarks_on_images(
    offers: Offers, statuses: Mapping[int, Status], printed: list[int]
) -> Iterator[Caution]:
    for position, label in enumerate(offers.labels):
        if position in offers.rejected:
            yield Caution.of(
                Concern.UNUSABLE,
                _("%(label)s was not used: %(rejected)s", label=label, rejected=offers.rejected[position]),
            )
        elif position not in statuses:
            yield Caution.of(
                Concern.REPEATED, _("%(label)s repeats a specimen, and was not added.", label=label)
            )
        elif position in printed:
            words = _(
                "%(label)s is on hold: somebody else has the very same mark, so it may be print.", label=label
            )
            yield Caution.of(Concern.UNSURE, words)
        elif doubt := offers.usable[position].doubt:
            words = _("%(label)s is on hold until staff have looked at it.", label=label)
            yield Caution.of(Concern.UNSURE, f"{words} {_(doubt.value)}")
        elif statuses[position] == Status.HELD:
            words = _(
                "%(label)s looks different from the other specimens, and is on hold until staff confirm it.",
                label=label,
            )
            yield Caution.of(Concern.HELD, words)
