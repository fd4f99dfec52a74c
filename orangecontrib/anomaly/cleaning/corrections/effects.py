"""What one decision comes to in one table."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Variable

from ...answers.finder import NOWHERE
from .addresses import CellFinder, FoundCells
from .decisions import ACCEPT, ANY_CELL, KEEP, Decision, olds_of, picks_of
from .formats import NOTATIONS, Format
from .losses import dropped
from .patterns import Pattern, form_of, pattern_title, rewritten
from .sealing import unsealed_new, unsealed_pattern
from .suggestions import Suggestions, pair_title
from .values import Value, as_text, fitted_to, values_at, visible

UNKNOWN_VALUES = "Values that this table lacks"


@dataclass(frozen=True)
class NewValues:
    """Cells of one column, with the values that a decision gives them."""

    rows: np.ndarray = field(default_factory=lambda: NOWHERE)
    # The new value in each row, or None for a cell that is kept.
    news: np.ndarray = field(default_factory=lambda: np.empty(0, object))

    def __getitem__(self, marked: np.ndarray) -> "NewValues":
        return NewValues(self.rows[marked], self.news[marked])


@dataclass(frozen=True)
class Effect:
    """What one decision does in one table, and which of its cells it misses."""

    decision: Decision
    # None if the table has no such column.
    column: str | None
    # The cells that it was made on, and those that it takes as a rule.
    own: NewValues = field(default_factory=NewValues)
    ruled: NewValues = field(default_factory=NewValues)
    # The rows whose cell has another value now, and the number of cells that several rows fit.
    changed: np.ndarray = field(default_factory=lambda: NOWHERE)
    unclear: int = 0
    # What was decided, in the words of this table, since the workflow holds none.
    title: str = UNKNOWN_VALUES
    # Beyond its own cells: those from which the rule drops a letter, sign, unit or currency, those
    # that it leaves alone for that reason, and the rows that its format can read in two ways.
    lossy: NewValues = field(default_factory=NewValues)
    withheld: NewValues = field(default_factory=NewValues)
    ambiguous: np.ndarray = field(default_factory=lambda: NOWHERE)

    @property
    def is_here(self) -> bool:
        """Whether it was made on this table, as far as its rows tell."""
        return bool(len(self.own.rows) or len(self.changed))

    @property
    def is_troubled(self) -> bool:
        doubtful = self.changed, self.lossy.rows, self.withheld.rows, self.ambiguous
        return self.column is None or any(map(len, doubtful)) or bool(self.unclear or self.is_lost)

    @property
    def absent(self) -> int:
        seen = len(self.own.rows) + len(self.changed) + self.unclear
        return max(self.decision["address"]["size"] - seen, 0)

    @property
    def is_lost(self) -> bool:
        """Whether it misses cells. A rule is meant for other rows too, so it needs only one."""
        found = self.own.rows, self.ruled.rows, self.withheld.rows, self.ambiguous
        if self.decision.get("is_rule") and any(map(len, found)):
            return False
        return self.column is not None and self.absent > 0


@dataclass(frozen=True)
class CellSearch:
    """A search for a decision's cells, in one reading of its table and one of this table."""

    # The decision, with the address, olds and news of one of its readings.
    decision: Decision
    finder: CellFinder
    found: FoundCells
    # The order of day and month in the decision's column, if that is known.
    order: str | None = None

    @property
    def merit(self) -> tuple[int, int]:
        found, size = self.found, self.decision["address"]["size"]
        return min(len(found.rows), size), len(found.changed) + found.unclear


def effect_of(decision: Decision, finder: CellFinder, suggestions: Suggestions) -> Effect:
    search, picks = _best_search(decision, finder), picks_of(decision)
    if (found := search.found).column is None:
        return Effect(decision, None)
    variable = finder.table.domain[found.column]
    # Rows that only a dropped column told apart may have been given different values.
    alike = np.arange(len(picks)) if found.alike is None else found.alike
    is_split = np.isin(alike, alike[picks != picks[np.unique(alike, True)[1]][alike]])
    clear = ~is_split[found.places]
    rows = found.rows[clear]
    own = _cells(search, finder, variable, rows, picks[found.places[clear]])
    changed = np.union1d(found.changed, np.setdiff1d(rows, own.rows, assume_unique=True))
    unclear = found.unclear + int((~clear).sum())
    effect = Effect(decision, found.column, own, changed=changed, unclear=unclear)
    if decision.get("is_rule"):
        odd = suggestions.cells.get(variable.name)
        ruled = _ruled(replace(search, decision=decision, finder=finder), finder, variable, odd)
        if not len(ruled.rows) and (meant := _by_meaning(decision, finder, search)):
            ruled = _ruled(meant, finder, variable, odd)
        olds = values_at(finder.table, variable.name, slice(None))
        effect = _with_losses(_with_formats(replace(effect, ruled=ruled), olds), olds, odd)
    shown = next((c for c in (own, effect.ruled) if len(c.rows)), effect.withheld)
    return replace(effect, title=_title(decision, finder, variable, shown))


