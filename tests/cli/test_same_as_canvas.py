from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from Orange.data import Table
from Orange.preprocess import Continuize, Discretize, Impute, Normalize
from Orange.projection import PCA

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.model.reasons import sentence
from tests.cleaning.test_text_errors import dirty

SCORE, FLAG = "Outlier score", "Outlier"


def on_canvas(frame):
    frame.to_csv("canvas.csv", index=False, encoding="utf-8-sig")
    return Table("canvas.csv")


def assert_same(output, annotated):
    scores = output[SCORE].replace("", "nan").astype(float)
    np.testing.assert_allclose(scores, annotated.get_column(SCORE), rtol=1e-12)
    flags = output[FLAG].map({"No": 0, "Yes": 1})
    np.testing.assert_array_equal(flags, annotated.get_column(FLAG))
    assert 0 < flags.sum() < len(flags) / 2


def principal_components(table):
    return PCA(n_components=3)(table)(table)


@pytest.fixture
def readings(readings):
    readings.loc[10, "site"], readings.loc[11, "site"] = " NORTH ", "east"
    readings.loc[12, "time"], readings.loc[13, "heat"] = "2025-04-01T10:00:00+0200", " +7.1e1"
    readings.loc[14, "time":] = ""
    return readings


def test_the_model_uses_every_kind_of_column(model):
    kinds = {type(variable).__name__ for variable in model.columns}
    assert kinds == {"ContinuousVariable", "DiscreteVariable", "TimeVariable"}


@pytest.mark.parametrize(
    "learner",
    [
        learners.EtaOCSVMLearner(use_columns={"time": True}),
        learners.KNNLearner(use_columns={"id": True}),
        learners.AutoDetectorLearner(),
        learners.ConvexPULearner(known_normal=learners.KnownNormal("spare", ["1"])),
        learners.RobustOCSVMLearner(preprocessors=[Impute(), Continuize(), Normalize()]),
        learners.RobustOCSVMLearner(preprocessors=[Discretize()]),
        learners.RobustOCSVMLearner(preprocessors=[principal_components]),
    ],
    ids=["times", "text", "automatic", "pu", "normalised", "discretised", "pca"],
)
def test_scores_and_flags(scored, training, readings, learner):
    model = learner(training)
    model = model.with_threshold(np.nanquantile(model.score(training), 0.9))
    assert_same(scored(readings, model=model), model.annotate(on_canvas(readings)))


def test_derived_columns_may_come_ready_made(scored, training):
    components = principal_components(training)
    model = learners.RobustOCSVMLearner()(components)
    frame = pd.DataFrame(components.X, columns=[v.name for v in components.domain.attributes])
    assert_same(scored(frame, model=model), model.annotate(components))


def test_reasons_for_the_flagged_rows_only(scored, model, readings):
    output, table = scored(readings, options=["--reasons"]), on_canvas(readings)
    flagged = (output[FLAG] == "Yes").to_numpy()
    assert list(output["Reason"][flagged]) == list(map(sentence, model.explain(table[flagged])))
    assert output["Reason"][7].startswith("High heat")
    assert set(output["Reason"][~flagged]) == {""}


def test_a_file_from_save_data(scored, model, readings):
    readings["site"] = readings["site"].replace("Zürich", "south")
    on_canvas(readings).save("saved.csv")
    assert_same(scored(Path("saved.csv")), model.annotate(Table("saved.csv")))


@pytest.mark.parametrize("time_type", [pa.timestamp("ns"), pa.timestamp("ms", "+01:00"), pa.utf8()])
def test_typed_parquet_columns(score, model, readings, time_type):
    table = on_canvas(readings)
    seconds = pa.array(table.get_column("time"), from_pandas=True).cast(pa.int64())
    columns = {
        "time": seconds.cast(pa.timestamp("s")).cast(time_type),
        "heat": pa.array(table.get_column("heat"), from_pandas=True),
        "drift": table.get_column("drift"),
        "site": pa.array(readings["site"]).dictionary_encode(),
        "spare": pa.array(table.get_column("spare"), from_pandas=True).cast(pa.int8()),
        "parts": [[number, 2**60 + 1] for number in range(len(table))],
    }
    pq.write_table(pa.table(columns), "in.parquet", row_group_size=50)
    assert score(Path("in.parquet"), output="out.parquet").status == 0
    stored, output = pq.read_table("in.parquet"), pq.read_table("out.parquet")
    assert output.select(list(columns)).schema == stored.schema
    assert output["parts"] == stored["parts"]
    assert_same(output.to_pandas(), model.annotate(table))


@pytest.mark.parametrize("preprocessors", [[], [Normalize()], [principal_components]])
def test_an_infinite_value_is_flagged(scored, training, readings, preprocessors):
    readings.loc[20, "heat"] = "-inf"
    output = scored(readings, model=learners.KNNLearner(preprocessors=preprocessors)(training))
    assert pd.to_numeric(output[SCORE]).idxmax() == 20
    assert output[FLAG][20] == "Yes"


def test_slips_in_a_dirty_file_and_in_one_whose_numbers_are_clean(scored):
    frame = dirty()[0].assign(weight=[f"{10 + row % 37}.5" for row in range(300)])
    frame.loc[[4, 9], "weight"] = "12.5 kg", "13,5"
    model = learners.UnexpectedValuesLearner()(on_canvas(frame))
    for month in (frame, frame.drop([4, 9])):
        output, table = scored(month, model=model, options=["--reasons"]), on_canvas(month)
        np.testing.assert_allclose(output[SCORE].astype(float), model.score(table), rtol=1e-12)
        flagged = model.score(table) > model.threshold
        assert list(output["Reason"][flagged]) == list(map(sentence, model.explain(table[flagged])))
        assert output["Reason"].str.contains("Misspelt town: Salzbrug").sum() == 1
        assert output["Reason"].str.contains("form of weight").sum() == 2 * (month is frame)
