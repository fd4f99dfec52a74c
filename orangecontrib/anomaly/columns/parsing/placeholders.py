"""Texts that stand for no value."""

import re

import numpy as np
import pandas as pd
from Orange.data.variable import MISSING_VALUES

# The texts that Orange's readers take as missing.
BLANKS = [value for value in MISSING_VALUES if isinstance(value, str)]
# What people and programs write for a blank, in lower case, and whether it can mean nothing else.
# The others may be a category or a zero, but are no date, code or invoice number.
PLACEHOLDERS = {
    **dict.fromkeys(("n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "nan", "(blank)"), True),
    **dict.fromkeys(("na", "none", "nil", "unknown", "missing", "not available", "tbd"), False),
    **dict.fromkeys(("-", "--"), False),
}
NO_VALUE = {text for text, is_certain in PLACEHOLDERS.items() if is_certain}
_MARKS = re.compile(r"[\W_]+")
# Also zeros alone, and Excel's errors such as #REF!.
_NO_CODE = re.compile("|".join({_MARKS.sub("", text) for text in PLACEHOLDERS} | {"0+"}))
_EXCEL_ERROR = re.compile(r"#[a-z/]+0?[!?]")


def are_placeholders(texts: pd.Series) -> pd.Series:
    """Marks the texts that can mean nothing but a blank."""
    marked = [str(text).casefold() in NO_VALUE for text in texts.tolist()]
    return pd.Series(np.array(marked, bool), texts.index)


def is_no_code(text: str) -> bool:
    """Whether a lower-case text is a placeholder, with whatever marks: "n.a", "[null]", "---"."""
    if "1" <= text[-1:] <= "9":  # Most codes are spared the patterns.
        return False
    return bool(_NO_CODE.fullmatch(_MARKS.sub("", text)) or _EXCEL_ERROR.fullmatch(text))
