"""What an import has to say about one row, person or file."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Remark:
    about: str  # an ID, or a file's place
    words: str
    row: str | None = None  # of the roster
    is_error: bool = False  # pictures are left out

    @property
    def place(self) -> str:
        return f"{self.about} ({self.row})" if self.about and self.row else self.about or self.row or ""

    def __str__(self) -> str:
        return f"{self.place}: {self.words}"
