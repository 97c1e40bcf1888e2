"""The course's own sheets, and a whole class, under confinement."""

import json
import re

import pytest

from benchmarks.classroom import FULL, ROOT, SHEET, canvas_class
from gradekit.sheets.questions import read_practice
from tests.course.sheets import WEEKLY
from tests.gradekit.grading.tiny import grade, notebook, rows, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("confinable")]


def three_students(stem, folder):
    """The solution, the blank and one with a wrong first function; and that function's question."""
    files = {k: (ROOT / k / f"{stem}.ipynb").read_bytes() for k in ("solutions", "exercises")}
    first = next(q for q in read_practice(ROOT / "exercises", stem) if q.kind == "code")
    cells = [
        "".join(cell["source"])
        for cell in json.loads(files["solutions"])["cells"]
        if cell["cell_type"] == "code"
    ]
    body = rf"(?s)(def {first.name}\(.*?)### BEGIN SOLUTION.*?### END SOLUTION"
    files["one wrong"] = notebook([re.sub(body, r"\1return None", cell) for cell in cells])
    return write(folder, {f"{k}.ipynb": data for k, data in files.items()}), first


@pytest.mark.parametrize("stem", ["00_warm_up", *WEEKLY])
def test_full_marks_none_and_one_mistake_that_costs_once(stem, tmp_path):
    submissions, first = three_students(stem, tmp_path / "in")
    grades = grade(stem, submissions, tmp_path / "out")
    most = float(rows(tmp_path / "out/grades.csv")["solutions"]["max_score"])
    expected = {"solutions": most, "exercises": 0, "one wrong": most - first.points}
    assert {student: score for student, (_, score) in grades.items()} == {
        student: f"{score:g}" for student, score in expected.items()
    }
    reasons = {student: row["reason"] for student, row in rows(tmp_path / "out/review.csv").items()}
    copied = "It has solution markers or declarations, as the solution notebook has."
    assert reasons == {"solutions": copied, "one wrong": copied}


def test_the_projects_checks_are_graded_and_its_words_wait_for_a_person(tmp_path):
    submissions, first = three_students("13_project", tmp_path / "in")
    grades = grade("13_project", submissions, tmp_path / "out")
    assert (grades["exercises"], grades["solutions"]) == (("graded", "0"), ("review", ""))
    names = [q.name for q in read_practice(ROOT / "exercises", "13_project") if q.kind != "written"]
    marks = rows(tmp_path / "out/grades.csv")
    earned = {student: sum(float(row[name]) for name in names) for student, row in marks.items()}
    assert earned == {"solutions": 20, "exercises": 0, "one wrong": 20 - first.points}


def test_a_class_of_300_from_canvas(tmp_path):
    works = canvas_class(tmp_path / "submissions.zip", 300)
    book = "Student,ID,Section,Impurity (5)\nPoints Possible,,,30\n"
    book += "".join(f"{student.replace('_', ',')},A,\n" for student in [*works, "absent_9"])
    options = "--gradebook", write(tmp_path, {"book.csv": book}) / "book.csv", "--seconds", 1
    grades = grade(SHEET, tmp_path / "submissions.zip", tmp_path / "out", *options)
    expected = {name: (work.status, str(work.score or "")) for name, work in works.items()}
    assert grades == expected | {"absent_9": ("missing", "")}
    lines = (tmp_path / "out/gradebook.csv").read_text(encoding="utf-8").splitlines()[2:-1]
    uploaded = [float(line.split(",")[-1] or 0) for line in lines]
    settled = [work.score if work.status == "graded" else 0 for work in works.values()]
    assert uploaded == [30 * (score or 0) / FULL for score in settled]
