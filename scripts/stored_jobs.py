"""For `stored_files`: a cleaned ledger, its audit, and a log, as a workflow and as models."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from AnyQt.QtTest import QTest
from Orange.data import Table

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.answers.records import NORMAL, make_answers
from support.canvas import Canvas
from support.ows import Sketch
from tests import plant

LEDGER, LOG = "ledger.csv", "log.csv"
INFLATED = 40


def ledger() -> pd.DataFrame:
    """With money of both signs, two dates, codes, and slips of every kind."""
    rng, rows = np.random.default_rng(0), np.arange(300)
    vendor, days = rows % 12, pd.Timestamp("2025-01-01") + pd.to_timedelta(rows // 2, "D")
    frame = pd.DataFrame(
        {
            "Vendor no": 70_311 + 137 * vendor,
            "Town": np.array(["Zürich", "Salzburg", "Hamburg", "Antwerp"], object)[vendor % 4],
            "Invoice": [f"INV-{5000 + 7 * row}" for row in rows],
            "Invoiced": days.strftime("%d.%m.%Y"),
            "Paid": (days + pd.to_timedelta(rng.integers(10, 30, 300), "D")).strftime("%d.%m.%Y"),
            "Size": [f"{8 + 4 * (row % 3)} oz{'.' * int(row % 5 == 0)}" for row in rows],
            "Amount": (rng.lognormal(4 + vendor / 3, 0.2) * np.where(vendor, 1, -1)).round(2),
        }
    )
    frame.loc[INFLATED, "Amount"] *= 30
    frame.loc[[1, 2], "Town"] = "Salzbrug", "Antwerp"
    return pd.concat([frame, frame[100:101]])


def write_tables(folder: Path) -> None:
    ledger().to_csv(folder / LEDGER, index=False, encoding="utf-8-sig")
    log = plant.week(zone="Europe/Berlin")
    noise = np.random.default_rng(0).normal(size=(2, len(log)))
    log["heat"] += 2 * noise[0].round(2)
    log.assign(load=(3 * noise[0] + noise[1] / 5).round(2)).to_csv(folder / LOG, index=False)


def models(folder: Path) -> list[tuple[str, Any, str, tuple[int, str]]]:
    """Each with its learner, its table, and a row with the column of its first reason."""
    table, dismissing = Table(str(folder / LEDGER)), learners.AutoDetectorLearner()
    dismissing.answers = make_answers(table, [INFLATED], ["Amount"], NORMAL)
    cleaning = learners.UnexpectedValuesLearner(use_columns={"Amount": False})
    return [
        ("money", learners.UnexpectedValuesLearner(), LEDGER, (INFLATED, "Amount")),
        ("dismissed", dismissing, LEDGER, (INFLATED, "Amount")),
        ("cleaning", cleaning, LEDGER, (1, "Town")),
        ("log", learners.LogLearner(), LOG, (plant.faulty_rows()[-1], "heat")),
    ]


def workflow() -> Sketch:
    flow = Sketch("Three jobs", "Do stored decisions still hold?", "Run the tests.", "They pass.")
    file = flow.file(LEDGER, title="Ledger")
    flow.link(file, flow.add("Unexpected Values", 1, 0))
    flow.link(file, flow.add("Audit Tests", 1, 1, limit=1000.0))
    marked = [["A", 1741136400.0 - 3600, 1741136400.0 + 41 * 1800]]
    timeline = flow.add("Incident Timeline", 1, 2, sensitivity=40, normal_stretches=marked)
    flow.link(flow.file(LOG, 2, "Log"), timeline)
    return flow


def decide(canvas: Canvas) -> None:
    """Accepts the largest group, which is stored packed, and then a single cell."""
    groups = canvas["Unexpected Values"].panel.group_list
    for place in (0, 3):
        groups.selectRow(place)
        QTest.keyClick(groups, "a")
        canvas.settle()


def results(canvas: Canvas) -> dict[str, list[list[str]]]:
    wanted = {
        ("Unexpected Values", "Changes"): ["Row", "Column", "Old value", "New value"],
        ("Audit Tests", "Findings"): ["Test"],
        ("Incident Timeline", "Incidents"): ["pump", "Kind", "Peak at"],
    }
    return {
        title: [[str(row[name]) for name in names] for row in canvas.output(title, output)]
        for (title, output), names in wanted.items()
    }
