"""Guesses about what a column is: an ID, a label, or numbers that were read as text."""

import re

import numpy as np
import pandas as pd
from Orange.data import Variable

from .reading import canonical

MIN_ID_ROWS = 10
ID_WORDS = {"id", "uid", "uuid", "guid", "key", "index", "idx", "row", "serial", "nr"}
NORMAL_WORDS = {"ok", "okay", "normal", "good", "benign", "healthy", "pass", "passed", "inlier"}
NORMAL_WORDS |= {"legit", "legitimate", "genuine", "valid", "fine", "known normal"}
ANOMALY_WORDS = {"anomaly", "anomalous", "outlier", "abnormal", "bad", "fault", "faulty", "fraud"}
ANOMALY_WORDS |= {"fail", "failed", "failure", "defect", "defective", "malignant", "attack", "nok"}
UNKNOWN_WORDS = {"unknown", "unlabeled", "unlabelled", "unchecked", "not checked", "n/a", "-"}
LABEL_NAMES = {"label", "labels", "labeled", "labelled", "checked", "known", "verified", "normal"}
LABEL_NAMES |= {"reviewed", "inspected", "confirmed", "ok"}
TRUTH_NAMES = {"anomaly", "outlier", "fraud", "truth"}
YES_WORDS = {"1", "yes", "y", "true", "x"}
MOST_LABEL_VALUES = 4
# Digits with separators, perhaps with a sign, a currency or a short unit.
NUMBER_LIKE = re.compile(r"[$€£]? ?[-+−]?(\d[\d.,' ]*|[.,]\d+)(e[-+]?\d+)? ?(%|[$€£]|°?[a-z]{0,3})")


def name_words(variable: Variable) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", variable.name)
    return set(re.split(r"[\W_]+", canonical(spaced)))


def is_running_number(variable: Variable, values: np.ndarray) -> bool:
    """Whole numbers with far fewer repeats than measurements this close together would have."""
    values = values[np.isfinite(values)]
    if len(values) < MIN_ID_ROWS or np.abs(values).max() > 2**62 or (values % 1).any():
        return False
    distinct = np.unique(values).astype(np.int64)
    repeats = len(values) - len(distinct)
    if repeats > len(values) / 10:
        return False
    low, high = np.quantile(distinct, [0.25, 0.75])
    places = 2 * (high - low) / np.gcd.reduce(np.diff(distinct))
    expected_repeats = len(values) ** 2 / (2 * places)
    return bool(name_words(variable) & ID_WORDS) or expected_repeats > 5 + 5 * repeats


def is_name_list(labels: pd.Categorical) -> bool:
    filled = np.count_nonzero(labels.codes >= 0)
    return bool(filled >= MIN_ID_ROWS and len(labels.categories) > 0.9 * filled)


def may_hold_labels(variable: Variable, values: np.ndarray) -> bool:
    """A quick test that spares most columns of a wide table a closer look."""
    if len(pd.unique(values[:200])) > 5 * MOST_LABEL_VALUES:
        return False
    if variable.is_string or name_words(variable) & (LABEL_NAMES | TRUTH_NAMES):
        return True
    worded = any(not value.isdigit() for value in getattr(variable, "values", ()))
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


def misreading(variable: Variable, values: np.ndarray) -> str | None:
    """The cause and the remedy, if this text or category column is meant to hold numbers."""
    spread = values[:: max(len(values) // 500, 1)]
    first = canonical(variable.str_val(values[0]))
    distinct = pd.unique(values if variable.is_discrete else spread)
    texts = {canonical(variable.str_val(value)) for value in distinct} - {"?", ""}
    numeric = {text for text in texts if NUMBER_LIKE.fullmatch(text)}
    if len(numeric) < max(0.7 * len(texts), 3):
        return None
    filled = pd.Series(values if variable.is_string else sorted(texts), dtype=object)
    filled = filled[~filled.isin(["", "?"])]
    unreadable = filled[pd.to_numeric(filled, errors="coerce").isna()]
    if unreadable.empty:
        return None  # Codes that the user chose to keep as text.
    example = str(unreadable.iloc[0])
    if canonical(example) in numeric:
        if "," in example:
            return (
                f"they have decimal commas or thousands separators, as in '{example}'. Load the "
                "file with CSV File Import and set its number separators"
            )
        # Categories such as "2xl" or "1st" are not measurements with a unit.
        return (
            None
            if variable.is_discrete
            else (f"they have units or separators, as in '{example}'. Remove these in the file")
        )
    if canonical(example) == first and len(unreadable) == 1:
        return (
            f"their first row holds text ('{example}'), probably because a title row stands above "
            "the header. Delete the title row, or skip it in CSV File Import"
        )
    return (
        f"they have text such as '{example}' among the numbers. Empty those cells, or delete any "
        "title and total rows, and reload the file"
    )
