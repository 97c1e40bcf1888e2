"""An instructor at work on a new sheet."""

import pytest
from nbformat.v4 import new_code_cell

from gradekit import notebooks
from gradekit.authoring.new_sheet import VALUE_QUESTION, scaffold
from lecturekit.cli import main
from tests.gradekit.authoring.authors import edit


@pytest.fixture
def source(tmp_path):
    return scaffold(tmp_path / "solutions" / "ranges")


def test_a_new_sheet_builds_the_same_twice_and_never_overwrites_work(source, tmp_path, capsys):
    edit(
        source,
        "Sheet('ranges')",
        "Sheet('ranges', files=['data/a.csv'])\nopen('data/a.csv').close()",
    )
    (source.parent / "data").mkdir()
    (source.parent / "data/a.csv").write_text("1,2")
    source.write_bytes(b"\xef\xbb\xbf" + source.read_bytes().replace(b"\n", b"\r\n"))
    target = tmp_path / "exercises/ranges.ipynb"
    assert main(["build", str(source)]) == 0
    first = target.read_bytes()
    assert b"np.min(values)" not in first and b"0 of 3 questions correct" in first
    assert (tmp_path / "exercises/data/a.csv").read_text() == "1,2"
    assert main(["build", str(source.parent)]) == 0
    assert target.read_bytes() == first
    edit(target, "by_hand = ...", "by_hand = 7")
    assert main(["build", str(source)]) == 2
    assert "would lose" in capsys.readouterr().err and b"by_hand = 7" in target.read_bytes()


def test_new_keeps_an_existing_notebook(source, capsys):
    assert main(["new", str(source)]) == 2
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "cell", "cause"),
    [
        ("    ### END SOLUTION", "", 4, "never closed"),
        ("    ### BEGIN SOLUTION", "", 4, "no BEGIN SOLUTION"),
        ("    ### END SOLUTION", "    ### BEGIN SOLUTION", 4, "unclosed"),
        ("sheet.summary()", VALUE_QUESTION, 12, "already a question, in cell 8"),
        ("np.max(values) -", "np.max(values) + 1 -", 5, "solution fails its own check"),
        ("np.max(values) -", "values[99] -", 5, "IndexError"),
        ("sorted(values)[0],", "0,", 5, "alternative fails"),
        ("def spread", "def sprad", 5, "no cell above defines"),
        ("values[-1] - values[0]", "np.ptp(values)", 5, "right answer on every case"),
        ("values[-1] - values[0]", "max(values)", 5, "no case tells"),
        ('(" - np.min(values)"', '("absent"', 5, "not in the solution"),
        ("rng.integers(1, 100, size + 1),)", "np.ones(2) + [0, 6],)", 5, "constant would score"),
        ("size + 1),)", "size + 1))", 5, "tuple of arguments"),
        ("points=2,", "points=2, forbid=['numpy.nothing'],", 5, "cannot be imported"),
        ("points=2,", "points=0,", 5, "points above 0"),
        ("### BEGIN SOLUTION\nby_hand = 7\n### END SOLUTION", "by_hand = 7", 8, "given the answer"),
        ('shifted = "b"', 'shifted = "e"', 11, "one of ['a', 'b']"),
        ("Sheet('ranges')", "Sheet('other')", 2, 'Sheet("ranges")'),
        ("sheet.summary()", "spread([1, 2])", 12, "sheet.ready"),
        ("by_hand = 7", "by_hand = (", 7, "SyntaxError"),
    ],
)
def test_a_mistake_in_authoring_names_the_cell(source, tmp_path, capsys, old, new, cell, cause):
    edit(source, old, new)
    assert main(["build", str(source)]) == 2
    message = capsys.readouterr().err
    assert f"cell {cell} " in message and cause in message
    assert not (tmp_path / "exercises").exists()


@pytest.mark.parametrize(
    "content", ["", "{", "[]", '{"cells": 3}', '{"nbformat": 4.0, "cells": []}']
)
def test_a_file_that_is_no_notebook_is_named(source, capsys, content):
    source.write_text(content)
    assert main(["build", str(source)]) == 2
    assert "ranges.ipynb is not a Jupyter notebook" in capsys.readouterr().err


def test_magics_in_a_solution_are_passed_over(source):
    from gradekit.grading.key.solution import load

    notebook = notebooks.read(source)
    notebook.cells.insert(1, new_code_cell("%matplotlib inline\n!exit 1"))
    notebooks.write(notebook, source)
    assert list(load(source).cells) == ["spread", "by_hand", "shifted"]


def test_a_quizs_options_stand_as_text_under_its_question(source):
    from gradekit.grading.key.solution import load
    from gradekit.grading.key.student_copy import student_copy

    edit(source, "It grows by 10", "<b>$2*x$ or `a*b`")
    *_, text, answer, _, _ = (cell.source for cell in student_copy(load(source)).cells)
    assert "**(a)** &#60;b>&#36;2&#42;x&#36; or `a*b`\n\n**(b)** It stays the same" in text
    assert answer.startswith("shifted = ...  # type the letter")


def test_a_solution_imports_its_own_module_and_not_another_sheets(tmp_path):
    from gradekit.grading.key.solution import load

    for folder, value in ("one", 7), ("two", 8):
        source = scaffold(tmp_path / folder / "ranges")
        (source.parent / "utils.py").write_text(f"N = {value}")
        edit(source, "Sheet('ranges')", "Sheet('ranges', files=['utils.py'])\nimport utils")
        edit(source, "by_hand = 7", "by_hand = utils.N")
        assert load(source).questions[1].cases[0].expected == value
    assert main(["build", str(source)]) == 0
    assert {p.name for p in source.parent.iterdir()} == {"ranges.ipynb", "utils.py", "exercises"}
