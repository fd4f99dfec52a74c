"""Numbers written with currency signs, per cent signs or separators."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd
from Orange.data import Variable

from ...estimators.checks import DataError
from ..formatting.wording import quoted
from . import number_grammar as grammar
from .number_grammar import DECIMAL_MARKS, GROUP_MARK_FOR
from .texts import DistinctTexts, factorize_texts, number_texts, without_placeholders

# A currency or per cent sign.
SIGN = re.compile(grammar.UNIT_SIGN)
# `pd.to_numeric` can crash Python on an exponent beyond 32 bits, as in the key 81e3104049863b72.
HUGE_EXPONENT = re.compile(rf"[eE]{grammar.SIGN}?\d{{10}}")
_ACCOUNTANTS_NEGATIVE = re.compile(r"^\( *(.*?) *\)$|^(.*\d)-$")
_LEADING_MINUS = re.compile(f"^[{grammar.MINUS_SIGNS}] *")
_BETWEEN_GROUPS = re.compile(rf"(?<=\d){grammar.GROUP_SPACE}(?={grammar.THREE_DIGITS})")
_NUMBER_WITH = {mark: re.compile(grammar.number(mark)) for mark in DECIMAL_MARKS}


def parse_numbers(name: str, cells: np.ndarray, mark: str | None = None) -> np.ndarray:
    """Strings as numbers, read with the decimal `mark` or, without one, in the only possible way.

    Blanks and placeholders become NaN. Any other text is refused, under the column's `name`.
    """
    return _read(name, without_placeholders(*factorize_texts(cells)), mark)


def as_numbers(variable: Variable, values: np.ndarray, mark: str | None = None) -> np.ndarray:
    """As `parse_numbers`, for a column of any type."""
    if variable.is_continuous:
        return values.astype(float)
    return _read(variable.name, number_texts(variable, values), mark)


def _read(name: str, distinct: DistinctTexts, mark: str | None) -> np.ndarray:
    places, texts = distinct
    if mark != ",":
        with suppress(ValueError):
            return np.append(texts.to_numpy().astype(float), np.nan)[places]
    if not len(texts):
        return np.full(len(places), np.nan)
    marks = notations(texts) if mark is None else [mark]
    bad = unreadable(texts, marks[0] if marks else ".")
    if len(marks) == 1 and bad.empty and len(signs(texts)) < 2:
        return np.append(parsed(texts, marks[0]), np.nan)[places]
    if not bad.empty:
        problem = f"'{bad.iloc[0]}'. Correct the value, or load the file with Import Spreadsheet"
    elif len(marks) > 1:
        problem = "marks that may be decimal or set off thousands. Set them in Import Spreadsheet"
    else:
        problem = f"the signs {quoted(signs(texts))}. Convert them to one"
    raise DataError(f"Column '{name}' should hold numbers, but has {problem}.")


def plain_numbers(texts: Iterable[str]) -> np.ndarray:
    """The texts that need no notation, such as -12.5 or 1e6, as numbers. The others are NaN."""
    safe = np.array(["" if HUGE_EXPONENT.search(str(text)) else text for text in texts], object)
    return np.asarray(pd.to_numeric(safe, errors="coerce"), float)


def are_plain(texts: pd.Series) -> np.ndarray:
    return ~np.isnan(plain_numbers(texts))


# A fit asks about the same cells many times.
@lru_cache(maxsize=2**14)
def _bare(text: str) -> str:
    """Drop unit signs and group spaces, and make accountants' negatives a leading minus."""
    text = unicodedata.normalize("NFKC", SIGN.sub("", text)).strip()
    text = _LEADING_MINUS.sub("-", _ACCOUNTANTS_NEGATIVE.sub(r"-\1\2", text))
    return _BETWEEN_GROUPS.sub("", text)


def _fitting_marks(bare: list[str]) -> list[str]:
    return [mark for mark, number in _NUMBER_WITH.items() if all(map(number.fullmatch, bare))]


def signs(texts: pd.Series) -> list[str]:
    """The different currency and per cent signs in the texts."""
    return sorted(set(SIGN.findall(" ".join(texts.tolist()))))


def notations(texts: pd.Series) -> list[str]:
    """The decimal marks with which all the texts are numbers. Two mean that they are ambiguous."""
    found, cells = signs(texts), texts.tolist()
    if len(found) > 1 or not _fitting_marks(list(map(_bare, cells[:20]))):
        return []
    bare = list(map(_bare, cells))
    marks = _fitting_marks(bare)
    if len(marks) < 2:
        return marks
    used = [mark for mark in DECIMAL_MARKS if any(mark in text for text in bare)]
    if not used:
        return ["."]
    # Money does not come in thousandths, so a mark before three digits sets off thousands.
    return [GROUP_MARK_FOR[used[0]]] if found and found != ["%"] else marks


def unreadable(texts: pd.Series, mark: str) -> pd.Series:
    """The texts that are no numbers with this decimal mark."""
    number = _NUMBER_WITH[mark]
    return texts[np.array([not number.fullmatch(_bare(text)) for text in texts.tolist()], bool)]


def best_mark(texts: pd.Series, marks: Iterable[str] = DECIMAL_MARKS) -> tuple[str, pd.Series]:
    """The first decimal mark that reads the most texts, and the texts that it does not read."""
    return min(((mark, unreadable(texts, mark)) for mark in marks), key=lambda pair: len(pair[1]))


def parsed(texts: pd.Series, mark: str) -> np.ndarray:
    """The numbers of texts that are all readable with this decimal mark."""
    bare = (_bare(text).replace(GROUP_MARK_FOR[mark], "") for text in texts.tolist())
    # Python's own float, so that a number is the same to the last digit with and without a sign.
    return np.array([float(text.replace(mark, ".")) for text in bare])
