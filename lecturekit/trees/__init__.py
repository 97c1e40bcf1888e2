"""CART. Read `search`, then `textbook`. The rest does the same faster, and is optional."""

from lecturekit.trees.cart import DecisionTreeClassifier, DecisionTreeRegressor
from lecturekit.trees.export import export_text
from lecturekit.trees.forest import RandomForestClassifier, RandomForestRegressor
from lecturekit.trees.pruning import chi2_test, prune_chi2
from lecturekit.trees.search import best_split

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "best_split",
    "chi2_test",
    "export_text",
    "prune_chi2",
]
