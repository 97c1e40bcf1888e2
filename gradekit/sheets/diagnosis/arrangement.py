"""The right entries in the wrong order or shape, or with some missing or added.

Each function returns the rest of a sentence about "your result", or nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gradekit.sheets.diagnosis.arithmetic import DISTINCT, sizes_of
from gradekit.sheets.diagnosis.forms import Pair, cut, flat, form, is_number, kind_of
from gradekit.sheets.plain_values import same

ORDINALS = "first", "second", "third", "fourth", "fifth"
LOOP = "Check where your loop or slice"
REDUCTIONS: dict[str, Any] = {"sum": np.sum, "mean": np.mean, "largest": np.max, "least": np.min}
# Two things that must be the same, made from the expected result and the student's
Test = Callable[[Any, Any], tuple[Any, Any]]


def rearrangement(pairs: Sequence[Pair], tolerance: float) -> str:
    wrong = [pair for pair in pairs if not same(pair.want, pair.got, tolerance)]
    if len({repr(pair.want) for pair in wrong}) < 2:
        return ""
    for words, test in _guesses(wrong, pairs, tolerance):
        with suppress(TypeError, ValueError, LookupError):  # it has not the form that is tested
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
            words = "has the two right parts, but swapped. Check their order after `return`."
            yield words, lambda w, g: (w[::-1], g)
        yield "is always the expected one in reverse order.", lambda w, g: (w[::-1], g)
        words = "is always the expected table transposed: its rows are your columns."
        yield words, lambda w, g: ([[*row] for row in zip(*w, strict=True)], g)
        words = "has the right entries, but sorted. Keep them in the order that is asked for."
        yield words, lambda w, g: (sorted(w), g)
        words = "has the right entries, but the expected ones are sorted, and yours are not."
        yield words, lambda w, g: (w, sorted(g))
        words = "always has the right entries, but not in the right order."
        yield words, lambda w, g: (in_order(w), in_order(g))
        words = "only ever holds the first entry. Is `return` inside the loop?"
        yield words, lambda w, g: (w[:1], g)
        words = "only ever holds the last entry. Is the list started afresh inside the loop?"
        yield words, lambda w, g: (w[-1:], g)
        yield f"always lacks the last entry. {LOOP} ends.", lambda w, g: (w[:-1], g)
        yield f"always lacks the first entry. {LOOP} starts.", lambda w, g: (w[1:], g)
        yield "is right, but for one entry too many at its end.", lambda w, g: (w, g[:-1])
        yield "is right, but for one entry too many at its start.", lambda w, g: (w, g[1:])
    if form(first.want) != form(first.got):
        shapes = f"{kind_of(first.got)}, where {kind_of(first.want)} is expected"
        shapes = f": it is {shapes}" * (kind_of(first.want) != kind_of(first.got))
        words = f"always has the right entries, but in the wrong shape{shapes}."
        yield words, lambda w, g: (flat(w), flat(g))
    if kind_of(first.want) != kind_of(first.got) or isinstance(first.got, dict):
        for key, name in _parts(first.want):
            words = f"is only {name} of what is asked for. Return the rest with it."
            yield words, lambda w, g, key=key: (w[key], g)  # type: ignore[misc]
        for key, name in _parts(first.got):
            words = f"holds more than is asked for: {name} alone is the right answer."
            yield words, lambda w, g, key=key: (w, g[key])  # type: ignore[misc]
        for name, reduce in REDUCTIONS.items():
            words = f"has many numbers where one is expected, and their {name} is that one."
            yield words, lambda w, g, f=reduce: (w, float(f(_numbers(g))))  # type: ignore[misc]
            words = f"is one number where many are expected: it is their {name}. Check `axis=`."
            yield words, lambda w, g, f=reduce: (float(f(_numbers(w))), g)  # type: ignore[misc]
    elif isinstance(first.want, list) and len(wrong) >= DISTINCT:
        if any(isinstance(pair.got, list) and pair.got for pair in wrong):
            yield "has only right entries, but leaves some out.", lambda w, g: within(g, w)
        yield "has all the right entries, and others besides.", lambda w, g: within(w, g)


def in_order(items: list[Any]) -> list[Any]:
    """Sorted, also where some are NaN or of another type."""
    return sorted(
        items, key=lambda x: [(0, v) if v == v and is_number(v) else (1, str(v)) for v in flat(x)]
    )


def _parts(value: Any) -> list[tuple[Any, str]]:
    if isinstance(value, dict):
        return [(key, f"the entry `{cut(repr(key), 40)}`") for key in [*value][:20]]
    names = ORDINALS[: len(value)] if isinstance(value, list) else ()
    return [(k, f"the {name} part") for k, name in enumerate(names)]


def _numbers(value: Any) -> list[float]:
    if not (found := flat(value)) or not all(map(is_number, found)):
        raise TypeError
    return [*map(float, found)]


def relabelling(pairs: Sequence[Pair], tolerance: float) -> str:
    sides = [side for pair in pairs for side in (pair.want, pair.got)]
    if not all(isinstance(s, list) and all(isinstance(x, int | str) for x in s) for s in sides):
        return ""
    telling = sum(1 < len({*p.want}) < len(p.want) and p.want != p.got for p in pairs)
    groups = [[*map(side.index, side)] for side in sides]
    if telling >= DISTINCT and groups[::2] == groups[1::2]:
        return "always puts the right entries together, but gives the groups other labels."
    return ""


def length(pairs: Sequence[Pair], tolerance: float) -> str:
    """How the number of entries is wrong, whatever they are."""
    if not all(isinstance(side, list) for pair in pairs for side in (pair.want, pair.got)):
        return ""
    want, got = np.array([(len(pair.want), len(pair.got)) for pair in pairs]).T
    if (want != got).sum() < DISTINCT or len({*want}) < 2:
        return ""
    for step, words in (1, "many"), (-1, "few"):
        if (got == np.maximum(want + step, 0)).all():
            return f"always has one entry too {words}. {LOOP} starts and ends."
    sizes = [dict(sizes_of(pair.inputs)) for pair in pairs]
    ours, theirs = (
        next((name for name in sizes[0] if [one.get(name) for one in sizes] == [*side]), "")
        for side in (want, got)
    )
    if ours and theirs:
        return f"has the wrong length: it is always {theirs}, and should be {ours}. Check `axis=`."
    if len({*want}) >= DISTINCT and ((got == 2 * want) | (got == 2 * want + 1)).all():
        return "is always about twice as long as expected. Are lists joined by `+`, and not added?"
    if len({*want}) >= DISTINCT and (2 * got == want).all():
        return "is always half as long as expected. Are two arrays added, or stacked sideways?"
    return ""
