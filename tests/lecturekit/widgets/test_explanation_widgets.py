"""What lectures 07, 11 and 12 tell the reader to notice is what the widgets show."""

import re

import pytest

from lecturekit import widgets


def summary(widget, **moves):
    for name, value in moves.items():
        widget.controls[name].value = value
    return widget.summary


def numbers(widget, **moves):
    return [float(text) for text in re.findall(r"-?\d+\.?\d*", summary(widget, **moves))]


def test_the_kernel_width_changes_which_feature_leads():
    widget = widgets.kernel_width_explorer()
    wide, tie, narrow = (numbers(widget, width=width) for width in (1.05, 0.3, 0.2))
    assert wide[0] < -wide[1] and narrow[0] > -narrow[1] and narrow[2] > 1.5 * wide[2]
    assert tie[0] == pytest.approx(-tie[1], abs=0.03)
    assert numbers(widget, width=0.05)[3] < 10


@pytest.mark.parametrize("method", ["LIME", "ICE"])
def test_half_of_the_queries_are_far_at_the_edge(method):
    assert 40 <= numbers(widgets.queries_explorer(), method=method, x1=-1.5, x2=1.5)[1] <= 60


def test_sampling_noise_raises_omega_hat():
    widget = widgets.neighbor_explorer()
    many, few = numbers(widget)[0], numbers(widget, samples=20)[0]
    assert few / many == pytest.approx(5, abs=0.5)
    assert numbers(widget, fresh=True)[0] / few == pytest.approx(2, abs=0.3)
    assert "No row" in summary(widget, eps=0.05)


def test_limes_map_is_pale_and_a_small_radius_leaves_rows_out():
    widget = widgets.omega_map_explorer()
    for model in ["logistic", "network", "forest"]:
        assert numbers(widget, model=model, method="LIME")[1] < 1
    assert numbers(widget, eps=0.1)[2] > 100


def test_real_rows_clear_the_warnings_only_for_a_real_flower():
    widget = widgets.audit_explorer()
    assert re.match("No reason.*Doubt the explanation: it is based", summary(widget, length=5.5))
    assert "Doubt" not in summary(widget, neighborhood="real")
    assert summary(widget, length=3).startswith("Doubt the prediction")
