import cv2
import numpy as np
import pytest

from sigedge.imaging.decoding import encode_png
from sigedge.people import service
from sigedge.synthetic import Writer
from support import letters
from support.client import PASSWORD
from support.rig import slip
from support.sheets import signed_sheet

OWNER = Writer(2)


def begun(client, *pictures, person_id=" 0042 "):
    """The draft's address, and its page."""
    signatures = client.post("/staff/enrol", person_id=person_id, name="Synthetic writer 2").request.path
    return signatures.removesuffix("/signatures"), client.post(signatures, *pictures).text


def test_a_person_is_enrolled_only_with_three_signatures_and_consent(base, staff, actors):
    operator = staff()
    draft, page = begun(operator, np.full((300, 600), 255, np.uint8), b"words", *map(OWNER.sign, range(2)))
    assert all(words in page for words in ("No signature", "The file is not", "2 of 5 signatures"))
    assert "At least three" in operator.confirm(f"{draft}/consent", consent="in_person").text
    page = operator.post(f"{draft}/signatures", *map(OWNER.sign, range(2, 6))).text
    assert "Five signatures are enough" in page
    assert "Say how the person agreed" in operator.confirm(f"{draft}/consent").text
    assert base.people() == []
    assert "5 signatures are saved" in operator.confirm(f"{draft}/consent", consent="in_person").text
    assert (base.person("0042").name, actors("consent.recorded")) == ("Synthetic writer 2", ["operator1"])


def test_the_page_shows_what_it_took_from_a_letter_and_asks(base, accounts, one_browser, tmp_path):
    (file := tmp_path / "letter.png").write_bytes(encode_png(letters.with_a_flourish(OWNER.sign(0))))
    one_browser.sign_in("operator1")
    one_browser.open("/staff/enrol")
    one_browser.type("ID", "0042\n")
    one_browser.see("Step 2")
    one_browser.press("Use files")
    one_browser.upload("Pictures", file)
    one_browser.press("Send")
    one_browser.see("Is this the whole signature")
    one_browser.audit("enrol-asking")
    one_browser.press("No")
    one_browser.press("Yes")
    one_browser.see("Ask them to sign again.")


def test_each_tabs_consent_page_saves_what_it_showed(base, staff):
    operator = staff()
    first, _ = begun(operator, *map(OWNER.sign, range(3)), person_id="first")
    showed = operator.shown(f"{first}/consent")
    second, _ = begun(operator, *map(Writer(3).sign, range(3)), person_id="second")
    operator.post(f"{first}/consent", consent="in_person", shown=showed)
    showed = operator.shown(f"{second}/consent")
    operator.post(f"{second}/signatures", Writer(8).sign(0))
    assert (
        "set of signatures is not the same"
        in operator.post(f"{second}/consent", consent="in_person", shown=showed).text
    )
    assert [each.person_id for each in base.people()] == ["first"]


def test_every_way_to_enrol_refuses_an_id_that_has_another_name(base, staff, run, tmp_path):
    base.enrol("0042", OWNER.sign(0), "Synthetic writer 2")
    (picture := tmp_path / "scans" / "0042.png").parent.mkdir()
    picture.write_bytes(encode_png(OWNER.sign(1)))
    (roster := tmp_path / "roster.csv").write_text("ID,Name\n0042,Somebody else\n")
    (sheet := tmp_path / "sheet.png").write_bytes(
        encode_png(signed_sheet("0042", [OWNER.sign(2)], "Somebody else"))
    )
    supervisor = staff("supervisor")
    for refusal in (
        supervisor.post("/staff/enrol", person_id="0042", name="Somebody else").text,
        supervisor.post(
            supervisor.confirm(f"/staff/enrol/adding/{service.find(base, '0042').key}").request.path,
            sheet.read_bytes(),
        ).text,
        run("enrol", "0042", picture, "--name", "Somebody else", status=1).stderr,
        run("sheets", "read", sheet, status=1).stderr,
        run("import", picture.parent, "--roster", roster, status=1).output,
    ):
        assert "belongs to Synthetic writer 2" in refusal
    assert base.person("0042").specimens == 1
    run("sheets", "read", sheet, "--other-name", "keep")
    assert (
        "(Somebody else): 1 specimen added, 3 in all"
        in run("enrol", "0042", picture, "--name", "Somebody else", "--other-name", "replace").stdout
    )


@pytest.mark.parametrize(("person_id", "cause"), [(" ", "cannot be empty"), ("9" * 65, "at most 64")])
def test_an_unusable_id_is_refused(staff, person_id, cause):
    response = staff().post("/staff/enrol", person_id=person_id)
    assert (response.status_code, cause in response.text) == (400, True)


def test_the_warnings_come_before_anything_is_stored(base, staff):
    base.enrol("<first>", map(OWNER.sign, range(5)))
    operator = staff()
    draft, _ = begun(operator, *map(OWNER.sign, range(50, 53)), Writer(8).sign(0))
    page = operator.get(f"{draft}/consent").text
    assert "looks like that of <bdi>&lt;first&gt;</bdi>" in page
    assert "1 signature looks different" in page
    along = np.linspace(-2.6, 2.6, 200)
    points = np.column_stack([250 + 60 * along - 130 * np.sin(along), 150 - 80 * np.cos(along)])
    draft, _ = begun(
        operator, cv2.polylines(np.full((300, 500), 255, np.uint8), [points.astype(np.int32)], False, 30, 2)
    )
    assert "easy to imitate" in operator.get(f"{draft}/consent").text
    assert base.head_count() == 1


def test_a_draft_is_one_sign_ins_and_ends_with_it(staff):
    draft, _ = begun(operator := staff(), OWNER.sign(0))
    picture = f"{draft}/signatures/1.png"
    assert operator.get(picture).mimetype == "image/png"
    assert operator.post(f"{draft}/sheet").data.startswith(b"%PDF")
    assert "No enrolment is open" in staff("supervisor").get(picture).text
    operator.post("/staff/sign-out")
    operator.sign_in("operator1")
    assert "No enrolment is open" in operator.get(picture).text


def test_adding_to_somebody_takes_a_supervisors_password(base, key, staff, actors):
    operator, adding = staff(), f"/staff/enrol/adding/{key}"
    assert operator.post("/staff/enrol", person_id="ID-7301").request.path == adding
    assert operator.confirm(adding).status_code == 403
    assert operator.confirm(adding, second_name="operator1", second_password=PASSWORD).status_code == 403
    assert "Not saved yet" not in operator.get("/staff/enrol").text
    signatures = operator.confirm(adding, second_name="supervisor1", second_password=PASSWORD).request.path
    consent = signatures.replace("signatures", "consent")
    assert "Capture a signature first" in operator.confirm(consent, consent="in_writing").text
    assert consent in operator.post(signatures, OWNER.sign(5)).text  # one is enough
    operator.confirm(consent, consent="in_writing")
    assert (base.person("ID-7301").specimens, actors("addition.made")) == (
        5,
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
