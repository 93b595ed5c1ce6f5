"""A signature to be checked, which may lie at any angle."""

from functools import cached_property

from sigedge.arrays import Floats
from sigedge.features import compass
from sigedge.features.canvas import Canvas, turned
from sigedge.features.extraction import Features, extract, repetition
from sigedge.features.imprint import CentreLine
from sigedge.imaging.ink import Ink


class Query:
    """Most lie upright, so any other turn is measured only when it is asked for."""

    def __init__(self, ink: Ink) -> None:
        self._ink = ink
        self.is_overprinted, self.is_at_head = ink.is_overprinted, ink.is_at_head
        self.charge = 0.0  # in log odds, for having been picked from several pieces of handwriting
        self.is_contradicted = False  # by another page of its file
        self._turns: dict[int, tuple[Canvas, Features]] = {}
        self._measured(0)

    def __getstate__(self) -> dict[str, object]:
        """Without the cached properties, which are large and quick to work out again."""
        return {name: value for name, value in vars(self).items() if not hasattr(Query, name)}

    def at(self, degrees: int) -> Features:
        """The features once it is turned clockwise."""
        return self._measured(degrees)[1]

    def canvas_at(self, degrees: int) -> Canvas:
        return self._measured(degrees)[0]

    def ink_at(self, degrees: int) -> Ink:
        return turned(self._ink, degrees) if degrees else self._ink

    def as_specimen(self) -> Features:
        features = self.at(0).copy()
        features["compass"] = compass.describe(self.canvas_at(0).pixels, compass.UPRIGHT)[0]
        features["repetition"] = repetition(features)
        features["imprint"] = self.line.imprint
        return features

    @cached_property
    def line(self) -> CentreLine:
        return CentreLine(self.canvas_at(0))

    @cached_property
    def compasses(self) -> Floats:
        """One row for each of `compass.ALL_TURNS`."""
        return compass.describe(self.canvas_at(0).pixels, compass.ALL_TURNS)

    def _measured(self, degrees: int) -> tuple[Canvas, Features]:
        if degrees not in self._turns:
            canvas = Canvas.of(self.ink_at(degrees))
            self._turns[degrees] = canvas, extract(canvas)
        return self._turns[degrees]
