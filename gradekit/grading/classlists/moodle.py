"""Moodle's grading worksheet: one assignment, with headers in the instructor's language."""

import re
from dataclasses import replace

from gradekit.grading.classlists.gradebook import Gradebook, grade_in, maximum
from gradekit.grading.classlists.roster import Person, person
from gradekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, key

PARTICIPANT = re.compile(r"[^\W\d][^\d@,;\t|]*?(\d+)")  # Moodle's identifier, in any language
NO = {"no", "nein", "non", "não", "nee", "nej", "nei", "ei", "nie", "ne", "нет", "いいえ", "否"}
DRAFT = re.compile(r"(draft|entwurf|brouillon|borrador|bozza|rascunho|concept) \(", re.IGNORECASE)
LATE = re.compile(
    r"\b(late|später|spät|verspätet|retard|después|retraso|tarde|ritardo|atras[oa]\w*|laat)\b", re.I
)
IS_A_DRAFT = "Moodle lists this as a draft, which was not submitted."
NO_DATES = "The worksheet lacks `Last modified (grade)`, so Moodle will refuse upload.csv."
ADVICE = "Moodle skips a grade that has changed since this worksheet was downloaded."
FOREIGN_DATES = (
    "Moodle reads only English dates, so it would skip every student who already has a grade or "
    "feedback. Grade with a fresh worksheet, and in the upload form tick “Allow updating records "
    "that have been modified more recently in Moodle than in the spreadsheet”."
)
LOCKED = "locked in Moodle"


def is_header(rows: list[Row], at: int) -> bool:
    return _identifiers(rows, at) is not None


def read(table: Table, at: int, title: str | None) -> Gradebook:
    header, ids = table.rows[at], _identifiers(table.rows, at) or 0
    keys = [*map(key, header)]
    rows = _students(table.rows, at, ids)
    column, most = _grade_columns(header, [*rows.values()], ids, title)
    points = _one_maximum(header[most], [cell(row, most) for row in rows.values()])
    teams, locks, dates = _other_columns(header, column, most)
    people = [
        replace(
            _participant(header, row, ids),
            row=i,
            team="".join(cell(row, j) for j in teams),
            grade=grade_in(row, column),
            closed=LOCKED if any(key(cell(row, j)) in NO for j in locks) else "",
            concern=IS_A_DRAFT if any(map(DRAFT.match, row)) else "",
            late=_lateness(row[ids + 2 : column]),
        )
        for i, row in rows.items()
    ]
    is_named = title or keys[column] == "grade" or any(keys[column] in keys[j] for j in dates)
    if not is_named and any(one.grade for one in people):
        raise ValueError(f"{header[column]!r} is not empty. Say with --column which to fill.")
    # Never the comments: a blank cell would erase one.
    names = [j for j, text in enumerate(keys) if text == "fullname"]
    sent = [ids, *names, column, *dates]
    head: list[list[str | float]] = [[header[j] for j in sent]]
    advice = ADVICE if "lastmodifiedgrade" in keys else FOREIGN_DATES
    notes = [advice if dates else NO_DATES]
    return Gradebook(table, people, column, header[column], points, sent, head, notes)


def _students(rows: list[Row], header: int, ids: int) -> dict[int, Row]:
    """Return the rows with a participant's identifier, by their position."""
    body = [*enumerate(rows)][header + 1 :]
    found = {i: row for i, row in body if PARTICIPANT.fullmatch(cell(row, ids))}
    if not found:
        raise ValueError("it has no students.")
    return found


def _one_maximum(title: str, cells: list[str]) -> float:
    maxima = {maximum(text) for text in cells if text}
    if len(maxima) != 1:
        raise ValueError(f"the column {title!r} must hold one maximum for everybody.")
    return maxima.pop()


def _other_columns(header: Row, column: int, most: int) -> list[list[int]]:
    """Find the columns of the team, of the lock and of the grade's date, each in a list."""
    keys = [*map(key, header)]
    if "maximumgrade" in keys:
        titles = "group", "gradecanbechanged", "lastmodifiedgrade"
        return [[j for j, text in enumerate(keys) if text == title] for title in titles]
    # In every language, the columns stand in the same order.
    dates = [j for j in range(most, len(header)) if re.search("[(（]", header[j])]
    return [[column - 1], [most + 1, most + 2], dates[-1:]]


def _lateness(cells: Row) -> str:
    """Return how late the work was, which the status gives after a dash.

    >>> _lateness(["Submitted for grading - 2 days 3 hours late - Graded - "])
    '2 days 3 hours late'
    """
    parts = (part.strip(" -") for text in cells for part in text.split(" - ")[1:])
    return next((part for part in parts if LATE.search(part) and re.search(r"\d", part)), "")


def _participant(header: Row, row: Row, ids: int) -> Person:
    keys, one, beside = [*map(key, header)], person(header, row), cell(row, ids + 1)
    localized = "fullname" not in keys and keys[ids] != "identifier"
    name = beside if localized and as_number(beside) is None else one.name
    handles = (*one.handles, *(text for text in row if re.fullmatch(r"\S+@\S+", text)))
    return Person(name or row[ids], handles, "Moodle", PARTICIPANT.sub(r"\1", row[ids]))


def _grade_columns(header: Row, rows: list[Row], ids: int, title: str | None) -> tuple[int, int]:
    """Find the columns of the grades and of their maximum."""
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
    if column in (ids, most) or (title and "grade" in keys and key(title) != "grade"):
        raise ValueError(f"Moodle reads no grades from the column {title!r}.")
    return most - 1 if column is None else column, most


def _identifiers(rows: list[Row], at: int) -> int | None:
    """Find the column of Moodle's identifiers, if the row `at` is a worksheet's header."""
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
