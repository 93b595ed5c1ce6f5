"""One HTML file that needs nothing beside it: no script, no link, every picture inside."""

import base64
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined

from sigedge.evaluation import charts
from sigedge.evaluation.dataset import SignatureFile
from sigedge.evaluation.trial import Claim, Trial, TrialQuery
from sigedge.evaluation.wording import answers, cells, findings, identifies, protocols, summarise
from sigedge.imaging.decoding import encode_png, read_grey

THUMBNAIL = (240, 140)  # width, height

SHOWN = 4


def render(subject: str, trials: Sequence[Trial], pictures: bool) -> bytes:
    templates = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    summaries = [summarise(trial) for trial in trials]
    page = templates.get_template("report.html").render(
        subject=subject,
        answers=answers(summaries),
        cells=cells,
        protocols=protocols(summaries),
        findings=findings(summaries),
        sections=[(trial.method, _charts(trial, trials), worst_mistakes(trial)) for trial in trials],
        thumbnail=cache(_thumbnail) if pictures else None,
    )
    return page.encode(errors="replace")  # a file's name can hold bytes that are not text


def people_shown(trials: Sequence[Trial]) -> list[str]:
    """Whose specimens the report's pictures show."""
    mistakes = (each for trial in trials for kind in worst_mistakes(trial).values() for each in kind)
    shown = {picture for mistake in mistakes for _, picture in mistake.pictures}
    return sorted(
        {person for trial in trials for person, own in trial.specimens.items() if not shown.isdisjoint(own)}
    )


def _charts(trial: Trial, everyone: Sequence[Trial]) -> list[charts.Chart]:
    curves = [charts.det_chart(trial, everyone)]
    if identifies(trial.method):
        curves.insert(0, charts.rank_chart(trial, [each for each in everyone if identifies(each.method)]))
    return [*curves, charts.dendrogram_chart(trial.dendrogram)] if trial.dendrogram else curves


def _thumbnail(picture: SignatureFile) -> str:
    grey = read_grey(picture.load())
    height, width = grey.shape
    scale = min(THUMBNAIL[0] / width, THUMBNAIL[1] / height, 1)
    small = cv2.resize(
        grey, (round(width * scale) or 1, round(height * scale) or 1), interpolation=cv2.INTER_AREA
    )
    file = encode_png(small // 16 * 17)  # 16 greys pack well
    return "data:image/png;base64," + base64.b64encode(file).decode()


class Mistake(NamedTuple):
    caption: str
    pictures: list[tuple[str, SignatureFile]]


def worst_mistakes(trial: Trial) -> dict[str, list[Mistake]]:
    queries = trial.queries if identifies(trial.method) else []
    misnamed = sorted((query for query in queries if query.rank > 1), key=lambda query: -query.rank)
    wrong = sorted(
        (claim for claim in trial.claims if claim.accepted != claim.is_genuine), key=lambda c: c.score
    )
    accepted = [claim for claim in reversed(wrong) if claim.accepted]
    refused = [claim for claim in wrong if not claim.accepted]
    return {
        "Signer not first": [_of_query(trial, query) for query in misnamed[:SHOWN]],
        "Wrongly accepted": [_of_claim(trial, claim) for claim in accepted[:SHOWN]],
        "Genuine, but not accepted": [_of_claim(trial, claim) for claim in refused[:SHOWN]],
    }


def _of_query(trial: Trial, query: TrialQuery) -> Mistake:
    pictures = [("Query", query.picture), _specimen(trial, query.signer, query.picture)]
    if query.first is None:
        return Mistake(f"{query.picture.name}: no usable signature", pictures)
    place = f"in place {query.rank}" if query.rank <= len(trial.specimens) else "not a candidate"
    caption = f"{query.picture.name}: taken for {query.first}; the signer is {place}"
    return Mistake(caption, [*pictures, _specimen(trial, query.first, query.picture)])


def _of_claim(trial: Trial, claim: Claim) -> Mistake:
    score = f"score {claim.score:.3g}" if claim.score > float("-inf") else "no score"
    pictures = [("Query", claim.picture), _specimen(trial, claim.person, claim.picture)]
    return Mistake(f"{claim.picture.name} as {claim.person}: {score}", pictures)


def _specimen(trial: Trial, person: str, query: SignatureFile) -> tuple[str, SignatureFile]:
    return f"Specimen of {person}", next(
        picture for picture in trial.specimens[person] if picture is not query
    )
