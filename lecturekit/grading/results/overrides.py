"""Scores and comments that an assistant has typed into overrides.csv, which grading only reads."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from lecturekit.grading.classlists.spreadsheets import (
    Table,
    as_number,
    cell,
    find_header,
    for_excel,
    inert,
    key,
)
from lecturekit.grading.results.grades import TOTAL, Override

COLUMNS = ["student", "question", "score", "comment"]
EMPTY = for_excel([COLUMNS])

Overrides = dict[str, dict[str, Override]]  # by student, and then by question


def read_overrides(
    tables: list[Table], students: Collection[str], points: Mapping[str, float]
) -> Overrides:
    """A row with no question sets the total, and one with no score only adds its comment."""
    overrides: Overrides = defaultdict(dict)
    found = find_header(tables, lambda rows, i: set(COLUMNS) <= {*map(key, rows[i])})
    if not found:
        raise ValueError(f"it needs the columns {', '.join(COLUMNS)}.")
    rows, at = found[0].rows, found[1]
    header = [*map(key, rows[at])]
    last = max(map(header.index, COLUMNS))
    students = {spelling: name for name in students for spelling in (inert(name), name)}
    questions = {"": TOTAL, "total": TOTAL} | {name: name for name in points}
    for line, row in enumerate(rows[at + 1 :], at + 2):
        if not any(row) or row == rows[at] or row[0].startswith("#") and row[0] not in students:
            continue
        student, question, score, comment = (cell(row, header.index(name)) for name in COLUMNS)
        try:
            if found[0].splits_a_number(line - 1, header.index("score")):
                both = ",".join(row[header.index("score") :][:2])
                raise ValueError(
                    f"{both} is ambiguous: one score, or a score and a comment? Write "
                    f"{both.replace(',', '.')}, or put a word into the comment."
                )
            if any(text and not cell(header, j) for j, text in enumerate(row) if j > last):
                raise ValueError("it has too many cells. Put quotes around text with a comma.")
            student = _known("student", student, students)
            question = _known("question", question, questions)
            if question in overrides[student]:
                raise ValueError("an earlier row has the same student and question.")
            most = points.get(question, sum(points.values()))
            overrides[student][question] = Override(_score(score, most), comment)
        except ValueError as error:
            raise ValueError(f"row {line}: {error}") from None
    return overrides


def _known(kind: str, text: str, known: Mapping[str, str]) -> str:
    if text in known:
        return known[text]
    if len(alike := {name for other, name in known.items() if key(other) == key(text)}) == 1:
        return alike.pop()
    guess = "".join(f" Is it {near!r}?" for near in get_close_matches(text, known, 1))
    raise ValueError(f"there is no {kind} {text!r} in grades.csv.{guess}")


def _score(text: str, most: float) -> float | None:
    score = as_number(text)
    if text and (score is None or score > most):
        raise ValueError(f"the score {text!r} must be a number from 0 to {most:g}.")
    return score
