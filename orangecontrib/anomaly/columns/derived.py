"""Derived columns as a saved model has them: Orange's steps, with gaps where categories were.

The gaps are filled from each table that is scored, so the steps run as they did in training. A
category that the table lacks stays a digest. `storage.derived_steps` makes the gaps.
"""

import io
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copyreg import dispatch_table
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Domain, Table, Variable
from Orange.preprocess.transformation import MappingTransform

from .digests import CONCEALED, digest, stands_for
from .parsing.canonical import canonical

# What a gap is: a category, the key of a lookup, or the name of a column such as "Vendor=Acme".
VALUE, KEY, NUMBER_KEY, NAME = "value", "key", "number key", "name"
# `canonical` drops it, so it sets a text apart from its exact spelling and from no other.
INVISIBLE = "\ufeff"
DIGEST = re.compile(r"h[0-9a-f]{16} *")


class Hidden(NamedTuple):
    """A text, by the digests of its canonical and its exact spelling, and the spaces around it."""

    loose: str
    exact: str
    before: str
    after: str


@dataclass(eq=False)
class Steps:
    """Orange's pickled steps behind a saved model's derived columns, with gaps for categories."""

    salt: str
    pickled: bytes
    texts: Sequence[Hidden]
    # The names of the columns in which to look for the texts.
    columns: Sequence[str]
    _opened: dict[tuple, list[Variable]] = field(default_factory=dict, repr=False)

    def concealed(self) -> list[Variable]:
        """The derived variables with every gap left as a digest, as a loaded model has them."""
        variables = self.variables(Domain([]))
        return [_revealing(var) if _has_gaps_in_keys(var) else var for var in variables]

    def variables(self, table: Table | Domain, to_show: bool = False) -> list[Variable]:
        """The derived variables, with the gaps filled that the table has a category for."""
        key = (*self._spellings(_texts(table, self.columns)), to_show)
        if (opened := self._opened.get(key)) is None:
            fill = self._filler(key[:-1], to_show)
            opened = _Opener(self.pickled, fill).load()
            for place, variable in enumerate(opened):
                variable.sealed = self, place
            self._opened = dict([*self._opened.items()][-3:]) | {key: opened}
        return opened

    def _spellings(self, texts: Iterable[str]) -> Iterator[str | None]:
        found = sorted({text.strip() for text in texts})
        exact = {digest(self.salt, text): text for text in found}
        loose = {digest(self.salt, canonical(text)): text for text in found}
        seen = Counter[str]()
        for text in self.texts:
            seen[text.loose] += 1
            if text.exact in exact:
                yield text.before + exact[text.exact] + text.after
            elif text.loose in loose:
                yield loose[text.loose] + INVISIBLE * seen[text.loose]
            else:
                yield None

    def _filler(self, spellings: Sequence[Any], to_show: bool) -> Callable[[tuple], Any]:
        def fill(gap: tuple) -> Any:
            kind, at, *around = gap
            text = spellings[at]
            if kind == NAME:
                start, end, stored = around
                if text is None:
                    return f"{start}(absent value {at + 1}){end}" if to_show else stored
                return start + text + end
            if text is None or (kind != VALUE and text.endswith(INVISIBLE)):
                # As `Categories` has its levels. Spaces keep the digests of ok and OK apart.
                return f"h{self.texts[at].loose}" + " " * around[0]
            return float(text) if kind == NUMBER_KEY else text

        return fill

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": {}}


@dataclass(frozen=True)
class ComputeRevealed:
    """Computes a derived column in Orange's own conversions, where digests would match no text."""

    variable: Variable

    def __call__(self, table: Table) -> np.ndarray:
        (variable,) = revealed([self.variable], table)
        return table.transform(Domain([], metas=[variable])).get_column(variable)


def _has_gaps_in_keys(variable: Variable) -> bool:
    lookups = (part for part in parts(variable) if isinstance(part, MappingTransform))
    return any(DIGEST.fullmatch(str(key)) for lookup in lookups for key in lookup.mapping)


def _revealing(variable: Variable) -> Variable:
    copy = variable.copy(compute_value=ComputeRevealed(variable))
    copy.sealed = variable.sealed
    return copy


class _Opener(pickle.Unpickler):
    """Unpickles the steps, and fills their gaps on the way."""

    def __init__(self, pickled: bytes, fill: Callable[[tuple], Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._fill = fill

    def persistent_load(self, gap: tuple) -> Any:
        return self._fill(gap)


def sealed(variable: Variable) -> tuple[Steps, int] | None:
    """For a derived column of a loaded model: its steps, and its place among their variables."""
    return getattr(variable, "sealed", None)


def revealed(
    variables: Sequence[Variable], table: Table | Domain, to_show: bool = False
) -> list[Variable]:
    """The variables, with the table's categories in their gaps. Names `to_show` have no digests."""
    seals = [sealed(variable) for variable in variables]
    opened = {steps: steps.variables(table, to_show) for steps in {s[0] for s in seals if s}}
    return [opened[s[0]][s[1]] if s else var for var, s in zip(variables, seals, strict=True)]


def is_same_name(one: str, other: str) -> bool:
    """Whether they are "Vendor=Acme" and "Vendor=(digest …)", in either order."""
    for stored, name in (one, other), (other, one):
        if (found := CONCEALED.search(stored)) and name.startswith(stored[: found.start()]):
            return stands_for(found[0], name[found.start() :])
    return False


def parts(root: Any, through_variables: bool = True) -> Iterator[Any]:
    """The objects behind derived columns. Orange has no way to ask a step for them."""
    waiting, seen = [root], set()
    while waiting:
        part = waiting.pop()
        if id(part) in seen or isinstance(part, str | int | float | type | Steps):
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, Variable):
            waiting += [part.compute_value] * through_variables
        elif isinstance(part, Domain):
            waiting += [*part.variables, *part.metas]
        elif isinstance(part, list | tuple):
            waiting += part
        elif isinstance(part, dict):
            waiting += part.values()
        elif type(part) not in dispatch_table:  # Our own models conceal what they hold.
            waiting += getattr(part, "__dict__", {}).values()


def key_text(key: Any) -> str:
    return key if isinstance(key, str) else repr(float(key))


def _texts(table: Table | Domain, columns: Sequence[str]) -> Iterator[str]:
    """Whatever may be a category: in the cells, in names, or in the table's own steps."""
    domain, wanted = getattr(table, "domain", table), set(map(canonical, columns))
    for part in parts(domain):
        if isinstance(part, MappingTransform):
            yield from map(key_text, part.mapping)
        elif isinstance(part, Variable):
            yield from (part.name[at + 1 :] for at, sign in enumerate(part.name) if sign == "=")
            if part.is_discrete and canonical(part.name) in wanted:
                yield from part.values
    for variable in (*domain.variables, *domain.metas) if isinstance(table, Table) else ():
        if canonical(variable.name) in wanted:
            for value in pd.unique(table.get_column(variable)):
                yield (text := variable.str_val(value))
                with suppress(ValueError, OverflowError):
                    number = float(value if variable.is_continuous else text)
                    yield from (repr(number), str(int(number)))
