"""The decisions, and how they stand, in words."""

import numpy as np

from ...columns.formatting.wording import quoted
from .decisions import ANY_CELL, DONE, Decision
from .effects import Effect, NewValues
from .losses import dropped
from .resolution import Resolution
from .suggestions import Group, pair_title
from .values import values_at, visible

DECISION_TITLES = "Date", "Decision", "Column", "Change", "Rule", "In this table"


def cells_text(count: int) -> str:
    return f"{count:,} cell{'s' * int(count != 1)}"


def format_example(resolution: Resolution, cells: Group) -> str:
    """The longest of the values that a format rewrites, since it shows the most of it."""
    table = resolution.suggestions.table
    pairs = zip(values_at(table, cells.column, cells.rows), cells.suggested, strict=True)
    old, new = max(pairs, key=lambda pair: len(pair[0]))
    loss = f" This drops “{visible(gone)}”." if (gone := dropped(old, new)) else ""
    return f"For example, {pair_title(table.domain[cells.column], old, new)}.{loss}"


def progress_line(resolution: Resolution, changed: int) -> str:
    odd, left = sum(map(len, resolution.suggestions.cells.values())), resolution.open_counts.sum()
    if not odd:
        made = f" Changed: {cells_text(changed)}." * bool(resolution.decisions)
        return f"No cell is listed as odd. For suggestions, flag some rows under Threshold.{made}"
    if not resolution.decisions:
        return f"Odd cells: {odd:,}. Nothing changes until you accept or edit it."
    return f"Odd cells: {odd:,}, with {left:,} to decide. Changed: {cells_text(changed)}."


def cautions(resolution: Resolution) -> list[str]:
    lines, effects = [], resolution.effects
    if changed := len(resolution.changed):
        lines.append(f"Not applied to {cells_text(changed)} whose value has changed since")
    if unclear := sum(effect.unclear for effect in effects):
        lines.append(f"Not applied to {cells_text(unclear)} for which several rows fit")
    if lost := [effect for effect in effects if effect.is_lost]:
        decisions = f"{len(lost):,} decision{'s' * (len(lost) > 1)}"
        lines.append(
            f"Not applied to {cells_text(sum(effect.absent for effect in lost))} of {decisions}, "
            "whose rows are not in this data or have changed. Decide again, or press Forget"
        )
    if gone := dict.fromkeys(e.decision["column"] for e in effects if e.column is None):
        lines.append(f"Not applied to {quoted(gone)}, which the data lacks")
    lines = [f"{line}: see the Decisions tab." for line in lines]
    for place, effect in enumerate(effects):
        lines += _rule_cautions(resolution, place, effect) if effect.is_troubled else []
    return lines


def _rule_cautions(resolution: Resolution, place: int, effect: Effect) -> list[str]:
    """Of the cells that no other decision has settled."""
    column, table, lines = str(effect.column), resolution.suggestions.table, []
    settled = resolution.settled.get(column)

    def deciding(rows: np.ndarray) -> np.ndarray:
        if settled is None:
            return np.full(len(rows), -1)
        return settled["decision"].reindex(rows, fill_value=-1).to_numpy()

    def loss(cells: NewValues) -> str:
        (old,), new = values_at(table, column, cells.rows[:1]), cells.news[0]
        where = f"{cells_text(len(cells.rows))} of '{column}'"
        example = pair_title(table.domain[column], old, new)
        return f"“{visible(dropped(old, new))}” from {where}, as in {example}"

    if len((cells := effect.lossy[deciding(effect.lossy.rows) == place]).rows):
        lines.append(
            f"A rule drops {loss(cells)}. If that is a part of the value, press End the Rule in "
            "the Decisions tab."
        )
    if len((cells := effect.withheld[deciding(effect.withheld.rows) < 0]).rows):
        lines.append(
            f"A rule is not applied, since it would drop {loss(cells)}. If that is right, edit "
            "one of them and tick Likewise. If not, press End the Rule in the Decisions tab."
        )
    if len(rows := effect.ambiguous[deciding(effect.ambiguous) < 0]):
        (old,) = values_at(table, column, rows[:1])
        lines.append(
            f"A rule is not applied to {cells_text(len(rows))} of '{column}', such as "
            f"{visible(old)}, which may be written in another way than before. Edit them by hand."
        )
    return lines


def decision_lines(resolution: Resolution) -> list[list[str]]:
    """A line for each decision, with the columns of DECISION_TITLES."""
    own, ruled = [0] * len(resolution.effects), [0] * len(resolution.effects)
    for cells in resolution.settled.values():
        for (place, by_rule), count in cells.groupby(["decision", "by_rule"]).size().items():
            (ruled if by_rule else own)[place] += count
    return [
        [
            effect.decision["date"][:16],
            DONE[effect.decision["action"]],
            effect.column or effect.decision["column"],
            effect.title,
            _rule_text(effect.decision),
            _outcome(effect, own[place], ruled[place]),
        ]
        for place, effect in enumerate(resolution.effects)
    ]


def _rule_text(decision: Decision) -> str:
    if not decision.get("is_rule"):
        return ""
    if decision["reach"] != ANY_CELL:
        return "Yes, where odd again"
    return (
        f"Yes, for {'this format' if decision.keys() & {'pattern', 'formats'} else 'these values'}"
    )


def _outcome(effect: Effect, own: int, ruled: int) -> str:
    if effect.column is None:
        return "Not applied: no such column"
    is_one = effect.decision["address"]["size"] == 1
    held, unsure = len(effect.withheld.rows), len(effect.ambiguous)
    parts = [
        (own, f"Row {effect.own.rows[0] + 1:,}" if own == 1 and is_one else cells_text(own)),
        (ruled, f"{cells_text(ruled)} by the rule"),
        (later := len(effect.own.rows) - own, f"{cells_text(later)} decided again later"),
        (len(effect.changed), f"not applied to {cells_text(len(effect.changed))} changed since"),
        (effect.unclear, f"not applied to {cells_text(effect.unclear)} that several rows fit"),
        (ruled and len(effect.lossy.rows), "the rule drops a part of the value"),
        (held, f"not applied to {cells_text(held)} that would lose a part"),
        (unsure, f"not applied to {cells_text(unsure)} that can be read in two ways"),
        (effect.absent and not (ruled or held or unsure), f"{cells_text(effect.absent)} not found"),
    ]
    text = "; ".join(text for count, text in parts if count)
    return text[:1].upper() + text[1:]
