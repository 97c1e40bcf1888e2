"""A tree in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lecturekit.trees.structure import first_largest, tree_of


def export_text(tree: Any, feature_names: Sequence[str] | None = None) -> str:
    """A fitted tree as rules. Thresholds are printed in full, so the rules split as it does.

    >>> from lecturekit.trees import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[0.001], [0.003]], ["low", "high"])
    >>> print(export_text(tree, ["dose"]))
    |--- dose <= 0.002
    |   |--- class: low
    |--- dose >  0.002
    |   |--- class: high
    """
    nodes, names = tree_of(tree), names_of_features(tree, feature_names)
    lines, waiting = [], [(0, 0, "")]
    while waiting:
        node, depth, rule = waiting.pop()
        if rule:
            lines.append("|   " * (depth - 1) + "|--- " + rule)
        if nodes.children_left[node] < 0:
            lines.append("|   " * depth + "|--- " + _answer(tree, nodes.value[node, 0]))
        else:
            name, t = names[nodes.feature[node]], float(nodes.threshold[node])
            waiting.append((nodes.children_right[node], depth + 1, f"{name} >  {t}"))
            waiting.append((nodes.children_left[node], depth + 1, f"{name} <= {t}"))
    return "\n".join(lines)


def _answer(tree: Any, value: np.ndarray) -> str:
    if hasattr(tree, "classes_"):
        return f"class: {tree.classes_[first_largest(value)]}"
    return f"value: {value[0]:.15g}"


def names_of_features(tree: Any, given: Sequence[str] | None) -> list[str]:
    """The names given, or else the training table's, or else feature_0, feature_1 and so on."""
    D = tree.n_features_in_
    if given is None:
        given = getattr(tree, "feature_names_in_", [f"feature_{j}" for j in range(D)])
    if isinstance(given, str) or len(given) != D:
        raise ValueError(f"feature_names must be a list of {D}: one name for each feature.")
    return [str(name) for name in given]
