"""Find the line of a mistake, by trying small corrections of the student's function.

Results alone cannot prove a cause, because different mistakes can give the same results. A
correction that passes every case is much better evidence. The student's own function is not
changed, and neither is the score. Only a notebook's check does this: the grader's worker runs the
student's code without knowing the expected results.
"""

import linecache
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, repeat
from time import process_time
from types import FrameType, FunctionType
from typing import Any

from gradekit.sheets.call_answer import attempt
from gradekit.sheets.diagnosis.corrections import edited, formula_mistakes, python_mistakes
from gradekit.sheets.judging import PERHAPS, Result, is_right
from gradekit.sheets.notebook_state import Namespace, preserved
from gradekit.sheets.questions import Question
from gradekit.sheets.suspicious_code import definition_of
from gradekit.sheets.time_limits import OutOfTime

SEARCH_SECONDS = 2.0  # of processor time, for all corrections together
CALL_SECONDS = 0.1  # for one call, because a correction can make a loop endless
FILE_NAME = "<correction>"


def with_located_mistake(result: Result, question: Question, namespace: Namespace) -> Result:
    """Replace the message of a failed function, if one small correction makes the function pass.

    After a wrong formula, the message of a recognised mistake follows, because it explains the
    subject. After a mistake in the use of Python it is left out, because it names another cause.
    """
    answer = namespace.get(question.name)
    if result.status != "failed" or question.kind != "code" or question.sealed or question.probe:
        return result
    if type(answer) is not FunctionType or not (function := definition_of(answer.__code__)):
        return result
    lines = linecache.getlines(answer.__code__.co_filename)
    corrections = chain(
        zip(python_mistakes(function), repeat("")),
        zip(formula_mistakes(function, lines), repeat(result.mistake)),
    )
    deadline = process_time() + SEARCH_SECONDS
    # A wrong correction is rejected on a small case, before it can do much work on a large one.
    question = replace(question, cases=sorted(question.cases, key=lambda case: len(str(case.args))))
    for correction, mistake in corrections:
        if process_time() > deadline:
            break
        source = edited(lines[: function.end_lineno], correction.edits)
        own_lines = source.splitlines(keepends=True)[function.lineno - 1 :]
        if _passes("".join(own_lines), question, namespace):
            code = lines[correction.line - 1].strip()
            message = f"Look at line {correction.line} of the cell: `{code}`\n{correction.message}"
            if mistake:
                message += f"\n{PERHAPS} {mistake}"
            return replace(result, message=message, mistake=mistake)
    return result


def _passes(source: str, question: Question, namespace: Namespace) -> bool:
    """Return whether the function that `source` defines passes every case."""
    with preserved(namespace, question.name), warnings.catch_warnings(action="ignore"):
        try:
            exec(compile(source, FILE_NAME, "exec"), namespace)
        except Exception:
            return False
        for case in question.cases:
            outcome = attempt(namespace, question.name, case.args, probe=_call_briefly)
            if not is_right(question, case, outcome):
                return False
    return True


def _call_briefly(function: FunctionType, *inputs: Any) -> Any:
    """Call the function with a time limit that needs no alarm, because Windows has none."""
    deadline = process_time() + CALL_SECONDS

    def trace(frame: FrameType, *_: object) -> Callable[..., Any] | None:
        if frame.f_globals is not function.__globals__:  # never interrupt a library
            return None
        if process_time() > deadline:
            raise OutOfTime
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        return function(*inputs)
    finally:
        sys.settrace(earlier)
