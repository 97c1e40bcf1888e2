"""How often each check of an audit warns: on held-out rows, and on the same rows shuffled."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from lecturekit import datasets
from lecturekit.explain.model_calls import Predict
from lecturekit.trust.audit_findings import WARNING
from lecturekit.trust.audit_report import Report
from lecturekit.trust.audit_row import RowChecker
from lecturekit.trust.auditing import Auditor

SEEDS = range(100, 110)  # the check's settings were chosen on the splits 0 to 3
AUDITED = 30  # held-out rows of the first split


def tables() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    loaders = {"Breast cancer": load_breast_cancer, "Wine": load_wine, "Diabetes": load_diabetes}
    for name, load in loaders.items():
        table = load(as_frame=True)
        yield name, table.data, table.target
    yield "Penguins", *datasets.penguins()


def forest(X: pd.DataFrame, y: pd.Series) -> Predict:
    """The answer of a forest of 50: a number, or the probability of the first class."""
    text = (OrdinalEncoder(), make_column_selector(dtype_exclude="number"))
    kind = RandomForestRegressor if y.dtype == float else RandomForestClassifier
    encoder = make_column_transformer(text, remainder="passthrough")
    model = make_pipeline(encoder, kind(50, random_state=0)).fit(X, y)
    return model.predict if y.dtype == float else lambda Z: model.predict_proba(Z)[:, 0]


def row_rates(X: pd.DataFrame, seeds: range = SEEDS) -> np.ndarray:
    """The shares of held-out rows that are out of distribution: as they are, and shuffled."""
    out = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        train, test = train_test_split(X, random_state=seed)
        checker = RowChecker(train, rng.permutation(len(train)), ())
        shuffled = pd.DataFrame({name: rng.permutation(test[name]) for name in test})
        for i in range(min(len(test), 50)):
            out.append(
                [not checker.check(rows[i : i + 1]).in_distribution for rows in (test, shuffled)]
            )
    return np.mean(out, axis=0)


def held_out_reports(X: pd.DataFrame, y: pd.Series, explainer: str) -> list[Report]:
    """Audit a forest's predictions for the first held-out rows."""
    train, test, answers, _ = train_test_split(X, y, random_state=SEEDS[0])
    auditor = Auditor(forest(train, answers), train, explainer=explainer)
    return [auditor(test[i : i + 1]) for i in range(AUDITED)]


def audit_rates(X: pd.DataFrame, y: pd.Series, explainer: str) -> str:
    """Count the held-out rows that get each warning, and the samples that they needed."""
    reports = held_out_reports(X, y, explainer)
    warned = [[found.status == WARNING for found in report.findings[1:]] for report in reports]
    samples = [report.n_samples for report in reports]
    fidelities = [report.fidelity for report in reports]
    counts = " | ".join(map(str, [*np.sum(warned, axis=0), np.any(warned, axis=1).sum()]))
    return f"{counts} | {np.nanmedian(fidelities):.2f} | {np.median(samples):,.0f}"


def main() -> None:
    print("\n| Row flagged | Ordinary | Shuffled |\n|---|---|---|")
    rates = {name: row_rates(X) for name, X, _ in tables()}
    for name, (ordinary, shuffled) in {**rates, "Mean": np.mean([*rates.values()], 0)}.items():
        print(f"| {name} | {ordinary:.1%} | {shuffled:.1%} |")
    print(f"\n| Warnings in {AUDITED} rows | Samples | Variation | Low R² | High ω̂ | Any ", end="")
    print("| Median R² | Median samples |\n" + "|---" * 8 + "|")
    for explainer, label in [("lime", "LIME"), ("shapley", "Shapley")]:
        for name, X, y in tables():
            print(f"| {label}, {name.lower()} | {audit_rates(X, y, explainer)} |", flush=True)


if __name__ == "__main__":
    main()
