"""Sliders, and how to move one to a value that lies between its steps."""

import ipywidgets as w
import numpy as np


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> w.ValueWidget:
    """Return a slider over whole numbers if `step` is an int, and over decimals otherwise."""
    if isinstance(step, int):
        return w.IntSlider(value, min=low, max=high, step=step, description=label)
    digits = f".{_decimals(low, step)}f"
    return w.FloatSlider(
        value, min=low, max=high, step=step, description=label, readout_format=digits
    )


def slider_over(label: str, low: float, high: float, value: float) -> w.ValueWidget:
    """Return a slider that runs within `low` and `high`, in up to 100 round steps.

    >>> mass = slider_over("mass (g)", 2712, 6290, 4444)
    >>> mass.min, mass.max, mass.step, mass.value
    (2750.0, 6250.0, 50.0, 4450.0)
    """
    power = int(np.floor(np.log10((high - low) / 100)))
    step = next(s for k in (1, 2, 5, 10) if (high - low) / (s := float(f"{k}e{power}")) <= 100)
    counts = np.ceil(low / step), np.floor(high / step), np.round(value / step)
    low, high, value = (round(float(count * step), _decimals(step)) for count in counts)
    return slider(label, low, high, value, step)


def move(control: w.ValueWidget, value: float) -> None:
    """Set a slider to its step that is nearest to `value`."""
    steps = round((value - control.min) / control.step)
    control.value = round(control.min + steps * control.step, _decimals(control.min, control.step))


def _decimals(*numbers: float) -> int:
    return max(len(np.format_float_positional(x).partition(".")[2]) for x in numbers)