def _with_formats(effect: Effect, olds: np.ndarray) -> Effect:
    """With the other values that have a form which the rule rewrites."""
    decision, ruled = effect.decision, effect.ruled
    if "formats" not in decision or decision["reach"] != ANY_CELL:
        return effect
    texts = [text for text in pd.unique(olds) if isinstance(text, str)]
    changes: dict[str, str | None] = {}
    for stored in decision["formats"]:
        for form in set(filter(None, map(NOTATIONS[stored["notation"]].form, texts))):
            if unsealed := unsealed_pattern(stored, form, decision["salt"]):
                changes = Format(stored["notation"], form, unsealed[1]).rewrite(texts) | changes
    rows = np.setdiff1d(np.flatnonzero(pd.Series(olds).isin(changes)), ruled.rows)
    news = np.array([changes[old] for old in olds[rows]], object)
    is_clear = pd.notna(news)
    ruled = NewValues(np.r_[ruled.rows, rows[is_clear]], np.r_[ruled.news, news[is_clear]])
    return replace(effect, ruled=ruled, ambiguous=rows[~is_clear])


def _with_losses(effect: Effect, olds: np.ndarray, odd: pd.DataFrame | None) -> Effect:
    """In a later file, a rule drops something only if that was typed, or is offered anew."""
    ruled, loses = effect.ruled, cache(dropped)
    is_lossy = ~np.isin(ruled.rows, effect.own.rows)
    pairs = zip(olds[ruled.rows[is_lossy]], ruled.news[is_lossy], strict=True)
    is_lossy[is_lossy] = [bool(loses(*pair)) for pair in pairs]
    is_own_table = effect.is_here and len(olds) <= effect.decision["address"]["table_rows"]
    is_withheld = is_lossy & (effect.decision["action"] == ACCEPT and not is_own_table)
    if odd is not None:
        is_withheld &= odd["suggested"].reindex(ruled.rows).to_numpy() != ruled.news
    lossy, withheld = ruled[is_lossy & ~is_withheld], ruled[is_withheld]
    return replace(effect, ruled=ruled[~is_withheld], lossy=lossy, withheld=withheld)


def _best_search(decision: Decision, finder: CellFinder) -> CellSearch:
    """Seeks the cells as they are written and, if that misses some, by what they mean."""

    def search(stored: Decision, other: CellFinder, orders: Any) -> CellSearch:
        olds = olds_of(stored)[picks_of(stored)]
        found = other.find(stored["address"], stored["column"], olds, stored["salt"])
        return CellSearch(stored, other, found, orders.get(found.column))

    written, size = search(decision, finder, {}), decision["address"]["size"]
    if len(written.found.rows) >= size:
        return written
    then = [decision, *(decision | reading for reading in decision.get("readings", ()))]
    now = [(other, reading.orders) for reading, other in finder.readings if not reading.to_minutes]
    searches = [written, *(search(stored, finder, {}) for stored in then[1:])]
    searches += [search(stored, *way) for stored in then for way in now]
    best = max(searches, key=lambda one: one.merit)
    if best is written:
        return written
    rivals = [one for one in searches if one.merit[0] == best.merit[0]]
    if any(set(one.found.rows.tolist()) != set(best.found.rows.tolist()) for one in rivals):
        # One row fits with the day first, and another with the month first.
        return replace(best, found=FoundCells(best.found.column, unclear=best.merit[0]))
    orders = {one.order for one in rivals if one.decision is best.decision}
    return best if len(orders) == 1 else replace(best, order=None)


def _by_meaning(decision: Decision, finder: CellFinder, best: CellSearch) -> CellSearch | None:
    """The reading for a rule, which has no rows to go by. None if its dates are ambiguous."""
    then = [decision | one for one in decision.get("readings", ()) if not one["to_minutes"]]
    if "pattern" in decision or len({stored["olds"] for stored in then}) > 1:
        return None
    stored, column = next(iter(then), decision), str(best.found.column)
    now = {
        reading.orders.get(column): other
        for reading, other in finder.readings
        if not reading.to_minutes
    } or {None: finder}
    order = next(iter(now)) if len(now) == 1 else best.order
    return CellSearch(stored, now[order], best.found, order) if order in now else None


