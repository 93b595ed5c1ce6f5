"""Test a method on the signatures that a split holds back."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

from sigedge.errors import InvalidInputError
from sigedge.evaluation.dataset import Split
from sigedge.evaluation.methods.catalogue import method_named
from sigedge.evaluation.recognisers import (
    DEFAULT,
    DefaultRecogniser,
    FeatureCache,
    PaperRecogniser,
    default_recogniser,
)
from sigedge.evaluation.trial import Claim, Impostors, Trial, TrialQuery
from sigedge.progress import Progress, silently


def needs_forgeries(method: str) -> bool:
    return method != DEFAULT and method_named(method).needs_forgeries


def try_on_split(method: str, split: Split, cache: FeatureCache, progress: Progress = silently) -> Trial:
    """Every method meets the same test forgeries, whether or not it learns from the others."""
    training = split.training
    if needs_forgeries(method):
        training = {writer: signatures for writer, signatures in training.items() if signatures.forged}
        if not any(split.test[writer].genuine for writer in training):
            raise InvalidInputError(f"{method} needs a writer with queries and at least two forgeries")
    has_forgeries = any(signatures.forged for signatures in split.test.values())
    trial = Trial(
        method,
        {writer: signatures.genuine for writer, signatures in training.items()},
        split.references,
        Impostors.FORGERIES if has_forgeries else Impostors.OTHER_WRITERS,
    )
    start = cache.clock()
    with (
        default_recogniser(training, progress)
        if method == DEFAULT
        else nullcontext(PaperRecogniser(method_named(method), training, cache, progress))
    ) as recogniser:
        for writer in progress(list(training), f"{method}: testing"):
            _test_writer(writer, split, recogniser, trial, cache.clock)
        trial.seconds = cache.clock() - start
        trial.dendrogram = recogniser.dendrogram()
    return trial


def _test_writer(
    writer: str,
    split: Split,
    recogniser: DefaultRecogniser | PaperRecogniser,
    trial: Trial,
    clock: Callable[[], float],
) -> None:
    test = split.test[writer]
    for number, picture in enumerate(test.genuine):
        start = clock()
        ranking = recogniser.rank(picture)
        trial.queries.append(TrialQuery.of(writer, picture, ranking, clock() - start))
        for person in _claimed_people(writer, number, split, trial.impostors):
            trial.claims.append(Claim(person, picture, person == writer, *recogniser.check(person, picture)))
    trial.claims += [
        Claim(writer, picture, False, *recogniser.check(writer, picture)) for picture in test.forged
    ]


def _claimed_people(writer: str, number: int, split: Split, impostors: Impostors) -> Iterator[str]:
    """FAR and FRR are of the same people: those with forgeries, or all, each passing as the next in turn."""
    if impostors == Impostors.OTHER_WRITERS or split.test[writer].forged:
        yield writer
    if impostors == Impostors.OTHER_WRITERS and len(writers := list(split.test)) > 1:
        yield writers[(writers.index(writer) + 1 + number % (len(writers) - 1)) % len(writers)]
