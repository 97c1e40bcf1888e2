"""Lecture 04: widgets for a tree's hyperparameters, and for pruning."""

from typing import Any

import ipywidgets as w
import numpy as np

from lecturekit.datasets import moons
from lecturekit.plots.regions import shade_regions
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.widgets.core import Data, Scene, panels, slider, takes_table


@takes_table(moons)
def hyperparameter_explorer(data: Data) -> Scene:
    """Show how six hyperparameters change a tree's regions. The default table is the moons."""
    samples = data.split(moons(1000, seed=43))
    n = len(samples["training"][1])
    axes = panels(2, (11, 4), sharex=True, sharey=True)
    data.plot(axes[0], samples["training"])
    data.plot(axes[1], samples["test"], size=14, legend=False)
    data.frame(axes[0], (-1.7, 2.7), (-1.2, 1.7))

    def draw(**settings: Any) -> str:
        settings = {name: value for name, value in settings.items() if value != "None"}
        seed = 0 if settings["max_features"] == 1 else None  # always draw the same features
        tree = DecisionTreeClassifier(**settings, random_state=seed).fit(*samples["training"])
        scores = [f"{name} accuracy {tree.score(*rows):.3f}" for name, rows in samples.items()]
        for ax, score in zip(axes, scores, strict=True):
            shade_regions(tree, ax=ax).set_title(score)
        return f"{tree.get_n_leaves()} leaves, depth {tree.get_depth()}, " + ", ".join(scores)

    return Scene(
        axes,
        draw,
        max_depth=_limit("max_depth", range(1, 9)),
        max_leaf_nodes=_limit("max_leaf_nodes", range(2, 17)),
        min_samples_split=slider("min_samples_split", 2, data.either(80, max(4, n // 2)), 2),
        min_samples_leaf=slider("min_samples_leaf", 1, data.either(40, max(2, n // 4)), 1),
        min_weight_fraction_leaf=slider("min_weight_fraction_leaf", 0, 0.3, 0, 0.01),
        max_features=slider("max_features", 1, 2, 2),
    )


def _limit(label: str, values: range) -> w.SelectionSlider:
    """Return a slider whose last stop is "None". It is text, since None would mean no choice."""
    return w.SelectionSlider(options=[*values, "None"], value="None", description=label)


@takes_table(moons)
def pruning_explorer(data: Data) -> Scene:
    """Show a tree after cost-complexity pruning at each α. The default table is the moons."""
    (X, y), test = data.split(moons(1000, seed=43)).values()
    path = DecisionTreeClassifier().cost_complexity_pruning_path(X, y)
    alphas = np.unique(np.ceil(path.ccp_alphas * 1e4) / 1e4).tolist()
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    data.plot(plane, (X, y))

    def draw(alpha: float) -> str:
        tree = DecisionTreeClassifier(ccp_alpha=alpha).fit(X, y)
        shade_regions(tree, ax=plane)
        plot_tree(tree, ax=diagram, feature_names=data.names)
        scores = f"training accuracy {tree.score(X, y):.3f}, test accuracy {tree.score(*test):.3f}"
        return f"α {alpha:.4f}: leaves {tree.get_n_leaves()}, {scores}"

    options = [(f"{alpha:.4f}", alpha) for alpha in alphas]
    middle = alphas[len(alphas) // 2]  # so that the stored picture shows a pruned tree
    strength = w.SelectionSlider(options=options, value=middle, description="penalty α")
    return Scene([plane, diagram], draw, alpha=strength)
