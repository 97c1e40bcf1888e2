"""Run an answer on all its cases, with the same time limits in a notebook and in the grader."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from time import monotonic
from types import CodeType, FunctionType

from gradekit.sheets.call_answer import SECONDS, Outcome, attempt
from gradekit.sheets.dependencies import Step, behind
from gradekit.sheets.judging import Result
from gradekit.sheets.notebook_state import Namespace, globals_read, preserved
from gradekit.sheets.questions import Case, Question

CALLS = 12  # all the cases of a question may take as long as this many calls
# Takes a case and the seconds allowed. Returns the outcome and the seconds used.
Call = Callable[[Case, float], tuple[Outcome, float]]


def try_cases(
    question: Question, call: Call, seconds: float = SECONDS, pace: int = 1
) -> list[Outcome]:
    """Return an outcome for each case. Once a case hits a limit, skip the rest of its group."""
    seconds = pace * max(seconds, 5 * question.call_seconds)
    outcomes, ended, times = list[Outcome](), dict[str, Outcome](), [0.0]
    whole = CALLS * seconds + 3 * question.call_seconds * len(question.cases)
    too_long = Outcome("limit", f"did not finish all the inputs in {whole:g} s")
    for case in question.cases:
        if case.group in ended or sum(times) > whole:
            outcomes.append(replace(ended.get(case.group, too_long), tried=False))
            continue
        # A function that has hung once will probably hang again.
        allowed = min(seconds, max(seconds / 5, 10 * max(times))) if ended else seconds
        outcome, used = call(case, allowed)
        outcomes.append(outcome)
        if outcome.kind == "limit":
            ended[case.group] = outcome
        else:
            times.append(used)
    return outcomes


def try_here(question: Question, namespace: Namespace) -> list[Outcome]:
    """Run `try_cases` in this process, and leave the notebook's variables unchanged."""

    def call(case: Case, seconds: float) -> tuple[Outcome, float]:
        start = monotonic()
        outcome = attempt(
            namespace, question.name, case.args, question.forbid, seconds, question.probe
        )
        return outcome, monotonic() - start

    with preserved(namespace, question.name):
        return try_cases(question, call)


def names_used(namespace: Namespace, name: str, steps: Sequence[Step]) -> set[str]:
    """Return the names that an answer depends on, through its statements or its functions."""
    found = behind([name], steps)[1]
    waiting, seen = [namespace.get(one) for one in found], set[FunctionType]()
    while waiting:
        if isinstance(function := waiting.pop(), FunctionType) and function not in seen:
            seen.add(function)
            home = function.__globals__  # the notebook, or a module of the student's
            for one in _mentioned_in(function.__code__):
                if one not in globals_read(function.__code__) and not callable(home.get(one)):
                    continue  # an attribute, as in `x.mean()`, is not the variable `mean`
                if home is namespace or home.get(one, ...) is namespace.get(one):
                    found.add(one)
                    waiting.append(home.get(one))
                elif (
                    isinstance(helper := home.get(one), FunctionType) and helper.__globals__ is home
                ):
                    waiting.append(helper)
    aliases = (
        key for key, one in namespace.items() if isinstance(one, FunctionType) and one in seen
    )
    return found.union(aliases) - {name}


def _mentioned_in(code: CodeType) -> set[str]:
    inner = (item for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*map(_mentioned_in, inner))


def builds_on(name: str, questions: Sequence[Question], used: Collection[str]) -> list[str]:
    """Return the earlier answers that this one uses, and for which the grader has a stand-in."""
    earlier = questions[: [question.name for question in questions].index(name)]
    return [one.name for one in earlier if one.name in used and one.has_stand_in]


def unless_waiting(result: Result, foundations: Iterable[Result]) -> Result:
    """Mark an unexplained failure as waiting, if it uses an earlier answer that does not pass."""
    if result.is_done or (result.mistake and result.groups):
        return result
    if not (wrong := [earlier.name for earlier in foundations if not earlier.is_done]):
        return result
    message = (
        f"This answer uses `{wrong[0]}`, which is not correct yet. Correct `{wrong[0]}` first. "
        f"When the sheet is graded, this answer is tested with a correct `{wrong[0]}`, so you do "
        "not lose points twice for one mistake."
    )
    return Result(result.name, result.points, "waiting", result.score, message, waits_for=wrong)
