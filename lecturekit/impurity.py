"""Gini impurity, entropy and the cost of a split, computed from class counts.

The counts lie along the last axis, so a table of counts gives one result for each row.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["entropy", "gini", "split_cost"]


def gini(counts: ArrayLike) -> Any:
    """Return the Gini impurity, G = Σ p_k (1 − p_k) = 1 − Σ p_k².

    >>> round(gini([0, 49, 5]), 3)
    0.168
    """
    p = _proportions(counts)
    return _plain((p * (1 - p)).sum(axis=-1))


def entropy(counts: ArrayLike) -> Any:
    """Return the entropy in bits, H = −Σ p_k log₂ p_k. An absent class adds nothing.

    >>> round(entropy([0, 49, 5]), 3)
    0.445
    """
    p = _proportions(counts)
    surprise = -np.log2(np.where(p > 0, p, 1))
    return _plain((p * surprise).sum(axis=-1))


def split_cost(left: ArrayLike, right: ArrayLike, impurity: Callable[..., Any] = gini) -> Any:
    """Return the children's impurity weighted by size, J = (n_left I_left + n_right I_right) / n.

    >>> round(split_cost([0, 49, 5], [0, 1, 45]), 3)
    0.11
    """
    left, right = _children(left, right)
    n_left, n_right = left.sum(axis=-1), right.sum(axis=-1)
    n = n_left + n_right
    return _plain(n_left / n * impurity(left) + n_right / n * impurity(right))


def _proportions(counts: ArrayLike) -> np.ndarray:
    """Return p_k = n_k / n. An empty node has proportions of 0, so its impurity is 0."""
    counts = _checked(counts)
    n = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(n > 0, n, 1)


def _children(left: ArrayLike, right: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    left, right = _checked(left), _checked(right)
    if left.shape[-1] != right.shape[-1]:
        raise ValueError(
            f"left counts {left.shape[-1]} classes and right counts {right.shape[-1]}. "
            "List the same classes in both, with 0 for an absent one."
        )
    if not (left + right).any(axis=-1).all():
        raise ValueError("Both children are empty, so there is no split to score.")
    return left, right


def _checked(counts: ArrayLike) -> np.ndarray:
    advice = "Give one count for each class, such as [0, 49, 5]."
    try:
        numbers = np.asarray(counts, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Counts must be numbers, not labels. {advice}") from error
    if numbers.ndim == 0 or numbers.shape[-1] == 0:
        raise ValueError(f"Counts must be a list with at least one entry. {advice}")
    if not ((numbers >= 0) & (numbers < np.inf)).all():
        raise ValueError(f"Counts cannot be negative, NaN or infinite. {advice}")
    return numbers


def _plain(result: np.ndarray) -> Any:
    """Return one result as a float, and several as an array. Adding 0 turns −0.0 into 0.0."""
    return result + 0.0 if result.ndim else float(result) + 0.0
