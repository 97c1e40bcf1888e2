"""Read a solution notebook: run its cells here, and collect the questions that they declare."""

import io
import linecache
import os
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import Mock, patch

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from lecturekit.errors import SheetError
from lecturekit.sheets import notebooks
from lecturekit.sheets.attempts import Namespace
from lecturekit.sheets.authoring import Declaration
from lecturekit.sheets.markers import without_solutions
from lecturekit.sheets.questions import Question, check_format
from lecturekit.sheets.sheet import Sheet


@dataclass
class Solution:
    path: Path
    notebook: NotebookNode
    variable: str  # the name that the notebook gives its Sheet
    files: list[str]
    declarations: list[Declaration]
    cells: dict[str, int]  # the index of the cell that declares each question

    def questions(self, seed: int) -> list[Question]:
        """Every question with the cases of `seed`, checked against the solution."""
        drawn = []
        with chdir(self.path.parent):
            for declaration in self.declarations:
                with naming_cell(self.path, self.notebook, self.cells[declaration.question.name]):
                    drawn.append(declaration.verified(seed))
        return drawn


def load(path: Path) -> Solution:
    """Run the solution notebook at `path` in this process. It must be one that you trust."""
    path, cells = path.resolve(), dict[str, int]()
    notebook = notebooks.read(path)
    check_format(notebook.metadata.get("lecturekit", {}).get("format", 1), path)
    for index, cell in enumerate(notebook.cells):
        with naming_cell(path, notebook, index):
            without_solutions(cell.source, cell.cell_type == "code")
    sheets: dict[str, Sheet] = {}
    for index, namespace in run_cells(path, notebook):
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
    return Solution(path, notebook, variable, sheet.files, sheet._declarations, cells)


def run_cells(path: Path, notebook: NotebookNode) -> Iterator[tuple[int, Namespace]]:
    """Run the code cells with no output, checks or magics, pausing after each."""
    namespace = {"__name__": "__main__", "get_ipython": Mock(), "display": Mock()}
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            with naming_cell(path, notebook, index), _quietly(path.parent):
                code = TransformerManager().transform_cell(cell.source)
                label = f"{path}, cell {index + 1}, {hash(code):x}"
                linecache.cache[label] = (len(code), None, code.splitlines(keepends=True), label)
                exec(compile(code, label, "exec"), namespace)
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
        chdir(folder),
        patch.object(Sheet, "_silent", True),
        patch.dict(os.environ, MPLBACKEND="Agg"),
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
