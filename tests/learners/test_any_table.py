"""Whatever mix of columns a table has, a model scores, explains and saves it."""

import pickle

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.model.reasons import sentence
from tests.tables import to_table

COLUMNS = {
    "number": lambda rng, n: rng.normal(size=n),
    "amount": lambda rng, n: rng.lognormal(3, 1.5, n).round(2) * (rng.random(n) > 0.05),
    "count": lambda rng, n: rng.poisson(0.3, n).astype(float),
    "constant": lambda rng, n: np.ones(n),
    "wild": lambda rng, n: rng.choice([1, 2, 3, np.inf, -1e300], n, p=[0.4, 0.3, 0.2, 0.05, 0.05]),
    "zip code": lambda rng, n: rng.choice([10115, 80331, 20095], n).astype(float),
    "word": lambda rng, n: rng.choice(list("abc"), n, p=[0.8, 0.19, 0.01]).astype(object),
    "vendor": lambda rng, n: np.array([f"v{k}" for k in rng.zipf(1.5, n)], object),
}


def random_frame(rng, names, rows):
    frame = pd.DataFrame({name: COLUMNS[name](rng, rows) for name in names})
    return frame.mask(rng.random(frame.shape) < rng.choice([0, 0, 0.1, 0.9], frame.shape[1]))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "kind",
    [learners.AutoDetectorLearner, learners.UnexpectedValuesLearner, learners.RobustOCSVMLearner],
)
@pytest.mark.usefixtures("small_forests")
def test_a_row_has_one_score_and_a_reason(kind, seed):
    rng = np.random.default_rng(seed)
    names = ["number", *rng.choice(list(COLUMNS)[1:], rng.integers(4), replace=False)][seed % 2 :]
    rows = int(rng.choice([5, 12, 40, 200]))
    frame, new = (random_frame(rng, [*names, "word"], rows) for _ in range(2))
    frame["word"] = COLUMNS["word"](rng, rows)
    table, fit = to_table(frame), kind().train(to_table(frame))
    model = pickle.loads(pickle.dumps(fit.model))
    np.testing.assert_allclose(model.score(table[::-1])[::-1], fit.scores, rtol=1e-6, atol=1e-9)
    for own in (table, to_table(new)):
        scores = model.score(own)
        assert not np.isinf(scores).any()
        np.testing.assert_array_equal(model(model.data_to_model_domain(own).X), model(own))
        for text in map(sentence, model.explain(own)):
            assert text[0].isalpha() and "nan" not in text
    assert not np.isnan(fit.scores).any()
