import html
import re
import zipfile
from datetime import timedelta

import pytest

from sigedge import InvalidInputError
from sigedge.audit.chain import faults
from sigedge.backup import local
from sigedge.checks import service as checks
from sigedge.checks.findings import examine, examine_discreetly
from sigedge.exams import service as exams
from sigedge.exams.attendance import EntryKind
from sigedge.exams.sittings import Sitting
from sigedge.exports import ToFile
from sigedge.people import service
from sigedge.roles import Role, Staff
from sigedge.store import clock, events
from sigedge.store.changes import Changes
from sigedge.synthetic import Writer
from support import hall
from support.bank import load
from support.client import shown_on
from support.fleet import sync

OWNER, ADMIN = Writer(2), Staff("admin1", Role.ADMIN)
ERASE = "/staff/people/erase"


def ids(base):
    return [each.person_id for each in base.people()]


def is_on_disk(base, text):
    files = (file for file in base.home.rglob("*") if file.is_file())
    return any(text.lower().encode() in file.read_bytes().lower() for file in files)


def test_a_picture_stays_when_somebody_who_was_merely_nearest_is_erased(base, enrol):
    enrol(1, 2, specimens=5)
    findings = [
        examine(base, Writer(seed).sign(0), claimed) for seed in (8, 9) for claimed in ("1", "2", None)
    ]
    strangers = [each for each in findings if each.nearest != each.person_id and each.decision == "no_match"]
    nearest = strangers[0].nearest
    keys = [checks.record(base, each).key for each in strangers if each.nearest == nearest]
    own = checks.record(base, examine_discreetly(base, Writer(int(nearest)).sign(50), "mistyped")).key
    base.erase(nearest)
    assert len(keys) > 1
    assert all(checks.get(base, key).has_picture for key in keys)
    assert not checks.get(base, own).has_picture


def test_the_id_goes_in_every_letter_case(base):
    checks.by_other_means(base, ADMIN, "ZQ-7301", "Card seen")
    base.enrol("zq-7301", OWNER.sign(0))
    base.erase("zq-7301")
    assert not is_on_disk(base, "zq-7301")


def test_a_list_is_previewed_and_a_row_with_another_name_is_left_out(base, enrol, run, tmp_path):
    enrol(1, 2, 3, specimens=1)
    (file := tmp_path / "leavers.csv").write_text(
        "ID,Name\n1,Synthetic writer 1\n2,Somebody else\n9,Nobody\n"
    )
    preview = run("erase", "--list", file, "--dry-run", status=1)
    assert re.match(
        r"1 \(Synthetic writer 1\) and 1 specimen, last seen .*\nWould erase 1 person", preview.stdout
    )
    assert ("belongs to Synthetic writer 2" in preview.stderr, "9 is left out" in preview.stderr) == (
        True,
        True,
    )
    run("erase", "--list", file, typed="n\n", status=1)
    assert ids(base) == ["1", "2", "3"]
    run("erase", "--list", file, typed="y\n", status=1)
    assert ids(base) == ["2", "3"]
    assert "Erased 2 people" in run("erase", "2", "3", "--yes").stdout
    assert not is_on_disk(base, "Synthetic writer")
    assert not list(faults(base.store))


@pytest.fixture
def a_year_on(base, enrol, monkeypatch):
    """1 and 2 have not been seen since, 3 has been checked, and 4 is on a mandate."""
    enrol(1, 2, 3, 4, specimens=1)
    load(base, "900,4,any one")
    later = clock.now() + timedelta(days=400)
    monkeypatch.setattr(clock, "now", lambda: later)
    with pytest.raises(InvalidInputError, match="check the clock"):
        service.plan_erasing_unseen(base, 365)
    with base.changing() as changes:
        changes.record("clock", events.ClockConfirmed())
    checks.by_other_means(base, ADMIN, "3", "Card seen")


def test_the_unseen_are_erased_but_not_a_signatory(base, a_year_on, run):
    assert "Erased 0 people" in run("erase", "--unseen-for", 401).stdout
    assert "they are on a mandate" in run("erase", "--unseen-for", 365, "--yes").stderr
    assert ids(base) == ["3", "4"]


def test_the_page_erases_those_whom_it_showed_unless_one_has_come_back(base, a_year_on, staff):
    def confirm(preview):
        listed = html.unescape(re.search(r'name="ids" value="(.*?)"', preview.text)[1])
        return admin.post(f"{ERASE}/confirmed", ids=listed, shown=shown_on(preview), is_sure="on").text

    admin = staff("admin")
    assert staff("supervisor").post(ERASE, days=365).status_code == 403
    preview = admin.post(ERASE, days=365)
    assert "Erase 2 people" in preview.text
    checks.by_other_means(base, ADMIN, "2", "Card seen")
    assert "Nothing was done" in confirm(preview)
    assert "1 person is erased" in confirm(admin.post(ERASE, days=365))
    assert "2 people are erased" in confirm(admin.post(ERASE, rows=(b"ID\n2\n4\n", "leavers.csv")))
    assert ids(base) == ["3"]


