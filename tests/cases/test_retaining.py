import io
import zipfile
from datetime import date, timedelta

import cv2
import numpy as np
import pytest

import sigedge
from sigedge.audit import chain
from sigedge.backup import local
from sigedge.cases import retaining
from sigedge.imaging.decoding import read_grey
from sigedge.matching import upkeep
from sigedge.people import export
from sigedge.people import service as people
from sigedge.store.settings import LEARNING
from sigedge.synthetic import Writer
from support.fleet import ADMIN, agree, bytes_in, readable_on, sync
from support.writers import old_picture, picture

CHANGED, STEADY, OTHER = 8, 2, 1


def ago(days):
    return date.today() - timedelta(days)


def vouch(base, writer, numbers, person_id="7"):
    return [base.retain(person_id, picture(writer, n), True, ago(100 - n)) for n in numbers]


def matches(base, pictures):
    return sum(base.verify("7", each).decision == "match" for each in pictures)


def origins(base):
    return [each.origin for each in base.specimens("7")]


def pictures_held(base):
    with base.reading() as db:
        return db.table("files").count


@pytest.fixture
def known(base):
    base.enrol("7", [picture(STEADY, n) for n in (90, 91, 92)])
    return base


def test_somebody_with_one_old_specimen_comes_to_match(base):
    base.enrol("7", old_picture(CHANGED))
    later = [picture(CHANGED, n) for n in range(50, 56)]
    assert matches(base, later) <= 2
    assert all(vouch(base, CHANGED, (1, 2, 3)))
    assert matches(base, later) >= 5
    assert [(each.origin, each.signed_on) for each in base.specimens("7")] == [
        ("enrolled", None),
        *(("vouched", ago(days)) for days in (99, 98, 97)),
    ]


def test_checking_changes_nothing_and_only_a_sure_match_is_kept_unvouched(known):
    known.verify("7", picture(STEADY, 1)), known.identify(picture(STEADY, 1))
    assert known.retain("7", Writer(STEADY).imitate(0)).reason_code == "not_beyond_doubt"
    assert origins(known) == ["enrolled"] * 3
    kept = known.retain("7", picture(STEADY, 1))
    assert (kept.kept, kept.reason_code) == (True, "kept_matched")
    last = known.specimens("7")[-1]
    assert (last.key, last.origin, last.signed_on) == (kept.specimen, "matched", date.today())


def test_what_is_not_kept_says_why(known):
    known.enrol("other", [picture(OTHER, n) for n in range(3)])
    [kept] = vouch(known, STEADY, [1])

    def why(image, days=0):
        retention = known.retain("7", image, True, ago(days))
        assert not retention
        return retention.reason_code

    assert why(picture(STEADY, 2), days=99) == "one_a_day"
    assert why(picture(STEADY, 1)) == why(np.rot90(read_grey(picture(STEADY, 90)))) == "copy"
    assert why(picture(OTHER, 9)) == "like_another"
    assert why(np.full((200, 400), 240, np.uint8)) == "no_signature"
    known.retire("7", kept.specimen)
    assert why(picture(STEADY, 1)) == "copy"
    known.suspend("7")
    assert why(picture(STEADY, 2)) == "not_in_standing"
    with known.changing() as changes:
        changes.set_setting(LEARNING, "off")
    assert why(picture(STEADY, 2)) == "learning_off"


@pytest.mark.parametrize("signed_on", [date.today() + timedelta(2), "2020-01-01"])
def test_a_date_to_come_or_a_text_is_refused(known, signed_on):
    with pytest.raises(sigedge.InvalidInputError, match="signed_on"):
        known.retain("7", picture(STEADY, 1), signed_on=signed_on)


def test_nobody_is_enrolled_by_it(base):
    with pytest.raises(sigedge.UnknownPersonError):
        base.retain("7", picture(STEADY, 1), vouched=True)


def test_a_slip_that_lay_upside_down_is_kept_upright(known):
    upright = read_grey(picture(STEADY, 1))
    kept = known.retain("7", np.rot90(upright, 2), vouched=True)
    known.enrol("upright", known.specimen_image(kept.specimen))
    assert known.measure("upright", picture(STEADY, 2)).usable[0].file == picture(STEADY, 2)


@pytest.mark.parametrize("genuine", [0, 3])
def test_one_wrong_specimen_lets_nobody_in(base, genuine):
    base.enrol("7", picture(STEADY, 90))
    vouch(base, STEADY, range(genuine))
    assert all(vouch(base, OTHER, [10]))
    assert matches(base, [picture(OTHER, n) for n in range(20, 25)]) == 0
    assert not base.retain("7", picture(OTHER, 30))
    assert matches(base, [picture(STEADY, n) for n in range(20, 30)]) >= 8


@pytest.mark.parametrize("enrolled", [1, 3])
def test_two_wrong_specimens_by_one_hand_do_not_bear_each_other_out(base, enrolled):
    base.enrol("7", [picture(STEADY, 90 + n) for n in range(enrolled)])
    assert all(vouch(base, STEADY, range(3 - enrolled)) + vouch(base, OTHER, [10, 11]))
    assert matches(base, [picture(OTHER, n) for n in range(20, 25)]) == 0
    assert matches(base, [picture(STEADY, n) for n in range(20, 30)]) >= 8


