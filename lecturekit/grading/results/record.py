"""What a run leaves for later: grades.csv, and in class.json what its columns do not say."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lecturekit.grading.classlists.matching import IN_A_GROUP
from lecturekit.grading.classlists.roster import Person
from lecturekit.grading.classlists.spreadsheets import (
    as_number,
    as_typed,
    cell,
    find_header,
    key,
    opened,
)
from lecturekit.grading.exam import Exam
from lecturekit.grading.results.grades import COLUMNS, STATUSES, UNSEEN, Grade, Override
from lecturekit.grading.submissions.owners import Submission

FORMAT = 1
RECORD = "class.json"


@dataclass(frozen=True)
class Line:
    """One row of grades.csv."""

    status: str
    score: float | None
    most: float
    scores: dict[str, float]


def class_record(
    exam: Exam,
    grades: Sequence[Grade],
    submissions: Sequence[Submission],
    lists: Sequence[Mapping[Person, str]],
    common: Mapping[str, Override],
) -> str:
    """The questions' objectives, and who is behind each row, by the gradebook and the roster."""
    questions = {
        one.name: {"points": one.points, "objective": one.objective, "aim": one.aim}
        | {"is_set_for_all": common.get(one.name, UNSEEN).score is not None}
        for one in exam.questions
    }
    people: dict[str, list[Person]] = {}
    for rows in lists:
        found = defaultdict(list)
        for one, label in rows.items():
            found[label].append(one)
        for label, more in found.items():
            known = people.setdefault(label, more)
            if len(known) == len(more) == 1:  # one person, on two lists
                known[0] = known[0].with_handles(more[0].handles)
    by_label, students = {one.student: one for one in submissions}, {}
    for grade in grades:
        owner = by_label[grade.student]
        students[grade.student] = {
            "name": owner.name,
            "system": owner.system,
            "id": owner.id,
            "is_anonymous": owner.is_anonymous,
            "late": grade.late,
            "is_excused": grade.is_excused,
            "may_be_in_a_group": IN_A_GROUP in owner.concerns,
            "people": [
                {name: getattr(one, name) for name in ("name", "handles", "system", "id")}
                for one in people.get(grade.student, [])
            ],
        }
    record = {"format": FORMAT, "questions": questions, "students": students}
    return json.dumps(record, indent=1) + "\n"


def read_grades(path: Path, notices: list[str]) -> dict[str, Line]:
    """grades.csv by student, also after a spreadsheet has saved it."""
    lines, wanted = {}, [*map(key, COLUMNS)]
    with opened(path, None, notices) as tables:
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
            points, limit = as_number(score), as_number(most)
            if key(status) not in STATUSES:
                raise ValueError(f"row {line}: {status!r} is none of {', '.join(STATUSES)}.")
            if not student or student in lines or any(row[len(header) :]):
                raise ValueError(f"row {line} has too many cells, or no student of its own.")
            is_due = score or key(status) == "graded"
            if not limit or (is_due and (points is None or points > limit)):
                raise ValueError(f"row {line}: {score!r} is no score out of {most!r}.")
            scores = {title: as_number(cell(row, j)) for j, title in questions.items()}
            given = {title: value for title, value in scores.items() if value is not None}
            lines[student] = Line(key(status), points, limit, given)
        if len({line.most for line in lines.values()}) != 1:
            raise ValueError("it must have students, and one max_score for all of them.")
    return lines
