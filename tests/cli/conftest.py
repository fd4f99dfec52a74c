import csv
import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.anomaly.cli import inputs, main
from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.learners import RobustOCSVMLearner


def pump_readings(rows, seed):
    """Text cells with numbers, categories, times, codes and blanks."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"A{number:05}" for number in range(rows)],
            "time": pd.Timestamp("2025-03-01") + pd.to_timedelta(rng.integers(1e7, size=rows), "s"),
            "heat": rng.normal(70, 2, rows).round(3),
            "drift": rng.normal(0, 1, rows),
            "site": rng.choice(["north", "south", "Zürich"], rows),
            "spare": rng.integers(2, size=rows),
        }
    ).astype(str)
    frame.loc[3, "heat"], frame.loc[4, "site"], frame.loc[5, "time"] = "", "?", ""
    frame.loc[6, "drift"], frame.loc[7, "heat"] = "NA", "95.5"
    return frame


@pytest.fixture(scope="session")
def training(tmp_path_factory):
    path = tmp_path_factory.mktemp("training") / "training.csv"
    pump_readings(200, seed=0).to_csv(path, index=False, encoding="utf-8-sig")
    return Table(str(path))


@pytest.fixture(scope="session")
def model(training):
    return RobustOCSVMLearner(use_columns={"time": True, "spare": True})(training)


@pytest.fixture(scope="session")
def clock_model(training):
    """Reads the hour and the weekday, where `model` takes the time as an amount."""
    return RobustOCSVMLearner(use_columns={"time": "time"})(training)


@pytest.fixture
def readings():
    return pump_readings(120, seed=1)


@pytest.fixture(autouse=True)
def small_partitions(monkeypatch, tmp_path):
    monkeypatch.setattr(inputs, "PARTITION_CELLS", 200)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def score(model, capsys):
    """Runs the command on frames, texts, bytes or paths."""

    def run(*sources, options=(), output="out.csv", model=model):
        Path("model.pkcls").write_bytes(model if isinstance(model, bytes) else pickle.dumps(model))
        paths = [_saved(source, Path(f"in{n}.csv")) for n, source in enumerate(sources, 1)]
        status = main(["score", "model.pkcls", *map(str, paths), "-o", output, *options])
        printed = capsys.readouterr()
        assert not list(Path().glob("*.partial"))
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def scored(score):
    """The output of a run that must succeed, as text cells."""

    def run(*sources, separator=",", encoding="utf-8", options=(), **others):
        options = ["--separator", separator, "--encoding", encoding, *options]
        result = score(*sources, options=options, **others)
        assert result.status == 0, result.err
        with open("out.csv", encoding=encoding, newline="") as file:
            header, *rows = csv.reader(file, delimiter=separator, strict=True)
        Path("out.csv").unlink()
        return pd.DataFrame(rows, columns=header)

    return run


@pytest.fixture
def refusal(score):
    """The message of a run that must fail and leave no output."""

    def run(*sources, output="out.csv", **others):
        result = score(*sources, output=output, **others)
        assert result.status == 1
        assert not Path(output).exists()
        assert "Traceback" not in result.err
        return result.err.splitlines()[-1]

    return run


@pytest.fixture
def same_scores(scored, model):
    """Checks the command's scores for a file against the canvas's, and returns its output."""

    def check(name, on_canvas=None, model=model, **others):
        output = scored(Path(name), model=model, **others)
        expected = model.score(Table(name) if on_canvas is None else on_canvas)
        scores = output["Outlier score"].replace("", "nan").astype(float)
        np.testing.assert_allclose(scores, expected, rtol=1e-12)
        return output

    return check


@pytest.fixture
def same_refusal(refusal, model):
    """Checks that the canvas refuses a file too, and returns the command's message."""

    def check(name, model=model):
        with pytest.raises(DataError):
            model.score(Table(name))
        return refusal(Path(name), model=model)

    return check


def _saved(source, path):
    if isinstance(source, Path):
        return source
    if isinstance(source, pd.DataFrame):
        source = source.to_csv(index=False, lineterminator="\r\n")
    path.write_bytes(source.encode() if isinstance(source, str) else source)
    return path
