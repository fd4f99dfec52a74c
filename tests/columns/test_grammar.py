"""The modules that read numbers and dates agree with each other, and with Python."""

import re
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.cleaning.forms import template
from orangecontrib.anomaly.columns.parsing import number_grammar as grammar
from orangecontrib.anomaly.columns.parsing.amounts import parse_numbers, plain_numbers
from orangecontrib.anomaly.columns.parsing.canonical import canonical
from orangecontrib.anomaly.columns.parsing.date_formats import DATE_FORMATS, common_date_format
from orangecontrib.anomaly.columns.parsing.dates import Dates
from orangecontrib.anomaly.columns.roles.guesses import NUMBER_LIKE, QUANTITY
from orangecontrib.anomaly.estimators.checks import DataError

quick = settings(max_examples=60, derandomize=True, deadline=None)


@quick
@given(
    cents=st.integers(-(10**12), 10**12),
    marks=st.sampled_from([",.", ".,", " ,", "\xa0,", "\u202f.", "'.", "’."]),
    minus=st.sampled_from(grammar.MINUS_SIGNS),
    currency=st.sampled_from(["", "$", "€", "¥", "₹", "R$"]),
)
def test_an_amount_is_one_number_to_every_reader(cents, marks, minus, currency):
    digits = f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    number = minus * (cents < 0) + digits
    text = currency + number
    assert parse_numbers("paid", np.array([text], object), marks[1]) == cents / 100
    assert NUMBER_LIKE.fullmatch(canonical(text)) and QUANTITY.fullmatch(text)
    assert template(f"{number} kg") == "# kg"


@quick
@given(st.text("0123456789", min_size=1, max_size=20))
def test_digits_are_a_code_if_a_number_could_lose_some(digits):
    is_code = str(int(digits)) != digits or len(digits) > 15
    assert bool(re.fullmatch(grammar.CODE, digits)) == is_code
    assert bool(re.match(grammar.NOT_A_CODE, digits)) != is_code


def test_plain_arrays_of_text_are_parsed():
    cells = np.array(["1.250,50", "", "n/a", " (3,00) "], object)
    np.testing.assert_array_equal(parse_numbers("paid", cells), [1250.5, np.nan, np.nan, -3])
    with pytest.raises(DataError, match="'paid' should hold numbers, but has 'soon'"):
        parse_numbers("paid", np.array(["1", "soon"], object))
    dates = Dates.of_texts("day", np.array(["13/03/2025", "", "45718.5"], object)).with_serials()
    days = pd.to_datetime(dates.clock(dates.evident_order()), unit="s")
    assert days.equals(pd.to_datetime(["2025-03-13", None, "2025-03-02"]))


def test_a_key_that_begins_like_a_huge_exponent_is_no_number():
    numbers = plain_numbers(["81e3104049863b72", "1e2147483648", "1e3"])
    np.testing.assert_array_equal(numbers, [np.nan, np.nan, 1000])


def strptime_reads(texts, date_format):
    try:
        return all(datetime.strptime(text, date_format) for text in texts)
    except ValueError:
        return False


@quick
@given(
    days=st.lists(st.dates(date(1000, 1, 1)), min_size=1, max_size=3),
    written_as=st.sampled_from([*DATE_FORMATS, "%d/%m/%y", "%Y%m%d", "%Y-%m-%d %H:%M"]),
    restyled=st.sampled_from([str, str.upper, lambda text: re.sub(r"\b0(?=\d\b)", "", text)]),
)
def test_the_format_of_dates_is_the_first_that_strptime_reads(days, written_as, restyled):
    texts = [restyled(day.strftime(written_as)) for day in days]
    expected = next((f for f in DATE_FORMATS if strptime_reads(texts, f)), "")
    assert common_date_format(texts) == expected
