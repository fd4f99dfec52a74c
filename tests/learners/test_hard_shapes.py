"""Awkward shapes of data, for every learner."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.evaluation import CrossValidation

from orangecontrib.anomaly.learners import (
    CBLOFLearner,
    StandardOCSVMLearner,
    UnexpectedValuesLearner,
)
from tests.tables import (
    DETECTORS,
    FEATURES,
    LEARNERS,
    PLANTED,
    PU_LEARNERS,
    clean_fit,
    flags_of,
    make,
    readings,
    scores_of,
    to_table,
    top,
)

every_learner = pytest.mark.parametrize("kind", LEARNERS)
every_pu_learner = pytest.mark.parametrize("kind", PU_LEARNERS)
# Not for a test that calls `clean_fit`, which keeps its fit for other tests.
small_forests = pytest.mark.usefixtures("small_forests")


def fitted(kind, frame, **arguments):
    return make(kind, **arguments).train(to_table(frame))


@every_learner
def test_planted_rows_rank_first_and_are_flagged(kind):
    fit = clean_fit(kind)
    assert top(fit.scores, 6) == PLANTED
    assert (fit.scores[PLANTED] > fit.model.threshold).all()


@every_learner
def test_classes_idle_columns_and_an_empty_row_change_no_score(kind):
    """Any class is passed on, and the row with no values keeps its place and gets no score."""
    rng = np.random.default_rng(0)
    frame = readings().assign(volts=400.0, blank=np.nan, again=readings().heat)
    frame = frame.assign(amount=rng.normal(size=120), sort=rng.choice(["a", "b", None], 120))
    table = to_table(frame.reindex([*range(60), -1, *range(60, 120)]), target=["amount", "sort"])
    fit = make(kind).train(table)
    result = fit.model.annotate(table)
    for scores in (fit.scores, scores_of(result)):
        np.testing.assert_allclose(scores, np.insert(clean_fit(kind).scores, 60, np.nan))
    assert "unknown score: 1." in " ".join(fit.notes)
    np.testing.assert_array_equal(result.Y, table.Y)
    np.testing.assert_array_equal(result.ids, table.ids)
    assert flags_of(fit.model.annotate(to_table(frame[:1].assign(volts=230.0)))).all()


@every_learner
@pytest.mark.parametrize("rows", [0, 1, 2])
def test_too_few_rows(kind, rows):
    with pytest.raises(ValueError, match="At least 3 rows"):
        make(kind)(to_table(readings())[:rows])


@every_learner
def test_no_usable_column(kind):
    with pytest.raises(ValueError, match="no usable column"):
        fitted(kind, readings()[["checked"]])


@every_learner
@small_forests
def test_equal_rows_flag_nothing(kind):
    fit = fitted(kind, readings().assign(heat=1.0, load=2.0, noise=3.0))
    assert not (fit.scores > fit.model.threshold).any()
    assert "cannot tell the rows apart" in fit.cautions[0]


@every_learner
@small_forests
def test_an_offset_hides_no_planted_row(kind):
    frame = readings().assign(volts=400.0, blank=np.nan, again=readings().heat)
    # Whole numbers survive the offset exactly.
    frame[FEATURES] = (frame[FEATURES] * 1000).round() + 1.7e9
    assert top(fitted(kind, frame).scores, 6) == PLANTED


@every_learner
def test_extreme_values_rank_first(kind):
    frame = readings()
    frame.loc[1, "heat"], frame.loc[2, "load"] = np.inf, -1e300
    table = to_table(frame)
    for scores in (
        make(kind).train(table).scores,
        scores_of(clean_fit(kind).model.annotate(table)),
    ):
        assert np.isfinite(scores).all()
        assert top(scores, 2) == [1, 2]
    assert table.X[1, 0] == np.inf


@every_learner
@small_forests
def test_farther_rows_rank_no_lower(kind):
    frame = readings()[:114].copy()
    frame.loc[[1, 2], FEATURES] = [[70 + 2 * 10, 5, 0.8], [70 + 2 * 1000, 5, 0.8]]
    fit = fitted(kind, frame)
    assert fit.scores[2] >= fit.scores[1] > fit.model.threshold


@every_learner
@small_forests
def test_hundreds_of_categories_and_an_unseen_one(kind):
    rng = np.random.default_rng(0)
    frame = pd.concat([readings()] * 5, ignore_index=True)
    frame[FEATURES] *= rng.normal(1, 0.002, (600, 3))
    frame["town"] = [f"t{number}" for number in rng.integers(0, 300, 600)]
    frame["shift"] = rng.choice(["day", "night"], 600)
    fit = fitted(kind, frame)
    assert fit.training.X.shape[1] <= 25
    new = pd.concat([frame[:1]] * 2).assign(shift=["day", "weekend"])
    result = fit.model.annotate(to_table(new))
    assert scores_of(result)[1] > scores_of(result)[0]
    assert flags_of(result)[1]


@every_learner
def test_missing_columns_are_named(kind):
    with pytest.raises(ValueError, match=r"lacks columns.*'load', 'noise'"):
        clean_fit(kind).model.annotate(to_table(readings()[["heat"]]))


@every_learner
@small_forests
def test_sparse_data_stays_sparse(kind, monkeypatch):
    X = sp.random(150, 400, 0.05, "lil", random_state=0)
    X[149, :60] = 8
    checked = np.where(np.arange(150) % 3 == 0, "ok", "").astype(object)[:, None]
    features = [ContinuousVariable(f"word {number}") for number in range(400)]
    domain = Domain(features, metas=[StringVariable("checked")])
    table = Table.from_numpy(domain, X.tocsr(), metas=checked)
    dense = sp.csr_matrix.toarray

    def narrow_only(matrix, *args, **kwargs):
        assert min(matrix.shape) <= 1
        return dense(matrix, *args, **kwargs)

    monkeypatch.setattr(sp.csr_matrix, "toarray", narrow_only)
    if kind is UnexpectedValuesLearner:
        with pytest.raises(ValueError, match="no wide sparse table"):
            kind()(table)
        return
    result = make(kind)(table).annotate(table)
    assert sp.issparse(result.X)
    assert top(scores_of(result), 1) == [149]


@every_learner
@small_forests
def test_many_copies_of_a_row(kind):
    frame = readings()[:115].copy()
    frame.loc[:59, FEATURES] = [70, 5, 0.8]
    frame.loc[114, "heat"] = 130
    fit = fitted(kind, frame)
    assert np.isfinite(fit.scores).all()
    assert top(fit.scores, 1) == [114]
    assert np.ptp(fit.scores[:60]) == 0


@pytest.mark.parametrize("kind", DETECTORS)
def test_one_percent_flags_about_one_percent(kind):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3)), columns=FEATURES)
    fit = fitted(kind, frame, contamination=0.01)
    assert 3 <= (fit.scores > fit.model.threshold).sum() <= 7


def test_a_tiny_nu_flags_few():
    fit = fitted(StandardOCSVMLearner, readings()[:114], nu=1e-6, contamination="boundary")
    assert (fit.scores > fit.model.threshold).sum() <= 1


def test_weighted_cblof_also_flags_the_planted_rows():
    assert len(set(top(fitted(CBLOFLearner, readings(), weighted=True).scores, 6)) & {*PLANTED}) > 3


@every_pu_learner
@small_forests
def test_five_none_or_all_rows_known(kind):
    rows = np.arange(120)
    few = fitted(kind, readings().assign(checked=np.where(rows < 5, "ok", None)))
    assert "Only 5 rows" in " ".join(few.cautions)
    with pytest.raises(ValueError, match="no known-normal rows"):
        fitted(kind, readings().assign(checked=np.where(rows < 5, "other", None)))
    with pytest.raises(ValueError, match="unlabeled"):
        fitted(kind, readings().assign(checked="ok"))


@every_pu_learner
def test_no_anomalies(kind):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=FEATURES)
    fit = fitted(kind, frame.assign(checked=np.resize(["ok", None], 400)))
    assert fit.estimator.prior_ > 0.93
    assert (fit.scores > fit.model.threshold).mean() < 0.05
    assert "no anomalies" in " ".join(fit.cautions)


@every_pu_learner
@small_forests
def test_unrepresentative_known_rows(kind):
    frame = readings()
    frame.loc[frame.checked.notna(), "heat"] += 30
    assert "representative" in " ".join(fitted(kind, frame).cautions)


@every_learner
@pytest.mark.filterwarnings("ignore:The least populated class")
@small_forests
def test_more_folds_than_anomalies(kind):
    frame = readings()[72:117]
    table = to_table(frame.assign(truth=np.where(frame.index >= 114, "bad", "good")), "truth")
    results = CrossValidation(k=4)(table, [make(kind)], suppresses_exceptions=False)
    assert np.isfinite(results.probabilities).all()
    assert results.probabilities[0, results.actual == 0, 0].mean() > 0.5
