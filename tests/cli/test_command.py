import os
import pickle
import subprocess
import sys

import pandas as pd
import pytest

from orangecontrib.anomaly.cli import main
from tests.tables import assert_same_rows

WITHOUT_QT = """
import runpy, sys
sys.modules.update(dict.fromkeys(["AnyQt", "PyQt5", "PyQt6", "pyqtgraph"]))
runpy.run_module("orangecontrib.anomaly.cli", run_name="__main__")
"""


def test_it_runs_without_qt_or_a_display(score, readings):
    assert score(readings).status == 0
    arguments = ["score", "model.pkcls", "in1.csv", "-o", "bare.csv"]
    shown = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in shown}
    subprocess.run([sys.executable, "-c", WITHOUT_QT, *arguments], env=environment, check=True)
    assert_same_rows(pd.read_csv("bare.csv"), pd.read_csv("out.csv"))


@pytest.mark.parametrize("module", ["dask", "distributed", "pyarrow"])
def test_the_missing_extra_is_named(refusal, readings, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install ".[dask]"' in refusal(readings)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an Orange3-Anomaly model"),
        (b"col,umn\n1,2\n", "not an Orange3-Anomaly model"),
        (pickle.dumps({"a": 1}), "not an Orange3-Anomaly model"),
        (pickle.dumps(list(range(99)))[:40], "damaged"),
        (b"\x80\x02cabsent_add_on\nModel\n.", "absent_add_on"),
    ],
)
def test_what_is_not_our_model_is_refused(refusal, readings, content, cause):
    message = refusal(readings, model=content)
    assert "model.pkcls" in message
    assert cause in message


@pytest.mark.parametrize("option", ["--separator=ab", "--encoding=hex", "--decimal=;", "--only"])
def test_a_bad_option_is_a_usage_error(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["score", "model.pkcls", "in.csv", "-o", "out.csv", option])
    assert option.partition("=")[0] in capsys.readouterr().err


def test_a_file_that_has_moved_is_named_in_a_warning(score, readings):
    assert "warning" not in score(readings, output="same.csv").err
    result = score(
        readings, readings.assign(heat=pd.to_numeric(readings.heat, errors="coerce") / 100)
    )
    assert result.status == 0
    assert (
        "warning: in2.csv: The data has changed as a whole: heat is about 100 times" in result.err
    )
    assert result.err.count("warning") == 1
