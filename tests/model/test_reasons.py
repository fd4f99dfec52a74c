import re

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.model.reasons import sentence
from tests.tables import FEATURES, LEARNERS, MARKUP, PLANTED, clean_fit, make, readings, to_table


@pytest.mark.parametrize("kind", LEARNERS)
def test_the_top_reason_is_the_planted_column(kind):
    reasons = clean_fit(kind).model.explain(to_table(readings())[PLANTED])
    assert [row[0].column for row in reasons] == FEATURES * 2
    assert [row[0].word for row in reasons] == ["High"] * 3 + ["Low"] * 3


def test_the_sentence_compares_with_the_typical_range():
    frame = pd.DataFrame({"vibration": [*np.linspace(0.7, 0.9, 200), 1.4], "other": 0.0})
    table = to_table(frame)
    (reasons,) = learners.KNNLearner(contamination=0.005)(table).explain(table[200:])
    assert sentence(reasons) == "High vibration: 1.4 (typical 0.71 to 0.89)"


@pytest.mark.parametrize("kind", [learners.AutoDetectorLearner, learners.SelfLearningPULearner])
def test_an_odd_combination_names_both_columns(kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(size=(400, 4)), columns=["a", "flow", "b", "power"])
    frame["power"] = frame.flow + rng.normal(0, 0.02, 400)
    frame.loc[399] = [0.5, 0.15, 0.5, 0.85]
    table = to_table(frame.assign(checked=np.resize(["ok", None], 400)))
    (reasons,) = make(kind)(table).explain(table[399:])
    assert reasons[0].column in ("flow", "power")
    assert re.match(r"(Low flow 0.15; for power|High power 0.85; for flow) ", sentence(reasons))


def test_a_new_category_is_the_reason():
    frame = readings().assign(shift=np.resize(["Day", "Night"], 120))
    model = learners.RobustOCSVMLearner()(to_table(frame))
    (reasons,) = model.explain(to_table(frame[:1].assign(shift="Sunday")))
    assert sentence(reasons) == "New shift: Sunday (typical Day, Night)"


def test_no_reason_starts_like_a_formula():
    table = to_table(readings().rename(columns=MARKUP))
    sentences = list(map(sentence, learners.EtaOCSVMLearner()(table).explain(table)))
    assert all(text[0].isalpha() for text in sentences)
    assert sentences[115].startswith("High =1+1: ")
