"""CART decision trees and random forests.

Read `search.py` (one node's best split) and then `textbook.py` (CART by recursion). `cart.py` and
`forest.py` hold the estimators, which grow the same trees with the optional code in `fast/`.
"""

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
