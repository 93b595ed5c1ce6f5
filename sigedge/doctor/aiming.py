"""What to change about a camera and its lamps, going by a picture of the aiming card."""

from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from sigedge.forms.aiming_card import CameraAim
from sigedge.language import N_

_LEAST_MARGIN = 8  # millimetres
_LEAST_DPI = 100
_MOST_SLANT = 0.08
_LEAST_SHARPNESS = 0.5
_LEAST_PAPER, _LEAST_EVENNESS, _LEAST_PENCIL = 110, 0.65, 0.04


def findings(aim: CameraAim) -> list[Diagnosis]:
    """What is wrong first. If the middle of the card is cut off, its patches say nothing."""
    if aim.slip_margin < _LEAST_MARGIN:
        advice = N_("Move the card to the middle of the view, or raise the camera.")
        return [_finding(N_("The card's frame is cut off, or too near the edge of the view."), advice)]
    faults = [
        (aim.dpi < _LEAST_DPI, N_("The picture has too little detail."), N_("Lower the camera.")),
        (aim.slant > _MOST_SLANT, N_("The camera is tilted."), N_("Point it straight down.")),
        (
            aim.sharpness < _LEAST_SHARPNESS,
            N_("Fine strokes are blurred."),
            N_("Clean the lens and check the focus."),
        ),
        (aim.paper < _LEAST_PAPER, N_("The paper is dark."), N_("Add light.")),
        (
            aim.evenness < _LEAST_EVENNESS,
            N_("The light is uneven."),
            N_("Put a lamp on each side, clear of shadows."),
        ),
        (
            aim.pencil < _LEAST_PENCIL,
            N_("The picture is too bright to show pencil."),
            N_("Dim the lamps, or use a lighter mat."),
        ),
    ]
    wrong = [_finding(words, advice) for is_wrong, words, advice in faults if is_wrong]
    if aim.sheet_margin < _LEAST_MARGIN:
        words = N_("Slips and cheques are in view at %(dpi)d dpi. For A4 sheets, centre or raise the camera.")
    else:
        words = N_("A4 sheets are in view at %(dpi)d dpi, with %(margin)d mm to spare.")
    right = [] if wrong else [_finding(N_("The aim, the focus and the light are good."))]
    return [*wrong, *right, _finding(words, dpi=aim.dpi, margin=aim.sheet_margin)]


def _finding(words: str, advice: str | None = None, **values: int) -> Diagnosis:
    return Diagnosis(
        DevicePart.CAMERA, Severity.WARNING if advice else Severity.OK, words, advice, values=values
    )
