"""Pickling Orange's steps behind derived columns, with gaps in place of categories."""

import io
import pickle
from collections import Counter
from collections.abc import Iterator
from copyreg import dispatch_table
from dataclasses import dataclass
from typing import Any

from Orange.data import Domain, Table, Variable
from Orange.data.variable import MISSING_VALUES
from Orange.preprocess.transformation import Lookup, MappingTransform
from Orange.tree import Node

from ..columns.derived import KEY, NAME, NUMBER_KEY, VALUE, Hidden, Steps, key_text, parts
from ..columns.digests import digest
from ..columns.parsing.canonical import canonical

# Their steps go by a category's place in its column, and never read its text.
BY_PLACE = ("Orange.preprocess.", "Orange.projection.")


@dataclass(frozen=True)
class _Gap:
    """Stands for a category while the steps are pickled, and is stored as a persistent id."""

    stored: tuple


class StepsPickler(pickle.Pickler):
    """Pickles the steps behind derived columns, with a gap wherever they hold a category."""

    def __init__(
        self, variables: list[Variable], class_var: Variable | None, salt: str, protocol: int
    ) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, protocol)
        self._variables, self._salt = variables, salt
        behind = [part for part in parts(variables) if isinstance(part, Variable)]
        needed = {text for variable in behind for text in _read_as_text(variable)}
        if class_var is not None and class_var.is_discrete:
            needed |= {*class_var.values, *_from_rows(class_var)}
        texts = dict.fromkeys(text for variable in behind for text in _from_rows(variable))
        hidden = [t for t in texts if t not in needed and t.strip() not in MISSING_VALUES]
        self._places = {text: at for at, text in enumerate(hidden)}
        self._texts = list(map(self._hidden, hidden))
        seen, self._repeats = Counter[str](), []
        for text in self._texts:
            self._repeats.append(seen[text.loose])
            seen[text.loose] += 1
        listing = [v for v in behind if v.is_discrete and self._places.keys() & set(v.values)]
        self._categorical = {variable.name for variable in listing}
        looked_up = {var.compute_value.variable.name for var in behind if _looks_up_cells(var)}
        columns = self._categorical | looked_up
        gaps = {var.name: self._name(var) for var in behind}
        # By a column's name: the one that is stored, if it is another.
        self.names = {name: gap.stored[-1] for name, gap in gaps.items() if isinstance(gap, _Gap)}
        self._columns = sorted(columns - self.names.keys())

    def steps(self) -> Steps | None:
        """The pickled steps; None if they hold nothing to conceal."""
        if not self._texts:
            return None
        self.dump(self._variables)
        return Steps(self._salt, self._file.getvalue(), self._texts, self._columns)

    def persistent_id(self, part: Any) -> tuple | None:
        return part.stored if isinstance(part, _Gap) else None

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, Variable):
            make, (kind, step, _, *rest), state = part.__reduce__()
            dropped = "_name", "_value_index", "sealed"
            state = {name: value for name, value in state.items() if name not in dropped}
            if part.is_discrete:
                rest[0] = tuple(self._gap(VALUE, value, value) for value in part.values)
            # Labels, such as those of the Color widget, may name categories.
            return make, (kind, step, self._name(part), *rest), state | {"attributes": {}}
        if isinstance(part, MappingTransform) and _is_from_file(part.variable):
            kind = KEY if part.variable.is_string else NUMBER_KEY
            mapping = {self._gap(kind, key_text(k), k): code for k, code in part.mapping.items()}
            return type(part), (part.variable, mapping, part.dtype, part.unknown)
        if isinstance(part, Node):
            # A tree that fills blanks names the categories of its branches.
            return object.__new__, (type(part),), vars(part) | {"description": ""}
        if isinstance(part, Table) and part.domain.metas:
            # A model that fills blanks may keep its training table.
            features = Domain(part.domain.attributes, part.domain.class_vars)
            return part.transform(features).__reduce_ex__(2)
        return NotImplemented

    def _hidden(self, text: str) -> Hidden:
        before, bare, after = text.partition(text.strip())
        return Hidden(digest(self._salt, canonical(bare)), digest(self._salt, bare), before, after)

    def _gap(self, kind: str, text: str, otherwise: Any) -> Any:
        at = self._places.get(text)
        return otherwise if at is None else _Gap((kind, at, self._repeats[at]))

    def _name(self, variable: Variable) -> str | _Gap:
        """Continuize names a column "Vendor=Acme", and later steps may add to that."""
        name = variable.name
        for sign in range(len(name)) if variable.compute_value is not None else ():
            if name[sign] == "=" and name[:sign] in self._categorical:
                start, rest = name[: sign + 1], name[sign + 1 :]
                for end in range(len(rest), 0, -1):
                    if (at := self._places.get(rest[:end])) is not None:
                        stored = f"{start}(digest {self._salt} {digest(self._salt, rest)})"
                        return _Gap((NAME, at, start, rest[end:], stored))
        return name


def _is_from_file(variable: Variable | None) -> bool:
    return variable is not None and variable.compute_value is None


def _looks_up_cells(variable: Variable) -> bool:
    """As Edit Domain does, to make a column of texts or numbers categorical."""
    step = variable.compute_value
    return isinstance(step, MappingTransform) and _is_from_file(step.variable)


def _from_rows(variable: Variable) -> Iterator[str]:
    """The categories that come from cells. Others copy these, were typed, or name ranges."""
    if variable.is_discrete and (_is_from_file(variable) or _looks_up_cells(variable)):
        yield from variable.values
    if _looks_up_cells(variable):
        yield from map(key_text, variable.compute_value.mapping)


def _read_as_text(variable: Variable) -> Iterator[str]:
    """The categories that a step such as Formula needs letter for letter, in a table or not."""
    step = variable.compute_value
    by_place = isinstance(step, Lookup) or type(step).__module__.startswith(BY_PLACE)
    if type(step) in dispatch_table or (by_place and not variable.is_string):
        return
    for part in parts(step, through_variables=False):
        if isinstance(part, Variable) and part.is_discrete:
            yield from part.values
