"""Decision trees, and when to trust a model's explanation, in NumPy that is meant to be read.

- CART: read `trees/textbook.py`. The estimators are in `trees/cart.py` and `trees/forest.py`.
- LIME and Shapley values: read `explain/textbook.py`. ICE and counterfactuals are beside it.
- Importances, ALE and tree SHAP: also in `explain/`. Read `explain/textbook_trees.py`.
- DBSCAN and ω̂: read `trust/textbook.py`, and then `trust/dbscan.py` and `trust/omega.py`.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that a command
which needs no scikit-learn does not wait for it.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, _names = attach_stub(__name__, __file__)
_modules = {"datasets", "distances", "explain", "impurity", "tables", "trees", "trust"}
__all__ = [name for name in _names if name not in _modules]
