"""Read a solution notebook: run its cells here, and collect the questions that they declare."""

import __future__

import ast
import io
import linecache
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from time import monotonic
from unittest.mock import Mock, patch

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from lecturekit.errors import SheetError
from lecturekit.sheets import notebooks
from lecturekit.sheets.attempts import SECONDS, Namespace
from lecturekit.sheets.authoring import Declaration, roughly
from lecturekit.sheets.markers import solutions_in, without_solutions
from lecturekit.sheets.objectives import with_objective
from lecturekit.sheets.questions import Question, check_format
from lecturekit.sheets.sheet import Sheet

HINTS_AS_TEXT = __future__.annotations.compiler_flag


@dataclass
class Solution:
    path: Path
    notebook: NotebookNode
    variable: str  # the name that the notebook gives its Sheet
    files: list[str]
    declarations: list[Declaration]
    cells: dict[str, int]  # the index of the cell that declares each question
    slow: dict[int, float]  # the seconds of the slow statements, by their cell's index
    boxes: dict[str, int]  # the Markdown cell that holds each written question's model answer

    def questions(self, seed: int) -> list[Question]:
        """Every question with the cases of `seed`, checked against the solution."""
        drawn = []
        with _inside(self.path.parent):
            for declaration in self.declarations:
                with naming_cell(self.path, self.notebook, self.cells[declaration.question.name]):
                    question = declaration.verified(seed)
                above = sum(t for cell, t in self.slow.items() if cell < self.cells[question.name])
                question = with_objective(question, self.notebook)
                drawn.append(replace(question, cell_seconds=roughly(above, SECONDS)))
        return drawn


def load(path: Path) -> Solution:
    """Run the solution notebook at `path` in this process. It must be one that you trust."""
    path, cells = path.resolve(), dict[str, int]()
    notebook = notebooks.read(path)
    check_format(notebook.metadata.get("lecturekit", {}).get("format", 1), path)
    for index, cell in enumerate(notebook.cells):
        with naming_cell(path, notebook, index):
            marked = solutions_in(cell.source)  # which also finds a marker that is left open
        if cell.metadata.get("nbgrader", {}).get("solution") and not marked:
            cell.source = f"### BEGIN SOLUTION\n{without_solutions(cell.source)}\n### END SOLUTION"
    sheets: dict[str, Sheet] = {}
    slow: dict[int, float] = defaultdict(float)
    for index, namespace in run_cells(path, notebook, slow):
        sheets = {name: item for name, item in namespace.items() if isinstance(item, Sheet)}
        declared = [d for sheet in sheets.values() for d in sheet._declarations]
        with naming_cell(path, notebook, index):
            if len(sheets) > 1 or any(sheet.name != path.stem for sheet in sheets.values()):
                raise SheetError(f'the notebook needs exactly one Sheet("{path.stem}")')
            for name in (d.question.name for d in declared[len(cells) :]):
                if name in cells:
                    raise SheetError(f"`{name}` is already a question, in cell {cells[name] + 1}")
                cells[name] = index
    if not cells:
        raise SheetError(f"{path} declares no questions. Is it a student's copy, not the solution?")
    [(variable, sheet)] = sheets.items()
    for name in sheet.files:
        if not (path.parent / name).is_file() or ".." in Path(name).parts or Path(name).anchor:
            raise SheetError(f"{path}: `files` names {name}, which is not a file in its folder")
    boxes: dict[str, int] = {}
    for name in (
        one.question.name for one in sheet._declarations if one.question.kind == "written"
    ):
        with naming_cell(path, notebook, cells[name]):
            boxes[name] = _box_above(notebook, cells[name], {*cells.values(), *boxes.values()})
    return Solution(path, notebook, variable, sheet.files, sheet._declarations, cells, slow, boxes)


def _box_above(notebook: NotebookNode, index: int, taken: set[int]) -> int:
    """Code cells for a figure may lie between the two, but no other question."""
    for above in takewhile(lambda above: above not in taken, range(index - 1, -1, -1)):
        if (cell := notebook.cells[above]).cell_type == "markdown" and solutions_in(cell.source):
            return above
    raise SheetError(
        "a written question needs its model answer above it, in Markdown, between solution markers"
    )


def run_cells(
    path: Path, notebook: NotebookNode, slow: dict[int, float] | None = None
) -> Iterator[tuple[int, Namespace]]:
    """Run the code cells with no output, checks or magics, pausing after each. Note the `slow`."""
    namespace = {"__name__": "__main__", "get_ipython": Mock(), "display": Mock()}
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            with naming_cell(path, notebook, index), _quietly(path.parent):
                code = TransformerManager().transform_cell(cell.source)
                label = f"{path}, cell {index + 1}, {hash(code):x}"
                linecache.cache[label] = (len(code), None, code.splitlines(keepends=True), label)
                for node in ast.parse(code, label).body:
                    start = monotonic()
                    exec(compile(ast.Module([node], []), label, "exec", HINTS_AS_TEXT), namespace)
                    seconds, imports = monotonic() - start, ast.Import | ast.ImportFrom
                    if slow is not None and seconds > 1 and not isinstance(node, imports):
                        slow[index] += seconds
            yield index, namespace


@contextmanager
def naming_cell(path: Path, notebook: NotebookNode, index: int) -> Iterator[None]:
    """Turn any fault into one that says in which cell it is."""
    try:
        yield
    except Exception as error:
        start = notebook.cells[index].source.strip().partition("\n")[0][:50]
        cause = error if isinstance(error, SheetError) else f"{type(error).__name__}: {error}"
        raise SheetError(f"{path.name}, cell {index + 1} (`{start}`): {cause}") from error


@contextmanager
def _quietly(folder: Path) -> Iterator[None]:
    with (
        _inside(folder),
        patch.object(Sheet, "_silent", True),
        patch.dict(os.environ, MPLBACKEND="Agg"),
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """Files and modules are found in `folder`. Another sheet may have a module of the same name."""
    known = set(sys.modules)
    try:
        with (
            chdir(folder),
            patch.object(sys, "path", [*sys.path, str(folder)]),
            patch.object(sys, "dont_write_bytecode", True),
        ):
            sys.path_importer_cache.pop(str(folder), None)
            yield
    finally:
        for name in set(sys.modules) - known:
            top, file = folder / name.partition(".")[0], getattr(sys.modules[name], "__file__", "")
            if file and Path(file.removesuffix(".py")).is_relative_to(top):
                del sys.modules[name]