def test_the_unseen_include_candidates_who_never_enrolled_but_nobody_who_is_expected(base, run, monkeypatch):
    base.enrol("C-001", OWNER.sign(0))
    resit = Sitting.of("Maths", "Hall A", hall.START + timedelta(days=50))
    hall.import_rows(base, hall.row(1, sitting=resit), hall.row(2), hall.row(3, sitting=resit))
    later = clock.now() + timedelta(days=40)
    monkeypatch.setattr(clock, "now", lambda: later)
    with base.changing() as changes:
        changes.record("clock", events.ClockConfirmed())
    done = run("erase", "--unseen-for", 30, "--yes")
    assert (done.stderr.count("still to come"), "Erased 1 person" in done.stdout) == (2, True)
    assert (ids(base), is_on_disk(base, "C-002"), is_on_disk(base, "C-003")) == (["C-001"], False, True)


LEAVERS = "Matrikelnummer;Abgang\n1;März\n".encode("cp1252")


def test_the_command_is_told_how_to_read_a_list_of_leavers(base, enrol, run, tmp_path):
    enrol(1, 2, specimens=1)
    (file := tmp_path / "leavers.csv").write_bytes(LEAVERS)
    command = ["erase", "--list", file, "--yes"]
    assert "--encoding windows-1252" in run(*command, status=1).stderr
    assert "--column ID=Matrikelnummer" in run(*command, "--encoding=cp1252", status=1).stderr
    run(*command, "--encoding=cp1252", "--column=ID=A", "--column=Name=-")
    assert ids(base) == ["2"]


def test_a_list_that_waits_for_an_answer_goes_at_an_erasure(base, enrol, staff):
    enrol(1, 2, specimens=1)
    admin = staff("admin")
    token = re.search(r'name="list" value="(\w+)"', admin.post(ERASE, rows=(LEAVERS, "leavers.csv")).text)[1]
    base.erase("2")
    assert "That list is closed" in admin.post(ERASE, list=token, encoding="windows-1252").text


def test_a_slip_on_the_keypad_does_not_pass_for_erasing_the_person(base, staff):
    base.enrol("3014", OWNER.sign(0), "Synthetic writer 2")
    checks.by_other_means(base, ADMIN, "014", "Card seen")
    admin = staff("admin")
    found = admin.post("/staff/people", words="014").text
    assert found.index("3014") < found.index("Nobody is enrolled with exactly the ID")
    page = admin.get(address := re.search(r'href="([^"]*/privacy)"', found)[1])
    done = admin.post(address.replace("privacy", "erase"), shown=shown_on(page), is_sure="on").text
    assert ("Nobody who is enrolled was erased" in done, ids(base)) == (True, ["3014"])


NAME = "Zyxwé Qprst-Vlmn"


def ruled(base, reason):
    """The key of a check of person 1."""
    return checks.by_other_means(base, ADMIN, "1", reason).key


@pytest.mark.parametrize(
    ("name", "typed", "left"),
    [
        (NAME, "Signed by VLMN, zyxwe qprst (zq-7301) at 9", "Signed by [erased] ([erased]) at 9"),
        (NAME, "Zyxwé's sister says so", "[erased]'s sister says so"),
        (
            "Qprst Synthetic",
            "Synthetic writer 1 came with Qprst Synthetic",
            "Synthetic writer 1 came with [erased]",
        ),
        ("Qprst O'Vlmn", "ovlmn or QprstOVlmn has the ID zq7301", "[erased] or [erased] has the ID [erased]"),
        ("Тест Пробный", "Подписал за Теста Пробный", "Подписал за [erased]"),
        ("Mark Qprstv", "Market day, says Qprstvs brother", "Market day, says [erased] brother"),
        ("An Wu", "An hour late, with Mr Wu", "An hour late, with Mr [erased]"),
        ("Qprst Mark", "The mark is faint", "The mark is faint"),
        ("合成书写者", "由合成书写者代签", "由[erased]代签"),
        ("कृत्रिम लेखक", "कृत्रिम लेखक ने कहा", "[erased] ने कहा"),
    ],
)
def test_a_name_goes_from_typed_text_and_the_rest_stays(base, enrol, name, typed, left):
    enrol(1, specimens=1)
    key = ruled(base, typed)  # before they are even enrolled
    base.enrol("ZQ-7301", OWNER.sign(0), name)
    base.erase("ZQ-7301")
    assert checks.get(base, key).ruling_reason == left


