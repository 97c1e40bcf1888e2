"""Encode a question's inputs as JSON, decode them, and write any value as Python code."""

import ast
import math
from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gradekit.sheets.plain_values import LABELS, VALUES, NotData, is_labelled

TIMES: dict[str, Any] = {  # how each is read from its text
    "Timestamp": pd.Timestamp,
    "NaTType": pd.Timestamp,
    "Timedelta": pd.Timedelta,
    "datetime64": lambda text: np.datetime64(text, "s") if text == "NaT" else np.datetime64(text),
    "timedelta64": lambda text: pd.Timedelta(text).to_timedelta64(),
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "timedelta": lambda text: pd.Timedelta(text).to_pytimedelta(),
    "NAType": lambda _: pd.NA,
}


class Function:
    """An input that is a function, such as a model. It is stored as text, without the solution.

    The text may use `np` and the named constants.

    >>> Function("lambda X: X @ w", w=np.array([1, 2]))(np.array([[3, 4]])).tolist()
    [11]
    """

    def __init__(self, source: str, /, **constants: Any) -> None:
        self.source, self.constants = source, constants

    @cached_property
    def _call(self) -> Callable[..., Any]:
        """Statements may come first. The last line is the function."""
        *above, last = ast.parse(self.source.strip()).body
        names = {"np": np, **self.constants}
        exec(compile(ast.Module(above, []), "<function>", "exec"), names)
        return eval(ast.unparse(last), names)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)


def encode(value: Any) -> Any:
    """Return an input in a form that JSON can hold."""
    match value:
        case _ if type(value).__name__ in TIMES:
            return {"time": str(value), "type": type(value).__name__}
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item) for item in value]
        case tuple():
            return {"tuple": encode(list(value))}
        case set() | frozenset():
            return {"set": encode(sorted(value, key=repr))}
        case dict():
            return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
        case np.ndarray() if value.dtype.kind in "mM":
            items = encode([*value.ravel()])
            return {"array": items, "shape": [*value.shape], "dtype": str(value.dtype)}
        case np.ndarray():
            dtype = {"b": "bool", "i": "int64", "u": "int64", "f": "float64", "U": "str"}
            kind = dtype.get(value.dtype.kind, "object")
            return {"array": encode(value.ravel().tolist()), "shape": [*value.shape], "dtype": kind}
        case pd.DataFrame():
            columns = [_encode_column(column) for _, column in value.items()]
            return {"columns": columns, "axes": encode(value.axes)}
        case pd.Series():
            return {
                "series": _encode_column(value),
                "index": encode(value.index),
                "name": encode(value.name),
            }
        case pd.RangeIndex():
            return {"range": [value.start, value.stop, value.step], "name": encode(value.name)}
        case pd.MultiIndex():
            return {"levels": encode([*map(value.get_level_values, range(value.nlevels))])}
        case pd.Index():
            step = getattr(value, "freqstr", None) if value.dtype.kind in "mM" else None
            return {"labels": _encode_column(value), "name": encode(value.name), "step": step}
        case pd.Interval():
            return {"interval": encode([value.left, value.right, value.closed])}
        case pd.Period():
            return {"period": [str(value), value.freqstr]}
        case Function():
            return {"function": value.source, "constants": encode(value.constants)}
    raise NotData(
        f"a {type(value).__name__} cannot be an input: use numbers, text, dates, lists, tuples, "
        "dicts, arrays, Series, DataFrames or a Function"
    )


