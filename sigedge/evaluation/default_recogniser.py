"""The product's own matcher, reached as any caller reaches it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from sigedge.casebase import CaseBase
from sigedge.errors import NoSignatureError
from sigedge.evaluation.dataset import Picture, Signatures
from sigedge.evaluation.trial import Check, Ranking
from sigedge.progress import Progress
from sigedge.results import Decision, Identification

DEFAULT = "default"


def ranking_of(found: Identification) -> Ranking:
    scores = {candidate.person_id: candidate.score for candidate in found.candidates}
    return Ranking(scores, found.candidates[0].person_id if found.decision == Decision.MATCH else None)


class DefaultRecogniser:
    """Only `match` accepts. Writers are enrolled under numbers, as a folder's name need not be a valid ID."""

    def __init__(self, base: CaseBase, training: Mapping[str, Signatures], progress: Progress) -> None:
        self._base = base
        self._ids: dict[str, str] = {}
        for number, writer in enumerate(progress(list(training), f"{DEFAULT}: enrolling")):
            with suppress(NoSignatureError):
                base.enrol(str(number), [picture.load() for picture in training[writer].genuine])
                self._ids[writer] = str(number)
        self._writers = {person_id: writer for writer, person_id in self._ids.items()}

    def rank(self, picture: Picture) -> Ranking:
        scores, named = ranking_of(self._base.identify(picture.load()))
        by_writer = {self._writers[person_id]: score for person_id, score in scores.items()}
        return Ranking(by_writer, named and self._writers[named])

    def check(self, person: str, picture: Picture) -> Check:
        if person not in self._ids:
            return Check()
        checked = self._base.verify(self._ids[person], picture.load())
        return Check() if checked.score is None else Check(checked.score, checked.decision == Decision.MATCH)

    def dendrogram(self) -> None:
        """It does not cluster."""


@contextmanager
def default_recogniser(training: Mapping[str, Signatures], progress: Progress) -> Iterator[DefaultRecogniser]:
    """On a throwaway case base; the device's own is not touched."""
    with TemporaryDirectory(prefix="sigedge-evaluation-") as home, CaseBase(home) as base:
        yield DefaultRecogniser(base, training, progress)
