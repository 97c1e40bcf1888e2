"""Turn an answer's outcomes into a score and a message, for both the check and the grader."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.diagnosis import JudgedCase, describe, evidence, example
from gradekit.sheets.diagnosis.forms import form, kind_of, kinds_of
from gradekit.sheets.inputs import decode
from gradekit.sheets.plain_values import same, with_labels
from gradekit.sheets.questions import Case, Question

RESEMBLANCE = 0.75  # the share of wrong results that an answer must have in common with a mistake
UNJUDGED = "The check itself failed on this answer."
PERHAPS = "Your results are similar to those of a common mistake. Check whether you made it:"
NO_LOGIN = "Type your login in the first cell and run it. Then run this question's cells again."
COPY_FIRST = (
    "The results are correct, but your function changes its input. That can break the code that "
    "calls your function. Make a copy with `.copy()`, and change the copy."
)
NOT_ANSWERED = "Not answered yet. If you have typed an answer, run its cell. Then run this check."
WRITTEN = (
    "This check cannot read your written answer. A person will mark it after you hand in the "
    "sheet. An empty answer gets 0 points."
)
Status = Literal[
    "passed",
    "failed",
    "blank",
    "waiting",  # for an earlier answer that it uses
    "borrowed",  # it calls a library's version of what was asked for
    "accepted",  # it has the right form, and only the grader can tell whether it is right
    "malformed",  # it does not have that form
    "written",  # a person marks it
]


@dataclass(frozen=True)
class Result:
    name: str
    points: float
    status: Status
    score: float = 0
    message: str = ""
    mistake: str = ""  # the message of the recognised mistake
    groups: dict[str, bool] = field(default_factory=dict)
    evidence: dict[str, str] = field(default_factory=dict)  # the smallest failing case
    waits_for: list[str] = field(default_factory=list)
    pictures: dict[str, str] = field(default_factory=dict)  # of that case: SVG, by its alt text

    @property
    def is_done(self) -> bool:
        """Whether the check found nothing for the student to change."""
        return self.status in ("passed", "accepted", "written")


def judge(question: Question, outcomes: Sequence[Outcome]) -> Result:
    """Score the outcomes, one for each case. Each group that passes fully earns an equal share."""
    blank = Result(question.name, question.points, "blank", message=NOT_ANSWERED)
    if question.kind == "written":
        return replace(blank, status="written", message=WRITTEN)
    if not question.cases:  # its variant follows from the login
        return replace(blank, message=NO_LOGIN)
    if all(outcome.kind == "blank" for outcome in outcomes):
        return replace(blank, message=_how_to_answer(question))
    for outcome in outcomes:
        if outcome.kind == "borrowed":
            why = (
                f"Your answer uses `{outcome.value}`, which is not allowed in this question. "
                "Write the calculation yourself."
            )
            return replace(blank, status="borrowed", message=why)
    if question.kind == "quiz":
        outcomes = [replace(o, value=letters(o.value, question.several)) for o in outcomes]
    pairs = list(zip(question.cases, outcomes, strict=True))
    verdicts = [verdict(question, case, got) for case, got in pairs]
    failed = [pair for pair, one in zip(pairs, verdicts, strict=True) if one is not True]
    if question.exam or (question.sealed and failed):
        return _by_form(question, pairs, blank)
    groups = {case.group: all(bad.group != case.group for bad, _ in failed) for case, _ in pairs}
    score = question.points * sum(groups.values()) / len(groups)
    result = replace(blank, score=score, groups=groups if question.kind == "code" else {})
    if not failed:
        careless = any(outcome.changed for outcome in outcomes)
        return replace(result, status="passed", message=COPY_FIRST if careless else question.praise)
    return _diagnosed(replace(result, status="failed"), question, pairs, verdicts)


def _how_to_answer(question: Question) -> str:
    if question.kind != "quiz":
        return NOT_ANSWERED
    what, example = ("all the correct letters", "ab") if question.several else ("one letter", "a")
    return (
        f'Not answered yet. Type {what} in quotes, for example `{question.name} = "{example}"`. '
        "Run that cell, and then run this check."
    )


def missing_quotes(question: Question, cells: Sequence[str], variables: Mapping[str, Any]) -> str:
    """Return advice if the latest answer to a quiz is a letter without quotes, as in `quiz = b`.

    Python reads such a letter as a variable. `cells` is the code that has run, in order.
    """
    typed = re.findall(rf"(?m)^{question.name} *=([^#\n]*)", "\n".join(cells))
    if question.kind != "quiz" or not typed or not re.fullmatch(r"[\w ,()\[\]]+", typed[-1]):
        return ""
    chosen = letters(typed[-1], several=True)
    is_variable = isinstance(variables.get(typed[-1].strip()), str)
    if not chosen or not set(chosen) <= question.options.keys() or is_variable:
        return ""
    return (
        f'Put your answer in quotes: `{question.name} = "{chosen}"`. Without quotes, Python looks '
        "for a variable with that name."
    )


def _diagnosed(
    result: Result,
    question: Question,
    pairs: list[tuple[Case, Outcome]],
    verdicts: list[bool | str],
) -> Result:
    """Add the message and an example. The author's message is preferred to a general diagnosis."""
    judged = [JudgedCase(*pair, one is True) for pair, one in zip(pairs, verdicts, strict=True)]
    failed = [one for one in judged if not one.passed]
    said = [one for one in verdicts if isinstance(one, str)]
    mistake, is_sure = _recognize(question, pairs)
    if mistake and is_sure:
        k = question.mistakes.index(mistake)
        fits = [t for t in failed if alike(t.got, t.case.mistaken[k], question.tolerance)]
        failed = fits or failed
    elif said and not mistake:
        mistake, is_sure = next((one for one in said if not one.startswith(UNJUDGED)), ""), True
        failed = [t for t, one in zip(judged, verdicts, strict=True) if one == (mistake or said[0])]
    shown, drawn = example(question, failed, judged)
    if mistake and not is_sure:
        message = f"{describe(question, shown, judged)}\n{PERHAPS} {mistake}"
    else:
        message = mistake or next(iter(said), "") or describe(question, shown, judged)
    if mistake and is_sure:  # other code can give the same results, so add what the code shows
        message = f"{message}\n{shown.got.suspect}".strip()
    facts = evidence(question, shown)
    return replace(result, message=message, mistake=mistake, evidence=facts, pictures=drawn)


