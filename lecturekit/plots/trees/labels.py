"""The text of a node in a diagram, at three levels of detail, and the colour of its box."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb

from lecturekit.plots.style import BLUE, MARKERS, SUBSCRIPTS, class_style
from lecturekit.trees.encoding import features_of
from lecturekit.trees.export import Wording, names_of_features
from lecturekit.trees.structure import first_largest

GLYPHS = dict(zip(MARKERS, "●■▲◆▼✚⬢", strict=True))


class Labels(Wording):
    """A node's text in three sizes: `full`, `brief`, `tiny`. A `folded` node hides its branch."""

    AT_MOST = "≤"

    def __init__(
        self, tree: Any, feature_names: Sequence[str] | None = None, x: Any = None
    ) -> None:
        super().__init__(tree)
        self.path: list[int] = []  # the nodes that the row `x` visits
        if x is not None:
            row = features_of(tree).encode_row(x)
            ours = self.nodes is tree.tree_
            # scikit-learn rounds features to float32.
            self.path = self.nodes.path(row if ours else row.astype(np.float32))
            asking = self.path[:-1]
            self.tell_of_gaps[asking] |= np.isnan(row[self.nodes.feature[asking]])
        self.features = names_of_features(tree, feature_names)
        if feature_names is None and not hasattr(tree, "feature_names_in_"):
            self.features = [f"x{j + 1}".translate(SUBSCRIPTS) for j in range(len(self.features))]
        self.classes = [_wrapped(str(name), 24) for name in getattr(tree, "classes_", [])]
        self.measure = {"squared_error": "MSE", "log_loss": "entropy"}.get(
            tree.criterion, tree.criterion
        )
        self.is_leaf = self.nodes.is_leaf
        self.leaves_below = self.nodes.branch_totals(self.is_leaf)
        self.winners = first_largest(self.nodes.value[:, 0])
        self.lowest, self.spread = self.nodes.value.min(), np.ptp(self.nodes.value)

    def full(self, node: int, folded: bool) -> str:
        lines = [
            f"{self.measure} = {self.nodes.impurity[node]:.3g}",
            f"samples = {self.nodes.n_node_samples[node]}",
            f"value = {self._value(node)}",
        ]
        if self.classes:
            lines.append(f"class = {self.classes[self.winners[node]]}")
        if folded:
            lines.append(f"… {self.leaves_below[node]} leaves")
        elif not self.is_leaf[node]:
            lines.insert(0, self.question(node, 30, " "))
        return "\n".join(lines)

    def brief(self, node: int, folded: bool) -> str:
        size = self._value(node) if self.classes else f"n = {self.nodes.n_node_samples[node]}"
        if folded:
            return f"… {self.leaves_below[node]} leaves\n{size}"
        if not self.is_leaf[node]:
            return f"{self.question(node, 24, ' ')}\n{size}"
        answer = self.classes[self.winners[node]] if self.classes else self._value(node)
        if self.classes and len(answer) <= 2:
            answer = f"class {answer}"
        return f"{answer}\n{size}"

    def tiny(self, node: int, folded: bool) -> str:
        if folded:
            return f"…\n{self.leaves_below[node]}"
        if not self.is_leaf[node]:
            return self.question(node, 13, "\n")
        return self._sign(self.winners[node]) if self.classes else self._value(node)

    def key(self) -> str:
        """Return the legend for the markers in `tiny` leaves."""
        return "\n".join(f"{self._sign(k)} {name}" for k, name in enumerate(self.classes))

    def color(self, node: int) -> tuple[float, ...]:
        """Return a node's colour: stronger for a clearer majority class, or for a larger mean."""
        value = self.nodes.value[node, 0]
        if self.classes:
            second, first = np.sort([0, *value])[-2:]
            hue, strength = class_style(self.winners[node])["color"], first - second
        else:
            hue, strength = BLUE, (value[0] - self.lowest) / (self.spread or 1)
        return tuple(1 - 0.5 * strength * (1 - np.array(to_rgb(hue))))

    def number(self, node: int) -> str:
        """Format a threshold to 4 digits, or more if rounding would cross a training row."""
        return _shortened(self.nodes.threshold[node], self.nodes.clearance[node] / 2)

    def _sign(self, k: int) -> str:
        """Return a short class name as it is, and the class's marker in place of a long name."""
        if len(self.classes) > len(MARKERS) or max(map(len, self.classes)) <= 2:
            return self.classes[k]
        return GLYPHS[class_style(k)["marker"]]

    def listed(self, names: list[str]) -> str:
        """List the names that fit three lines, and count the rest. A tab marks a possible break."""
        names = [abridged(name, 24) for name in names]
        shown = int(np.sum(np.cumsum([len(name) + 2 for name in names]) <= 60))
        if shown < len(names) - 1:
            names = [*names[:shown], f"… {len(names) - shown} more"]
        return ",\t".join(names)

    def question(self, node: int, width: int, between: str) -> str:
        name, test = self.features[self.nodes.feature[node]], self.answers(node)[0]
        if between == " " and test.startswith("∈"):
            between = "\t"
        text = _wrapped(name, width) + between + test.replace(" or missing", "\tor missing")
        first, *parts = text.split("\t")
        lines = first.split("\n")
        for part in parts:
            fits = len(lines[-1]) + len(part) < width
            lines[-1:] = [f"{lines[-1]} {part}"] if fits else [lines[-1], part]
        return "\n".join(lines)

    def _value(self, node: int) -> str:
        if not self.classes:
            mean = self.nodes.value[node, 0, 0]
            return _shortened(float(mean), self.spread / 1000)
        counts = [_shortened(count, 0.5) for count in self.nodes.class_counts[node].tolist()]
        return textwrap.fill(f"[{', '.join(counts)}]", 26)


def abridged(name: str, width: int) -> str:
    """Shorten a long name by cutting out its middle, since categories often start alike.

    >>> abridged("Senior manager, sales", 12)
    'Senior m…les'
    """
    tail = (width - 1) // 3
    return name if len(name) <= width else f"{name[: width - 1 - tail]}…{name[len(name) - tail :]}"


def _wrapped(name: str, width: int) -> str:
    return textwrap.fill(name, width, max_lines=3, placeholder="…")


def _shortened(number: float, tolerance: float) -> str:
    """Format `number` with the fewest digits, from 4 up, that keep it within `tolerance`.

    >>> _shortened(-0.30265072, 0.001), _shortened(1700000001.5, 0.25)
    ('-0.3027', '1700000001.5')
    """
    for digits in range(4, 18):
        if abs((rounded := float(f"{number:.{digits}g}")) - number) <= tolerance:
            break
    return repr(rounded).removesuffix(".0")