def decode(data: Any) -> Any:
    """Return a new copy of an encoded input. Never decode a student's data: it could hold code."""
    match data:
        case list():
            return [decode(item) for item in data]
        case {"tuple": items}:
            return tuple(decode(items))
        case {"set": items}:
            return set(decode(items))
        case {"dict": pairs}:
            return dict(decode(pairs))
        case {"array": items, "shape": shape, "dtype": dtype}:
            return np.array(decode(items), dtype=dtype).reshape(shape)
        case {"table": columns}:  # in format 1
            return pd.DataFrame(decode(columns))
        case {"columns": columns, "axes": [index, names]}:
            table = pd.DataFrame(
                dict(enumerate(decode(columns))), pd.RangeIndex(len(decode(index)))
            )
            return table.set_axis(decode(index)).set_axis(decode(names), axis=1)
        case {"series": column, "index": index, "name": name}:
            return decode(column).set_axis(decode(index)).rename(decode(name))
        case {"column": items, "dtype": dtype}:
            return pd.Series(decode(items), dtype=None if dtype == "str" and items else dtype)
        case {"codes": codes, "categories": categories, "ordered": ordered}:
            return pd.Series(pd.Categorical.from_codes(codes, decode(categories), ordered))
        case {"range": bounds, "name": name}:
            return pd.RangeIndex(*bounds, name=decode(name))
        case {"levels": levels}:
            return pd.MultiIndex.from_arrays(decode(levels))
        case {"labels": column, "name": name, "step": step}:
            index = pd.Index(labels := decode(column), labels.dtype, name=decode(name))
            return type(index)(index, freq=step) if step else index
        case {"time": text, "type": kind}:
            return TIMES[kind](text)
        case {"interval": bounds}:
            return pd.Interval(*decode(bounds))
        case {"period": words}:
            return pd.Period(*words)
        case {"function": source, "constants": constants}:
            return Function(source, **decode(constants))
    return data


def _encode_column(column: pd.Series | pd.Index) -> dict[str, Any]:
    if isinstance(values := column.array, pd.Categorical):
        categories = encode(values.categories)
        return {"codes": values.codes.tolist(), "categories": categories, "ordered": values.ordered}
    return {"column": encode(column.tolist()), "dtype": str(column.dtype)}


def show(value: Any, digits: int = 6) -> str:
    """Write a value as Python code that a student can paste into a cell."""
    match value:
        case float() if not math.isfinite(value):
            return str(value).replace("nan", "np.nan").replace("inf", "np.inf")
        case float():
            return repr(float(f"{value:.{digits}g}"))
        case list():
            return f"[{', '.join(show(item, digits) for item in value)}]"
        case tuple():
            return f"({show(list(value), digits)[1:-1]}{',' if len(value) == 1 else ''})"
        case dict() if is_labelled(value):
            axes = zip(["index", "columns"], value[LABELS], strict=False)
            named = "".join(f", {axis}={show(labels)}" for axis, labels in axes if labels)
            kind = "Series" if len(value[LABELS]) == 1 else "DataFrame"
            return f"pd.{kind}({show(value[VALUES], digits)}{named})"
        case dict():
            return "{" + ", ".join(f"{k!r}: {show(v, digits)}" for k, v in value.items()) + "}"
        case np.ndarray():
            dtype = ", dtype=object" if value.dtype == object else ""
            return f"np.array({show(value.tolist(), digits)}{dtype})"
        case pd.DataFrame():
            columns = {name: _shown(column) for name, column in value.items()}
            return f"pd.DataFrame({show(columns, digits)}{_index(value)})"
        case pd.Series():
            return f"pd.Series({show(_shown(value), digits)}{_index(value)})"
        case pd.Categorical():
            facts = f"{show(value.tolist())}, {show(value.categories.tolist())}, {value.ordered}"
            return f"pd.Categorical({facts})"
        case pd.Timestamp() | pd.Timedelta() | pd.Interval() | pd.Period():
            return f"pd.{value!r}"
        case _ if value is pd.NaT or value is pd.NA:
            return "pd.NA" if value is pd.NA else "pd.NaT"
        case Function():
            bound = "".join(f", {k}={show(v, digits)}" for k, v in value.constants.items())
            head, colon, body = value.source.partition(":")
            return f"({head}{bound}{colon}{body})"
    return repr(value)


def _shown(column: pd.Series) -> Any:
    return column.array if column.dtype == "category" else column.tolist()


def _index(table: pd.Series | pd.DataFrame) -> str:
    numbered = table.index.equals(pd.RangeIndex(len(table)))
    return "" if numbered else f", index={show(table.index.tolist(), 15)}"
