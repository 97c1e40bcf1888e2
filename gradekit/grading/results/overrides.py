"""What an assistant has typed into overrides.csv, which grading only reads."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from gradekit.grading.classlists.spreadsheets import (
    Row,
    Table,
    as_number,
    cell,
    escape_formulas,
    find_header,
    for_excel,
    key,
)
from gradekit.grading.results.grades import NO_OVERRIDE, TOTAL, Adjustment, Override

COLUMNS = ["student", "question", "score", "comment"]
ADJUST = "adjust"  # a column that may be left out
EMPTY = for_excel([[*COLUMNS, ADJUST]])
EVERYBODY = ""  # in place of a student, for the rows with `*`
EXCUSED = {"ex", "excused"}
AMOUNT = re.compile(r"'?\s*(?:\+|([-−–]))?\s*([\d.,]+)\s*(%?)")
LIKE_ADJUST = re.compile("adj|penalt|bonus")

Overrides = dict[str, dict[str, Override]]  # by student, and then by question


def read_overrides(
    tables: list[Table], students: Collection[str], points: Mapping[str, float], notices: list[str]
) -> Overrides:
    """Read overrides.csv, by student and question.

    A row with no question is about the total, and one with no number only adds its comment.
    `points` has the most for each question, and for TOTAL unless that is their sum.
    """
    overrides: Overrides = defaultdict(dict)
    found = find_header(tables, lambda rows, i: set(COLUMNS) <= {*map(key, rows[i])})
    if not found:
        raise ValueError(f"it needs the columns {', '.join(COLUMNS)}.")
    (table, at), rows = found, found[0].rows
    header = [*map(key, rows[at])]
    _check_titles(rows[at], notices)
    students = {spelling: name for name in students for spelling in (escape_formulas(name), name)}
    questions = {"": TOTAL, "total": TOTAL} | {name: name for name in points}
    for i, row in [*enumerate(rows)][at + 1 :]:
        if not any(row) or row == rows[at] or row[0].startswith("#") and row[0] not in students:
            continue
        student, question, score, comment = (cell(row, header.index(name)) for name in COLUMNS)
        amount = table.shown(i, header.index(ADJUST)) if ADJUST in header else ""
        try:
            _check_commas(table, i, header)
            student = EVERYBODY if student == "*" else _known("student", student, students)
            question = _known("question", question, questions)
            most = points.get(question, sum(points.values()))
            if key(score) in EXCUSED and (question or student == EVERYBODY):
                raise ValueError("only one student can be excused, and only from a whole sheet.")
            if AMOUNT.fullmatch(comment) and not score:
                notices.append(
                    f"overrides.csv: row {i + 1} has {comment} as its comment, which changes no "
                    f"score. An adjustment goes into the column `{ADJUST}`."
                )
            new = _override(table.shown(i, header.index("score")), comment, amount, most)
            overrides[student][question] = _joined(
                overrides[student].get(question, NO_OVERRIDE), new
            )
        except ValueError as error:
            raise ValueError(f"row {i + 1}: {error}") from None
    return overrides


def _check_titles(titles: Row, notices: list[str]) -> None:
    for title in titles:
        if LIKE_ADJUST.search(key(title)) and key(title) != ADJUST:
            notices.append(f"overrides.csv: the column {title!r} is not read. Head it `{ADJUST}`.")
    if [*map(key, titles)].count(ADJUST) > 1:
        raise ValueError(f"it has two columns `{ADJUST}`. Give each adjustment a row of its own.")


def _check_commas(table: Table, at: int, header: Row) -> None:
    """Refuse a row in which a comma may have cut a number or a comment in two."""
    row, score, last = table.rows[at], header.index("score"), max(map(header.index, COLUMNS))
    if table.splits_a_number(at, score):
        both = ",".join(row[score : score + 2])
        raise ValueError(
            f"{both} is ambiguous: one score, or a score and a comment? Write "
            f"{both.replace(',', '.')}, or put a word into the comment."
        )
    if any(text and not cell(header, j) for j, text in enumerate(row) if j > last):
        fifth = "" if ADJUST in header else f" An adjustment needs a column `{ADJUST}`."
        raise ValueError(f"it has too many cells. Put quotes around text with a comma.{fifth}")


def _known(kind: str, text: str, known: Mapping[str, str]) -> str:
    if text in known:
        return known[text]
    alike = {name for other, name in known.items() if key(other) == key(text) != ""}
    if len(alike) == 1:
        return alike.pop()
    guess = "".join(f" Is it {near!r}?" for near in get_close_matches(text, known, 1))
    raise ValueError(f"there is no {kind} {text!r} in grades.csv.{guess}")


def _override(text: str, comment: str, amount: str, most: float) -> Override:
    """Read one row's cells. If it has an adjustment and no score, the comment is the reason."""
    score, excuses = as_number(text), key(text) in EXCUSED
    if text and not excuses and (score is None or score > most):
        hint = f" A penalty goes into the column `{ADJUST}`." if re.search("^[-−]|%", text) else ""
        raise ValueError(f"the score {text!r} must be a number from 0 to {most:g}.{hint}")
    if not amount:
        return Override(score, comment, excuses=excuses)
    own, reason = (comment, "") if text else ("", comment)
    return Override(score, own, excuses=excuses, adjustments=(_adjustment(amount, reason, most),))


def _adjustment(text: str, reason: str, most: float) -> Adjustment:
    parts = AMOUNT.fullmatch(unicodedata.normalize("NFKC", text))
    size = as_number(parts[2]) if parts else None
    if not parts or size is None:
        raise ValueError(
            f"the adjustment {text!r} must be points or a percentage, such as -1.5, 2 or -10%. "
            "If it is part of the comment, put quotes around that."
        )
    if size > (100 if parts[3] else most):
        raise ValueError(f"the adjustment {text!r} is more than 100% or all {most:g} points.")
    return Adjustment(-size if parts[1] else size, bool(parts[3]), reason)


def _joined(earlier: Override, new: Override) -> Override:
    """Join two rows on one student and question. Refuse a second score or a repeated row."""
    has_two_scores = earlier.score is not None and new.score is not None
    repeats_an_adjustment = any(one in earlier.adjustments for one in new.adjustments)
    if has_two_scores or repeats_an_adjustment or earlier.comment == new.comment != "":
        raise ValueError("an earlier row has the same student and question.")
    return earlier.under(new)
