import pytest

from sigedge import InvalidInputError, UnknownPersonError
from sigedge.audit import service as audit
from sigedge.audit.search import AuditSearch
from sigedge.checks import service as checks
from sigedge.errors import NotAllowedError, StaleError
from sigedge.leads import service, wording
from sigedge.people import service as people
from sigedge.roles import Role, Staff
from sigedge.topics import Topic
from support import hall
from support.fleet import ADMIN, agree, appoint, bytes_in, decision, enrol, ids, sync
from support.leads import enrol_twice, found, sign
from support.writers import picture


@pytest.fixture(params=[min, max], ids=["main key is less", "main key is greater"])
def twice(base, request):
    """The main ID and the duplicate. Merged records go by the lesser of their random keys."""
    enrol_twice(base, 1, "first", "second")
    main = request.param(ids(base), key=lambda each: people.find(base, each).key)
    return main, next(each for each in ids(base) if each != main)


def unmerge(base, former_id):
    return service.part(base, ADMIN, service.merge_of(base, ADMIN, former_id).key)


def in_use(base, person_id):
    return [each.key for each in base.specimens(person_id) if each.status != "retired"]


def test_a_merge_does_what_its_preview_said_and_can_be_undone(base, twice):
    main, duplicate = twice
    hall.import_rows(base, hall.row(1).replace(hall.id_of(1), duplicate))
    [check] = sign(base, 1, duplicate, 5)
    before = base.people(), in_use(base, main), in_use(base, duplicate)
    planned = service.plan_merge(base, ADMIN, main, duplicate)
    said = " ".join(wording.merge(planned))
    assert f"Its specimens (2) and checks (1) pass to {main}." in said
    assert f"The name Synthetic writer {duplicate} is dropped." in said
    assert f"1 sitting lists {duplicate}" in said
    assert base.people() == before[0]

    service.merge(base, ADMIN, main, duplicate, planned.shown)
    [person] = base.people()
    assert (person.person_id, person.name, person.specimens) == (main, f"Synthetic writer {main}", 4)
    assert (checks.get(base, check.key).person_id, base.identify(picture(1, 10)).decision) == (main, "match")
    assert found(base) == []

    unmerge(base, duplicate)
    assert (base.people(), in_use(base, main), in_use(base, duplicate)) == before
    assert checks.get(base, check.key).person_id == duplicate
    assert (found(base), service.past_merges(base, ADMIN)) == ([("duplicate", "first", "second")], [])
    assert [
        (each.actor, each.words) for each in audit.find(base, ADMIN, AuditSearch(topic=Topic.LEADS), 9)
    ] == [
        (ADMIN.name, "Undid a merge"),
        (ADMIN.name, f"Merged the duplicate {duplicate} into this ID"),
    ]


def test_what_was_meant_for_the_main_id_does_not_pass_to_the_duplicate(base, twice):
    main, duplicate = twice
    own = in_use(base, duplicate)
    service.merge(base, ADMIN, main, duplicate)
    base.enrol(main, [picture(1, 6)])
    base.suspend(main)
    people.correct_id(base, ADMIN, people.find(base, main).key, "corrected")
    unmerge(base, duplicate)
    assert in_use(base, duplicate) == own
    assert base.person("corrected").suspended


def test_the_preview_of_undoing_says_where_later_checks_will_be(base, twice):
    main, duplicate = twice
    service.merge(base, ADMIN, main, duplicate)
    [check] = sign(base, 1, main, 5)
    said = " ".join(wording.parting(unmerge(base, duplicate)))
    assert checks.get(base, check.key).person_id == (duplicate if "checks made since" in said else main)


def test_merges_are_undone_the_latest_first(base, twice):
    main, duplicate = twice
    enrol(base, "third", 1, (4,))
    before = base.people()
    for _ in range(2):  # an undone merge can be made again
        service.merge(base, ADMIN, main, duplicate)
        service.merge(base, ADMIN, "third", main)
        assert ids(base) == ["third"]
        with pytest.raises(InvalidInputError, match=f"First undo the later merge of {main}"):
            unmerge(base, duplicate)
        unmerge(base, main)
        unmerge(base, duplicate)
        assert base.people() == before


def test_a_merge_and_its_undoing_reach_the_fleet(trio, stick):
    here, there, late = trio
    enrol_twice(here, 1, "first", "second")
    sync(stick, here, there, late)
    service.merge(here, ADMIN, "first", "second")
    sync(stick, here, there)
    assert ids(there) == ["first"]
    unmerge(there, "second")
    sync(stick, there, here, late, here, there)
    assert ids(late) == ["first", "second"]
    assert agree(*trio)


def test_merging_another_hand_holds_its_specimens(base):
    enrol(base, "1", 1)
    enrol(base, "2", 2)
    assert "3 specimens in different handwriting are on hold" in " ".join(
        wording.merge(service.merge(base, ADMIN, "1", "2"))
    )
    assert decision(base, "1", 2) == "review"
    unmerge(base, "2")
    assert decision(base, "2", 2) == "match"


def test_erasing_a_merged_person_erases_both_ids(base, twice):
    service.merge(base, ADMIN, *twice)
    base.erase(twice[0])
    assert not any(f'"{each}"'.encode() in bytes_in(base.home) for each in twice)
    assert service.past_merges(base, ADMIN) == []


def test_a_merge_is_refused_where_it_would_do_harm(base):
    enrol_twice(base, 1, "first", "second")
    planned = service.plan_merge(base, ADMIN, "first", "second")
    base.suspend("second")
    with pytest.raises(StaleError):
        service.merge(base, ADMIN, "first", "second", planned.shown)
    with pytest.raises(NotAllowedError):
        service.merge(base, Staff("supervisor1", Role.SUPERVISOR), "first", "second")
    with pytest.raises(InvalidInputError, match="two different IDs"):
        service.merge(base, ADMIN, "first", "FIRST")
    with pytest.raises(UnknownPersonError):
        service.merge(base, ADMIN, "first", "nobody")
    appoint(base, "100", "second")
    with pytest.raises(InvalidInputError, match="A mandate lists second"):
        service.merge(base, ADMIN, "first", "second")

    service.merge(base, ADMIN, "second", "first")
    assert base.person("second").suspended
    enrol(base, "first", 2)
    with pytest.raises(InvalidInputError, match="now belongs to somebody else"):
        unmerge(base, "first")
