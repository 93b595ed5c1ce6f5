"""Invent the plan of a signature, in one of three manners: joined-up, lettered or flourished."""

import numpy as np

from sigedge.synthetic.movement import Plan, grip

Move = tuple[complex, float, bool]  # where the pen aims, the bend on the way, and whether it writes

# Joined-up letters, one unit high, as (x, y, bend). Writers share them, as real ones share an alphabet.
_LETTERS = (
    ((0.5, 1, 0.7), (0.6, 0, 0.7)),  # a spike
    ((0.7, 0.9, 1.6), (0.4, 0, 2.6)),  # a small loop
    ((0.9, 2.4, 1.3), (0.5, 0, 1.6)),  # a tall loop
    ((0.4, 1, -0.3), (0.4, 0, 0), (1, 0.9, -1.3), (1.1, 0, -0.3)),  # an arch
    ((0.4, 1, -0.9), (0.5, 0, -0.5), (1, 1, -0.9), (1.1, 0, -0.4), (1.6, 1, -0.9), (1.7, 0, 0)),  # arches
    ((1, 0.9, -1), (0.3, 0, 2.4), (1, 0.9, 1.2), (1.1, 0, 0.8)),  # a bowl
    ((0.9, 1, -0.8), (0.4, 0, 2.4), (0.8, 1, 2.4), (1.3, 0.8, 1.2)),  # a ring
    ((1, 0.9, -1), (0.3, 0, 2.4), (1.2, 2.3, 0.8), (1.2, 0, 0.6)),  # a bowl with a stem
    ((0.9, 0.9, -1), (0.3, 0.1, 2.4), (1, 0.9, 1), (0.5, -1.6, -0.7), (0.7, -0.2, -2.2)),  # with a tail
    ((0.4, 1, 0.4), (0.5, 0, 1), (1, 1, 1), (0.6, -1.5, -0.7), (0.9, -0.1, -2)),  # a cup with a tail
    ((0.8, 2.3, 1.2), (0.4, 0, 0.8), (1.1, 0.9, -1.4), (1.2, 0, 0)),  # a tall loop and an arch
    ((0.6, 1.1, 0.5), (0.8, 0.1, -1.4), (0.3, 0.1, -1.2)),  # a sail
    ((0.4, 1.1, 0.3), (0.9, 0.9, 0.9), (1, 0, 0.8)),  # a shoulder
    ((0.6, 0.4, 0.8), (1, 0, 0.6)),  # a ripple
)


def invent_plan(rng: np.random.Generator) -> tuple[Plan, float]:
    """A signature that nobody has, about one unit to a small letter, and how freely such a one is written.

    Separate letters are formed under the eye, by the writer and an imitator alike; a flourish is thrown.
    """
    manner, freedom = ((_joined_up, 1), (_lettered, 0.55), (_flourished, 1.15))[
        rng.choice(3, p=[0.4, 0.25, 0.35])
    ]
    moves = manner(rng)
    aims, bends, writes = (
        np.array(column) for column in zip(*moves, (moves[-1][0] + 0.5, 0, False), strict=True)
    )
    overlaps = rng.uniform(0.2, 0.36) * rng.lognormal(0, 0.2, len(aims))
    steps = np.diff(aims, prepend=0)
    return Plan(
        steps, bends, np.where(writes, grip(rng, steps), -1), overlaps, rng.uniform(0.4, 1.4)
    ), freedom


def _joined_up(rng: np.random.Generator) -> list[Move]:
    moves: list[Move] = []
    left = 0.0
    for _ in range(rng.integers(1, 4)):
        width = rng.uniform(1.5, 3.5)
        moves += _figure(rng, left - 0.4j, width, rng.uniform(2.2, 5), int(rng.integers(3, 7)))
        moves += _word(rng, left + 0.8 * width, int(rng.integers(0, 8)))
        left = max(aim.real for aim, _, _ in moves) + rng.uniform(0, 1.5)
    for _ in range(rng.integers(0, 3)):  # dots and crossbars
        start = complex(rng.uniform(0, left), rng.uniform(1.3, 2.2))
        moves += [
            (start, 0, False),
            (start + rng.exponential(1.2) + rng.normal(0, 0.2) * 1j, rng.normal(0, 0.4), True),
        ]
    if rng.random() < 0.4:
        moves += _sweeps(rng, left / 2 - 0.5j, left / 2, 1, int(rng.integers(1, 4)))
    slant, stretch = rng.normal(0.2, 0.35), rng.lognormal(0, 0.25)
    return [(complex(stretch * aim.real + slant * aim.imag, aim.imag), *rest) for aim, *rest in moves]  # type: ignore[misc]


