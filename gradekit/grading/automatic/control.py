"""The control: type the solution into the student's copy, and grade it like a student's work.

A question that the solution itself fails cannot be graded fairly.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from joblib import cpu_count
from platformdirs import user_cache_path

from gradekit.files import write_whole
from gradekit.grading.automatic.autograde import autograde, workers_for
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.results.grades import Marks
from gradekit.grading.submissions.documents import Document
from gradekit.sheets.judging import Result

CHANCES = 1, 2  # the seeds of two runs for whatever is left to chance; the answer key had 0
UNSTEADY = (
    "Its result differs from the answer key, which came from another run of the same code. The "
    "likely cause is something random without a seed (such as a missing `random_state`), a "
    "measured time, the order of a set, or a declaration's cell that changes a variable."
)
GIVEN = (
    "Students would be given the answer. Put it between ### BEGIN SOLUTION and ### END SOLUTION."
)
ADVICE = {  # by a pattern in what went wrong
    "FileNotFoundError|ModuleNotFoundError|PermissionError": (
        "Students get only the data files and modules that are listed in `Sheet(..., files=[...])`,"
        " and the grader runs no other program and has no network."
    ),
    "NameError": "Students do not get a declaration's cell, so no answer may need what it defines.",
    "not allowed in this question": "The solution calls something that its own `forbid` lists.",
}


def run_control(key: AnswerKey, confined: bool, untouched: bool = False) -> dict[str, str]:
    """Grade the solution twice, in fresh processes. Return what is wrong, by question.

    With `untouched`, also grade the student's copy as it is handed out, which must earn nothing.
    A pass is remembered in the user's cache folder, so an unchanged sheet is not graded again.
    """
    name = f"{key.fingerprint}-{confined:d}{untouched:d}"
    passed = user_cache_path("lecturekit") / "controls" / name
    if os.path.exists(passed):
        return {}

    def faults(chance: int) -> dict[str, str]:
        with workers_for(key, confined, [], chance) as workers:
            found = _lost_points(autograde(Document(key.typed), key, workers))
            if untouched and chance == CHANCES[0] and not found:
                found = _given_away(autograde(Document(key.blank), key, workers))
        return found

    with ThreadPoolExecutor(cpu_count()) as pool:
        first, second = pool.map(faults, CHANCES)
    if not (first or second):
        with suppress(OSError):  # then the control just runs again next time
            write_whole(passed, "")
    return second | first


def _lost_points(marks: Marks) -> dict[str, str]:
    return {
        result.name: f"The solution itself loses points on it. {_likely_cause(result, marks)}"
        for result in marks.results
        if not result.is_done or result.name in marks.stand_ins
    }


def _given_away(marks: Marks) -> dict[str, str]:
    return {result.name: GIVEN for result in marks.results if result.status == "passed"}


def _likely_cause(result: Result, marks: Marks) -> str:
    if result.is_done:
        return f"It builds on `{marks.stand_ins[result.name][0]}`, which has this fault too."
    seen = marks.flags.get(result.name, "")
    if result.status != "failed" or "Yours" not in result.evidence:
        seen = seen or " ".join([result.message, *[*result.evidence.values()][-1:]])
    for pattern, advice in ADVICE.items():
        if re.search(pattern, seen):
            return f"{seen} {advice}"
    return seen or UNSTEADY
