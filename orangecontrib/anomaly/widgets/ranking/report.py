"""The top rows of Outlier Score's report."""

import numpy as np

from ...columns.added import STAKE
from ...columns.formatting.cell_text import cell_text_at
from ...columns.formatting.wording import number_text
from ...columns.roles.identifiers import identifier_text
from ...findings.flagged import Findings

ROWS, COLUMNS, IDENTIFIERS = 20, 10, 3


def reported_rows(findings: Findings) -> np.ndarray:
    """The first findings or, with none, the highest of the other rows."""
    if len(findings.rows):
        return findings.rows[:ROWS]
    is_listed = ~findings.is_aside & ~np.isnan(findings.ranking.scores)
    return findings.order[is_listed[findings.order]][:ROWS]


def top_lines(findings: Findings) -> list[list[str]]:
    """The titles, and the first rows with every column that their reasons name."""
    ranking = findings.ranking
    rows = reported_rows(findings).tolist()
    variables = {variable.name: variable for variable in findings.user_variables}
    used = {variable.name for variable in ranking.model.columns} if ranking.model else set()
    reasons = [findings.reason(row) for row in rows]
    wanted = [name for name in variables if name not in used][:IDENTIFIERS]
    wanted += [findings.amount[0]] if findings.amount else []
    wanted += [ranking.currencies.column]
    wanted += [name for row in rows for name in findings.odd_columns(row)]
    # Such as the vendor within which an amount is odd.
    wanted += [r.peers.column for row in rows for r in findings.odd_cells(row) if r.peers]
    names = [name for name in dict.fromkeys(wanted) if name in variables]
    names = list(dict.fromkeys([*names, *variables]))[: max(len(names), COLUMNS)]
    stakes = findings.stakes if len(findings.rows) else None
    lines = [["Rank", "Row", "Score", *([] if stakes is None else [STAKE]), *names, "Reason"]]
    identifiers = {
        name: ranking.table.get_column(name)
        for name in names
        if findings.is_identifier(variables[name])
    }
    for row, reason in zip(rows, reasons, strict=True):
        cells = (
            identifier_text(identifiers[name][row])
            if name in identifiers
            else cell_text_at(ranking.table, row, variables[name])
            for name in names
        )
        figures = number_text(ranking.ranks[row]), f"{row + 1:,}", number_text(ranking.scores[row])
        money = [] if stakes is None else [findings.stake_text(row, stakes[row])]
        lines.append([*figures, *money, *cells, reason])
    return lines
