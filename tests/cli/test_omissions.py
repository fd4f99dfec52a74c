"""The closing count says what was not checked."""

import numpy as np
import pandas as pd
from Orange.data import Table

from orangecontrib.anomaly.learners import KNNLearner


def claims(currency, rate):
    rng, is_foreign = np.random.default_rng(0), np.arange(200) % 4 == 0
    amounts = (rng.lognormal(4, 0.3, 200) * np.where(is_foreign, rate, 1)).round(2)
    columns = {"Amount": amounts, "Currency": np.where(is_foreign, currency, "EUR")}
    return pd.DataFrame(columns | {"Hours": rng.normal(8, 1, 200), "Km": rng.normal(80, 9, 200)})


def test_lost_columns_cells_and_currencies_are_named(score):
    trained = claims("SEK", 11).astype(str)
    trained.loc[9, "Km"] = "Bad"
    trained.to_csv("trained.csv", index=False)
    model = KNNLearner().train(Table("trained.csv")).model
    new = claims("JPY", 160)
    new.loc[[2, 190], "Hours"] = np.nan
    assert score(new, model=model).out.splitlines()[2] == (
        "Not checked: 'Km' (numbers read as text); blank or unreadable cells in 'Hours' (2); "
        "amounts whose currency is new, rare or blank in 'Amount' (50)."
    )


def test_scores_are_written_in_full_and_by_currency(scored):
    claims("SEK", 11).to_csv("trained.csv", index=False)
    table = Table("trained.csv")
    model = KNNLearner()(table)
    written = scored(claims("SEK", 11), model=model)["Outlier score"].map(float)
    np.testing.assert_allclose(written, model.score(table), rtol=1e-13)
