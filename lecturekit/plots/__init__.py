"""The course's figures. Each function draws on the Axes `ax`, or a new one, and returns it."""

from lecturekit.plots.auditing import plot_alike
from lecturekit.plots.dbscan import plot_clusters, plot_k_distances, plot_neighborhoods
from lecturekit.plots.detectors import plot_flagged, plot_origins, plot_scores, plot_shares
from lecturekit.plots.explanations import (
    plot_explanations,
    plot_ice,
    plot_lime,
    plot_surface,
    plot_waterfall,
)
from lecturekit.plots.omega import plot_cone, plot_ratios, plot_repeats
from lecturekit.plots.points import mark_point, plot_points
from lecturekit.plots.regions import plot_regions, plot_steps
from lecturekit.plots.style import use_style
from lecturekit.plots.trees.curves import plot_costs, plot_curves, plot_impurities
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.plots.trees.histograms import plot_tree_histograms
from lecturekit.plots.whole_model import (
    plot_ale,
    plot_beeswarm,
    plot_dependence,
    plot_importances,
    plot_partial_dependence,
)

__all__ = ["mark_point", "use_style", *(name for name in dir() if name.startswith("plot_"))]
