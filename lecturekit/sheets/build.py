"""Derive the student's sheet and its practice cases from a solution notebook."""

import hashlib
import re
import sys
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lecturekit.errors import SheetError
from lecturekit.sheets import notebooks
from lecturekit.sheets.attempts import SECONDS, attempt
from lecturekit.sheets.authoring import PRACTICE_SEED
from lecturekit.sheets.choices import PROMPT
from lecturekit.sheets.files import write_whole
from lecturekit.sheets.judging import judge
from lecturekit.sheets.markers import MARKER, without_solutions
from lecturekit.sheets.questions import FORMAT, Question, practice_path, practice_text
from lecturekit.sheets.solution import Solution, load, naming_cell, run_cells


def build_all(sources: list[Path], out: Path | None) -> Iterator[Path]:
    """Build each solution notebook, or each one in a folder, into `out` or `exercises`."""
    for source in sources:
        paths = sorted(source.glob("*.ipynb")) if source.is_dir() else [source]
        if not paths or not source.exists():
            raise SheetError(f"There is no solution notebook at {source.resolve()}.")
        for path in paths:
            folder = path.resolve().parent
            home = folder.parent if folder.name == "solutions" else folder
            yield build(path, out or home / "exercises")


def build(path: Path, out: Path) -> Path:
    """Write the student's copy of the solution at `path` into the folder `out`."""
    solution, target = load(path), out / path.name
    _refuse_to_overwrite_work(target)
    questions, notebook = solution.questions(PRACTICE_SEED), student_copy(solution)
    _refuse_given_answers(solution, notebook, questions)
    for warning in _slowness(solution, questions):
        print(f"Warning: {path.name}, {warning}. Each student's grading may too.", file=sys.stderr)
    beside = {Path(name): (path.parent / name).read_bytes() for name in solution.files}
    beside[practice_path(Path(), path.stem)] = practice_text(questions).encode()
    with TemporaryDirectory() as scratch:  # holds what a student gets, and nothing else
        for name, content in beside.items():
            write_whole(scratch / name, content)
        notebooks.execute(notebook, Path(scratch))
    for name, content in beside.items():
        write_whole(out / name, content)
    notebooks.write(notebook, target)
    return target


def student_copy(solution: Solution) -> NotebookNode:
    """The notebook with blanks for its solutions and checks for its declarations, not yet run."""
    questions = [declaration.question for declaration in solution.declarations]
    variables = [question.name for question in questions if question.kind != "code"]
    quizzes = [question for question in questions if question.kind == "quiz"]
    cells: list[NotebookNode] = []
    for index, original in enumerate(solution.notebook.cells):
        with naming_cell(solution.path, solution.notebook, index):
            if declared := [name for name, at in solution.cells.items() if at == index]:
                if any(map(MARKER.match, original.source.splitlines())):
                    raise SheetError("a declaration needs its own cell, below the solution's")
                calls = (f'{solution.variable}.check("{name}")' for name in declared)
                cell = new_code_cell("\n".join(calls))
            else:
                cell = deepcopy(original)
                cell.source = without_solutions(cell.source, cell.cell_type == "code", variables)
        for quiz in quizzes if cell.cell_type == "code" else ():
            blank = re.compile(rf"^{quiz.name} = \.\.\.$", re.MULTILINE)
            if blank.search(cell.source):
                if not cells or cells[-1].cell_type != "markdown":
                    cells.append(new_markdown_cell())
                cells[-1].source += _options(quiz)
                cell.source = blank.sub(rf"\g<0>  {PROMPT}", cell.source)
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if attachments := cell.pop("attachments", None):
            cell.attachments = {k: v for k, v in attachments.items() if k in cell.source}
        if cell.source.strip():
            cells.append(cell)
    stamp = {"format": FORMAT, "sheet": solution.path.stem, "built": _fingerprint(cells)}
    return new_notebook(cells=cells, metadata={"lecturekit": stamp})


def _slowness(solution: Solution, questions: list[Question]) -> Iterator[str]:
    for index, seconds in solution.slow.items():
        if seconds > SECONDS:
            yield f"cell {index + 1} takes {seconds:.0f} s"
    for question in questions:
        if seconds := question.call_seconds * len(question.cases):
            yield f"a check of `{question.name}` takes up to {seconds} s"


def _options(quiz: Question) -> str:
    """A quiz's options as Markdown, in which only `backticks` have a meaning."""
    special = re.compile(r"`[^`]+`|([\\`*_$<&~\[\]])")
    return "".join(
        f"\n\n**({letter})** " + special.sub(lambda m: f"&#{ord(m[1])};" if m[1] else m[0], text)
        for letter, text in quiz.options.items()
    )


def _refuse_given_answers(
    solution: Solution, notebook: NotebookNode, questions: list[Question]
) -> None:
    """The untouched sheet must run from top to bottom, and must pass nothing."""
    try:
        *_, (_, namespace) = run_cells(solution.path, notebook)
    except SheetError as error:
        raise SheetError(
            f"The student's copy does not run before it is answered: {error}\n"
            "Put code that needs an answer under `if sheet.ready(...):`."
        ) from None
    for question in questions:
        outcomes = [attempt(namespace, question.name, case.args) for case in question.cases]
        if judge(question, outcomes).status == "passed":
            with naming_cell(solution.path, solution.notebook, solution.cells[question.name]):
                raise SheetError(
                    f"students would be given the answer to `{question.name}`. "
                    "Put it between ### BEGIN SOLUTION and ### END SOLUTION."
                )


def _refuse_to_overwrite_work(target: Path) -> None:
    if target.exists():
        old = notebooks.read(target)
        if old.metadata.get("lecturekit", {}).get("built") != _fingerprint(old.cells):
            raise SheetError(
                f"{target} has changes that a build would lose. Move or delete it first."
            )


def _fingerprint(cells: list[NotebookNode]) -> str:
    text = "\0".join(cell.source for cell in cells if cell.source.strip())
    return hashlib.sha256(text.encode()).hexdigest()[:16]
