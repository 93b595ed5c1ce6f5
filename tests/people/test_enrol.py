import pytest

from sigedge import NotAllowedError, layouts
from sigedge.errors import StaleError
from sigedge.exports import ToBrowser
from sigedge.people import service
from sigedge.people.consent import Means
from sigedge.people.enrolment import ErasedError, OtherNameError, holder_shown
from sigedge.people.wording import OtherName
from sigedge.roles import Role, Staff
from sigedge.synthetic import Writer

OWNER = Writer(2)
OPERATOR, SUPERVISOR = Staff("operator1", Role.OPERATOR), Staff("supervisor1", Role.SUPERVISOR)


@pytest.mark.parametrize("dry_run", [False, True])
def test_the_guards_hold_in_a_dry_run_too(base, dry_run):
    base.enrol("7", OWNER.sign(0), "Synthetic Writer")
    base.enrol("8", OWNER.sign(1))
    base.erase("8")
    with pytest.raises(NotAllowedError, match="supervisor"):
        service.enrol(base, OPERATOR, "7", OWNER.sign(1), dry_run=dry_run)
    with pytest.raises(OtherNameError, match="belongs to Synthetic Writer, not to Another"):
        service.enrol(base, SUPERVISOR, "7", OWNER.sign(1), "Another", dry_run=dry_run)
    with pytest.raises(StaleError, match="person with this ID"):
        service.enrol(base, SUPERVISOR, "7", OWNER.sign(1), shown=holder_shown(None), dry_run=dry_run)
    with pytest.raises(ErasedError):
        service.enrol(base, SUPERVISOR, "8", map(OWNER.sign, (1, 2)), dry_run=dry_run)
    done = service.enrol(base, SUPERVISOR, "7", OWNER.sign(1), "writer, synthétic", dry_run=dry_run)
    assert (done.enrolment, done.enrolment.added) == ([], 1)
    assert [(each.name, each.specimens) for each in base.people()] == [("Synthetic Writer", 2 - dry_run)]


@pytest.mark.parametrize(("choice", "name"), [(OtherName.KEEP, "Old"), (OtherName.REPLACE, "New")])
def test_a_real_change_of_name_has_a_way_through(base, choice, name):
    base.enrol("7", OWNER.sign(0), "Old")
    service.enrol(base, SUPERVISOR, "7", OWNER.sign(1), "New", other_name=choice)
    assert (base.person("7").name, base.person("7").specimens) == (name, 2)


def test_a_missing_name_and_consent_are_filled_in_once(base, actors):
    base.enrol("7", OWNER.sign(0))
    for person_id in ("7", "7", "nobody"):
        service.enrol(base, SUPERVISOR, person_id, None, "Named", consent=Means.IN_WRITING)
    assert [each.name for each in base.people()] == ["Named"]
    assert actors("consent.recorded") == actors("person.edited") == ["supervisor1"]


def test_each_service_checks_the_role_itself(base, key):
    specimen = base.specimens("ID-7301")[0].key
    for by, action, *arguments in (
        (OPERATOR, service.edit, key, {"name": "Another"}),
        (OPERATOR, service.suspend, key),
        (OPERATOR, service.set_status, key, specimen, "retired"),
        (OPERATOR, service.undo_addition, key),
        (SUPERVISOR, service.set_renewal_years, 5),
        (SUPERVISOR, service.export_person, "ID-7301", ToBrowser()),
        (SUPERVISOR, service.erase, "ID-7301"),
        (SUPERVISOR, layouts.remove, "slip"),
    ):
        with pytest.raises(NotAllowedError):
            action(base, by, *arguments)
