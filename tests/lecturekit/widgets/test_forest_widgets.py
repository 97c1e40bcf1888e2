"""What lectures 15 to 17 say that their widgets show."""

import re

import numpy as np
import pytest

from lecturekit import widgets

pytestmark = pytest.mark.slow


def numbers(widget, pattern, **controls):
    for name, value in controls.items():
        widget.controls[name].value = value
    return np.array(re.findall(pattern, widget.summary), dtype=float)


def test_correlation_parts_refitting_from_shuffling():
    widget, pattern = widgets.importance_explorer(), r"[a-z] (\d\.\d)\b"
    assert numbers(widget, pattern, correlation=0) == pytest.approx([1] * 4, abs=0.25)
    impurity, permutation, refit, within = numbers(widget, pattern, correlation=0.95)
    assert min(impurity, permutation) > 0.8 and max(refit, within) < 0.2


def test_correlation_flattens_partial_dependence_but_not_ale():
    widget, pattern = widgets.effect_explorer(), r"by (\d\.\d)"
    assert numbers(widget, pattern, correlation=0) == pytest.approx([2, 2], abs=0.15)
    partial_dependence, ale = numbers(widget, pattern, correlation=0.99)
    assert partial_dependence < 0.7 and ale > 1.6


@pytest.mark.parametrize("colour, proline", [(3, 500), (3, 1300), (9, 800)])
def test_more_samples_bring_lime_nearer_and_the_search_never_beats_the_truth(colour, proline):
    widget = widgets.truth_explorer()
    nearest, found = numbers(widget, r"(\d\.\d\d)", across_value=colour, up_value=proline)
    assert 0 < nearest <= found
    few, many = (numbers(widget, r"(\d+)%", budget=budget)[0] for budget in (1000, 30_000))
    assert many < few
