import pandas as pd

from orangecontrib.anomaly.columns.roles.currencies import currency_columns
from tests.tables import to_table


def test_a_column_of_currencies_is_known_by_its_values():
    columns = {"a": ["EUR", "sek ", None], "b": ["EUR"] * 3, "c": ["top", "left", "all"]}
    assert [var.name for var in currency_columns(to_table(pd.DataFrame(columns)))] == ["a"]


def test_under_their_title_currencies_may_be_spelt_out():
    columns = {"Currency": ["Euro", "Krona", "n/a"], "b": ["Euro", "Krona", "Euro"]}
    assert [var.name for var in currency_columns(to_table(pd.DataFrame(columns)))] == ["Currency"]
