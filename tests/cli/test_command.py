import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from orangecontrib.anomaly.cli import main
from tests.tables import assert_same_rows

WITHOUT_QT_OR_DASK = """
import runpy, sys
sys.modules.update(dict.fromkeys(["AnyQt", "PyQt5", "PyQt6", "pyqtgraph"]))
sys.modules.update(dask=None, distributed=None)
runpy.run_module("orangecontrib.anomaly.cli", run_name="__main__")
"""


def test_it_runs_without_qt_dask_or_a_display(score, readings):
    assert score(readings).status == 0
    arguments = ["score", "model.pkcls", "in1.csv", "-o", "bare.csv"]
    shown = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in shown}
    subprocess.run(
        [sys.executable, "-c", WITHOUT_QT_OR_DASK, *arguments], env=environment, check=True
    )
    assert_same_rows(pd.read_csv("bare.csv"), pd.read_csv("out.csv"))


@pytest.mark.parametrize("module", ["dask", "distributed", "pyarrow"])
def test_the_extra_for_a_cluster_is_named(refusal, readings, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install ".[dask]"' in refusal(readings, options=["--scheduler", "inproc://none"])


def test_the_extra_for_this_machine_is_named(refusal, readings, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install ".[command]"' in refusal(readings)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_cannot_print_a_name(score, readings, monkeypatch, encoding):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding, write_through=True) for _ in range(2))
    readings.assign(heat="0.7").to_csv("東.csv", index=False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "stderr", err)
        statuses = [score(Path("東.csv"), output="ř.csv").status for _ in range(2)]
    assert statuses == [0, 1]
    assert rb"written to \u0159.csv: 120" in out.buffer.getvalue()
    assert rb"warning: \u6771.csv" in err.buffer.getvalue()
    assert rb"error: \u0159.csv exists" in err.buffer.getvalue()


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
