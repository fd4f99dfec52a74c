"""The form in which a column writes its numbers, dates or codes, and departures from it."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..columns.digests import digest
from ..columns.parsing import number_grammar as grammar
from ..columns.parsing.date_formats import common_date_format, date_text
from ..columns.parsing.date_spellings import ParsedDates
from ..columns.parsing.placeholders import NO_VALUE, PLACEHOLDERS
from .meaning import loses_meaning
from .qualifiers import differs_in_scale, is_aside, qualifies, spells_out

# Models store templates, so what these three patterns match is fixed for good.
# A number inside a text, without its sign.
NUMBER = re.compile(
    rf"(?:\d+|(?<!\w)\.\d+)(?:{grammar.FRACTION}|{grammar.GROUP_SPACE}{grammar.THREE_DIGITS})*"
    f"(?:{grammar.SIGNED_EXPONENT})?"
)
# Its sign: an accountant's brackets, a sign or dash in front, one after a currency, or one behind.
SIGN = re.compile(
    rf"^(\([^()]*)\)$|^[{grammar.MINUS_SIGNS}–—+] ?(?=\D?\.?\d)"
    rf"|(?<=^\D)(?<!\w)[{grammar.MINUS_SIGNS}–](?=\d)|(?<=\d)-$"
)
GROUPED_BY_COMMAS = re.compile(grammar.grouped_digits(",", with_lakhs=False) + r"(\.\d+)?")
# Stands in a template for a # that the text itself has.
HASH = "\ue000"
# Text that makes the number beside it a bound or a guess.
QUALIFIED = re.compile(r"[<>≤≥~±+]|[^\W\d]#")
# A model keeps templates in clear, so they may hold a unit but no name.
WORD = re.compile(r"[^\W\d]{4}")
WITH_A_UNIT = re.compile(r"(\W*|[A-Z]{3} )#\W*(\w+\W*){0,1}(/\w+)?")
NAME_PARTS = re.compile(r"[^\W\d_]+|[^\w\s]")
# A form that has this share of the rows is one of the column's own.
OWN = 0.05
# The share of the rows that a column's own forms must cover, for the others to be errors.
NEARLY_ALL, NEARLY_ALL_CODES = 0.9, 0.99
FEWEST_ROWS, SAMPLE = 10, 2_000


def template(text: str) -> str:
    """The text without its sign and with # for each number: "-12.5 kg" gives "# kg"."""
    return _masked(SIGN.sub(lambda found: (found[1] or "(")[1:], text))


def _masked(text: str) -> str:
    return NUMBER.sub("#", text.replace("#", HASH))


def shape(pattern: str) -> str:
    """A template with `a` for any words."""
    return re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", pattern)


def _unit(pattern: str) -> str:
    return re.sub(r"[ .]", "", pattern.casefold())


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def mended_anywhere(text: str) -> str | None:
    """Repairs that suit any column: a placeholder becomes "", and a wrong encoding is undone.

    Returns None if characters were lost.
    """
    if text.casefold() in NO_VALUE:
        return ""
    if not text.isascii():
        with suppress(UnicodeError):
            return text.encode("cp1252").decode("utf-8")
    return None if "\ufffd" in text else text


