"""Ways to explain a model: LIME, Shapley values, counterfactuals, importances and effects.

Read `textbook.py` and `textbook_trees.py` first. Every result keeps its `queries`, the rows at
which the model was evaluated.
"""

from lecturekit.explain.accumulated_effects import ale
from lecturekit.explain.counterfactuals import counterfactual
from lecturekit.explain.curves import ice
from lecturekit.explain.importance import permutation_importance
from lecturekit.explain.lime import Lime
from lecturekit.explain.shapley import Shapley
from lecturekit.explain.tree_shapley import TreeShapley

__all__ = [
    "Lime",
    "Shapley",
    "TreeShapley",
    "ale",
    "counterfactual",
    "ice",
    "permutation_importance",
]
