"""Describe the form of a result, and find the first place where two results differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gradekit.sheets.inputs import show
from gradekit.sheets.plain_values import is_labelled, lined_up, same, unlabelled

MOST_ITEMS, MOST_LEVELS = 5000, 40  # of a result that is searched for a pattern, or drawn
ENOUGH = 3  # a pattern in fewer wrong results than this may be chance
ORDINALS = "first", "second", "third", "fourth", "fifth"
Path = tuple[int | str, ...]


@dataclass(frozen=True)
class Pair:
    """The expected result and the student's, or the same part of each, with the input by name."""

    want: Any
    got: Any
    inputs: dict[str, Any] = field(default_factory=dict)


def wrong_pairs(pairs: Sequence[Pair], tolerance: float) -> list[Pair]:
    return [pair for pair in pairs if not same(pair.want, pair.got, tolerance)]


def sizes_of(pairs: Sequence[Pair]) -> dict[str, list[float]]:
    """Return each number that all inputs have, such as an argument's length, by its description."""
    found: dict[str, list[float]] = {}
    for name, value in (item for pair in pairs for item in pair.inputs.items()):
        shape: Any = getattr(value, "shape", ())
        if is_number(value) and abs(value) < 1e300:
            found.setdefault(f"`{name}`", []).append(value)
        elif len(shape) == 2:
            found.setdefault(f"the number of rows of `{name}`", []).append(shape[0])
            found.setdefault(f"the number of columns of `{name}`", []).append(shape[1])
        elif len(shape) == 1 or isinstance(value, list | tuple | str):
            found.setdefault(f"the length of `{name}`", []).append(len(value))
    return {name: sizes for name, sizes in found.items() if len(sizes) == len(pairs)}


def in_order(items: list[Any]) -> list[Any]:
    """Sort the items, even if some are NaN or have different types."""
    return sorted(
        items, key=lambda x: [(0, v) if v == v and is_number(v) else (1, str(v)) for v in flat(x)]
    )


def form(value: Any) -> str:
    value = unlabelled(value)
    if isinstance(value, list):
        rows = {len(row) if isinstance(row, list) else None for row in value}
        if len(rows) == 1 and None not in rows:
            return f"a table of {len(value)} × {rows.pop()}"
        return f"a sequence of length {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {cut(', '.join(sorted(value)), 200)}"
    return "None" if value is None else "text" if isinstance(value, str) else "a single number"


def kind_of(value: Any) -> str:
    """Return a value's form without its size, because the size could reveal an answer."""
    return re.sub(r" (of|with) .*", "", form(value), flags=re.DOTALL)


def kinds_of(values: Iterable[Any]) -> str:
    """List the forms that occur among the values.

    >>> kinds_of([1, None, 2.5])
    'None or a single number'
    """
    return " or ".join(sorted({kind_of(value) for value in values}))


def cut(text: str, length: int = 1500) -> str:
    return text if len(text) <= length else text[:length] + " …"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def is_small(value: Any) -> bool:
    level, count = [value], 0
    for _ in range(MOST_LEVELS):
        inner = [one for one in level if isinstance(one, list | dict)]
        if (count := count + sum(map(len, inner))) > MOST_ITEMS:
            return False
        level = [item for one in inner for item in (one.values() if isinstance(one, dict) else one)]
    return not level


def flat(value: Any) -> list[Any]:
    return [one for item in value for one in flat(item)] if isinstance(value, list) else [value]


def children(node: Any) -> dict[str, Any]:
    """Return the entries of a dict that are themselves dicts."""
    items = node.items() if isinstance(node, dict) else ()
    return {key: item for key, item in items if isinstance(item, dict)}


def is_tree(value: Any) -> bool:
    """Return whether the value is a dict that contains a dict with some of the same keys."""
    return any(value.keys() & child.keys() for child in children(value).values())


def places(want: Any, got: Any) -> list[Any] | None:
    """Return the keys or indices of both values, children last, or None if they differ."""
    if isinstance(want, dict) and isinstance(got, dict) and want.keys() == got.keys():
        return sorted(want, key=lambda key: isinstance(want[key], dict))
    if isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        return [*range(len(want))]
    return None


def entries(want: Any, got: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the pairs of innermost parts that are at the same place in both values."""
    if (keys := places(want, got)) is None:
        yield want, got
    for key in keys or ():
        yield from entries(want[key], got[key])


def without_labels(want: Any, got: Any) -> tuple[Any, Any]:
    """Return both values without their pandas labels, in matching order, if the labels match."""
    labelled = is_labelled(want) or is_labelled(got)
    return next(lined_up(want, got), (want, got)) if labelled else (want, got)


def first_difference(want: Any, got: Any, tolerance: float) -> tuple[Path, Any, Any]:
    """Return the keys that lead to the first difference, and that part of each value."""
    bare, other = without_labels(want, got)
    path: Path = () if bare is want and other is got else (".values",)
    for key in places(bare, other) or ():
        if not is_labelled(bare) and not same(bare[key], other[key], tolerance):
            rest, *parts = first_difference(bare[key], other[key], tolerance)
            return (*path, key, *rest), parts[0], parts[1]
    return (), want, got


def first_position(want: list[Any], got: list[Any], tolerance: float) -> int:
    """Return the first index at which two lists differ, or the length of the shorter list."""
    both = range(min(len(want), len(got)))
    return next((k for k in both if not same(want[k], got[k], tolerance)), len(both))


def as_indexing(path: Path) -> str:
    return "".join(".values" if key == ".values" else f"[{key!r}]" for key in path)


def briefly(value: Any) -> str:
    """Write a value as short text. Of a tree, write only the root.

    >>> briefly({"size": 2, "next": {"size": 1}})
    "{'size': 2, 'next': {…}}"
    """
    if not (inner := children(value)):
        return cut(show(abs(value) if value == 0 and isinstance(value, float) else value), 300)
    shown = (f"{key!r}: {'{…}' if key in inner else show(item)}" for key, item in value.items())
    return cut("{" + ", ".join(shown) + "}", 300)
