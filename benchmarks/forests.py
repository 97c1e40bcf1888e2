"""A forest's predictions against scikit-learn's, and `TreeShapley` against shap's."""

import tracemalloc
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from shap import TreeExplainer
from shap.maskers import Independent
from sklearn import ensemble
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from benchmarks.measure import compare, report
from lecturekit import datasets, trees
from lecturekit.explain import TreeShapley

TREES = 50


def abalone() -> tuple[np.ndarray, np.ndarray]:
    X, y = datasets.abalone()
    return X.assign(sex=pd.factorize(X["sex"])[0]).to_numpy(float), y.to_numpy()


def predictions() -> None:
    diabetes, digits = load_diabetes(return_X_y=True), load_digits(return_X_y=True)
    for name, kind, (X, y), n in [
        ("5,000 rows of diabetes", "RandomForestRegressor", diabetes, 5000),
        ("one row of diabetes", "RandomForestRegressor", diabetes, 1),
        ("5,000 rows of digits", "RandomForestClassifier", digits, 5000),
        ("the 1,797 digits", "RandomForestClassifier", digits, len(digits[0])),
    ]:
        rows = X[np.random.default_rng(0).permutation(n) % len(X)]
        forests = (getattr(kit, kind)(TREES, random_state=0) for kit in (trees, ensemble))
        ours, peer = (partial(forest.fit(X, y).predict, rows) for forest in forests)
        compare(f"Forest of {TREES} predicts {name}", ours, peer, 1, runs=30)


def ours(forest: Any, rows: np.ndarray, background: np.ndarray) -> np.ndarray:
    return TreeShapley(forest, background).shap_values(rows)


def shaps(forest: Any, rows: np.ndarray, background: np.ndarray) -> np.ndarray:
    whole = Independent(background, max_samples=len(background))  # or shap samples 100 rows
    return TreeExplainer(forest, whole).shap_values(rows, check_additivity=False)


def shapley_values() -> None:
    """Both explain the same scikit-learn forest. The times include setting up the explainer."""
    diabetes, cancer = load_diabetes(return_X_y=True), load_breast_cancer(return_X_y=True)
    regressor, classifier = ensemble.RandomForestRegressor, ensemble.RandomForestClassifier
    for name, kind, (X, y), depth, n, m, target in [
        ("diabetes, depth 6", regressor, diabetes, 6, None, None, 0.1),
        ("abalone, depth 6", regressor, abalone(), 6, None, None, 0.1),
        ("breast cancer, full depth", classifier, cancer, None, None, None, 0.1),
        ("diabetes, full depth", regressor, diabetes, None, 100, 100, 1),
        ("diabetes, full depth", regressor, diabetes, None, 1, 100, 1),
    ]:
        given = kind(TREES, max_depth=depth, random_state=0).fit(X, y), X[:n], X[:m]
        work = f"`TreeShapley`, {name}, {len(X[:n]):,} × {len(X[:m]):,} rows, against shap"
        compare(work, partial(ours, *given), partial(shaps, *given), target, 5 if n else 1)
    forest, row, background = given
    explainers = TreeShapley(forest, background), TreeExplainer(forest, background)
    mine, theirs = (partial(explainer.shap_values, row) for explainer in explainers)
    compare("The same row, with both explainers already set up", mine, theirs, 1, runs=5)


def growth_and_memory() -> None:
    X, y = abalone()
    forest = ensemble.RandomForestRegressor(TREES, random_state=0).fit(X, y)
    explain = TreeShapley(forest, X[:100]).shap_values
    work = "`TreeShapley`, abalone, full depth, 4,000 rows against 400"
    compare(work, partial(explain, X[:4000]), partial(explain, X[:400]), 10, runs=1)
    tracemalloc.start()
    ours(forest, X, X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    work = "Its peak memory on 4,177 × 4,177 rows, against 1 GB"
    report(work, peak / 1e9, 1, f"{peak / 1e6:.0f} MB")


if __name__ == "__main__":
    predictions()
    shapley_values()
    growth_and_memory()
