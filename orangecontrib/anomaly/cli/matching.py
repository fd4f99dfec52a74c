"""Finding a model's columns in an input's header."""

from collections import Counter

from Orange.data import Domain, StringVariable, Variable

from ..columns.formatting.wording import quoted
from ..columns.lookup import find, sources
from ..columns.parsing.canonical import canonical
from ..estimators.checks import DataError
from ..model.anomaly_model import AnomalyModel
from .inputs import Input


def match_columns(model: AnomalyModel, source: Input) -> dict[str, Variable]:
    """The input's columns that the model reads, each with the variable that gives its type."""
    header = Domain([], metas=[StringVariable(name) for name in source.schema.names])
    matched, missing = {}, []
    for variable in model.columns:
        needed = sources(variable)
        absent = [var.name for var in needed if find(header, var.name) is None]
        # As on the canvas, a derived column may come ready-made instead.
        if absent and find(header, variable.name) is None:
            missing += absent
            continue
        for wanted in [variable] if absent else needed:
            if (column := find(header, wanted.name)) is not None:
                matched[column.name] = wanted
    if missing:
        raise DataError(
            f"{source.path} lacks columns that the model needs: {quoted(dict.fromkeys(missing))}. "
            + _likely_cause(source, missing, bool(matched))
        )
    # If the input has them: for the spellings, and to know the rows that were answered.
    for variable in model.text_columns:
        if (column := find(header, variable.name)) is not None:
            matched.setdefault(column.name, variable)
    for variable in model.identifying_columns:
        if (column := find(header, variable.name)) is not None:
            matched.setdefault(column.name, StringVariable(variable.name))
    return matched


def _likely_cause(source: Input, missing: list[str], some_found: bool) -> str:
    times = Counter(map(canonical, source.header))
    if repeated := [name for name in missing if times[canonical(name)] > 1]:
        return f"Its header has {quoted(repeated)} more than once; rename all but one."
    found = f"Its columns are {quoted(name[:40] for name in source.schema.names)}."
    if some_found or source.sheet is None:
        return found
    option = "--sheet" if source.sheet.preview.sheets else "--separator"
    return f"{found} If that is not the header, set --header-row or {option}."
