"""The pictures that a form brings: its uploads, or else a capture."""

from collections.abc import Iterator
from typing import NamedTuple

from flask import request

from sigedge import CaseBase, Decision, Identification
from sigedge.capture.client import CaptureClient
from sigedge.capture.source import Picture


class Presented(NamedTuple):
    picture: Picture
    found: Identification


def presented(base: CaseBase, capture: CaptureClient) -> Iterator[Presented]:
    """At least one picture, each with what the case base makes of it."""
    uploads = [upload.read() for upload in request.files.getlist("picture") if upload.filename]
    for picture in uploads or [capture.capture()]:
        found = base.identify(picture)
        if found.decision == Decision.RETRY and not uploads:
            capture.withdraw()
        yield Presented(picture, found)
