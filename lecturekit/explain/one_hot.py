"""Find the one-hot columns of a table: the 0/1 columns that together encode one category."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from lecturekit.tables.columns import Columns

Flags = dict[int, np.ndarray]  # for each 0/1 column's position, the rows in which it is 1


def one_hot_groups(columns: Columns, skip: Collection[int] = ()) -> list[list[int]]:
    """Return the positions of each category's columns, leaving out the columns in `skip`.

    >>> table = pd.DataFrame({"age": [30, 50, 40], "home": ["own", "rent", "free"]})
    >>> one_hot_groups(Columns(pd.get_dummies(table, drop_first=True)))
    [[1, 2]]
    """
    flags: Flags = {}
    for j, codes in enumerate(columns.data.T):
        values = pd.Series(columns.decode_column(j, codes)).dropna()
        if j not in skip and len(values) and values.isin([0, 1]).all():
            flags[j] = np.isin(np.arange(len(codes)), values.index[values == 1])
    groups: list[list[int]] = []
    for group in _candidates(columns, flags):
        is_free = not any(set(group) & set(found) for found in groups)
        if len(group) > 1 and is_free and _ones(flags, group).max() == 1:
            groups.append(group)
    return groups


def _candidates(columns: Columns, flags: Flags) -> Iterator[list[int]]:
    """Yield the sets of columns that may be one category, the most certain first."""
    runs = [_exclusive_run(flags, start) for start in flags]
    names = {j: columns.names[j] for j in flags}
    for name in names.values():
        for separator in re.finditer(r"[\W_]", name):  # a common prefix, as in home_own, home_rent
            prefix = name[: separator.end()]
            yield [j for j in names if names[j].startswith(prefix)]
    yield from (run for run in runs if _ones(flags, run).all())
    if not columns.named:  # without names, a dropped first category leaves only this sign
        yield from runs


def _exclusive_run(flags: Flags, start: int) -> list[int]:
    """Return the adjacent columns from `start` onwards, for as long as no row has two 1s."""
    run, taken = [start], flags[start]
    while (j := run[-1] + 1) in flags and not (taken & flags[j]).any():
        run.append(j)
        taken = taken | flags[j]
    return run


def _ones(flags: Flags, group: list[int]) -> np.ndarray:
    return np.sum([flags[j] for j in group], axis=0)
