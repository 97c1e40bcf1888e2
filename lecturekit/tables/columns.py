"""Turn a table's columns into a matrix of floats, and such a matrix back into a table."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_hashable, is_integer_dtype
from scipy.sparse import issparse

Table = Any  # a DataFrame, or anything that NumPy reads as rows and columns
Row = Any  # a Series, a dict, a sequence, or a table of one row

KINDS = {  # from pandas' name for a column's values; all others are categories
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta"], "duration"),
    "boolean": "boolean",
}


class Columns:
    """Learns what each column of `X` holds, and converts rows to floats. `data` is X as floats.

    A date or duration becomes seconds, and a missing value NaN. A category becomes its index among
    those seen, or −1 if it is new. Text and the type `category` are always categories. Options:

    - `categorical` names further columns of categories.
    - `categorical_kinds` names kinds of them: "boolean", "date", "duration", and "long integer",
      which a float would round.
    - `gap_is_category` makes a missing value one more category.
    - `add_unseen` gives each category that X lacks a new index.

    >>> columns = Columns(pd.DataFrame({"age": [30, 50], "home": ["rent", "own"]}))
    >>> columns.encode_row({"home": "own", "age": 41})
    array([41.,  1.])
    """

    def __init__(
        self,
        X: Table,
        categorical: Iterable[Hashable] = (),
        *,
        categorical_kinds: Collection[str] = (),
        gap_is_category: bool = False,
        add_unseen: bool = False,
    ) -> None:
        table = _frame(X).infer_objects()
        if table.empty:
            lacking = f"0 {'feature' if len(table) else 'row'}(s) (shape={table.shape})"
            raise ValueError(f"X is empty: it has {lacking} while a minimum of 1 is required.")
        self.gap_is_category, self.add_unseen = gap_is_category, add_unseen
        self.named = isinstance(X, pd.DataFrame)
        self.labels = table.columns if self.named else pd.RangeIndex(table.shape[1])
        self.names = [str(label) if self.named else f"x{label + 1}" for label in self.labels]
        series = [column for _, column in table.items()]
        kinds = list(map(_kind, series, self.names))
        self.categorical = np.isin(kinds, ["category", *categorical_kinds])
        self._array_type = object if self.categorical.any() else float
        self.categorical[self.positions(categorical)] = True
        self.whole = np.array([self.named and is_integer_dtype(column) for column in series])
        self.categories = {
            j: _distinct(series[j] if gap_is_category else series[j].dropna())
            for j in np.flatnonzero(self.categorical).tolist()
        }
        self.data = self.encode(X if type(X) is np.ndarray and X.dtype == float else table)
        spans = np.fmax.reduce(self.data) - np.fmin.reduce(self.data)
        self.ranges = np.where(self.categorical, 0, spans)

    @cached_property
    def mean(self) -> np.ndarray:
        return np.ma.masked_invalid(self.data).mean(axis=0).filled(0)

    @cached_property
    def spread(self) -> np.ndarray:
        """Each column's standard deviation. Subtracting the minimum keeps a constant's at 0."""
        return np.ma.masked_invalid(self.data - np.fmin.reduce(self.data)).std(axis=0).filled(0)

    def position(self, feature: Hashable) -> int:
        """Return the position of a feature that is given by its name or by its position."""
        if feature in self.labels:
            return self.labels.get_loc(feature)
        if feature in self.names:
            return self.names.index(str(feature))
        if isinstance(feature, int | np.integer) and -len(self.names) <= feature < len(self.names):
            return int(feature) % len(self.names)
        raise ValueError(f"There is no feature {feature!r}. The features are {self.names}.")

    def positions(self, features: Iterable[Hashable]) -> list[int]:
        return [self.position(f) for f in ([features] if isinstance(features, str) else features)]

    def groups(self, groups: Iterable[Iterable[Hashable]]) -> list[list[int]]:
        """Return the positions of the features in each group. No feature may be in two groups."""
        listed: list[list[int]] = []
        for group in groups:
            if isinstance(group, str) or not isinstance(group, Iterable):
                raise ValueError(f"groups is a list of lists of columns, but it holds {group!r}.")
            listed.append(list(dict.fromkeys(self.positions(group))))
        self.refuse(np.bincount([j for group in listed for j in group]) > 1, "is in two groups")
        return listed

    def refuse(self, marked: np.ndarray, fault: str) -> None:
        """Raise an error that names the first of the `marked` columns, if there is one."""
        if marked.any():
            raise ValueError(f"Column {self.names[marked.argmax()]!r} {fault}.")

    def require_numbers(self, why: str) -> None:
        self.refuse(self.categorical, f"holds text or categories, but {why}")

    def encode(self, rows: Table | Row) -> np.ndarray:
        """Convert a table or one row to a matrix of floats."""
        numbers = type(rows) is np.ndarray and rows.dtype.kind in "fiu" and not self.categories
        if numbers and rows.shape[-1:] == self.labels.shape and rows.ndim <= 2:
            Z = np.array(rows, dtype=float, ndmin=2)
        else:
            items = lined_up(rows, self.labels, by_name=self.named).items()
            Z = np.column_stack([self.encode_column(j, c) for j, (_, c) in enumerate(items)])
        self.refuse(np.isinf(Z).any(axis=0), "holds an infinite value (inf)")
        return Z

    def encode_row(self, x: Row) -> np.ndarray:
        if len(Z := self.encode(x)) != 1:
            raise ValueError(f"Give one row at a time, but this has shape {Z.shape}.")
        return Z[0]

    def encode_column(self, j: int, column: pd.Series) -> np.ndarray:
        if j not in self.categories:
            return _floats(column, self.names[j])
        seen = self.categories[j]
        codes = _codes(np.concatenate([seen.astype(object), column.astype(object)]))[len(seen) :]
        gaps = column.isna().to_numpy() & (not self.gap_is_category)
        unseen = (codes >= len(seen)) & ~gaps
        if retyped := _retyped(column[unseen], seen, self.names[j]):
            return self.encode_column(j, column.astype(object).map(lambda v: retyped.get(v, v)))
        if self.add_unseen and unseen.any():
            self.categories[j] = _extended(seen, _distinct(column[unseen]))
            return self.encode_column(j, column)
        return np.select([gaps, unseen], [np.nan, -1], codes)

    def decode(self, Z: np.ndarray) -> Table:
        """Convert a matrix back to a table like `X`. Dates must have been encoded as categories."""
        if not self.named and not self.categories:
            return Z.copy()
        table = pd.DataFrame({j: self.decode_column(j, z) for j, z in enumerate(Z.T)})
        if self.named:
            return table.set_axis(self.labels, axis=1)
        return table.to_numpy(dtype=self._array_type, copy=True)

    def decode_row(self, z: np.ndarray) -> Row:
        table = self.decode(z[np.newaxis])
        return table.iloc[0].rename(None) if self.named else table[0]

    def decode_column(self, j: int, z: np.ndarray) -> Any:
        if j in self.categories:
            return self.categories[j].array.take(z.astype(int))
        return z.astype(np.int64) if self.whole[j] and (z == z.round()).all() else z


def dense(rows: Table | Row) -> Table | Row:
    """Return `rows` as they are if they have a shape, and otherwise as an array of objects."""
    if issparse(rows):
        raise TypeError("A sparse matrix is not supported: convert it with .toarray().")
    return rows if hasattr(rows, "shape") else np.array(rows, dtype=object, ndmin=1)


def lined_up(rows: Table | Row, labels: pd.Index, by_name: bool = True) -> pd.DataFrame:
    """Return a table or one row as a DataFrame with the columns `labels`, matched by name."""
    if isinstance(rows, Mapping | pd.Series):
        rows = pd.Series(rows, dtype=getattr(rows, "dtype", object)).to_frame().T
    table = _frame(rows if len(dense(rows).shape) > 1 else np.array(rows, dtype=object, ndmin=2))
    given = list(table.columns)
    if by_name and given != list(labels):
        if not (absent := [label for label in labels if label not in given]):
            table = table[labels]
        elif given != list(range(len(given))):
            raise ValueError(f"A row has the columns {given}, and lacks the features {absent}.")
    if table.shape[1] != len(labels):
        raise ValueError(f"A row has {table.shape[1]} features; X has {len(labels)}.")
    return table.set_axis(labels, axis=1)


def _frame(X: Table) -> pd.DataFrame:
    if len(shape := dense(X).shape) != 2:
        need = "a table of rows that are equally long, like [[0], [1], [2]]"
        raise ValueError(f"The data must be {need}, not of shape {shape}.")
    readable = isinstance(X, pd.DataFrame | np.ndarray | list | tuple)
    return pd.DataFrame(X if readable else np.asarray(X))


def _kind(column: pd.Series, name: str) -> str:
    kind = infer_dtype(column if column.dtype.kind in "fiu" else column.dropna())
    if kind == "complex":
        raise ValueError(f"Complex data not supported, as in column {name!r}.")
    if kind == "integer" and (np.abs(column.to_numpy(float, na_value=0)) >= 2**53).any():
        return "long integer"
    if column.dtype == object and not column.map(is_hashable).all():
        need = "each cell of the argument must be a string or a number"
        raise TypeError(f"Column {name!r} holds lists or other unhashable values, but {need}.")
    return KINDS.get(kind, "category")


def _floats(column: pd.Series, name: str) -> np.ndarray:
    if column.dtype == object:
        column = column.where(column.notna(), np.nan).infer_objects()
    if KINDS.get(infer_dtype(column)) == "date":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {name!r} must hold numbers, as it does in X: {error}") from None


def _retyped(unseen: pd.Series, seen: pd.Series, name: str) -> dict[Any, Any]:
    """Map each value that is text where the categories are not, or the reverse, to its category.

    A column of 0, 1, 2 and 3+ is read as text, but as numbers from a file that has no 3+.
    """
    if unseen.empty or seen.isna().all():
        return {}
    spellings = defaultdict(list)
    for category in seen.dropna():
        spellings[_spelling(category)].append(category)
    kinds = {isinstance(category, str) for category in seen.dropna()}
    retyped = {}
    for value in unseen.dropna().astype(object).unique():
        matches = spellings[_spelling(value)]
        matches = [one for one in matches if isinstance(one, str) != isinstance(value, str)]
        if len(matches) == 1:
            retyped[value] = matches[0]
        elif matches or isinstance(value, str) not in kinds:
            raise ValueError(
                f"Column {name!r} has the value {value!r}, but its categories are of another type, "
                f"such as {seen.dropna().tolist()[0]!r}. Give it the same type in both tables."
            )
    return retyped


def _spelling(value: Any) -> Any:
    """Return a key that is equal for a number, truth value or date and for its text."""
    text = str(value).strip().lower().removesuffix(" 00:00:00")
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(text)
    return text


def _codes(values: Any) -> np.ndarray:
    """Number the values in order of first appearance. All missing values count as one value."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def _distinct(column: pd.Series) -> pd.Series:
    return column.iloc[np.unique(_codes(column), return_index=True)[1]]


def _extended(seen: pd.Series, unseen: pd.Series) -> pd.Series:
    """Append `unseen` to the categories `seen`, and keep their type if it can hold both."""
    both = pd.concat([seen.astype(object), unseen.astype(object)])
    if isinstance(seen.dtype, pd.CategoricalDtype):
        new = [value for value in unseen.dropna() if value not in seen.cat.categories]
        return both.astype(seen.cat.add_categories(new).dtype if new else seen.dtype)
    typed = both.infer_objects()  # as floats, long integers may round to one value
    return typed if seen.dtype != object and typed.is_unique else both
