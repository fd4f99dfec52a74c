"""Files as analysts save them, for every learner."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.columns.roles.labels import guess_known_normal
from orangecontrib.anomaly.learners import (
    ActiveDetectorLearner,
    AutoDetectorLearner,
    RobustOCSVMLearner,
    SelfLearningPULearner,
    UnexpectedValuesLearner,
)
from tests.tables import (
    LEARNERS,
    MISREAD,
    PLANTED,
    PU_LEARNERS,
    SAME_SCORES,
    UNTIDY,
    clean_fit,
    make,
    read,
    readings,
    to_table,
    top,
)


@cache
def clean_scores(kind):
    """Apart from `clean_fit`, whose forests are whole."""
    return make(kind).train(to_table(readings())).scores


# One for each way in which learners read a table. The others share these ways.
READERS = [
    ActiveDetectorLearner,
    AutoDetectorLearner,
    RobustOCSVMLearner,
    SelfLearningPULearner,
    UnexpectedValuesLearner,
]
FILES = SAME_SCORES | {"untidy": UNTIDY}


@pytest.mark.parametrize(
    ("kind", "variant"), [*product(READERS, SAME_SCORES), *product(LEARNERS, ["untidy"])]
)
@pytest.mark.usefixtures("small_forests")
def test_same_scores_as_the_clean_file(kind, variant, tmp_path):
    table = read(tmp_path, FILES[variant])
    labels = {"known_normal": guess_known_normal(table)} if kind in PU_LEARNERS else {}
    fit = make(kind, **labels).train(table)
    if (kind, variant) == (UnexpectedValuesLearner, "timestamp"):
        # It alone reads the time.
        assert top(fit.scores, 6) == PLANTED
        return
    np.testing.assert_allclose(fit.scores, clean_scores(kind))


@pytest.mark.parametrize("kind", LEARNERS)
@pytest.mark.parametrize("cause", MISREAD)
def test_numbers_read_as_text_name_the_cause_and_remedy(kind, cause, tmp_path):
    with pytest.raises(ValueError, match=f"read as text in '.*{cause}.*Import Spreadsheet"):
        make(kind)(read(tmp_path, MISREAD[cause]))


def test_one_misread_column_warns_and_the_others_are_used(tmp_path):
    frame = readings().astype({"load": object})
    frame.loc[7, "load"] = "off"
    with pytest.warns(UserWarning, match="'load'.*'off'"):
        model = RobustOCSVMLearner()(read(tmp_path, frame.to_csv(index=False)))
    assert [var.name for var in model.domain.attributes] == ["heat", "noise"]


@pytest.mark.parametrize(
    ("values", "why"),
    [
        (np.arange(120), "looks like an ID"),
        (np.random.default_rng(0).permutation(120) * 10 + 7000, "looks like an ID"),
        ([f"AB-{number}" for number in range(120)], "looks like an ID"),
        (np.full(120, np.nan), "has no values"),
    ],
)
def test_columns_left_out_are_named(values, why):
    fit = RobustOCSVMLearner().train(to_table(readings().assign(extra=values)))
    assert f"'extra' ({why})" in fit.notes[0]
    np.testing.assert_allclose(fit.scores, clean_fit(RobustOCSVMLearner).scores)


def test_a_copy_in_other_units_is_named_and_changes_nothing():
    fit = RobustOCSVMLearner().train(to_table(readings().assign(extra=readings().heat * 1.8 + 32)))
    assert "only where they differ: 'extra'" in " ".join(fit.notes)
    np.testing.assert_allclose(fit.scores, clean_fit(RobustOCSVMLearner).scores)


def test_whole_number_measurements_are_no_id():
    counts = np.random.default_rng(0).integers(0, 100_000, 120)
    model = RobustOCSVMLearner()(to_table(readings().assign(sales=counts)))
    assert "sales" in model.domain


def test_a_guess_can_be_overridden(tmp_path):
    table = read(tmp_path, SAME_SCORES["timestamp"])
    learner = RobustOCSVMLearner(use_columns={"when": True, "noise": False})
    fit = learner.train(table)
    assert [var.name for var in fit.model.domain.attributes] == ["when", "heat", "load"]
    assert np.abs(fit.training.X).max() < 20


def test_own_columns_are_no_features_after_a_trip_through_csv(tmp_path):
    fit = clean_fit(RobustOCSVMLearner)
    frame = pd.concat([readings(), pd.Series(fit.scores, name="Outlier score")], axis=1)
    table = read(tmp_path, frame.assign(Outlier=fit.scores > 2).to_csv(index=False))
    np.testing.assert_allclose(RobustOCSVMLearner().train(table).scores, fit.scores)