def _lettered(rng: np.random.Generator) -> list[Move]:
    moves: list[Move] = []
    left, has_head_line = 0.0, rng.random() < 0.6
    for _ in range(rng.integers(2, 4)):
        start = left
        for _ in range(rng.integers(2, 5)):
            width = rng.uniform(1, 1.8)
            alphabet = np.random.default_rng(rng.integers(60))
            letter = _figure(alphabet, left, width, 2, int(alphabet.integers(2, 5)))
            moves += [
                (aim + complex(*rng.normal(0, 0.12, 2)), bend + rng.normal(0, 0.3), on)
                for aim, bend, on in letter
            ]
            left += width
            if rng.random() < 0.6:
                moves += [(left + 2j, 0, False), (left + rng.normal(0, 0.15), rng.normal(0, 0.2), True)]
            if rng.random() < 0.3:
                moves += _figure(rng, left - width + rng.choice([2j, -1j]), width, 1, 2)
            left += rng.uniform(0.2, 0.7)
        if has_head_line:
            moves += [(start + 2j, 0, False), (left + rng.normal(2, 0.15) * 1j, rng.normal(0, 0.1), True)]
        left += rng.uniform(0.5, 1.5)
    return moves


def _flourished(rng: np.random.Generator) -> list[Move]:
    reach = rng.uniform(3, 8)
    moves = _sweeps(
        rng, complex(*rng.normal(0, 1, 2)), reach, reach * rng.uniform(0.3, 0.9), int(rng.integers(2, 6))
    )
    for _ in range(rng.integers(1, 3)):
        corner = complex(rng.normal(-1.5, 1.5), rng.normal(-0.5, 1))
        if rng.random() < 0.6:
            moves += _word(rng, corner, int(rng.integers(1, 5)))
        else:
            moves += _figure(rng, corner, rng.uniform(2, 5), rng.uniform(2, 5), int(rng.integers(2, 8)))
    if rng.random() < 0.6:
        moves += _sweeps(
            rng, -1j, reach * rng.uniform(0.2, 1), reach * rng.uniform(0.2, 1), int(rng.integers(1, 4))
        )
    turn = np.exp(1j * rng.normal(0.15, 0.25))
    return [(aim * turn, bend, writes) for aim, bend, writes in moves]


def _word(rng: np.random.Generator, start: complex, letters: int) -> list[Move]:
    moves: list[Move] = [(start, 0, bool(rng.random() < 0.5))]
    haste = rng.uniform(0, 0.12)  # letters flatten towards the end of a word
    for place in range(letters):
        size = rng.lognormal(0, 0.15) * (1 - haste) ** place
        for index, (x, y, bend) in enumerate(_LETTERS[rng.integers(len(_LETTERS))]):
            aim = start + complex(x, y * size) + complex(*rng.normal(0, 0.1, 2))
            moves.append((aim, bend + rng.normal(0, 0.4), index > 0 or rng.random() < 0.8))
        start = complex(moves[-1][0].real + rng.uniform(0, 0.4), start.imag)
    return [*moves, (start + rng.exponential(1) + 0.4j, rng.normal(0.5, 0.5), letters > 0)]


def _figure(rng: np.random.Generator, corner: complex, width: float, height: float, count: int) -> list[Move]:
    """Lines and curves up and down a box, like a capital letter."""
    heights = (np.arange(count + 1) + rng.integers(2)) % 2 * 0.6 + rng.uniform(0, 0.4, count + 1)
    aims = corner + rng.uniform(0, width, count + 1) + 1j * height * heights
    bends = rng.normal(0, 1, count + 1) * rng.choice([0.3, 2], count + 1)
    return [(aims[i], bends[i], i > 0 and (i == 1 or rng.random() < 0.85)) for i in range(count + 1)]


def _sweeps(rng: np.random.Generator, centre: complex, reach: float, rise: float, count: int) -> list[Move]:
    """Long strokes to and fro: ovals where they bend, underlines where they do not."""
    side, curl = rng.choice([-1, 1]), rng.choice([-1, 1]) * min(3.2, 5 * rise / reach)
    moves: list[Move] = []
    for index in range(count + 1):
        aim = centre + complex(
            side * (-1) ** index * reach * rng.uniform(0.4, 1.1), rng.normal(0, 0.45 * rise)
        )
        moves.append(
            (aim, curl * rng.choice([1, 0.15, -0.4], p=[0.55, 0.3, 0.15]) * rng.uniform(0.7, 1.1), index > 0)
        )
    return moves
