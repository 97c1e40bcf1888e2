"""A question as its author declares it, and the drawing of cases from that declaration."""

import inspect
import math
import textwrap
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, cycle, islice
from time import monotonic
from typing import Any

import numpy as np

from gradekit.errors import SheetError
from gradekit.sheets.call_answer import (
    Outcome,
    attempt,
    defining_names,
    guarded,
)
from gradekit.sheets.drawn_numbers import as_quiz, with_variants
from gradekit.sheets.inputs import decode, encode, show
from gradekit.sheets.judging import alike, is_right, judge
from gradekit.sheets.notebook_state import Namespace, preserved
from gradekit.sheets.plain_values import NotData, plain, same
from gradekit.sheets.questions import Case, Question
from gradekit.sheets.run_cases import try_here
from gradekit.sheets.time_limits import OutOfTime

PRACTICE_SEED = 0
SIZES = range(1, 9)  # a group has one case of each size
FRESH = 3  # the number of random cases in a `steady` group
EXTRA_DRAWS = 400  # further cases tried, to tell the mistakes apart
AUTHOR_SECONDS = 60  # for one call of a generator or a solution

Generator = Callable[[np.random.Generator, int], tuple[Any, ...]]
Mistake = Callable[..., Any] | tuple[str, ...]


@dataclass
class Declaration:
    """A question with no cases yet, and the code that makes them."""

    question: Question
    namespace: Namespace  # the solution notebook's
    wrong: Sequence[Any] = ()  # one for each of the question's mistakes
    generators: Mapping[str, Generator] = field(default_factory=dict)
    examples: Sequence[tuple[tuple[Any, ...], Any]] = ()
    alternative: Callable[..., Any] | None = None
    numbers: Callable[[np.random.Generator], dict[str, Any]] | None = None
    _times: list[float] = field(default_factory=list)  # of the solution's calls

    def draw(self, seed: int) -> Question:
        """Return the question with new cases, on which each declared mistake can be recognised."""
        name = self.question.name
        try:
            if self.question.kind == "written":
                return self.question
            if name not in self.namespace:
                raise SheetError("no cell above defines a solution of that name")
            with preserved(self.namespace, name, self):
                if self.numbers:
                    answers = self.namespace[name], self.wrong
                    return with_variants(self.question, self.numbers, *answers)
                if self.question.kind != "code":
                    return self._with_one_case()
                return self._with_cases(np.random.default_rng([seed, zlib.crc32(name.encode())]))
        except (SheetError, NotData) as error:
            raise SheetError(f"question `{name}`: {error}") from None

    def verified(self, seed: int = PRACTICE_SEED) -> Question:
        """Draw the cases, and make sure that the solution and its alternative pass them."""
        question, name = self.draw(seed), self.question.name
        answers = {} if question.is_drawn else {"solution": self.namespace}
        if self.alternative:
            answers["alternative"] = {name: self.alternative}
        for label, namespace in answers.items():
            result = judge(question, try_here(question, namespace))
            if not result.is_done:
                facts = "".join(f"\n  {key}: {text}" for key, text in result.evidence.items())
                why = f" {result.message}" if question.check or not facts else ""
                raise SheetError(f"question `{name}`: the {label} fails its own check.{why}{facts}")
        return question

    def mistaken_answers(self) -> list[Namespace]:
        """For each mistake, the notebook's names as a student who makes it would have them."""
        name, spaces = self.question.name, []
        letters: list[Any] = [
            letter for letter in self.question.options if letter not in self.namespace[name]
        ]
        for wrong in [*letters, *self.wrong]:
            spaces.append({**self.namespace, name: wrong})
            if self.question.kind == "code" and not callable(wrong):
                exec(_edited(self.namespace[name], wrong), spaces[-1])
        return spaces

    def _with_one_case(self) -> Question:
        if self.question.kind == "quiz":
            return as_quiz(self.question, self.namespace[self.question.name])
        wrong = [self._mistaken(namespace, None) for namespace in self.mistaken_answers()]
        cases = [Case("answer", None, self._solve(None), wrong)]
        return self._complete(cases, self._weaknesses(cases))

    def _with_cases(self, rng: np.random.Generator) -> Question:
        if not self.generators:
            raise SheetError("`cases` needs at least one generator")
        for name in self.question.forbid:
            try:
                defining_names(name)
            except (ImportError, AttributeError, ValueError):
                raise SheetError(f"`forbid` names {name}, which cannot be imported") from None
        mistaken, first_group = self.mistaken_answers(), next(iter(self.generators))
        cases = [self._case(first_group, args, mistaken) for args, _ in self.examples]
        cases = [
            replace(case, expected=plain(known))
            for case, (_, known) in zip(cases, self.examples, strict=True)
        ]
        stream = self._stream(rng, mistaken)
        cases += islice(stream, len(SIZES) * len(self.generators))
        weaknesses = self._weaknesses(cases)
        for _ in range(EXTRA_DRAWS):
            if not weaknesses:
                break
            more = [*cases, next(stream)]
            if len(left := self._weaknesses(more)) < len(weaknesses):
                cases, weaknesses = more, left
        return self._complete(cases, weaknesses)

    def _complete(self, cases: list[Case], weaknesses: list[str]) -> Question:
        if weaknesses:
            raise SheetError(weaknesses[0])
        usual = sorted(self._times)[-2:][0]  # the slowest may have waited for an import
        return replace(self.question, cases=cases, call_seconds=roughly(usual, 1))

    def _stream(self, rng: np.random.Generator, mistaken: list[Namespace]) -> Iterator[Case]:
        for size in cycle(SIZES):
            for group, generate in self.generators.items():
                try:
                    with guarded(None, AUTHOR_SECONDS):
                        args = generate(rng, size)
                except (Exception, OutOfTime) as error:
                    raise SheetError(f"the generator for '{group}' raised {error!r}") from None
                yield self._case(group, args, mistaken)

    def _case(self, group: str, args: tuple[Any, ...], mistaken: list[Namespace]) -> Case:
        if not isinstance(args, tuple):
            raise SheetError(f"'{group}' must give a tuple of arguments, such as `(counts,)`")
        encoded = encode(list(args))
        wrong = [self._mistaken(namespace, encoded) for namespace in mistaken]
        return Case(group, encoded, self._solve(encoded), wrong)

    def _mistaken(self, namespace: Namespace, args: list[Any] | None) -> Outcome:
        """Return a mistake's outcome without its detail, which would quote the solution's code."""
        outcome = attempt(namespace, self.question.name, args, probe=self.question.probe)
        return Outcome(outcome.kind, outcome.value)

    def _solve(self, args: list[Any] | None) -> Any:
        start = monotonic()
        outcome = attempt(
            self.namespace, self.question.name, args, (), AUTHOR_SECONDS, self.question.probe
        )
        self._times.append(monotonic() - start)
        if outcome.kind == "blank":
            raise SheetError("the solution is still blank")
        if outcome.kind != "value":
            on = "" if args is None else f" on {show(tuple(decode(args)))}"
            raise SheetError(
                f"the solution fails its own check{on}: {outcome.value} {outcome.detail}"
            )
        return outcome.value

    def _weaknesses(self, cases: list[Case]) -> list[str]:
        """List the wrong answers that these cases cannot detect, or cannot tell apart."""
        question, weaknesses = self.question, []
        messages, tolerance = question.mistakes, question.tolerance
        for group in () if question.probe else self.generators:  # "raises an error" is a fair group
            first, *rest = (case.expected for case in cases if case.group == group)
            if all(same(first, other, tolerance) for other in rest):
                weaknesses.append(
                    f"every case of '{group}' has one answer, so a constant would score"
                )
        for k, message in enumerate(messages):
            if all(is_right(question, case, case.mistaken[k]) for case in cases):
                weaknesses.append(f"the mistake '{message}' gives the right answer on every case")
        for a, b in combinations(range(len(messages)), 2):
            if all(alike(case.mistaken[a], case.mistaken[b], tolerance) for case in cases):
                weaknesses.append(f"no case tells '{messages[a]}' from '{messages[b]}'")
        return weaknesses


