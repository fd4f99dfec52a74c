"""Orange's steps behind a saved model's columns hold no category, and work as they did."""

import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Orange import preprocess
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.modelling import TreeLearner
from Orange.preprocess import impute
from Orange.preprocess.transformation import Lookup
from Orange.projection import PCA
from Orange.widgets.data import oweditdomain as edit
from Orange.widgets.data.owfeatureconstructor import FeatureFunc

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.answers.records import ANOMALY, make_answers
from orangecontrib.anomaly.cli import main
from orangecontrib.anomaly.columns.lookup import sources
from orangecontrib.anomaly.storage.files import read_model
from tests.tables import FEATURES, readings, to_table
from tests.test_concealing import CARDS, saved
from tests.test_stored import NEW_TREES


@cache
def frame():
    vendors = np.resize(["Acme Qzx", "Brio Qzx", "Acme Qzx", "Cato Qzx"], 120).astype(object)
    vendors[[5, 6, 7, 119]] = "BRIO QZX", None, "Rare Qzx", "Gone Qzx"
    clerks = np.resize(["Ann Qzx", "Bob Qzx", "Cyd Qzx"], 120)
    return readings().assign(vendor=vendors, clerk=clerks)


@cache
def whole():
    return raw(frame())


def raw(rows=None):
    return whole() if rows is None else to_table(rows, metas=["clerk"])


def with_column(table, name, variable):
    kept = [var for var in table.domain.attributes if var.name != name]
    metas = [var for var in table.domain.metas if var.name != name]
    return table.transform(Domain([*kept, variable], metas=metas))


def edited(table):
    new = {"Brio Qzx": "Typed", "Cato Qzx": "Acme Qzx"}
    vendor = table.domain["vendor"]
    mapping = edit.CategoriesMapping([(value, new.get(value, value)) for value in vendor.values])
    return with_column(table, "vendor", edit.apply_transform_var(vendor, [mapping]))


def as_categorical(table, name="clerk"):
    cells = edit.table_column_data(table, table.domain[name])
    return with_column(
        table, name, edit.apply_reinterpret(table.domain[name], edit.AsCategorical(), cells)
    )


def by_a_tree(table):
    vendor, heat = table.domain["vendor"], table.domain["heat"]
    known = table.transform(Domain([vendor, heat], metas=table.domain.metas))
    return with_column(table, "heat", impute.Model(TreeLearner())(known, heat))


def projected(table):
    table = preprocess.Continuize()(table)
    return PCA(n_components=3)(table)(table)


STEPS = {
    "impute": preprocess.Impute(),
    "impute by a tree": by_a_tree,
    "rename and merge": edited,
    "text as categories": lambda table: preprocess.Continuize()(as_categorical(table)),
    "continuize": preprocess.Continuize(),
    "purge or remove unused": preprocess.Remove(preprocess.Remove.RemoveUnusedValues),
    "discretize": lambda table: preprocess.Discretize()(preprocess.Impute()(table)),
    "pca": projected,
}


@cache
def later():
    """With a new vendor, another spelling, and a blank whose filling the table lacks."""
    rows = frame()[:8].copy()
    rows["vendor"] = ["New", "brio  qzx", None, "Cato Qzx", "BRIO QZX", "Rare Qzx", None, "New"]
    return raw(rows)


def reasons(model, table):
    return [[(r.column, r.value, r.word) for r in row] for row in model.explain(table)]


@pytest.mark.parametrize(
    ("step", "is_upstream"),
    [*((step, True) for step in STEPS), ("pca", False)],
)
def test_a_saved_model_holds_no_category_and_scores_alike(step, is_upstream):
    table = STEPS[step](raw()[:119]) if is_upstream else raw()[:119]
    model = learners.KNNLearner(preprocessors=None if is_upstream else [STEPS[step]])(table)
    loaded = saved(model)
    for data in raw(), table, later():
        np.testing.assert_array_equal(loaded.score(data), model.score(data))
    assert reasons(loaded, raw()[:12]) == reasons(model, raw()[:12])
    np.testing.assert_array_equal(loaded(loaded.data_to_model_domain(table).X, 1), model(table, 1))
    np.testing.assert_array_equal(
        saved(loaded.revealed_by(later())).score(table), model.score(table)
    )