def test_the_name_goes_from_another_line_a_note_and_the_backups(base, home, run):
    base.enrol("C-001", Writer(1).sign(0))
    base.set_note("C-001", "Left hand")
    base.enrol("ZQ-7301", OWNER.sign(0), "Former Jjjwq")
    base.rename("ZQ-7301", NAME)
    base.set_note("C-001", "Twin of Jjjwq")
    hall.import_rows(base, hall.row(1))
    exams.correct(base, ADMIN, hall.HERE.key, "C-001", EntryKind.PRESENT, f"{NAME} attested")
    local.take(home)
    base.erase("ZQ-7301")
    assert not any(is_on_disk(base, word) for word in ("qprst", "jjjwq", "zq-7301"))
    assert base.person("C-001").note == "Twin of [erased]"
    assert hall.line(base, 1).entries[-1].reason == "[erased] attested"
    assert '"[erased] attested"' in run("audit").stdout
    assert not list(faults(base.store))
    base.erase("C-001")
    assert not any(is_on_disk(base, word) for word in ("attested", "twin of"))


def test_a_note_in_lower_case_does_not_keep_the_name_of_a_candidate_who_never_enrolled(base, enrol):
    enrol(1, specimens=1)
    hall.import_rows(base, hall.row(2).replace("Synthetic writer 2", "Zyxwe Qprst"))
    base.set_note("1", "twin of qprst")
    base.erase("C-002")
    assert (base.person("1").note, is_on_disk(base, "qprst")) == ("twin of [erased]", False)


def test_a_reason_that_the_first_release_signed_is_no_longer_shown_with_the_name(trio, stick, monkeypatch):
    base, other, _ = trio
    for writer, name in enumerate((None, NAME, "Jjjwq Kkkwq"), 1):
        base.enrol(str(writer), Writer(writer).sign(0), name)
    hall.import_rows(base, hall.row(1))
    with monkeypatch.context() as first_release:
        first_release.setattr(Changes, "_is_kept_apart", lambda *_: False)
        key = ruled(base, f"{NAME} and Jjjwq attested")
        exams.correct(base, ADMIN, hall.HERE.key, "C-001", EntryKind.PRESENT, f"{NAME} attested")
        base.set_note("1", f"Twin of {NAME}")
    base.erase("2")
    base.erase("3")
    service.export_person(base, ADMIN, "1", ToFile(file := base.home.parent / "1.zip", str, encrypt=False))
    record = zipfile.ZipFile(file).read("record.json")
    assert (b"Twin of [erased]" in record, b"Qprst" in record) == (True, False)
    sync(stick, base, other)
    for each in (base, other):
        assert checks.get(each, key).ruling_reason == "[erased] and [erased] attested"
        assert hall.line(each, 1).entries[-1].reason == "[erased] attested"
        assert not list(faults(each.store))
    base.erase("1")
    base.erase("C-001")
    assert not is_on_disk(base, "attested")


def test_it_goes_from_what_other_devices_typed_before_they_heard(trio, stick):
    one, other, third = trio
    for person_id, name in (("1", None), ("ZQ-7301", NAME), ("ZQ-7302", "Jjjwq Kkkwq")):
        one.enrol(person_id, Writer(len(person_id)).sign(0), name)
    early = ruled(one, f"{NAME} and Jjjwq Kkkwq were there")
    sync(stick, one, other)
    late = ruled(other, f"Seen with {NAME}")
    checks.by_other_means(other, ADMIN, "ZQ-7301", "Wwwqz card seen")
    one.erase("ZQ-7301")
    other.erase("ZQ-7302")
    sync(stick, other, one, other, one, third, other, one)
    for base in trio:
        assert ids(base) == ["1"]
        reasons = [checks.get(base, key).ruling_reason for key in (early, late)]
        assert reasons == ["[erased] and [erased] were there", "Seen with [erased]"]
        assert not any(is_on_disk(base, word) for word in ("qprst", "jjjwq", "wwwqz"))
        assert not list(faults(base.store))


@pytest.mark.parametrize("is_enrolled_first", [False, True])
def test_a_colleagues_unsaved_enrolment_and_search_go_too(base, staff, is_enrolled_first):
    supervisor = staff("supervisor")
    base.enrol("other", Writer(3).sign(0))
    if is_enrolled_first:
        key = service.enrol(base, ADMIN, "7", OWNER.sign(0), NAME).key
        theirs = supervisor.confirm(f"/staff/enrol/adding/{key}").request.path
    else:
        theirs = supervisor.post("/staff/enrol", person_id="7", name=NAME).request.path
        base.enrol("7", OWNER.sign(0), NAME)
    anothers = supervisor.post("/staff/enrol", person_id="8", name="Somebody else").request.path
    supervisor.post("/staff/people", words="Qprst")
    base.erase("other")
    assert "Qprst" in supervisor.get(theirs).text
    base.erase("7")
    assert not any("Qprst" in supervisor.get(page).text for page in (theirs, "/staff/enrol", "/staff/people"))
    assert "Somebody else" in supervisor.get(anothers).text
