"""LIME and Shapley values as lecture 07 gives them, on plain arrays of numbers.

This is the version to read. `Lime` and `Shapley` add names, categories, missing values and
batches, and are tested against it. The model `f` takes a table and returns one number a row.
"""

from collections.abc import Callable
from itertools import combinations, permutations
from math import factorial

import numpy as np

Model = Callable[[np.ndarray], np.ndarray]
Value = Callable[[set[int]], float]
Line = tuple[float, np.ndarray, float]  # β_0, β, fidelity


def textbook_lime(f: Model, x: np.ndarray, spread: np.ndarray, N: int, sigma: float) -> Line:
    """Fit the line that follows f near x. `spread` holds each feature's standard deviation.

    >>> _, beta, _ = textbook_lime(lambda Z: Z[:, 0] ** 2, np.array([4]), np.ones(1), 5000, 1)
    >>> beta.round(1)  # the slope of x² at 4
    array([8.])
    """
    noise = np.random.default_rng(0).standard_normal((N - 1, len(x)))  # Gaussian noise
    offsets = np.vstack([np.zeros(len(x)), noise])  # the first sample is x itself
    samples = x + spread * offsets  # 1. sample (spread holds the standard deviations)
    y = f(samples)
    d = np.linalg.norm(offsets, axis=1)  # each sample's distance from x
    w = kernel(d, sigma)  # 2. weight
    return fit_line(offsets, y, w)  # 3. fit


def kernel(d: np.ndarray, sigma: float) -> np.ndarray:
    """Return the weights w = exp(−d² / 2σ²).

    >>> kernel(np.array([1, 0, 1]), sigma=1).round(3)
    array([0.607, 1.   , 0.607])
    """
    return np.exp(-(d**2) / (2 * sigma**2))


def fit_line(U: np.ndarray, y: np.ndarray, w: np.ndarray) -> Line:
    """Return the β_0 and β that minimise Σ w_i (y_i − β_0 − β·u_i)², and their weighted R².

    >>> fit_line(np.c_[[-1, 0, 1]], np.array([9, 16, 25]), np.array([0.607, 1, 0.607]))[1]
    array([8.])
    """
    if y.min() == y.max():  # the line is flat, and has no variance to capture
        return float(y[0]), np.zeros(U.shape[1]), np.nan
    u_mean, y_mean = w @ U / w.sum(), w @ y / w.sum()  # weighted means
    U, y = U - u_mean, y - y_mean
    weighted = U.T * w
    beta = np.linalg.lstsq(weighted @ U, weighted @ y)[0]
    error, total = w @ (y - U @ beta) ** 2, w @ y**2
    fidelity = float(1 - error / total) if total else np.nan
    return float(y_mean - u_mean @ beta), beta, fidelity


def value_function(f: Model, x: np.ndarray, background: np.ndarray) -> Value:
    """Return v(S): f's mean when the features in S come from x, and the rest from `background`."""

    def v(S: set[int]) -> float:
        from_x = [j in S for j in range(len(x))]  # True for each feature in S
        mixed_rows = np.where(from_x, x, background)
        return f(mixed_rows).mean()

    return v


def gains(v: Value, order: tuple[int, ...]) -> np.ndarray:
    """Return each feature's marginal contribution v(S ∪ {j}) − v(S), if they join in this order.

    >>> pizza = value_function(lambda Z: Z[:, 0] * (2 + Z[:, 1]), [1, 4], [[0, 0]])
    >>> gains(pizza, (0, 1)), gains(pizza, (1, 0))
    (array([2., 4.]), array([6., 0.]))
    """
    added = np.zeros(len(order))
    for turn, j in enumerate(order):
        S = set(order[:turn])  # the features that joined before j
        added[j] = v(S | {j}) - v(S)  # S | {j} is the set S with j added
    return added


def shapley_by_orders(v: Value, D: int) -> np.ndarray:
    """Return φ_j, the mean of feature j's marginal contributions over all D! orders.

    >>> shapley_by_orders(value_function(lambda Z: Z[:, 0] * (2 + Z[:, 1]), [1, 4], [[0, 0]]), 2)
    array([4., 2.])
    """
    orders = permutations(range(D))  # every order of the numbers 0 to D − 1
    return np.mean([gains(v, order) for order in orders], axis=0)


def shapley_by_coalitions(v: Value, D: int) -> np.ndarray:
    """Return φ_j = Σ over S without j of |S|! (D − |S| − 1)! / D! · (v(S ∪ {j}) − v(S))."""
    phi, features = np.zeros(D), set(range(D))
    for j in features:
        for size in range(D):
            for S in combinations(features - {j}, size):
                phi[j] += share_of_orders(size, D) * (v({*S, j}) - v({*S}))
    return phi


def share_of_orders(size: int, D: int) -> float:
    """Return the share of all orders in which a feature comes just after a given coalition."""
    return factorial(size) * factorial(D - size - 1) / factorial(D)
