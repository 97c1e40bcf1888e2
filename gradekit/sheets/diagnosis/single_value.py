"""Diagnose a wrong value. With only one case a pattern may be chance, so the rules are strict."""

import math
from collections.abc import Callable
from typing import Any

from gradekit.sheets.diagnosis.forms import ORDINALS, in_order, is_number, places
from gradekit.sheets.plain_values import same

# Each function turns the student's number into the expected number.
ANY_NUMBER: dict[str, Callable[[float], float]] = {
    "has the wrong sign.": lambda x: -x,
    "is 100 times too large. Did you give a percentage instead of a fraction?": lambda x: x / 100,
    "is 100 times too small. Does the question ask for a percentage?": lambda x: x * 100,
}
# These need a number with many digits. For example, 2 is both half of 4 and its square root.
MANY_DIGITS: dict[str, Callable[[float], float]] = {
    "is 1 minus the correct value. Did you calculate the opposite?": lambda x: 1 - x,
    "is 1 divided by the correct value. Check the order in each division.": lambda x: 1 / x,
    "is twice the correct value.": lambda x: x / 2,
    "is half of the correct value.": lambda x: x * 2,
    "is the square of the correct value. Is a root missing?": lambda x: math.sqrt(max(x, 0)),
    "is the square root of the correct value.": lambda x: x * abs(x),
    "is 1 more than the correct value.": lambda x: x - 1,
    "is 1 less than the correct value.": lambda x: x + 1,
}


def of_value(want: Any, got: Any, tolerance: float, subject: str = "Your answer") -> str:
    if is_number(want) and is_number(got):
        return (said := _of_number(want, got, tolerance)) and f"{subject} {said}"
    if not isinstance(want, list) or len(places(want, got) or ()) < 2:
        return ""
    if same(in_order(want), in_order(got), tolerance):
        return f"{subject} has the right entries, but not in the right order."
    wrong = [k for k in range(len(want)) if not same(want[k], got[k], tolerance)]
    if len(wrong) == 1 and len(want) <= len(ORDINALS) and isinstance(want[wrong[0]], float):
        # Only for a decimal number: with this help, a word or a count could be found by guessing.
        entry = f"{ORDINALS[wrong[0]]} entry"
        more = of_value(want[wrong[0]], got[wrong[0]], tolerance, "That entry")
        return f"Only the {entry} is wrong. {more}".strip()
    return ""


def _of_number(want: float, got: float, tolerance: float) -> str:
    if not (math.isfinite(want) and math.isfinite(got) and got):
        return ""
    close = abs(got - want) <= 10 * tolerance and isinstance(got, float)
    cut_short = any(
        got in (round(want, digits), math.trunc(want * 10**digits) / 10**digits)
        for digits in range(6 * (abs(want) < 1e15))
    )
    if cut_short and (close or _digits(got) > 1):
        return f"is close. Keep more digits: the difference must be less than {tolerance:g}."
    has_many_digits = _digits(got) > 2 and got != round(got)
    ways = ANY_NUMBER | MANY_DIGITS if has_many_digits else ANY_NUMBER
    fitting = [words for words, back in ways.items() if same(back(got), want, tolerance)]
    if len(fitting) == 1 and abs(want) > 20 * tolerance and (has_many_digits or abs(got) != 1):
        return fitting[0]
    return f"is close, but the difference must be less than {tolerance:g}." if close else ""


def _digits(number: float) -> int:
    return len(f"{abs(number):.6e}".partition("e")[0].replace(".", "").rstrip("0"))
