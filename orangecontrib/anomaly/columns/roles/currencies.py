"""The column that says which currency each row's amount is in. Amounts are never converted."""

import re

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...estimators.checks import DataError
from .. import added
from ..lookup import all_variables
from ..parsing.amounts import as_numbers, parse_numbers
from ..parsing.canonical import canonical
from ..parsing.number_grammar import CURRENCY
from ..parsing.placeholders import PLACEHOLDERS
from ..parsing.texts import as_labels, number_texts
from .names import CURRENCY_TITLE, name_words

# The ISO 4217 codes in common use, and signs; in lower case, as labels are compared.
_CODES = """
aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob brl bsd btn bwp byn bzd
cad cdf chf clp cny cop crc cup cve czk djf dkk dop dzd egp ern etb eur fjd fkp gbp gel ghs gip gmd
gnf gtq gyd hkd hnl hrk htg huf idr ils inr iqd irr isk jmd jod jpy kes kgs khr kmf kpw krw kwd kyd
kzt lak lbp lkr lrd lsl lyd mad mdl mga mkd mmk mnt mop mru mur mvr mwk mxn myr mzn nad ngn nio nok
npr nzd omr pab pen pgk php pkr pln pyg qar rmb ron rsd rub rwf sar sbd scr sdg sek sgd shp sle sos
srd ssp stn syp szl thb tjs tmt tnd top try ttd twd tzs uah ugx usd uyu uzs ves vnd vuv wst xaf xcd
xof xpf yer zar zmw zwg $ us$ € £ ¥ ₹ kr
"""
CURRENCIES = frozenset(_CODES.split())
# The share of a column's filled cells that must be currencies. The rest may be mistakes.
LEAST_SHARE = 0.95
# Codes that are also words or abbreviations, and so say nothing in a column's name.
_WORDS = "all amd ang bam bob cup gel kgs kr mad mop pen sos top try"
# Other names of a currency, but only those that leave no doubt: many countries have a dollar.
SAME = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "US$": "USD", "₹": "INR", "RMB": "CNY"}
_CAPITALS = "|".join(code.upper() for code in _CODES.split() if code.isalpha())
_IN_AMOUNT = re.compile(rf"{CURRENCY}|(?<![^\W\d])(?:{_CAPITALS}|kr\.?)(?![^\W\d])")
# The sign for any currency, which `amounts` reads.
ANY_SIGN = "¤"


def currency_columns(table: Table, fewest: int = 2) -> list[Variable]:
    """The columns with at least `fewest` currencies, known by their values or their title."""
    found = []
    for variable in all_variables(table.domain):
        if variable.is_continuous or added.role(variable):
            continue
        values = table.get_column(variable)
        # The first rows spare most columns a full reading.
        first = _filled(variable, values[:200])
        title = CURRENCY_TITLE.search(canonical(variable.name.replace("_", " ")))
        is_titled = bool(title) and not any(map(str.isdigit, "".join(first)))
        if len(first) and not (is_titled or first.isin([*CURRENCIES]).any()):
            continue
        labels = _filled(variable, values)
        is_currency = labels.isin(labels.categories if is_titled else [*CURRENCIES])
        if labels[is_currency].unique().size >= fewest and np.mean(is_currency) >= LEAST_SHARE:
            found.append(variable)
    return found


def names_its_currency(amount: Variable) -> bool:
    """Whether the column is named like "Amount EUR", and so is all in one currency."""
    return bool(name_words(amount) & CURRENCIES - set(_WORDS.split()))


def _filled(variable: Variable, values: np.ndarray) -> pd.Categorical:
    labels = as_labels(variable, values).dropna()
    return labels[~labels.isin(list(PLACEHOLDERS))]


def currency_names(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Each row's currency in capitals, from a column of currencies; "" for a blank."""
    labels = as_labels(variable, values)
    names = ["" if text in PLACEHOLDERS else _name(text) for text in labels.categories]
    return np.array([*names, ""], object)[labels.codes]


def _name(text: str) -> str:
    name = text.upper().rstrip(".")
    return SAME.get(name, name)


def signed_amounts(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For amounts in text, such as "€12" and "90 SEK": each row's currency or "", and its text.

    The texts all have the same sign, so that `as_numbers` reads them.
    """
    places, texts = number_texts(variable, values)
    signs = map(_IN_AMOUNT.search, texts)
    names = [_name(sign.group()) if sign else "" for sign in signs]
    plain = [_IN_AMOUNT.sub(ANY_SIGN, text) for text in texts]
    return np.array([*names, ""], object)[places], np.array([*plain, ""], object)[places]


def signed_numbers(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The amounts and, if the cells name several currencies, each one's currency or ""."""
    if variable.is_continuous:
        return values.astype(float), None
    signs, texts = signed_amounts(variable, values)
    if len(set(signs) - {""}) < 2:
        try:
            return parse_numbers(variable.name, texts), None
        except DataError:
            # So that the message quotes a cell as it is written.
            return as_numbers(variable, values), None
    # Each currency may have its own decimal mark.
    amounts = np.full(len(values), np.nan)
    for sign in sorted(set(signs)):
        amounts[signs == sign] = parse_numbers(variable.name, texts[signs == sign])
    return amounts, signs
