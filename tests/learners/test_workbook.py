from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from orangecontrib.anomaly.findings import workbook
from orangecontrib.anomaly.findings.flagged import Findings
from orangecontrib.anomaly.findings.ranking import by_column, by_model
from orangecontrib.anomaly.learners import AutoDetectorLearner
from tests.tables import PLANTED, read, readings, to_table


@pytest.fixture
def findings(tmp_path):
    frame = (
        readings()
        .rename(columns={"heat": "=heat"})
        .assign(
            when=pd.date_range("2025-03-01 08:30", periods=120, freq="D"),
            remark=[f"=SUM(A{row})" for row in range(120)],
            cost=[f"${1000 + row:,}.50" for row in range(120)],
        )
    )
    frame.loc[114, "noise"] = np.nan
    table = read(tmp_path, frame.to_csv(index=False))
    ranking = by_model(table, AutoDetectorLearner()(table))
    cut = ranking.model.threshold
    return Findings(
        ranking, cut, "So.", ranking.kinds(cut), frozenset(), ("load", frame.load.to_numpy())
    )


def saved(findings, tmp_path):
    workbook.save_workbook(findings, tmp_path / "book.xlsx")
    return load_workbook(tmp_path / "book.xlsx")


def test_values_keep_their_types_and_odd_cells_are_shaded(findings, tmp_path):
    book = saved(findings, tmp_path)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    titles, *lines = book["Ranked rows"]
    rows = [dict(zip((cell.value for cell in titles), line, strict=True)) for line in lines]
    assert [row["Rank"].value for row in rows] == [1, 2, 3, 4, 5, 6]
    by_number = {row["Row"].value - 1: row for row in rows}
    assert sorted(by_number) == PLANTED
    row = by_number[114]
    assert [row[name].value for name in ("=heat", "noise", "when", "remark", "cost")] == [
        readings().heat[114], None, datetime(2025, 6, 23, 8, 30), "=SUM(A114)", 1114.5,
    ]  # fmt: skip
    assert [name for name, cell in row.items() if cell.fill.patternType] == ["=heat"]
    kinds = list(book["Kinds"].values)[1:]
    assert sum(line[2] for line in kinds) == pytest.approx(readings().load[PLANTED].sum())
    assert "Flagged: 6 rows (5%)" in dict(book["Summary"].values)["What was found"]


@pytest.mark.parametrize("cut", [1e9, 5])
def test_a_plain_column_with_inf_or_nothing_flagged(tmp_path, cut):
    ranking = by_column(
        to_table(pd.DataFrame({"risk": [1, 9, 2], "x": [0, np.inf, 1]})), "risk", False
    )
    book = saved(Findings(ranking, cut, "So."), tmp_path)
    assert list(book["Ranked rows"].values)[1:] == [(1, 2, 9, 9, "inf")] * (cut == 5)


def test_past_the_limit_nothing_is_written(findings, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    with pytest.raises(ValueError, match="too many for a workbook"):
        saved(findings, tmp_path)
    assert not (tmp_path / "book.xlsx").exists()
