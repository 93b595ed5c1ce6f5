"""Advice suits where the picture came from, and says which file it is about."""

import pytest

from sigedge import UnreadableImageError
from sigedge.counter.stacks import SlipStack
from sigedge.imaging.decoding import encode_png
from sigedge.reasons import Reason
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import photograph

FOR_A_FILE, AT_THE_CAMERA = Reason.NO_SIGNATURE.sentence, Reason.NO_SIGNATURE.at_camera


def test_only_paper_under_the_camera_gets_the_cameras_advice(base, signer, camera, staff):
    operator, blank = staff(), photograph(None)
    assert FOR_A_FILE != AT_THE_CAMERA
    assert base.identify(blank).reason == FOR_A_FILE
    assert FOR_A_FILE in operator.post("/staff/check", blank).text
    camera.present(blank)
    assert AT_THE_CAMERA in operator.post("/staff/check").text


@pytest.mark.parametrize("words", ["closer", "Add light", "Hold", "lamp", "Move it", "Show"])
def test_no_reason_for_a_file_tells_anybody_to_move_paper(words):
    assert any(words in reason.at_camera for reason in Reason)
    assert [reason for reason in Reason if words in reason.sentence] == []


def test_each_file_that_cannot_be_enrolled_is_named(staff):
    operator = staff()
    draft = operator.post("/staff/enrol", person_id="7").request.path
    files = [
        (encode_png(Writer(2).sign(0)), "good.png"),
        (b"text", "broken.png"),
        (encode_png(photograph(None)), "blank.png"),
    ]
    page = operator.post(draft, picture=files).text
    assert "broken.png: The file is not a PNG" in page
    assert f"blank.png: {FOR_A_FILE}" in page
    assert "good.png" not in page


def test_a_scan_that_breaks_off_in_a_stack_is_named():
    whole = encode_png(Writer(2).sign(0))
    with pytest.raises(UnreadableImageError, match=r"^second\.png: "):
        SlipStack([]).feed_scans([("first.png", whole), ("second.png", whole[: len(whole) // 2])])
