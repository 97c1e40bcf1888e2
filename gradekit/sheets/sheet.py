"""The `Sheet` class, with which authors declare questions and students check their answers."""

import ast
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from IPython.display import display

from gradekit.errors import SheetError
from gradekit.sheets import clicked_options as choices
from gradekit.sheets.declarations import Declaration, Generator, Mistake
from gradekit.sheets.dependencies import steps_of
from gradekit.sheets.feedback import Prose, explain, options_as_markdown, summarize
from gradekit.sheets.inputs import Function, decode
from gradekit.sheets.judging import NO_LOGIN, Result, judge, missing_quotes
from gradekit.sheets.notebook_state import preserved
from gradekit.sheets.plain_values import NotData
from gradekit.sheets.portable_functions import portable
from gradekit.sheets.questions import Question, read_practice
from gradekit.sheets.recording import SUMMARY, Recording
from gradekit.sheets.run_cases import builds_on, names_used, try_here, unless_waiting
from gradekit.sheets.stamps import outdated
from gradekit.sheets.try_corrections import with_located_mistake
from gradekit.sheets.worked_answers import Worked, as_markdown, on_offer

NO_NUMBERS = "Run the cell with your numbers first. This check needs to know those numbers."
Numbers = Callable[[Any], dict[str, Any]]  # from a NumPy generator


