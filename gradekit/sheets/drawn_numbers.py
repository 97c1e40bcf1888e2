"""Make the case of a quiz, and the variants of a question that has random numbers."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gradekit.errors import SheetError
from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.inputs import encode
from gradekit.sheets.judging import letters
from gradekit.sheets.plain_values import plain, same
from gradekit.sheets.questions import Case, Question

PRACTICE, EXAM = 50, 500  # how many variants each has
BLANK = re.compile(r"\{\{(\w+)(?::([^{}]*))?\}\}")  # single braces belong to LaTeX


def as_quiz(question: Question, solution: Any) -> Question:
    """Sort the options' explanations, which `mistakes` holds so far, into wrong and right."""
    why, right = dict(zip(question.options, question.mistakes, strict=True)), plain(solution)
    chosen = letters(right, question.several) if isinstance(right, str | list) else ""
    if not chosen or not set(chosen) <= why.keys() or (len(chosen) > 1 and not question.several):
        raise SheetError(f"a cell above must set it to one of {[*why]}, or to a list of them")
    praise = "\n".join(why.pop(letter) for letter in chosen)
    case = Case("answer", None, chosen, [Outcome("value", letter) for letter in why])
    return replace(question, mistakes=[*why.values()], praise=praise, cases=[case])


def with_variants(
    question: Question, generate: Callable[..., Any], solution: Any, wrong: Sequence[Any]
) -> Question:
    """Add the variants. Their seeds are fixed, so `build` and the grader make the same ones."""
    if not callable(solution):
        raise SheetError("with `numbers`, the solution must be a function of them")
    variants, answers = [], []
    for number in range(PRACTICE + EXAM):
        numbers = None
        try:
            numbers = generate(np.random.default_rng([number, zlib.crc32(question.name.encode())]))
            answers.append(solution(**numbers))
            several = question.kind == "quiz" and not isinstance(answers[0], str)
            question = replace(question, several=several)
            variant = _variant(question, numbers, answers[-1], wrong)
            if variant["mistakes"] == question.mistakes:  # no need to store them again
                del variant["mistakes"]
            variants.append(variant)
        except Exception as error:
            on = "in `numbers`" if numbers is None else f"for the numbers {numbers}"
            raise SheetError(f"{type(error).__name__} {on}: {error}") from None
    first, *rest = (variant["cases"][0].expected for variant in variants)
    if all(same(first, other, question.tolerance) for other in rest):
        raise SheetError("all draws of `numbers` have one answer")
    return replace(
        question, text="", variants=variants[:PRACTICE], own_variants=variants[PRACTICE:]
    )


def _variant(
    question: Question, numbers: dict[str, Any], answer: Any, wrong: Sequence[Any]
) -> dict[str, Any]:
    def filled(text: str) -> str:
        return BLANK.sub(lambda blank: _written(numbers[blank[1]], blank[2] or ""), text)

    variant = {"numbers": encode(numbers), "text": filled(question.text)}
    if question.kind == "quiz":
        quiz = as_quiz(replace(question, mistakes=[*map(filled, question.mistakes)]), answer)
        options = {letter: filled(text) for letter, text in quiz.options.items()}
        return (
            variant
            | {"options": options}
            | {k: vars(quiz)[k] for k in ("mistakes", "praise", "cases")}
        )
    mistaken = [Outcome("value", plain(one(**numbers) if callable(one) else one)) for one in wrong]
    cases = [Case("answer", None, plain(answer), mistaken)]
    return variant | {"mistakes": [*map(filled, question.mistakes)], "cases": cases}


def _written(number: Any, style: str) -> str:
    if isinstance(number, pd.DataFrame):
        return f"\n\n```\n{number.to_string()}\n```\n\n"
    return format(number.tolist() if isinstance(number, np.ndarray) else number, style)
