"""No saved model holds a category, code or text of the rows, and it scores as it did."""

import pickle
import struct
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess.transformation import Identity

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, make_answers
from orangecontrib.anomaly.cli import main
from orangecontrib.anomaly.storage.files import read_model
from tests.tables import FEATURES, LEARNERS, make, readings, scores_of, to_table, with_truth

pytestmark = pytest.mark.usefixtures("small_forests")

CARDS = 4111_1100_0000_0017 + 7919 * np.arange(12)
PHONES = 4_712_345_678 + 1_009 * np.arange(120)
# Each planted text has these letters.
MARK = "qzx"


def planted():
    rows, rng = np.arange(120), np.random.default_rng(0)
    vendors = np.resize(["Acme Qzx", "Brio Qzx", "Cato Qzx", "Dune Qzx"], 120).astype(object)
    vendors[[5, 119]] = "BRIO QZX", "Rare Qzx"
    return with_truth(readings()).assign(
        vendor=vendors,
        copy=[f"{vendor} Ltd" for vendor in vendors],
        clerk=[f"Qzx {'abcdefgh'[at]}son" for at in rng.integers(8, size=120)],
        unit=rng.choice(["North Qzx", "South Qzx"], 120),
        card=rng.choice(CARDS, 120).astype(float),
        phone=[f"+{number}" for number in PHONES],
        note=[f"Qzx said {row}" for row in rows],
        paid=rng.choice(["True", "False"], 120),
        fee=rng.choice(["$1,234.50", "$77.25", "$912.75"], 120),
    )


@cache
def table():
    """Orange loads a column as a categorical feature, a categorical meta or text."""
    plain = to_table(planted(), "truth", metas=["clerk", "note", "phone"])
    domain, unit = plain.domain, plain.domain["unit"]
    domain["vendor"].attributes["source"] = MARK
    features = [variable for variable in domain.attributes if variable is not unit]
    return plain.transform(Domain(features, domain.class_vars, [*domain.metas, unit]))


def leaks(stored):
    texts = [MARK, "1,234.5", *map(str, [*CARDS, *PHONES])]
    lowered = stored.lower()
    found = [text for text in texts if text.encode() in lowered]
    return found + [
        n for n in (*CARDS, *PHONES) for way in "<>" if struct.pack(f"{way}d", n) in stored
    ]


def saved(model):
    stored = pickle.dumps(model)
    assert leaks(stored) == []
    again = pickle.dumps(pickle.loads(stored))
    assert leaks(again) == []
    return pickle.loads(again)


@cache
def answers():
    return [
        make_answers(table(), [row], [*FEATURES, "vendor"], verdict)[0]
        for row, verdict in ((1, ANOMALY), (118, NORMAL))
    ]


@cache
def fitted(kind):
    learner = make(kind, use_columns={"unit": "category", "clerk": "category"})
    learner.answers = deepcopy(answers())
    return learner(table())


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_saved_model_holds_no_value_and_scores_alike(kind):
    model = fitted(kind)
    loaded = saved(model)
    assert {"vendor", "clerk", "unit", "card"} <= {variable.name for variable in loaded.columns}
    np.testing.assert_array_equal(loaded.score(table()), model.score(table()))
    assert loaded.class_var.values == ("bad", "good")


def test_a_saved_model_names_categories_from_the_table_that_it_scores():
    model = fitted(learners.UnexpectedValuesLearner)
    loaded = saved(model)
    assert loaded.explain(table()) == model.explain(table())
    assert "Brio Qzx" in [reason.expected for reason in loaded.cell_errors(table())[5]]


def test_a_saved_model_works_through_oranges_conversions_and_the_command(tmp_path):
    frame = planted()[[*FEATURES, "vendor", "paid"]]
    trained = to_table(frame)
    model = learners.KNNLearner()(trained)
    loaded, later = saved(model), frame[frame.vendor != "Acme Qzx"]
    np.testing.assert_array_equal(loaded(trained.X, 1), model(trained, 1))
    data = to_table(later.assign(paid=(later.paid == "True") * 1))
    np.testing.assert_array_equal(loaded.score(data), model.score(to_table(later)))
    for converted in (data.transform(loaded.domain), loaded.data_to_model_domain(data)):
        np.testing.assert_array_equal(loaded(converted.X, 1), model(data, 1))
        np.testing.assert_array_equal(loaded(converted, 1), model(data, 1))
    applied = data.transform(loaded.annotate(trained).domain)
    np.testing.assert_array_equal(scores_of(applied), model.score(data))
    paths = [tmp_path / name for name in ("model.pkcls", "in.csv", "out.csv")]
    paths[0].write_bytes(pickle.dumps(model))
    later.to_csv(paths[1], index=False)
    assert main(["score", str(paths[0]), str(paths[1]), "-o", str(paths[2])]) == 0
    np.testing.assert_allclose(pd.read_csv(paths[2])["Outlier score"], model.score(data), 1e-5)


@pytest.mark.parametrize("as_text", [False, True])
def test_a_saved_log_model_holds_no_machine(as_text):
    times = pd.date_range("2025-03-03", periods=60, freq="h").strftime("%Y-%m-%d %H:%M")
    frame = readings()[["heat"]].assign(when=np.repeat(times, 2), pump=["A Qzx", "B Qzx"] * 60)
    log = to_table(frame, metas=["pump"] * as_text)
    model = learners.LogLearner(by="pump", normal_stretches=[("A Qzx", 0.0, 1.0)])(log)
    loaded = saved(model)
    assert b"2025-03" not in pickle.dumps(model)
    np.testing.assert_array_equal(loaded.score(log), model.score(log))


@pytest.mark.parametrize("is_derived", [False, True])
def test_a_sparse_block_holds_no_category(is_derived):
    words = [ContinuousVariable(f"word {at}") for at in range(110)]
    vendor = DiscreteVariable("vendor", ("Acme Qzx", "Brio Qzx"))
    X = (np.random.default_rng(0).random((60, 111)) < 0.1) * 1.0
    data = Table.from_numpy(Domain([*words, vendor]), sp.csr_matrix(X))
    if is_derived:
        words[0] = ContinuousVariable("first", compute_value=Identity(words[0]))
        data = Table.from_numpy(Domain([*words, vendor]), data.X)
    model = learners.KNNLearner()(data)
    np.testing.assert_allclose(saved(model).score(data), model.score(data))


def test_earlier_models_lose_their_values_when_saved_again():
    held = 0
    for path in (Path(__file__).parent / "stored").glob("*/*.pkcls"):
        if b"night" in path.read_bytes():
            held += 1
            with path.open("rb") as file:
                assert b"night" not in pickle.dumps(read_model(file)), path
    assert held


@pytest.mark.parametrize("count", [1, 4, 12])
def test_card_numbers_are_codes_under_any_name(count):
    saved(learners.KNNLearner()(to_table(readings().assign(x=np.resize(CARDS[:count], 120)))))
