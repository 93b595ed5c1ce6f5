"""Images are the truth: when the extractor changes, measure them again before it takes over."""

from sigedge.features import extraction
from sigedge.progress import Progress
from sigedge.reasoning import memory
from sigedge.store import cache
from sigedge.store.database import Store


def ensure_current_features(store: Store, progress: Progress) -> None:
    """Programs on the old version keep working meanwhile, and an interrupted rebuild resumes."""
    with store.reading() as db:
        statistics = cache.statistics(db)
        if statistics and statistics.version == extraction.VERSION:
            return
        stale = cache.people_without_cases(db, extraction.VERSION)
    for person in progress(stale, "Measuring the specimens again") if stale else ():
        with store.writing() as db:
            memory.build_cases(db, person, {})
    with store.writing() as db:
        for person in cache.people_without_cases(db, extraction.VERSION):  # changed in the meantime
            memory.build_cases(db, person, {})
        cache.keep_only(db, extraction.VERSION)
        memory.learn_fences(db)
