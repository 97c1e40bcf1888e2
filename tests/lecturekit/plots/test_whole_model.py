"""The figures of Part III show the numbers that they are given."""

import matplotlib.pyplot as plt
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


DAYS = pd.to_timedelta([2, 0, 30, 1], unit="D")
DATES = pd.Timestamp("2020-01-01") + DAYS


@pytest.mark.parametrize("times", [DAYS, DATES, DATES.tz_localize("Europe/Rome")])
def test_a_curve_over_dates_or_durations_runs_from_left_to_right(ax, times):
    curves = ice(lambda Z: (Z["when"] - times.min()).dt.days, pd.DataFrame({"when": times}), "when")
    days, mean = plots.plot_partial_dependence(curves, ax=ax).lines[-1].get_xydata().T
    assert days - days[0] == pytest.approx([0, 1, 2, 30]) and mean.tolist() == [0, 1, 2, 30]


def test_a_dependence_plot_keeps_the_order_of_categories_and_dates(ax):
    level = pd.Categorical(["mid", None, "low", "high"], ["low", "mid", "high"], ordered=True)
    table = pd.DataFrame({"level": level, "when": DATES})
    dots = plots.plot_dependence(VALUES, table, "level", color="when", ax=ax).collections[0]
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["low", "mid", "high", "missing"]
    assert dots.get_offsets()[:, 0].tolist() == [1, 3, 0, 2]
    assert dots.get_array().tolist() == [2, 0, 3, 1]


@pytest.mark.parametrize("column", [[True, False, False, True], [1, "a", None, DATES[0]]])
def test_dots_can_be_coloured_by_truth_values_or_mixed_types(ax, column):
    table = X.assign(price=pd.Series(column))
    dots = plots.plot_dependence(VALUES, table, "price", color="price", ax=ax).collections[0]
    assert len(set(dots.get_array().compressed())) == table["price"].nunique()


def test_long_category_names_are_slanted(ax):
    table = pd.DataFrame({"purpose": [f"a long name, number {k}" for k in range(8)]})
    plots.plot_ale(ale(lambda Z: Z["purpose"].str.len(), table, "purpose"), ax=ax)
    ax.figure.draw_without_rendering()
    assert [label.get_rotation() > 0 for label in ax.get_xticklabels()] == [True] * 8


def test_the_names_of_many_importances_do_not_overlap():
    ax = plots.plot_importances(permutation_importance(lambda Z: Z[:, 0], np.eye(60), np.ones(60)))
    plt.close(ax.figure)
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
