"""The printed card, as a pinhole camera with Camera Module 3's view would see it."""

import math
import re
from functools import cache

import cv2
import numpy as np
import pytest

from sigedge.doctor import service
from sigedge.forms import aiming_card
from sigedge.imaging.decoding import read_grey
from support.rig import slip

WIDTH, HEIGHT = 2304, 1296
FOCAL_LENGTH = WIDTH / 2 / math.tan(math.radians(33))


@cache
def card():
    return cv2.rotate(
        cv2.resize(read_grey(aiming_card.printed()), (1680, 2376), interpolation=cv2.INTER_AREA), 0
    )


def seen(height=320, tilt=0, shift=0, blur=0.7, light=0.9, shade=0, width=WIDTH):
    """In millimetres, degrees and pixels."""
    turn = cv2.Rodrigues(np.radians([0, tilt, 0]))[0]
    centred = np.array([[1 / 8, 0, -148.5], [0, 1 / 8, shift - 105], [0, 0, 1]])
    lens = np.array([[FOCAL_LENGTH, 0, WIDTH / 2], [0, FOCAL_LENGTH, HEIGHT / 2], [0, 0, 1]])
    view = lens @ np.column_stack([turn[:, 0], turn[:, 1], [0, 0, height]]) @ centred
    frame = cv2.warpPerspective(card() * np.float32(0.9) + 25, view, (WIDTH, HEIGHT), borderValue=60)
    lit = cv2.GaussianBlur(frame, (0, 0), blur) * light * np.linspace(1 - shade, 1, WIDTH, dtype=np.float32)
    return cv2.resize(cv2.convertScaleAbs(lit), (width, width * 9 // 16), interpolation=cv2.INTER_AREA)


def said(picture):
    return " ".join(finding.summary for finding in service.check_aim(picture))


@pytest.mark.parametrize(
    ("height", "words"),
    [
        (320, r"A4 sheets are in view at 14[01] dpi, with 1[12] mm to spare"),
        (300, r"Slips and cheques are in view at 150 dpi"),
        (200, r"Slips and cheques are in view at 22[56] dpi"),
    ],
)
def test_a_good_stand_passes_and_is_told_what_it_sees(height, words):
    assert re.match(f"The aim, the focus and the light are good. {words}", said(seen(height)))


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"height": 200, "shift": 22}, "cut off"),
        ({"tilt": 10}, "tilted"),
        ({"blur": 2.5}, "blurred"),
        ({"light": 0.35}, "dark"),
        ({"light": 1.3}, "too bright"),
        ({"shade": 0.6}, "uneven"),
        ({"width": 1500}, "too little detail"),
    ],
)
def test_each_fault_is_named_and_no_other(fault, words):
    (warning,) = (finding for finding in service.check_aim(seen(**fault)) if finding.advice)
    assert words in warning.summary


def test_test_capture_hands_out_the_card_and_knows_it_from_a_signature(staff):
    operator = staff("operator")
    assert operator.post("/staff/status/aiming-card").data == aiming_card.printed()
    assert "Point it straight down." in operator.post("/staff/status/capture", seen(tilt=10)).text
    assert "A signature was found" in operator.post("/staff/status/capture", slip(1)).text


def test_the_verdict_fits_a_small_screen(accounts, camera, one_browser):
    one_browser.sign_in("operator1")
    one_browser.open("/staff/status/capture")
    one_browser.see("Put the signed paper")
    one_browser.audit("test-capture")
    camera.lay(seen(tilt=10, shade=0.6))
    one_browser.see("The light is uneven.")
    one_browser.audit("aiming-card")
