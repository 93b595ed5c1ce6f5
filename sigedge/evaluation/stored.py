"""The case base's specimens as pictures, and the papers' methods run on them."""

from dataclasses import dataclass
from functools import partial

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.evaluation.dataset import Picture, Signatures
from sigedge.evaluation.paper_recogniser import FeatureCache, PaperRecogniser
from sigedge.imaging.decoding import ImageSource
from sigedge.imaging.ink import read_ink
from sigedge.methods.catalogue import method_named
from sigedge.progress import Progress, silently
from sigedge.results import Candidate, Decision, Identification, Status

MOST_SPECIMENS = 20_000  # a few minutes of extracting features
CANDIDATES = 5


@dataclass(frozen=True, eq=False)
class StoredPicture(Picture):
    number: int  # as `sigedge specimens` lists it
    key: str
    is_held: bool


def specimens_in_use(base: CaseBase) -> dict[str, list[StoredPicture]]:
    """By person, oldest first. An image is read only when it is needed."""
    pictures: dict[str, list[StoredPicture]] = {}
    for person in base.people():
        for number, specimen in enumerate(base.specimens(person.person_id), 1):
            if specimen.status != Status.RETIRED:
                name = f"specimen {number} of {person.person_id}"
                load = partial(base.specimen_image, specimen.key)
                picture = StoredPicture(name, load, number, specimen.key, specimen.status == Status.HELD)
                pictures.setdefault(person.person_id, []).append(picture)
    return pictures


def refuse_too_many(method: str, specimens: dict[str, list[StoredPicture]]) -> None:
    if (count := sum(map(len, specimens.values()))) > MOST_SPECIMENS:
        raise InvalidInputError(
            f"{method} measures every specimen anew, so it takes at most {MOST_SPECIMENS}, not {count}"
        )


class Comparison:
    """Ranks the case base's people by a method of the first paper. Uncalibrated, it only says `review`."""

    def __init__(self, base: CaseBase, method: str, progress: Progress = silently) -> None:
        self._base, self._method = base, method_named(method)
        if self._method.verifies:
            raise InvalidInputError(f"{method} verifies and cannot identify; try it with `sigedge evaluate`")
        specimens = specimens_in_use(base)
        refuse_too_many(method, specimens)
        training = {person: Signatures(pictures) for person, pictures in specimens.items()}
        self._recogniser = (
            PaperRecogniser(self._method, training, FeatureCache(), progress) if training else None
        )

    def identify(self, image: ImageSource) -> Identification:
        if not self._recogniser:
            return self._base.identify(image)
        try:
            features = self._method.describe(read_ink(image))
        except NoSignatureError as advice:
            return Identification(Decision.RETRY, str(advice))
        best = list(self._recogniser.rank_features(features).scores.items())[:CANDIDATES]
        people = [(self._base.person(person_id), score) for person_id, score in best]
        return Identification(
            Decision.REVIEW,
            f"Ranked by {self._method.name}, for comparison. Only the default method decides.",
            tuple(Candidate(person.person_id, person.name, score, person.note) for person, score in people),
        )
