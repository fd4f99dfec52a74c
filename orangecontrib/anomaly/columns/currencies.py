"""The column that says which currency each row's amount is in. Amounts are never converted."""

import numpy as np
from Orange.data import Table, Variable

from .reading import all_variables, as_labels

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
# The share of a column's filled cells that must be currencies. The rest may be slips.
LEAST_SHARE = 0.95


def currency_columns(table: Table) -> list[Variable]:
    """The columns that hold two or more currencies, known by their values."""
    found = []
    for variable in all_variables(table.domain):
        if variable.is_continuous:
            continue
        values = table.get_column(variable)
        # The first rows spare most columns a full reading.
        first = as_labels(variable, values[:200]).dropna()
        if len(first) and not first.isin(CURRENCIES).any():
            continue
        labels = as_labels(variable, values).dropna()
        is_currency = labels.isin(CURRENCIES)
        if labels[is_currency].unique().size > 1 and np.mean(is_currency) >= LEAST_SHARE:
            found.append(variable)
    return found
