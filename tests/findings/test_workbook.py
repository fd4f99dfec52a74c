import errno
import os
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable

from orangecontrib.anomaly.columns.roles.identifiers import rounding_warning
from orangecontrib.anomaly.findings import workbook
from orangecontrib.anomaly.findings.flagged import Findings
from orangecontrib.anomaly.findings.score_sources import by_column, by_model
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
    return Findings(ranking, cut, "So.", ranking.kinds(cut), amount=("load", frame.load.to_numpy()))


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


def first_row_cells(tmp_path, **columns):
    """Those of the table's first row, by the column's name."""
    table = read(tmp_path, readings().assign(**columns).to_csv(index=False))
    ranking = by_model(table, AutoDetectorLearner()(table))
    titles, *lines = saved(Findings(ranking, -np.inf, "So."), tmp_path)["Ranked rows"]
    line = next(line for line in lines if line[1].value == 1)
    return {title.value: cell for title, cell in zip(titles, line, strict=True)}


def test_identifiers_are_text_and_amounts_are_numbers(tmp_path):
    rows = np.arange(120)
    cells = first_row_cells(
        tmp_path,
        Karte=4111111111111111 + rows % 7 * 1000003,
        InvoiceNo=100 + rows,
        long=1234567890123456789 + rows,
        pieces=3 + rows % 9,
        remark=[f"<r>{row} & co</r>" for row in rows],
        **{"S#kept": [f"00{1234567890123456789 + row}" for row in range(120)]},
    )
    names = "Karte", "InvoiceNo", "long", "kept", "pieces", "remark"
    assert [cells[name].value for name in names] == [
        "4111111111111111", "100", "1.23456789012346e+18 (rounded)", "001234567890123456789", 3,
        "<r>0 & co</r>",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("written", "unit", "value", "form"),
    [
        (lambda x: f"{x:.4f}".replace(".", ","), 0.0001, 0.0006, "#,##0.0000"),
        ("{:.1f}%".format, 6.2333, 0.374, "#,##0.0%"),
        ("${:,.2f}".format, 200.25, 1201.5, '"$"#,##0.00'),
        ("{:.2f} €".format, 1.01, 6.06, '#,##0.00 "€"'),
    ],
)
def test_formats_keep_small_decimals_and_signs(tmp_path, written, unit, value, form):
    cell = first_row_cells(tmp_path, x=[written(unit * (6 + row)) for row in range(120)])["x"]
    assert (cell.value, cell.number_format) == (value, form)


def test_a_time_with_no_unit_and_a_small_total_stay_as_they_are(tmp_path):
    domain = Domain([ContinuousVariable("risk"), TimeVariable("elapsed")])
    ranking = by_column(Table.from_list(domain, [[0.0001, 7], [0.0006, 12.5]]), "risk", False)
    book = saved(Findings(ranking, 0.0003, "So.", amount=("risk", ranking.scores)), tmp_path)
    assert list(book["Ranked rows"].values)[1] == (1, 2, 0.0006, 0.0006, 12.5)
    assert "total risk is 0.0006." in dict(book["Summary"].values)["What was found"]


def test_only_rounded_identifiers_are_warned_of():
    rows = np.arange(30.0)
    frame = pd.DataFrame({"Beleg": 1.2e18 + rows, "card": 4e15 + rows, "mass": 10**rows})
    assert "in 'Beleg' as it read" in rounding_warning(to_table(frame))
    assert rounding_warning(to_table(frame.drop(columns="Beleg"))) is None


@pytest.mark.parametrize(("step", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EACCES)])
def test_a_failed_save_keeps_the_earlier_file(findings, tmp_path, monkeypatch, step, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    path = tmp_path / "book.xlsx"
    path.write_text("earlier")
    before = set(tmp_path.iterdir())
    with monkeypatch.context() as patched:
        patched.setattr(os, step, fail)
        with pytest.raises(ValueError, match=os.strerror(code)) as caught:
            workbook.save_workbook(findings, path)
    assert ("Excel" in str(caught.value)) == (code == errno.EACCES)
    assert (path.read_text(), set(tmp_path.iterdir())) == ("earlier", before)
    path.chmod(0o600)
    # Windows keeps only the read-only part of a mode.
    mode = path.stat().st_mode
    assert "Summary" in saved(findings, tmp_path)
    assert path.stat().st_mode == mode


def test_a_time_keeps_its_clock_and_shows_its_offset(tmp_path):
    cell = first_row_cells(tmp_path, when=["2025-03-03 09:00:00+1000"] * 120)["when"]
    assert (str(cell.value), cell.number_format[-8:]) == ("2025-03-03 09:00:00", '"+10:00"')
