"""Our trees and forests against scikit-learn's, on generated data and on a class's small tables."""

import io
import tracemalloc
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from sklearn import ensemble, tree
from sklearn.datasets import (
    load_breast_cancer,
    load_diabetes,
    load_digits,
    load_iris,
    load_wine,
    make_classification,
    make_regression,
)

from benchmarks.measure import compare, report
from lecturekit import datasets, plots, trees, widgets


def main() -> None:
    large_fits()
    small_fit()
    forest()
    small_tables()
    for n in 100_000, 1_000_000:
        memory(n)
    redraw(1)
    redraw(2)


def classes(n: int, K: int = 2) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(n, 20, n_informative=10, n_classes=K, random_state=0)


def large_fits() -> None:
    X, y = classes(100_000)
    ours, peer = trees.DecisionTreeClassifier(), tree.DecisionTreeClassifier(random_state=0)
    fits("Fit 100,000 × 20, two classes, Gini", ours, peer, (X, y), 0.35)
    predictions = partial(ours.predict, X), partial(peer.predict, X)
    compare("Predict 100,000 rows", *predictions, 2.5, runs=20)
    fits("Fit 100,000 × 20, five classes", ours, peer, classes(100_000, 5), 0.7)
    ours.criterion = peer.criterion = "entropy"
    fits("Fit 100,000 × 20, entropy", ours, peer, (X, y), 0.7)
    regressors = trees.DecisionTreeRegressor(), tree.DecisionTreeRegressor(random_state=0)
    numbers = make_regression(100_000, 20, noise=10, random_state=0)
    fits("Fit 100,000 × 20, regression", *regressors, numbers, 0.7)


def small_fit() -> None:
    ours, peer = trees.DecisionTreeClassifier(), tree.DecisionTreeClassifier(random_state=0)
    fits("Fit 200 × 2", ours, peer, datasets.moons(200), 3, runs=300)


def forest() -> None:
    ours = trees.RandomForestClassifier(random_state=0)
    peer = ensemble.RandomForestClassifier(random_state=0)
    fits("Forest of 100 on 10,000 × 20", ours, peer, classes(10_000), 1.5)


def small_tables() -> None:
    for name, load, target in [
        ("iris", load_iris, 0.3),
        ("wine", load_wine, 0.3),
        ("breast cancer", load_breast_cancer, 0.7),
        ("digits", load_digits, 2),
    ]:
        ours, peer = (kit.RandomForestClassifier(random_state=0) for kit in (trees, ensemble))
        fits(f"Forest of 100 on {name}", ours, peer, load(return_X_y=True), target, runs=7)
    ours, peer = (kit.RandomForestRegressor(random_state=0) for kit in (trees, ensemble))
    fits(
        "Regression forest of 100 on diabetes",
        ours,
        peer,
        load_diabetes(return_X_y=True),
        1,
        runs=7,
    )
    ours, peer = trees.DecisionTreeClassifier(), tree.DecisionTreeClassifier(random_state=0)
    fits("Tree on digits", ours, peer, load_digits(return_X_y=True), 2, runs=30)


def fits(work: str, ours: Any, peer: Any, data: tuple, target: float, runs: int = 2) -> None:
    compare(work, partial(ours.fit, *data), partial(peer.fit, *data), target, runs)


def memory(n: int) -> None:
    """What a fit allocates at its peak, on top of the table that it is given."""
    X, y = classes(n)
    tracemalloc.start()
    trees.DecisionTreeClassifier().fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    detail = f"{peak / 1e6:.0f} MB for a table of {X.nbytes / 1e6:.0f} MB"
    report(f"Peak memory of a fit, {n:,} × 20", peak / X.nbytes, 6, detail)


def redraw(density: int) -> None:
    """Move the depth slider through its five positions, refitting and encoding a PNG at each."""
    plt.switch_backend("Agg")
    plots.use_style()
    widget = widgets.depth_explorer()
    widget._pointer.density, slider = density, widget.controls["depth"]
    X, y = datasets.iris_petals()
    table, codes = X.to_numpy(), np.unique(y, return_inverse=True)[1]

    def ours() -> None:
        for depth in range(1, 6):
            slider.value = depth

    def peer() -> None:
        for depth in range(1, 6):
            new_figure(table, codes, depth, density)

    screen = ", on a screen of twice the density" if density == 2 else ""
    compare(f"A tree widget's redraw, five depths{screen}", ours, peer, 0.12, runs=5)


def new_figure(X: np.ndarray, y: np.ndarray, depth: int, density: int) -> None:
    """The usual way to draw the same two panels."""
    model = tree.DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y)
    figure, (plane, diagram) = plt.subplots(1, 2, figsize=(11, 4.6))
    across, up = np.meshgrid(np.linspace(0.7, 7.2, 200), np.linspace(0, 2.6, 200))
    regions = model.predict(np.column_stack([across.ravel(), up.ravel()]))
    plane.contourf(across, up, regions.reshape(across.shape), alpha=0.3)
    plots.plot_points(X, y, ax=plane)
    tree.plot_tree(model, ax=diagram, filled=True, class_names=True)
    figure.savefig(io.BytesIO(), format="png", dpi=density * figure.dpi)
    plt.close(figure)


if __name__ == "__main__":
    main()
