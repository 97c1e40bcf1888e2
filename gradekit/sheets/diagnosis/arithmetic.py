"""Find one calculation that turns every expected number into the student's number."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from gradekit.sheets.diagnosis.forms import ENOUGH, Pair, entries, is_number, sizes_of
from gradekit.sheets.plain_values import same

LOST_FRACTION = "Check for `//`, `int`, or an array of integers: they all remove the fraction."
# Each text continues the sentence "Your result is always ...".
CHANGES: dict[str, Callable[[Any], Any]] = {
    "the expected value with the opposite sign. Check your minus signs, and the order in each "
    "subtraction.": np.negative,
    "the expected value without its sign. Negative numbers must stay negative.": np.abs,
    "the expected value, except that negative numbers become 0.": lambda w: np.maximum(w, 0),
    f"the expected value rounded down. {LOST_FRACTION}": lambda w: np.floor(w + 1e-9),
    f"the expected value without its fraction. {LOST_FRACTION}": np.trunc,
    f"the expected value rounded up. {LOST_FRACTION}": np.ceil,
    "1 minus the expected value. Do you measure the opposite of what is asked?": lambda w: 1 - w,
    "1 divided by the expected value. Check each division, and each exponent's sign.": (
        lambda w: 1 / w
    ),
    "the square of the expected value. Is a square root missing?": np.square,
    "the square root of the expected value. Is a square missing?": np.sqrt,
    "the logarithm of the expected value. Is an `np.exp` missing?": np.log,
}
FACTORS = {
    100: "100 times the expected value. Do you return a percentage instead of a fraction?",
    2: "twice the expected value. Is a division by 2 missing, or do you count something twice?",
    0.5: "half of the expected value. Check each factor of 2.",
    math.log(2): "0.693 times the expected value. Do you use `np.log` instead of `np.log2`?",
}
BY_SIZE: dict[str, Callable[[Any, Any], Any]] = {
    "multiplied by {}. Is a division missing, or do you use a sum instead of a mean?": np.multiply,
    "divided by {}. Do you divide once too often, or use a mean instead of a sum?": np.divide,
    "plus {}.": np.add,
    "minus {}.": np.subtract,
    "times n / (n − 1), where n is {}. Check what you divide by.": lambda w, n: w * n / (n - 1),
    "times √(n / (n − 1)), where n is {}. Check what you divide by, or `ddof`.": (
        lambda w, n: w * np.sqrt(n / (n - 1))
    ),
}


@np.errstate(all="ignore")
def calculation(pairs: Sequence[Pair], tolerance: float) -> str:
    """Return the rest of a sentence that starts with "Your result", or an empty string."""
    numbers = []
    for case, pair in enumerate(pairs):
        for one, other in entries(pair.want, pair.got):
            if is_number(one) and is_number(other):
                numbers.append((case, one, other))
            elif not same(one, other, tolerance):
                return ""
    cases, want, got = np.array(numbers, float).reshape(-1, 3).T

    def matches(guess: Any) -> Any:
        return np.isclose(got, guess, 1e-6, tolerance, equal_nan=True)

    wrong = ~matches(want)
    if len(np.unique(want[wrong].round(9))) < ENOUGH or not np.isfinite(got[wrong]).any():
        return ""
    for words, guess in _guesses(want, got, wrong, cases.astype(int), pairs):
        if matches(guess).all():
            if "rounded" in words and {*got[np.isfinite(got)]} <= {0, 1}:
                return "is always 0 or 1, but the expected value is often between 0 and 1."
            return f"is always {words}"
    return ""


def _guesses(
    want: Any, got: Any, wrong: Any, cases: Any, pairs: Sequence[Pair]
) -> Iterator[tuple[str, Any]]:
    """Yield each description, with the numbers that the student would get if it were true."""
    for words, change in CHANGES.items():
        yield words, change(want)
    for digits in range(6):
        to = f"{digits} decimal{'s' if digits > 1 else ''}" if digits else "a whole number"
        halfway = np.abs(got - want) <= 0.5001 * 10.0**-digits  # 0.5 may be rounded either way
        rounded = np.round(np.where(halfway, got, want), digits)
        yield f"the expected value rounded to {to}. Do not round the result.", rounded
    for factor, words in FACTORS.items():
        yield words, want * factor
    usable = np.isfinite(want) & np.isfinite(got) & (want != 0)
    if not (usable & wrong).any():
        return
    largest = np.where(usable & wrong, np.abs(want), 0).argmax()
    shift, factor = float(got[largest] - want[largest]), got[largest] / want[largest]
    more = f"{abs(shift):.4g} {'more' if shift > 0 else 'less'} than the expected value"
    are_integers = (want == want.round())[usable].all()
    ask = " Python counts from 0. Do you count from 1?" if are_integers and shift == 1 else ""
    yield f"{more}.{ask}", want + shift
    if are_integers:  # among labels or positions, −1 means "none"
        yield f"{more}, except for −1.{ask}", np.where(want == -1, want, want + shift)
    if abs(factor) > 1e-9:
        yield f"{factor:.4g} times the expected value. Check your constants.", want * factor
    for name, sizes in sizes_of(pairs).items():
        for words, by_size in BY_SIZE.items():
            yield f"the expected value {words.format(name)}", by_size(want, np.array(sizes)[cases])
    factors = np.ones(len(pairs))
    factors[cases[usable]] = (got / want)[usable]
    if len({*factors.round(6)}) >= ENOUGH and factors.min() > 0:
        if len({*want[wrong].round(9)}) >= 2 * ENOUGH and not are_integers:
            words = "the expected value times a whole number. Is a division by a count missing?"
            yield words, want * factors.round()[cases]
        # A single number always has some factor, so only results with several numbers count.
        several = [len({*want[usable & wrong & (cases == k)].round(9)}) > 1 for k in {*cases}]
        if sum(several) >= ENOUGH:
            words = "in the right proportions, but too large or small. Check what you divide by."
            yield words, want * factors[cases]
