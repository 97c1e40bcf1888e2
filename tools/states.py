"""Which of a widget's states get a frame. A state has the number of a stop for each control."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import ipywidgets as w
import numpy as np

State = tuple[int, ...]
WHOLE, COARSE = 120, 48  # states: a widget with at most WHOLE gets all; the size of others' grid
FOR_THE_POINTER = "tool"  # a control of this name only says what a click in the picture does
ALL = None
CHILD = ["x₁ ≤ 5.5", "x₂ ≤ 4.5"]
# Further grids, where a lecture's question moves several controls to exact values. Each control
# also keeps its start, so that a reader can get there one control at a time.
ASKED: dict[str, list[dict[str, Sequence[Any] | None]]] = {
    "impurity_explorer": [
        {"setosa": [3, 6], "versicolor": [19, 25, 38, 50], "virginica": [3, 6, 25, 50]},
        {"setosa": [10, 20], "versicolor": [10, 20], "virginica": [10, 20]},
    ],
    "build_explorer": [
        {"root": ALL, "left": CHILD, "right": CHILD},
        {"root": ["x₁ ≤ 5.5"], "left": ALL, "right": CHILD},
        {"root": ["x₁ ≤ 5.5"], "left": CHILD, "right": ALL},
        {"root": CHILD, "left": CHILD, "right": CHILD, "cart": ALL},
    ],
    "steps_explorer": [{"depth": [20], "leaf": range(1, 21)}],
    "queries_explorer": [{"method": ALL, "x1": [-1.5], "x2": [1.5]}],
    "new_flower_explorer": [{"length": [2.5], "width": [0.8], "eps": ALL}],
    "dbscan_explorer": [{"eps": [0.15], "m": ALL}],
    "fooling_explorer": [{"explainer": ALL, "defense": ALL, "row": range(1, 6)}],
    "audit_explorer": [{"length": [5.5], "neighborhood": ALL}],
}


@dataclass
class Control:
    name: str
    label: str
    kind: str  # "slider", "menu" or "box"
    values: list[Any]
    stops: list[str]  # how each value reads
    start: int

    @property
    def is_live(self) -> bool:
        return self.name != FOR_THE_POINTER

    def stop_of(self, value: Any) -> int:
        """By its value, or by how it reads."""
        return (self.stops if value in self.stops else self.values).index(value)


def describe(name: str, control: w.ValueWidget) -> Control:
    kind = "slider" if hasattr(control, "readout") else "menu"
    if hasattr(control, "options"):
        pairs = [o if isinstance(o, tuple) else (o, o) for o in control.options]
    elif kind == "slider":
        count = int((control.max - control.min) / control.step + 1e-6) + 1
        steps = (round(control.min + k * control.step, 10) for k in range(count))
        pairs = [(format(value, control.readout_format), value) for value in steps]
    else:
        kind, pairs = "box", [("off", False), ("on", True)]
    stops, values = [str(label) for label, _ in pairs], [value for _, value in pairs]
    start = values.index(control.value if control.value in values else round(control.value, 10))
    return Control(name, control.description or name, kind, values, stops, start)


def choose(controls: Sequence[Control], asked: Iterable[dict[str, Any]] = ()) -> list[State]:
    """Each control alone through all its stops, a grid over them all, and the grids `asked`."""
    grids = [_grid(controls, {c.name: ALL}) for c in controls if c.is_live]
    grids += [_coarse(controls), *(_grid(controls, named) for named in asked)]
    return sorted({state for grid in grids for state in product(*grid)})


def _grid(controls: Sequence[Control], named: dict[str, Any]) -> list[Sequence[int]]:
    grid = {c.name: [c.start] for c in controls}
    for name, values in named.items():
        control = {c.name: c for c in controls}[name]
        grid[name] += range(len(control.stops)) if values is ALL else map(control.stop_of, values)
    return list(grid.values())


def _coarse(controls: Sequence[Control]) -> list[Sequence[int]]:
    """The slider with most stops loses one until the grid is small. Menus stay whole."""
    counts = [len(c.stops) if c.is_live else 1 for c in controls]
    sliders = [k for k, c in enumerate(controls) if c.kind == "slider"]
    size = WHOLE if prod(counts) <= WHOLE else COARSE
    while prod(counts) > size and any(counts[k] > 1 for k in sliders):
        counts[max(reversed(sliders), key=counts.__getitem__)] -= 1
    return [_spread(control, count) for control, count in zip(controls, counts, strict=True)]


def _spread(control: Control, count: int) -> list[int]:
    """Evenly, except that the nearest gives way to the start."""
    stops = np.linspace(0, len(control.stops) - 1, count).round().astype(int)
    stops[np.abs(stops - control.start).argmin()] = control.start
    return stops.tolist()
