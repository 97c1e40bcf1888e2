"""What a class is marked against: a solution's questions, with the cases of one seed."""

import secrets
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from nbformat import NotebookNode

from gradekit.errors import SheetError
from gradekit.files import digest, with_unix_line_ends
from gradekit.grading.key.solution import Solution, code_cells, load
from gradekit.grading.key.student_copy import student_copy, typed_copy
from gradekit.grading.limits import Limits
from gradekit.installed import package_files
from gradekit.sheets.declarations import PRACTICE_SEED
from gradekit.sheets.questions import Question, practice_text
from gradekit.sheets.solution_markers import solutions_in, without_solutions
from gradekit.sheets.stamps import stamp_of
from gradekit.versions import version_of


@dataclass(frozen=True)
class AnswerKey:
    path: Path
    digest: str  # of the solution notebook and its files
    seed: int
    questions: list[Question]
    solution: dict[str, str]  # its code cells, by number
    blank: dict[str, str]  # those of the student's copy
    typed: dict[str, str]  # those of the student's copy, with the solution typed in
    values: dict[str, str]  # the right values, pickled, to stand in for wrong ones
    files: dict[str, bytes]
    limits: Limits
    practice: dict[str, Question]  # the coding questions, with the cases that students have
    handout: list[NotebookNode]  # all cells of the student's copy
    prompts: dict[str, NotebookNode]  # the Markdown cell that asks each question, if one does
    models: dict[str, list[NotebookNode]]  # each written question's model answer and figures
    versions: set[str]  # its stamps, as a practice sheet and as an exam
    earlier: Sequence[Question] = ()  # that only earlier versions ask, which somebody answered

    @property
    def text(self) -> str:
        return "\n".join(cell.source for cell in self.handout if cell.cell_type != "code")

    @property
    def sheet(self) -> str:
        return self.path.stem

    @property
    def points(self) -> dict[str, float]:
        return {question.name: question.points for question in self.questions}

    @property
    def total(self) -> float:
        return sum(self.points.values())

    @property
    def columns(self) -> dict[str, Question]:
        """Every question that somebody in the class has."""
        return {question.name: question for question in [*self.questions, *self.earlier]}

    def file(self, name: str) -> bytes | None:
        """Return the content of a file in the solution's folder, or None if there is none."""
        path = self.path.parent / name
        return path.read_bytes() if path.is_file() else None

    @cached_property
    def fingerprint(self) -> str:
        """Return a digest of everything that can change a mark, the grader's code included."""
        # A check is code, and is in `solution`. Measured times differ on a busy machine.
        stored = [replace(q, check=None, call_seconds=0, cell_seconds=0) for q in self.questions]
        limits = replace(self.limits, solution=0)
        told = practice_text(stored), [*self.solution.values()], self.files, limits
        return digest((repr(told) + _code_digest()).encode())


@cache
def _code_digest() -> str:
    return digest(b"".join(package_files().values()))


def make_key(path: Path, seed: int | None, limits: Limits) -> AnswerKey:
    """Run the solution, with the cases of `seed` or of a new seed that nobody can foresee."""
    if seed is not None and seed <= PRACTICE_SEED:
        raise SheetError(f"The seed must be above {PRACTICE_SEED}, which gives the practice cases.")
    *spares, last = [seed] if seed else [1 + secrets.randbelow(10**9) for _ in range(3)]
    for spare in spares:
        with suppress(SheetError):  # a rare draw cannot tell two mistakes apart
            return _graded_key(load(path, spare), limits)
    return _graded_key(load(path, last), limits)


def _graded_key(solution: Solution, limits: Limits) -> AnswerKey:
    if not any(question.points for question in solution.questions):
        raise SheetError(
            f"No question in {solution.path} has points, so there is nothing to grade."
        )
    return key_of(solution, limits)


def key_of(solution: Solution, limits: Limits) -> AnswerKey:
    with warnings.catch_warnings(action="ignore"):  # about the cell ids of an older notebook
        blank, sealed = student_copy(solution), student_copy(solution, exam=True)
    questions, files = [one for one in solution.questions if one.points], solution.files
    practice = (
        replace(one.practice, check=one.graded.check, sealed=False) for one in solution.declared
    )
    content = b"".join(map(with_unix_line_ends, [solution.path.read_bytes(), *files.values()]))
    return AnswerKey(
        path=solution.path,
        digest=digest(content),
        seed=solution.seed,
        questions=questions,
        solution=code_cells(solution.notebook),
        blank=code_cells(blank),
        typed=typed_copy(solution),
        values={one.graded.name: one.value for one in solution.declared if one.value},
        files=files,
        limits=limits.fitted(questions),
        practice={question.name: question for question in practice if question.kind == "code"},
        handout=blank.cells,
        prompts=_prompts(solution),
        models=_models(solution),
        versions={version_of(stamp_of(one)["built"], questions, files) for one in (blank, sealed)},
    )


def _prompts(solution: Solution) -> dict[str, NotebookNode]:
    prompts = {}
    for name, end in solution.cells.items():
        start = max((at + 1 for at in solution.cells.values() if at < end), default=0)
        for cell in solution.notebook.cells[start : solution.boxes.get(name, end) + 1]:
            if cell.cell_type == "markdown" and (text := without_solutions(cell.source)).strip():
                prompts[name] = NotebookNode(cell, source=text)
    return prompts


def _models(solution: Solution) -> dict[str, list[NotebookNode]]:
    models, marked = {}, {question.name for question in solution.questions if question.points}
    for name, at in (box for box in solution.boxes.items() if box[0] in marked):
        cells = solution.notebook.cells[at : solution.cells[name]]
        models[name] = [
            NotebookNode(cell, source=solutions_in(cell.source) or cell.source) for cell in cells
        ]
    return models
