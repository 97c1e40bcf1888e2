"""Fill one column of the instructor's own Canvas gradebook or Moodle worksheet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lecturekit.errors import SheetError
from lecturekit.grading.classlists.roster import Person, is_student, person, whole
from lecturekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, find_header, key

ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)  # Canvas's title for one that exists
PARTICIPANT = re.compile(r"[^\W\d][^\d@,;\t|]*?(\d+)")  # Moodle's identifier, in any language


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


def read_gradebook(path: Path, sheet: str, points: float, title: str | None) -> Gradebook:
    """`title` names the column to fill. Without it, the column must be beyond doubt."""
    try:
        if found := find_header(path, lambda rows, i: {"student", "id"} <= {*map(key, rows[i])}):
            return _canvas(*found, sheet, points, title)
        if found := find_header(path, lambda rows, i: _identifiers(rows, i) is not None):
            return _moodle(*found, title)
    except ValueError as error:
        raise SheetError(f"{path}: {error}") from None
    raise SheetError(
        f"{path} is neither a Canvas gradebook, with the columns Student and ID, nor a Moodle "
        "grading worksheet, with identifiers such as `Participant 12`."
    )


def _canvas(table: Table, at: int, sheet: str, points: float, title: str | None) -> Gradebook:
    header = table.rows[at]
    ids, body = [*map(key, header)].index("id"), [*enumerate(table.rows)][at + 1 :]
    people = [
        replace(person(header, row), system="Canvas", id=whole(cell(row, ids)), row=i)
        for i, row in body
        if is_student(header, row) and cell(row, ids)
    ]
    for one in people:
        if not one.id.isdigit():
            raise ValueError(f"row {one.row + 1} has the ID {one.id!r}, which is not Canvas's.")
    if not people:
        raise ValueError("it has no students.")
    above = [(i, row) for i, row in body if i < people[0].row]  # the label may be in any language
    labelled = [i for i, row in body if "pointspossible" in map(key, row)]
    possible = next(iter(labelled + [i for i, row in above if any(map(as_number, row))]), None)
    column = _assignment(header, sheet, title)
    if column is None:  # Canvas makes a new assignment from a title that it does not know
        column, title = max(len(row) for row in table.rows[at:]), title or sheet
        for i, row in body:
            if sum(map(bool, row)) > 1 or i == possible:
                table.put(i, column, points if i == possible else "")
        table.put(at, column, title)
        return Gradebook(table, people, column, title, points)
    stated = "" if possible is None else cell(table.rows[possible], column)
    return Gradebook(table, people, column, header[column], _maximum(stated) if stated else None)


def _assignment(header: Row, sheet: str, title: str | None) -> int | None:
    """The column of this title, or named like the sheet, or the only assignment there is."""
    names = [ASSIGNMENT.sub(r"\1", text) for text in header]
    existing = [j for j, text in enumerate(header) if ASSIGNMENT.fullmatch(text)]
    wanted = key(title or sheet)
    fits = [j for j, text in enumerate(header) if wanted in (key(text), key(names[j]))]
    if not title and not fits:
        keys = [*map(key, header)]
        after = range(keys.index("section") + 1 if "section" in keys else len(keys), len(keys))
        existing = existing or [
            j for j in after if keys[j] and not re.search("score|points|grade", keys[j])
        ]
        topic = key(sheet.lstrip("0123456789")) or wanted
        fits = [j for j in existing if topic in key(names[j])] or existing
    if len(fits) > 1:
        choices = ", ".join(repr(header[j]) for j in fits)
        raise ValueError(f"say with --column which to fill: {choices}, or a new title.")
    return fits[0] if fits else None


def _moodle(table: Table, at: int, title: str | None) -> Gradebook:
    header, ids = table.rows[at], _identifiers(table.rows, at) or 0
    people, rows = [], []
    for i, row in [*enumerate(table.rows)][at + 1 :]:
        if found := PARTICIPANT.fullmatch(cell(row, ids)):
            one, addresses = person(header, row), (text for text in row if "@" in text)
            localized = "fullname" not in map(key, header) and as_number(cell(row, ids + 1)) is None
            name = (
                cell(row, ids + 1) if localized and key(header[ids]) != "identifier" else one.name
            )
            people.append(
                Person(name or found[0], (*one.handles, *addresses), "Moodle", found[1], i)
            )
            rows.append(row)
    if not people:
        raise ValueError("it has no students.")
    keys = [*map(key, header)]
    if title and key(title) not in keys:
        raise ValueError(f"there is no column {title!r}.")
    column = keys.index(key(title or "grade")) if key(title or "grade") in keys else None
    if "maximumgrade" in keys:
        most = keys.index("maximumgrade")
    else:  # in any language, the maximum stands right of the grade and is the same for all
        same = [j for j in range(ids + 2, len(header)) if _is_constant([cell(r, j) for r in rows])]
        if not same or "scale" in keys:
            raise ValueError("it has no column `Maximum Grade`. A scale of words cannot be filled.")
        most = column + 1 if column is not None and column + 1 in same else same[-1]
    column = most - 1 if column is None else column
    maxima = {_maximum(cell(row, most)) for row in rows if cell(row, most)}
    if len(maxima) != 1:
        raise ValueError(f"the column {header[most]!r} must hold one maximum for everybody.")
    return Gradebook(table, people, column, header[column], maxima.pop())


def _identifiers(rows: list[Row], at: int) -> int | None:
    """The column of Moodle's identifiers, if the row `at` is a worksheet's header."""
    keys, below = [*map(key, rows[at])], [row for row in rows[at + 1 : at + 9] if any(row)][:2]
    if "identifier" in keys and len(keys) > 1:
        return keys.index("identifier")
    first = next(j for j, text in enumerate(rows[at]) if text)
    is_header = sum(map(bool, keys)) > 3 and not PARTICIPANT.fullmatch(rows[at][first])
    if is_header and below and all(PARTICIPANT.fullmatch(cell(row, first)) for row in below):
        return first
    return None


def _is_constant(cells: list[str]) -> bool:
    values = set(map(as_number, cells))
    return len(values) == 1 and bool(values.pop())


def _maximum(text: str) -> float:
    if not (value := as_number(text)):
        raise ValueError(f"the maximum {text!r} must be a plain number above 0, such as 10.")
    return value
