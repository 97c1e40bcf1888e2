"""Run a solution notebook, and collect the questions that it declares with their answer keys."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from gradekit import notebooks
from gradekit.errors import SheetError
from gradekit.grading.key.objectives import with_objective
from gradekit.grading.limits import Allowance, Limits
from gradekit.grading.running.key_writer import Declared, read_declared
from gradekit.grading.running.session import Notebook, Session
from gradekit.grading.running.worker import entry
from gradekit.grading.sandbox.starting import TrustedWorkers
from gradekit.sheets.call_answer import SECONDS
from gradekit.sheets.declarations import PRACTICE_SEED, roughly
from gradekit.sheets.questions import Question, check_format
from gradekit.sheets.solution_markers import solutions_in, without_solutions

LIMITS = Limits(call=600, memory=2**50)  # an hour for a statement, and all the memory there is


@dataclass(frozen=True)
class Solution:
    path: Path
    notebook: NotebookNode
    seed: int  # of the cases on which students are graded
    declared: list[Declared]
    slow: dict[int, float]  # the seconds that slow statements took, by their cell's index
    boxes: dict[str, int]  # the Markdown cell that holds each written question's model answer

    @property
    def variable(self) -> str:
        """The name that the notebook gives its Sheet."""
        return self.declared[0].variable

    @property
    def questions(self) -> list[Question]:
        return [one.graded for one in self.declared]

    @property
    def cells(self) -> dict[str, int]:
        """The index of the cell that declares each question."""
        return {one.graded.name: one.cell for one in self.declared}

    @property
    def files(self) -> dict[str, bytes]:
        """The data files and modules that go with the sheet."""
        return {name: (self.path.parent / name).read_bytes() for name in self.declared[0].files}


def load(path: Path, seed: int = PRACTICE_SEED) -> Solution:
    """Run the solution notebook at `path`, with all your rights. It must be one that you trust."""
    path = path.resolve()
    notebook = read_solution(path)
    declared, slow = _run(path, notebook, seed)
    _refuse_faulty_declarations(path, notebook, declared)
    completed = [_completed(one, notebook, slow) for one in declared]
    return Solution(path, notebook, seed, completed, slow, _boxes(path, notebook, declared))


def read_solution(path: Path) -> NotebookNode:
    """Read the notebook. A cell that nbgrader's metadata calls a solution gets solution markers."""
    notebook = notebooks.read(path)
    check_format(notebook.metadata.get("lecturekit", {}).get("format", 1), path)
    has_metadata = any("nbgrader" in cell.metadata for cell in notebook.cells)
    if not any("Sheet(" in cell.source for cell in notebook.cells):
        kind = (
            "a source for nbgrader, whose tests earn no points here" if has_metadata else "no sheet"
        )
        raise SheetError(
            f'{path} is {kind}. Add `sheet = Sheet("{path.stem}")`, and declare each question '
            "with `sheet.code`, `sheet.value`, `sheet.quiz` or `sheet.written`. `lecturekit new` "
            "writes an example."
        )
    for index, cell in enumerate(notebook.cells):
        with naming_cell(path, notebook, index):
            marked = solutions_in(cell.source)  # which also finds a marker that is left open
        if cell.metadata.get("nbgrader", {}).get("solution") and not marked:
            cell.source = f"### BEGIN SOLUTION\n{without_solutions(cell.source)}\n### END SOLUTION"
    return notebook


def code_cells(notebook: NotebookNode) -> dict[str, str]:
    """Return the code cells by their number among all cells, as a worker takes them."""
    cells = enumerate(notebook.cells, 1)
    return {str(number): cell.source for number, cell in cells if cell.cell_type == "code"}


@contextmanager
def naming_cell(path: Path, notebook: NotebookNode, index: int) -> Iterator[None]:
    """Add the notebook's name and the cell to the message of a SheetError."""
    try:
        yield
    except SheetError as error:
        start = notebook.cells[index].source.strip().partition("\n")[0][:50]
        raise SheetError(f"{path.name}, cell {index + 1} (`{start}`): {error}") from None


def _run(path: Path, notebook: NotebookNode, seed: int) -> tuple[list[Declared], dict[int, float]]:
    """Run every statement in a worker, as a student's are run, and stop at the first error."""
    cells, slow = code_cells(notebook), defaultdict[int, float](float)
    with (
        TemporaryDirectory() as scratch,
        TrustedWorkers(entry(cells, []), LIMITS.memory, path.parent) as workers,
    ):
        key_file = Path(scratch, "key")
        key_file.touch()
        key = {"path": str(key_file), "seed": seed}
        running = Notebook(workers, cells, {}, LIMITS, Allowance(float("inf")), key=key)
        with closing(Session(running)) as session:
            for index, statement in enumerate(session.read()):
                written = key_file.stat().st_size
                seconds = session.run(index, patient=True, ready=True)
                if fault := session.faults.get(index):
                    with naming_cell(path, notebook, statement.cell - 1):
                        raise SheetError(fault.error.removeprefix("SheetError: ") or fault.text)
                is_declaration = key_file.stat().st_size > written  # students do not run it
                if seconds > 1 and not (statement.imports or is_declaration):
                    slow[statement.cell - 1] += seconds
        return read_declared(key_file), dict(slow)


def _refuse_faulty_declarations(
    path: Path, notebook: NotebookNode, declared: list[Declared]
) -> None:
    if not declared:
        raise SheetError(f"{path} declares no questions. Is it a student's copy, not the solution?")
    if any(one.sheet != path.stem or one.variable != declared[0].variable for one in declared):
        last = max(i for i, cell in enumerate(notebook.cells) if "Sheet(" in cell.source)
        with naming_cell(path, notebook, last):
            raise SheetError(f'the notebook needs exactly one Sheet("{path.stem}")')
    cells: dict[str, int] = {}
    for one in declared:
        if (name := one.graded.name) in cells:
            with naming_cell(path, notebook, one.cell):
                raise SheetError(f"`{name}` is already a question, in cell {cells[name] + 1}")
        cells[name] = one.cell
    for name in declared[0].files:
        if not (path.parent / name).is_file() or ".." in Path(name).parts or Path(name).anchor:
            raise SheetError(f"{path}: `files` names {name}, which is not a file in its folder")


def _completed(declared: Declared, notebook: NotebookNode, slow: dict[int, float]) -> Declared:
    """Add what a declaration cannot know: its objective's text, and the time of the cells above."""
    above = roughly(sum(seconds for cell, seconds in slow.items() if cell < declared.cell), SECONDS)

    def complete(question: Question) -> Question:
        return replace(with_objective(question, notebook), cell_seconds=above)

    return replace(
        declared,
        graded=complete(declared.graded),
        practice=complete(declared.practice),
        exam=replace(complete(declared.exam), see=""),
    )


def _boxes(path: Path, notebook: NotebookNode, declared: list[Declared]) -> dict[str, int]:
    boxes: dict[str, int] = {}
    for one in declared:
        if one.graded.kind == "written":
            taken = {*(other.cell for other in declared), *boxes.values()}
            with naming_cell(path, notebook, one.cell):
                boxes[one.graded.name] = _box_above(notebook, one.cell, taken)
    return boxes


def _box_above(notebook: NotebookNode, index: int, taken: set[int]) -> int:
    """Find the model answer. Code cells for a figure may lie below it, but no other question."""
    for above in takewhile(lambda above: above not in taken, range(index - 1, -1, -1)):
        if (cell := notebook.cells[above]).cell_type == "markdown" and solutions_in(cell.source):
            return above
    raise SheetError(
        "a written question needs its model answer above it, in Markdown, between solution markers"
    )
