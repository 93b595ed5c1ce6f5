"""People whom staff should look at, as the default method's decisions show them."""

from collections import Counter
from typing import Any

from sigedge.casebase import CaseBase
from sigedge.evaluation.stored import StoredPicture
from sigedge.results import Decision, Identification


class Findings:
    """Collects who is easily confused, and whose specimens disagree."""

    def __init__(self, base: CaseBase) -> None:
        self._base = base
        self._confusions: Counter[tuple[str, ...]] = Counter()
        self._strays: dict[str, list[int]] = {}

    def examine(self, person: str, picture: StoredPicture, found: Identification) -> None:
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