def _cells(
    search: CellSearch, finder: CellFinder, variable: Variable, rows: np.ndarray, picks: np.ndarray
) -> NewValues:
    """The cells with their new values, less those whose new value the column cannot hold."""
    decision, read = search.decision, search.finder
    if decision["action"] == KEEP:
        return NewValues(rows, np.full(len(rows), None, object))
    if "pattern" in decision:
        news = _rewritten(decision, finder, variable, rows)
    else:
        keys = read.keys(variable.name, decision["salt"], exact=True)
        changes, firsts, places = np.unique(picks, return_index=True, return_inverse=True)
        pairs = zip(changes.tolist(), keys[rows[firsts]].tolist(), strict=True)
        values = (unsealed_new(decision, change, key) for change, key in pairs)
        news = np.array([_fitted(new, finder, variable, search.order) for new in values], object)
        news = news[places]
    return NewValues(rows[pd.notna(news)], news[pd.notna(news)])


def _fitted(new: Value, finder: CellFinder, variable: Variable, order: str | None) -> Value | None:
    """The new value as its column holds it, which may now have numbers or times as text."""
    if isinstance(new, str) or variable.is_continuous or variable.name not in finder.respellings:
        return fitted_to(variable, new)
    respelling = finder.respellings[variable.name]
    return respelling.written(new, order or respelling.dates.evident_order())


def _pattern_for(decision: Decision) -> Callable[[tuple[str, ...]], Pattern | None]:
    return cache(lambda form: unsealed_pattern(decision["pattern"], form, decision["salt"]))


def _rewritten(
    decision: Decision, finder: CellFinder, variable: Variable, rows: np.ndarray
) -> np.ndarray:
    pattern_for = _pattern_for(decision)

    def corrected(old: Value) -> Value | None:
        pattern = pattern_for(form_of(text := as_text(variable, old)))
        new = None if pattern is None else rewritten(pattern, text)
        return None if new is None else fitted_to(variable, new)

    return each_distinct(corrected, values_at(finder.table, variable.name, rows))


def _ruled(
    search: CellSearch, finder: CellFinder, variable: Variable, odd: pd.DataFrame | None
) -> NewValues:
    decision, read = search.decision, search.finder
    if decision["reach"] == ANY_CELL:
        rows = np.arange(len(finder.table))
    elif odd is not None:
        rows = odd.index.to_numpy()
    else:
        return NewValues()
    if "pattern" in decision:
        news = _rewritten(decision, finder, variable, rows)
        fits = pd.notna(news)
        is_kept = decision["action"] == KEEP
        cells = NewValues(rows[fits], np.full(fits.sum(), None) if is_kept else news[fits])
    else:
        now = read.olds(variable.name, decision["salt"])[rows]
        changes = pd.DataFrame({"old": olds_of(decision)}).reset_index()
        if decision["reach"] == ANY_CELL:
            changes = changes.drop_duplicates("old", keep=False)
        pairs = pd.DataFrame({"old": now, "row": rows}).merge(changes, on="old")
        rows, picks = pairs["row"].to_numpy(), pairs["index"].to_numpy()
        cells = _cells(search, finder, variable, rows, picks)
    if odd is None or decision["reach"] == ANY_CELL or decision["action"] != ACCEPT:
        return cells
    agrees = odd["suggested"].loc[cells.rows].to_numpy() == cells.news
    return cells[agrees]


def _title(decision: Decision, finder: CellFinder, variable: Variable, cells: NewValues) -> str:
    if not len(cells.rows):
        return UNKNOWN_VALUES
    olds, news = values_at(finder.table, variable.name, cells.rows), cells.news
    if "pattern" in decision and (
        pattern := _pattern_for(decision)(form_of(as_text(variable, olds[0])))
    ):
        return pattern_title(pattern)
    first, has_one_new = pair_title(variable, olds[0], news[0]), len(set(news)) == 1
    if has_one_new and len(set(olds)) == 1:
        return first
    if "formats" in decision:
        return f"Values like {first}"
    if has_one_new and news[0] is not None:
        return f"Several values → {visible(as_text(variable, news[0]))}"
    return f"Several values, such as {first}"


def each_distinct(function: Callable[[Any], Any], values: np.ndarray) -> np.ndarray:
    places, distinct = pd.factorize(values)
    return np.array([function(value) for value in distinct], object)[places]
