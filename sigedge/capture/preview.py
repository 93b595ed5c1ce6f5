"""What the camera sees, as a small JPEG."""

import cv2

from sigedge.capture.view import View

_VEIL_CELLS = 20  # along the longer side: enough to aim the paper, too few to make out a stroke


def encode_preview(view: View, veiled: bool) -> bytes:
    pixels = view.colour
    if veiled:
        height, width = pixels.shape[:2]
        cell = max(height, width) // _VEIL_CELLS
        cells = (max(1, width // cell), max(1, height // cell))
        pixels = cv2.resize(pixels, cells, interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
