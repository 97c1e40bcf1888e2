"""Choose which of a widget's states get a frame. A state has the number of a stop for each control.

A widget can have millions of states, so only some grids of states are drawn:
- one for each slider, in which this slider has many stops and the other sliders have a few;
- one of the stops that the lecture's text names, in all their combinations.

Every grid has all the options of every menu and box. With up to three sliders, every slider has at
least two stops in every grid, so that moving one control never changes another.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import ipywidgets as w

State = tuple[int, ...]
FINE, COARSE = 30, 15  # a slider's stops in its own grid: at most, and at least
USUAL = 360  # states in the sliders' grids together
NAMED = 1024  # states in the grid of named stops
FEW = 3  # sliders; a widget with more is used one slider at a time
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass
class Control:
    name: str
    label: str
    kind: str  # "slider", "menu" or "box"
    values: list[Any]
    stops: list[str]  # how each value reads
    start: int
    is_live: bool = True  # if not, it stays at its start


def describe(name: str, control: w.ValueWidget, is_live: bool = True) -> Control:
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
    return Control(name, control.description or name, kind, values, stops, start, is_live)


def numbers_in(text: str) -> tuple[float, ...]:
    """Return the numbers in a text, in order. So "x₁ ≤ −2.50" and "x_1 \\le -2.5" give the same."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    return tuple(float(number) for number in NUMBER.findall(plain))


def choose(controls: Sequence[Control], numbers: tuple[float, ...] = ()) -> list[State]:
    """Return the states that get a frame. `numbers` are those in the text about the widget."""
    named = [_named_stops(control, numbers) for control in controls]
    ranked = [_ranked_stops(c, first) for c, first in zip(controls, named, strict=True)]
    whole = [len(stops) for stops in ranked]
    sliders = [k for k, control in enumerate(controls) if control.kind == "slider"]
    sliders.sort(key=lambda k: len(named[k]))  # so those that the text names least give way first
    if prod(whole) <= USUAL or not sliders:
        grids = [whole]
    else:
        grids = [_grid_of_one_slider(whole, sliders, fine) for fine in sliders]
        if len(sliders) <= FEW:
            grids.append(_grid_of_named_stops(whole, sliders, controls, named))
    kept = ([stops[:n] for stops, n in zip(ranked, counts, strict=True)] for counts in grids)
    return sorted({state for stops in kept for state in product(*stops)})


def _grid_of_one_slider(whole: list[int], sliders: list[int], fine: int) -> list[int]:
    """Return how many stops each control has in the grid of the slider number `fine`."""
    counts, size = list(whole), USUAL // len(sliders)
    others = [k for k in sliders if k != fine]
    counts[fine] = min(counts[fine], FINE)
    _shrink(counts, others, 2, size)
    _shrink(counts, [fine], COARSE, size)
    if len(sliders) > FEW:
        _shrink(counts, others, 1, size)
    return counts


def _grid_of_named_stops(
    whole: list[int], sliders: list[int], controls: Sequence[Control], named: list[list[int]]
) -> list[int]:
    """Return how many stops each control has in that grid.

    On a slider over choices, such as splits, no stop can stand in for its neighbour. So all its
    stops count as named.
    """
    counts = list(whole)
    for k in sliders:
        if any(NUMBER.fullmatch(stop) for stop in controls[k].stops):
            counts[k] = min(max(len(named[k]), 2), counts[k])
    _shrink(counts, sliders, 2, NAMED)
    return counts


def _shrink(counts: list[int], sliders: list[int], least: int, size: int) -> None:
    """Take stops from the longest slider until the grid has `size` states, or all have `least`."""
    while prod(counts) > size and (spare := [k for k in sliders if counts[k] > least]):
        counts[max(spare, key=counts.__getitem__)] -= 1


def _named_stops(control: Control, numbers: tuple[float, ...]) -> list[int]:
    """Return the control's start, and then the stops that the text names, in the text's order."""
    labels = [numbers_in(stop) for stop in control.stops]
    found = [control.start]
    for place in range(len(numbers)):
        for stop, label in enumerate(labels):
            if label and numbers[place : place + len(label)] == label and stop not in found:
                found.append(stop)
    return found


def _ranked_stops(control: Control, first: list[int]) -> list[int]:
    """Order the stops by use: `first`, the two ends, and then the one farthest from those."""
    if not control.is_live:
        return [control.start]
    ends = sorted([0, len(control.stops) - 1], key=lambda end: -abs(end - control.start))
    ranked = list(dict.fromkeys([*first, *ends]))
    while left := [stop for stop in range(len(control.stops)) if stop not in ranked]:
        ranked.append(max(left, key=lambda stop: min(abs(stop - other) for other in ranked)))
    return ranked
