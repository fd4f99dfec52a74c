"""Marking stretches as normal for a model that is already fitted."""

import copy
from collections.abc import Sequence
from dataclasses import replace

from ..model.log_model import LogModel
from ..model.pipeline import Pipeline
from ..model.scorers.log import LogScorer, machine_key


def excusing(model: LogModel, stretches: Sequence[tuple[str, float, float]]) -> LogModel:
    """A model that has learnt the same, and also takes these stretches as normal."""
    scorers = list(model.pipeline.scorers)
    for at, scorer in enumerate(scorers):
        if isinstance(scorer, LogScorer):
            more = ((machine_key(scorer.salt, name), start, end) for name, start, end in stretches)
            scorers[at] = replace(scorer, excused=(*scorer.excused, *more))
    changed = copy.copy(model)
    changed.pipeline = Pipeline(model.pipeline.preparation, (*scorers,), model.pipeline.verdicts)
    return changed
