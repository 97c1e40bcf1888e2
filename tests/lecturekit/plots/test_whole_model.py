"""The figures of Part III show the numbers that they are given."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from lecturekit import ale, ice, permutation_importance, plots
from lecturekit.plots.style import GREY

X = pd.DataFrame({"size": [1.0, 2, np.nan, 4], "price": ["$", "$$_$", None, "$"]})
VALUES = np.array([[0.1, 1], [0.1, -2], [0, 3], [0.4, 1]])


def predict(Z):
    return 2 * Z["size"].fillna(0) + (Z["price"] == "$")


@pytest.fixture
def ax():
    ax = Figure().subplots()
    yield ax
    ax.figure.draw_without_rendering()  # dollar signs must stay text


def test_importances_are_sorted_with_two_standard_errors(ax):
    result = permutation_importance(predict, X[["price", "size"]], predict(X))
    plots.plot_importances(result, ax=ax)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["size", "price"]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(result.values[::-1])
    lengths = [np.ptp(segment[:, 0]) for segment in ax.collections[0].get_segments()]
    assert lengths == pytest.approx(4 * result.standard_error[::-1])


@pytest.mark.parametrize("feature", X)
def test_partial_dependence_is_the_mean_of_all_curves_though_few_are_drawn(ax, feature):
    curves = ice(predict, pd.concat([X] * 101), feature)
    *thin, mean = plots.plot_partial_dependence(curves, ax=ax).lines
    assert len(thin) <= 100 and mean.get_ydata() == pytest.approx(curves.values.mean(axis=0))


@pytest.mark.parametrize("feature", X)
def test_ale(ax, feature):
    effect = ale(predict, X, feature)
    assert plots.plot_ale(effect, ax=ax).lines[-1].get_ydata() == pytest.approx(effect.values)


def test_a_beeswarm_puts_the_widest_feature_first_and_keeps_equal_dots_apart(ax):
    price, size = plots.plot_beeswarm(VALUES, X, ax=ax).collections
    assert price.get_offsets()[:, 0].tolist() == VALUES[:, 1].tolist()
    assert len(np.unique(size.get_offsets(), axis=0)) == 4
    assert (price.get_facecolors() == to_rgba(GREY)).all()
    low, middle, missing, high = size.get_facecolors()
    assert tuple(missing) == to_rgba(GREY) and low[1] < middle[1] < high[1]


def test_a_dependence_plot(ax):
    dots = plots.plot_dependence(VALUES, X, "size", color="price", ax=ax).collections[0]
    assert dots.get_offsets()[[0, 1, 3]].tolist() == [[1, 0.1], [2, 0.1], [4, 0.4]]
    with pytest.raises(ValueError, match=r"shape \(3, 2\), but X has shape \(4, 2\)"):
        plots.plot_dependence(VALUES[:3], X, "size", ax=ax)


def test_a_row_that_lacks_the_colouring_feature_is_still_drawn(ax):
    dots = plots.plot_dependence(VALUES, X, "price", color="size", ax=ax).collections[0]
    ax.figure.draw_without_rendering()
    assert not np.ma.is_masked(dots.get_offsets()) and dots.get_facecolors()[2, 3] == 1
