"""Skipping a title, export details or a Markdown fence above a file's content."""

import re

from explorer.formats.source import Source
from explorer.prose import counted, shortened

MAX_PREAMBLE_LINES = 30
_COMMENT_MARKS = ("#", "%", "//", "/*", "c ")
_CLOSING_FENCE = re.compile(r"\n```\s*\Z")
#: Where any words make a valid line, only a short title is told from the content.
_MAX_TITLE_LINES = 5


def skipped_note(lines: list[str], content: str) -> str:
    return f"Skipped {counted(len(lines), 'line')} above the {content}, starting with “{shortened(lines[0], 40)}”."


def lines_before(text: str, first_line: str) -> int:
    """How many lines precede the first that matches the pattern; 0 if none near the top does."""
    lines = text.split("\n", MAX_PREAMBLE_LINES)[:MAX_PREAMBLE_LINES]
    for number, line in enumerate(lines):
        if re.match(first_line, line.strip()):
            return number
    return 0


def title_lines(text: str) -> int:
    """For formats without keywords: how many lines at the top are unlike the rest, and name none of its nodes."""
    lines = [line.split() for line in text.split("\n")]
    if lines[0] and lines[0][0].startswith("```"):
        return 1
    for count in range(min(_MAX_TITLE_LINES, len(lines) - 1), 0, -1):
        title = [words for words in lines[:count] if words]
        rest = [words for words in lines[count:] if words and not words[0].startswith("#")]
        if not title or len(rest) < 2 or any(words[0].startswith("#") for words in title):
            continue
        names = {word for words in rest for word in words}
        if any(word in names or word.isdecimal() for words in title for word in words[:2]):
            continue
        is_set_apart = not lines[count] and all(len(words) > 1 for words in title)
        rest_is_numbered = all(words[0].isdecimal() for words in rest)
        lengths = {len(words) for words in rest}
        is_longer = "\t" not in text and len(rest) > 2 and all(len(words) > max(lengths) for words in title)
        if is_set_apart or rest_is_numbered or (is_longer and len(lengths) == 1):
            return count
    return 0


def without_first_lines(source: Source, count: int) -> Source:
    """The file with those lines left blank, so that messages still give the right line numbers."""
    lines = source.head.split("\n")[:count]
    if not any(line.strip() for line in lines):
        return source
    *lines, rest = source.text.split("\n", count)
    trimmed = source.with_text("\n" * count + _CLOSING_FENCE.sub("\n", rest))
    prose = [line.strip() for line in lines if line.strip() and not line.strip().startswith(_COMMENT_MARKS)]
    if prose:
        trimmed.notes.append(skipped_note(prose, "graph"))
    return trimmed
