"""A card to print and lay under the camera, and what a picture of it says about height, aim, focus and light.

Places are in millimetres, on A4 as it is printed.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.forms.markers import PAGE, SheetCanvas
from sigedge.imaging.alignment import flattened, scaling
from sigedge.imaging.page import rectangle
from sigedge.imaging.tone import grey_of, reduced
from sigedge.reports.canvas import Place, Style

SLIP = (100, 210)  # the middle of the card, which holds any cheque
_SLIP_PLACE = ((PAGE[0] - SLIP[0]) / 2, (PAGE[1] - SLIP[1]) / 2)
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50)  # not that of the sheets
_MARK_SIDE = 14
_MARKS = (
    *((x, y) for y in (50, 141.5, 233) for x in (61, 135)),
    *((x, y) for y in (14, 262) for x in (14, 182)),
)
_PATCH = (16, 12)
_BLACK, _WHITE, _PENCIL, _STROKES = (75, 176), (97, 176), (119, 176), (97, 196)
_PENCIL_GREY, _STROKE_WIDTH = 215, 0.4
_SCALE = 10  # pixels a millimetre, once flattened


@dataclass(frozen=True)
class CameraAim:
    dpi: int
    sheet_margin: int  # millimetres in view beyond the nearest edge of A4; below zero if it is cut off
    slip_margin: int
    slant: float  # how much larger a millimetre is at one side of the slip than at the other; 0 if level
    sharpness: float  # the darkness of a pen's stroke, as a share of solid black's
    paper: int  # grey level
    evenness: float  # the darkest paper's level, as a share of the brightest's
    pencil: float  # the darkness of a pale patch, as a share of the paper's level


def printed() -> bytes:
    """A PDF."""
    page = SheetCanvas("Aiming card")
    page.pdf.add_page()
    for number, place in enumerate(_MARKS):
        page.squares(cv2.aruco.generateImageMarker(_DICTIONARY, number, 7) == 0, place, _MARK_SIDE)
    page.box(_SLIP_PLACE, SLIP, 0.2)
    page.write("sigedge aiming card", (61, 80), Style(18, bold=True))
    advice = (
        "Print it at 100% on A4, so that the frame is 100 mm wide. For a stand that takes only slips, cut "
        "along the frame. Lay it in the paper guide, and press Test capture on the Status page."
    )
    for number, line in enumerate(page.lines(advice, Style(11), 88)):
        page.write(line, (61, 90 + 6 * number), Style(11))
    for place, grey in ((_PENCIL, _PENCIL_GREY), (_BLACK, 0)):
        page.pdf.set_fill_color(grey)
        page.pdf.rect(*place, *_PATCH, style="F")
    for step in range(1, _PATCH[0], 2):
        page.pdf.rect(_STROKES[0] + step, _STROKES[1], _STROKE_WIDTH, _PATCH[1], style="F")
    return page.finish()


def measure(picture: Pixels) -> CameraAim | None:
    """None unless three of the card's marks are in view."""
    grey = reduced(grey_of(picture), 2400)
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, numbers, _ = cv2.aruco.ArucoDetector(_DICTIONARY, settings).detectMarkers(grey)
    seen = {int(n): each[0] for n, each in zip(np.ravel(numbers), corners, strict=False) if n < len(_MARKS)}
    if len(seen) < 3:
        return None
    on_card = np.concatenate([rectangle(_MARK_SIDE, _MARK_SIDE) + _MARKS[number] for number in seen])
    if (view := cv2.findHomography(on_card, np.concatenate(list(seen.values())))[0]) is None:
        return None
    card = flattened(grey, view @ scaling(1 / _SCALE), (PAGE[0] * _SCALE, PAGE[1] * _SCALE))
    slip = rectangle(*SLIP) + np.array(_SLIP_PLACE)
    outline = cv2.perspectiveTransform(slip[None], view)[0]
    scales = np.linalg.norm(outline - np.roll(outline, -1, axis=0), axis=1) / (2 * SLIP)  # of each side
    white, black, pencil = (float(np.median(_patch(card, place))) for place in (_WHITE, _BLACK, _PENCIL))
    stroke = np.percentile(_patch(card, _STROKES).mean(axis=0), 5)
    papers = [float(np.median(_patch(card, (_MARKS[n][0] + 2, _MARKS[n][1] - 5), (10, 4)))) for n in seen]
    return CameraAim(
        dpi=round(25.4 * scales.min() * picture.shape[1] / grey.shape[1]),
        sheet_margin=_margin(rectangle(*PAGE), view, grey),
        slip_margin=_margin(slip, view, grey),
        slant=float(np.abs(scales[:2] / scales[2:] - 1).max()),
        sharpness=float((white - stroke) / max(white - black, 1)),
        paper=round(white),
        evenness=min(papers) / max(*papers, 1),
        pencil=(white - pencil) / max(white, 1),
    )


def _patch(card: Pixels, place: Place, size: Place = _PATCH) -> Pixels:
    """Without its outer millimetre."""
    left, top = (round((each + 1) * _SCALE) for each in place)
    return card[top : top + round((size[1] - 2) * _SCALE), left : left + round((size[0] - 2) * _SCALE)]


def _margin(corners: Floats, view: Floats, picture: Pixels) -> int:
    frame = rectangle(*picture.shape[1::-1])[None]
    in_view = cv2.perspectiveTransform(frame, np.linalg.inv(view))[0].astype(np.float32)
    return round(min(cv2.pointPolygonTest(in_view, corner, True) for corner in corners.tolist()))
