"""Work out each question's answer key at the moment when the solution notebook declares it.

This runs in the worker that runs the solution. The results go to the grader as pickles, since a
question's `check` is a function. Nothing from a student's worker is ever unpickled.
"""

import pickle
import sys
from base64 import b64encode
from dataclasses import dataclass, replace
from pathlib import Path

import cloudpickle

from gradekit.sheets.declarations import PRACTICE_SEED, Declaration
from gradekit.sheets.exam_form import for_exam
from gradekit.sheets.notebook_state import preserved
from gradekit.sheets.plain_values import NotData
from gradekit.sheets.portable_functions import portable
from gradekit.sheets.questions import Question
from gradekit.sheets.sheet import Sheet


@dataclass(frozen=True)
class Declared:
    """One question of a solution, in each of the forms in which it is used."""

    cell: int  # the index of the cell that declares it
    graded: Question  # with the cases on which students are graded
    practice: Question  # for a practice file
    exam: Question  # for an exam's practice file
    warning: str  # why the practice file cannot have the question's `check`
    value: str  # a value question's answer, to stand in for a wrong one; see `pickled`
    sheet: str  # the name and the `files` of the Sheet that declares it
    files: list[str]
    variable: str  # the notebook's name for that Sheet


class KeyWriter:
    """Appends a `Declared` to the file at `path` for each declaration."""

    def __init__(self, path: str, seed: int) -> None:
        self._path, self._seed, self._folder = Path(path), seed, Path.cwd()
        self._libraries, self._names = set(sys.modules), list[str]()
        self.cell = 0  # the index of the cell that is running

    def write(self, sheet: Sheet, declaration: Declaration) -> None:
        name, namespace = declaration.question.name, declaration.namespace
        self._names.append(name)
        graded = practice = declaration.verified(PRACTICE_SEED)
        if self._seed != PRACTICE_SEED and practice.kind == "code":
            graded = declaration.verified(self._seed)
        with preserved(namespace, name):
            exam = for_exam(practice, namespace)
        practice, warning = self._for_practice(practice)
        is_variable = graded.kind == "value" and not graded.is_drawn
        value = pickled(namespace[name]) if is_variable else ""
        facts = sheet.name, sheet.files, sheet.variable
        self._pickle_own_modules_whole()
        with self._path.open("ab") as file:
            cloudpickle.dump(
                Declared(self.cell, graded, practice, exam, warning, value, *facts), file
            )

    def _for_practice(self, question: Question) -> tuple[Question, str]:
        """Keep the answers, but no rubric, no exam's numbers and no check with solution code."""
        question = replace(question, rubric={}, own_variants=[])
        try:
            return replace(
                question, check=question.check and portable(question.check, self._names)
            ), ""
        except NotData as error:
            return replace(question, check=None, sealed=True), (
                f"students cannot have the check of `{question.name}`, since {error}. They learn "
                "only whether an answer is yours, a named mistake, or of the right form"
            )

    def _pickle_own_modules_whole(self) -> None:
        """A check may use a module from the solution's folder, which the grader cannot import."""
        for name in sys.modules.keys() - self._libraries:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if Path(file.removesuffix(".py")).is_relative_to(self._folder / name.partition(".")[0]):
                cloudpickle.register_pickle_by_value(sys.modules[name])


def pickled(value: object) -> str:
    """Return a value as text for a student's worker, or "" if it cannot be sent.

    Unlike cloudpickle, pickle stores only the names of functions and classes, and never their code.
    """
    try:
        return b64encode(pickle.dumps(value)).decode()
    except Exception:
        return ""


def read_declared(path: Path) -> list[Declared]:
    found = []
    with path.open("rb") as file:
        while file.peek(1):
            found.append(pickle.load(file))
    return found