@dataclass(frozen=True)
class Quantity:
    """The form of a column that has one number in each cell, perhaps with a unit."""

    # The usual template, such as "# kg".
    main: str
    # The digests of further templates that are the column's own, and other words for its unit.
    accepted: tuple[str, ...]
    synonyms: tuple[str, ...]
    # The least and the greatest number in the main template; infinite unless they are plain.
    ends: tuple[float, float]
    # Whether a comma in a number is a stray.
    is_plain: bool
    # The column's only currency sign, if it is common there. It then goes without saying.
    currency: str = ""

    def __post_init__(self) -> None:
        # Models keep the ends, which in full would be two of a column's phone or order numbers.
        object.__setattr__(self, "ends", tuple(float(f"{end:.4g}") for end in self.ends))

    @classmethod
    def fitted(cls, counts: Counter[str], templates: Counter[str]) -> Self | None:
        commonest = max((t for t in templates if "#" in t), key=lambda t: (templates[t], t))
        alike = (t for t in templates if _unit(t) == _unit(commonest) or _abbreviates(t, commonest))
        main = min(
            (t for t in alike if 3 * templates[t] >= templates[commonest]),
            key=lambda t: (len(t), -templates[t]),
        )
        written: dict[str, list[str]] = {}
        for text in counts:
            written.setdefault(template(text), []).extend(NUMBER.findall(text)[:1])
        numbers = np.array([*map(_number, written[main])])
        commas = sum("," in number for number in written[main])
        is_plain = commas < np.count_nonzero((numbers >= 1000) | (numbers % 1 > 0)) / 3
        known = numbers[~np.isnan(numbers)] if is_plain or not commas else [-np.inf, np.inf]
        ends = float(min(known, default=-np.inf)), float(max(known, default=np.inf))
        usual = set(written[main])
        synonyms = [
            _unit(other)
            for other in templates
            if _abbreviates(main, other) and np.mean([n in usual for n in written[other]]) > 0.5
        ]
        draft = cls(main, (), tuple(synonyms), ends, bool(is_plain))
        unmended = Counter[str]()
        for text, count in counts.items():
            unmended[template(text)] += count * (draft.mended(text) is None)
        least = OWN * counts.total()
        accepted = [other for other, count in unmended.items() if count >= max(least, 3)]
        strays = unmended.total() - sum(unmended[other] for other in accepted)
        if strays > (1 - NEARLY_ALL) * counts.total() or len(accepted) > 2:
            return None
        return cls(
            main,
            tuple(digest("", other) for other in accepted),
            draft.synonyms,
            ends,
            draft.is_plain,
            _only_currency(templates),
        )

    def mended(self, text: str) -> str | None:
        """The text itself if it is in order, and None if it is not and no mending is evident."""
        pattern, numbers = template(text), NUMBER.findall(text)
        if digest("", pattern) in self.accepted or (
            numbers == ["1"] and f"{pattern}s" == self.main
        ):
            return text
        if len(numbers) != 1 or differs_in_scale(pattern, self.main):
            return None
        number = numbers[0]
        if self.is_plain and "," in number:
            is_grouped = GROUPED_BY_COMMAS.fullmatch(number)
            # In a column of small numbers, 1,250 may be one and a quarter.
            if is_grouped and _number(number.replace(",", ".")) <= self.ends[1] < 500:
                return None
            number = number.replace(",", "" if is_grouped else ".")
            if np.isnan(_number(number)):
                return None
        if pattern == self.main:
            return text.replace(numbers[0], number)
        if _unit(pattern) not in (_unit(self.main), *self.synonyms) and not _mistypes(
            pattern, self.main
        ):
            inner = re.search(rf"{re.escape(self.main)}(?!(?<=[^\W\d])\w)", pattern)
            is_longer = inner and is_aside(pattern[: inner.start()], pattern[inner.end() :])
            if QUALIFIED.search(pattern) or not (is_longer or pattern == "#"):
                return None
            number = self._in_range(number, "%" in pattern)
        is_negative = _masked(text) != pattern and not text.startswith("+")
        return (
            "-" * is_negative + self.main.replace("#", number).replace(HASH, "#")
            if number
            else None
        )

    def keeps_meaning(self, text: str, new: str) -> bool:
        """Whether what `mended` makes of a text is the same amount, with no unit or sign lost."""
        pattern = "".join(filter(str.isprintable, template(text)))
        if pattern == "#":
            return not self.accepted
        if "%" in pattern and "%" not in self.main:
            return NUMBER.findall(text.replace(",", ".")) != NUMBER.findall(new)
        units = _unit(self.main), *self.synonyms
        return _unit(pattern.replace(self.currency, "")) in units or (
            _unit(pattern) in units or _mistypes(pattern, self.main)
        )

    def _in_range(self, number: str, is_percent: bool) -> str:
        """The number, or "" if it is so far from the column's that it must be in another unit."""
        low, high = self.ends
        for choice in (number, f"{_number(number) / 100:.12g}")[: 1 + is_percent]:
            if not (_number(choice) < low / 1.2 or _number(choice) > high * 1.2):
                return choice
        return ""


def _only_currency(templates: Counter[str]) -> str:
    rows = Counter[str]()
    for pattern, count in templates.items():
        rows.update({sign: count for sign in pattern if unicodedata.category(sign) == "Sc"})
    return min(rows) if len(rows) == 1 and rows.total() >= OWN * templates.total() else ""


def _mistypes(pattern: str, main: str) -> bool:
    """Whether the template is the main one with a letter or two of a long unit wrong."""
    if len(pattern) != len(main) or pattern[:2] != main[:2]:
        return False
    return sum(map(str.__ne__, pattern, main)) <= (len(main) - 2) // 4


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((_unit(one), _unit(other)), key=len)
    are_words = all(re.fullmatch(r"#[^\W\d]+", unit) for unit in (short, long))
    return are_words and spells_out(long[1:], short[1:])


