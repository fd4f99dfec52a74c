"""The parts of a payment."""

from Orange.data import Variable

from ..columns.roles import names

PARTY, PAYER, DATE, NUMBER, AMOUNT = FIELDS = "party", "payer", "date", "number", "amount"
# Not a field to choose: it is known by its values.
CURRENCY = "currency"
# Nor are the number of a line within its invoice, and whether the invoice's has lost digits.
LINE, ROUNDED = "line", "rounded"
Fields = dict[str, Variable | None]
# What the column of each field stands for.
MEANINGS = {
    PARTY: names.PARTY,
    PAYER: names.PAYER,
    DATE: names.EVENT,
    NUMBER: names.DOCUMENT,
    AMOUNT: names.TOTAL,
}
