"""Find results that have the right entries in the wrong order or shape, or too few or too many.

Each rule returns the rest of a sentence that starts with "Your result", or an empty string.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gradekit.sheets.diagnosis.forms import (
    ENOUGH,
    ORDINALS,
    Pair,
    cut,
    flat,
    form,
    in_order,
    is_number,
    kind_of,
    sizes_of,
    wrong_pairs,
)
from gradekit.sheets.plain_values import same

# A test takes the expected result and the student's, and returns two values that must be equal.
Test = Callable[[Any, Any], tuple[Any, Any]]
OF_LISTS: dict[str, Test] = {
    "is always the expected list in reverse order.": lambda w, g: (w[::-1], g),
    "is always the expected table with rows and columns swapped.": (
        lambda w, g: ([[*row] for row in zip(*w, strict=True)], g)
    ),
    "has the right entries, but they are not sorted.": lambda w, g: (w, sorted(g)),
    "has the right entries, but not in the right order.": lambda w, g: (in_order(w), in_order(g)),
    "has only the first entry. Is `return` inside the loop?": lambda w, g: (w[:1], g),
    "has only the last entry. Is an entry added each time the loop repeats?": (
        lambda w, g: (w[-1:], g)
    ),
    "is missing the last entry. Check where your loop or slice ends.": lambda w, g: (w[:-1], g),
    "is missing the first entry. Check where your loop or slice starts.": lambda w, g: (w[1:], g),
    "has one extra entry at the end.": lambda w, g: (w, g[:-1]),
    "has one extra entry at the start.": lambda w, g: (w, g[1:]),
}
REDUCTIONS: dict[str, Any] = {"sum": np.sum, "mean": np.mean, "maximum": np.max, "minimum": np.min}


def rearrangement(pairs: Sequence[Pair], tolerance: float) -> str:
    wrong = wrong_pairs(pairs, tolerance)
    if len({repr(pair.want) for pair in wrong}) < 2:
        return ""
    for words, test in _guesses(wrong, pairs, tolerance):
        with suppress(TypeError, ValueError, LookupError):  # the test does not fit these results
            tested = (test(pair.want, pair.got) for pair in [*wrong, *pairs])
            if all(same(one, other, tolerance) for one, other in tested):
                return words
    return ""


def _guesses(
    wrong: list[Pair], pairs: Sequence[Pair], tolerance: float
) -> Iterator[tuple[str, Test]]:
    def within(few: list[Any], many: list[Any]) -> tuple[bool, bool]:
        rest = iter(many)
        return all(any(same(one, other, tolerance) for other in rest) for one in few), True

    first = wrong[0]
    if all(isinstance(side, list) for pair in pairs for side in (pair.want, pair.got)):
        if all(len(pair.want) == 2 for pair in pairs):
            words = "has the two right parts, but they are swapped. Check their order in `return`."
            yield words, lambda w, g: (w[::-1], g)
        yield from OF_LISTS.items()
    if form(first.want) != form(first.got):
        words = "has the right entries, but the wrong shape."
        if kind_of(first.want) != kind_of(first.got):
            words += f" It should be {kind_of(first.want)}, but it is {kind_of(first.got)}."
        yield words, lambda w, g: (flat(w), flat(g))
    if kind_of(first.want) != kind_of(first.got) or isinstance(first.got, dict):
        for key, name in _parts(first.want):
            words = f"is only {name} of the expected result. Return the rest too."
            yield words, lambda w, g, key=key: (w[key], g)  # type: ignore[misc]
        for key, name in _parts(first.got):
            words = f"contains more than the question asks for. Return only {name}."
            yield words, lambda w, g, key=key: (w, g[key])  # type: ignore[misc]
        for name, reduce in REDUCTIONS.items():
            words = f"has several numbers, but one number is expected: their {name}."
            yield words, lambda w, g, f=reduce: (w, float(f(_numbers(g))))  # type: ignore[misc]
    elif isinstance(first.want, list) and len(wrong) >= ENOUGH:
        if any(isinstance(pair.got, list) and pair.got for pair in wrong):
            yield "has only right entries, but some entries are missing.", lambda w, g: within(g, w)
        yield "has all the right entries, but also extra entries.", lambda w, g: within(w, g)


def _parts(value: Any) -> list[tuple[Any, str]]:
    if isinstance(value, dict):
        return [(key, f"the entry `{cut(repr(key), 40)}`") for key in [*value][:20]]
    names = ORDINALS[: len(value)] if isinstance(value, list) else ()
    return [(k, f"the {name} part") for k, name in enumerate(names)]


def _numbers(value: Any) -> list[float]:
    if not (found := flat(value)) or not all(map(is_number, found)):
        raise TypeError
    return [*map(float, found)]


def wrong_length(pairs: Sequence[Pair], tolerance: float) -> str:
    """Find a result whose length always equals the wrong size of an input."""
    if not all(isinstance(side, list) for pair in pairs for side in (pair.want, pair.got)):
        return ""
    want, got = [len(pair.want) for pair in pairs], [len(pair.got) for pair in pairs]
    if sum(a != b for a, b in zip(want, got, strict=True)) < ENOUGH or len({*want}) < 2:
        return ""
    sizes = sizes_of(pairs)
    expected = next((name for name in sizes if sizes[name] == want), "")
    actual = next((name for name in sizes if sizes[name] == got), "")
    if expected and actual:
        return f"has the wrong length. Its length should be {expected}, but it is {actual}."
    return ""
