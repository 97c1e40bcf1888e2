"""Moodle's grading worksheet: one assignment, with headers in the instructor's language."""

import re

from lecturekit.grading.classlists.gradebook import Gradebook, maximum
from lecturekit.grading.classlists.roster import Person, person
from lecturekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, key

PARTICIPANT = re.compile(r"[^\W\d][^\d@,;\t|]*?(\d+)")  # Moodle's identifier, in any language


def is_header(rows: list[Row], at: int) -> bool:
    return _identifiers(rows, at) is not None


def read(table: Table, at: int, title: str | None) -> Gradebook:
    header, ids = table.rows[at], _identifiers(table.rows, at) or 0
    keys, people, rows = [*map(key, header)], [], []
    localized = "fullname" not in keys and keys[ids] != "identifier"
    for i, row in [*enumerate(table.rows)][at + 1 :]:
        if found := PARTICIPANT.fullmatch(cell(row, ids)):
            one, beside = person(header, row), cell(row, ids + 1)
            name = beside if localized and as_number(beside) is None else one.name
            handles = (*one.handles, *(text for text in row if "@" in text))
            people.append(Person(name or found[0], handles, "Moodle", found[1], i))
            rows.append(row)
    if not people:
        raise ValueError("it has no students.")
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
    maxima = {maximum(cell(row, most)) for row in rows if cell(row, most)}
    if len(maxima) != 1:
        raise ValueError(f"the column {header[most]!r} must hold one maximum for everybody.")
    return Gradebook(table, people, column, header[column], maxima.pop())


def _identifiers(rows: list[Row], at: int) -> int | None:
    """The column of Moodle's identifiers, if the row `at` is a worksheet's header."""
    keys, below = [*map(key, rows[at])], [row for row in rows[at + 1 : at + 9] if any(row)][:2]
    if "identifier" in keys and len(keys) > 1:
        return keys.index("identifier")
    first = next(j for j, text in enumerate(rows[at]) if text)
    has_titles = sum(map(bool, keys)) > 3 and not PARTICIPANT.fullmatch(rows[at][first])
    if has_titles and below and all(PARTICIPANT.fullmatch(cell(row, first)) for row in below):
        return first
    return None


def _is_constant(cells: list[str]) -> bool:
    values = set(map(as_number, cells))
    return len(values) == 1 and bool(values.pop())
