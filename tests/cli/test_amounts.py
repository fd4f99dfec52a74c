from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from Orange.preprocess import Normalize

from orangecontrib.anomaly.cli import inputs
from orangecontrib.anomaly.learners import RobustOCSVMLearner
from orangecontrib.anomaly.model.reasons import sentence

SWAPPED = str.maketrans(".,", ",.")
AMOUNTS = np.random.default_rng(0).normal(1200, 900, 120).round(2)
SPELLINGS = {
    "plain": str,
    "dollars": lambda amount: f"${amount:,.2f}",
    "euros": lambda amount: f"{amount:,.2f} €".translate(SWAPPED),
    "brackets": lambda amount: f"({-amount:,.2f})" if amount < 0 else f"{amount:,.2f}",
    "per cent": lambda amount: f"{amount}%",
}


@pytest.fixture
def file_of(readings):
    # No other column is to show the decimal mark.
    readings["drift"] = np.random.default_rng(0).integers(-99, 99, len(readings))

    def write(cells, name="amounts.csv"):
        readings.assign(heat=list(cells)).to_csv(name, index=False, encoding="utf-8-sig")
        return name

    return write


@pytest.fixture
def trained_on(file_of):
    def train(cells, **options):
        return RobustOCSVMLearner(**options)(Table(file_of(cells, "training.csv")))

    return train


@pytest.mark.parametrize(
    ("trained", "arriving"),
    [("plain", name) for name in SPELLINGS]
    + [("dollars", "dollars"), ("euros", "euros"), ("euros", "plain")],
)
def test_scores_and_reasons(same_scores, file_of, trained_on, trained, arriving):
    model = trained_on(map(SPELLINGS[trained], AMOUNTS))
    cells = [*map(SPELLINGS[arriving], [99_000.5, *AMOUNTS[2:]]), ""]
    output = same_scores(file_of(cells), model=model, options=["--reasons"])
    assert output["Reason"][0] == sentence(model.explain(Table("amounts.csv")[:1])[0])
    assert list(output["heat"]) == cells


def test_amounts_behind_a_preprocessor(same_scores, file_of, trained_on):
    model = trained_on(AMOUNTS, preprocessors=[Normalize()])
    same_scores(file_of(map(SPELLINGS["dollars"], AMOUNTS)), model=model)


@pytest.mark.parametrize("size", [120, 2**20])
@pytest.mark.parametrize("row", [0, 119])
@pytest.mark.parametrize(
    ("usual", "telling"), [("1.{}", "1.234,5"), ("1,{}", "0,125"), ("1,{}", "$7"), ("1.{}", "7%")]
)
def test_one_cell_settles_the_mark_for_every_partition(
    same_scores, same_refusal, file_of, monkeypatch, size, row, usual, telling
):
    monkeypatch.setattr(inputs, "PARTITION_CELLS", size)
    cells = [usual.format(100 + number) for number in range(120)]
    cells[row] = telling
    if telling == "7%":
        assert "may be decimal or set off thousands" in same_refusal(file_of(cells))
    else:
        same_scores(file_of(cells))


def test_the_option_or_the_model_settles_an_unclear_mark(
    same_scores, same_refusal, file_of, trained_on
):
    unclear = file_of(f"1,{100 + number}" for number in range(120))
    assert "For '1,100', set --decimal to '.' (1100) or ',' (1.1)" in same_refusal(unclear)
    plain = Table(file_of(range(1100, 1220), "plain.csv"))
    same_scores(unclear, plain, options=["--decimal", "."])
    same_scores(unclear, model=trained_on(map(SPELLINGS["euros"], AMOUNTS)))


@pytest.mark.parametrize(
    ("last", "fault"), [("€70.5", "mixes the signs $ and €"), ("$70,5", "is not a number")]
)
def test_partitions_that_disagree_are_refused(same_refusal, file_of, last, fault):
    cells = ["$70.5"] + ["70"] * 118 + [last]
    assert f"row 120, column 'heat': '{last}' {fault}" in same_refusal(file_of(cells))


def test_plain_numbers_are_read_once(score, clock_model, readings, monkeypatch):
    partitions, reads = inputs.SheetInput.partitions, []

    def counted(source):
        reads.append(sizes := [])
        for rows, share in partitions(source):
            sizes.append(len(rows))
            yield rows, share

    monkeypatch.setattr(inputs.SheetInput, "partitions", counted)
    assert score(readings, model=clock_model).status == 0
    # The first partition shows how the dates are written.
    glance, whole = reads
    assert (glance, sum(whole)) == (whole[:1], len(readings)) and len(whole) > 2


def test_a_code_with_letters_is_a_new_category(same_scores, readings):
    readings["vendor code"] = [str(2000 + number % 12) for number in range(120)]
    readings.to_csv("codes.csv", index=False, encoding="utf-8-sig")
    model = RobustOCSVMLearner()(Table("codes.csv"))
    readings.loc[110, "vendor code"] = "X17"
    readings.to_csv("codes.csv", index=False, encoding="utf-8-sig")
    assert same_scores("codes.csv", model=model)["Outlier"][110] == "Yes"


def test_parquet_keeps_the_signs(score, file_of):
    cells = list(map(SPELLINGS["dollars"], AMOUNTS))
    assert score(Path(file_of(cells)), output="out.parquet").status == 0
    assert list(pd.read_parquet("out.parquet")["heat"]) == cells
