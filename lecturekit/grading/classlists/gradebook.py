"""One column to fill in the instructor's own file, whichever platform it is from."""

from collections.abc import Mapping
from dataclasses import dataclass

from lecturekit.grading.classlists.roster import Person
from lecturekit.grading.classlists.spreadsheets import Table, as_number


@dataclass
class Gradebook:
    table: Table
    people: list[Person]
    column: int
    title: str
    maximum: float | None  # if the file states one

    def filled(self, scores: Mapping[Person, float], points: float) -> bytes:
        """The file, with scores out of `points` scaled to its maximum."""
        scale = (self.maximum or points) / points
        for one, score in scores.items():
            self.table.put(one.row, self.column, round(score * scale, 2))
        return self.table.content()


def maximum(text: str) -> float:
    if not (value := as_number(text)):
        raise ValueError(f"the maximum {text!r} must be a plain number above 0, such as 10.")
    return value
