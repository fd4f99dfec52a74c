"""Trees as arrays give what scikit-learn's own give."""

import numpy as np
from sklearn.ensemble import IsolationForest, RandomForestRegressor

from orangecontrib.anomaly.estimators.detectors.isolation import depth_tree
from orangecontrib.anomaly.estimators.trees import Tree, TreeMean

X = np.random.default_rng(0).normal(size=(300, 4)).round(1)


def as_arrays(forest, converted):
    return TreeMean(tuple(converted(tree.tree_.__getstate__()) for tree in forest), 4)


def test_a_regression_forest():
    forest = RandomForestRegressor(7, random_state=0).fit(X[:200], X[:200].prod(axis=1))
    np.testing.assert_allclose(as_arrays(forest, Tree.of)(X), forest.predict(X))


def test_an_isolation_forest():
    forest = IsolationForest(n_estimators=7, random_state=0).fit(X[:200])
    np.testing.assert_allclose(2 ** -as_arrays(forest, depth_tree)(X), -forest.score_samples(X))