class Sheet:
    """A sheet. `name` is the solution's file name without `.ipynb`. Students also get `files`.

    Answers are found by name among the variables of the notebook that creates the Sheet.
    """

    recording: Recording | None = None  # set while the grader runs the notebook

    def __init__(self, name: str, *, files: Sequence[str] = ()) -> None:
        self.name, self.files = name, list(files)
        self._namespace, self._folder = sys._getframe(1).f_globals, Path.cwd()
        self._declarations: list[Declaration] = []
        self._loaded: dict[str, Question] = {}
        self._draws: dict[str, int] = {}
        self._passed: set[str] = set()  # at their latest check
        self._file = self._folder / Path(os.environ.get("JPY_SESSION_NAME") or f"{name}.ipynb").name
        self._recalled = choices.recall(self._file, name)

    @property
    def variable(self) -> str:
        """The name that the notebook gives this Sheet."""
        return next((key for key, one in self._namespace.items() if one is self), "sheet")

    def check(self, name: str) -> None:
        """Try the answer to one question, and show what passed and what to look at."""
        if self.recording:
            return self.recording.checked.add(name)
        self._warn_if_outdated()
        question = self._question(name)
        had_buttons = any(self._history) and not choices.is_typed(self._history)
        are_above = question.is_drawn or not (had_buttons or self._declarations)
        options = {} if are_above else question.options
        result = with_located_mistake(self._result(question), question, self._namespace)
        self._passed = self._passed | {name} if result.status == "passed" else self._passed - {name}
        worked, see = on_offer(self.name, question), question.see_from(self._folder)
        offer = self._offer(question, worked) if worked and result.status != "passed" else ""
        feedback = explain(result, question.hints, question.objective, options, see, offer)
        if name in self._clicks and self._namespace.get(name, ...) is ...:
            record = choices.record(
                name, self._clicks[name]
            )  # the output is where a click is saved
            feedback = replace(feedback, text=f"{feedback.text}\n{record}")
        display(feedback)
        if result.status == "passed" and "why" in worked:
            display(Prose(worked["why"]))

    def stuck(self, name: str) -> None:
        """Show an outline of the answer and, folded below it, a worked answer."""
        if self.recording:
            return
        question = self._question(name)
        worked = on_offer(self.name, question)
        display(
            Prose(as_markdown(question, worked) if worked else "There is no worked answer here.")
        )

    def summary(self) -> None:
        """Show the progress on the whole sheet."""
        if self.recording:
            return self.recording.checked.add(SUMMARY)
        self._warn_if_outdated()
        results = [self._result(self._question(name)) for name in self._questions()]
        notes = [
            f"`{result.name}` passed its check, but a cell that ran later has changed the result. "
            "The grader runs your notebook from top to bottom, and marks each answer when it "
            "reaches that answer's check."
            for result in results
            if result.status != "passed" and result.name in self._passed
        ]
        is_exam = any(question.exam for question in self._questions().values())
        display(summarize(results, notes, is_exam))

    def ready(self, *names: str) -> bool:
        """Whether these answers pass, so that a cell can use them. If not, say which are left."""
        if self.recording:
            return self.recording.ready
        left = [name for name in names if not self._result(self._question(name)).is_done]
        if left:
            print(f"Run this cell again when these answers are correct: {', '.join(left)}.")
        return not left

    def numbers(self, name: str, draw: int = 1) -> dict[str, Any]:
        """Show a question with your own numbers, and return them. In practice, change `draw`."""
        if self.recording:
            return decode(self.recording.given.get(name, {"dict": []}))
        if not isinstance(draw, int) or not self._question(name).is_drawn:
            raise SheetError(
                f"`{name}` must be a question with its own numbers, and `draw` must be an integer."
            )
        self._draws[name] = draw
        question = self._question(name)
        if question.numbers is None:
            print(NO_LOGIN)
            return {}
        display(Prose(question.text + options_as_markdown(question)))
        if question.figure:
            with preserved(self._namespace, name):
                question.figure(**decode(question.numbers))
        return decode(question.numbers)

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
        check: Callable[..., Any] | None = None,
        probe: Callable[..., Any] | None = None,
        see: str = "",
    ) -> None:
        """Declare a question whose answer is the function `name`. See docs/authoring.md."""
        wrong = mistakes or {}
        question = Question(
            name, "code", points, objective, [*hints], [*wrong], tolerance, [*forbid]
        )
        question = replace(question, check=check, probe=self._portable(name, probe), see=see)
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
        check: Callable[..., Any] | None = None,
        probe: Callable[..., Any] | None = None,
        numbers: Numbers | None = None,
        text: str = "",
        figure: Callable[..., Any] | None = None,
        see: str = "",
    ) -> None:
        """Declare a question whose answer is the variable `name`: a number, a list or a word."""
        wrong = mistakes or {}
        question = Question(
            name, "value", points, objective, [*hints], [*wrong], tolerance, see=see
        )
        question = replace(question, check=check, probe=self._portable(name, probe), text=text)
        question = replace(question, figure=self._portable(name, figure, "figure"))
        self._declare(Declaration(question, self._namespace, [*wrong.values()], numbers=numbers))

    def quiz(
        self,
        name: str,
        *,
        points: float,
        options: Mapping[str, str],
        objective: int | None = None,
        numbers: Numbers | None = None,
        text: str = "",
        figure: Callable[..., Any] | None = None,
        see: str = "",
    ) -> None:
        """Declare a quiz. `options` explains each; `name` holds the right letter or letters."""
        texts, right = dict(zip(ascii_lowercase, options, strict=False)), self._namespace.get(name)
        several = isinstance(right, list | tuple | set) or (
            isinstance(right, str) and len(right) > 1
        )
        question = Question(name, "quiz", points, objective, mistakes=[*options.values()])
        question = replace(question, options=texts, several=several, text=text, see=see)
        question = replace(question, figure=self._portable(name, figure, "figure"))
        self._declare(Declaration(question, self._namespace, numbers=numbers))

    def written(
        self,
        name: str,
        *,
        points: float,
        rubric: Mapping[str, float] | None = None,
        objective: int | None = None,
    ) -> None:
        """Declare a question that a person marks. The Markdown cell above has the model answer.

        With no points it is an open question, which nobody marks.
        """
        worth = [*rubric.values()] if isinstance(rubric, Mapping) else []
        fits = all(isinstance(one, int | float) and abs(one) <= points for one in worth)
        if points and not rubric:
            raise SheetError(
                f"question `{name}` has points but no rubric. Add one, such as "
                f'`rubric={{"A complete answer": {points:g}}}`.'
            )
        if points and not (worth and fits):
            raise SheetError(f"question `{name}`: `rubric` maps texts to points, up to ±{points:g}")
        question = Question(name, "written", points, objective, rubric=dict(rubric or {}))
        self._declare(Declaration(question, self._namespace))

    def _warn_if_outdated(self) -> None:
        if not self._declarations and (warning := outdated(self._file, self._folder, self.name)):
            print(warning)

    def _offer(self, question: Question, worked: Worked) -> str:
        call = f'run `{self.variable}.stuck("{question.name}")` in a new cell'
        if question.kind == "written":
            return f"After you have written your answer, {call} to see an example answer."
        what = "the steps and a worked answer" if "outline" in worked else "a worked answer"
        return f"If you need more help, {call}. It shows {what}."

    def _portable(
        self, name: str, function: Callable[..., Any] | None, role: str = "probe"
    ) -> Function | None:
        try:
            answers = [name, *(declaration.question.name for declaration in self._declarations)]
            return portable(function, answers) if function else None
        except NotData as error:
            raise SheetError(
                f"question `{name}`: its {role} runs beside the student's code, but {error}"
            ) from None

    def _declare(self, declaration: Declaration) -> None:
        name, points = declaration.question.name, declaration.question.points
        is_open = points == 0 and declaration.question.kind == "written"
        if not name.isidentifier() or not (points > 0 or is_open):
            raise SheetError(f"question `{name}`: it needs a Python name, and points above 0")
        question = declaration.question
        if bool(declaration.numbers) != bool(question.text):
            raise SheetError(f"question `{name}`: `numbers` and `text` go together")
        if question.figure and not declaration.numbers:
            raise SheetError(f"question `{name}`: a `figure` needs `numbers` to draw")
        if declaration.numbers and (question.check or question.probe):
            raise SheetError(f"question `{name}`: with `numbers`, there is no `check` or `probe`")
        self._declarations.append(declaration)
        if not self.recording:
            self._loaded[name] = declaration.verified()
            if declaration.numbers:
                self.numbers(name)
            self.check(name)
        elif self.recording.on_declaration:
            self.recording.on_declaration(self, declaration)

    def _questions(self) -> dict[str, Question]:
        if not self._loaded:
            self._loaded = {q.name: q for q in read_practice(self._folder, self.name)}
        return self._loaded

    def _question(self, name: str) -> Question:
        questions = self._questions()
        if name not in questions:
            raise SheetError(f"There is no question {name!r}. Choose from: {', '.join(questions)}.")
        if (question := questions[name]).variants or not question.is_drawn:
            return question.variant(None, self._draws.get(name, 1))
        login = self._namespace.get("login")  # in an exam
        return question.variant(login) if isinstance(login, str) and login.strip() else question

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
        name, answers = question.name, self._namespace
        if question.variants and name not in self._draws:  # as after a restart of the kernel
            return Result(name, question.points, "blank", message=NO_NUMBERS)
        if self._declarations and question.is_drawn:  # the author's is a function of the numbers
            with preserved(answers, name):
                answers = {name: answers[name](**decode(question.numbers))}
        if advice := missing_quotes(question, self._history, answers):
            return Result(name, question.points, "blank", message=advice)
        result = judge(question, try_here(question, answers))
        return choices.or_clicked(result, question, self._clicks)

    @property
    def _clicks(self) -> dict[str, str]:
        return {} if choices.is_typed(self._history) else self._recalled

    @property
    def _history(self) -> list[str]:
        """IPython's record of the cells that have run."""
        return self._namespace.get("_ih", [])
