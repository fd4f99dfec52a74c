"""The work of Review."""

from dataclasses import dataclass, replace
from typing import Any

from Orange.data import Table

from ...answers.ledger import Ledger
from ...answers.records import ANOMALY, NORMAL, Answer
from ...estimators.progress import portion
from ...findings.outputs import highest_first, scored
from ...findings.ranking import Ranking
from ...learners.active import ActiveDetectorLearner
from ...learners.session import Reviewed, Session
from ...learners.upstream import upstream_of
from ..base.background import Outcome
from ..base.fitting import fit_outcome
from .desk import Desk, absent_notes, add_answers


@dataclass(frozen=True)
class Begun:
    """The work that an answer does not undo."""

    session: Session
    ranking: Ranking
    imported: list[Answer]
    # The learner or the model behind a ranking from upstream, and its name.
    start: Any
    source: str


@dataclass(frozen=True)
class Reviewing:
    begun: Begun
    fit: Reviewed
    desk: Desk

    @property
    def training(self) -> Any:
        return self.fit.training


def review(learner: ActiveDetectorLearner, table: Table, earlier: Reviewing | None) -> Outcome:
    with portion(0, 0 if earlier else 0.7):
        begun = earlier.begun if earlier else _begin(learner, table)
    learner.start = begun.start
    learner.answers, learner.sheet = [*begun.imported, *learner.answers], None
    ledger = Ledger.of(begun.session.finder, learner.answers)
    with portion(0 if earlier else 0.7, 1):
        fit = learner.taught(begun.session, ledger)
    columns = learner.matching_columns(begun.session)
    desk = Desk(begun.ranking, fit.questions, ledger, begun.imported, columns)
    outcome = fit_outcome(fit, learner, scored(fit), [])
    codes = ledger.codes
    codes[list(fit.simulated)] = list(fit.simulated.values())
    add_answers(outcome, ledger, codes)
    outcome.outputs["Confirmed"] = highest_first(
        outcome.outputs["Data"], fit.scores, fit.given == ANOMALY
    )
    outcome.summary[:] = _summary(fit, begun.source)
    outcome.notes.extend(absent_notes(ledger, fit.outside))
    return replace(outcome, result=Reviewing(begun, fit, desk))


def _begin(learner: ActiveDetectorLearner, table: Table) -> Begun:
    upstream = upstream_of(table)
    first = upstream.fit() if upstream else learner.first_fit(table)
    session = learner.session(first)
    ranking = Ranking(first.training.table, first.scores, first.model)
    start = (upstream.learner or upstream.model) if upstream else None
    source = upstream.source if upstream else "Automatic"
    return Begun(session, ranking, learner.imported(session), start, source)


def _summary(fit: Reviewed, source: str) -> list[str]:
    anomalies, normal = ((fit.given == code).sum() for code in (ANOMALY, NORMAL))
    if not (anomalies or normal or fit.outside):
        return [f"The first ranking is from {source}. It learns from your answers."]
    others = f", and {fit.outside:,} rows from outside this data" * bool(fit.outside)
    return [
        f"The ranking from {source} has learnt from {anomalies:,} anomalous and {normal:,} normal "
        f"rows{others}."
    ]
