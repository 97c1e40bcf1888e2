"""One column to fill in the instructor's own file, whichever platform it is from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lecturekit.grading.classlists.roster import Person, whole
from lecturekit.grading.classlists.spreadsheets import Table, as_number, cell, for_excel, number

BLANK = ("", "-")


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
        """Scores out of `points` as the gradebook counts them, for the cells that may change."""
        scale = (self.maximum or points) / points
        scored = (one for one in self.people if one in scores and not one.closed)
        return {one: round(scores[one] * scale, 2) for one in scored}

    def changes(self, scores: Mapping[Person, float]) -> list[Change]:
        """What these scores would replace."""
        held = {one: cell(self.table.rows[one.row], self.column) for one in scores}
        return [
            Change(f"{one.name} ({one.id})", old, number(scores[one]))
            for one, old in held.items()
            if old not in BLANK and as_number(old) != scores[one]
        ]

    def filled(self, scores: Mapping[Person, float]) -> bytes:
        for one, score in scores.items():
            self.table.put(one.row, self.column, score)
        return self.table.content()

    def upload(self, scores: Mapping[Person, float]) -> bytes:
        """Only the scored rows and the `sent` columns, since an import posts all that it finds."""
        rows = [*self.head]
        for one, score in scores.items():
            row = self.table.rows[one.row]
            rows.append([score if j == self.column else whole(cell(row, j)) for j in self.sent])
        return for_excel(rows).encode()


def is_empty(table: Table, people: Iterable[Person], column: int) -> bool:
    return all(cell(table.rows[one.row], column) in BLANK for one in people)


def maximum(text: str) -> float:
    if not (value := as_number(text)):
        raise ValueError(f"the maximum {text!r} must be a plain number above 0, such as 10.")
    return value
