"""One calculation that turns every expected number into the student's.

Each function returns the rest of a sentence about "your result", or nothing.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from gradekit.sheets.diagnosis.forms import Pair, entries, is_number
from gradekit.sheets.plain_values import same

DISTINCT = 3  # wrong numbers, below which a pattern may be chance
CUTS = "`//`, `int` and an array of integers all cut fractions off."
CHANGES: dict[str, Callable[[Any], Any]] = {
    "the expected one with the opposite sign. Look for a lost minus, or a subtraction the wrong "
    "way round.": np.negative,
    "the expected one without its sign. Negative numbers have to stay negative.": np.abs,
    "the expected one, except that negative numbers become 0.": lambda w: np.maximum(w, 0),
    "the expected one, except that numbers above 1 become 1.": lambda w: np.minimum(w, 1),
    f"the expected one rounded down. {CUTS}": lambda w: np.floor(w + 1e-9),
    f"the expected one without its fraction. {CUTS}": np.trunc,
    "the expected one rounded up. Is one that was rounded down subtracted?": np.ceil,
    "1 minus the expected one. Do you measure the opposite of what is asked?": lambda w: 1 - w,
    "1 divided by the expected one. Is a fraction or an exponent turned round?": lambda w: 1 / w,
    "the square of the expected one. Is a square root missing?": np.square,
    "the square root of the expected one. Is there a root too many?": np.sqrt,
    "the logarithm of the expected one. Is an `np.exp` missing?": np.log,
    "e to the power of the expected one. Is a logarithm missing?": np.exp,
}
FACTORS = {
    100: "100 times the expected one. Is it a percentage, where a share is asked for?",
    0.01: "a hundredth of the expected one. Is a percentage asked for?",
    2: "twice the expected one. Is a half missing, or is something counted twice?",
    0.5: "half of the expected one. Is something halved that should not be?",
    math.log(2): "ln 2 = 0.693 times the expected one, as when `np.log` stands for `np.log2`.",
    1 / math.log(2): "1 / ln 2 times the expected one, as when `np.log2` stands for `np.log`.",
}
BY_SIZE: dict[str, Callable[[Any, Any], Any]] = {
    "multiplied by {}. Is a division missing, or is a sum taken for a mean?": np.multiply,
    "divided by {}. Is there a division too many, or is a mean taken for a sum?": np.divide,
    "plus {}.": np.add,
    "minus {}.": np.subtract,
    "times n / (n − 1), where n is {}. Check what you divide by.": lambda w, n: w * n / (n - 1),
    "times (n − 1) / n, where n is {}. Check what you divide by.": lambda w, n: w * (n - 1) / n,
    "times √(n / (n − 1)), where n is {}. Check what you divide by, or `ddof`.": (
        lambda w, n: w * np.sqrt(n / (n - 1))
    ),
}


class Numbers:
    """All the numbers of all the results, side by side. Empty if they differ in anything else."""

    def __init__(self, pairs: Sequence[Pair], tolerance: float) -> None:
        found = [(k, *two) for k, pair in enumerate(pairs) for two in entries(pair.want, pair.got)]
        rows = [row for row in found if is_number(row[1]) and is_number(row[2])]
        rest = (row[1:] for row in found if not (is_number(row[1]) and is_number(row[2])))
        comparable = all(same(want, got, tolerance) for want, got in rest)
        case, self.want, self.got = np.array(rows * comparable, float).reshape(-1, 3).T
        self.case, self.tolerance = case.astype(int), tolerance
        self.wrong = ~self.near(self.want)
        self.distinct = len(np.unique(self.want[self.wrong].round(9)))

    def near(self, numbers: Any) -> Any:
        return np.isclose(self.got, numbers, 1e-6, self.tolerance, equal_nan=True)

    def are(self, numbers: Any) -> bool:
        return bool(self.near(numbers).all())


@np.errstate(all="ignore")
def calculation(pairs: Sequence[Pair], tolerance: float) -> str:
    n = Numbers(pairs, tolerance)
    if n.distinct < DISTINCT or not np.isfinite(n.got[n.wrong]).any():
        return ""
    found = next((words for words, numbers in _guesses(n, pairs) if n.are(numbers)), "")
    if "the expected one rounded" in found and {*n.got[np.isfinite(n.got)]} <= {0, 1}:
        found += " `any`, `all` or `max` in place of a mean also leave only 0 and 1."
    return found and f"is always {found}"


def _guesses(n: Numbers, pairs: Sequence[Pair]) -> Iterator[tuple[str, Any]]:
    want: Any = n.want
    got: Any = n.got
    for words, change in CHANGES.items():
        yield words, change(want)
    for digits in range(6):
        to = f"{digits} decimal{'s' * (digits > 1)}" if digits else "a whole number"
        halfway = np.abs(got - want) <= 0.5001 * 10.0**-digits  # may go either way
        rounded = np.round(np.where(halfway, got, want), digits)
        yield f"the expected one rounded to {to}. Does your code round it?", rounded
    for factor, words in FACTORS.items():
        yield words, want * factor
    usable = np.isfinite(want) & np.isfinite(got)
    if not (telling := np.flatnonzero(usable & n.wrong & (want != 0))).size:
        return
    largest = telling[np.abs(want[telling]).argmax()]
    shift, factor = float(got[largest] - want[largest]), got[largest] / want[largest]
    more = f"{abs(shift):.4g} {'more' if shift > 0 else 'less'} than the expected one"
    ask = " Does a count start at the wrong number?" * (abs(shift) == 1 and _whole(want))
    yield f"{more}.{ask}", want + shift
    if _whole(want) and want[usable].min() == -1:  # which stands for "none"
        yield f"{more}, apart from −1.{ask}", np.where(want == -1, want, want + shift)
    if abs(factor) > 1e-9:
        yield f"{factor:.4g} times the expected one. Look for a wrong constant.", want * factor
    for name, sizes in _sizes(pairs).items():
        for words, by_size in BY_SIZE.items():
            yield f"the expected one {words.format(name)}", by_size(want, sizes[n.case])
    yield from _case_by_case(n, usable)


def _case_by_case(n: Numbers, usable: Any) -> Iterator[tuple[str, Any]]:
    """A factor or a shift that changes with the input. One number alone would always have one."""
    factors, shifts = np.ones((2, n.case.max() + 1))
    several = 0
    for case in np.unique(n.case[usable]):
        want, got = (side[usable & (n.case == case)] for side in (n.want, n.got))
        k = np.abs(want).argmax()
        factors[case], shifts[case] = got[k] / want[k] if want[k] else 1, got[k] - want[k]
        several += len({*want.round(9)} - {0}) > 1 and n.wrong[n.case == case].any()
    varied = len({*factors.round(6)}) >= DISTINCT and factors.min() > 0
    if varied and n.distinct >= 2 * DISTINCT and not _whole(n.want):
        words = "the expected one {} a whole number that changes with the input. {}"
        times, over = factors.round()[n.case], (1 / factors).round()[n.case]
        yield words.format("times", "Is a division by a count missing?"), n.want * times
        yield words.format("divided by", "Is there a division too many?"), n.want / over
    if several >= DISTINCT:
        if varied:
            words = "in the right proportions, but on the wrong scale. Check what you divide by."
            yield words, n.want * factors[n.case]
        words = "off by the same amount in all its entries. Check what you add or subtract."
        yield words, n.want + shifts[n.case]


def _sizes(pairs: Sequence[Pair]) -> dict[str, Any]:
    """The numbers that every input has, such as the length of an argument."""
    found = [dict(sizes_of(pair.inputs)) for pair in pairs]
    shared = (name for name in found[0] if all(name in one for one in found))
    return {name: np.array([one[name] for one in found], float) for name in shared}


def sizes_of(inputs: dict[str, Any]) -> Iterator[tuple[str, float]]:
    for name, value in inputs.items():
        shape: Any = getattr(value, "shape", ())
        if is_number(value) and abs(value) < 1e300:
            yield f"`{name}`", value
        elif len(shape) == 2:
            yield f"the number of rows of `{name}`", shape[0]
            yield f"the number of columns of `{name}`", shape[1]
        elif len(shape) == 1 or isinstance(value, list | tuple | str):
            yield f"the length of `{name}`", len(value)


def _whole(numbers: Any) -> bool:
    return bool((numbers == numbers.round())[np.isfinite(numbers)].all())


@np.errstate(all="ignore")
def tendency(pairs: Sequence[Pair], tolerance: float) -> str:
    """What all the wrong numbers have in common, where no calculation gives them."""
    n = Numbers(pairs, tolerance)
    want, got = n.want[n.wrong], n.got[n.wrong]
    if n.distinct < DISTINCT or not np.isfinite([want, got]).all():
        return ""
    if _whole(n.got) and len({*want[want != want.round()]}) >= 2 * DISTINCT:
        return "never has a fraction, though the expected one often has."
    if len({*n.case[n.wrong]}) < 2 * DISTINCT:
        return ""
    if got.min() < -tolerance and np.nanmin(n.want) >= 0 and (got <= want).all():
        return "is too small wherever it is wrong, and can be negative. No expected one is."
    if got.max() > 1 + tolerance and np.nanmax(n.want) <= 1 and (got >= want).all():
        return "is too large wherever it is wrong, and can pass 1. No expected one does."
    if (got > want).all() or (got < want).all():
        return f"is too {'large' if got[0] > want[0] else 'small'} wherever it is wrong."
    return ""
