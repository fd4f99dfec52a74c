"""What a column's name suggests. All the words that are sought in names are here."""

import re

from Orange.data import Variable

from ..parsing.canonical import canonical

# What a column may stand for: who is dealt with, who acts, the number of a document, the day on
# which something took place, and a sum.
PARTY, PAYER, DOCUMENT, EVENT, TOTAL = "party", "payer", "document", "event", "total"

# A name that ends in one of these is that of an ID or, if its values repeat, of a code.
ID_WORDS = {"id", "uid", "uuid", "guid", "key", "idx", "row", "serial", "nr", "no", "number"}
CODE_WORDS = ID_WORDS | {"code", "postcode", "zip", "zipcode", "card", "account", "mcc", "sku"}
CODE_WORDS |= {"phone", "iban", "ssn", "ean", "ref", "reference", "num"}
# Exports in capitals run words together, as in CARDNUM.
CODE_ENDINGS = "code", "num", "number", "zip"
NAMING_WORDS = ID_WORDS | {"name", "code", "num", "account"}
# Codes of these kinds all have one length.
FIXED_WIDTH_WORDS = {"zip", "zipcode", "postcode", "postal", "plz", "ssn", "ean", "upc", "gtin"}
LABEL_NAMES = {"label", "labels", "labeled", "labelled", "checked", "known", "verified", "normal"}
LABEL_NAMES |= {"reviewed", "inspected", "confirmed", "ok"}
TRUTH_NAMES = {"anomaly", "outlier", "fraud", "truth"}
MONEY_WORDS = {"amount", "amt", "paid", "payment", "charge", "debit", "cost", "spend"}
MONEY_WORDS |= {"betrag", "montant", "importe", "importo", "bedrag", "belopp", "kwota", "valor"}
# Sums that are in the currency of their row.
AMOUNT_WORDS = {"amount", "paid", "cost", "price", "total", "subtotal", "tax", "vat", "fee"}
AMOUNT_WORDS |= {"net", "gross", "balance", "discount", "debit", "credit", "salary", "revenue"}
NUMBERING_WORDS = {"id", "no", "nr", "num", "number", "code", "ref", "invoice", "order", "batch"}
DATE_WORDS = {"date", "timestamp", "datetime", "datum", "fecha"}
TIME_WORDS = DATE_WORDS | {"day", "time", "dt", "data"}
CLOCK_WORDS = {"time", "zeit", "uhrzeit", "temps", "heure", "tiempo", "hora"}
YEAR_NAMES = {"year", "yr", "jahr", "année", "annee", "año", "ano", "anno", "jaar"}
MONTH_NAMES = {"month", "monat", "mois", "mes", "mês", "mese", "maand"}
DAY_NAMES = {"day", "tag", "jour", "día", "dia", "giorno", "dag"}
EPOCH_WORDS = TIME_WORDS | {"ts", "epoch"}
ELAPSED_WORDS = TIME_WORDS | CLOCK_WORDS | {"t", "seconds", "elapsed"}
# Under such a title, currencies may be spelt out, or have more mistakes among them.
CURRENCY_TITLE = re.compile(
    r"(currency|\bccy|währung|waehrung|devise|moneda|moeda|valuta)( code| name)?$"
)

# Parts of names, since exports run words together, as in MERCHNUM. The likeliest come first.
PATTERNS = {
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
    DOCUMENT: (
        r"\binv|invoice|rechnung|factu|fattura",
        r"\bbill|receipt|\bref",
        "doc|voucher|beleg",
    ),
    EVENT: (r"\binv|trans|purchase|doc|rechnung|factu|fattura|beleg", "pay|paid|post"),
    TOTAL: (r"total|gross|value|price|\bsum\b|\bnet\b",),
}
DATE = re.compile(r"(?<!man)(?<!candi)date(?!d)|datum|fecha|timestamp")
# These may be other things than dates.
MAYBE_DATE = re.compile(r"\b(data|dt|day|posted)\b")
# These dates are not when something was bought or paid.
DEADLINE = re.compile(r"due|valid|expir|\bend\b|until|fällig|gültig")
# These describe a party or an invoice, and do not identify it.
DESCRIBING = re.compile(
    "state|zip|postcode|postal|city|country|region|addr|categ|type|group|class|mcc|status|terms|"
    r"currency|phone|bank|iban|\bline|count\b(?<!account)|limit|qty|quantity"
)


def spaced(variable: Variable) -> str:
    """The name in its canonical spelling, with camelCase and snake_case taken apart."""
    return canonical(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", variable.name))


def _words(variable: Variable) -> list[str]:
    return re.findall(r"[^\W_]+", spaced(variable)) or [""]


def name_words(variable: Variable) -> set[str]:
    return set(_words(variable))


def has(variable: Variable, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(spaced(variable)))


def is_code(variable: Variable) -> bool:
    words = _words(variable)
    return (
        words[-1] in CODE_WORDS
        or words[-1].endswith(CODE_ENDINGS)
        or words in (["index"], ["row", "index"])
    )


def is_money(variable: Variable, outright: bool = False) -> bool:
    """A "Payment" may also be a payment's number, so it does not say so `outright`."""
    return bool(name_words(variable) & (MONEY_WORDS - {"payment"} if outright else MONEY_WORDS))


def rank(variable: Variable, meaning: str) -> int:
    """0 for a name that does not suggest the meaning, and higher for a likelier one."""
    patterns, name = PATTERNS[meaning], spaced(variable)
    return next((len(patterns) - at for at, p in enumerate(patterns) if re.search(p, name)), 0)


def is_plain(variable: Variable, meaning: str) -> bool:
    """As "Vendor" and "Vendor No." are. A "Vendor Contact" is something that a vendor has."""
    words = name_words(variable) - NAMING_WORDS - {""}
    return all(re.search("|".join(PATTERNS[meaning]), word) for word in words)


def claim(variable: Variable, meaning: str) -> int:
    """As `rank`, but 0 unless the name says outright what the column stands for."""
    if meaning == EVENT:
        return (1 + rank(variable, EVENT)) * (has(variable, DATE) and not has(variable, DEADLINE))
    if meaning == TOTAL:
        return 2 if is_money(variable, outright=True) else rank(variable, TOTAL)
    return rank(variable, meaning) * is_plain(variable, meaning)
