"""The parts of a payment, and what columns that hold them are called."""

import re

from Orange.data import Variable

from ..columns.parsing.canonical import canonical
from ..columns.roles.guesses import ID_WORDS, name_words
from ..columns.roles.whole_table import MONEY_WORDS

PARTY, PAYER, DATE, NUMBER, AMOUNT = FIELDS = "party", "payer", "date", "number", "amount"
# Not a field to choose: it is known by its values.
CURRENCY = "currency"
Fields = dict[str, Variable | None]

# Parts of names, since exports run words together, as in MERCHNUM. The likeliest come first.
NAMES = {
    PARTY: (
        "vend|suppl|merch|payee|creditor|kreditor|benefic|party|recipient|seller|contractor|"
        "provider|lieferant|fourniss|proveedor|fornitore|leverancier",
        "customer|client|debtor",
    ),
    PAYER: (
        "card|payer|holder",
        "employ|claimant|buyer|purchaser|requester|staff|mitarbeiter|empleado|dipendente|"
        "medewerker",
    ),
    NUMBER: (r"\binv|invoice|rechnung|factu|fattura", r"\bbill|receipt|\bref", "doc|voucher|beleg"),
    DATE: (r"\binv|trans|purchase|doc|rechnung|factu|fattura|beleg", "pay|paid|post"),
    AMOUNT: (r"total|gross|value|price|\bsum\b|\bnet\b",),
}
ANY_DATE = re.compile(r"(?<!man)(?<!candi)date(?!d)|datum|fecha|timestamp")
# These may be other things than dates.
MAYBE_DATE = re.compile(r"\b(data|dt|day|posted)\b")
# These dates are not when something was bought or paid.
OTHER_DATE = re.compile(r"due|valid|expir|\bend\b|until|fällig|gültig")
# These describe a party or an invoice, and do not identify it.
DESCRIBING = re.compile(
    "state|zip|postcode|postal|city|country|region|addr|categ|type|group|class|mcc|status|terms|"
    r"currency|phone|bank|iban|\bline|count\b(?<!account)|limit|qty|quantity"
)
NAMING_WORDS = ID_WORDS | {"name", "code", "num", "account"}


def spaced(variable: Variable) -> str:
    return canonical(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", variable.name))


def name_rank(variable: Variable, field: str) -> int:
    """0 for a name that does not suggest the field, and higher for a likelier one."""
    patterns, name = NAMES[field], spaced(variable)
    return next((len(patterns) - at for at, p in enumerate(patterns) if re.search(p, name)), 0)


def name_claim(variable: Variable, field: str) -> int:
    """As `name_rank`, but 0 unless the name says outright that the column holds the field."""
    name, rank = spaced(variable), name_rank(variable, field)
    if field == DATE:
        return 1 + rank if ANY_DATE.search(name) and not OTHER_DATE.search(name) else 0
    if field == AMOUNT:
        return 2 if name_words(variable) & MONEY_WORDS - {"payment"} else rank
    return rank * is_plainly_named(variable, field)


def is_plainly_named(variable: Variable, field: str) -> bool:
    """As "Vendor" and "Vendor No." are. A "Vendor Contact" is something that a vendor has."""
    words = set(re.findall(r"\w+", spaced(variable))) - NAMING_WORDS
    return all(re.search("|".join(NAMES[field]), word) for word in words)
