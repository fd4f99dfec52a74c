import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.anomaly.cli import inputs, main
from orangecontrib.anomaly.estimators.contract import Estimator
from orangecontrib.anomaly.files import read_table
from orangecontrib.anomaly.learners import KNNLearner, LogLearner
from orangecontrib.anomaly.model.reasons import sentence
from tests.plant import faulty_rows, week


def written(form):
    return lambda frame: frame.assign(when=frame.when.dt.strftime(form))


SPELLINGS = {
    "plain": written("%Y-%m-%d %H:%M:%S"),
    "offset that File reads": written("%Y-%m-%d %H:%M:%S%z"),
    "offset as text": lambda frame: frame.assign(when=[at.isoformat() for at in frame.when]),
    "day first": written("%d/%m/%Y %H:%M"),
    "digits": written("%Y%m%d%H%M%S"),
    "seconds": lambda frame: frame.drop(columns="when").assign(
        timestamp=[int(at.timestamp()) for at in frame.when]
    ),
    "two columns": lambda frame: frame.assign(when=frame.when.dt.date, at=frame.when.dt.time),
    "numbered pumps": lambda frame: SPELLINGS["plain"](frame).assign(
        pump=np.where(frame.pump == "A", 17, 204)
    ),
}


def saved(tmp_path, spell=SPELLINGS["plain"], learner=LogLearner, start="2025-03-24"):
    """Summer time begins in the week of 24 March."""
    for name, day in (("old", "2025-03-17"), ("new", start)):
        frame = week(day, faults=name == "new", zone="Europe/Zurich")
        spell(frame).to_csv(tmp_path / f"{name}.csv", index=False)
    model = learner()(Table(str(tmp_path / "old.csv")))
    (tmp_path / "model.pkcls").write_bytes(pickle.dumps(model))
    return model


def score(tmp_path, *more, files=("new.csv",)):
    paths = [str(tmp_path / name) for name in ("model.pkcls", *files)]
    return main(["score", *paths, "-o", str(tmp_path / "out.csv"), *map(str, more)])


@pytest.mark.parametrize(
    ("spelling", "start"),
    [*((name, "2025-03-24") for name in SPELLINGS), ("offset that File reads", "2025-04-07")],
)
def test_a_file_is_scored_whole_as_on_the_canvas(tmp_path, monkeypatch, spelling, start):
    monkeypatch.setattr(inputs, "PARTITION_CELLS", 200)
    model = saved(tmp_path, SPELLINGS[spelling], start=start)
    # File drops the zone where the offset changes.
    read = read_table if (spelling, start) == ("offset that File reads", "2025-03-24") else Table
    table = read(str(tmp_path / "new.csv"))
    assert score(tmp_path, "--reasons", "--incidents", tmp_path / "incidents.csv") == 0
    output, rows = pd.read_csv(tmp_path / "out.csv"), faulty_rows()
    np.testing.assert_allclose(output["Outlier score"], model.score(table))
    reasons = model.explain(table)
    assert list(output["Reason"][rows]) == [sentence(reasons[row]) for row in rows]
    listed, expected = pd.read_csv(tmp_path / "incidents.csv", dtype=str), model.incidents(table)
    for name in ("Start", "Kind", "Main reason"):
        assert list(listed[name]) == [str(row[name]) for row in expected]


def test_each_file_is_a_log_of_its_own(tmp_path):
    saved(tmp_path, start="2025-04-07")
    listed = tmp_path / "incidents.parquet"
    assert score(tmp_path, "--incidents", listed, files=["old.csv", "new.csv"]) == 0
    incidents = pd.read_parquet(listed)
    assert set(incidents["File"]) == {str(tmp_path / "new.csv")}
    assert sorted(zip(incidents["Machine"], incidents["Kind"], strict=True)) == [
        ("A", "Shift"),
        ("B", "Spike"),
    ]


@pytest.mark.parametrize(("decimal", "output"), [(".", "out.csv"), (",", "out.parquet")])
def test_a_word_or_a_bad_time_costs_one_row_and_is_named(tmp_path, capsys, decimal, output):
    model = saved(tmp_path, start="2025-04-07")
    frame = pd.read_csv(tmp_path / "new.csv", dtype=str)
    frame.loc[5, "heat"], frame.loc[9, "when"] = "Bad", "2025-13-45 00:00:00"
    frame.to_csv(tmp_path / "new.csv", index=False)
    expected = model.score(Table(str(tmp_path / "new.csv")))
    frame["heat"] = frame.heat.str.replace(".", decimal, regex=False)
    frame.to_csv(tmp_path / "new.csv", index=False, sep=";")
    assert score(tmp_path, "-o", tmp_path / output, "--decimal", decimal, "--separator", ";") == 0
    path = tmp_path / output
    scores = (pd.read_csv(path, sep=";") if decimal == "." else pd.read_parquet(path))[
        "Outlier score"
    ]
    np.testing.assert_allclose(scores, expected)
    assert np.flatnonzero(scores.isna()).tolist() == [9]
    said = "".join(capsys.readouterr())
    assert "without a readable time (1); cells that are not numbers (1 in 'heat')" in said


def test_an_absent_machine_and_an_empty_file_are_named(tmp_path, capsys):
    saved(tmp_path)
    frame = pd.read_csv(tmp_path / "old.csv").assign(note="x")
    frame.query("pump == 'A'").to_csv(tmp_path / "new.csv", index=False)
    frame[:0].to_csv(tmp_path / "empty.csv", index=False)
    listed = tmp_path / "incidents.csv"
    assert score(tmp_path, "--incidents", listed, files=["new.csv", "empty.csv"]) == 0
    assert list(pd.read_csv(listed)["Kind"]) == ["Gap"]
    said = "".join(capsys.readouterr())
    assert "Not checked: no readings at all" in said and "not judged ('note')" in said
    assert "empty.csv: The file has no rows, so nothing was checked." in said


def test_refusals_write_nothing(tmp_path, monkeypatch, capsys):
    saved(tmp_path)
    assert score(tmp_path, "--incidents", tmp_path / "out.csv") == 1
    assert "two names" in capsys.readouterr().err
    with monkeypatch.context() as patched:
        patched.setattr(Estimator, "max_rows", 100)
        assert score(tmp_path, "--incidents", tmp_path / "incidents.csv") == 1
    assert "more than 100 rows" in capsys.readouterr().err
    saved(tmp_path, learner=KNNLearner)
    assert score(tmp_path, "--incidents", tmp_path / "incidents.csv") == 1
    assert "the model of a log" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"old.csv", "new.csv", "model.pkcls"}