def test_a_small_case_keeps_an_ordinary_match_too(base, monkeypatch):
    base.enrol("7", picture(CHANGED, 0))

    def is_ordinary(image):
        decisions = []
        for level in ("standard", "strict"):
            base.set_strictness(level)
            decisions.append(base.verify("7", image).decision)
        return decisions == ["match", "review"]

    page = read_grey(picture(CHANGED, 1))
    slants = (np.array([[1, slant, 0], [0, 1, 0]]) for slant in np.arange(0, 1, 0.02))
    size = (page.shape[1] + page.shape[0], page.shape[0])
    ordinary = next(filter(is_ordinary, (cv2.warpAffine(page, m, size, borderValue=255) for m in slants)))
    with monkeypatch.context() as patch:
        patch.setattr(retaining, "ENOUGH_SPECIMENS", 1)
        assert base.retain("7", ordinary).reason_code == "not_beyond_doubt"
    assert base.retain("7", ordinary).reason_code == "kept_matched"


def test_an_imitation_enrolled_beside_three_genuine_specimens_is_held(base):
    imitation, genuine = Writer(STEADY).imitate(1), [picture(STEADY, n) for n in range(3)]
    assert base.enrol("together", [*genuine, imitation]).statuses[3] == "held"
    base.enrol("7", genuine)
    assert [warning.concern for warning in base.enrol("7", imitation)] == ["held"]
    assert base.enrol("7", picture(STEADY, 3)) == []


def test_a_case_is_bounded_on_the_disk_and_keeps_what_was_enrolled(known, monkeypatch):
    monkeypatch.setattr(retaining, "MOST_LEARNED", 2)
    monkeypatch.setattr(upkeep, "MOST_SPECIMENS", 3)
    monkeypatch.setattr(upkeep, "LATEST_KEPT", 1)
    erasures = people.latest_erasure(known)
    days = [ago(200 * (5 - n)) for n in range(5)]
    assert all(known.retain("7", picture(STEADY, n), True, day) for n, day in enumerate(days))
    assert [(each.status, each.signed_on) for each in known.specimens("7")] == [
        ("active", day) for day in (None, None, None, *days[-2:])
    ]
    assert known.retain("7", picture(STEADY, 9), signed_on=ago(199)).reason_code == "nothing_new"
    assert (pictures_held(known), people.latest_erasure(known)) == (5, erasures)
    assert list(chain.faults(known.store)) == []


def test_a_better_picture_takes_the_place_of_a_poor_one(known, monkeypatch):
    monkeypatch.setattr(retaining, "MOST_LEARNED", 1)
    small = cv2.resize(read_grey(picture(STEADY, 1)), None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
    assert known.retain("7", small, True, ago(2))
    assert known.retain("7", Writer(STEADY).sign(2), True, ago(1))
    assert [each.signed_on for each in known.specimens("7")[3:]] == [ago(1)]


def test_what_matched_a_misfiled_specimen_goes_when_that_is_retired(base):
    base.enrol("7", [picture(OTHER, n) for n in range(3)])
    assert base.retain("7", picture(OTHER, 10))
    base.enrol("7", picture(STEADY, 0))
    *misfiled, _, own = base.specimens("7")
    base.confirm("7", own.key)
    for specimen in misfiled:
        base.retire("7", specimen.key)
    assert "matched" not in origins(base)
    assert matches(base, [picture(OTHER, 11)]) == 0


def test_it_is_exported_and_erased_with_the_person_under_a_corrected_id(known):
    [kept] = vouch(known, STEADY, [1])
    file = known.specimen_image(kept.specimen)
    people.correct_id(known, ADMIN, people.find(known, "7").key, "8")
    held = people.footprint(known, "8")
    with (
        known.reading() as db,
        zipfile.ZipFile(io.BytesIO(export.zipped(export.contents(db, "8", held.subjects)))) as archive,
    ):
        assert file in map(archive.read, archive.namelist())
    assert (held.specimens, held.listings) == (4, [])
    local.take(known.home)
    known.erase("8")
    assert file[99:139] not in bytes_in(known.home)
    assert list(chain.faults(known.store)) == []


def test_devices_that_learn_unknown_to_each_other_agree_on_one_a_day(trio, stick):
    a, b, c = trio
    a.enrol("7", old_picture(CHANGED))
    sync(stick, a, b, c)
    vouch(a, CHANGED, (1, 2))
    assert b.retain("7", picture(CHANGED, 3), True, ago(98))
    sync(stick, a, b, c, a, b, c)
    assert agree(a, b, c)
    for base in trio:
        assert [each.signed_on for each in base.specimens("7")] == [None, ago(99), ago(98)]
        assert (pictures_held(base), list(chain.faults(base.store))) == (3, [])


def test_an_erasure_takes_what_another_device_learned_before_it_heard(trio, stick):
    a, b, c = trio
    a.enrol("7", old_picture(CHANGED))
    sync(stick, a, b, c)
    trace = b.specimen_image(vouch(b, CHANGED, [1])[0].specimen)[99:139]
    sync(stick, b)
    a.erase("7")
    sync(stick, a, c, b)
    for base in trio:
        assert trace not in bytes_in(base.home) + readable_on(stick, base)
        assert list(chain.faults(base.store)) == []
