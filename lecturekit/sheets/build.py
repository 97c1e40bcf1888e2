"""Derive the student's sheet and its practice cases from a solution notebook."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from lecturekit.errors import SheetError
from lecturekit.sheets import notebooks
from lecturekit.sheets.attempts import SECONDS
from lecturekit.sheets.authoring import PRACTICE_SEED
from lecturekit.sheets.files import write_whole
from lecturekit.sheets.handout import fingerprint, for_exam, for_practice, student_copy
from lecturekit.sheets.judging import judge
from lecturekit.sheets.questions import Question, practice_path, practice_text
from lecturekit.sheets.solution import Solution, load, naming_cell, run_cells
from lecturekit.sheets.trying import try_here
from lecturekit.sheets.versions import stamp
from lecturekit.sheets.worked import as_pointer, worked_answers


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
        paths = sorted(source.glob("*.ipynb")) if source.is_dir() else [source]
        if not paths or not source.exists():
            raise SheetError(f"There is no solution notebook at {source.resolve()}.")
        for path in paths:
            folder = path.resolve().parent
            home = folder.parent if folder.name == "solutions" else folder
            yield build(path, out or home / "exercises", exam, worked)


def build(path: Path, out: Path, exam: bool = False, worked: bool | None = None) -> Path:
    """Write the student's copy of the solution at `path` into the folder `out`."""
    _refuse_to_overwrite_work(out / path.name, exam)
    for name, content in prepare(path, exam, worked).contents().items():
        write_whole(out / name, content)
    return out / path.name


def prepare(path: Path, exam: bool, worked: bool | None) -> Handout:
    """`worked` answers go with it if True. If None, the course's own sheets point to theirs."""
    if exam and worked:
        raise SheetError("An exam cannot come with worked answers. Leave out --exam or --worked.")
    solution = load(path)
    questions, notebook = solution.questions(PRACTICE_SEED), student_copy(solution, exam)
    _refuse_given_answers(solution, notebook, questions)
    files = {name: (path.parent / name).read_bytes() for name in solution.files}
    stamp(notebook, questions, files, solution.path)
    warnings = [f"{slow}, and so may each grading" for slow in _slowness(solution, questions)]
    questions = [*map(for_exam, questions)] if exam else [*for_practice(questions, warnings)]
    is_the_courses = solution.notebook.metadata.get("lecturekit", {}).get("self_study")
    if worked or (worked is None and is_the_courses and not exam):
        answers = worked_answers(solution.notebook)
        kept = {name: one if worked else as_pointer(one) for name, one in answers.items()}
        questions = [replace(one, worked=kept.get(one.name, {})) for one in questions]
    for warning in warnings:
        print(f"Warning: {path.name}, {warning}.", file=sys.stderr)
    handout = Handout(path.stem, notebook, questions, files)
    with TemporaryDirectory() as scratch:  # holds what a student gets, and nothing else
        for name, content in handout.contents().items():
            write_whole(scratch / name, content)
        notebooks.execute(notebook, Path(scratch))
    return handout


def _slowness(solution: Solution, questions: list[Question]) -> Iterator[str]:
    for index, seconds in solution.slow.items():
        if seconds > SECONDS:
            yield f"cell {index + 1} takes {seconds:.0f} s"
    for question in questions:
        if seconds := question.call_seconds * len(question.cases):
            yield f"a check of `{question.name}` takes up to {seconds} s"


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
        given = question.is_drawn and namespace.get(question.name, ...) is not ...
        unforbidden = replace(question, forbid=[])
        if given or judge(question, try_here(unforbidden, namespace)).status == "passed":
            with naming_cell(solution.path, solution.notebook, solution.cells[question.name]):
                raise SheetError(
                    f"students would be given the answer to `{question.name}`. "
                    "Put it between ### BEGIN SOLUTION and ### END SOLUTION."
                )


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
