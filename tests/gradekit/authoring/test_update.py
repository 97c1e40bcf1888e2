import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from gradekit import notebooks
from gradekit.sheets.answer_boxes import BOX
from tests.gradekit.authoring.authors import edit
from tests.gradekit.authoring.weekly import (
    EVEN_FIRST,
    ODD_FIRST,
    add_cells,
    region,
    right,
    run,
    sources,
    work,
    write_week,
)


@pytest.fixture
def mine(course, tmp_path):
    """A student's copy of the first week."""
    run("release", tmp_path / "class", "week1")
    shutil.copytree(tmp_path / "class", tmp_path / "home", ignore=shutil.ignore_patterns("install"))
    return tmp_path / "home/exercises/week1.ipynb"


@pytest.fixture
def fixed(course, tmp_path, mine, capsys):
    """Releases a changed sheet, updates the student's copy, and returns what that says."""

    def fix(**changes):
        write_week(course, "week1", **changes)
        run("release", tmp_path / "class", "week1")
        capsys.readouterr()
        run("update", mine.parents[1], "--from", tmp_path / "class")
        return capsys.readouterr().out

    return fix


def test_answers_and_own_cells_move_and_the_old_file_is_kept(mine, fixed, tmp_path, capsys):
    notebook = notebooks.read(work(mine, right("a")))
    notebook.cells[1].source += "\nimport math"
    notebook.cells[3:3] = [new_markdown_cell("My plan."), new_code_cell("def helper(): ...")]
    notebooks.write(notebook, mine)
    before = mine.read_bytes()
    said = fixed(options=ODD_FIRST, numbers="3, 5", more=["answer"])
    expected = sources(work(tmp_path / "class/exercises/week1.ipynb", right("c"), tmp_path / "x"))
    expected[1] += "\nimport math"
    expected[3:3] = ["My plan.", "def helper(): ..."]
    assert sources(mine) == expected
    assert (mine.parent / "before-update/week1.1.ipynb").read_bytes() == before
    for news in "`total` has changed", "your option a is now c", "`answer` is new":
        assert news in said
    assert "double" not in said
    run("check", mine, status=1)
    assert "3 of 4 questions correct" in capsys.readouterr().out
    run("update", mine)
    assert "is up to date" in capsys.readouterr().out and sources(mine) == expected


def test_an_option_that_is_gone_is_not_replaced_by_a_guess(mine, fixed):
    work(mine, right("c"))
    said = fixed(options={"even": "", "odd": "", "negative": ""})
    assert "parity = ..." in sources(mine) and "that you chose is gone: prime" in said


def test_a_reworded_option_keeps_its_letter_and_a_dropped_answer_no_longer_runs(mine, fixed):
    fixed(more=["answer"])
    work(mine, right("c") | {"answer =": "answer = given_for_it"})
    said = fixed(options={"even": "", "odd": "", "a prime": ""})
    assert 'parity = "c"' in sources(mine) and "is still c, but that option is reworded" in said
    aside = notebooks.read(mine).cells[-1]
    assert aside.cell_type == "raw" and aside.source.endswith("answer = given_for_it")
    assert "`answer` is no longer asked" in said


def test_an_edit_of_a_cell_that_the_sheet_changes_too_is_set_aside(mine, fixed):
    work(mine, {"numbers =": "numbers = np.array([1, 2, 4])  # mine"})
    said = fixed(numbers="1, 2, 5")
    new, aside = notebooks.read(mine).cells[6:8]
    assert new.source == "numbers = np.array([1, 2, 5])" and "cell 7 is kept as text" in said
    assert aside.cell_type == "raw" and aside.source.endswith("# mine")


