import os
import signal
from pathlib import Path

import pandas as pd
import pytest

from orangecontrib.anomaly.cli import job, run


@pytest.fixture
def in_mid_run(monkeypatch):
    """Has an action happen each time that a partition has been written."""
    add = job.RowCounts.__add__
    return lambda action: monkeypatch.setattr(
        run.RowCounts, "__add__", lambda *counts: (action(), add(*counts))[1]
    )


def test_formulas_stay_text_and_numbers_stay_numbers(scored, readings):
    formulas = [
        "=1+1",
        "+A1",
        "-2+3",
        "@SUM(A1)",
        " =A1",
        "\t1",
        '=T("a,b")',
        "-1\n=A1",
        "＝1",
        "-$A1",
    ]
    harmless = ["-5", "-1.5e-3", "+7", "-0,5", "-.5", "-3%", "-", "a=b", "-$5.10", "-5,10 €"]
    frame = readings[: len(formulas + harmless)].assign(**{"=cmd": formulas + harmless})
    assert list(scored(frame)["'=cmd"]) == [f"'{cell}" for cell in formulas] + harmless


def test_parquet_keeps_text_as_it_is_and_stores_the_models_numbers(score, scored, readings):
    readings["=note"] = "=007"
    assert score(readings, output="out.parquet").status == 0
    output = pd.read_parquet("out.parquet")
    assert output[["id", "=note"]].equals(readings[["id", "=note"]])
    assert output["heat"].equals(pd.to_numeric(readings["heat"]))
    assert output["Outlier score"].equals(scored(readings)["Outlier score"].astype(float))


def test_inputs_of_different_types_share_a_parquet_column(score, readings):
    readings.assign(id=7, count=1).to_parquet("a.parquet", index=False)
    readings.assign(count=0.5).to_parquet("b.parquet", index=False)
    assert score(Path("a.parquet"), Path("b.parquet"), output="out.parquet").status == 0
    output = pd.read_parquet("out.parquet")
    assert list(output["id"]) == ["7"] * len(readings) + list(readings["id"])
    assert set(output["count"]) == {1, 0.5}


def test_only_outliers(scored, readings):
    expected = scored(readings).query("Outlier == 'Yes'").reset_index(drop=True)
    assert len(expected)
    assert scored(readings, options=["--only-outliers"]).equals(expected)


def test_earlier_results_are_set_aside(scored, readings):
    output = scored(readings.assign(**{"Outlier score": "9", "Outlier": "Perhaps"}))
    assert list(output.loc[0, ["Outlier score (earlier)", "Outlier (earlier)"]]) == ["9", "Perhaps"]
    assert output["Outlier score"].equals(scored(readings)["Outlier score"])


def test_progress_and_closing_count(score, readings):
    readings["note"] = "x" * 500  # Progress goes by the blocks of the file.
    readings.loc[20, "time":] = ""
    result = score(readings)
    outliers = (pd.read_csv("out.csv")["Outlier"] == "Yes").sum()
    lines = result.out.splitlines()
    assert lines.pop(2).startswith("Not checked: blank or unreadable cells in 'drift' (1)")
    counts = [line.rpartition(": ")[2] for line in lines]
    assert counts == ["120", str(outliers), "4", "1", "120"]
    assert len(result.err.splitlines()) > 2
    assert result.err.endswith("100%  120 rows\n")


def test_an_existing_file_is_kept(score, readings):
    Path("out.csv").write_text("mine")
    result = score(readings)
    assert (result.status, Path("out.csv").read_text()) == (1, "mine")
    assert "exists already" in result.err


def test_a_file_that_appears_meanwhile_is_kept(score, readings, in_mid_run):
    in_mid_run(lambda: Path("out.csv").write_text("theirs"))
    assert (score(readings).status, Path("out.csv").read_text()) == (1, "theirs")


def test_a_file_system_without_links(scored, readings, monkeypatch):
    def link(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", link)
    assert len(scored(readings)) == len(readings)


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(score, readings, in_mid_run, number, output):
    # A test run in the background starts with Ctrl+C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    in_mid_run(lambda: signal.raise_signal(number))
    assert score(readings, output=output).status == 130
    assert sorted(os.listdir()) == ["in1.csv", "model.pkcls"]


@pytest.mark.parametrize(("name", "cause"), [("out.xlsx", ".parquet"), ("a/b.csv", "no folder")])
def test_an_unusable_output_name(refusal, readings, name, cause):
    assert cause in refusal(readings, output=name)


def test_text_that_the_encoding_cannot_hold(refusal, readings):
    readings.to_parquet("in.parquet")
    assert "ascii has no 'ü'" in refusal(Path("in.parquet"), options=["--encoding", "ascii"])
