"""What LIME and Shapley values have in common: one number for each feature."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lecturekit.tables.columns import Table

BAR, WIDEST_VALUE = 20, 30  # characters


class Effect(NamedTuple):
    """One printed line of an explanation. `share` is the effect divided by the largest one."""

    feature: str
    value: str
    effect: str
    share: float


@dataclass(repr=False, eq=False)
class Explanation:
    """An explanation g(x) of the `prediction` f(x), with one of `values` for each feature."""

    values: np.ndarray
    feature_names: list[str]
    prediction: float
    base: float
    _make_row: Callable[[], pd.Series]
    _make_queries: Callable[[], Table]

    @cached_property
    def row(self) -> pd.Series:
        """The row x that is explained."""
        return self._make_row()

    @cached_property
    def queries(self) -> Table:
        """The rows at which the model was evaluated, built only when they are needed."""
        return self._make_queries()

    def to_series(self) -> pd.Series:
        """Return the values, labelled with their features."""
        return pd.Series(self.values, index=self.feature_names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def _effects(self) -> list[Effect]:
        """Return a line for each feature, the largest effect first."""
        shares = (self.values / (np.abs(self.values).max() or 1)).round(9)
        effects = [
            Effect(name, shown(own), rounded(value, sign="+") if share else "0", float(share))
            for name, own, value, share in zip(
                self.feature_names, self.row, self.values, shares, strict=True
            )
        ]
        return sorted(effects, key=lambda effect: -abs(effect.share))

    def __repr__(self) -> str:
        effects = self._effects()
        names, values, sizes = np.max([list(map(len, effect[:3])) for effect in effects], axis=0)
        lines = [
            f"  {name:<{names}} = {value:<{values}}  {size:<{sizes}}  "
            + "█" * round(BAR * abs(share))
            for name, value, size, share in effects
        ]
        return "\n".join([self._headline(), *map(str.rstrip, lines)])

    def _headline(self) -> str:
        return f"Explanation of the prediction {rounded(self.prediction)}"


def shown(value: Any) -> str:
    """Format one value of a row, short enough for a table.

    >>> shown(1234567.0), shown(0.1 + 0.2), shown(None), shown("two\\nlines")
    ('1234567', '0.3', 'missing', "'two\\\\nlines'")
    """
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return rounded(float(value), 12 if abs(float(value)) >= 10_000 else 6)
    text = str(value).removesuffix(" 00:00:00")
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= WIDEST_VALUE else text[: WIDEST_VALUE - 1] + "…"


def rounded(value: float, digits: int = 3, sign: str = "-") -> str:
    """Format a number to `digits` significant digits, without a needless exponent.

    >>> rounded(3478.2), rounded(0.09259, 2, "+")
    ('3480', '+0.093')
    """
    return format(float(f"{value:.{digits}g}"), f"{sign}.12g")
