"""A placeholder among numbers counts as the blank that it stands for."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.learners import HBOSLearner, LogLearner, UnexpectedValuesLearner
from tests.logs.synthetic import cpu
from tests.tables import read

BLANK_ROWS = [0, 77]


def orders():
    random = np.random.default_rng(0)
    shops = random.integers(40, size=400)
    return pd.DataFrame(
        {
            "Beleg": np.arange(5000, 5400),
            "PLZ": random.integers(10_000, 99_999, 40)[shops],
            "Filiale": random.permutation(np.arange(101, 341, 6))[shops],
            "Stadt": np.array([f"town {number}" for number in range(40)])[shops],
            "Menge": random.poisson(6, 400),
            "Preis": random.lognormal(4, 1, 400).round(2),
        }
    )


def with_cells(frame, columns, text, folder):
    frame = frame.astype(str)
    frame.loc[BLANK_ROWS, columns] = text
    return read(folder, frame.to_csv(index=False))


@pytest.mark.parametrize("placeholder", ["n/a", "NULL", "#N/A"])
def test_quantities_get_the_scores_of_the_clean_file(placeholder, tmp_path):
    clean, written = (
        with_cells(orders(), ["Menge", "Preis"], t, tmp_path) for t in ("", placeholder)
    )
    model = HBOSLearner()(clean)
    assert model.score(written) == pytest.approx(model.score(clean))
    assert HBOSLearner()(written).score(written) == pytest.approx(model.score(clean))


@pytest.mark.parametrize(
    ("column", "role"), [("Beleg", None), ("PLZ", "category"), ("Filiale", "category")]
)
def test_ids_and_codes_do_not_become_quantities(column, role, tmp_path):
    for text in ("", "n/a"):
        table = with_cells(orders(), column, text, tmp_path)
        used = {use.name: use.role for use in HBOSLearner()(table).uses(table) if use.used}
        assert used.get(column) == role


def test_leading_zeros_are_no_quantity(tmp_path):
    frame = orders().assign(Menge=lambda frame: frame.Menge.map("{:03}".format))
    table = with_cells(frame, "Menge", "n/a", tmp_path)
    assert {use.name: use.role for use in HBOSLearner()(table).uses(table)}["Menge"] == "category"


def test_a_log_keeps_its_readings_and_its_meter(tmp_path):
    rises = np.random.default_rng(0).poisson(50, 144 * 4)
    rises[400] = 400
    frame = cpu(4).assign(water=rises.cumsum())
    frame.loc[200, "CPU"] = 90
    found = []
    for text in ("", "NULL"):
        table = with_cells(frame, ["CPU", "water"], text, tmp_path)
        found.append(LogLearner()(table).incidents(table))
    assert sorted(found[1].get_column("Column")) == ["CPU", "water"]
    assert list(found[1].get_column("Main reason")) == list(found[0].get_column("Main reason"))


def test_unexpected_values_still_offers_to_empty_the_cell(tmp_path):
    table = with_cells(orders(), "Preis", "n/a", tmp_path)
    for reason, *_ in UnexpectedValuesLearner()(table).explain(table[BLANK_ROWS]):
        assert (reason.column, reason.value, reason.expected) == ("Preis", "n/a", "")
