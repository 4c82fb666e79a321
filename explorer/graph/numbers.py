"""Numbers as people spell them in text: with decimal commas, thousands marks, and words for a missing value."""

import itertools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from explorer.arrays import Array

# A leading zero marks a code such as 007, which is text.
_NUMBER = re.compile(r"[+-]?(((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)", re.IGNORECASE)
_WHOLE = re.compile(r"[+-]?[0-9]+")
_DECIMAL_COMMA = re.compile(r"[+-]?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]+)?([eE][+-]?[0-9]+)?")
_THOUSANDS_COMMAS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_THOUSANDS_POINTS = re.compile(r"[+-]?(0|[1-9][0-9]{0,2}(\.[0-9]{3})*)")
_THOUSANDS_SPACES = re.compile(r"[+-]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]*)?")
_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"})
#: Longer whole numbers are identifiers, which would overflow an int64, or round to one another as floats.
_MAX_INTEGER_DIGITS = 18
_MAX_FLOAT_DIGITS = 15


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def is_number(text: str) -> bool:
    """Whether this looks like a number in any spelling, 007 and 1,5 included."""
    return bool(_NUMBER.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text) or _THOUSANDS_COMMAS.fullmatch(text))


def possible_thousands(texts: Sequence[str]) -> list[str]:
    """The texts with a point, if every point could mark thousands as well as decimals, as in 1.200 and 950."""
    if not all(_THOUSANDS_POINTS.fullmatch(text) or is_missing(text) for text in texts):
        return []
    if any(text.count(".") > 1 for text in texts):
        return []  # 1.200.000 leaves no doubt.
    return [text for text in texts if "." in text]


def unclear_point(texts: Sequence[str]) -> str | None:
    """A number such as 1.200 beside one such as 950: no program that writes decimals pads one and not the other."""
    padded = [text for text in possible_thousands(texts) if text.endswith("0")]
    if padded and any(_WHOLE.fullmatch(text) and text != "0" for text in texts):
        return padded[0]
    return None


def _without_regional_marks(texts: list[str]) -> list[str]:
    """Numbers as Python spells them. They stay as they are if, like 1,200 alone, they can be read in two ways."""
    texts = [unicodedata.normalize("NFKC", text).replace("−", "-").strip() for text in texts]
    texts = [text.replace(" ", "") if _THOUSANDS_SPACES.fullmatch(text) else text for text in texts]
    fits_decimal_point = all(_NUMBER.fullmatch(text) or _THOUSANDS_COMMAS.fullmatch(text) for text in texts)
    fits_decimal_comma = all(map(_DECIMAL_COMMA.fullmatch, texts))
    if fits_decimal_point and not fits_decimal_comma:
        return [text.replace(",", "") for text in texts]
    if fits_decimal_comma and not fits_decimal_point:
        return [text.replace(".", "").replace(",", ".") for text in texts]
    return texts


def parse_numbers(texts: Sequence[str]) -> Array | None:
    """The numbers that the texts spell, with NaN for the missing. None if any is no number."""
    is_present = [not is_missing(text) for text in texts]
    present = list(itertools.compress(texts, is_present))
    if not all(map(_NUMBER.fullmatch, present)):
        present = _without_regional_marks(present)
    if not present or not all(map(_NUMBER.fullmatch, present)):
        return None
    if all(map(_WHOLE.fullmatch, present)):
        max_digits = _MAX_INTEGER_DIGITS if all(is_present) else _MAX_FLOAT_DIGITS
        if max(map(len, present)) > max_digits:
            return None
        if all(is_present):
            return np.array(list(map(int, present)), dtype=np.int64)
    numbers = np.full(len(texts), np.nan)
    numbers[is_present] = list(map(float, present))
    return numbers
