import pypdfium2
import pytest

from sigedge import UnknownPersonError, settings
from sigedge.audit.chain import faults
from sigedge.checks import service as checks
from sigedge.counter import service as counter
from sigedge.imaging.decoding import encode_png
from sigedge.people import service
from sigedge.people.enrolment import ErasedError
from sigedge.roles import Role, Staff
from sigedge.store import events, log
from sigedge.synthetic import Writer
from support import hall
from support.bank import load
from support.fleet import agree, sync

OWNER, ADMIN = Writer(2), Staff("admin1", Role.ADMIN)


@pytest.mark.parametrize(("enrolled", "typed"), [("ab12", "AB12"), ("жб12", "ЖБ12")])
def test_an_id_in_another_letter_case_is_the_same_id(base, staff, enrolled, typed):
    settings.change(base, ADMIN, {"learning": "off"})
    base.enrol(enrolled, map(OWNER.sign, range(5)))
    check = checks.check_unattended(base, OWNER.sign(50), typed, checks.record)
    assert (check.decision, check.person_id) == ("match", enrolled)
    assert "already enrolled" in staff().post("/staff/enrol", person_id=typed).text
    service.enrol(base, ADMIN, typed, OWNER.sign(6))
    assert [(each.person_id, each.specimens) for each in base.people()] == [(enrolled, 6)]


def test_two_people_whose_ids_differ_only_in_case_stay_two(base):
    base.enrol("ab12", OWNER.sign(0))
    base.enrol("AB12", Writer(3).sign(0))
    load(base, "900,AB12,any one")
    with pytest.raises(UnknownPersonError):
        base.person("Ab12")
    base.erase("ab12")
    assert (service.footprint(base, "AB12").specimens, len(service.footprint(base, "AB12").listings)) == (
        1,
        1,
    )


def test_a_newcomer_takes_the_spelling_of_their_mandate_and_its_guard(base, staff):
    load(base, "900,ab12,any one")
    assert "needs a supervisor" in staff().post("/staff/enrol", person_id="AB12").text
    assert service.enrol(base, ADMIN, "AB12", OWNER.sign(0)).person_id == "ab12"


def test_no_spelling_slips_past_the_guard_where_the_lists_disagree(base, staff):
    load(base, "900,ab12,any one")
    with base.changing() as changes:  # as another device may have listed them
        changes.record(log.new_key(), events.SignatoryListed(mandate=log.new_key(), person_id="AB12"))
    assert "needs a supervisor" in staff().post("/staff/enrol", person_id="Ab12").text


def test_the_audit_trail_and_a_sheet_know_an_id_in_another_case(base, run, tmp_path):
    base.enrol("ab12", OWNER.sign(0), "Synthetic Two")
    base.enrol("ab123", Writer(3).sign(0))
    trail = run("audit", "--person", "AB12").stdout
    assert ("ab12 (" in trail, "ab123" in trail) == (True, False)
    run("sheets", "print", sheet := tmp_path / "sheet.pdf", "AB12")
    assert "Synthetic Two" in pypdfium2.PdfDocument(sheet.read_bytes())[0].get_textpage().get_text_range()


def test_an_id_beside_one_with_other_zeros_is_warned_of(base, staff, run, tmp_path):
    base.enrol("0042", Writer(3).sign(0))
    assert "0042 is enrolled too" in staff().post("/staff/enrol", person_id="42").text
    (file := tmp_path / "a.png").write_bytes(encode_png(OWNER.sign(0)))
    assert "0042 is enrolled too" in run("enrol", "42", file).stderr
    assert "0042 is enrolled too" in run("correct-id", "42", "042").stderr


