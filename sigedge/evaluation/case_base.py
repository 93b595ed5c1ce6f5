"""Run any method on the specimens of the device's own case base."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.evaluation.dataset import SignatureFile, Signatures
from sigedge.evaluation.methods.catalogue import method_named
from sigedge.evaluation.recognisers import DEFAULT, FeatureCache, PaperRecogniser, ranking_of
from sigedge.evaluation.trial import Claim, Impostors, RankedPeople, Trial, TrialQuery
from sigedge.imaging.decoding import ImageSource
from sigedge.imaging.ink import read_ink
from sigedge.progress import Progress, silently
from sigedge.reasons import Reason
from sigedge.results import Candidate, Decision, Identification, Status

MOST_SPECIMENS = 20_000  # a few minutes of extracting features
CANDIDATES = 5


@dataclass(frozen=True, eq=False)
class StoredSpecimen(SignatureFile):
    number: int  # as `sigedge specimens` lists it
    key: str
    is_held: bool


def specimens_in_use(base: CaseBase) -> dict[str, list[StoredSpecimen]]:
    """By person, oldest first. An image is read only when it is needed."""
    pictures: dict[str, list[StoredSpecimen]] = {}
    for person in base.people():
        for number, specimen in enumerate(base.specimens(person.person_id), 1):
            if specimen.status != Status.RETIRED:
                name = f"specimen {number} of {person.person_id}"
                load = partial(base.specimen_image, specimen.key)
                picture = StoredSpecimen(name, load, number, specimen.key, specimen.status == Status.HELD)
                pictures.setdefault(person.person_id, []).append(picture)
    return pictures


def refuse_too_many(method: str, specimens: dict[str, list[StoredSpecimen]]) -> None:
    if (count := sum(map(len, specimens.values()))) > MOST_SPECIMENS:
        raise InvalidInputError(
            f"{method} measures every specimen anew, so it takes at most {MOST_SPECIMENS}, not {count}"
        )


class PaperIdentifier:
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
            return Identification(Decision.RETRY, advice.reason_code)
        best = list(self._recogniser.rank_features(features).scores.items())[:CANDIDATES]
        people = [(self._base.person(person_id), score) for person_id, score in best]
        return Identification(
            Decision.REVIEW,
            Reason.COMPARISON_ONLY,
            tuple(Candidate(person.person_id, person.name, score, person.note) for person, score in people),
        )


class Findings:
    """Collects who is easily confused, and whose specimens disagree."""

    def __init__(self, base: CaseBase) -> None:
        self._base = base
        self._confusions: Counter[tuple[str, ...]] = Counter()
        self._strays: dict[str, list[int]] = {}

    def examine(self, person: str, picture: StoredSpecimen, found: Identification) -> None:
        """`found` is what `identify` said of this person's specimen when it was left out."""
        order = [candidate.person_id for candidate in found.candidates]
        is_stray = picture.is_held or found.decision == Decision.NO_MATCH or person not in order
        if is_stray:
            self._strays.setdefault(person, []).append(picture.number)
        rival = next((other for other in order if other != person), None)
        if rival is None or (found.decision == Decision.MATCH and order[0] == person):
            return
        # Somebody comes first for any stray, so then it takes a match to show a likeness.
        is_outranked = rival == order[0] and not is_stray
        if is_outranked or self._base.verify(rival, picture.load()).decision == Decision.MATCH:
            self._confusions[tuple(sorted((person, rival)))] += 1

    def records(self) -> dict[str, list[dict[str, Any]]]:
        """Worst first. A specimen is named by its number, as `sigedge specimens` lists it."""
        strays = sorted(self._strays.items(), key=lambda item: -len(item[1]))
        return {
            "confused": [
                {"people": pair, "specimens": count} for pair, count in self._confusions.most_common()
            ],
            "disagreeing": [{"person_id": person, "specimens": numbers} for person, numbers in strays],
        }


class LeaveOneOut:
    """Everybody stays enrolled, but at most `most_people`, spread evenly over the IDs, are asked for."""

    def __init__(self, base: CaseBase, most_people: int, progress: Progress = silently) -> None:
        self._base, self._progress = base, progress
        self._specimens = specimens_in_use(base)
        testable = [person for person, pictures in self._specimens.items() if len(pictures) > 1]
        if not testable:
            raise InvalidInputError(
                "nobody has two specimens, so none can be left out; enrol more, or name a folder"
            )
        count = min(most_people, len(testable))
        self._asked = [testable[step * len(testable) // count] for step in range(count)]

    def trial(self, method: str) -> Trial:
        trial = Trial(method, self._specimens, None, Impostors.NEAREST_OTHER)
        start = time.perf_counter()
        if method == DEFAULT:
            self._try_default(trial)
        else:
            self._try_in_rounds(trial)
        trial.seconds = time.perf_counter() - start
        return trial

    def _try_default(self, trial: Trial) -> None:
        findings = Findings(self._base)
        for person in self._progress(self._asked, f"{DEFAULT}: testing"):
            for picture in self._specimens[person]:
                start = time.perf_counter()
                found = self._base.identify(picture.load(), leaving_out=picture.key)
                _record(trial, person, picture, ranking_of(found), time.perf_counter() - start)
                findings.examine(person, picture, found)
        trial.findings = findings.records()

    def _try_in_rounds(self, trial: Trial) -> None:
        """Training anew for each query would take hours, so round n leaves out everybody's nth specimen."""
        method, cache = method_named(trial.method), FeatureCache()
        if method.needs_forgeries:
            raise InvalidInputError(f"{method.name} learns from forgeries, and a case base holds none")
        refuse_too_many(method.name, self._specimens)
        rounds = range(max(len(self._specimens[person]) for person in self._asked))
        for number in self._progress(rounds, f"{method.name}: testing"):
            queries = {p: self._specimens[p][number] for p in self._asked if number < len(self._specimens[p])}
            training = {
                person: Signatures([picture for picture in pictures if picture is not queries.get(person)])
                for person, pictures in self._specimens.items()
            }
            recogniser = PaperRecogniser(method, training, cache, silently)
            trial.dendrogram = trial.dendrogram or recogniser.dendrogram()
            for person, picture in queries.items():
                start = cache.clock()
                ranking = recogniser.rank(picture)
                _record(trial, person, picture, ranking, cache.clock() - start)


def _record(trial: Trial, signer: str, picture: SignatureFile, ranking: RankedPeople, seconds: float) -> None:
    """One query is also two claims: to be its signer, and to be the best placed of the others."""
    trial.queries.append(TrialQuery.of(signer, picture, ranking, seconds))
    rivals = [person for person in ranking.scores if person != signer]
    for person in signer, *rivals[:1]:
        score = ranking.scores.get(person, float("-inf"))
        trial.claims.append(Claim(person, picture, person == signer, score, person == ranking.named))
