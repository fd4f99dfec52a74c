"""Guesses about what a column is: an ID, a code, a label, or numbers that were read as text."""

import re

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..parsing import amounts
from ..parsing import number_grammar as grammar
from ..parsing.canonical import canonical
from ..parsing.number_grammar import DIGITS_AND_MARKS, FRACTION, MINUS_SIGNS
from ..parsing.placeholders import are_placeholders
from ..parsing.texts import distinct_texts
from . import names, read_as
from .names import LABEL_NAMES, TRUTH_NAMES, name_words

MIN_ID_ROWS = 10
NORMAL_WORDS = {"ok", "okay", "normal", "good", "benign", "healthy", "pass", "passed", "inlier"}
NORMAL_WORDS |= {"legit", "legitimate", "genuine", "valid", "fine", "known normal"}
ANOMALY_WORDS = {"anomaly", "anomalous", "outlier", "abnormal", "bad", "fault", "faulty", "fraud"}
ANOMALY_WORDS |= {"fail", "failed", "failure", "defect", "defective", "malignant", "attack", "nok"}
UNKNOWN_WORDS = {"unknown", "unlabeled", "unlabelled", "unchecked", "not checked", "n/a", "-"}
YES_WORDS = {"1", "yes", "y", "true", "x"}
MOST_LABEL_VALUES = 4
MOST_STRAYS = 2
# With a larger share of leading zeros, a column holds identifiers.
MOST_PADDED = 0.01
# In canonical spelling: digits with separators, perhaps with a sign, a currency or a short unit.
NUMBER_LIKE = re.compile(
    rf"(?i:{grammar.CURRENCY})? ?[{MINUS_SIGNS}+]?({DIGITS_AND_MARKS}|{FRACTION})"
    rf"({grammar.EXPONENT})? ?((?i:{grammar.UNIT_SIGN})|°?[a-z]{{0,3}})"
)
# A bare number, a date, or a number with decimals in any unit. A code such as B-204 is none.
QUANTITY = re.compile(
    rf"[{MINUS_SIGNS}+(]?{DIGITS_AND_MARKS}[-)]?|\d+[-/]\d+[-/]\d+.*"
    rf"|\D{{0,12}}{DIGITS_AND_MARKS}{FRACTION}\D{{0,12}}"
)
LEAST_QUANTITIES = 0.2


def is_named_code(variable: Variable) -> bool:
    """Whether its name or the file's reader calls it a code, unless the user said otherwise."""
    if read_as.is_settled(variable) and (variable.is_continuous or not names.is_code(variable)):
        return read_as.noted_type(variable) == read_as.CODE
    return names.is_code(variable)


def _are_whole(values: np.ndarray) -> bool:
    has_fraction = any((part % 1).any() for part in (values[:200], values))
    return len(values) >= MIN_ID_ROWS and not has_fraction and np.abs(values).max() < 2**62


def _are_card_length(values: np.ndarray) -> bool:
    """Nobody measures to 14 or more digits, and a model would keep them as an amount's values."""
    is_long = values.min() >= 1e13 and values.max() < 1e16
    # Amounts in a tiny unit end in zeros, give or take a rounding error.
    return bool(is_long and np.mean((values + 1) % 1000 > 2) > 0.5)


def is_running_number(variable: Variable, values: np.ndarray, ids: np.ndarray) -> bool:
    """Whole numbers that count the rows, or repeat far less than measurements this close would."""
    is_finite = np.isfinite(values)
    if not _are_whole(values := values[is_finite]):
        return False
    ids = ids[is_finite]
    distinct = np.unique(values).astype(np.int64)
    repeats = len(values) - len(distinct)
    if repeats > len(values) / 10:
        return False
    # Orange's row ids keep the file's order through sampling and sorting.
    in_step = len(set(ids[:2])) > 1 and abs(np.corrcoef(values, ids)[0, 1]) > 0.9995
    low, high = np.quantile(distinct, [0.25, 0.75])
    places = 2 * (high - low) / np.gcd.reduce(np.diff(distinct))
    expected_repeats = len(values) ** 2 / (2 * places)
    is_evident = is_named_code(variable) or _are_card_length(values)
    return is_evident or in_step or expected_repeats > 5 + 5 * repeats