@dataclass(frozen=True)
class CodeFormat:
    """The form of a column of dates, times or codes, whose cells share a shape."""

    shapes: tuple[str, ...]
    # The main templates, which a longer text may hold; and the format of dates.
    templates: tuple[str, ...]
    date_format: str
    # Whether any other shape is wrong, or only one that can be mended.
    is_strict: bool

    @classmethod
    def fitted(cls, counts: Counter[str], templates: Counter[str], are_codes: bool) -> Self | None:
        shapes = Counter[str]()
        for pattern, count in templates.items():
            shapes[shape(pattern)] += count
        ((main, most),) = shapes.most_common(1)
        is_strict = most >= (NEARLY_ALL_CODES if are_codes else NEARLY_ALL) * counts.total()
        if len(counts) < FEWEST_ROWS or (
            not is_strict and (are_codes or 2 * most < counts.total())
        ):
            return None
        usual = [t for t, n in templates.items() if shape(t) == main and n >= 3 * OWN * most]
        usual = [pattern for pattern in usual if not WORD.search(pattern)]
        examples = [text for text in counts if shape(template(text)) == main][:50]
        date_format = common_date_format(examples)
        own = [other for other, count in shapes.items() if 3 * count >= most]
        return cls(tuple(own), () if are_codes else tuple(usual), date_format, is_strict)

    def mended(self, text: str) -> str | None:
        if shape(template(text)) in self.shapes:
            return text
        for pattern in self.templates:
            inner = re.escape(pattern).replace("\\#", r"\d+").replace(HASH, "#")
            if len(found := re.findall(rf"(?<![\d:]){inner}(?![\d:])", text)) == 1:
                return None if qualifies(text.replace(found[0], " ")) else found[0]
        if self.date_format:
            parsed = ParsedDates.of([text])
            days = parsed.days[0, : 2 if parsed.needs_order[0] else 1]
            days = np.unique(days[~np.isnan(days)])
            if len(days) == 1 and not np.nan_to_num(parsed.seconds_of_day[0]):
                return date_text(days[0], self.date_format)
            return None
        return None if self.is_strict else text

    def keeps_meaning(self, text: str, new: str) -> bool:
        """Whether what `mended` makes of a text is a date written anew, or lacks only stops."""
        return new not in text or not loses_meaning(text, new)


def fit_form(counts: Counter[str], is_named_code: bool) -> Quantity | CodeFormat | None:
    """Learn a column's form from the row count of each text. None for words, or too many forms."""
    texts = sorted(text for text in counts if text.casefold() not in PLACEHOLDERS)
    counts = Counter({text: counts[text] for text in texts[:: len(texts) // SAMPLE + 1]})
    templates = Counter[str]()
    for text, count in counts.items():
        templates[template(text)] += count
    with_numbers = Counter({t: n for t, n in templates.items() if "#" in t})
    if with_numbers.total() < max(0.6 * counts.total(), FEWEST_ROWS):
        return None
    ((main, _),) = with_numbers.most_common(1)
    are_digits = all(text.isdigit() for text in counts if template(text) == main)
    is_long = bool(np.median([*map(len, counts)]) >= 5)
    are_codes = is_named_code or (are_digits and is_long)
    if (
        WITH_A_UNIT.fullmatch(main)
        and main.count("#") == 1
        and not are_codes
        and _is_number(counts, main)
    ):
        return Quantity.fitted(counts, templates)
    return CodeFormat.fitted(counts, templates, are_codes)


def _is_number(counts: Counter[str], main: str) -> bool:
    """Whether the main template holds numbers, and not dates with dots, which look the same."""
    examples = [text for text in counts if template(text) == main][:50]
    return not common_date_format(examples)


def mended(text: str, form: Quantity | CodeFormat | None) -> str | None:
    """The text itself if it is in order, "" for no value, and None if no mending is evident."""
    if form and text.casefold() in PLACEHOLDERS:
        return ""
    plain = mended_anywhere(text)
    return form.mended(plain) if form and plain else plain


def is_safe_mending(text: str, new: str, form: Quantity | CodeFormat | None, column: str) -> bool:
    """Whether the text that `mended` gives means the same. "None" may be a zero, and no blank.

    A unit or currency goes without saying if the column's name has it, as "mass (g)" does.
    """
    plain = mended_anywhere(text)
    unit = (plain or "").replace(new, "", 1).strip() if new else ""
    if isinstance(form, Quantity) and unit != "%" and unit in NAME_PARTS.findall(column)[1:]:
        return True
    return new == plain or bool(form and plain and new and form.keeps_meaning(plain, new))
