"""Print a fitted tree as rules."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.trees.structure import first_largest, tree_of


def export_text(tree: Any, feature_names: Sequence[str] | None = None) -> str:
    """Return a fitted tree as rules. Thresholds are printed in full, so the rules are exact.

    >>> from lecturekit.trees import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[0.001], [0.003]], ["low", "high"])
    >>> print(export_text(tree, ["dose"]))
    |--- dose <= 0.002
    |   |--- class: low
    |--- dose >  0.002
    |   |--- class: high
    >>> tree.fit([["rent"], ["own"], ["free"], ["own"], ["own"]], [0, 1, 0, 1, 1]).get_depth()
    1
    >>> print(export_text(tree, ["home"]))
    |--- home ∈ {free, rent}
    |   |--- class: 0
    |--- home ∉ {free, rent}
    |   |--- class: 1
    """
    nodes, names = tree_of(tree), names_of_features(tree, feature_names)
    wording = Wording(tree)
    lines, waiting = [], [(0, 0, "")]
    while waiting:
        node, depth, rule = waiting.pop()
        if rule:
            lines.append("|   " * (depth - 1) + "|--- " + rule)
        if nodes.children_left[node] < 0:
            lines.append("|   " * depth + "|--- " + _answer(tree, nodes.value[node, 0]))
        else:
            name, (yes, no) = names[nodes.feature[node]], wording.answers(node)
            waiting.append((nodes.children_right[node], depth + 1, f"{name} {no}"))
            waiting.append((nodes.children_left[node], depth + 1, f"{name} {yes}"))
    return "\n".join(lines)


class Wording:
    """Describes each side of a split in words. The diagram's labels shorten these descriptions."""

    AT_MOST, ABOVE = "<=", "> "

    def __init__(self, tree: Any) -> None:
        self.nodes, self.columns = tree_of(tree), getattr(tree, "_features", None)
        self.tell_of_gaps = self.nodes.met_gaps.copy()

    def answers(self, node: int) -> tuple[str, str]:
        """Return the words that follow the feature's name, for the left and the right child."""
        members = self.nodes.categories[node]
        if members == ():
            return "is missing", "is not missing"
        if np.isinf(self.nodes.threshold[node]):
            return "is not missing", "is missing"
        if members:
            listed = self.listed(self.category_names(self.nodes.feature[node], members))
            yes, no = f"∈ {{{listed}}}", f"∉ {{{listed}}}"
        else:
            t = self.threshold(node)
            yes, no = f"{self.AT_MOST} {t}", f"{self.ABOVE} {t}"
        also = " or missing" if self.tell_of_gaps[node] else ""
        return (yes + also, no) if self.nodes.missing_go_to_left[node] else (yes, no + also)

    def category_names(self, j: int, numbers: Sequence[int]) -> list[str]:
        """Return the names of some categories, quoted if they could be misread in a list."""
        names = map(str, self.columns.categories[j].iloc[list(numbers)])  # type: ignore[union-attr]
        return [
            name if re.fullmatch(r"[^\s,{}]+( [^\s,{}]+)*", name) else repr(name) for name in names
        ]

    def listed(self, names: list[str]) -> str:
        return ", ".join(names)

    def threshold(self, node: int) -> str:
        if self.columns and self.columns.dates[self.nodes.feature[node]]:
            moment = pd.Timestamp(round(self.nodes.threshold[node] * 1e6), unit="us")
            return str(moment).removesuffix(" 00:00:00")
        return self.number(node)

    def number(self, node: int) -> str:
        return str(float(self.nodes.threshold[node]))


def _answer(tree: Any, value: np.ndarray) -> str:
    if hasattr(tree, "classes_"):
        return f"class: {tree.classes_[first_largest(value)]}"
    return f"value: {value[0]:.15g}"


def names_of_features(tree: Any, given: Sequence[str] | None) -> list[str]:
    """Return the names given, or else the training table's, or else feature_0, feature_1, ..."""
    D = tree.n_features_in_
    if given is None:
        given = getattr(tree, "feature_names_in_", [f"feature_{j}" for j in range(D)])
    if isinstance(given, str) or len(given) != D:
        raise ValueError(f"feature_names must be a list of {D}: one name for each feature.")
    return [str(name) for name in given]
