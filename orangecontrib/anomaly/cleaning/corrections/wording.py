"""The decisions, and how they stand, in words."""

from ...columns.formatting.wording import quoted
from .decisions import DONE
from .effects import Effect
from .resolution import Resolution

DECISION_TITLES = "Date", "Decision", "Column", "Change", "Rule", "In this table"


def cells_text(count: int) -> str:
    return f"{count:,} cell{'s' * int(count != 1)}"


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
    return [f"{line}: see the Decisions tab." for line in lines]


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
            "Yes" if effect.decision.get("is_rule") else "",
            _outcome(effect, own[place], ruled[place]),
        ]
        for place, effect in enumerate(resolution.effects)
    ]


def _outcome(effect: Effect, own: int, ruled: int) -> str:
    if effect.column is None:
        return "Not applied: no such column"
    is_one = effect.decision["address"]["size"] == 1
    parts = [
        (own, f"Row {effect.own.rows[0] + 1:,}" if own == 1 and is_one else cells_text(own)),
        (ruled, f"{cells_text(ruled)} by the rule"),
        (later := len(effect.own.rows) - own, f"{cells_text(later)} decided again later"),
        (len(effect.changed), f"not applied to {cells_text(len(effect.changed))} changed since"),
        (effect.unclear, f"not applied to {cells_text(effect.unclear)} that several rows fit"),
        (effect.absent and not ruled, f"{cells_text(effect.absent)} not found"),
    ]
    text = "; ".join(text for count, text in parts if count)
    return text[:1].upper() + text[1:]
