"""Start a new solution notebook, with one working question of each kind."""

from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gradekit import notebooks
from gradekit.errors import SheetError
from gradekit.sheets.questions import FORMAT

FUNCTION = """\
def spread(values):
    ### BEGIN SOLUTION
    return np.max(values) - np.min(values)
    ### END SOLUTION"""

CODE_QUESTION = """\
# Students get sheet.check("spread") in place of this whole cell.
def positive(rng, size):
    return (rng.integers(1, 100, size + 1),)


def any_sign(rng, size):
    return (rng.normal(0, 10, size + 1).round(1),)


sheet.code(
    "spread",
    points=2,
    cases={"positive numbers": positive, "any sign": any_sign},
    examples=[((np.array([3, 1, 7]),), 6)],
    mistakes={
        "That is the largest value. Subtract the smallest.": (" - np.min(values)", ""),
        "The values are not sorted.": lambda values: values[-1] - values[0],
    },
    hints=["Which two values matter?", "Look up `np.max` and `np.min`."],
    alternative=lambda values: sorted(values)[-1] - sorted(values)[0],
)"""

VALUE_QUESTION = """\
sheet.value(
    "by_hand",
    points=1,
    mistakes={"Subtracting −2 adds 2.": 3},
    hints=["The smallest value is −2."],
)"""

QUIZ = """\
sheet.quiz(
    "shifted",
    points=1,
    options={
        "It grows by 10": "The smallest value grows by 10 as well.",
        "It stays the same": "Both ends move by the same amount.",
    },
)"""


def scaffold(path: Path) -> Path:
    """Write the notebook at `path`, which must be new."""
    path = path if path.suffix == ".ipynb" else path.with_name(f"{path.name}.ipynb")
    if path.exists():
        raise SheetError(f"{path} exists already. Choose another name.")
    text, code = new_markdown_cell, new_code_cell
    setup = "import numpy as np\n\nfrom lecturekit.sheets import Sheet\n\n"
    cells = [
        text(f"# {path.stem}\n\nAnswer each question, then run the check below it."),
        code(f"{setup}sheet = Sheet({path.stem!r})"),
        text(
            "## 1. A function\n\nWrite `spread(values)`. It takes a NumPy array of at least two "
            "numbers, and returns the largest minus the smallest."
        ),
        code(FUNCTION),
        code(CODE_QUESTION),
        text("## 2. A calculation\n\nWhat is the spread of 5, −2 and 4?"),
        code("### BEGIN SOLUTION\nby_hand = 7\n### END SOLUTION"),
        code(VALUE_QUESTION),
        text("## 3. A quiz\n\nYou add 10 to every value. What happens to the spread?"),
        code('### BEGIN SOLUTION\nshifted = "b"\n### END SOLUTION'),
        code(QUIZ),
        code("sheet.summary()"),
    ]
    metadata = {"kernelspec": notebooks.KERNEL, "lecturekit": {"format": FORMAT}}
    notebooks.write(new_notebook(cells=cells, metadata=metadata), path)
    return path
