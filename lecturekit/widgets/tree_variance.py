"""Live figures for what unsettles a tree, and for the vote that steadies it."""

import ipywidgets as w
import numpy as np
from scipy.special import bdtrc
from sklearn.decomposition import PCA

from lecturekit.datasets import moons, square
from lecturekit.plots.points import plot_points
from lecturekit.plots.regions import shade_regions, shade_shares
from lecturekit.plots.style import BLUE, GREY, INK, RED
from lecturekit.plots.trees.curves import plot_curves
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier, RandomForestClassifier
from lecturekit.trees.structure import first_largest
from lecturekit.widgets.base import LiveFigure, panels, slider


def rotation_explorer() -> LiveFigure:
    """The square at any angle, as the tree sees it: as it is, or turned again by PCA."""
    plane, diagram = panels(2, (11, 4.6), width_ratios=[4, 6])
    plane.set(xlim=(-0.75, 0.75), ylim=(-0.75, 0.75), aspect="equal")

    def draw(angle: int, pca: bool) -> str:
        (X, y), (X_test, y_test) = square(angle), square(angle, n=2000, seed=7)
        if pca:
            turn = PCA().fit(X)
            X, X_test = turn.transform(X), turn.transform(X_test)
        tree = DecisionTreeClassifier().fit(X, y)
        shade_regions(tree, ax=plot_points(X, y, ax=plane, legend=False))
        plane.set(xlabel="first feature", ylabel="second feature")
        plot_tree(tree, ax=diagram, feature_names=["z₁", "z₂"] if pca else None)
        result = f"{tree.get_n_leaves()} leaves, test accuracy {tree.score(X_test, y_test):.3f}"
        return f"{angle}°{' and PCA' if pca else ''}: {result}"

    return LiveFigure(
        [plane, diagram],
        draw,
        angle=slider("angle (°)", 0, 90, 45, 5),
        pca=w.Checkbox(False, description="PCA first"),
    )


def resampling_explorer() -> LiveFigure:
    """The tree on all the moons, beside one that was fitted with a few rows left out."""
    (X, y), (X_test, _) = moons(noise=0.3), moons(1000, noise=0.3, seed=43)
    original = DecisionTreeClassifier().fit(X, y)
    before, after = panels(2, sharex=True, sharey=True)
    shade_regions(original, ax=plot_points(X, y, ax=before)).set_title(f"all {len(X)} rows")
    plot_points(X, y, ax=after, legend=False)

    def draw(percent: int, seed: int) -> str:
        shuffled = np.random.RandomState(seed).permutation(len(X))
        gone, kept = np.split(shuffled, [len(X) * percent // 100])
        tree = DecisionTreeClassifier().fit(X[kept], y[kept])
        shade_regions(tree, ax=after).set_title(f"without the {len(gone)} crossed rows")
        after.plot(*X[gone].T, "x", color=INK, markersize=11, markeredgewidth=2)
        changed = np.mean(tree.predict(X_test) != original.predict(X_test))
        return f"{len(gone)} rows left out: {changed:.1%} of {len(X_test)} test predictions change"

    return LiveFigure(
        [before, after],
        draw,
        seed=slider("draw", 1, 20, 2),
        percent=slider("rows left out (%)", 0, 30, 5),
    )


def jury_explorer() -> LiveFigure:
    """The chance that a majority is right, against the size of the jury."""
    (ax,) = panels(1, (9, 4.2))
    ax.set(
        xlim=(1, 101), ylim=(0, 1.03), xlabel="voters", ylabel="chance that the majority is right"
    )
    voters = np.arange(1, 102, 2)

    def draw(skill: float, herd: float) -> str:
        independent = bdtrc(voters // 2, voters, skill)  # P(more than half are right)
        majority = herd * skill + (1 - herd) * independent
        ax.axhline(skill, color=GREY, linestyle="--", linewidth=1.5)
        ax.text(100, skill - 0.06, "one voter", ha="right")
        ax.plot(voters, majority, color=BLUE, linewidth=3)
        return "; ".join(f"jury of {voters[i]}: {majority[i]:.3f}" for i in (0, 5, 50))

    return LiveFigure(
        [ax],
        draw,
        skill=slider("one voter is right", 0.3, 0.9, 0.6, 0.01),
        herd=slider("all copy one voter", 0, 1, 0, 0.05),
    )


def forest_explorer() -> LiveFigure:
    """A forest's vote across the plane, and its test accuracy, as trees are added."""
    (X, y), (X_test, y_test) = moons(noise=0.3), moons(1000, noise=0.3, seed=43)
    forest = RandomForestClassifier(100, random_state=0).fit(X, y)
    plane, curve = panels(2)
    plot_points(X, y, ax=plane)
    across, up = np.meshgrid(
        np.linspace(*plane.get_xlim(), 160), np.linspace(*plane.get_ylim(), 120)
    )
    on_grid = _running_vote(forest, np.column_stack([across.ravel(), up.ravel()]))
    scores = (first_largest(_running_vote(forest, X_test)) == y_test).mean(axis=1)
    sizes = np.arange(1, len(scores) + 1)
    plot_curves(sizes, {"": scores}, xlabel="trees, $B$", ylabel="test accuracy", log="x", ax=curve)

    def draw(B: int) -> str:
        shade_shares(on_grid[B - 1].reshape(*across.shape, -1), ax=plane)
        curve.plot(B, scores[B - 1], "o", color=RED, markersize=12)
        return f"B = {B}: test accuracy {scores[B - 1]:.3f}"

    return LiveFigure([plane, curve], draw, B=slider("trees", 1, len(scores), 1))


def _running_vote(forest: RandomForestClassifier, X: np.ndarray) -> np.ndarray:
    """The mean class shares of the first tree, the first two, and so on."""
    totals = np.cumsum([tree.predict_proba(X) for tree in forest.estimators_], axis=0)
    return totals / np.arange(1, len(totals) + 1)[:, None, None]
