"""When the published boosting helps: with an estimated prior, and with one that is too high."""

from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmark.data import print_table
from benchmark.pu_splits import PAPER_SETTINGS, PUBLISHED, Split, shuffled_split
from orangecontrib.anomaly.estimators.pu import BoostedPU, published
from support.uci import uci

# Both are far above the truth, on purpose.
WRONG_PRIORS = {"satellite": 0.92, "shuttle": 0.98}
# The paper's number for Satellite.
TRAINING_ROWS = 3717
# The paper's p.
ASKED_SHARE = 0.2
# What takes the place of equation 17's weights, given each classifier's error.
OTHER_WEIGHTS = {
    "equal weights": lambda errors, _: np.full(len(errors), 1 / len(errors)),
    "last classifier": lambda errors, _: np.eye(len(errors))[-1],
}


def _figures(split: Split, wrong_prior: float) -> dict[str, float]:
    def fitted(**settings: Any) -> BoostedPU:
        model = BoostedPU(questions="random", **PUBLISHED | settings)
        return model.fit(split.X, split.known, split.feedback)

    models = {
        "estimated: no answers": fitted(budget=0),
        "estimated: a fifth": fitted(asked_share=ASKED_SHARE),
        "wrong: no answers": fitted(prior=wrong_prior, budget=0),
        "wrong: 100 answers": fitted(prior=wrong_prior, budget=100),
        "wrong: a fifth": fitted(prior=wrong_prior, asked_share=ASKED_SHARE),
    }
    for name, weights in OTHER_WEIGHTS.items():
        with patch.object(published, "_weights", weights):
            models[f"wrong: a fifth, {name}"] = fitted(prior=wrong_prior, asked_share=ASKED_SHARE)
    f1 = {name: split.f1(model.predict(split.test_X) == -1) for name, model in models.items()}
    return {
        "true prior": split.prior,
        "estimated prior": models["estimated: no answers"].prior_,
        **f1,
        "gain, estimated": f1["estimated: a fifth"] - f1["estimated: no answers"],
        "gain, wrong": f1["wrong: a fifth"] - f1["wrong: no answers"],
        "gain over equal weights": f1["wrong: a fifth"] - f1["wrong: a fifth, equal weights"],
    }


def repair(folder: Path, draws: int = 10) -> None:
    """F1 on test rows as published, with the estimated prior and with a wrong one."""
    for name, wrong_prior in WRONG_PRIORS.items():
        X, normal, anomaly = uci(folder, name)
        rows, known_share = normal | anomaly, PAPER_SETTINGS[name][1]
        splits = (
            shuffled_split(X[rows], anomaly[rows], TRAINING_ROWS, known_share, seed)
            for seed in range(draws)
        )
        table = pd.DataFrame([_figures(split, wrong_prior) for split in splits])
        print(name, flush=True)
        print_table(table.agg(["mean", "std", "min", "max"]).to_dict(), mean=False)
