import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from lecturekit import plots

X, Z = np.array([[0.0, 0], [4, 8]]), np.array([[1.0, 1], [2, 2], [3, 3]])


def drawn(ax):
    return {c.get_label(): c.get_offsets().tolist() for c in ax.collections}


def test_origins():
    assert drawn(plots.plot_origins(X, Z)) == {"real": X.tolist(), "made up": Z.tolist()}


def test_flagged_queries():
    ax = plots.plot_flagged(X, Z, np.array([False, True, False]))
    assert drawn(ax) == {"data": X.tolist(), "accepted": [[1, 1], [3, 3]], "flagged": [[2, 2]]}


def test_the_map_and_its_outline_follow_the_score():
    ax = plots.plot_scores(lambda rows: rows[:, 1] - rows[:, 0], X, threshold=3, label="score")
    (image,), outline = ax.images, ax.collections[0].get_paths()[0].vertices
    left, right, bottom, top = image.get_extent()
    assert image.origin == "lower"
    assert_allclose(image.get_array()[[0, -1], [-1, 0]], [bottom - right, top - left])
    assert_allclose(outline[:, 1] - outline[:, 0], 3)
    assert image.colorbar.ax.get_ylabel() == "score"


def test_shares():
    ax = plots.plot_shares(pd.Series({"a": 0.25, "b": 1.0, "c": 0.0}), "share", mark="b")
    a, b, c = ax.patches
    assert [bar.get_width() for bar in ax.patches] == [0.25, 1, 0]
    assert [text.get_text() for text in ax.texts] == ["25%", "100%", "0%"]
    assert a.get_facecolor() == c.get_facecolor() != b.get_facecolor()
