"""Why a row is unusual, as data, and the one place that puts it in words."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from Orange.data import Variable

from ..columns.encoding.comparison import UNEXPECTED
from ..columns.formatting.wording import rows_text, value_text
from ..estimators.unexpected.peers import Grouping

# A second column counts if it has this much of the first one's weight.
RUNNER_UP = 0.5
# The words for a text, and for a value in a time series. The others are the encoders'.
MISSPELT, RARE_SPELLING, ODD_FORM = "Misspelt", "Rare spelling of", "Odd form of"
REPEATING, AFTER_GAP = "Stuck", "Gap in"
NO_COLUMN = "No single column stands out"


class Basis(Enum):
    """What the expected value rests on."""

    TYPICAL = auto()
    MOSTLY_BLANK = auto()
    PEERS = auto()
    REST_OF_ROW = auto()
    COPIED_COLUMN = auto()
    SPARSE_BLOCK = auto()
    # How the column usually spells this value, and the format in which it writes its values.
    SPELLING = auto()
    FORMAT = auto()
    # What the rows with the same key say: most of them, or those from the more reliable sources.
    KEY_MAJORITY = auto()
    SOURCES = auto()
    # The sum of other columns, which the value equals in nearly all rows.
    SUM = auto()
    # In a time series: what is usual at that time, for the value or for its rise since the last.
    TIME_CONTEXT = auto()
    RISE = auto()


# These show that a cell is wrong, rather than only unusual.
CELL_ERRORS = Basis.SPELLING, Basis.FORMAT, Basis.KEY_MAJORITY, Basis.SOURCES, Basis.SUM
# Their sentences have several clauses, and so are too long for a plot or to be joined by ";".
IN_CLAUSES = Basis.PEERS, Basis.REST_OF_ROW, Basis.KEY_MAJORITY, Basis.SOURCES, Basis.SUM


@dataclass(frozen=True)
class Peers:
    """The training rows that a value is compared with."""

    rows: int
    # Such as "Vendor" and "Vendor = Courier"; empty for the whole table.
    column: str = ""
    group: str = ""
    # Whether the group is one value of its column, rather than a stretch of numbers.
    is_one_value: bool = False
    # How many of the rows have the expected category or, for a rare one, the row's own.
    agreeing: int = 0
    grouping: Grouping | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Reason:
    """One column's part in making a row unusual. It prints as a sentence.

    Attributes
    ----------
    column : str
    value : float, str or None
        The row's value; None for a blank.
    expected : float, str or None
        What the value should be. None if it is odd only together with others, or if the evidence
        names no one value.
    range : (float, float) or None
        For a number: its usual range, which holds `expected` and not `value`.
    correction : float, str or None
        The value that the cell can safely be given; "" empties it. None where the cell is only
        marked, since it may be right or the evidence names no value beyond doubt.
    """

    column: str
    value: float | str | None = None
    expected: float | str | None = None
    range: tuple[float, float] | None = None
    # Such as HIGH or NEW; None for a value that is ordinary by itself.
    word: str | None = None
    # The column's share of what sets the row apart.
    weight: float = 1.0
    basis: Basis = Basis.TYPICAL
    peers: Peers | None = None
    # The commonest categories, of which `expected` is the first.
    usual: tuple[str, ...] = ()
    # The column that this one copies, or that its value may be swapped with.
    other_column: str = ""
    # The sum that gives the expected value, such as "subtotal + tax".
    formula: str = ""
    # The value is about ten to this power times the expected one.
    power_of_ten: int = 0
    # On the scale of the scores, where a scorer judges single cells.
    surprise: float = 0.0
    correction: float | str | None = None
    variable: Variable | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        joint = {Basis.PEERS: " ", Basis.REST_OF_ROW: " "}.get(self.basis, ": ")
        joint = " = " if self.word == UNEXPECTED else joint
        return f"{self.word or ''} {self.column}{joint}{comparison(self)}".lstrip()


def counting(reasons: list[Reason]) -> list[Reason]:
    """The reasons that a row's sentence names, its kind goes by, and lists shade."""
    if not reasons or reasons[0].word is None:
        return reasons[:2]
    least = RUNNER_UP * reasons[0].weight
    return [reason for reason in reasons[:2] if reason.word and reason.weight >= least]