def letters(answer: Any, several: bool) -> str:
    """Return the letters of a quiz's answer, in lower case and sorted.

    >>> letters("(B).", False), letters("c and A", True), letters(["c", "a"], True)
    ('b', 'ac', 'ac')
    """
    if not several:
        return str(answer).strip("(). ").lower()
    text = " ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    return "".join(sorted(set(re.findall(r"\w", re.sub(r"\band\b", "", text.lower())))))


def verdict(question: Question, case: Case, outcome: Outcome) -> bool | str:
    """Return whether an outcome is right, or the reason that the question's `check` gives."""
    if not question.check or outcome.kind != "value":
        return alike(outcome, Outcome("value", case.expected), question.tolerance)
    try:
        said = question.check(with_labels(outcome.value), *decode(case.args) or ())
        return (said or False) if isinstance(said, str) else bool(said)
    except Exception as error:
        if form(outcome.value) != form(case.expected):  # then the answer is simply wrong
            return False
        return f"{UNJUDGED} The error was {type(error).__name__}: {str(error)[:200]}"


def is_right(question: Question, case: Case, outcome: Outcome) -> bool:
    return verdict(question, case, outcome) is True


def alike(a: Outcome, b: Outcome, tolerance: float) -> bool:
    return a.kind == b.kind and (a.kind == "limit" or same(a.value, b.value, tolerance))


def _recognize(question: Question, pairs: list[tuple[Case, Outcome]]) -> tuple[str, bool]:
    """Return the declared mistake whose results match the answer's, and whether that is certain.

    It is certain if every case matches. Exceptions alone are not enough, because only their types
    are compared.
    """
    if question.several:  # the first wrong letter among them
        [(case, got)] = pairs
        chosen = (k for k, wrong in enumerate(case.mistaken) if wrong.value in got.value)
        return next((question.mistakes[k] for k in chosen), ""), True

    def resemblance(k: int) -> float:
        matches = [
            alike(got, case.mistaken[k], question.tolerance)
            for case, got in pairs
            if not (is_right(question, case, got) and is_right(question, case, case.mistaken[k]))
        ]
        return sum(matches) / max(len(matches), 1)

    best = max(range(len(question.mistakes)), key=resemblance, default=None)
    if best is None or (share := resemblance(best)) < RESEMBLANCE:
        return "", False
    return question.mistakes[best], share == 1 and any(got.kind == "value" for _, got in pairs)


def _by_form(question: Question, pairs: list[tuple[Case, Outcome]], blank: Result) -> Result:
    """Say whether the answer runs and has the right form, but not whether it is right."""
    wanted = question.form or kinds_of(case.expected for case in question.cases)
    question = replace(question, form=wanted, sealed=True)
    for case, got in pairs:
        if not _has_form(question, got):
            shown = JudgedCase(case, got)
            message, facts = describe(question, shown), evidence(question, shown)
            return replace(blank, status="malformed", message=message, evidence=facts)
    if not question.exam and (mistake := _recognize(question, pairs)[0]):
        return replace(blank, status="failed", message=mistake, mistake=mistake)
    message = "Your answer has the right form. This check does not say whether it is correct."
    return replace(blank, status="accepted", message=message)


def _has_form(question: Question, got: Outcome) -> bool:
    if got.kind != "value":
        return False
    if question.kind != "quiz":
        return kind_of(got.value) in question.form.split(" or ")
    is_enough = len(got.value) >= 1 if question.several else len(got.value) == 1
    return is_enough and set(got.value) <= question.options.keys()
