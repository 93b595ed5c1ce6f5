"""Doubts of a chosen band, on the record."""

from dataclasses import replace

from sigedge.checks import service
from sigedge.checks.findings import examine
from sigedge.reasons import Reason
from sigedge.results import Band, Decision


def as_doubt(finding, band):
    return replace(finding, decision=Decision.REVIEW, reason=Reason.NOT_CLOSE_ENOUGH, least_band=Band(band))


def record_doubts(base, image, person_id, *bands):
    """`image` is the person's own. Returns the checks' keys."""
    finding = examine(base, image, person_id)
    return [service.record(base, as_doubt(finding, band)).key for band in bands]