def sentence(reasons: list[Reason]) -> str:
    """The reasons in a line. It starts with a fixed word, so no spreadsheet sees a formula."""
    named = counting(reasons)
    if not named:
        return NO_COLUMN
    if named[0].word is None:
        parts = [f"{reason.column} = {comparison(reason)}" for reason in named]
        return f"Unusual {'combination' if named[1:] else 'value'}: {' with '.join(parts)}"
    has_clauses = named[0].basis in IN_CLAUSES
    return (". " if has_clauses else "; ").join(map(str, named))


def headline(reason: Reason) -> str:
    """The reason in few enough words for a plot."""
    if reason.basis not in IN_CLAUSES:
        return str(reason)
    return f"{reason.word or ''} {reason.column}: {shown_value(reason)}".lstrip()


def shown_value(reason: Reason) -> str:
    """A number has enough digits to be seen outside its range."""
    value = reason.value
    if not isinstance(value, float):
        return "missing" if value is None else value
    low, high = reason.range or (-np.inf, np.inf)
    visible = min((high - low) / 10 or np.inf, abs(value - low), abs(value - high))
    # Amounts and counts keep every digit. Only a long fraction is cut short.
    return value_text(reason.variable, value, 15 if round(value, 4) == value else 6, visible)


def shown_expectation(reason: Reason) -> str:
    """The expected range or values as text; empty where nothing is expected."""
    if reason.range:
        return " to ".join(dict.fromkeys(value_text(reason.variable, e, 15) for e in reason.range))
    if reason.basis is Basis.MOSTLY_BLANK:
        return "blank"
    if isinstance(reason.expected, float):
        return value_text(reason.variable, reason.expected, 15 if reason.formula else 6)
    return ", ".join(reason.usual) or str(reason.expected or "")


def comparison(reason: Reason) -> str:
    """The value, beside what was expected."""
    value, expected, peers = shown_value(reason), shown_expectation(reason), reason.peers
    if reason.word is None:
        return value
    if reason.basis in (Basis.TIME_CONTEXT, Basis.RISE):
        return _in_its_time(reason, value, expected)
    if reason.basis is Basis.SPELLING and peers:
        return f"{value} ({rows_text(peers.rows)} have {expected or 'another spelling'})"
    if reason.basis is Basis.FORMAT:
        if reason.expected == "":
            return (
                f"{value} (it {'stands' if reason.correction == '' else 'may stand'} for no value)"
            )
        verb = "others are written like" if reason.correction is None else "the column would write"
        return f"{value} ({f'{verb} {expected}' if expected else 'unlike the rest'})"
    if reason.basis is Basis.SPARSE_BLOCK:
        return f"the largest value is {value}"
    if reason.basis is Basis.COPIED_COLUMN:
        return f"{value} (it always agreed with {reason.other_column}, here {expected})"
    if reason.basis is Basis.MOSTLY_BLANK:
        return f"{value} ({f'{rows_text(peers.agreeing)}; ' if peers else ''}typical blank)"
    if reason.basis is Basis.TYPICAL:
        if peers:
            return f"{value} ({rows_text(peers.agreeing)} of {peers.rows:,})"
        return f"{value} (typical {expected})" if expected else value
    return "; ".join([value, _evidence(reason, expected), *_hints(reason)])


def _in_its_time(reason: Reason, value: str, expected: str) -> str:
    if reason.word == AFTER_GAP:
        return "readings are missing here"
    value = f"a rise of {value}" if reason.basis is Basis.RISE else value
    if reason.word == REPEATING:
        return f"{value}, over and over"
    return f"{value} ({f'at that time usually {expected}' if expected else 'for a long stretch'})"


def _evidence(reason: Reason, expected: str) -> str:
    peers = reason.peers
    if reason.basis is Basis.SUM:
        return f"{reason.formula} is {expected}"
    if peers is None:
        return f"the rest of the row {f'suggests {expected}' if expected else 'makes it unlikely'}"
    where = f"for {peers.group} " if peers.group else ""
    if reason.basis is Basis.SOURCES:
        return (
            f"{where}the more reliable sources give {expected or 'another value'} "
            f"({peers.agreeing:,} of {peers.rows:,} rows)"
        )
    if reason.range:
        return f"{where}it is usually {expected} ({peers.rows:,} rows)"
    return (
        f"{where}it is {expected or 'another value'} in {peers.agreeing:,} of {peers.rows:,} rows"
    )


def _hints(reason: Reason) -> list[str]:
    hints = []
    if power := reason.power_of_ten:
        way = "the" if power > 0 else "less than the"
        hints.append(f"about {10 ** abs(power):,} times {way} expected value")
    if reason.other_column:
        hints.append(f"it may be swapped with {reason.other_column}")
    return hints
