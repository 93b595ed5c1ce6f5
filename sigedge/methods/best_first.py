"""Best-first search over a grid of settings (Saikia et al., section VI, after Kohavi)."""

from collections.abc import Callable, Iterator

Cell = tuple[int, ...]

PATIENCE = 5  # expansions without a gain


def best_first(shape: tuple[int, ...], error_at: Callable[[Cell], float]) -> Cell:
    """The best cell found by starting at the first and always expanding the best not yet expanded."""
    best = (0,) * len(shape)
    errors = {best: error_at(best)}
    frontier = [best]
    stale = 0
    while frontier and stale < PATIENCE:
        cell = min(frontier, key=errors.__getitem__)
        frontier.remove(cell)
        stale += 1
        for neighbour in _neighbours(cell, shape):
            if neighbour not in errors:
                errors[neighbour] = error_at(neighbour)
                frontier.append(neighbour)
                if errors[neighbour] < errors[best]:
                    best, stale = neighbour, 0
    return best


def _neighbours(cell: Cell, shape: tuple[int, ...]) -> Iterator[Cell]:
    for axis, size in enumerate(shape):
        for index in cell[axis] - 1, cell[axis] + 1:
            if 0 <= index < size:
                yield (*cell[:axis], index, *cell[axis + 1 :])
