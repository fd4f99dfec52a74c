"""Suggestions on clean tables: python -m benchmark.cell_errors DATA_DIR"""

import sys

import numpy as np

from benchmark.data import opened, print_table, real_tables
from orangecontrib.anomaly.cleaning.corrections.suggestions import Suggestions
from orangecontrib.anomaly.cleaning.odd_cells import odd_cells
from orangecontrib.anomaly.learners import UnexpectedValuesLearner


def main(folder: str) -> None:
    results = {}
    for name, frame in real_tables(folder):
        fit = UnexpectedValuesLearner().train(table := opened(frame))
        flagged, errors = (
            np.flatnonzero(fit.scores > fit.model.threshold),
            fit.model.cell_errors(table),
        )
        groups = Suggestions.of(table, errors | odd_cells(fit.model, table, flagged)).groups
        results[name] = {
            "cells": frame.size,
            "listed": sum(len(group.rows) for group in groups),
            "with a suggestion": sum(len(g.rows) for g in groups if g.has_suggestions),
            "slips": sum(map(len, errors.values())),
        }
    print_table(results, mean=False)


if __name__ == "__main__":
    main(sys.argv[1])
