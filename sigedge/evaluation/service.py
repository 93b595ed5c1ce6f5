"""What `sigedge evaluate` can do: try methods on a folder or on the case base, and export the report."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sigedge import exports
from sigedge.casebase import CaseBase
from sigedge.errors import UnreadableImageError
from sigedge.evaluation import report
from sigedge.evaluation.case_base import LeaveOneOut
from sigedge.evaluation.dataset import read_folder, split
from sigedge.evaluation.held_out import try_on_split
from sigedge.evaluation.methods.catalogue import CHIEF_METHODS, method_named
from sigedge.evaluation.recognisers import DEFAULT, FeatureCache
from sigedge.evaluation.trial import Trial
from sigedge.progress import Progress
from sigedge.roles import Permission, Staff
from sigedge.store import events, records
from sigedge.store.registry import Payload


def chosen_methods(names: Sequence[str]) -> list[str]:
    """With `all` spelt out, and each method once. An unknown name is refused."""
    every = [each for name in names for each in ([DEFAULT, *CHIEF_METHODS] if name == "all" else [name])]
    return [name if name == DEFAULT else method_named(name).name for name in dict.fromkeys(every)]


def on_folder(
    folder: Path,
    references: int,
    on_unreadable: Callable[[Path, UnreadableImageError], None],
    progress: Progress,
) -> Callable[[str], Trial]:
    """A function that tries a method, by its name. Every method meets the same signatures."""
    signatures, cache = split(read_folder(folder, on_unreadable), references), FeatureCache()
    return lambda method: try_on_split(method, signatures, cache, progress)


def on_case_base(base: CaseBase, most_people: int, progress: Progress) -> Callable[[str], Trial]:
    return LeaveOneOut(base, most_people, progress).trial


def export_report(
    source: CaseBase | Path, by: Staff, trials: Sequence[Trial], to: exports.Destination, *, pictures: bool
) -> exports.Delivery:
    """`source` is what the trials were run on. A folder's report holds nothing of the case base's."""
    by.require(Permission.EXPORT_EVALUATION)
    if isinstance(source, Path):
        base: CaseBase | Path = Path.home()  # it only says which disk is the device's own
        subject, entries = source.resolve().name, []
    else:
        shown = report.people_shown(trials) if pictures else []
        base, subject, entries = source, "the case base", _entries(source, shown)
    page = report.render(subject, trials, pictures)
    return exports.deliver(base, by, to, exports.Document("Evaluation.html", page, entries, pictures))[0]


def _entries(base: CaseBase, shown: Sequence[str]) -> list[tuple[str, Payload]]:
    with base.reading() as db:
        people = [key for person_id in shown for key in records.keys_of(db, person_id)]
    return [
        ("evaluation", events.EvaluationExported(count=len(shown))),
        *((person, events.ShownInEvaluation()) for person in people),
    ]
