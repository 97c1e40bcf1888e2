"""What `term` reads of a run: grades.csv, and further facts about the class in class.json."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gradekit.grading.classlists.matching import IN_A_GROUP
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import (
    as_number,
    as_typed,
    cell,
    find_header,
    key,
    opened,
)
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.results.grades import COLUMNS, NO_OVERRIDE, STATUSES, Grade, Override
from gradekit.grading.submissions.owners import Submission
from gradekit.stored import stored_json

FORMAT = 2  # format 1 lacks `is_exam`, `maximum` and each person's `grade`
RECORD = "class.json"


@dataclass(frozen=True)
class Line:
    """One row of grades.csv."""

    status: str
    score: float | None
    most: float
    scores: dict[str, float]


@dataclass(frozen=True)
class Topic:
    """What a question is worth, and what it tests."""

    points: float
    objective: int | None = None
    aim: str = ""
    is_set_for_all: bool = False  # by a `*` row


@dataclass(frozen=True)
class Owner:
    """Who is behind a row of grades.csv."""

    name: str
    system: str = ""
    id: str = ""
    people: Sequence[Person] = ()  # on the class lists: one, or a team's members
    late: str = ""
    is_excused: bool = False
    is_anonymous: bool = False
    may_be_in_a_group: bool = False  # on Canvas, which does not say


@dataclass(frozen=True)
class Record:
    """The content of class.json."""

    questions: dict[str, Topic]
    students: dict[str, Owner]  # by their label in grades.csv
    is_exam: bool | None = None  # None if the run did not record it
    maximum: float | None = None  # of the gradebook's column


def class_record(
    key: AnswerKey,
    grades: Sequence[Grade],
    submissions: Sequence[Submission],
    lists: Sequence[Mapping[Person, str]],
    common: Mapping[str, Override],
    is_exam: bool,
    maximum: float | None,
) -> str:
    """Write class.json. `lists` give each person's label, for the gradebook and the roster."""
    questions = {
        q.name: Topic(
            q.points, q.objective, q.aim, common.get(q.name, NO_OVERRIDE).score is not None
        )
        for q in key.columns.values()
    }
    people = _people(lists)
    by_label, students = {one.student: one for one in submissions}, {}
    for grade in grades:
        one = by_label[grade.student]
        students[one.student] = Owner(
            one.name,
            one.system,
            one.id,
            [
                Person(p.name, p.handles, p.system, p.id, closed=p.closed, grade=p.grade)
                for p in people.get(one.student, [])
            ],
            one.late,
            grade.is_excused,
            one.is_anonymous,
            IN_A_GROUP in one.concerns,
        )
    record = Record(questions, students, is_exam, maximum)
    return json.dumps({"format": FORMAT, **vars(record)}, default=_given, indent=1) + "\n"


def _people(lists: Sequence[Mapping[Person, str]]) -> dict[str, list[Person]]:
    """Return the people behind each label. A person on both lists gets the ids from both."""
    people: dict[str, list[Person]] = {}
    for rows in lists:
        by_label = defaultdict(list)
        for person, label in rows.items():
            by_label[label].append(person)
        for label, found in by_label.items():
            known = people.setdefault(label, found)
            if len(known) == len(found) == 1:
                known[0] = known[0].with_handles(found[0].handles)
    return people


def read_record(path: Path) -> Record:
    with stored_json(path, FORMAT) as stored:
        owners = {}
        for label, facts in stored["students"].items():
            people = [
                Person(**one | {"handles": (*one.get("handles", ()),)})
                for one in facts.get("people", [])
            ]
            owners[label] = Owner(**facts | {"people": people})
        questions = {name: Topic(**facts) for name, facts in stored["questions"].items()}
        return Record(questions, owners, stored.get("is_exam"), stored.get("maximum"))


def _given(part: Topic | Owner | Person) -> dict[str, object]:
    return {name: value for name, value in vars(part).items() if value or name == "name"}


def read_grades(path: Path) -> dict[str, Line]:
    """Read grades.csv by student, also after a spreadsheet has saved it."""
    lines, wanted = {}, [*map(key, COLUMNS)]
    with opened(path, None) as tables:
        if not (found := find_header(tables, lambda rows, i: {*wanted} <= {*map(key, rows[i])})):
            raise ValueError(f"it needs the columns {', '.join(COLUMNS)}.")
        (table, at), header = found, found[0].rows[found[1]]
        fixed = [[*map(key, header)].index(title) for title in wanted]
        questions = {j: title for j, title in enumerate(header) if title and j not in fixed}
        for line, row in enumerate(table.rows[at + 1 :], at + 2):
            student, status, score, most = (cell(row, j) for j in fixed)
            if not any(row) or row == header or (student.startswith("#") and not status):
                continue
            student = as_typed(student)
            scores = {title: cell(row, j) for j, title in questions.items()}
            read = _line(line, status, score, most, scores)
            if not student or student in lines or any(row[len(header) :]):
                raise ValueError(f"row {line} has too many cells, or no student of its own.")
            lines[student] = read
        if len({line.most for line in lines.values()}) != 1:
            raise ValueError("it must have students, and one max_score for all of them.")
    return lines


def _line(row: int, status: str, score: str, most: str, scores: Mapping[str, str]) -> Line:
    """Read the cells of one row of grades.csv, and refuse an unknown status or a wrong score."""
    if key(status) not in STATUSES:
        raise ValueError(f"row {row}: {status!r} is none of {', '.join(STATUSES)}.")
    points, limit = as_number(score), as_number(most)
    needs_a_score = score or key(status) == "graded"
    if not limit or (needs_a_score and (points is None or points > limit)):
        raise ValueError(f"row {row}: {score!r} is not a score out of {most!r}.")
    numbers = {title: as_number(text) for title, text in scores.items()}
    given = {title: value for title, value in numbers.items() if value is not None}
    return Line(key(status), points, limit, given)
