"""Trees as arrays give what scikit-learn's own give."""

import copy

import numpy as np
import pytest
from sklearn.ensemble import IsolationForest, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from orangecontrib.anomaly.estimators import trees
from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.estimators.detectors.isolation import depth_tree
from orangecontrib.anomaly.estimators.trees import Tree, TreeMean
from orangecontrib.anomaly.estimators.unexpected.halves import HalfForest
from orangecontrib.anomaly.estimators.unexpected.rows import BUCKETS

X = np.random.default_rng(0).normal(size=(300, 4)).round(1)


def as_arrays(forest, converted):
    return TreeMean(tuple(converted(tree.tree_) for tree in forest), 4)


def test_a_regression_forest():
    forest = RandomForestRegressor(7, random_state=0).fit(X[:200], X[:200].prod(axis=1))
    np.testing.assert_allclose(as_arrays(forest, Tree.of)(X), forest.predict(X))


def test_trees_of_every_size_keep_their_own_splits():
    """Those of about one size are compiled from the same template."""
    rows = X.astype(np.float32)
    fitted = [DecisionTreeRegressor().fit(X[:n], np.arange(n)).tree_ for n in range(1, 140, 3)]
    compiled = [Tree.of(tree).compiled(4) for tree in fitted]
    for tree, copied in zip(fitted, compiled, strict=True):
        np.testing.assert_array_equal(copied.apply(rows), tree.apply(rows))


def test_a_scikit_learn_that_ignores_the_overwritten_splits_is_refused(monkeypatch):
    class Unchanging:
        """Hands out copies of its arrays."""

        def __init__(self, tree):
            self.tree = tree

        def __copy__(self):
            return self

        def __getattr__(self, name):
            return self.tree.apply if name == "apply" else copy.copy(getattr(self.tree, name))

    template = trees._template
    monkeypatch.setattr(trees, "_template", lambda *size: Unchanging(template(*size)))
    trees._check_compiling.cache_clear()
    with pytest.raises(DataError, match="version of scikit-learn"):
        as_arrays(RandomForestRegressor(1).fit(X, X[:, 0]), Tree.of)(X)


def test_an_isolation_forest():
    forest = IsolationForest(n_estimators=7, random_state=0).fit(X[:200])
    np.testing.assert_allclose(2 ** -as_arrays(forest, depth_tree)(X), -forest.score_samples(X))


def test_the_last_digits_of_a_target_do_not_choose_the_splits():
    """They differ between processors, and columns that order the rows alike tie."""
    rng = np.random.default_rng(0)
    alike, buckets = np.column_stack([X, X[:, 0] > 0, X[:, 0] > 0.5]), np.arange(300) % BUCKETS
    one, other = (
        HalfForest.grown(alike, np.sin(X[:, 0]) + rng.normal(0, 1e-14, 300), buckets, 4, 1)
        for _ in range(2)
    )
    np.testing.assert_array_equal(one.mean(alike, buckets), other.mean(alike, buckets))
