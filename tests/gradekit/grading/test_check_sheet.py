"""`lecturekit check` says what the notebook's own checks say."""

from contextlib import chdir
from unittest.mock import patch

import pytest

from benchmarks.classroom import Work
from gradekit.grading.key.solution import load
from gradekit.sheets.questions import practice_text
from lecturekit.cli import main
from tests.gradekit.grading.tiny import (
    CELLS,
    DOUBLE,
    OPENING,
    RIGHT,
    SQUARED,
    notebook,
    write,
    write_sheet,
)

FOURFOLD = "def fourfold(x):\n    return double(double(x)) + 0"


@pytest.fixture
def folder(tmp_path):
    ask = 'sheet.code("fourfold", points=1, cases={"a": lambda rng, size: (rng.normal(),)})'
    questions = load(write_sheet(tmp_path, [*CELLS, FOURFOLD, ask])).questions
    return write(tmp_path, {"practice/sums.json": practice_text(questions)})


def test_the_words_are_the_notebooks(folder, capsys):
    cells, shown = [*SQUARED, FOURFOLD], []
    with chdir(folder), patch("gradekit.sheets.sheet.display", shown.append):
        exec(
            "\n".join(
                [
                    *cells,
                    *(f"sheet.check('{n}')" for n in ("double", "total", "fourfold")),
                    "sheet.summary()",
                ]
            ),
            {"_ih": cells},
        )
    write(folder, {"mine (2).ipynb": notebook([*cells, "import os\nos._exit(0)"])})
    assert main(["check", str(folder / "mine (2).ipynb")]) == 1
    said = capsys.readouterr().out
    assert len(shown) == 4 and all(feedback.text in said for feedback in shown)
    assert "fourfold: waiting" in said and "(`os._exit(0)`) ended the Python process" in said


def test_all_right_exits_with_0_even_with_no_sheet_call_and_an_unsaved_click(folder, capsys):
    opening = "\n".join(line for line in OPENING.splitlines() if "Sheet" not in line)
    write(folder, {"mine.ipynb": notebook([opening, DOUBLE, RIGHT[2], FOURFOLD])})
    write(folder, {".sums.choices.json": '{"format": 1, "choices": {"parity": "a"}}'})
    assert main(["check", str(folder / "mine.ipynb")]) == 0
    said = capsys.readouterr().out
    assert "4 of 4 questions correct" in said and "Type them: parity" in said


def test_a_course_sheet_is_checked_away_from_its_folder(tmp_path, capsys):
    write(tmp_path, {"download.ipynb": Work(answers={"gini_by_hand": ""}).content()})
    assert main(["check", str(tmp_path / "download.ipynb")]) == 1
    assert "7 of 8 questions correct, 14 of 15 points" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (notebook(RIGHT), "must be in the same folder"),
        (notebook(["x = 1"]), "is not an exercise sheet"),
        (b"{", "is damaged"),
    ],
    ids=range(3),
)
def test_what_cannot_be_checked_says_why(tmp_path, capsys, content, cause):
    assert main(["check", str(write(tmp_path, {"a.ipynb": content}) / "a.ipynb")]) == 2
    assert cause in capsys.readouterr().err
