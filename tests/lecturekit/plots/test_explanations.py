import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from lecturekit import Lime, Shapley, ice, plots
from lecturekit.plots.omega import omega_scale, plot_omegas

X = np.random.default_rng(0).normal(size=(20, 2))


def f(Z):
    return 0.5 + 0.1 * (np.asarray(Z)[:, 1] - 1)


def test_the_surface_is_the_right_way_up_with_its_line_at_one_half():
    ax = plots.plot_surface(f, X)
    image = ax.images[0]
    assert image.origin == "lower"
    assert image.get_array()[[0, -1], 0].tolist() == pytest.approx([0.1, 0.7])
    np.testing.assert_allclose(ax.collections[-1].get_paths()[0].vertices[:, 1], 1)


def test_lime_shows_its_queries_by_weight_and_points_uphill():
    lime = Lime(f, X, 50)([1, 0])
    ax = plots.plot_lime(lime, ax=plt.gca())
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), lime.queries)
    assert np.corrcoef(ax.collections[0].get_sizes(), lime.weights)[0, 1] == pytest.approx(1)
    assert ax.texts[0].xy == pytest.approx((1, 1.6))


def test_bars_are_the_values_and_names_stay_text():
    table = pd.DataFrame({"$ in $\\": [0.0], "b": [0.0]})
    shapley = Shapley(lambda Z: Z.sum(axis=1), table)
    ax = plots.plot_explanations({"one": shapley([1, -2]), "two": shapley([3, 4])}, "value")
    assert [bar.get_width() for bar in ax.patches] == [1, -2, 3, 4]
    assert [label.get_text() for label in ax.get_yticklabels()] == list(table)
    ax.figure.canvas.draw()


def test_a_waterfall_leads_from_the_base_to_the_prediction_largest_value_first():
    table = pd.DataFrame([[0.0] * 4], columns=["$ in $\\", "b", "c", "d"])
    shapley = Shapley(lambda Z: 10 + Z.sum(axis=1), table)([3, -4, 1, 0.5])
    ax = plots.plot_waterfall(shapley, top=2)
    bars = [(bar.get_x(), bar.get_width()) for bar in ax.patches]
    np.testing.assert_allclose(bars, [(10, -4), (6, 3), (9, 1.5)])
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == ["b = -4", "$ in $\\ = 3", "2 other features"]
    assert [line.get_xdata()[0] for line in ax.lines] == [10, 10.5]
    ax.figure.canvas.draw()


def test_a_waterfall_refuses_slopes():
    with pytest.raises(ValueError, match="plot_explanations"):
        plots.plot_waterfall(Lime(f, X, 50)([1, 0]))


def test_the_legend_does_not_cover_the_surface():
    ax = plots.plot_surface(f, X, X[:, 0] > 0)
    ax.figure.canvas.draw()
    assert not ax.get_legend().get_window_extent().overlaps(ax.bbox)


def test_ice_draws_every_curve_their_mean_and_the_rows_own():
    curves = ice(lambda Z: Z.prod(axis=1), X, 0)
    own = ice(lambda Z: Z.prod(axis=1), [[0, 5]], 0, curves.grid)
    drawn = [line.get_ydata() for line in plots.plot_ice(curves, own).lines]
    np.testing.assert_allclose(drawn, [*curves.values, curves.values.mean(axis=0), 5 * own.grid])


@pytest.mark.parametrize(("omega", "outside"), [(1, 400), (2, 0)])
def test_the_cone_marks_where_the_limit_is_broken(omega, outside):
    red = plots.plot_cone(lambda t: 2 * t, 0, omega).lines[1]
    assert np.isfinite(red.get_ydata()).sum() == outside


def test_repeats_and_ratios_draw_each_column():
    table = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}, index=[0.1, 0.01, 0.001])
    strips = plots.plot_repeats(table, "slope").collections
    assert [strip.get_offsets()[:, 0].tolist() for strip in strips] == [[1, 2, 3], [4, 5, 6]]
    assert plots.plot_ratios(table).lines[1].get_xydata()[2].tolist() == [0.001, 6]


def test_the_map_shades_by_omega_and_crosses_out_the_undefined():
    shaded, crossed = plot_omegas(X[:3], np.array([2, np.nan, 1]), ax=plt.gca()).collections
    np.testing.assert_array_equal(shaded.get_offsets(), X[[2, 0]])
    np.testing.assert_allclose(shaded.get_facecolors(), omega_scale().to_rgba(np.array([1.0, 2.0])))
    np.testing.assert_array_equal(crossed.get_offsets(), X[[1]])


def test_the_bands_cover_the_rows_that_are_alike():
    ax = plots.plot_alike(np.c_[0:200:10, 0:20], [95, 0])
    across, up = (band.get_bbox() for band in ax.patches)
    assert (across.x0, across.x1, up.y0, up.y1) == (70, 120, 0, 3)
    assert [text.get_text()[:7] for text in ax.get_legend().get_texts()] == ["6 of 20", "4 of 20"]
