"""A student works on a small sheet in JupyterLab, with real clicks and keys."""

import shutil
from contextlib import chdir

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from gradekit import notebooks
from gradekit.sheets.answer_boxes import BOX, PLACEHOLDER
from lecturekit.cli import main
from tests.browser.jupyterlab import PANEL, wait_for_kernel

pytestmark = pytest.mark.browser

COUNT = f"{PANEL}.content.activeCell.model.executionCount"
SHEET = "exercises/small.ipynb"
ANSWER = "A deep tree adds many small leaves, and so it follows the noise."
HIDDEN = "<!-- ### BEGIN SOLUTION -->\nA model answer.\n<!-- ### END SOLUTION -->"
CELLS = [  # a list holds a Markdown cell
    ["# A small sheet\n\nThere is a tpyo here."],
    'from lecturekit.sheets import Sheet\n\nsheet = Sheet("small")',
    ["## Leaves\n\nHow many leaves has a full tree of depth 3?"],
    "### BEGIN SOLUTION\nleaves = 8\n### END SOLUTION",
    'sheet.value("leaves", points=1)',
    ["## Halves"],
    "### BEGIN SOLUTION\ndef half(rows):\n    return rows / 2\n### END SOLUTION",
    'sheet.value("half", points=1, text="What is half of {{rows}}?", '
    'numbers=lambda rng: {"rows": int(rng.integers(10, 10_000))})',
    [f"## Overfitting\n\nWhy does a deep tree overfit? Print its depth.\n\n{HIDDEN}"],
    "### BEGIN SOLUTION\nprint(3)\n### END SOLUTION",
    'sheet.written("overfit", points=1, rubric={"Small leaves": 1})',
    [f"## Pruning\n\nWhat does pruning do?\n\n{HIDDEN}"],
    'sheet.written("prune", points=1, rubric={"Fewer leaves": 1})',
    "sheet.summary()",
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A folder with two hand-outs of the sheet: `first`, and `corrected` without the typo."""
    folder = tmp_path_factory.mktemp("course")
    cells = [new_code_cell(c) if isinstance(c, str) else new_markdown_cell(*c) for c in CELLS]
    notebooks.write(new_notebook(), folder / "notebooks/00_start_here.ipynb")  # for `lab` to open
    with chdir(folder):
        for handout in "first", "corrected":
            notebooks.write(new_notebook(cells=cells), folder / "solutions/small.ipynb")
            assert main(["release", handout, "solutions/small.ipynb"]) == 0
            cells[0].source = cells[0].source.replace("tpyo", "correction")
    return folder


@pytest.fixture
def sheet(page, lab, course, tmp_path):
    """Open the student's own copy of the first hand-out, and return the notebook's path."""
    name = tmp_path.name
    shutil.copytree(course / "first/exercises", course / name / "exercises")
    page.goto(f"{lab}/lab/workspaces/{name}/tree/{name}/{SHEET}?token=test")
    wait_for_kernel(page)
    clear_outputs(page)
    yield course / name / SHEET
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def clear_outputs(page):
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")


def restart(page):
    clear_outputs(page)
    page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    wait_for_kernel(page)


def code_cell(page, text):
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text))


def retype(page, old, new):
    """Replace all of the code cell that holds `old`."""
    code_cell(page, old).locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(new)


def run(page, *texts):
    """Run the code cell that holds each text, and return the last one's output."""
    for text in texts:
        cell = code_cell(page, text)
        cell.locator(".cm-content").click()
        before = page.evaluate(COUNT) or 0
        page.keyboard.press("ControlOrMeta+Enter")
        page.wait_for_function(f"{COUNT} > {before}")
    return cell.locator(".jp-OutputArea")


def write_in_the_box(page, question, answer):
    """Do what the placeholder says, and nothing else."""
    assert PLACEHOLDER == (
        "*Click this cell once and press Enter. Then replace this line with your answer.*"
    ), "The instruction has changed, so these steps must change with it."
    cell = page.locator(".jp-MarkdownCell", has_text=question)
    cell.locator("em", has_text=PLACEHOLDER.strip("*")).click()
    page.keyboard.press("Enter")
    expect(cell.locator(".cm-content")).to_be_focused()
    page.shoot("sheet-box-opened")
    cell.locator(".cm-line", has_text=PLACEHOLDER).click(click_count=3)
    page.keyboard.type(answer)


def saved_sources(page, path):
    page.evaluate(f"{PANEL}.context.save()")
    return sources(path)


def sources(path):
    return [cell.source for cell in notebooks.read(path).cells]


def test_the_instruction_in_an_answer_box_works_as_written(page, sheet):
    expected = [
        source.replace(PLACEHOLDER, ANSWER) if "deep tree" in source else source
        for source in sources(sheet)
    ]
    write_in_the_box(page, "Why does a deep tree", ANSWER)
    assert saved_sources(page, sheet) == expected


def test_a_check_after_a_restart_asks_for_the_cell_with_the_numbers(page, sheet):
    retype(page, "draw=1", 'given = sheet.numbers("half", draw=2)')
    question = run(page, "import Sheet", "draw=2")
    expect(question).to_contain_text("What is half of")
    rows = int(question.inner_text().split()[-1].rstrip("?"))
    retype(page, "half = ...", f"half = {rows / 2}")
    expect(run(page, "half = ", 'check("half")')).to_contain_text("correct")
    restart(page)
    check = run(page, "import Sheet", "half = ", 'check("half")')
    expect(check).to_contain_text("half")
    assert "Run the cell with your numbers first" in check.inner_text()
    expect(run(page, "draw=2", 'check("half")')).to_contain_text("correct")


def test_the_summary_does_not_suggest_that_an_empty_box_is_done(page, sheet):
    write_in_the_box(page, "Why does a deep tree", ANSWER)
    saved_sources(page, sheet)
    summary = run(page, "import Sheet", "summary()")
    expect(summary).to_contain_text("prune")
    page.shoot("sheet-summary")
    assert "not checked here" in summary.inner_text()
    assert "to be marked" not in summary.inner_text()


def test_a_check_before_the_answers_cell_says_to_run_that_cell(page, sheet):
    retype(page, "leaves = ...", "leaves = 8")
    expect(run(page, "import Sheet", "leaves = 8", 'check("leaves")')).to_contain_text("correct")
    restart(page)
    check = run(page, "import Sheet", 'check("leaves")')
    expect(check).to_contain_text("leaves")
    assert "run its cell" in check.inner_text()


def test_an_update_leaves_one_cell_and_one_box_with_the_students_work(page, sheet, course):
    count = len(sources(sheet))
    retype(page, "# Your code here", "print(2 + 1)")
    write_in_the_box(page, "What does pruning do", ANSWER)
    page.locator(".cm-line", has_text=BOX.format(name="prune")).click(click_count=3)
    page.keyboard.press("Backspace")
    assert BOX.format(name="prune") not in "".join(saved_sources(page, sheet))
    assert main(["update", str(sheet), "--from", str(course / "corrected")]) == 0
    updated = sources(sheet)
    assert "correction" in updated[0] and len(updated) == count
    assert "print(2 + 1)" in updated and "# Your code here" not in updated
    [box] = [source for source in updated if "What does pruning do" in source]
    assert ANSWER in box and PLACEHOLDER not in box
    page.reload()
    expect(page.locator(".jp-RenderedMarkdown", has_text=ANSWER)).to_have_count(1)
    wait_for_kernel(page)