@pytest.fixture
def open_questions(course, tmp_path):
    """A released sheet with two empty cells and an answer box, and the student's copy of it."""
    add_cells(
        course / "solutions/week1.ipynb",
        new_markdown_cell("## Show\n\nPrint the numbers."),
        new_code_cell(region("print(numbers)")),
        new_markdown_cell("Print their sum."),
        new_code_cell(region("print(numbers.sum())")),
        new_markdown_cell("## Why\n\nExplain it.\n\n" + region("It halves.")),
        new_code_cell('sheet.written("why", points=1, rubric={"Says so": 1})'),
    )
    run("release", tmp_path / "class", "week1")
    return shutil.copytree(tmp_path / "class/exercises", tmp_path / "home") / "week1.ipynb"


def corrected(mine, *changes):
    """Release the sheet with these changes, update `mine`, and return the new sheet's cells."""
    for old, new in changes:
        edit(Path("solutions/week1.ipynb"), old, new)
    run("release", "../class", "week1")
    run("update", mine, "--from", "../class")
    return sources(Path("../class/exercises/week1.ipynb"))


@pytest.mark.parametrize("filled", [[-5], [-3], [-5, -3]], ids=["first", "second", "both"])
def test_a_filled_empty_cell_stays_one_cell(open_questions, filled):
    notebook = notebooks.read(open_questions)
    for index in filled:
        notebook.cells[index].source = f"print(numbers, {index})"
    notebooks.write(notebook, open_questions)
    expected = corrected(open_questions, ("Print their sum.", "Now add them up, please."))
    for index in filled:
        expected[index] = f"print(numbers, {index})"
    assert sources(open_questions) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "## Why\n\nExplain it.\n\nMine.",
        "Mine.",
        f"## Why\n\nExplain it.\n\nMine.\n{BOX.format(name='why')}",
    ],
    ids=["no comment", "only the answer", "above the comment"],
)
def test_an_answer_moves_into_its_box_wherever_it_was_typed(open_questions, typed):
    work(open_questions, {"## Why": typed})
    expected = corrected(open_questions, ("Explain it.", "Say why."))
    expected[-2] = f"## Why\n\nSay why.\n\n{BOX.format(name='why')}\n\nMine."
    assert sources(open_questions) == expected


def test_a_students_own_cell_does_not_fill_a_new_question(mine, fixed):
    add_cells(mine, new_code_cell("scratch = 1"))
    fixed(more=["answer"])
    assert {"scratch = 1", "answer = ..."} <= {*sources(mine)}


@pytest.mark.slow
def test_a_renamed_copy_with_no_metadata_is_updated_too(mine, fixed):
    notebook = notebooks.read(work(mine, right("a")))
    notebook.metadata.clear()
    mine.unlink()
    notebooks.write(notebook, mine.with_name("my sheet.ipynb"))
    fixed(options=ODD_FIRST)
    run("check", mine.with_name("my sheet.ipynb"))
    assert len(sources(mine.with_name("my sheet.ipynb"))) == len(notebook.cells)


@pytest.mark.slow
def test_a_mended_key_renews_the_checks_and_leaves_the_notebook(mine, fixed):
    before = work(mine, right("b")).read_bytes()
    assert "up to date" in fixed(options=EVEN_FIRST, key="odd") and mine.read_bytes() == before
    run("check", mine)


def test_an_older_hand_out_changes_nothing_and_a_newer_adds_its_weeks(
    course, mine, fixed, tmp_path, capsys
):
    shutil.copytree(tmp_path / "class/exercises", tmp_path / "first")
    write_week(course, "week2")
    run("release", tmp_path / "class", "week2")
    fixed(options=ODD_FIRST)
    assert mine.with_name("week2.ipynb").exists()
    assert (tmp_path / "home/notebooks/week2.ipynb").exists()
    before = mine.read_bytes()
    run("update", mine, "--from", tmp_path / "first")
    assert "is newer than" in capsys.readouterr().out and mine.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere.ipynb"], "There is no nowhere.ipynb"),
        (["solutions/week1.ipynb"], "not a student's copy"),
        (["notebooks"], "holds no sheet"),
        ([".", "--from", "notebooks"], "no `practice` folder"),
    ],
)
def test_bad_input_names_its_cause(course, capsys, words, cause):
    run("update", *words, status=2)
    assert cause in capsys.readouterr().err
