"""A small course of an instructor's own, and students who work on its hand-outs."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gradekit import notebooks
from lecturekit.cli import main

EVEN_FIRST = {"even": "It halves.", "odd": "Try 2 × 1.", "prime": "Try 2 × 2."}
ODD_FIRST = {key: EVEN_FIRST[key] for key in ("odd", "prime", "even")}
DOUBLE = {"def double": "def double(x):\n    return x + x"}
TOTAL = {"total =": "total = double(numbers).sum()"}


def right(letter="a"):
    return DOUBLE | TOTAL | {"parity =": f'parity = "{letter}"'}


def region(code, indent=""):
    return "\n".join(indent + line for line in ("### BEGIN SOLUTION", code, "### END SOLUTION"))


def write_week(course, name, options=EVEN_FIRST, key="even", numbers="1, 2, 4", more=()):
    """A lecture, and a sheet of 2 + 1 + 1 points. `more` has further values, by name."""
    letter = "abc"[[*options].index(key)]
    cells = [
        new_markdown_cell(
            f"# {name}\n\n**Objectives.** After this sheet you can:\n\n"
            f"1. double numbers ([Doubling](../notebooks/{name}.ipynb#Doubling))\n2. tell parity"
        ),
        new_code_cell(
            f'import numpy as np\nfrom lecturekit.sheets import Sheet\nsheet = Sheet("{name}")'
        ),
        new_markdown_cell("## Double\n\nWrite `double(x)`."),
        new_code_cell("def double(x):\n" + region("return 2 * x  # the solution's own", "    ")),
        new_code_cell(
            'sheet.code("double", points=2, objective=1, '
            'cases={"arrays": lambda rng, size: (rng.normal(size=size),)})'
        ),
        new_markdown_cell("## Total\n\nAdd up the doubles of `numbers`."),
        new_code_cell(f"numbers = np.array([{numbers}])"),
        new_code_cell(region("total = double(numbers).sum()")),
        new_code_cell('sheet.value("total", points=1, objective=1)'),
        new_markdown_cell("## Parity\n\nWhat is a double?"),
        new_code_cell(region(f'parity = "{letter}"')),
        new_code_cell(f'sheet.quiz("parity", points=1, objective=2, options={options})'),
    ]
    for other in more:
        cells += [
            new_markdown_cell(f"## {other}\n\nWhat is six times seven?"),
            new_code_cell(region(f"{other} = 42")),
            new_code_cell(f'sheet.value("{other}", points=1, objective=1)'),
        ]
    notebooks.write(new_notebook(cells=cells), course / f"solutions/{name}.ipynb")
    lecture = [
        new_markdown_cell(
            f"## Doubling\n\n![Heaps](pictures/heaps.png) Go to [the sheet](../exercises/{name}"
            ".ipynb), [week 9](week9.ipynb), the [guide](../docs/teaching.md) or the "
            "[glossary](../docs/glossary.md). `f[a](b)` and $g[a](b)$ are no links."
        ),
        new_markdown_cell("Ask the back row.", metadata={"slideshow": {"slide_type": "notes"}}),
    ]
    notebooks.write(new_notebook(cells=lecture), course / f"notebooks/{name}.ipynb")
    (course / "notebooks/pictures").mkdir(exist_ok=True)
    (course / "notebooks/pictures/heaps.png").write_bytes(b"picture")
    return course / f"solutions/{name}.ipynb"


def add_cells(path, *cells, at=None):
    """Insert cells into a notebook, by default at its end."""
    notebook = notebooks.read(path)
    at = len(notebook.cells) if at is None else at
    notebook.cells[at:at] = cells
    notebooks.write(notebook, path)


def everything(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def work(path, answers, target=None):
    """Replace each cell that starts with a key of `answers`."""
    notebook = notebooks.read(path)
    for start, source in answers.items():
        [cell] = [cell for cell in notebook.cells if cell.source.startswith(start)]
        cell.source = source
    notebooks.write(notebook, target or path)
    return target or path


def sources(path):
    return [cell.source for cell in notebooks.read(path).cells]


def run(*words, status=0):
    assert main([*map(str, words)]) == status
