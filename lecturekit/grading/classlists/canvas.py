"""Canvas's gradebook: a column for each assignment, and a row with the points possible."""

import re
from dataclasses import replace

from lecturekit.grading.classlists.gradebook import Gradebook, maximum
from lecturekit.grading.classlists.roster import is_student, person, whole
from lecturekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, key

ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)  # Canvas's title for one that exists


def is_header(rows: list[Row], at: int) -> bool:
    return {"student", "id"} <= {*map(key, rows[at])}


def read(table: Table, at: int, sheet: str, points: float, title: str | None) -> Gradebook:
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
    return Gradebook(table, people, column, header[column], maximum(stated) if stated else None)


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
