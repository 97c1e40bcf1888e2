import numpy as np
import pandas as pd
from matplotlib.collections import EllipseCollection, PathCollection
from numpy.testing import assert_allclose

from lecturekit import DBSCAN, datasets, plots

SEVEN = pd.DataFrame([(2, 2), (4, 2), (1, 3), (6, 4), (1, 1), (5, 3), (4, 0)], list("ABCDEFG"))


def test_each_named_point_has_its_circle_and_its_kind():
    ax = plots.plot_neighborhoods(SEVEN, DBSCAN(2, 4).fit(SEVEN))
    assert [(*circle.center, circle.radius) for circle in ax.patches] == [
        (*point, 2) for point in SEVEN.to_numpy()
    ]
    names = {tuple(text.xy): text.get_text() for text in ax.texts}
    kinds = {c.get_label(): "".join(names[*p] for p in c.get_offsets()) for c in ax.collections}
    assert kinds == {"core": "AB", "border": "CEFG", "noise": "D"}


def test_the_shading_surrounds_core_points_and_border_points_are_hollow():
    X = datasets.moons(200, 0.1)[0]
    model = DBSCAN(0.12, 4).fit(X)
    discs, *clusters, noise = plots.plot_clusters(X, model).collections
    assert_allclose(discs.get_offsets(), X[model.kinds_ == "core"])
    assert_allclose(discs.get_widths(), 0.24)
    assert_allclose(noise.get_offsets(), X[model.kinds_ == "noise"])
    hollow = {tuple(p) for c in clusters for p in c.get_offsets()[(c.get_facecolor() == 1).all(1)]}
    assert hollow == set(map(tuple, X[model.kinds_ == "border"])) != set()


def test_another_metric_gets_no_discs():
    ax = plots.plot_clusters(SEVEN, DBSCAN(2, 4, "manhattan").fit(SEVEN))
    assert not any(isinstance(c, EllipseCollection) for c in ax.collections)
    assert sum(len(c.get_offsets()) for c in ax.collections if isinstance(c, PathCollection)) == 7


def test_the_rows_below_the_line_are_the_core_points():
    model = DBSCAN(0.35, 4).fit(datasets.iris_petals()[0])
    curve, line = plots.plot_k_distances(model).lines
    assert np.sum(curve.get_ydata() <= line.get_ydata()[0]) == np.sum(model.kinds_ == "core") == 147