def test_a_supervisor_corrects_a_mistyped_id(base, key, staff, run):
    base.enrol("ab12", Writer(3).sign(0))
    page, supervisor = f"/staff/people/{key}", staff("supervisor")
    assert staff().post(f"{page}/id", new_id="7").status_code == 403
    assert "belongs to somebody else" in supervisor.confirm(f"{page}/id", page=page, new_id="AB12").text
    assert "belongs to somebody else" in run("correct-id", "ID-7301", "AB12", status=1).stderr
    old = supervisor.shown(page)
    supervisor.confirm(f"{page}/id", page=page, new_id="ID-7310")
    assert "is now “ID-7310”" in supervisor.post(f"{page}/id", new_id="7", shown=old).text
    run("correct-id", "ab12", "AB12")
    assert [(each.person_id, each.specimens) for each in base.people()] == [("AB12", 1), ("ID-7310", 4)]
    assert "Corrected the ID" in run("audit").stdout
    assert not list(faults(base.store))


def test_a_corrected_id_reaches_the_fleet_and_its_scans_stay_erased(trio, stick):
    one, other, _ = trio
    key = service.enrol(one, ADMIN, "3041", OWNER.sign(0)).key
    service.correct_id(one, ADMIN, key, "3014")
    sync(stick, one, other, one)
    assert [each.person_id for each in other.people()] == ["3014"]
    other.erase("3014")
    sync(stick, other, one, other)
    assert agree(one, other)
    with pytest.raises(ErasedError):
        service.enrol(one, ADMIN, "3014", OWNER.sign(0))


@pytest.mark.parametrize("is_listed_first", [False, True])
def test_a_candidate_is_seated_in_whichever_case_the_list_has_them(base, is_listed_first):
    steps = [
        lambda: base.enrol("c-002", map(OWNER.sign, range(5))),
        lambda: hall.import_rows(base, hall.row(2)),
    ]
    for step in steps[::-1] if is_listed_first else steps:
        step()
    hall.open_door(base, hall.HERE)
    assert hall.arrive(base, OWNER.sign(50), claiming=2).outcome == "seated"
    register = hall.register_of(base)
    assert [(line.attendance, len(line.checks)) for line in register.lines] == [("present", 1)]


def test_a_mandate_and_an_import_take_the_case_of_whoever_is_enrolled(base, run, tmp_path):
    base.enrol("ab12", OWNER.sign(0))
    load(base, "900,AB12,any one")
    assert list(counter.account(base, "900").people) == ["ab12"]
    (file := tmp_path / "scans" / "AB12.png").parent.mkdir()
    file.write_bytes(encode_png(OWNER.sign(1)))
    run("import", file.parent)
    assert [(each.person_id, each.specimens) for each in base.people()] == [("ab12", 2)]


def test_a_list_whose_ids_are_nearly_right_is_warned_of(base):
    base.enrol("0042", OWNER.sign(0))
    expected = {
        "42 and 0042: nobody has the first ID, but somebody is enrolled with the second",
        "ab12 and AB12: these differ only in leading zeros or letter case",
    }
    ids = ("42", "ab12", "AB12")
    seated = hall.import_rows(
        base, *(hall.row(at).replace(hall.id_of(at), each) for at, each in enumerate(ids))
    )
    assert set(map(str, seated.warnings)) == expected
    assert (
        set(map(str, load(base, *(f"90{at},{each},any one" for at, each in enumerate(ids))).warnings))
        > expected
    )


def test_a_signatory_is_one_person_in_two_bands_and_never_two_in_one(base):
    base.enrol("ab12", OWNER.sign(0))
    load(base, "900,ab12,any one,,500", "900,AB12;x,all,500.01", "901,ab12;AB12,all")
    assert [sorted(counter.account(base, each).mandate.person_ids) for each in ("900", "901")] == [
        ["ab12", "x"],
        ["AB12", "ab12"],
    ]


def test_erased_scans_are_known_in_every_letter_case(base):
    base.enrol("Ab12", scan := encode_png(OWNER.sign(0)))
    base.erase("Ab12")
    for typed in ("Ab12", "AB12", "ab12", "aB12"):
        with pytest.raises(ErasedError):
            service.enrol(base, ADMIN, typed, scan)
