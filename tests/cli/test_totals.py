import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.cli import inputs
from orangecontrib.anomaly.findings.score_sources import by_model
from orangecontrib.anomaly.learners import HBOSLearner
from tests.cli.test_same_as_canvas import SCORE, on_canvas
from tests.columns.test_totals import ALL, LAYOUTS, invoices, total


@pytest.fixture
def model():
    return HBOSLearner(use_columns={"Date": "time"})(on_canvas(ALL))


@pytest.mark.parametrize("layout", sorted(set(LAYOUTS) - {"no blank", "subtotals with no blank"}))
def test_totals_get_no_score_as_on_the_canvas(layout, scored, model, monkeypatch):
    monkeypatch.setattr(inputs, "PARTITION_CELLS", 10_000)
    frame = pd.concat(LAYOUTS[layout], ignore_index=True)
    is_total = frame.pop("is total").notna()
    scores = scored(frame, model=model)[SCORE].replace("", "nan").astype(float)
    assert scores.isna().equals(is_total)
    np.testing.assert_allclose(scores, by_model(on_canvas(frame), model).scores, rtol=1e-12)


def test_a_named_total_of_several_partitions_is_kept_and_counted(score, model):
    rows = invoices(200)
    frame = pd.concat([rows, total(rows, Date="Total")]).drop(columns="is total")
    result = score(frame, model=model)
    output = pd.read_csv("out.csv")
    assert "Totals of other rows, which get no score: 1" in result.out
    assert "no values" not in result.out
    assert list(output.Date[output[SCORE].isna()]) == ["Total"]
    assert list(output.Amount) == list(frame.Amount)
