"""What an audit left out, as data: rows, columns and tests. Every account of it says so."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..columns.formatting.wording import rows_text
from .fields import AMOUNT, CURRENCY, DATE, NUMBER, PARTY, PAYER
from .groups import EARLIER, LIMIT, OVER_LIMIT
from .payments import NO_CURRENCY, Payments
from .scope import SWITCHED_OFF

ROWS, COLUMN, TEST = "rows", "column", "test"


@dataclass(frozen=True)
class Omission:
    """Some rows, a column or a test that an audit left out, and why."""

    # ROWS, COLUMN or TEST.
    what: str
    # The column's or the test's name. For rows, that of a column which they lack.
    name: str
    # Such as "with no 'Date'" for rows, and "needs the date" for a test.
    why: str
    rows: int = 0
    # The warning, with a remedy. Empty for what is usual, such as credits.
    caution: str = ""


@dataclass(frozen=True)
class Rival:
    """Another column that fits a field, and how many findings would go and come with it."""

    field: str
    chosen: str
    other: str
    lost: int
    gained: int

    def __str__(self) -> str:
        return (
            f"Both '{self.chosen}' and '{self.other}' could be the {self.field}, and the findings "
            f"differ. '{self.chosen}' is used; '{self.other}' would take away {self.lost:,} of "
            f"them and add {self.gained:,}. Choose the {self.field.capitalize()} to settle it."
        )


def omissions_of(
    payments: Payments, unfit: Mapping[str, str], lacking: Mapping[str, str]
) -> list[Omission]:
    """`unfit` says by name why a column was passed over, and `lacking` why a test was not run."""
    columns = [
        Omission(
            COLUMN, name, why, caution=f"'{name}' is not used: it {why}. Check it in the file."
        )
        for name, why in unfit.items()
    ]
    rows = list(_rows(payments))
    if payments.has_currencies and OVER_LIMIT not in lacking:
        rows.append(_beyond_the_limit(payments))
    return [*_tests(payments, lacking), *columns, *(omission for omission in rows if omission.rows)]


def _tests(payments: Payments, lacking: Mapping[str, str]) -> Iterator[Omission]:
    absent = [field for field in (PARTY, DATE, NUMBER) if payments.fields[field] is None]
    controls = " and the ".join(field.capitalize() for field in absent)
    caution = f"Some tests were not run. Choose the {controls}, if the data has such a column."
    if PARTY in absent:
        caution = "No column names who was paid, and most tests need one. Choose the Party."
    for kind, why in lacking.items():
        # Without Earlier Data, no other period is part of the audit.
        if why != f"Needs the {EARLIER}":
            is_lacking = bool(absent) and why != SWITCHED_OFF
            yield Omission(TEST, kind, why[0].lower() + why[1:], caution=caution * is_lacking)


def _rows(payments: Payments) -> Iterator[Omission]:
    frame, tested = payments.frame, payments.tested
    yield Omission(ROWS, "", "of totals", int(payments.is_total.sum()))
    yield Omission(ROWS, "", "with a credit or zero amount", int((frame[AMOUNT] <= 0).sum()))
    yield Omission(ROWS, "", "that a credit reversed", int(payments.is_reversed.sum()))
    yield Omission(ROWS, "", "of parties left out", int(payments.is_left_out.sum()))
    blanks = {field: tested[field] < 0 for field in (PARTY, PAYER, NUMBER)}
    blanks |= {DATE: tested[DATE].isna(), AMOUNT: frame[AMOUNT].isna() & ~payments.is_total}
    for field, is_blank in blanks.items():
        if variable := payments.fields[field]:
            name, count = variable.name, int(is_blank.sum())
            fate = "count as one payer's" if field == PAYER else "tests that need it skip"
            caution = f"Payments with no '{name}', which {fate}: {count:,}."
            if field == AMOUNT:
                caution = f"Without an amount: {rows_text(count)}, which no test sees."
            scope = "" if field in (PARTY, AMOUNT) else " (in the tests that need it)"
            why = f"with no usable '{name}'{scope}"
            yield Omission(ROWS, name, why, count, caution)
    if payments.currencies[-1] == NO_CURRENCY:
        count = int((tested[CURRENCY] == len(payments.currencies) - 1).sum())
        caution = f"Payments with no currency, which are compared only with each other: {count:,}."
        yield Omission(ROWS, "", "with no currency, against the others", count, caution)


def _beyond_the_limit(payments: Payments) -> Omission:
    first, *others = payments.currencies
    caution = (
        f"The {LIMIT} is taken to be in {first}, which most rows have. To test {others[0]} against "
        "a limit, keep its rows with Select Rows and add another Audit Tests."
    )
    count = int((payments.tested[CURRENCY] > 0).sum())
    return Omission(ROWS, "", f"not in {first}, against the {LIMIT}", count, caution)


def not_checked(omissions: Sequence[Omission]) -> str:
    """One sentence, or nothing if all was checked."""
    tests: dict[str, list[str]] = {}
    for omission in (omission for omission in omissions if omission.what == TEST):
        tests.setdefault(omission.why, []).append(omission.name)
    parts = [f"{', '.join(names)} ({why})" for why, names in tests.items()]
    parts += [f"'{o.name}', which {o.why}" for o in omissions if o.what == COLUMN]
    parts += [f"{rows_text(o.rows)} {o.why}" for o in omissions if o.what == ROWS]
    return f"Not checked: {'; '.join(parts)}." if parts else ""
