"""Test a method on the device's own case base: each specimen in turn is the query, and is not enrolled."""

import time

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.evaluation.dataset import Picture, Signatures
from sigedge.evaluation.default_recogniser import DEFAULT, ranking_of
from sigedge.evaluation.findings import Findings
from sigedge.evaluation.paper_recogniser import FeatureCache, PaperRecogniser
from sigedge.evaluation.stored import refuse_too_many, specimens_in_use
from sigedge.evaluation.trial import Claim, Impostors, Query, Ranking, Trial
from sigedge.methods.catalogue import method_named
from sigedge.progress import Progress, silently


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


def _record(trial: Trial, signer: str, picture: Picture, ranking: Ranking, seconds: float) -> None:
    """One query is also two claims: to be its signer, and to be the best placed of the others."""
    trial.queries.append(Query.of(signer, picture, ranking, seconds))
    rivals = [person for person in ranking.scores if person != signer]
    for person in signer, *rivals[:1]:
        score = ranking.scores.get(person, float("-inf"))
        trial.claims.append(Claim(person, picture, person == signer, score, person == ranking.named))
