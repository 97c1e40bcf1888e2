"""The thresholds at which the audit's five checks warn, and the sentences that report them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lecturekit.explain.explanation import rounded, shown
from lecturekit.trust.audit_explainers import Method
from lecturekit.trust.audit_row import RowCheck

# Rules of thumb for when to warn.
LEAST_QUERIES, MOST_VARIATION, LEAST_FIDELITY, HIGHEST_RANK = 0.5, 0.1, 0.5, 0.99
FINE, WARNING, UNKNOWN = "no warning", "warning", "not measured"
PAIRS_NAMED = 3


class Finding(NamedTuple):
    """One check: what it asks, what it measured, whether it warns, and what that means."""

    question: str
    result: str
    status: str
    reading: str


def listed(words: list[str]) -> str:
    """Join words as a sentence lists them.

    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def fault_of_row(check: RowCheck, row: pd.Series) -> str:
    """Return the first reason why a row is out of distribution, as part of a sentence."""
    if check.too_many_gaps:
        return f"the row lacks {len(check.gaps)} of its {len(row)} features"
    if check.unseen:
        values = [_stated(row, name) for name in check.unseen]
        return f"the training data has nothing like {listed(values)}"
    if check.odd_pairs:
        first, second, *_ = check.odd_pairs[0]
        return f"{_stated(row, first)} and {_stated(row, second)} rarely occur together"
    return "the row is far from the training data"


def on_row(check: RowCheck, row: pd.Series) -> Finding:
    """Report whether the row is in distribution."""
    question = "Is the row in distribution?"
    rule = f"Gower distance, ε = {check.eps:.2g}, m = {check.min_samples}"
    missing = [f"It has no value for {listed(check.gaps)}."] if check.gaps else []
    if check.in_distribution:
        fine = f"It is within ε of a core point ({rule}). Its combination of values is not unusual."
        return Finding(question, "yes", FINE, " ".join([fine, *missing]))
    extrapolating = "So the prediction is an extrapolation."
    reasons = _reasons(check) or [f"No core point lies within ε ({rule})."]
    return Finding(question, "no", WARNING, " ".join([*missing, *reasons, extrapolating]))


def _reasons(check: RowCheck) -> list[str]:
    """Return a sentence for each test that the row fails, apart from the test of distance."""
    said = []
    if check.too_many_gaps:
        said.append("Few training rows have so many missing values.")
    if unseen := [name for name in check.unseen if name not in check.gaps]:
        said.append(f"The training data has no similar value of {listed(unseen)}.")
    if always := [name for name in check.unseen if name in check.gaps]:
        said.append(f"Every training row has a value for {listed(always)}.")
    if check.odd_pairs:
        (first, second, found, expected), *more = check.odd_pairs[:PAIRS_NAMED]
        few = {0: "No training row is", 1: "Only 1 training row is"}
        rows = few.get(found, f"Only {found} training rows are")
        said.append(f"{rows} similar to it in both {first} and {second}.")
        usual = f"about {expected:.0f} training rows"
        said.append(f"If the two features were unrelated, {usual} would be similar in both.")
        if more:
            pairs = "; ".join(f"{pair.first} with {pair.second}" for pair in more)
            said.append(f"Other rare combinations: {pairs}.")
    return said


def on_queries(fraction: float, method: type[Method]) -> Finding:
    """Report how many of the explainer's samples are near the data."""
    status, where = FINE, "near"
    if fraction < LEAST_QUERIES:
        status, where = WARNING, "far from"
    reading = f"Most of {method.name}'s samples are {where} the training data."
    return Finding("Are the samples near the data?", f"{fraction:.0%} are", status, reading)


def on_repeats(variation: float, n_samples: int) -> Finding:
    """Report how much the explanation changes with the explainer's random numbers."""
    samples = f"{n_samples:,} samples"
    status, reading = FINE, f"Runs with other random numbers give similar results ({samples} each)."
    if variation < 1e-9:
        reading = "Every run gave exactly the same explanation."
    elif variation > MOST_VARIATION:
        status = WARNING
        reading = f"Even at the limit of {samples}, other random numbers give different results."
    return Finding("Is the explanation repeatable?", f"varies by {variation:.0%}", status, reading)


def on_fit(fidelity: float, others: np.ndarray, method: type[Method]) -> Finding:
    """Report the explanation's R², and whether it is low for most other rows too."""
    question, result = f"Is its {method.score_name} high enough?", f"R² = {fidelity:.2f}"
    if np.isnan(fidelity):
        reading = "The prediction is the same for every sample, so there is nothing to fit."
        return Finding(question, "undefined", UNKNOWN, reading)
    if fidelity >= LEAST_FIDELITY:
        return Finding(question, result, FINE, method.fits)
    reading, poor = method.misses, int(np.sum(others < LEAST_FIDELITY))
    if 2 * poor > len(others):
        reading += (
            f" The {method.score_name} is also low for {poor} of {len(others)} other rows. So with "
            f"these settings, {method.name} fits this model badly on most of the table."
        )
    return Finding(question, result, WARNING, reading)


def on_robustness(omega: float, others: np.ndarray) -> Finding:
    """Report whether similar rows get similar explanations, by the rank of ω̂ among `others`."""
    question = "Does it hold for similar rows?"
    if np.isnan(omega):
        reading = "This row has no neighbour within ε, so there is nothing to compare with."
        return Finding(question, "undefined", UNKNOWN, reading)
    result = f"ω̂ = {rounded(omega, 2)}"
    if len(others) == 0:
        return Finding(question, result, UNKNOWN, "No other row has an ω̂ to compare with.")
    below = count_below(omega, others)
    rank = (
        f"Of {len(others)} other rows, {below} have a lower ω̂. "
        f"The median of all {len(others)} is {rounded(np.median(others), 2)}."
    )
    if below < HIGHEST_RANK * len(others):
        limit = f"The check warns only if at least {HIGHEST_RANK:.0%} have a lower ω̂."
        return Finding(question, result, FINE, f"{rank} {limit}")
    reading = (
        f"{rank} So the explanation changes unusually fast here, and holds only for this row. "
        "Near a decision boundary, the explanation should change, because the model does."
    )
    return Finding(question, result, WARNING, reading)


def count_below(omega: float, others: np.ndarray) -> int:
    """Count the `others` that are lower than `omega` by more than rounding error."""
    return int(np.sum(others < omega * (1 - 1e-9)))


def _stated(row: pd.Series, name: str) -> str:
    return f"a missing value in {name}" if pd.isna(row[name]) else f"{name} = {shown(row[name])}"
