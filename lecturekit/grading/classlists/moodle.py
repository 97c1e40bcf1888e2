"""Moodle's grading worksheet: one assignment, with headers in the instructor's language."""

import re
from dataclasses import replace

from lecturekit.grading.classlists.gradebook import Gradebook, is_empty, maximum
from lecturekit.grading.classlists.roster import Person, person
from lecturekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, key

PARTICIPANT = re.compile(r"[^\W\d][^\d@,;\t|]*?(\d+)")  # Moodle's identifier, in any language
NO = {"no", "nein", "non", "não", "nee", "nej", "nei", "ei", "nie", "ne", "нет", "いいえ", "否"}
DRAFT = re.compile(r"(draft|entwurf|brouillon|borrador|bozza|rascunho|concept) \(", re.IGNORECASE)
LATE = re.compile(
    r"\b(late|später|spät|verspätet|retard|después|retraso|tarde|ritardo|atras[oa]\w*|laat)\b", re.I
)
IS_A_DRAFT = "Moodle lists this as a draft, which was not submitted."
NO_DATES = "The worksheet lacks `Last modified (grade)`, so Moodle will refuse upload.csv."
ADVICE = "Moodle skips a grade that has changed since this worksheet was downloaded."


def is_header(rows: list[Row], at: int) -> bool:
    return _identifiers(rows, at) is not None


def read(table: Table, at: int, title: str | None) -> Gradebook:
    header, ids = table.rows[at], _identifiers(table.rows, at) or 0
    keys = [*map(key, header)]
    body = [*enumerate(table.rows)][at + 1 :]
    rows = {i: row for i, row in body if PARTICIPANT.fullmatch(cell(row, ids))}
    if not rows:
        raise ValueError("it has no students.")
    column, most = _grade_columns(header, [*rows.values()], ids, title)
    maxima = {maximum(cell(row, most)) for row in rows.values() if cell(row, most)}
    if len(maxima) != 1:
        raise ValueError(f"the column {header[most]!r} must hold one maximum for everybody.")
    if "maximumgrade" in keys:
        teams, locks, dates = (
            [j for j, text in enumerate(keys) if text == wanted]
            for wanted in ("group", "gradecanbechanged", "lastmodifiedgrade")
        )
    else:  # in any language, the columns stand in one order
        teams, locks = [column - 1], [most + 1, most + 2]
        dates = [j for j in range(most, len(header)) if re.search("[(（]", header[j])][-1:]
    people = [
        replace(
            _participant(header, row, ids),
            row=i,
            team="".join(cell(row, j) for j in teams),
            closed="locked in Moodle" if any(key(cell(row, j)) in NO for j in locks) else "",
            concern=IS_A_DRAFT if any(map(DRAFT.match, row)) else "",
            late=_lateness(row[ids + 2 : column]),
        )
        for i, row in rows.items()
    ]
    is_named = title or keys[column] == "grade" or any(keys[column] in keys[j] for j in dates)
    if not is_named and not is_empty(table, people, column):
        raise ValueError(f"{header[column]!r} is not empty. Say with --column which to fill.")
    # Never the comments: a blank cell would erase one.
    names = [j for j, text in enumerate(keys) if text == "fullname"]
    sent = [ids, *names, column, *dates]
    head: list[list[str | float]] = [[header[j] for j in sent]]
    notes = [ADVICE if dates else NO_DATES]
    return Gradebook(table, people, column, header[column], maxima.pop(), sent, head, notes)


def _lateness(cells: Row) -> str:
    """The status has it after a dash.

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
    """Where the grades go, and where their maximum stands."""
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
