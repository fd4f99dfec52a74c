"""What Self-Learning says of its steps: a line on the procedure, and F1 after each step."""

import numpy as np
from Orange.data import Table

from ...columns.added import exact_variable
from ...columns.roles.labels import RevealedShare, class_anomalies, guess_truth
from ...estimators.contract import apply_function
from ...estimators.copies import row_keys
from ...findings.outputs import steps_table
from ...training.fit import Fit
from ...training.learner import AnomalyLearner

ESTIMATED_F1, TRUE_F1, CORRECTED = "Estimated F1", "True F1", "Labels overturned"


def f1(flags: np.ndarray, chances: np.ndarray) -> float:
    """From each row's chance of being an anomaly; the truth is chances of 0 and 1.

    It is unknown where no row is flagged and not even one anomaly is expected.
    """
    total = flags.sum() + chances.sum()
    return float(2 * chances[flags].sum() / total) if total >= 1 else np.nan


def steps_with_f1(fit: Fit, learner: AnomalyLearner) -> Table:
    """F1 at each step's threshold, among the unlabeled rows that no step has an answer for."""
    estimator, training = fit.estimator, fit.training
    rows = _never_answered(fit)
    *earlier, _ = estimator.stages(training.X)
    flags = [apply_function(stage.score, training.X[rows]) > stage.threshold for stage in earlier]
    flags.append(fit.training_scores[rows] > fit.model.threshold)
    anomaly, blank = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    read_truth = class_anomalies if isinstance(learner.source(), RevealedShare) else guess_truth
    if truth := read_truth(training.table, learner.normal_value):
        anomaly, blank = (mask[training.table_rows(rows)] for mask in truth.read(training.table))
    columns = {
        CORRECTED: [step.corrected for step in estimator.steps_],
        ESTIMATED_F1: [f1(flagged, estimator.chances_[rows]) for flagged in flags],
        TRUE_F1: [f1(flagged[~blank], anomaly[~blank]) for flagged in flags],
    }
    table = steps_table(fit)
    for name, values in columns.items():
        table = table.add_column(exact_variable(name), np.array(values, float))
    return table


def _never_answered(fit: Fit) -> np.ndarray:
    """A row with the same numbers as an answered one is as good as answered."""
    rows = np.flatnonzero(~np.isnan(fit.estimator.chances_))
    X, answered = fit.training.X, fit.estimator.history_.snapshots[-1].answered
    return rows[~np.isin(row_keys(X[rows]), row_keys(X[answered]))]


def procedure_line(fit: Fit) -> str:
    seeding, *steps = fit.estimator.steps_
    pace = "in one step" if len(steps) == 1 else f"in {len(steps)} steps"
    labelled = f"seeded with {seeding.anomalies_added:,} and labelled the rest {pace}"
    if fit.estimator.procedure != "published":
        return f"Automatic: {labelled}. One last classifier scores the rows; there is no boosting."
    if np.isnan(seeding.weight):
        return f"Algorithm 1: {labelled}. The last classifier scores the rows."
    return f"Algorithm 2: {labelled}. All {len(steps) + 1} classifiers vote, weighted by error."
