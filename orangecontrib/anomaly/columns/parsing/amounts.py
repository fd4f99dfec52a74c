"""Numbers written with currency signs, per cent signs or separators."""

import re

import numpy as np
import pandas as pd

CURRENCY = r"(?:[A-Z]{1,2})?[$¢£¤¥\u20a0-\u20bf]"
SIGN = re.compile(f"{CURRENCY}|%")
# A notation is its decimal mark. Thousands are set off by the other mark, a space or an apostrophe.
GROUPING = {".": ",", ",": "."}


def _bare(texts: pd.Series) -> pd.Series:
    """Without the sign, and with an accountant's brackets or trailing minus as a leading minus."""
    texts = texts.str.replace(SIGN, "", regex=True).str.normalize("NFKC").str.strip()
    texts = texts.str.replace(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True)
    texts = texts.str.replace(r"^[-−] *", "-", regex=True)
    return texts.str.replace(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", regex=True)


def _fits(bare: pd.Series, mark: str) -> pd.Series:
    grouped = rf"[1-9]\d{{0,2}}([{GROUPING[mark]}]\d{{2,3}})*[{GROUPING[mark]}]\d{{3}}"
    return bare.str.fullmatch(rf"[-+]?(({grouped}|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?")


def signs(texts: pd.Series) -> list[str]:
    return sorted(set(SIGN.findall(" ".join(texts))))


def notations(texts: pd.Series) -> list[str]:
    """The decimal marks with which all the texts are numbers. Two mean that they are ambiguous."""
    found = signs(texts)
    if len(found) > 1 or not any(_fits(_bare(texts.head(20)), mark).all() for mark in GROUPING):
        return []
    bare = _bare(texts)
    marks = [mark for mark in GROUPING if _fits(bare, mark).all()]
    if len(marks) < 2:
        return marks
    used = [mark for mark in GROUPING if bare.str.contains(mark, regex=False).any()]
    if not used:
        return ["."]
    # Money does not come in thousandths, so a mark before three digits sets off thousands.
    return [GROUPING[used[0]]] if found and found != ["%"] else marks


def unreadable(texts: pd.Series, mark: str) -> pd.Series:
    return texts[~_fits(_bare(texts), mark)]


def parsed(texts: pd.Series, mark: str) -> np.ndarray:
    """The texts must be readable with this decimal mark."""
    bare = _bare(texts).str.replace(GROUPING[mark], "", regex=False)
    # Python's own float, so that a number is the same to the last digit with and without a sign.
    return bare.str.replace(mark, ".", regex=False).to_numpy(object).astype(float)
