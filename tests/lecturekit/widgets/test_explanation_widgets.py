"""What lectures 07, 11 and 12 tell the reader to notice is what the widgets show."""

import re

import pytest

from lecturekit import widgets
from lecturekit.plots.omega import OMEGA_LIMIT


def summary(widget, **moves):
    for name, value in moves.items():
        widget.controls[name].value = value
    return widget.summary


def numbers(widget, **moves):
    return [float(text) for text in re.findall(r"-?\d+\.?\d*", summary(widget, **moves))]


def test_a_narrower_kernel_gives_a_steeper_slope_from_fewer_samples():
    widget = widgets.kernel_width_explorer()
    slopes = [numbers(widget, width=width)[0] for width in (1.05, 0.5, 0.3, 0.1)]
    assert slopes == sorted(slopes) and (slopes[0], slopes[-1]) == (0.40, 0.77)
    assert "above 0.1: 9 of 2000" in summary(widget, width=0.05)


@pytest.mark.parametrize("method", ["LIME", "ICE"])
def test_more_samples_are_far_from_the_data_when_the_point_is(method):
    widget = widgets.queries_explorer()
    inside = numbers(widget, method=method)[1]
    assert 0 < inside < 50 < numbers(widget, x1=-1.5, x2=1.5)[1]


def test_sampling_noise_raises_omega_hat():
    widget = widgets.neighbor_explorer()
    omegas = [numbers(widget, **move)[0] for move in [{}, {"samples": 20}, {"fresh": True}]]
    assert omegas == [0.36, 1.49, 3.32]
    assert "No row" in summary(widget, x1=-2, x2=2)


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("samples", [20, 500])
def test_omega_hat_never_falls_as_the_radius_grows(samples, fresh):
    widget = widgets.neighbor_explorer()
    summary(widget, samples=samples, fresh=fresh)
    omegas = [numbers(widget, eps=eps)[0] for eps in (0.05, 0.1, 0.3, 0.5, 0.6)]
    assert omegas == sorted(omegas)


def test_only_shapley_values_of_trees_give_dark_dots():
    widget = widgets.omega_map_explorer()
    for model in ["linear model", "forest", "single tree"]:
        assert numbers(widget, model=model, method="LIME")[1] < OMEGA_LIMIT / 4
        largest = numbers(widget, method="Shapley")[1]
        assert largest < OMEGA_LIMIT / 4 if model == "linear model" else largest > OMEGA_LIMIT
    assert numbers(widget, eps=0.1)[2] > 5 * numbers(widget, eps=0.3)[2]


def test_real_rows_clear_the_warnings_only_for_a_real_flower():
    widget = widgets.audit_explorer()
    assert re.match("No reason.*Doubt the explanation: it uses", summary(widget, length=5.5))
    assert "Doubt" not in summary(widget, neighborhood="real")
    assert summary(widget, length=3).startswith("Doubt the prediction")