def is_code(variable: Variable, values: np.ndarray) -> bool:
    """Whole numbers named as codes; or repeated, of one length and far apart, like postcodes."""
    values = values[np.isfinite(values)]
    if not _are_whole(values) or values.min() < 0:
        return False
    if is_named_code(variable) or _are_card_length(values):
        return True
    distinct = np.unique(values).astype(np.int64)
    if not MIN_ID_ROWS <= len(distinct) <= len(values) / 5:
        return False
    digits, steps = len(str(distinct[0])), np.diff(distinct)
    is_scattered = np.median(steps) > 20 and len(set(distinct % 10)) > 4
    return bool(digits >= 5 and digits == len(str(distinct[-1])) and is_scattered)


def are_codes_in_text(variable: Variable, values: np.ndarray, ids: np.ndarray) -> bool:
    """Codes that separators, or a stray cell or two, kept Orange from reading as numbers."""
    places, texts = distinct_texts(variable, values)
    if len(texts) < MIN_ID_ROWS or len(texts) > 0.9 * np.count_nonzero(places >= 0):
        return False
    mark, strays = amounts.best_mark(texts)
    # Plain digits are text because the user chose so.
    if len(strays) > MOST_STRAYS or amounts.are_plain(texts).all():
        return False
    numbers, readable = np.full(len(texts) + 1, np.nan), texts.drop(strays.index)
    numbers[readable.index] = amounts.parsed(readable, mark)
    by_row = numbers[places]
    return is_code(variable, by_row) and not is_running_number(variable, by_row, ids)


def are_zero_padded(texts: pd.Series) -> bool:
    """Whether enough of the texts have leading zeros, as in 007, to make them codes."""
    return bool(texts.str.fullmatch(grammar.ZERO_PADDED).mean() > MOST_PADDED)


def is_amount(variable: Variable, values: np.ndarray) -> bool:
    """Whether text has only one reading as numbers, given its signs, separators and blanks."""
    if read_as.is_settled(variable):
        return False
    texts = distinct_texts(variable, values)[1]
    numbers = texts[~are_placeholders(texts)]
    if len(numbers) < 3 or is_named_code(variable) or len(amounts.notations(numbers)) != 1:
        return False
    if are_zero_padded(numbers):
        return False
    # Plain digits are text because the user chose so.
    return not amounts.are_plain(texts).all()


def has_signs(variable: Variable, values: np.ndarray) -> bool:
    """Whether some cell has a currency or per cent sign, which no code has."""
    return not variable.is_continuous and bool(amounts.signs(distinct_texts(variable, values)[1]))


def is_many_valued(variable: Variable, values: np.ndarray) -> bool:
    """Short, repeated texts that are too many for Orange's reader to make categories of."""
    codes, texts = distinct_texts(variable, values)
    filled = np.count_nonzero(codes >= 0)
    too_many = len(texts) > min(len(values) ** 0.7, 100) - 1
    return bool(too_many and len(texts) <= filled / 2 and texts.str.len().median() <= 40)


def has_few_values(values: np.ndarray) -> bool:
    """Whether a column has as few values as labels do. The first rows settle most columns."""
    return all(len(pd.unique(part)) <= MOST_LABEL_VALUES for part in (values[:200], values))


def alike_but_for_a_stop(variable: Variable, values: np.ndarray) -> tuple[str, str] | None:
    """A pair of categories such as "TX." and "TX"."""
    texts = distinct_texts(variable, values)[1]
    stopped = texts[texts.str.endswith(".")]
    plain = {canonical(text): text for text in texts} if len(stopped) else {}
    pairs = ((text, plain.get(canonical(text[:-1]), text)) for text in stopped)
    return next((pair for pair in pairs if not pair[1].endswith(".")), None)


def is_name_list(labels: pd.Categorical) -> bool:
    """Whether nearly every row has a category of its own."""
    filled = np.count_nonzero(labels.codes >= 0)
    return bool(filled >= MIN_ID_ROWS and len(labels.categories) > 0.9 * filled)


def are_ids_in_text(variable: Variable, values: np.ndarray) -> bool:
    """Whether codes repeat too seldom to be categories. Digits are judged as numbers are."""
    places, texts = distinct_texts(variable, values)
    filled, most = np.count_nonzero(places >= 0), 0.9 if texts.str.isdigit().all() else 0.5
    return bool(filled >= MIN_ID_ROWS and len(texts) > most * filled)


def may_hold_labels(variable: Variable, values: np.ndarray) -> bool:
    """A quick test that spares most columns of a wide table a closer look."""
    if len(pd.unique(values[:200])) > 5 * MOST_LABEL_VALUES:
        return False
    if variable.is_string or name_words(variable) & (LABEL_NAMES | TRUTH_NAMES):
        return True
    worded = variable.is_discrete and not all(value.isdigit() for value in variable.values)
    return worded or bool(np.isnan(values).any())


