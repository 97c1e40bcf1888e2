"""Derive the student's sheet and its practice cases from a solution notebook."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from gradekit import notebooks
from gradekit.course.links import linked_files
from gradekit.errors import SheetError
from gradekit.files import write_whole
from gradekit.grading.automatic.control import run_control
from gradekit.grading.key.answer_key import key_of
from gradekit.grading.key.solution import Solution, code_cells, load, naming_cell
from gradekit.grading.key.student_copy import fingerprint, student_copy
from gradekit.grading.limits import Limits
from gradekit.grading.running.statements import split
from gradekit.grading.sandbox.confining import obstacle
from gradekit.sheets.call_answer import SECONDS
from gradekit.sheets.dependencies import behind
from gradekit.sheets.questions import Question, practice_path, practice_text
from gradekit.sheets.worked_answers import as_pointer, worked_answers
from gradekit.versions import stamp


@dataclass
class Handout:
    sheet: str
    notebook: NotebookNode
    questions: list[Question]
    files: dict[str, bytes]

    def contents(self) -> dict[Path, bytes]:
        text = notebooks.as_text(self.notebook)  # first, since it numbers the cells
        return {
            **{Path(name): content for name, content in self.files.items()},
            practice_path(Path(), self.sheet): practice_text(
                self.questions, self.notebook
            ).encode(),
            Path(f"{self.sheet}.ipynb"): text.encode(),
        }


def build_all(
    sources: list[Path], out: Path | None, exam: bool = False, worked: bool | None = None
) -> Iterator[Path]:
    """Build each solution notebook, or each one in a folder, into `out` or `exercises`."""
    for source in sources:
        paths = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
        if not paths or not source.exists():
            raise SheetError(f"There is no solution notebook at {source.resolve()}.")
        for path in paths:
            folder = path.resolve().parent
            home = folder.parent if folder.name == "solutions" else folder
            yield build(path, out or home / "exercises", exam, worked)


def build(path: Path, out: Path, exam: bool = False, worked: bool | None = None) -> Path:
    """Write the student's copy of the solution at `path` into the folder `out`."""
    _refuse_to_overwrite_work(out / path.name, exam)
    for name, content in make_handout(path, exam, worked).contents().items():
        write_whole(out / name, content)
    return out / path.name


def make_handout(path: Path, exam: bool, worked: bool | None) -> Handout:
    """Return the student's copy of a solution, with its checks and files.

    It has worked answers if `worked` is True. If `worked` is None, the course's own sheets get
    pointers to the worked answers in the installed course.
    """
    if exam and worked:
        raise SheetError("An exam cannot come with worked answers. Leave out --exam or --worked.")
    solution = load(path)
    notebook = student_copy(solution, exam)
    questions = [one.exam if exam else one.practice for one in solution.declared]
    stamp(notebook, solution.questions, solution.files, solution.path)
    is_the_courses = solution.notebook.metadata.get("lecturekit", {}).get("self_study")
    if worked or (worked is None and is_the_courses and not exam):
        answers = worked_answers(solution.notebook)
        kept = {name: one if worked else as_pointer(one) for name, one in answers.items()}
        questions = [replace(one, worked=kept.get(one.name, {})) for one in questions]
    refuse_unfair_questions(solution)
    files = solution.files | linked_files(notebook, path.parent)  # pictures make no new version
    handout = Handout(path.stem, notebook, questions, files)
    _run_untouched(handout, solution)
    for warning in _warnings(solution, exam):
        print(f"Warning: {path.name}, {warning}.", file=sys.stderr)
    return handout


def refuse_unfair_questions(solution: Solution) -> None:
    """Refuse the sheet unless the solution earns full marks, and the untouched sheet none."""
    key = key_of(solution, Limits())
    faults = run_control(key, confined=not obstacle(), untouched=True)
    for name in (question.name for question in key.questions if question.name in faults):
        with naming_cell(solution.path, solution.notebook, solution.cells[name]):
            raise SheetError(f"question `{name}` cannot be graded fairly. {faults[name]}")


def _run_untouched(handout: Handout, solution: Solution) -> None:
    """Store the outputs of the student's copy, which must run before anything is answered."""
    with TemporaryDirectory() as scratch:  # holds what a student gets, and nothing else
        for name, content in handout.contents().items():
            write_whole(scratch / name, content)
        try:
            notebooks.execute(handout.notebook, Path(scratch))
        except CellExecutionError as error:
            index = next(i for i, cell in enumerate(handout.notebook.cells) if _raised(cell))
            with naming_cell(solution.path, handout.notebook, index):
                raise SheetError(
                    f"the student's copy does not run before it is answered. It raises "
                    f"{error.ename}: {error.evalue}\nPut code that needs an answer under "
                    f"`if {solution.variable}.ready({_needed(handout, index)}):`."
                ) from None


def _raised(cell: NotebookNode) -> bool:
    return any(output.output_type == "error" for output in cell.get("outputs", []))


def _needed(handout: Handout, index: int) -> str:
    """Return the answers that a cell builds on, as arguments for `sheet.ready`."""
    statements = [one for one, _ in split(code_cells(handout.notebook)) if one.cell <= index + 1]
    read = {name for one in statements if one.cell == index + 1 for name in one.reads}
    used = behind(read, statements)[1]
    return ", ".join(f'"{one.name}"' for one in handout.questions if one.name in used) or "..."


def _warnings(solution: Solution, exam: bool) -> Iterator[str]:
    for index, seconds in solution.slow.items():
        if seconds > SECONDS:
            yield f"cell {index + 1} takes {seconds:.0f} s, and so may each grading"
    for question in solution.questions:
        if seconds := question.call_seconds * len(question.cases):
            yield f"a check of `{question.name}` takes up to {seconds} s, and so may each grading"
    if not exam:
        yield from (one.warning for one in solution.declared if one.warning)


def _refuse_to_overwrite_work(target: Path, exam: bool) -> None:
    if target.exists():
        old = notebooks.read(target)
        stamp = old.metadata.get("lecturekit", {})
        if stamp.get("exam") and not exam:
            raise SheetError(
                f"{target} is an exam, and this build would put the answers beside it. Add --exam, "
                "or choose another --out."
            )
        if stamp.get("built") != fingerprint(old.cells):
            raise SheetError(
                f"{target} has changes that a build would lose. Move or delete it first."
            )
