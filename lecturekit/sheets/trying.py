"""The one policy for trying an answer, in a notebook, in `lecturekit check` and in the grader."""

from collections.abc import Callable, Collection, Iterable, Sequence
from types import CodeType, FunctionType

from lecturekit.sheets.attempts import SECONDS, Namespace, Outcome
from lecturekit.sheets.dependencies import Step, behind
from lecturekit.sheets.judging import Result
from lecturekit.sheets.questions import Case, Question

CALLS = 12  # all the cases of a question may take as long as this many calls
Call = Callable[[Case, float], tuple[Outcome, float]]  # given the seconds allowed; with those used


def try_cases(question: Question, call: Call, seconds: float = SECONDS) -> list[Outcome]:
    """An outcome for each case. A group ends at the first limit it hits, since it has failed."""
    outcomes, ended, times = list[Outcome](), dict[str, Outcome](), [0.0]
    too_long = Outcome("limit", f"did not finish its cases in {CALLS * seconds:g} s")
    for case in question.cases:
        if case.group in ended or sum(times) > CALLS * seconds:
            outcomes.append(ended.get(case.group, too_long))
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


def names_used(namespace: Namespace, name: str, steps: Sequence[Step]) -> set[str]:
    """What an answer builds on: the names that its statements read, or its function looks up."""
    found, waiting = set[str](), [namespace.get(name)]
    home = getattr(waiting[0], "__globals__", None)  # the notebook, or a module of the student's
    while waiting:
        thing = waiting.pop()
        if isinstance(thing, FunctionType) and thing.__globals__ is home:
            thing = thing.__code__
        if isinstance(thing, CodeType) and home:
            waiting += [*thing.co_consts, *map(home.get, set(thing.co_names) - found)]
            found.update(thing.co_names)
    return (found | behind([name], steps)[1]) - {name}


def builds_on(name: str, questions: Sequence[Question], used: Collection[str]) -> list[str]:
    """The earlier functions among the names that an answer uses."""
    earlier = questions[: [question.name for question in questions].index(name)]
    return [other.name for other in earlier if other.kind == "code" and other.name in used]


def unless_waiting(result: Result, foundations: Iterable[Result]) -> Result:
    """An unexplained failure says nothing yet, if an answer that it uses does not pass either."""
    if result.status == "passed" or (result.mistake and result.groups):
        return result
    for earlier in foundations:
        if earlier.status != "passed":
            message = (
                f"This uses `{earlier.name}`, which does not pass yet. Mend that first. The grader "
                f"marks this question with a correct `{earlier.name}`, so one mistake costs once."
            )
            return Result(result.name, result.points, "waiting", result.score, message)
    return result
