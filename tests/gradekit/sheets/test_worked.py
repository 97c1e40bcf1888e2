"""Objectives, worked answers and open questions, as a student meets them."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gradekit import notebooks
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.sheets import sheet
from gradekit.sheets import worked_answers as worked
from lecturekit.cli import main


def hidden(text):
    return new_markdown_cell(f"<!-- ### BEGIN SOLUTION -->\n{text}\n<!-- ### END SOLUTION -->")


def write_solution(folder, factor="2", **metadata):
    cells = [
        new_markdown_cell(
            "# Twice\n\n**Objectives.** After this sheet you can:\n\n"
            "1. double a number ([Doubling](../notebooks/talk.ipynb#Doubling-(twice)), [B](#b))\n"
            "2. tell odd\n   from even.\n\nRun the cells."
        ),
        new_code_cell('from lecturekit.sheets import Sheet\nsheet = Sheet("twice")'),
        new_code_cell(
            f"def double(x):\n    ### BEGIN SOLUTION\n    return {factor} * x\n    ### END SOLUTION"
        ),
        new_code_cell(
            'sheet.code("double", points=2, objective=1, cases={"a": lambda r, n: (r.random(),)})'
        ),
        hidden("**Outline.**\n\n1. Multiply.\n\n**Why.** Two heaps of $x$."),
        new_code_cell('### BEGIN SOLUTION\nparity = "a"\n### END SOLUTION'),
        new_code_cell(
            'sheet.quiz("parity", points=1, objective=2, see="gone.ipynb#Odd", '
            'options={"even": "It halves.", "odd": "No."})'
        ),
        new_code_cell("### BEGIN SOLUTION\nshown = [1, 2]\n### END SOLUTION"),
        hidden("The line rises."),
        new_code_cell('sheet.written("look", points=0)'),
    ]
    path = folder / "solutions/twice.ipynb"
    notebooks.write(new_notebook(cells=cells, metadata={"lecturekit": metadata}), path)
    return path


@pytest.fixture
def student(tmp_path, monkeypatch):
    """Builds a solution, and returns what some lines of a student's then show."""
    monkeypatch.setattr(notebooks, "execute", lambda *_: None)
    monkeypatch.setattr(worked, "course_root", lambda: tmp_path / "installed")
    worked._installed.cache_clear()

    def run(solution, code, *options):
        assert main(["build", str(solution), "--out", str(tmp_path / "exercises"), *options]) == 0
        shown = []
        monkeypatch.setattr(sheet, "display", shown.append)
        monkeypatch.chdir(tmp_path / "exercises")
        exec(f'mine = Sheet("twice")\n{code}', {"Sheet": sheet.Sheet, "__name__": "__main__"})
        return [getattr(one, "html", one.text) for one in shown]

    yield run
    worked._installed.cache_clear()


ASKS = "double = lambda x: x\nmine.check('double')\nmine.stuck('double')\n"
PASSES = "double = lambda x: x + x\nmine.check('double')"


def test_self_study_offers_an_outline_an_answer_and_the_why(student, tmp_path):
    solution = write_solution(tmp_path / "installed", self_study=True)
    failed, stuck, passed, why = student(solution, ASKS + PASSES)
    assert "mine.stuck(&quot;double&quot;)" in failed and "stuck" not in passed
    outline, answer = stuck.split("<details>")
    assert outline == "**Outline.**\n\n1. Multiply.\n\n"
    assert "```python\ndef double(x):\n    return 2 * x\n```" in answer and "SOLUTION" not in stuck
    assert why == "**Why.** Two heaps of $x$."
    quiz, look = student(solution, "mine.stuck('parity')\nmine.stuck('look')")
    assert "**(a)** even\n\nIt halves." in quiz and "shown = [1, 2]\n```\n\nThe line rises." in look
    for path in (tmp_path / "exercises").rglob("*.*"):
        assert not any(text in path.read_text() for text in ("2 * x", "heaps", "rises"))


@pytest.mark.parametrize(
    ("changes", "options"),
    [({}, []), ({"self_study": True}, ["--exam"]), ({"self_study": True, "factor": "2.0"}, [])],
    ids=["an instructor's own", "an exam", "an edited copy"],
)
def test_other_sheets_offer_none(student, tmp_path, changes, options):
    write_solution(tmp_path / "installed", self_study=True)
    failed, stuck, _ = student(write_solution(tmp_path, **changes), ASKS + PASSES, *options)
    assert "stuck" not in failed and stuck == "There is no worked answer here."


def test_an_instructor_can_hand_them_out_but_not_with_an_exam(student, tmp_path, capsys):
    solution = write_solution(tmp_path)
    assert "return 2 * x" in student(solution, ASKS, "--worked")[1]
    assert main(["build", str(solution), "--exam", "--worked"]) == 2
    assert "An exam cannot" in capsys.readouterr().err


def test_a_failed_check_links_to_a_lecture_that_is_there(student, tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/talk.ipynb").touch()
    code = f"{ASKS}{PASSES}\nparity = 'b'\nmine.check('parity')"
    failed, _, passed, quiz = student(write_solution(tmp_path), code)
    assert '<a href="../notebooks/talk.ipynb#Doubling-(twice)">Doubling (twice)</a>' in failed
    assert "href" not in passed + quiz


def test_an_open_question_has_no_part_in_the_marks(student, tmp_path):
    solution = write_solution(tmp_path)
    check, summary = student(solution, "mine.check('look')\nmine.summary()")
    assert "open question</b> (no points)" in check and "0 of 2 questions" in summary
    exam = make_key(solution, 1, Limits())
    assert exam.points == {"double": 2, "parity": 1} and not exam.models
    assert [one.aim for one in exam.questions] == ["double a number", "tell odd from even"]


def test_the_worked_answer_to_drawn_numbers_can_be_pasted(student, tmp_path):
    solution = notebooks.read(path := write_solution(tmp_path))
    solution.cells += [
        new_code_cell("### BEGIN SOLUTION\ndef half(n):\n    return n / 2\n### END SOLUTION"),
        new_code_cell(
            'sheet.value("half", points=1, text="Halve {{n}}.", '
            'numbers=lambda rng: {"n": rng.integers(1000)})'
        ),
    ]
    notebooks.write(solution, path)
    given = "given = mine.numbers('half', draw=3)\n"
    code = student(path, given + "mine.stuck('half')", "--worked")[1].split("```")[1]
    pasted = f"{given}{code.removeprefix('python')}mine.check('half')"
    assert "half: correct" in student(path, pasted, "--worked")[1]
