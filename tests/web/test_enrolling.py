import numpy as np
import pytest

from sigedge.imaging.decoding import read_grey
from sigedge.reasoning.offers import Offers
from sigedge.synthetic import Writer
from web.signers import first_decided

SIGNATURES = [Writer(2).sign(number) for number in range(6)]


def enrol(visitor, person_id, signatures):
    visitor.post("/enrol", person_id=person_id, name="Synthetic writer 2")
    visitor.post("/enrol/signatures", *signatures)
    return visitor.post("/enrol/save")


def test_a_person_is_enrolled_from_uploads(base, visitor):
    assert "Enrolled with 4 signatures" in enrol(visitor, " 0042 ", SIGNATURES[:4]).text
    assert [(p.person_id, p.name, p.specimens) for p in base.people()] == [("0042", "Synthetic writer 2", 4)]


@pytest.mark.parametrize(
    ("person_id", "cause"), [("ID-7301", "ID is taken"), (" ", "cannot be empty"), ("9" * 65, "at most 64")]
)
def test_an_unusable_id_is_refused(signer, visitor, person_id, cause):
    response = visitor.post("/enrol", person_id=person_id)
    assert response.status_code == 400
    assert cause in response.text
    assert "Synthetic" not in response.text


def test_an_id_taken_while_the_pictures_are_measured_gains_nothing(base, visitor, monkeypatch):
    def measure_while_another_enrols(images):
        monkeypatch.undo()
        base.enrol("0042", Writer(3).sign(0))
        return Offers.of(images)

    visitor.post("/enrol", person_id="0042")
    visitor.post("/enrol/signatures", *SIGNATURES[:3])
    monkeypatch.setattr(Offers, "of", measure_while_another_enrols)
    assert "ID is taken" in visitor.post("/enrol/save").text
    assert base.person("0042").specimens == 1


def test_only_usable_pictures_count_and_too_few_are_not_saved(base, visitor):
    blank = np.full((300, 600), 255, np.uint8)
    visitor.post("/enrol", person_id="0042")
    assert base.identify(blank).reason in visitor.post("/enrol/signatures", blank, SIGNATURES[0]).text
    page = visitor.post("/enrol/signatures", b"words").text
    assert "The file is not" in page
    assert "1 of 5 signatures" in page
    assert "at least 3" in visitor.post("/enrol/save").text
    assert base.people() == []


def test_surplus_pictures_are_left_out(visitor):
    visitor.post("/enrol", person_id="0042")
    page = visitor.post("/enrol/signatures", *SIGNATURES).text
    assert "5 of 5 signatures" in page
    assert "Only the first 5" in page


def test_warnings_name_nobody_else(base, signer, visitor):
    lookalike = first_decided(base, map(signer.sign, range(5, 25)), "match")
    page = enrol(visitor, "0042", [lookalike, lookalike, signer.sign(30), signer.sign(31)]).text
    assert "ask a member of staff" in page
    assert "repeated another" in page
    assert "ID-7301" not in page
    assert "writer&lt;" not in page


def test_a_signature_in_another_hand_is_reported_as_held(base, visitor):
    page = enrol(visitor, "0042", [*SIGNATURES[:4], Writer(3).sign(0)]).text
    assert base.person("0042").held
    assert "held until staff confirm it" in page


@pytest.mark.parametrize("turns", [(0, 2, 0), (2, 0, 0), (0, 0, 2, 2), (1, 0, 3, 0)])
def test_slips_put_down_the_other_way_are_stored_upright(base, visitor, turns):
    enrol(visitor, "0042", list(map(np.rot90, SIGNATURES, turns)))
    assert base.person("0042").held == 0
    stored = [read_grey(base.specimen_image(specimen.key)) for specimen in base.specimens("0042")]
    for picture, upright in zip(stored, SIGNATURES[: len(turns)], strict=True):
        assert np.array_equal(picture, upright)


def test_a_draft_is_private_and_ends_when_cancelled_or_idle(app, visitor, new_visitor):
    def is_under_way(someone):
        return someone.http.get("/enrol/signatures").status_code == 200

    visitor.post("/enrol", person_id="0042")
    assert is_under_way(visitor)
    assert not is_under_way(new_visitor())
    visitor.post("/enrol/cancel")
    assert not is_under_way(visitor)
    visitor.post("/enrol", person_id="0042")
    app.config["ENROLMENT_IDLE_SECONDS"] = -1
    assert not is_under_way(visitor)
