"""Files that users stored with each format version. Never regenerate them: add a folder."""

import json
import shutil
from pathlib import Path

import pytest

from gradekit.errors import SheetError
from gradekit.grading import gradescope
from lecturekit.cli import main

GRADE = ["grade", "solutions/ranges.ipynb", "submissions", "--out", "marks", "--unconfined"]


@pytest.fixture(params=["1"], autouse=True)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / request.param, tmp_path / "stored"))


def test_a_solution_builds_over_its_earlier_copy(capsys):
    Path("exercises/practice/ranges.json").unlink()
    assert main(["build"]) == 0
    shutil.copy("submissions/student_1.ipynb", "exercises")
    assert main(["check", "exercises/student_1.ipynb"]) == 1
    assert "2 of 3 questions correct, 3 of 4 points" in capsys.readouterr().out


def test_a_students_notebook_is_checked_with_its_practice_file(capsys):
    shutil.copy("submissions/student_1.ipynb", "exercises")
    assert main(["check", "exercises/student_1.ipynb"]) == 1
    assert "2 of 3 questions correct, 3 of 4 points" in capsys.readouterr().out


def test_a_grading_folder_keeps_its_seed_and_overrides():
    for name in "grades.csv", "review.csv":  # or the stored ones would pass for new ones
        Path("marks", name).rename(name)
    assert main(GRADE) == 0
    assert Path("marks/grades.csv").read_bytes() == Path("grades.csv").read_bytes()
    assert Path("marks/review.csv").read_bytes() == Path("review.csv").read_bytes()
    assert "student_1,graded,3.5,4,2,0.5,1" in Path("marks/grades.csv").read_text("utf-8-sig")
    assert json.loads(Path("marks/run.json").read_bytes())["seed"] == 7


def test_a_grading_folders_tables_are_not_taken_for_edited_ones():
    Path("marks/overrides.csv").unlink()
    assert main(GRADE) == 0
    assert "student_1,graded,3,4,2,0,1" in Path("marks/grades.csv").read_text("utf-8-sig")
    assert not list(Path("marks").glob("*edited*"))


def test_gradescopes_settings_have_a_format_of_their_own(monkeypatch, confinable):
    shutil.copytree("solutions", "source/sheet")
    shutil.copytree("submissions", "submission")
    settings = Path(shutil.copy("settings.json", "source"))
    gradescope.run(Path.cwd())
    assert json.loads(Path("results/results.json").read_bytes())["score"] == 3
    monkeypatch.setattr("gradekit.sheets.questions.FORMAT", gradescope.FORMAT + 1)
    later = json.loads(settings.read_bytes()) | {"format": gradescope.FORMAT + 1}
    settings.write_text(json.dumps(later))
    with pytest.raises(SheetError, match="Upgrade"):
        gradescope.run(Path.cwd())