def steady(generate: Generator, *fixed: tuple[Any, ...], seed: int = 0) -> Generator:
    """Return a generator of three random cases and five constant cases.

    The constant cases are `fixed`, filled up with draws from `seed`. They must catch every mistake
    that the random cases can catch. Otherwise the score of a wrong answer depends on luck.
    """
    if len(fixed) > len(SIZES) - FRESH:
        raise SheetError(f"`steady` takes up to {len(SIZES) - FRESH} fixed cases. Add a group.")

    def draw(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
        if size <= FRESH:
            return generate(rng, size)
        if size - FRESH <= len(fixed):
            return fixed[size - FRESH - 1]
        return generate(np.random.default_rng([seed, size]), size)

    return draw


def roughly(seconds: float, least: float) -> int:
    """Round a time up to a power of 2, or to 0 below `least`, so that reruns give the same number.

    >>> roughly(0.4, 1), roughly(20, 5)
    (0, 32)
    """
    return 2 ** math.ceil(math.log2(seconds)) if seconds >= least else 0


def _edited(solution: Callable[..., Any], edits: tuple[str, ...]) -> Any:
    """Compile the solution's source after the replacements (old, new, old, new, …)."""
    if not isinstance(edits, tuple) or len(edits) % 2:
        raise SheetError(f"a mistake is a function or a tuple (old, new), not {edits!r}")
    source = textwrap.dedent(inspect.getsource(solution))
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        if old not in source:
            raise SheetError(f"a mistake replaces `{old}`, which is not in the solution")
        source = source.replace(old, new)
    try:
        return compile(source, "<mistake>", "exec")
    except SyntaxError as error:
        raise SheetError(f"the mistake {edits!r} is not valid Python: {error.msg}") from None
