"""Format 2: labels, probes, checks, drawn numbers, an exam, and marks made by hand."""

import shutil
from pathlib import Path

import pytest

from gradekit.grading.manual.log import Log
from gradekit.grading.manual.page_data import PageData
from lecturekit.cli import main


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "2", tmp_path / "stored"))


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_students_notebook_keeps_its_numbers(capsys, rebuilt):
    assert not rebuilt or main(["build"]) == 0
    assert main(["check", "exercises/mine.ipynb"]) == 1
    assert "3 of 4 questions correct, 4 of 5 points; 1 written" in capsys.readouterr().out


def test_an_exam_is_checked_for_its_form(capsys):
    assert main(["check", shutil.copy("submissions/s1.ipynb", "exam")]) == 0
    assert "4 of 4 answers have the right form; 1 written" in capsys.readouterr().out


def test_a_grading_folder_keeps_its_marks_by_hand():
    assert PageData(Path("marks"), Log(Path("marks"))).sheet == "prices"
    Path("marks/grades.csv").unlink()
    grade = ["grade", "solutions/prices.ipynb", "submissions", "--out", "marks", "--unconfined"]
    assert main(grade) == 0
    assert "s1,graded,6,8,2,1,1,0,2" in Path("marks/grades.csv").read_text("utf-8-sig")
    assert "Give an example." in Path("marks/feedback/s1.html").read_text("utf-8")
