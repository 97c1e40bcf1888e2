"""What LIME and Shapley values have in common: one number for each feature."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.tables.columns import Table


@dataclass(repr=False, eq=False)
class Explanation:
    """g(x): `values` has a number for each of `feature_names`; `prediction` is f(x)."""

    values: np.ndarray
    feature_names: list[str]
    prediction: float
    base: float
    _make_queries: Callable[[], Table]

    @cached_property
    def queries(self) -> Table:
        """The rows at which the model was asked. They can be many, so they are built on demand."""
        return self._make_queries()

    def to_series(self) -> pd.Series:
        """The values, labelled with their features."""
        return pd.Series(self.values, index=self.feature_names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        width = max(map(len, self.feature_names))
        pairs = zip(self.feature_names, self.values, strict=True)
        lines = [f"  {name:<{width}}  {rounded(value, sign='+')}" for name, value in pairs]
        return "\n".join([self._headline(), *lines])

    def _headline(self) -> str:
        return f"Explanation of the prediction {rounded(self.prediction)}"


def rounded(value: float, digits: int = 3, sign: str = "-") -> str:
    """A number's significant digits, without a needless exponent.

    >>> rounded(3478.2), rounded(0.09259, 2, "+")
    ('3480', '+0.093')
    """
    return format(float(f"{value:.{digits}g}"), f"{sign}.12g")
