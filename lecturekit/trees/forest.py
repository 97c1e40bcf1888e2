"""Random forests: average many trees, each grown on bootstrap rows and sampled features."""

import warnings
from dataclasses import field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from lecturekit.trees.cart import (
    Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    TreeSettings,
    estimator_class,
    fit_together,
    generator,
    how_many,
)
from lecturekit.trees.checks import check_query, check_training
from lecturekit.trees.encoding import encode_targets
from lecturekit.trees.fast.grow import prepare
from lecturekit.trees.routing import Router
from lecturekit.trees.structure import first_largest

CELLS, ROWS = 2_000_000, 50_000  # limits on the total size of the trees that are grown together


def bootstrap_counts(n: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Count how often each of `n` rows comes up in `draws` draws with replacement."""
    return np.bincount(rng.integers(n, size=draws), minlength=n)


@estimator_class
class _RandomForest(TreeSettings):
    n_estimators: int = field(default=100, kw_only=False)
    max_features: float | str | None = "sqrt"
    bootstrap: bool = True
    max_samples: float | None = None
    oob_score: bool = False
    random_state: Any = None

    @np.errstate(under="ignore")
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow each tree on its own sample. A row drawn twice gets twice its weight."""
        X, y, weights = check_training(self, X, y, sample_weight)
        y, weights = encode_targets(self, y), np.ones(len(X)) if weights is None else weights
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise ValueError("oob_score and max_samples need bootstrap=True.")
        rng, n = generator(self.random_state), int(np.count_nonzero(weights))
        draws = how_many(self.max_samples or n, n, round)
        together = max(1, min(self.n_estimators, CELLS // X.size, ROWS // len(X)))
        search, left_out = prepare(X.T, self, together), []
        self.estimators_: list[Any] = []
        for done in range(0, self.n_estimators, together):
            trees, counts = [], np.zeros((min(together, self.n_estimators - done), len(X)))
            for own in counts:
                trees.append(self._new_tree(seed=int(rng.integers(2**31))))
                own[weights > 0] = bootstrap_counts(n, draws, rng) if self.bootstrap else 1
            fit_together(trees, search, y, list(weights * counts))
            self.estimators_ += trees
            left_out += list(counts == 0)
        for stale in "oob_score_", "oob_decision_function_", "oob_prediction_":
            self.__dict__.pop(stale, None)
        if self.oob_score:
            self._score_out_of_bag(X, y, weights, left_out)
        return self

    def _new_tree(self, seed: int) -> Any:
        """Create an unfitted tree with the forest's settings, classes and features."""
        learnt = "classes_", "n_features_in_", "feature_names_in_", "_features"
        shared = [*TreeSettings.__annotations__, *learnt]
        tree = self._tree_type(random_state=seed)
        vars(tree).update({name: getattr(self, name) for name in shared if hasattr(self, name)})
        return tree

    def _average(self, X: ArrayLike) -> np.ndarray:
        """Return the mean over the trees of the value in each row's leaf."""
        X = check_query(self, X)
        return Router([tree.tree_ for tree in self.estimators_]).mean_value(X)

    def _score_out_of_bag(
        self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, left_out: list[np.ndarray]
    ) -> None:
        """Predict each row with only the trees that never saw it."""
        totals = np.zeros((len(X), self.estimators_[0].tree_.value.shape[2]))
        for tree, rows in zip(self.estimators_, left_out, strict=True):
            totals[rows] += Router([tree.tree_]).mean_value(X[rows])
        voters = np.sum(left_out, axis=0)
        scored = (voters > 0) & (weights > 0)
        if not scored.any():
            raise ValueError("No row was left out of any tree's sample. Use more rows or trees.")
        if not voters.all():
            warnings.warn(
                f"{np.sum(voters == 0)} rows were in every tree's sample, so oob_score_ leaves "
                "them out. Raise n_estimators.",
                stacklevel=3,
            )
        means = totals / np.where(voters > 0, voters, np.nan)[:, None]
        if isinstance(self, Classifier):
            self.oob_decision_function_ = means
            score, answers = accuracy_score, first_largest(means)
        else:
            self.oob_prediction_ = means[:, 0]
            score, answers = r2_score, means[:, 0]
        self.oob_score_ = float(score(y[scored], answers[scored], sample_weight=weights[scored]))

    @property
    def feature_importances_(self) -> np.ndarray:
        """The trees' importances, averaged and scaled to sum to 1."""
        check_is_fitted(self)
        total = np.sum([tree.feature_importances_ for tree in self.estimators_], axis=0)
        return total / (total.sum() or 1)


@estimator_class
class RandomForestClassifier(Classifier, _RandomForest):
    """A forest that averages its trees' class shares. Each node tries √D features by default.

    >>> from lecturekit.datasets import iris_petals
    >>> forest = RandomForestClassifier(30, oob_score=True, random_state=0).fit(*iris_petals())
    >>> forest.oob_score_ > 0.9
    True
    """

    _tree_type = DecisionTreeClassifier

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the trees' mean class shares, in the order of `classes_`."""
        return self._average(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class with the largest mean share."""
        shares = self._average(X)
        return self.classes_[first_largest(shares)]


@estimator_class
class RandomForestRegressor(RegressorMixin, _RandomForest):
    """A forest that averages its trees' predictions. Each node tries every feature by default."""

    _tree_type = DecisionTreeRegressor
    criterion: str = "squared_error"
    max_features: float | str | None = 1.0

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the trees' mean prediction."""
        return self._average(X)[:, 0]
