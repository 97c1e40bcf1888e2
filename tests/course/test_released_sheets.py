"""Right work on every released version of the course's sheets keeps its marks."""

import shutil
from functools import cache
from pathlib import Path

import pytest

from gradekit import notebooks
from gradekit.grading.automatic import earlier_versions
from gradekit.grading.key import answer_key
from gradekit.grading.key.solution import load
from gradekit.grading.key.student_copy import student_copy
from gradekit.installed import course_root
from gradekit.sheets.answer_boxes import PLACEHOLDER
from gradekit.sheets.solution_markers import BLANK, solutions_in, without_solutions
from gradekit.versions import cell_digest, digests, kept_versions
from tests.gradekit.authoring.weekly import run, sources
from tests.gradekit.grading.tiny import grade, rows

pytestmark = pytest.mark.slow
WORKED = Path(__file__).parents[1] / "formats/1/course/04_regularization.ipynb"  # by its solution
SOLUTIONS = course_root() / "solutions"
RELEASED = sorted(path.name for path in (SOLUTIONS / "versions").iterdir())
SEED, OWN_WORDS = 7, "This is my answer, in my own words."


def test_work_in_format_1_keeps_full_marks_and_moves_into_todays_sheet(tmp_path, capsys):
    (tmp_path / "in").mkdir()
    mine = Path(shutil.copy(WORKED, tmp_path / "in/student.ipynb"))
    assert grade("04", mine.parent, tmp_path / "marks") == {"student": ("graded", "23")}
    run("update", mine)
    said, today = capsys.readouterr().out, course_root() / "exercises" / WORKED.name
    assert "is new." in said and "is no longer asked." in said
    assert {*sources(today)} - {*sources(mine)} <= {c for c in sources(today) if BLANK.search(c)}
    run("check", mine, status=1)
    assert "✗" not in capsys.readouterr().out


def typed_in(solution):
    """Return the student's copy of a solution, with a right answer in every blank and box."""
    notebook = student_copy(solution)
    code = (cell.source for cell in solution.notebook.cells if cell.cell_type == "code")
    answers = [without_solutions(s, lambda text, _: [text]) for s in code if solutions_in(s)]
    blanks = [c for c in notebook.cells if c.cell_type == "code" and BLANK.search(c.source)]
    for cell, answer in zip(blanks, answers, strict=True):
        for question in solution.questions:
            if question.is_drawn and cell.source.startswith(f"{question.name} = ..."):
                answer = f"{question.name} = {question.variant(None).cases[0].expected!r}"
        cell.source = answer
    for cell in notebook.cells:
        cell.source = cell.source.replace(PLACEHOLDER, OWN_WORDS)
    return notebook


def checked_points(solution):
    return {one.name: one.points for one in solution.questions if one.kind != "written"}


@pytest.mark.parametrize("stem", RELEASED)
def test_right_work_earns_full_marks_before_and_after_an_update(stem, tmp_path, monkeypatch):
    loaded = cache(load)  # so that each solution runs once
    monkeypatch.setattr(answer_key, "load", loaded)
    monkeypatch.setattr(earlier_versions, "run_control", lambda *_: {})  # `build` has run it
    today, expected = loaded(SOLUTIONS / f"{stem}.ipynb", SEED), {}
    for path, kept in kept_versions(today.path).items():
        old, version = loaded(path, SEED), path.parent.name
        work = typed_in(old)
        work.metadata.lecturekit.update(version=version, files=digests(old.files))
        notebooks.write(work, tmp_path / f"in/{version}.ipynb")
        expected[version] = checked_points(old)
        # A copy in format 1 cannot be made again. The test above has a stored one.
        if [cell_digest(cell.source) for cell in student_copy(old).cells] == kept.cells.split():
            mine = tmp_path / version / path.name
            notebooks.write(work, mine)
            run("update", mine)
            assert "".join(sources(mine)).count(OWN_WORDS) == len(old.boxes)
            assert "raw" not in [cell.cell_type for cell in notebooks.read(mine).cells]
            shutil.copy(mine, tmp_path / f"in/updated {version}.ipynb")
            both = checked_points(old).keys() & checked_points(today).keys()
            expected[f"updated {version}"] = {name: checked_points(today)[name] for name in both}
    assert any(student.startswith("updated") for student in expected)

    grade(stem, tmp_path / "in", tmp_path / "marks", "--seed", SEED)
    grades, flagged = rows(tmp_path / "marks/grades.csv"), rows(tmp_path / "marks/review.csv")
    for student, points in expected.items():
        assert {name: float(grades[student][name]) for name in points} == points, student
        reason = flagged.get(student, {"reason": ""})["reason"]
        assert not [name for name in points if f"`{name}`:" in reason], reason