def normal_values(variable: Variable, labels: pd.Categorical) -> list[str]:
    """The values that mean "known normal", if this looks like a column of such labels."""
    if len(labels.categories) > MOST_LABEL_VALUES:
        return []
    values, words = set(labels.categories), name_words(variable)
    normal = values & NORMAL_WORDS
    if words & LABEL_NAMES:
        return sorted(normal or values & YES_WORDS)
    # "Blood pressure: normal, high" is a measurement. A label leaves some rows undecided.
    undecided = (labels.codes < 0).mean() > 0.2 or values & UNKNOWN_WORDS
    if undecided and (values <= NORMAL_WORDS | UNKNOWN_WORDS | ANOMALY_WORDS):
        return sorted(normal)
    if undecided and len(values) == 1 and not words & (ANOMALY_WORDS | TRUTH_NAMES):
        return sorted(values & YES_WORDS)
    return []


def is_label(variable: Variable, labels: pd.Categorical) -> bool:
    named = name_words(variable) & TRUTH_NAMES and len(labels.categories) <= 2
    return bool(named or normal_values(variable, labels))


def _are_identifiers(texts: pd.Series, strays: pd.Series) -> bool:
    """No quantity has a leading zero, or letters among its digits in many different ways."""
    mixed = strays[strays.str.contains(r"[^\W\d].*\d|\d-\d")]
    is_padded = texts.str.match(grammar.LEADING_ZERO)
    return bool(mixed.nunique() >= MIN_ID_ROWS or is_padded.mean() > MOST_PADDED)


def holds_quantities(variable: Variable, values: np.ndarray) -> bool:
    """Whether text or categories are in good part numbers or dates that could not be read."""
    places, texts = distinct_texts(variable, values[:: len(values) // 2_000 + 1])
    is_quantity = texts.str.fullmatch(QUANTITY).to_numpy(bool)
    # Plain digits are text because the user chose so.
    if is_named_code(variable) or is_quantity.sum() < MIN_ID_ROWS or texts.str.isdigit().all():
        return False
    if _are_identifiers(texts[texts.str.isdigit()], texts[~is_quantity]):
        return False
    return bool(is_quantity[places[places >= 0]].mean() >= LEAST_QUANTITIES)


def misreading(variable: Variable, values: np.ndarray) -> str | None:
    """The cause and the remedy, if this text or category column is meant to hold numbers."""
    if is_named_code(variable):
        return None
    spread = values[:: max(len(values) // 500, 1)]
    first = canonical(variable.str_val(values[0]))
    distinct = pd.unique(values if variable.is_discrete else spread)
    texts = {canonical(variable.str_val(value)) for value in distinct} - {"?", ""}
    numeric = {text for text in texts if NUMBER_LIKE.fullmatch(text)}
    if len(numeric) < max(0.7 * len(texts), 3):
        return None
    filled = pd.Series(values if variable.is_string else sorted(texts), dtype=object)
    filled = filled[~filled.isin(["", "?"]) & ~are_placeholders(filled)]
    unreadable = filled[~amounts.are_plain(filled)]
    if unreadable.empty:
        return None  # Codes that the user chose to keep as text.
    # The values that no notation reads show the cause best.
    strays = amounts.best_mark(unreadable)[1]
    if len(texts) < 100 and strays.nunique() >= 3:
        return None  # Names such as 1, 2, A, B and 2b.
    if _are_identifiers(filled, strays):
        return None
    example = str((unreadable if strays.empty else strays).iloc[0])
    if canonical(example) in numeric:
        if len(signs := amounts.signs(filled)) > 1:
            return (
                f"they have the signs '{' '.join(signs)}'. Convert them to one, and reload the file"
            )
        if len(amounts.notations(filled)) > 1 or "," in example:
            return (
                f"they may have decimal commas or thousands separators, as in '{example}'. "
                "Load the file with Import Spreadsheet, which asks what they mean"
            )
        # Categories such as "2xl" or "1st" are not measurements with a unit.
        return (
            None
            if variable.is_discrete
            else (f"they have units or separators, as in '{example}'. Remove these in the file")
        )
    if canonical(example) == first and len(strays) == 1:
        return (
            f"their first row holds text ('{example}'). Correct that cell, or delete a row of "
            "units. If a title row stands above the header, load the file with Import Spreadsheet"
        )
    return (
        f"they have text such as '{example}' among the numbers. Empty those cells, or delete any "
        "title and total rows, and reload the file"
    )
