"""The command reads a file as Import Spreadsheet does."""

from pathlib import Path

import pandas as pd
import pytest

from orangecontrib.anomaly.files import read_table
from orangecontrib.anomaly.learners import HBOSLearner, LogLearner
from tests.files.forms import FORMS, cells, payments, saved, text, workbook
from tests.plant import week


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read_table(saved(tmp_path_factory.mktemp("clean") / "clean.csv", text(payments())))


@pytest.fixture(scope="module")
def model(clean):
    return HBOSLearner(use_columns={"Date": "time", "Vendor": "category"})(clean)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gets_the_clean_files_scores(score, model, clean, name):
    result = score(saved(Path(name), FORMS[name](payments())))
    assert result.status == 0, result.err
    assert list(pd.read_csv("out.csv")["Outlier score"]) == pytest.approx(model.score(clean))


def test_questions_name_their_options(refusal, same_scores):
    days = payments().query("Date.dt.day <= 12")
    path = saved(Path("days.csv"), text(days, date_format="%m/%d/%Y %H:%M"))
    assert "--date-order" in refusal(path)
    table = read_table(path, date_order="month first")
    same_scores(path, table, options=["--date-order", "month-first"])
    path = saved(Path("two.xlsx"), workbook(a=cells(payments()), b=cells(days)))
    assert "--sheet to 'a' or 'b'" in refusal(path)
    same_scores(path, table, options=["--sheet", "b"])


def test_a_log_whose_offset_changes(same_scores):
    for name, day in (("old.csv", "2025-03-17"), ("new.csv", "2025-03-24")):
        saved(Path(name), text(week(day, faults=name == "new.csv", zone="Europe/Zurich")))
    model = LogLearner()(read_table("old.csv"))
    output = same_scores("new.csv", read_table("new.csv"), model)
    assert 0 < (output["Outlier"] == "Yes").mean() < 0.1
