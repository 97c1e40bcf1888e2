from . import datasets, distances, explain, impurity, tables, trees, trust
from .distances import gower_distances
from .explain import Lime, Shapley, TreeShapley, ale, counterfactual, ice, permutation_importance
from .impurity import entropy, gini, split_cost
from .trees import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    export_text,
)
from .trust import DBSCAN, OODClassifier, VAEDetector, audit, omega_hat
