"""Answers as plain data, so that they can be stored, sent and compared.

An answer loses its type: a list, a tuple and an array of the same numbers are the same answer. A
Series or a DataFrame keeps its labels.
"""

import math
import re
from collections.abc import Iterator, Mapping, MappingView, Set
from datetime import date, timedelta
from decimal import Decimal
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

MAX_ITEMS = 1_000_000  # numbers and characters in one answer
LABELS, VALUES = "<labels>", "<values>"  # an axis that is merely numbered has the labels None
DECIMAL = re.compile(r"(?<![\w.])\d+\.\d+(?![\w.])")


class NotData(Exception):
    """A value that cannot be an input or an answer."""


def plain(answer: Any) -> Any:
    """Convert an answer to built-in numbers, text, lists and dicts, without calling its own `==`.

    >>> plain((np.int64(1), np.array([0.5]), {2: {"b", "a"}}))
    [1, [0.5], {'2': ['a', 'b']}]
    """
    room = MAX_ITEMS

    def convert(value: Any) -> Any:
        nonlocal room
        room -= 1 + (len(value) if isinstance(value, str) else 0)
        if room < 0 or (isinstance(value, np.ndarray) and value.size > room):
            raise NotData(f"more than {MAX_ITEMS:,} items")
        match value:
            case None | bool():
                return value
            case _ if value is pd.NA or value is pd.NaT:
                return math.nan
            case date() | np.datetime64():
                return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
            case timedelta() | np.timedelta64():
                return str(pd.Timedelta(value))
            case pd.Period() | pd.Interval():
                return str(value)
            case np.ndarray() if value.dtype.kind in "mM":
                return convert([*value] if value.ndim else value[()])
            case np.ndarray() | np.bool_():
                return convert(value.tolist())
            case pd.Series() | pd.DataFrame():
                values = convert(value.to_numpy())
                return {LABELS: [*map(labels, value.axes)], VALUES: values}
            case pd.Index() | pd.api.extensions.ExtensionArray():
                return convert(value.to_numpy())
            case str():
                return str.__str__(value)[:]
            case Integral() if abs(int(value)) < 2**63:
                return int(value)
            case Real() | Decimal():
                return float(value)
            case Mapping():
                return {str(convert(key)): convert(item) for key, item in value.items()}
            case list() | tuple() | range() | MappingView() | Iterator():
                return [convert(item) for item in value]  # type: ignore[union-attr]
            case Set():
                return [convert(item) for item in sorted(value)]
        raise NotData(f"an object of type {type(value).__name__}")

    def labels(axis: pd.Index) -> list[str] | None:
        numbered = isinstance(axis, pd.RangeIndex) and axis.equals(pd.RangeIndex(len(axis)))
        return None if numbered else [str(convert(label)) for label in axis]

    try:
        return convert(answer)
    except (RecursionError, OverflowError) as error:
        raise NotData("something too large or too deeply nested") from error


def same(a: Any, b: Any, tolerance: float) -> bool:
    """Whether two plain values agree. NaN equals NaN; text ignores case and outer spaces."""
    if is_labelled(a) or is_labelled(b):
        return any(same(one, other, tolerance) for one, other in lined_up(a, b))
    match a, b:
        case int() | float(), int() | float():
            both_nan = math.isnan(a) and math.isnan(b)
            return both_nan or math.isclose(a, b, rel_tol=1e-6, abs_tol=tolerance)
        case str(), str():
            return a.strip().casefold() == b.strip().casefold()
        case list(), list():
            return len(a) == len(b) and all(map(same, a, b, [tolerance] * len(a)))
        case dict(), dict():
            if a.keys() != b.keys() and len(a) == len(b):
                a, b = ({_key(key): item for key, item in side.items()} for side in (a, b))
            return a.keys() == b.keys() and all(same(a[key], b[key], tolerance) for key in a)
    return a is None and b is None


def is_labelled(value: Any) -> bool:
    """Return whether this is a converted Series or DataFrame. A student could forge the keys."""
    match value:
        case {"<labels>": [*axes], "<values>": list(rows)} if len(axes) in (1, 2):
            widths = {len(row) if isinstance(row, list) else -1 for row in rows} or {0}
            shape = [len(rows), *widths] if len(axes) == 2 else [len(rows)]
            fits = (
                axis is None or (isinstance(axis, list) and (len(axis) == size or not rows))
                for axis, size in zip(axes, shape, strict=False)
            )
            return len(shape) == len(axes) and min(shape) >= 0 and all(fits)
    return False


def unlabelled(value: Any) -> Any:
    return value[VALUES] if is_labelled(value) else value


def with_labels(value: Any) -> Any:
    """Rebuild each Series and DataFrame in a plain value. Their labels become text."""
    if is_labelled(value):
        kind = pd.Series if len(value[LABELS]) == 1 else pd.DataFrame
        return kind(value[VALUES], *value[LABELS])
    if isinstance(value, dict):
        return {key: with_labels(item) for key, item in value.items()}
    return [*map(with_labels, value)] if isinstance(value, list) else value


def lined_up(a: Any, b: Any) -> Iterator[tuple[Any, Any]]:
    """Yield both values without their labels, in each order in which they may be compared.

    Labels are matched. Where one side has none, or merely numbers its rows, the order counts.
    """
    a, b = _as_series(a), _as_series(b)
    if not (is_labelled(a) and is_labelled(b)) or not a[VALUES]:
        yield unlabelled(a), unlabelled(b)
        return
    if len(a[LABELS]) != len(b[LABELS]) or _shape(a) != _shape(b):
        return
    for rows, *columns in product(*map(_orders, a[LABELS], b[LABELS], _shape(a))):
        values = [b[VALUES][i] for i in rows]
        yield a[VALUES], [[row[j] for j in columns[0]] for row in values] if columns else values


def _as_series(value: Any) -> Any:
    is_dict = isinstance(value, dict) and not is_labelled(value)
    return {LABELS: [[*value]], VALUES: [*value.values()]} if is_dict else value


def _shape(labelled: dict[str, Any]) -> list[int]:
    rows = labelled[VALUES]
    return [len(rows), *(len(row) for row in rows[: len(labelled[LABELS]) - 1])]


def _orders(ours: list[str] | None, theirs: list[str] | None, size: int) -> list[list[int]]:
    """Return each order of their positions along an axis that matches our labels."""
    keys = [[_key(str(label)) for label in axis or range(size)] for axis in (ours, theirs)]
    orders = [[*range(size)]] if ours is None or theirs is None else []
    if sorted(keys[0]) == sorted(keys[1]):  # equal labels pair off in their order
        pairs = zip(*(sorted(range(size), key=side.__getitem__) for side in keys), strict=True)
        orders.append([place for _, place in sorted(pairs)])
    return orders


def _key(label: str) -> str:
    """Spell equal labels in the same way: 1, 1.0 and True, or 0.3 and 0.1 + 0.2."""
    label = {"True": "1", "False": "0"}.get(label, label)
    return DECIMAL.sub(lambda n: f"{float(n[0]):.{max(10, n[0].index('.'))}g}", label)
