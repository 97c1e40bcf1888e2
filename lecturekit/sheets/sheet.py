"""The object that a sheet's cells talk to: authors declare questions, and students check them."""

import ast
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from time import monotonic
from typing import Any

from IPython.display import display

from lecturekit.errors import SheetError
from lecturekit.sheets import choices
from lecturekit.sheets.attempts import Outcome, attempt
from lecturekit.sheets.authoring import Declaration, Generator, Mistake
from lecturekit.sheets.dependencies import steps_of
from lecturekit.sheets.feedback import explain, summarize
from lecturekit.sheets.judging import Result, judge
from lecturekit.sheets.questions import Case, Question, read_practice
from lecturekit.sheets.trying import builds_on, names_used, try_cases, unless_waiting


class Sheet:
    """The sheet `name`, which is its solution notebook's stem. `files` go with it to students.

    Answers are found by name among the variables of the notebook that creates the Sheet.
    """

    _silent = False  # while a notebook is run only for its definitions, nothing is checked
    _ready = False  # and `ready` says this

    def __init__(self, name: str, *, files: Sequence[str] = ()) -> None:
        self.name, self.files = name, list(files)
        self._namespace, self._folder = sys._getframe(1).f_globals, Path.cwd()
        self._declarations: list[Declaration] = []
        self._loaded: dict[str, Question] = {}
        self._passed: set[str] = set()  # at their latest check
        notebook = Path(os.environ.get("JPY_SESSION_NAME") or f"{name}.ipynb").name
        self._recalled = choices.recall(self._folder / notebook, name)

    def check(self, name: str) -> None:
        """Try the answer to one question, and show what passed and what to look at."""
        if self._silent:
            return
        question = self._question(name)
        options = {} if choices.is_typed(self._history) else question.options  # or they are above
        result = self._result(question)
        self._passed = self._passed | {name} if result.status == "passed" else self._passed - {name}
        feedback = explain(result, question.hints, question.objective, options)
        if name in self._clicks and self._namespace.get(name, ...) is ...:
            record = choices.record(name, self._clicks[name])  # or running would wipe it
            feedback = replace(feedback, text=f"{feedback.text}\n{record}")
        display(feedback)

    def summary(self) -> None:
        """Show the progress on the whole sheet."""
        if self._silent:
            return
        results = [self._result(question) for question in self._questions().values()]
        notes = [
            f"`{result.name}` passed its check, but a cell that ran later has spoilt it. The "
            "grader counts an answer as it stands at its check, in a run from top to bottom."
            for result in results
            if result.status != "passed" and result.name in self._passed
        ]
        display(summarize(results, notes))

    def ready(self, *names: str) -> bool:
        """Whether these answers pass, so that a cell can use them. If not, say which are left."""
        if self._silent:
            return self._ready
        left = [name for name in names if self._result(self._question(name)).status != "passed"]
        if left:
            print(f"This cell comes to life once these answers pass: {', '.join(left)}.")
        return not left

    def code(
        self,
        name: str,
        *,
        points: float,
        cases: Mapping[str, Generator],
        examples: Sequence[tuple[tuple[Any, ...], Any]] = (),
        mistakes: Mapping[str, Mistake] | None = None,
        hints: Sequence[str] = (),
        alternative: Callable[..., Any] | None = None,
        forbid: Sequence[str] = (),
        tolerance: float = 1e-6,
        objective: int | None = None,
    ) -> None:
        """Declare a question whose answer is the function `name`. See docs/authoring.md."""
        wrong = mistakes or {}
        question = Question(
            name, "code", points, objective, [*hints], [*wrong], tolerance, [*forbid]
        )
        rest = [*wrong.values()], cases, examples, alternative
        self._declare(Declaration(question, self._namespace, *rest))

    def value(
        self,
        name: str,
        *,
        points: float,
        mistakes: Mapping[str, Any] | None = None,
        hints: Sequence[str] = (),
        tolerance: float = 1e-6,
        objective: int | None = None,
    ) -> None:
        """Declare a question whose answer is the variable `name`: a number, a list or a word."""
        wrong = mistakes or {}
        question = Question(name, "value", points, objective, [*hints], [*wrong], tolerance)
        self._declare(Declaration(question, self._namespace, [*wrong.values()]))

    def quiz(
        self, name: str, *, points: float, options: Mapping[str, str], objective: int | None = None
    ) -> None:
        """Declare a quiz. `options` explains each one; the variable `name` is the right letter."""
        why = dict(zip(ascii_lowercase, options.values(), strict=False))
        texts, right = dict(zip(why, options, strict=True)), self._namespace.get(name)
        if not isinstance(right, str) or right not in why:
            raise SheetError(f"question `{name}`: a cell above must set it to one of {[*why]}")
        praise = why.pop(right)
        question = Question(name, "quiz", points, objective, mistakes=[*why.values()])
        question = replace(question, options=texts, praise=praise)
        self._declare(Declaration(question, self._namespace, [*why]))

    def _declare(self, declaration: Declaration) -> None:
        name, points = declaration.question.name, declaration.question.points
        if not name.isidentifier() or not points > 0:
            raise SheetError(f"question `{name}`: it needs a Python name, and points above 0")
        self._declarations.append(declaration)
        if not self._silent:
            self._loaded[name] = declaration.verified()
            self.check(name)

    def _questions(self) -> dict[str, Question]:
        if not self._loaded:
            self._loaded = {q.name: q for q in read_practice(self._folder, self.name)}
        return self._loaded

    def _question(self, name: str) -> Question:
        questions = self._questions()
        if name not in questions:
            raise SheetError(f"There is no question {name!r}. Choose from: {', '.join(questions)}.")
        return questions[name]

    def _result(self, question: Question) -> Result:
        return unless_waiting(self._judge(question), map(self._judge, self._builds_on(question)))

    def _builds_on(self, question: Question) -> Iterator[Question]:
        statements: list[ast.stmt] = []
        for cell in self._history:
            with suppress(SyntaxError, ValueError):
                statements += ast.parse(cell).body
        used = names_used(self._namespace, question.name, steps_of(statements))
        yield from map(self._question, builds_on(question.name, [*self._loaded.values()], used))

    def _judge(self, question: Question) -> Result:
        def call(case: Case, seconds: float) -> tuple[Outcome, float]:
            start = monotonic()
            outcome = attempt(self._namespace, question.name, case.args, question.forbid, seconds)
            return outcome, monotonic() - start

        return choices.or_clicked(
            judge(question, try_cases(question, call)), question, self._clicks
        )

    @property
    def _clicks(self) -> dict[str, str]:
        return {} if choices.is_typed(self._history) else self._recalled

    @property
    def _history(self) -> list[str]:
        """IPython's record of the cells that have run."""
        return self._namespace.get("_ih", [])
