"""What lectures 08 to 10 say under "What to notice" is what their widgets show."""

from lecturekit import widgets


def says(widget, **values):
    for name, value in values.items():
        widget.controls[name].value = value
    return widget.summary


def test_closer_samplers_raise_more_false_alarms():
    widget = widgets.sampler_explorer()
    for sampler, share in [("uniform", 12), ("gaussian", 24), ("shuffle", 29)]:
        assert f" {share}% of new real rows" in says(widget, sampler=sampler)
    assert " 2% of new real rows, 66% of" in says(widget, sampler="uniform", threshold=0.2)


def test_the_second_cluster_starts_when_the_queue_is_empty():
    widget = widgets.cluster_growth_explorer()
    assert "cluster 0. Core points in the queue: 0." in says(widget, step=28)
    assert "cluster 1." in says(widget, step=29)
    assert says(widget, step=widget.controls["step"].max).endswith("not reached: 2.")


def test_the_flower_is_accepted_only_at_a_large_radius():
    widget = widgets.new_flower_explorer()
    assert "virginica, 98%. DBSCAN: out of" in says(widget, eps=0.85)
    assert "virginica, 98%. DBSCAN: in " in says(widget, eps=0.9)
    assert says(widget, eps=0.15).endswith("noise: 28.")
    assert "DBSCAN: in " in says(widget, eps=0.75, length=2.5, width=0.8)


def test_radius_and_count_on_the_moons():
    widget = widgets.dbscan_explorer()
    assert says(widget, eps=0.5).startswith("Clusters: 1.")
    assert says(widget, eps=0.15) == "Clusters: 2. Core 287, border 10, noise 3."
    assert says(widget, m=12).endswith("noise 105.")
    assert says(widget, m=1).endswith("noise 0.")


def test_noise_features_hide_the_outliers():
    widget = widgets.dimension_explorer()
    for D, share in [(2, 100), (4, 59), (6, 28), (100, 7)]:
        assert f" {share}% of the outliers" in says(widget, D=D)
    assert " 7% of the new real rows" in widget.summary


def test_which_defences_reveal_the_sensitive_feature():
    widget = widgets.fooling_explorer()
    options = widget.controls["defense"].options
    working = [name for name in options if "ranks is_black" in says(widget, defense=name)]
    assert working == ["round and clip", "resample each feature", "real rows"]
    found = {"ranks is_black" in says(widget, explainer="SHAP", row=row) for row in range(1, 11)}
    assert found == {True, False}
    assert "SHAP ranks is_black" in says(widget, attack=False, defense="none")
