"""Lecture 06: widgets for the variance of a tree, and for the forest that reduces it."""

from functools import partial

import ipywidgets as w
import numpy as np
from scipy.special import bdtrc
from sklearn.decomposition import PCA

from lecturekit.datasets import moons, square
from lecturekit.plots.points import limits_of, on_grid, plot_points
from lecturekit.plots.regions import shade_regions, shade_shares
from lecturekit.plots.style import BLUE, GREY, INK, PINK, RED
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier, RandomForestClassifier
from lecturekit.trees.structure import first_largest
from lecturekit.widgets.core import Data, LiveFigure, Scene, panels, slider, takes_table


@takes_table(square)
def rotation_explorer(data: Data) -> Scene:
    """Show a tree on rotated rows, with or without PCA first. The default table is a square."""
    if data.source.own:
        data.standardise()
        data.note(f"{' and '.join(data.names)} are standardised, then rotated.")
    (upright, y), (upright_test, y_test) = data.split(square(n=2000, seed=7)).values()
    reach = data.either(0.75, 1.15 * np.linalg.norm(data.X, axis=1).max())
    plane, diagram = panels(2, (11, 4.6), width_ratios=[4, 6])
    plane.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")

    def draw(angle: int, pca: bool) -> str:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        X, X_test = (rows @ [[cos, -sin], [sin, cos]] for rows in (upright, upright_test))
        if pca:
            rotation = PCA().fit(X)
            X, X_test = rotation.transform(X), rotation.transform(X_test)
        tree = DecisionTreeClassifier().fit(X, y)
        shade_regions(tree, ax=plot_points(X, y, ax=plane, legend=False))
        plane.set(xlabel="first feature", ylabel="second feature")
        plot_tree(tree, ax=diagram, feature_names=["z₁", "z₂"] if pca else None)
        result = f"{tree.get_n_leaves()} leaves, test accuracy {tree.score(X_test, y_test):.3f}"
        return f"{angle}°{' and PCA' if pca else ''}: {result}"

    return Scene(
        [plane, diagram],
        draw,
        angle=slider("angle (°)", 0, 90, 45, 5),
        pca=w.Checkbox(False, description="PCA first", indent=False),
    )


@takes_table(partial(moons, noise=0.3))
def resampling_explorer(data: Data) -> Scene:
    """Show where predictions change when a few rows are left out. The default is the moons."""
    (X, y), (X_test, _) = data.split(moons(1000, noise=0.3, seed=43)).values()
    original = DecisionTreeClassifier().fit(X, y)
    before, after = panels(2, sharex=True, sharey=True)
    shade_regions(original, ax=data.plot(before, (X, y))).set_title(f"all {len(X)} rows")
    data.plot(after, (X, y), legend=False)

    def draw(percent: int, seed: int) -> str:
        shuffled = np.random.RandomState(seed).permutation(len(X))
        gone, kept = np.split(shuffled, [len(X) * percent // 100])
        weights = np.isin(np.arange(len(X)), kept)  # weight 0 keeps every class's colour
        tree = DecisionTreeClassifier().fit(X, y, sample_weight=weights)
        shade_regions(tree, ax=after)
        after.set_title(f"without {len(gone)} rows (×); pink: the prediction changed")
        after.plot(*X[gone].T, "x", color=INK, markersize=11, markeredgewidth=2)

        def differs(rows: np.ndarray) -> np.ndarray:
            return tree.predict(rows) != original.predict(rows)

        grid = on_grid(differs, limits_of(after), (200, 150))
        after.contourf(*grid, levels=[0.5, 1.5], colors=[PINK], alpha=0.8, zorder=0.2)
        changed = np.mean(differs(X_test))
        return f"{len(gone)} rows left out: {changed:.1%} of {len(X_test)} test predictions change"

    return Scene(
        [before, after],
        draw,
        seed=slider("random choice", 1, 20, 7),
        percent=slider("rows left out (%)", 0, 30, 5),
    )


def jury_explorer() -> LiveFigure:
    """Plot the chance that a majority is right, against the number of voters."""
    (ax,) = panels(1, (9, 4.2))
    ax.set(
        xlim=(1, 101),
        ylim=(0, 1.03),
        xlabel="number of voters",
        ylabel="chance that the majority is right",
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
        drag={ax: ("", "skill")},
        skill=slider("voter's accuracy", 0.3, 0.9, 0.6, 0.01),
        herd=slider("chance of copying", 0, 1, 0, 0.05),
    )


@takes_table(partial(moons, noise=0.3), rows=(4, 500))
def forest_explorer(data: Data) -> Scene:
    """Show a forest's vote across the plane, and its test accuracy, as trees are added."""
    (X, y), (X_test, y_test) = data.split(moons(1000, noise=0.3, seed=43)).values()
    forest = RandomForestClassifier(100, random_state=0).fit(X, y)
    plane, curve = panels(2)
    data.plot(plane, (X, y))
    *_, shares = on_grid(partial(_running_vote, forest), limits_of(plane), (160, 120))
    votes = forest.classes_[first_largest(_running_vote(forest, X_test))]
    scores = (y_test == votes.T).mean(axis=1)
    curve.set(xscale="log", xlim=(0.85, 120), xlabel="number of trees, $B$", ylabel="test accuracy")
    curve.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    curve.set_ylim(scores.min() - 0.08, min(scores.max() + 0.05, 1.01))

    def draw(B: int) -> str:
        shade_shares(shares[:, :, B - 1], ax=plane)
        # The curve stops at B, so that the reader can predict how it goes on.
        curve.plot(np.arange(1, B + 1), scores[:B], color=BLUE)
        curve.plot(B, scores[B - 1], "o", color=RED, markersize=12)
        return f"B = {B}: test accuracy {scores[B - 1]:.3f}"

    return Scene([plane, curve], draw, drag={curve: ("B", "")}, B=slider("trees", 1, 100, 25))


def _running_vote(forest: RandomForestClassifier, X: np.ndarray) -> np.ndarray:
    """Return each row's class probabilities from the first tree, the first two, and so on."""
    totals = np.cumsum([tree.predict_proba(X) for tree in forest.estimators_], axis=0)
    return totals.swapaxes(0, 1) / np.arange(1, len(totals) + 1)[:, None]
