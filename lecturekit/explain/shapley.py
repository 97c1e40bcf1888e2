"""Shapley values on any table, in batches. Optional reading: the idea is in `textbook.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lecturekit.explain.explanation import Explanation, rounded
from lecturekit.explain.model_calls import Predict, evaluate, model_columns, row_values
from lecturekit.explain.textbook import share_of_orders
from lecturekit.progress import blocks
from lecturekit.tables.columns import Columns, Row, Table

EXACT_UP_TO = 12  # features, which make 4,096 coalitions
PERMUTATIONS = 64  # the default number of orders, for more features than that


@dataclass(repr=False, eq=False)
class ShapleyExplanation(Explanation):
    """`values` are the φ_j and `base` is v(∅). `standard_error` is 0 where they are exact.

    `fidelity` says how well the φ_j of a coalition add up to its v(S): see `additivity`.
    """

    standard_error: np.ndarray
    _make_fidelity: Callable[[], float]

    @cached_property
    def fidelity(self) -> float:
        return self._make_fidelity()

    def _headline(self) -> str:
        error = self.standard_error.max()
        note = f", standard errors up to {error:.2g}" if error else ""
        base, prediction = rounded(self.base), rounded(self.prediction)
        return f"Shapley values from the base {base} to {prediction}{note}"


class Shapley:
    """φ_j = the mean, over all orders of the features, of v(S ∪ {j}) − v(S), with S those before j.

    v(S) is the model's mean prediction when the features in S come from the row and the others
    from each `background` row in turn. Up to 12 features the values are exact. Above that, or if
    `n_permutations` is given, that many random orders are sampled, each with its reverse.

    >>> shapley = Shapley(lambda Z: 2 * Z[:, 0] + Z[:, 0] * Z[:, 1], [[0, 0]])
    >>> shapley([1, 4]).values
    array([4., 2.])
    """

    def __init__(
        self,
        predict: Predict,
        background: Table,
        *,
        n_permutations: int | None = None,
        random_state: int | np.random.Generator | None = 0,
    ) -> None:
        self._columns = model_columns(background)
        if n_permutations is None:
            n_permutations = PERMUTATIONS if len(self._columns.names) > EXACT_UP_TO else None
        elif not isinstance(n_permutations, int | np.integer) or n_permutations < 2:
            raise ValueError(f"n_permutations must be an integer of at least 2: {n_permutations}.")
        self.predict, self.n_permutations, self.random_state = predict, n_permutations, random_state

    def __call__(self, x: Row) -> ShapleyExplanation:
        columns = self._columns
        x = columns.encode_row(x)
        if self.n_permutations is None:
            coalitions = all_coalitions(len(x))
            v = self._value(coalitions, x)
            values, error = exact_values(v, coalitions), np.zeros(len(x))
        else:
            turns = self._random_turns(len(x), self.n_permutations)
            coalitions, visits = _coalitions_on_the_way(turns)
            v = self._value(coalitions, x)
            values, error = sampled_values(v[visits], turns)
        row, queries = partial(row_values, columns, x), partial(_queries, columns, coalitions, x)
        fidelity = partial(additivity, values, v, coalitions)
        return ShapleyExplanation(
            values, columns.names, float(v[-1]), float(v[0]), row, queries, error, fidelity
        )

    def _value(self, coalitions: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return v(S) for each coalition S."""
        background, v = self._columns.data, np.empty(len(coalitions))
        for part in blocks(len(coalitions), background.size, "Shapley values"):
            y = evaluate(self.predict, self._columns, mix(coalitions[part], x, background))
            v[part] = y.reshape(-1, len(background)).mean(axis=1)
        return v

    def _random_turns(self, D: int, count: int) -> np.ndarray:
        """Draw `count` orders and their reverses, as the turn at which each feature joins."""
        rng = np.random.default_rng(self.random_state)
        turns = rng.permuted(np.tile(np.arange(D), (count, 1)), axis=1)
        return np.vstack([turns, D - 1 - turns])


def all_coalitions(D: int) -> np.ndarray:
    """Return a true/false row for each coalition. Coalition s has feature j if s has bit j."""
    return (np.arange(2**D)[:, np.newaxis] >> np.arange(D)) % 2 == 1


def mix(coalitions: np.ndarray, x: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Build the queries: x's values inside each coalition, and each background row's outside it."""
    rows = np.tile(background, (len(coalitions), 1, 1))
    coalition, j = np.nonzero(coalitions)
    rows[coalition, :, j] = x[j, np.newaxis]
    return rows.reshape(-1, len(x))


def exact_values(v: np.ndarray, coalitions: np.ndarray) -> np.ndarray:
    """Compute `shapley_by_coalitions` from a table of v, where row s + 2^j is coalition s plus j.

    >>> exact_values(np.array([0, 2, 0, 6]), all_coalitions(2))
    array([4., 2.])
    """
    D, sizes = coalitions.shape[1], coalitions.sum(axis=1)
    shares = np.array([share_of_orders(size, D) for size in range(D)])
    values = np.empty(D)
    for j in range(D):
        without = np.flatnonzero(~coalitions[:, j])
        gains = v[without + 2**j] - v[without]
        values[j] = shares[sizes[without]] @ gains
    return values


def sampled_values(v: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's mean marginal contribution, and its standard error.

    Each row of `v` holds v(S) after 0, 1, ... D features of one order have joined.
    """
    gains = np.take_along_axis(np.diff(v, axis=1), turns, axis=1)
    pairs = np.mean(np.split(gains, 2), axis=0)  # an order and its reverse count as one draw
    error = pairs.std(axis=0, ddof=1) / np.sqrt(len(pairs))
    rounding = 1e-10 * np.abs(gains).max() + 1e-14 * np.abs(v).max()
    return pairs.mean(axis=0), np.where(error > rounding, error, 0)


def additivity(values: np.ndarray, v: np.ndarray, coalitions: np.ndarray) -> float:
    """Return the R² of v(∅) + Σ_{j in S} φ_j as an estimate of v(S). Each size of S weighs alike.

    It is 1 if the features do not interact, and NaN if v is constant.

    >>> additivity(np.array([1, 1]), np.array([0, 0, 0, 2]), all_coalitions(2))
    0.625
    """
    if np.ptp(v) <= 1e-12 * np.abs(v).max():
        return np.nan
    sizes = coalitions.sum(axis=1)
    w = 1 / np.bincount(sizes)[sizes]
    missed, total = v - v[0] - coalitions @ values, v - np.average(v, weights=w)
    return round(float(1 - w @ missed**2 / (w @ total**2)), 12)


def _coalitions_on_the_way(turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct coalitions that the orders pass through, and each order's sequence."""
    count, D = turns.shape
    joined = turns[:, np.newaxis] < np.arange(D + 1)[:, np.newaxis]
    coalitions, visits = np.unique(joined.reshape(-1, D), axis=0, return_inverse=True)
    return coalitions, visits.reshape(count, D + 1)


def _queries(columns: Columns, coalitions: np.ndarray, x: np.ndarray) -> Table:
    return columns.decode(mix(coalitions, x, columns.data))
