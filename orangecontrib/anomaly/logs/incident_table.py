"""Incidents as an Orange table."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names

from ..columns.formatting.wording import never_a_formula
from .estimators.incident import KINDS, Incident
from .log import Clock

# The attribute of a table of incidents that says what they do not cover.
NOT_CHECKED = "Not checked"


def incidents_table(
    incidents: Sequence[Incident], clock: Clock, by: Sequence[str], has_kinds: bool = True
) -> Table:
    """One row an incident, ranked in the given order. `by` names the columns of the machines.

    Without `has_kinds` there is no Kind and no Column, which merged flags do not have.
    """
    kinds, columns = {}, {}
    if has_kinds:
        kinds[DiscreteVariable("Kind", KINDS)] = [KINDS.index(one.kind) for one in incidents]
        columns["Column"] = [one.column_name for one in incidents]
    numbers = {
        ContinuousVariable("Rank", 0): range(1, len(incidents) + 1),
        clock.column("Start"): [one.start for one in incidents],
        clock.column("End"): [one.end for one in incidents],
        **kinds,
        clock.column("Peak at"): [one.peak for one in incidents],
        ContinuousVariable("Peak score", 3): np.round([one.peak_score for one in incidents], 3),
        ContinuousVariable("Flagged rows", 0): [one.flagged for one in incidents],
        ContinuousVariable("Weight", 1): np.round([one.weight for one in incidents], 1),
    }
    texts = columns | {"Main reason": [one.reason for one in incidents]}
    if by:
        name = get_unique_names([*(var.name for var in numbers), *texts], ", ".join(by))
        texts = {name: [one.machine_name for one in incidents]} | texts
    metas = [list(map(never_a_formula, column)) for column in texts.values()]
    table = Table.from_numpy(
        Domain(list(numbers), metas=list(map(StringVariable, texts))),
        np.array([*numbers.values()], float).reshape(len(numbers), len(incidents)).T,
        metas=np.array(metas, object).reshape(len(texts), len(incidents)).T,
    )
    table.name = "Incidents"
    return table
