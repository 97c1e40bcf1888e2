"""What one wrong value shows. There is no second case to rule out chance, so little is said."""

import math
from collections.abc import Callable
from typing import Any

from gradekit.sheets.diagnosis.arrangement import ORDINALS, in_order
from gradekit.sheets.diagnosis.forms import is_number, places
from gradekit.sheets.plain_values import same

ANY_NUMBER: dict[str, Callable[[float], float]] = {  # from the student's to the expected one
    "has the wrong sign.": lambda x: -x,
    "is 100 times too large. Is a share asked for, and not a percentage?": lambda x: x / 100,
    "is 100 times too small. Is a percentage asked for?": lambda x: x * 100,
}
MANY_DIGITS: dict[str, Callable[[float], float]] = {  # 2 is both half and the root of 4
    "is 1 minus the value. Did you work out the opposite?": lambda x: 1 - x,
    "is 1 divided by the value. Is a fraction upside down?": lambda x: 1 / x,
    "is twice the value.": lambda x: x / 2,
    "is half of the value.": lambda x: x * 2,
    "is the square of the value. Is a square root missing?": lambda x: math.sqrt(max(x, 0)),
    "is the square root of the value.": lambda x: x * abs(x),
    "is 1 more than the value.": lambda x: x - 1,
    "is 1 less than the value.": lambda x: x + 1,
}


def of_value(want: Any, got: Any, tolerance: float, subject: str = "That") -> str:
    if is_number(want) and is_number(got):
        return (said := _of_number(want, got, tolerance)) and f"{subject} {said}"
    if not isinstance(want, list) or len(places(want, got) or ()) < 2:
        return ""
    if same(in_order(want), in_order(got), tolerance):
        return f"{subject} has the right entries, but not in the order that is asked for."
    wrong = [k for k in range(len(want)) if not same(want[k], got[k], tolerance)]
    if len(wrong) == 1 and len(want) <= len(ORDINALS) and isinstance(want[wrong[0]], float):
        entry = f"{ORDINALS[wrong[0]]} entry"  # a word or a count could be found by trying
        more = of_value(want[wrong[0]], got[wrong[0]], tolerance, "It")
        return f"Only the {entry} is wrong. {more}".strip()
    if all(map(is_number, want + got)) and len({*want}) > 2:
        for words, back in (ANY_NUMBER | MANY_DIGITS).items():
            if all(got) and same(want, [*map(back, got)], tolerance):
                return f"Each entry {words}"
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
        return f"is close. Keep more digits: it must be within {tolerance:g}."
    telling = _digits(got) > 2 and got != round(got)
    ways = ANY_NUMBER | MANY_DIGITS if telling else ANY_NUMBER
    fitting = [words for words, back in ways.items() if same(back(got), want, tolerance)]
    if len(fitting) == 1 and abs(want) > 20 * tolerance and (telling or abs(got) != 1):
        return fitting[0]
    return f"is close, but it must be within {tolerance:g}." if close else ""


def _digits(number: float) -> int:
    return len(f"{abs(number):.6e}".partition("e")[0].replace(".", "").rstrip("0"))