def test_a_new_category_is_named_and_no_reason_shows_a_digest():
    loaded = saved(learners.KNNLearner()(preprocess.Continuize()(raw())))
    found = [reason for row in loaded.explain(later(), None) for reason in row]
    assert ("vendor", "New") in [(reason.column, reason.value) for reason in found]
    assert not [reason for reason in found if "digest" in reason.column]


def test_oranges_conversion_finds_texts_that_were_made_categories():
    model = learners.KNNLearner()(as_categorical(raw()))
    loaded = saved(model)
    np.testing.assert_array_equal(loaded(raw().transform(loaded.domain).X, 1), model(raw(), 1))


def test_a_derived_class_keeps_its_own_values_only():
    table = raw()
    groups = Lookup(table.domain["vendor"], np.arange(6.0) % 2)
    group = DiscreteVariable("group", ("bad", "good"), compute_value=groups)
    table = table.transform(Domain([table.domain[name] for name in FEATURES], group))
    model = learners.KNNLearner()(table)
    loaded = saved(model)
    assert (loaded.class_var, loaded.class_var.values) == (group, group.values)
    np.testing.assert_array_equal(loaded(table), model(table))


def test_numbers_that_were_made_categories_are_concealed():
    table = raw(frame().assign(card=np.resize(CARDS[:5], 120).astype(float)))
    model = learners.KNNLearner()(as_categorical(table, "card"))
    np.testing.assert_array_equal(saved(model).score(table[:3]), model.score(table[:3]))


@pytest.mark.parametrize("step", ["impute", "continuize"])
def test_files_with_raw_or_derived_columns_score_alike(step, tmp_path):
    table, learner = STEPS[step](raw()), learners.KNNLearner()
    learner.answers = make_answers(table, [1], FEATURES, ANOMALY)
    model = learner(table)
    paths = [tmp_path / name for name in ("model.pkcls", "in.csv", "out.csv")]
    paths[0].write_bytes(pickle.dumps(saved(model)))
    columns = {v.name: list(map(v.str_val, table.get_column(v))) for v in table.domain.attributes}
    derived = pd.DataFrame(columns).assign(**frame()[[*FEATURES, "clerk"]])
    for rows in frame(), derived:
        rows.to_csv(paths[1], index=False)
        assert main(["score", str(paths[0]), str(paths[1]), "-o", str(paths[2])]) == 0
        expected = model.score(raw(rows))
        np.testing.assert_allclose(pd.read_csv(paths[2])["Outlier score"], expected, 1e-5)
        paths[2].unlink()


def test_a_formula_still_reads_its_categories():
    table = raw()
    length = FeatureFunc("len(vendor.split()[0].strip('A'))", [("vendor", table.domain["vendor"])])
    table = with_column(table, "vendor", ContinuousVariable("length", compute_value=length))
    model = learners.KNNLearner()(table)
    loaded = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(loaded.score(later()), model.score(later()))


@pytest.mark.skipif(NEW_TREES, reason="A format-1 forest needs `orange-anomaly upgrade` here.")
def test_an_earlier_model_with_a_preprocessor_keeps_its_scores_when_saved_again():
    folder = Path(__file__).parent / "stored" / "format-1-more"
    with (folder / "preprocessor.pkcls").open("rb") as file:
        again = read_model(file)
    earlier = pickle.loads((folder / "preprocessor.pkcls").read_bytes())
    inputs = list(dict.fromkeys(var for column in earlier.columns for var in sources(column)))
    cells = [np.arange(12) % len(v.values) if v.is_discrete else np.arange(12) for v in inputs]
    table = Table.from_numpy(Domain(inputs), np.column_stack(cells))
    np.testing.assert_array_equal(again.score(table), earlier.score(table))
