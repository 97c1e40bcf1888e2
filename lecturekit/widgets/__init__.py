"""The lectures' live figures. Each function returns one, ready to be a cell's last value."""

from lecturekit.widgets.auditing import audit_explorer
from lecturekit.widgets.correlated_features import effect_explorer, importance_explorer
from lecturekit.widgets.dbscan import (
    cluster_growth_explorer,
    dbscan_explorer,
    dimension_explorer,
    new_flower_explorer,
)
from lecturekit.widgets.explanations import kernel_width_explorer, queries_explorer
from lecturekit.widgets.fooling import fooling_explorer
from lecturekit.widgets.known_truth import truth_explorer
from lecturekit.widgets.omega import neighbor_explorer, omega_map_explorer
from lecturekit.widgets.ood_classifier import sampler_explorer
from lecturekit.widgets.sketching import sketch_explorer
from lecturekit.widgets.source import show_source
from lecturekit.widgets.tree_building import build_explorer
from lecturekit.widgets.tree_growing import growth_explorer, steps_explorer, threshold_explorer
from lecturekit.widgets.tree_reading import depth_explorer, flower_explorer, impurity_explorer
from lecturekit.widgets.tree_regularizing import hyperparameter_explorer, pruning_explorer
from lecturekit.widgets.tree_variance import (
    forest_explorer,
    jury_explorer,
    resampling_explorer,
    rotation_explorer,
)

__all__ = ["show_source", *(name for name in dir() if name.endswith("_explorer"))]
