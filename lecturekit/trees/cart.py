"""CART as scikit-learn estimators. docs/trees.md explains the hyperparameters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, Self, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Bunch, Tags

from lecturekit.trees.checks import check_query, check_training
from lecturekit.trees.encoding import encode_targets
from lecturekit.trees.fast.criteria import Criterion, Entropy, Gini, SquaredError
from lecturekit.trees.fast.grow import Root, Search, grow_together, prepare
from lecturekit.trees.fast.level import Level, Limits
from lecturekit.trees.pruning import keep_best_first, prune_cost_complexity, weakest_links
from lecturekit.trees.structure import Tree, first_largest, tree_of


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def estimator_class(cls: Any) -> Any:
    """Give a class a constructor that stores its annotated fields, as scikit-learn expects.

    A sheet's `forbid` recognises running code by its qualified name, so the generated constructor
    is renamed after the class.
    """
    init = dataclass(kw_only=True, eq=False, repr=False)(cls).__init__
    init.__code__ = init.__code__.replace(co_qualname=init.__qualname__)
    return cls


@estimator_class
class TreeSettings(BaseEstimator):
    """The hyperparameters that trees and forests share."""

    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: float | str | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin):
    """The methods that the tree classifier and the forest classifier share."""

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the natural logarithm of `predict_proba`, which is −∞ for a share of 0."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


@estimator_class
class _DecisionTree(TreeSettings):
    random_state: Any = None

    @np.errstate(under="ignore")
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree. A row of weight 0 is absent, and one of weight 2 counts twice."""
        X, y, weights = check_training(self, X, y, sample_weight)
        y = encode_targets(self, y)
        fit_together([self], prepare(X.T, self), y, [weights])
        return self

    def _root(self, D: int, n: int, weights: np.ndarray | None) -> Root:
        n, weight = (n, n) if weights is None else (int(np.count_nonzero(weights)), weights.sum())
        limits, features, rng = self._limits(n, D, weight), np.arange(D), None
        if self.random_state is not None or limits.max_features < D:
            rng = generator(self.random_state)
            if self.random_state is not None:
                rng.shuffle(features)  # ties go to the first feature, so the seed decides them
        return Root(weights, limits, features, rng)

    def _pruned(self, tree: Tree) -> Tree:
        if self.max_leaf_nodes is not None:
            tree = keep_best_first(tree, self.max_leaf_nodes)
        return prune_cost_complexity(tree, self.ccp_alpha) if self.ccp_alpha else tree

    def _limits(self, n: int, D: int, weight: float) -> Limits:
        named: dict[Any, Any] = {None: D, "sqrt": math.isqrt(D), "log2": int(math.log2(D))}
        amount: Any = named.get(self.max_features, self.max_features)
        leaf = min(n, how_many(self.min_samples_leaf, n, math.ceil))
        return Limits(
            max_depth=min(self.max_depth or math.inf, (self.max_leaf_nodes or math.inf) - 1),
            max_features=min(D, max(1, how_many(amount, D, math.floor))),
            min_samples_split=max(2 * leaf, how_many(self.min_samples_split, n, math.ceil)),
            min_samples_leaf=leaf,
            min_leaf_weight=self.min_weight_fraction_leaf * weight,
            min_weighted_gain=self.min_impurity_decrease * weight,
        )

    def apply(self, X: ArrayLike) -> np.ndarray:
        """Return the number of the leaf that each row reaches."""
        X = check_query(self, X)
        return self.tree_.apply(X)

    def decision_path(self, X: ArrayLike) -> csr_matrix:
        """Return a sparse table of rows by nodes, with a 1 where the row visits the node."""
        X = check_query(self, X)
        return self.tree_.decision_path(X)

    def get_depth(self) -> int:
        """Return the number of splits on the longest path."""
        return tree_of(self).max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        return tree_of(self).n_leaves

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the impurity that the tree's splits remove."""
        tree = tree_of(self)
        removed = np.zeros(self.n_features_in_)
        np.add.at(removed, tree.feature[~tree.is_leaf], tree.decreases()[~tree.is_leaf])
        return removed / (removed.sum() or 1)

    def cost_complexity_pruning_path(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Bunch:
        """Return the `ccp_alphas` at which a branch is pruned, and the `impurities` after each."""
        unpruned = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        alphas, risks = weakest_links(unpruned.tree_)
        return Bunch(ccp_alphas=alphas, impurities=risks)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Show a fitted tree as a picture in a notebook."""
        if not hasattr(self, "tree_"):
            return super()._repr_mimebundle_(**kwargs)
        from lecturekit.plots.trees.diagram import tree_png

        return {"text/plain": repr(self), "image/png": tree_png(self)}

    @property
    def _repr_html_(self) -> Callable[[], str]:
        if hasattr(self, "tree_"):
            raise AttributeError("Jupyter would show scikit-learn's HTML in place of the picture.")
        return super()._repr_html_


@estimator_class
class DecisionTreeClassifier(Classifier, _DecisionTree):
    """A CART tree whose leaves predict their class shares. X may have missing values and text.

    `criterion` is "gini", or "entropy", which is also called "log_loss".

    >>> from lecturekit.datasets import iris_petals
    >>> tree = DecisionTreeClassifier(max_depth=2).fit(*iris_petals())
    >>> tree.tree_.class_counts[tree.tree_.is_leaf].tolist()
    [[50.0, 0.0, 0.0], [0.0, 49.0, 5.0], [0.0, 1.0, 45.0]]
    """

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the class shares of each row's leaf, in the order of `classes_`."""
        leaves = self.apply(X)
        return self.tree_.value[:, 0].take(leaves, axis=0)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the commonest class in each row's leaf."""
        leaves = self.apply(X)
        return self.classes_[first_largest(self.tree_.value[:, 0])].take(leaves)

    def _criterion(self, y: np.ndarray) -> Callable[[Level], Criterion]:
        return partial(Gini if self.criterion == "gini" else Entropy, y=y, K=len(self.classes_))


@estimator_class
class DecisionTreeRegressor(RegressorMixin, _DecisionTree):
    """A CART tree whose leaves predict their mean target.

    >>> from lecturekit.datasets import parabola
    >>> tree = DecisionTreeRegressor(max_depth=2).fit(*parabola())
    >>> tree.predict([[0.0], [0.4]]).round(4).tolist()
    [0.0277, 0.1537]
    """

    criterion: str = "squared_error"

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the mean target of each row's leaf."""
        leaves = self.apply(X)
        return self.tree_.value.take(leaves)

    def _criterion(self, y: np.ndarray) -> Callable[[Level], Criterion]:
        return partial(SquaredError, y=y)


def fit_together(
    trees: Sequence[Any], search: Search, y: np.ndarray, weights: Sequence[Any]
) -> None:
    """Grow the `tree_` of several estimators that differ only in their seeds and row weights."""
    roots = [tree._root(*search.shape, own) for tree, own in zip(trees, weights, strict=True)]
    grown = grow_together(search, roots, trees[0]._criterion(np.tile(y, len(trees))))
    for tree, nodes in zip(trees, grown, strict=True):
        tree.tree_ = tree._pruned(nodes)


def how_many(amount: float, total: int, rounded: Callable[[float], int]) -> int:
    """Return `amount` itself if it is an integer, and otherwise that share of `total`."""
    return int(amount) if isinstance(amount, Integral) else max(1, rounded(amount * total))


def generator(random_state: Any) -> np.random.Generator:
    """Return a generator from None, a seed, or either kind of NumPy generator."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return np.random.default_rng(random_state)
