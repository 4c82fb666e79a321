"""Counts, lists and numbers as they read in a sentence."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Items as "a, b and c", or "a, b and 7 more"."""
    shown = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} and {shown[-1]}"


def shortened(text: str, most: int) -> str:
    text = " ".join(text.splitlines())
    return text if len(text) <= most else text[: most - 1] + "…"


def short_number(value: float, digits: int = 4) -> str:
    """To that many digits, but a number below ten million keeps its whole part: 1547 is shorter than 1.55e+03."""
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(value) < 1e7:
        text = f"{value:.0f}"
    return text.replace("-", "−")
