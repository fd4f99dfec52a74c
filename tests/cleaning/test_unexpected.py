"""Values that are wrong for their context, and reasons that can be recounted."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t
from sklearn.linear_model import Ridge

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.estimators.unexpected import linear
from orangecontrib.anomaly.estimators.unexpected.cells import CellModel
from orangecontrib.anomaly.estimators.unexpected.rows import Rows, buckets_of
from orangecontrib.anomaly.learners import UnexpectedValuesLearner
from tests import faults
from tests.tables import read, to_table


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def reasons(model, table, row):
    return list(map(str, model.explain(table[[row]], 4)[0]))


def figures(text):
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*", text)]


@pytest.mark.parametrize("kind", [UnexpectedValuesLearner, learners.AutoDetectorLearner])
@pytest.mark.parametrize("build", [faults.payments, faults.price_per_product, faults.noise_columns])
def test_the_planted_rows_are_flagged(kind, build, rng):
    fit = kind().train(to_table(build(rng)))
    assert (fit.scores[-4:] > fit.model.threshold).all()


def test_a_buckets_linear_fit_is_a_ridge_regression_on_the_others(rng, monkeypatch):
    monkeypatch.setattr(linear, "HALF_WEIGHT", 1e9)
    monkeypatch.setattr(linear, "_ridge", lambda *_: 0.1)
    cells = np.column_stack([rng.normal(size=2000), rng.integers(400, size=2000)])
    target, sizes = cells[:, 0] + np.sin(cells[:, 1]), np.array([0, 400])
    rows = Rows.of(cells, sizes, None, buckets_of(cells))
    fitted = linear.Linear.fitted(rows, target, np.array([0]), np.array([1]), sizes)
    design, own = np.c_[cells[:, 0], np.eye(400)[cells[:, 1].astype(int)]], rows.buckets == 3
    expected = Ridge(0.1).fit(design[~own], target[~own]).predict(design[own])
    np.testing.assert_allclose(fitted(rows)[0][own], expected, atol=2e-3)


def test_the_range_holds_about_nine_in_ten_new_values(rng):
    x = rng.normal(size=6000)
    cells = np.column_stack([x, x + t.rvs(4, size=6000, random_state=rng) * np.exp(x / 2) / 5])
    everything = np.ones(2, bool)
    model = CellModel.fitted(cells[:3000], np.zeros(2, int), np.array([False, True]), everything)
    judged = model.judge(cells[3000:])
    inside = np.abs(cells[3000:, 1] - judged.expected[:, 0]) < judged.margin[:, 0]
    for part in (x[3000:] < 0, x[3000:] > 0):
        assert 0.87 < inside[part].mean() < 0.96


def test_a_reason_for_a_number_is_true_of_the_table(rng):
    frame = faults.payments(rng)
    table = to_table(frame)
    model = UnexpectedValuesLearner(["amount"], ["vendor", "card"])(table)
    assert [variable.name for variable in model.columns] == ["card", "vendor", "amount"]
    for row in range(896, 900):
        (text,) = reasons(model, table, row)
        value, _, low, high, count, *hint = figures(text)
        peers = frame.amount[frame.vendor == frame.vendor[row]]
        assert f"for vendor = {frame.vendor[row]} it is usually" in text
        assert (value, count) == (frame.amount[row], len(peers))
        assert 0.8 <= peers.between(low, high).mean() < 1
        assert hint in ([], [100])
    assert any("100 times the expected" in reasons(model, table, row)[0] for row in range(896, 900))


def birds(rng):
    species = rng.integers(3, size=330)
    island = np.where(species == 0, rng.choice(["Biscoe", "Dream", "Torgersen"], 330), "Dream")
    frame = pd.DataFrame(
        {
            "Species": np.array(["Adelie", "Chinstrap", "Gentoo"])[species],
            "Island": np.where(species == 2, "Biscoe", island),
            "Mass": rng.normal(3700 + 1400 * (species == 2), 300).round(),
            "Bill": rng.normal(39 + 9 * (species > 0), 2).round(1),
            "year": rng.integers(2007, 2010, 330),
        }
    )
    frame.loc[329] = "Gentoo", "Torgersen", 5100, 48, 2008
    return frame


@pytest.mark.parametrize(
    "kind", [UnexpectedValuesLearner, learners.AutoDetectorLearner, learners.LOFLearner]
)
def test_a_reason_for_a_category_is_true_of_the_table(kind, rng):
    frame = birds(rng)
    table, count = to_table(frame), (frame.Species == "Gentoo").sum()
    assert reasons(kind()(table), table, 329)[0] == (
        f"Unexpected Island = Torgersen; for Species = Gentoo it is Biscoe in {count - 1} of "
        f"{count} rows"
    )


def boxes(rng):
    size = rng.uniform(10, 60, 600)
    columns = {"length": 3, "width": 2, "height": 1, "depth": 0.5, "girth": 4}
    return pd.DataFrame(
        {n: (k * size * rng.normal(1, 0.01, 600)).round(2) for n, k in columns.items()}
    )


def test_a_wrong_cell_neither_accuses_its_neighbours_nor_hides_another(rng):
    frame = boxes(rng)
    frame.loc[0, "width"] *= 1.5
    frame.loc[1, ["length", "depth"]] *= 10, 1.4
    table = to_table(frame)
    found = UnexpectedValuesLearner()(table).explain(table[:2], 5)
    assert [[reason.column for reason in row] for row in found] == [["width"], ["length", "depth"]]


def test_swapped_columns_get_a_hint(rng):
    frame = boxes(rng)
    frame.loc[0] = 60, 20, 40, 10, 80
    table = to_table(frame)
    assert re.search(
        "swapped with (width|height)", reasons(UnexpectedValuesLearner()(table), table, 0)[0]
    )


def test_small_unseen_and_wide_groups_and_blanks(rng):
    vendor = np.r_[np.repeat([0, 1], 300), 2, 2]
    amount = rng.normal(np.array([100, 200, 150])[vendor], np.array([1, 30, 1])[vendor])
    frame = pd.DataFrame({"vendor": [f"v{n}" for n in vendor], "amount": amount})
    model = UnexpectedValuesLearner(["amount"], ["vendor"], contamination=0.005)(to_table(frame))
    probes = [
        ("v0", 125),
        ("v1", 225),
        ("v2", 153),
        ("new", 180),
        (None, 180),
        ("v0", None),
        ("new", 9000),
    ]
    flagged = model(to_table(pd.DataFrame(probes, columns=list(frame))))
    assert flagged.tolist() == [1, 0, 0, 0, 0, 0, 1]


def test_a_time_gives_the_hour_and_the_weekday(rng, tmp_path):
    when = pd.date_range("2025-01-06", periods=24 * 7 * 12, freq="h")
    calls = rng.normal(np.where((when.weekday < 5) & (when.hour > 7), 100, 20), 4).round()
    calls[24 * 5 + 12] = 100
    table = read(tmp_path, pd.DataFrame({"when": when, "calls": calls}).to_csv(index=False))
    model = UnexpectedValuesLearner()(table)
    assert model.score(table).argmax() == 24 * 5 + 12
    assert "for when = Saturday" in reasons(model, table, 24 * 5 + 12)[0]


def test_copies_do_not_vouch_for_each_other(rng):
    frame = faults.price_per_product(rng)
    fit = UnexpectedValuesLearner().train(to_table(pd.concat([frame, *[frame[-1:]] * 7])))
    assert (fit.scores[-8:] > np.quantile(fit.scores[:396], 0.99)).all()


def test_a_missing_column_is_named(rng):
    with pytest.raises(ValueError, match="no column 'cost'"):
        UnexpectedValuesLearner(["cost"])(to_table(faults.payments(rng)))


def test_columns_that_determine_each_other_flag_only_the_row_that_breaks_the_rule(rng):
    first, visit = rng.choice([6, 8, 10, 12, 14], 600), rng.integers(1, 4, 600)
    frame = pd.DataFrame({"first age": first, "visit": visit, "age": first + 2 * (visit - 1)})
    table = to_table(frame)
    assert not UnexpectedValuesLearner()(table).annotate(table).get_column("Outlier").any()
    frame.loc[7, "age"] += 6
    table = to_table(frame)
    flags = UnexpectedValuesLearner()(table).annotate(table).get_column("Outlier")
    assert np.flatnonzero(flags).tolist() == [7]
