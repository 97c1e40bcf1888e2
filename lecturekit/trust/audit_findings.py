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
    question: str
    figure: str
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
        return f"the data has nothing like {listed([_stated(row, name) for name in check.unseen])}"
    if check.odd_pairs:
        first, second, *_ = check.odd_pairs[0]
        return f"{_stated(row, first)} and {_stated(row, second)} do not belong together"
    return "the row is far from the data"


def on_row(check: RowCheck, row: pd.Series) -> Finding:
    question = "Is the row in distribution?"
    rule = f"Gower distance, ε = {check.eps:.2g}, m = {check.min_samples}"
    gaps = [f"It lacks {listed(check.gaps)}."] if check.gaps else []
    if check.in_distribution:
        fine = f"It lies within ε of a core point ({rule}), and its values go together."
        return Finding(question, "yes", FINE, " ".join([fine, *gaps]))
    extrapolating = "The model is extrapolating, however sure it sounds."
    reasons = _reasons(check) or [f"No core point lies within ε ({rule})."]
    return Finding(question, "no", WARNING, " ".join([*gaps, *reasons, extrapolating]))


def _reasons(check: RowCheck) -> list[str]:
    """Return a sentence for each test that the row fails, apart from the test of distance."""
    said = []
    if check.too_many_gaps:
        said.append("That is more gaps than the data's rows have.")
    if wild := [name for name in check.unseen if name not in check.gaps]:
        said.append(f"The data has no value like its {listed(wild)}.")
    if always := [name for name in check.unseen if name in check.gaps]:
        said.append(f"No row of the data lacks {listed(always)}.")
    if check.odd_pairs:
        (first, second, found, expected), *more = check.odd_pairs[:PAIRS_NAMED]
        rows = {0: "No row is", 1: "Only 1 row is"}.get(found, f"Only {found} rows are")
        said.append(
            f"{rows} like it in both {first} and {second}, where chance would give {expected:.0f}."
        )
        if more:
            said.append(f"Also rare: {'; '.join(f'{p.first} with {p.second}' for p in more)}.")
    return said


def on_queries(share: float, method: type[Method]) -> Finding:
    status, reading = FINE, "mostly asked the model near the data."
    if share < LEAST_QUERIES:
        status, reading = WARNING, "mostly describes the model where there is no data."
    question = f"Are {method.name}'s queries, too?"
    return Finding(question, f"{share:.0%} are", status, f"{method.name} {reading}")


def on_repeats(variation: float, n_samples: int) -> Finding:
    samples = f"{n_samples:,} samples"
    status, reading = FINE, f"Other draws of {samples} give much the same explanation."
    if variation < 1e-9:
        reading = "Every run gave the very same explanation: chance played no part."
    elif variation > MOST_VARIATION:
        status = WARNING
        reading = f"Even at the limit of {samples}, part of the explanation is chance."
    return Finding("Does the explanation repeat?", f"varies by {variation:.0%}", status, reading)


def on_fit(fidelity: float, others: np.ndarray, method: type[Method]) -> Finding:
    question, figure = "Is it faithful?", f"R² = {fidelity:.2f}"
    if np.isnan(fidelity):
        reading = "The model's answer never changed, so there is nothing to fit."
        return Finding(question, "undefined", UNKNOWN, reading)
    if fidelity >= LEAST_FIDELITY:
        return Finding(question, figure, FINE, method.fits)
    reading, poor = method.misses, int(np.sum(others < LEAST_FIDELITY))
    if 2 * poor > len(others):
        reading += (
            f" The same holds for {poor} of {len(others)} sampled rows: with these settings, "
            f"{method.name} is unfaithful to this model on most of the table."
        )
    return Finding(question, figure, WARNING, reading)


def on_robustness(omega: float, others: np.ndarray) -> Finding:
    question = "Is it robust?"
    if np.isnan(omega):
        reading = "No different row lies within ε, so there is nothing to compare with."
        return Finding(question, "undefined", UNKNOWN, reading)
    figure = f"ω̂ = {rounded(omega, 2)}"
    below = count_below(omega, others)
    if len(others) == 0:
        return Finding(question, figure, UNKNOWN, "No sampled row has an ω̂ to compare with.")
    steep = below >= HIGHEST_RANK * len(others)
    reading = (
        f"Higher than for {below} of {len(others)} sampled rows (median "
        f"{rounded(np.median(others), 2)}): the explanation changes "
        + ("unusually fast here." if steep else "at a rate that is not unusual.")
    )
    return Finding(question, figure, WARNING if steep else FINE, reading)


def count_below(omega: float, others: np.ndarray) -> int:
    """Count the `others` that are lower than `omega` by more than rounding error."""
    return int(np.sum(others < omega * (1 - 1e-9)))


def _stated(row: pd.Series, name: str) -> str:
    return f"a gap in {name}" if pd.isna(row[name]) else f"{name} = {shown(row[name])}"
