"""A small exam with written questions, and generated students' work on it."""

import base64
import io
import json
import sys
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from gradekit import notebooks
from gradekit.grading.key.solution import load
from gradekit.grading.key.student_copy import student_copy
from gradekit.sheets.answer_boxes import PLACEHOLDER

LECTUREKIT = Path(sys.executable).with_name("lecturekit")
MODEL = r"Its leaves hold few rows, so they follow the noise, and $\mathrm{Var}(\hat y)$ grows."
HIDE = "<!-- ### BEGIN SOLUTION -->\n{}\n<!-- ### END SOLUTION -->".format
CELLS = [
    'from lecturekit.sheets import Sheet\n\nsheet = Sheet("essay")',
    "def double(x):\n    ### BEGIN SOLUTION\n    return x + x + 0\n    ### END SOLUTION",
    'sheet.code("double", points=2, cases={"any": lambda rng, size: (size + 2,)})',
    "### BEGIN SOLUTION\nleaves = 8\n### END SOLUTION",
    'sheet.value("leaves", points=1)',
    ["Which node is pure?"],
    '### BEGIN SOLUTION\npure = "a"\n### END SOLUTION',
    'sheet.quiz("pure", points=1, options={"[0, 5]": "One class.", "[1, 4]": "Two classes."})',
    ["Why does a deeper tree overfit? Draw the scores.\n\n" + HIDE(MODEL)],
    "### BEGIN SOLUTION\nsecret_figure = 1\n### END SOLUTION",
    'sheet.written("overfit", points=3, rubric={"Small leaves": 2, "Names the variance": 1})',
    ["What does pruning do?\n\n" + HIDE("It trades fit for size.")],
    'sheet.written("prune", points=1, rubric={"Vague": -0.5})',
    "sheet.summary()",
]
AS_TEXT = "def double(x):\n    # __twice__ <b>\n    return 1*x+1*x"
RIGHT = {
    "raise NotImplementedError": "return 2 * x",
    "leaves = ...": "leaves = 2**3",
    "pure = ...": 'pure = "a"',
}


@cache
def figure():
    ax = Figure(figsize=(4, 2.4), layout="constrained").subplots()
    ax.plot([1, 2, 3, 4], [[0.7, 0.7], [0.8, 0.78], [0.9, 0.8], [1, 0.72]])
    ax.set(xlabel="depth", ylabel="accuracy")
    ax.figure.savefig(png := io.BytesIO(), format="png", dpi=100)
    return base64.b64encode(png.getvalue()).decode()


def write_solution(folder, changes=None):
    cells = [new_code_cell(c) if isinstance(c, str) else new_markdown_cell(*c) for c in CELLS]
    for cell in cells:
        for old, new in (changes or {}).items():
            cell.source = cell.source.replace(old, new)
    cells[9].outputs = [new_output("display_data", {"image/png": figure()})]
    notebooks.write(new_notebook(cells=cells), folder / "essay.ipynb")
    return folder / "essay.ipynb"


@cache
def _blank(solution):
    return json.dumps(student_copy(load(solution), exam=True))


def work(solution, overfit=PLACEHOLDER, changes=None, drawn=False):
    """A student's notebook with right automatic answers, and with no metadata or cell ids."""
    cells = json.loads(_blank(solution))["cells"][1:]  # without the notice, to line up with CELLS
    cells[8]["source"] = cells[8]["source"].replace(PLACEHOLDER, overfit)
    for cell in cells:
        del cell["id"], cell["metadata"]
        for old, new in (RIGHT | (changes or {})).items():
            cell["source"] = cell["source"].replace(old, new)
    if drawn:
        cells[9]["source"] = "if False:\n    plt.plot(depths, scores)"
        cells[9]["outputs"] = [{"output_type": "display_data", "data": {"image/png": figure()}}]
    return {"cells": cells}


def with_code_as_text(solution, code=AS_TEXT, kind="markdown"):
    """A student's notebook in which the cell with `double` has become a text cell."""
    notebook = work(solution)
    notebook["cells"][1] = {"cell_type": kind, "source": code}
    return notebook


def write_class(folder, students):
    """The submissions, and a Canvas gradebook. Returns the arguments of `grade` but the sheet."""
    rows = ["Student,ID,SIS User ID,SIS Login ID,Section,essay (7)", "    Points Possible,,,,,8"]
    (folder / "in").mkdir(exist_ok=True)
    for number, (name, notebook) in enumerate(students.items(), 100):
        content = notebook if isinstance(notebook, str) else json.dumps(notebook)
        (folder / "in" / f"{name}.ipynb").write_text(content)
        rows.append(f"{name.title()},{number},,{name},A,")
    (folder / "canvas.csv").write_text("\n".join(rows) + "\n")
    paths = [folder / "in", "--out", folder / "out", "--gradebook", folder / "canvas.csv"]
    return [*map(str, paths)]
