"""One column to fill in the instructor's own file, whichever platform it is from."""

from collections.abc import Mapping
from dataclasses import dataclass

from gradekit.grading.classlists.roster import Person, whole
from gradekit.grading.classlists.spreadsheets import (
    Row,
    Table,
    as_number,
    cell,
    for_excel,
    number,
)


@dataclass(frozen=True)
class Change:
    name: str
    old: str
    new: str


@dataclass
class Gradebook:
    table: Table
    people: list[Person]
    column: int
    title: str
    maximum: float | None  # if the file states one
    sent: list[int]  # the columns that go back to the platform
    head: list[list[str | float]]  # and the rows above the students there
    notes: list[str]  # for whoever uploads it

    def scaled(self, scores: Mapping[Person, float], points: float) -> dict[Person, float]:
        """Scale scores out of `points` to the column's maximum, and skip the closed cells."""
        scale = (self.maximum or points) / points
        scored = (one for one in self.people if one in scores and not one.closed)
        return {one: round(scores[one] * scale, 2) for one in scored}

    def changes(self, scores: Mapping[Person, float]) -> list[Change]:
        """List the grades that these scores would replace."""
        return [
            Change(f"{one.name} ({one.id})", one.grade, number(score))
            for one, score in scores.items()
            if one.grade and as_number(one.grade) != score
        ]

    def filled(self, scores: Mapping[Person, float]) -> bytes:
        for one, score in scores.items():
            self.table.put(one.row, self.column, score)
        return self.table.content()

    def upload(self, scores: Mapping[Person, float]) -> bytes:
        """Write only the scored rows and the `sent` columns, since an import posts every cell."""
        rows = [*self.head]
        for one, score in scores.items():
            row = self.table.rows[one.row]
            rows.append([score if j == self.column else whole(cell(row, j)) for j in self.sent])
        # Canvas would take a byte-order mark for a part of the first column's title.
        return for_excel(rows).removeprefix("\ufeff").encode()


def grade_in(row: Row, column: int) -> str:
    """Return the grade in a cell. A dash stands for none."""
    return "" if cell(row, column) == "-" else cell(row, column)


def maximum(text: str) -> float:
    if not (value := as_number(text)):
        raise ValueError(f"the maximum {text!r} must be a plain number above 0, such as 10.")
    return value
