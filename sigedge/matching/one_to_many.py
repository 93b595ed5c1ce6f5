"""Rank people against a signature, looking further and turning it only while there is doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.query import Query
from sigedge.matching import turning
from sigedge.matching.assessment import Assessment, assess, charge
from sigedge.matching.case import Case
from sigedge.matching.comparison import compare
from sigedge.matching.decision import LEAST_LEAD, is_convincing, is_same_design
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances

FIRST_LOOK = 5  # cases
WIDE_LOOK = 24
CLOSE_RIVALS = 3
MOST_TURNS = 6  # that the compass suggests, and as many others
CLEAR_LEAD = 0.2  # in the outlines' cosine; a case so far behind a convincing one is not compared
_BACKGROUND_WEIGHT = 0.75
_USUAL_BACKGROUND = -4.0  # stands in for the runners-up of a nearly empty case base


class Cases(Protocol):
    def nearest(self, outline: Floats, most: int) -> list[tuple[str, Case]]:
        """The cases whose outlines are nearest, each with its person."""

    def agreement(self, compasses: Floats) -> Floats:
        """For each compass, its greatest cosine with any specimen's."""


@dataclass(frozen=True)
class Ranking:
    scores: dict[str, float]  # by person, best first
    leader: Assessment
    lead: float


@dataclass
class _Contender:
    person: str
    case: Case
    turn: int
    resemblance: float  # to the nearest specimen, until all have been assessed
    assessment: Assessment | None = None


class Search:
    def __init__(self, query: Query, cases: Cases) -> None:
        self._query, self._cases = query, cases
        self._contenders: dict[tuple[str, bool, int], _Contender] = {}

    def quick(self) -> Ranking | None:
        """The nearest few, as the signature lies. None where nobody is enrolled."""
        if not (nearest := self._cases.nearest(self._query.at(0)["outline"], FIRST_LOOK)):
            return None
        if ranking := self._at_a_glance(nearest):
            return ranking
        self._add(0, nearest)
        return self._ranking(assessing=1)

    def thorough(self) -> Ranking | None:
        if not (ranking := self.quick()):
            return None
        further = self._further_looks()
        while not is_convincing(ranking.leader) and (next_ranking := next(further, None)):
            ranking = next_ranking
        return ranking

    def _at_a_glance(self, nearest: list[tuple[str, Case]]) -> Ranking | None:
        """Where the nearest case is convincing, those far behind it are ranked by their outlines alone."""
        outline = self._query.at(0)["outline"]
        cosines = [float((case.specimens["outline"] @ outline).max()) for _, case in nearest]
        person, case = nearest[0]
        self._contenders[person, case.held, 0] = leader = _Contender(person, case, 0, 0)
        if not is_convincing(self._assessed(leader)):
            return None
        slope, offset = fitted().by_outline
        distant = {
            i: slope * cosine + offset for i, cosine in enumerate(cosines) if cosine < cosines[0] - CLEAR_LEAD
        }
        self._add(0, [each for i, each in enumerate(nearest) if i not in distant])
        guessed = [_Contender(*nearest[i], 0, guess) for i, guess in distant.items()]
        ranking = self._ranking(assessing=1, guessed=guessed)
        return ranking if is_convincing(ranking.leader) and ranking.lead >= LEAST_LEAD else None

    def _further_looks(self) -> Iterator[Ranking]:
        yield (ranking := self._look(0, WIDE_LOOK))
        if not is_same_design(ranking.leader):
            agreement = self._cases.agreement(self._query.compasses)
            likely = turning.likely_turns(agreement, MOST_TURNS)
            for turn in [*likely, *turning.other_turns(agreement, likely, MOST_TURNS)]:
                yield (ranking := self._look(turn, FIRST_LOOK))
                if is_same_design(ranking.leader):
                    break
        leader = self._ranking(assessing=CLOSE_RIVALS).leader
        if abs(leader.tilt) >= turning.LEAST_TILT:
            turn = leader.turn + leader.tilt
            self._add(turn, [(rival.person, rival.case) for rival in self._best_of_each()[:CLOSE_RIVALS]])
        yield self._ranking(assessing=CLOSE_RIVALS)

    def _look(self, turn: int, most: int) -> Ranking:
        self._add(turn, self._cases.nearest(self._query.at(turn)["outline"], most))
        return self._ranking(assessing=1)

    def _add(self, turn: int, cases: list[tuple[str, Case]]) -> None:
        cases = [
            (person, case) for person, case in cases if (person, case.held, turn) not in self._contenders
        ]
        if not cases:
            return
        features = self._query.at(turn)
        nearest = np.stack(
            [
                case.specimens[(case.specimens["outline"] @ features["outline"]).argmax(), ...]
                for _, case in cases
            ]
        )
        steadiness = np.array([case.steadiness[0] for _, case in cases])
        found = resemblances(features, nearest, compare(features, nearest), steadiness)
        found -= charge(turn) + self._query.charge
        for (person, case), resemblance in zip(cases, found.tolist(), strict=True):
            self._contenders[person, case.held, turn] = _Contender(person, case, turn, resemblance)

    def _best_of_each(self, guessed: Sequence[_Contender] = ()) -> list[_Contender]:
        best: dict[str, _Contender] = {}
        for contender in sorted(
            [*self._contenders.values(), *guessed], key=lambda contender: -contender.resemblance
        ):
            best.setdefault(contender.person, contender)
        return list(best.values())

    def _ranking(self, assessing: int, guessed: Sequence[_Contender] = ()) -> Ranking:
        for contender in self._best_of_each()[:assessing]:
            self._assessed(contender)
        ranked = self._best_of_each(guessed)
        leader = self._assessed(ranked[0])
        # A plain or common signature resembles everybody a little, so the next three set the zero.
        # Having had to turn it also makes a stranger likelier.
        behind = [*(rival.resemblance for rival in ranked[1:]), *[_USUAL_BACKGROUND] * 3][:3]
        zero = _BACKGROUND_WEIGHT * float(np.mean(behind)) + charge(leader.turn)
        scores = {contender.person: contender.resemblance - zero for contender in ranked}
        return Ranking(scores, leader, ranked[0].resemblance - behind[0])

    def _assessed(self, contender: _Contender) -> Assessment:
        if not contender.assessment:
            contender.assessment = assess(self._query, contender.turn, contender.case)
            contender.resemblance = contender.assessment.resemblance
        return contender.assessment
