"""Where a form is signed."""

from dataclasses import astuple, dataclass

from sigedge.errors import InvalidInputError


@dataclass(frozen=True)
class Area:
    """Its edges, as percentages of the blank's width and height from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def __post_init__(self) -> None:
        if not (0 <= self.left < self.right <= 100 and 0 <= self.top < self.bottom <= 100):
            raise InvalidInputError(
                f"the area {self} must be in percent, 0 to 100, with left before right and top before bottom"
            )

    def __str__(self) -> str:
        return ",".join(f"{edge:g}" for edge in astuple(self))

    @classmethod
    def parse(cls, text: str) -> "Area":
        try:
            left, top, right, bottom = (float(edge.strip().removesuffix("%")) for edge in text.split(","))
        except ValueError as error:
            raise InvalidInputError(
                f"an area is four numbers, LEFT,TOP,RIGHT,BOTTOM, not {text!r}"
            ) from error
        return cls(left, top, right, bottom)

    def overlaps(self, other: "Area") -> bool:
        across = max(self.left, other.left) < min(self.right, other.right)
        return across and max(self.top, other.top) < min(self.bottom, other.bottom)
