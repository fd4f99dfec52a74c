"""What is saved in place of the parts that hold the categories, codes or texts of rows."""

from dataclasses import replace
from typing import Any

from Orange.data import DiscreteVariable, StringVariable, Variable

from ..cleaning.vocabulary import Vocabulary
from ..columns.derived import sealed
from ..columns.digests import new_salt
from ..columns.encoding.categories import Categories, ComputeCodes
from ..columns.encoding.safeguards import Origin
from ..columns.encoding.sparse import SparseBlock

# The tags and arguments whose variables are saved with their values. A model predicts those of the
# class, and `concealed` has replaced those of a sparse block.
LISTING_VALUES = {("model", "class_var"), ("log model", "class_var"), ("sparse block", "variables")}


def concealed(part: Any, steps_salt: str) -> Any:
    """Columns are read by name, whatever their type, so one of categories is saved as text."""
    if isinstance(part, Categories):
        seal = sealed(part.variable)
        return part.concealed(seal[0].salt if seal else steps_salt)
    if isinstance(part, Origin):
        return part.concealed(steps_salt)
    if isinstance(part, Vocabulary):
        return part.concealed()
    if isinstance(part, SparseBlock):
        return _concealed_block(part)
    return StringVariable(part.name) if _lists_categories(part) else part


def _lists_categories(part: Any) -> bool:
    """A derived column is Orange's to compute, so `derived_steps` deals with it."""
    return isinstance(part, DiscreteVariable) and part.compute_value is None


def _concealed_block(block: SparseBlock) -> SparseBlock:
    """A sparse block takes a table's codes as they are, unless Orange must derive some columns."""
    is_converted = any(variable.compute_value is not None for variable in block.variables)

    def hidden(variable: Variable) -> Variable:
        codes = ComputeCodes.of(variable, new_salt())
        return (
            codes.as_variable() if is_converted else DiscreteVariable(variable.name, codes.digests)
        )

    variables = (hidden(var) if _lists_categories(var) else var for var in block.variables)
    return replace(block, variables=tuple(variables))
