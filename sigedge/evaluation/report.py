"""One HTML file that needs nothing beside it: no script, no link, every picture inside."""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined

from sigedge.evaluation import charts
from sigedge.evaluation.dataset import Picture
from sigedge.evaluation.mistakes import worst_mistakes
from sigedge.evaluation.summary import HEADINGS, cells, findings, protocols, summarise
from sigedge.evaluation.trial import Trial
from sigedge.imaging.decoding import encode_png, read_grey
from sigedge.private_files import write_private

THUMBNAIL = (240, 140)  # width, height


def write_report(file: Path, subject: str, trials: Sequence[Trial], pictures: bool) -> None:
    """The file is private to its owner, as it shows specimens."""
    templates = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    summaries = [summarise(trial) for trial in trials]
    page = templates.get_template("report.html").render(
        subject=subject,
        headings=HEADINGS.values(),
        rows=[(summary, cells(summary)) for summary in summaries],
        protocols=protocols(summaries),
        findings=findings(summaries),
        sections=[(trial.method, _charts(trial, trials), worst_mistakes(trial)) for trial in trials],
        thumbnail=cache(_thumbnail) if pictures else None,
    )
    write_private(file, page.encode(errors="replace"))  # a file's name can hold bytes that are not text


def _charts(trial: Trial, everyone: Sequence[Trial]) -> list[charts.Chart]:
    curves = [charts.rank_chart(trial, everyone), charts.det_chart(trial, everyone)]
    return [*curves, charts.dendrogram_chart(trial.dendrogram)] if trial.dendrogram else curves


def _thumbnail(picture: Picture) -> str:
    grey = read_grey(picture.load())
    height, width = grey.shape
    scale = min(THUMBNAIL[0] / width, THUMBNAIL[1] / height, 1)
    small = cv2.resize(
        grey, (round(width * scale) or 1, round(height * scale) or 1), interpolation=cv2.INTER_AREA
    )
    return (
        "data:image/png;base64," + base64.b64encode(encode_png(small // 16 * 17)).decode()
    )  # 16 greys pack well
