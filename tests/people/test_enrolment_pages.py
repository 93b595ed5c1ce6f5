import cv2
import numpy as np
import pytest

from sigedge.synthetic import Writer
from support.client import PASSWORD
from support.rig import slip

OWNER = Writer(2)


def begun(client, *pictures):
    client.post("/staff/enrol", person_id=" 0042 ", name="Synthetic writer 2")
    return client.post("/staff/enrol/signatures", *pictures)


def test_a_person_is_enrolled_only_with_three_signatures_and_consent(base, staff, actors):
    operator = staff()
    page = begun(operator, np.full((300, 600), 255, np.uint8), b"words", *map(OWNER.sign, range(2))).text
    assert all(words in page for words in ("No signature", "The file is not", "2 of 5 signatures"))
    assert "at least three" in operator.post("/staff/enrol/consent", consent="in_person").text
    page = operator.post("/staff/enrol/signatures", *map(OWNER.sign, range(2, 6))).text
    assert "Five signatures are enough" in page
    assert "Say how the person agreed" in operator.post("/staff/enrol/consent").text
    assert base.people() == []
    assert "5 signatures are saved" in operator.post("/staff/enrol/consent", consent="in_person").text
    assert (base.person("0042").name, actors("consent.recorded")) == ("Synthetic writer 2", ["operator1"])


@pytest.mark.parametrize(("person_id", "cause"), [(" ", "cannot be empty"), ("9" * 65, "at most 64")])
def test_an_unusable_id_is_refused(staff, person_id, cause):
    response = staff().post("/staff/enrol", person_id=person_id)
    assert (response.status_code, cause in response.text) == (400, True)


def test_the_warnings_come_before_anything_is_stored(base, staff):
    base.enrol("<first>", map(OWNER.sign, range(5)))
    operator = staff()
    begun(operator, *map(OWNER.sign, range(50, 53)), Writer(8).sign(0))
    page = operator.get("/staff/enrol/consent").text
    assert "looks like that of <bdi>&lt;first&gt;</bdi>" in page
    assert "1 signature disagrees" in page
    along = np.linspace(-2.6, 2.6, 200)
    points = np.column_stack([250 + 60 * along - 130 * np.sin(along), 150 - 80 * np.cos(along)])
    begun(
        operator, cv2.polylines(np.full((300, 500), 255, np.uint8), [points.astype(np.int32)], False, 30, 2)
    )
    assert "easy to imitate" in operator.get("/staff/enrol/consent").text
    assert base.head_count() == 1


def test_a_draft_is_one_sign_ins_and_ends_with_it(staff):
    operator, picture = staff(), "/staff/enrol/signatures/1.png"
    begun(operator, OWNER.sign(0))
    assert operator.get(picture).mimetype == "image/png"
    assert operator.post("/staff/enrol/sheet").data.startswith(b"%PDF")
    assert "No enrolment is under way" in staff("supervisor").get(picture).text
    operator.post("/staff/sign-out")
    operator.sign_in("operator1")
    assert "No enrolment is under way" in operator.get(picture).text


def test_adding_to_somebody_takes_a_supervisors_password(base, key, staff, actors):
    operator, adding = staff(), f"/staff/enrol/adding/{key}"
    assert operator.post("/staff/enrol", person_id="ID-7301").request.path == adding
    assert operator.post(adding).status_code == 403
    assert operator.post(adding, second_name="operator1", second_password=PASSWORD).status_code == 403
    assert "No enrolment" in operator.post("/staff/enrol/signatures", OWNER.sign(5)).text
    operator.post(adding, second_name="supervisor1", second_password=PASSWORD)
    operator.post("/staff/enrol/signatures", *map(OWNER.sign, range(5, 8)))
    operator.post("/staff/enrol/consent", consent="in_writing")
    assert (base.person("ID-7301").specimens, actors("addition.made")) == (
        7,
        ["operator1 (approved by supervisor1)"],
    )


def test_the_camera_enrols_hands_free(base, accounts, camera, one_browser):
    one_browser.sign_in("operator1")
    one_browser.open("/staff/enrol")
    one_browser.type("ID", "0042\n")
    for number in range(2):
        one_browser.see("Step 2")
        camera.lay(slip(2, number, number))
        one_browser.ask("document.querySelectorAll('.slots img').length == arguments[0]", number + 1)
    one_browser.audit("enrol-camera")
