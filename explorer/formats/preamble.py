"""Skipping a title, export details or a Markdown fence above a file's content."""

import re

from explorer.formats.source import Source
from explorer.prose import counted, shortened

MAX_PREAMBLE_LINES = 30
_COMMENT_MARKS = ("#", "%", "//", "/*", "c ")
_CLOSING_FENCE = re.compile(r"\n```\s*\Z")
#: Where any words make a valid line, only a short title is told from the content.
_MAX_TITLE_LINES = 5
_SAMPLE_CHARACTERS = 1_000_000


def skipped_note(lines: list[str], content: str) -> str:
    return f"Skipped {counted(len(lines), 'line')} above the {content}, starting with “{shortened(lines[0], 40)}”."


def lines_before(text: str, first_line: str) -> int:
    """How many lines precede the first that matches the pattern; 0 if none near the top does."""
    lines = text.split("\n", MAX_PREAMBLE_LINES)[:MAX_PREAMBLE_LINES]
    for number, line in enumerate(lines):
        if re.match(first_line, line.strip()):
            return number
    return 0


def _words_by_line(text: str) -> list[list[str]]:
    return [re.findall(r"[^\s,;]+", line) for line in text[:_SAMPLE_CHARACTERS].split("\n")]


def _content(lines: list[list[str]]) -> list[list[str]]:
    return [words for words in lines if words and not words[0].startswith("#")]


def _stands_apart(title: list[list[str]], rest: list[list[str]]) -> bool:
    """Whether no line of the title starts with a number, a comment mark or a name of the rest."""
    names = {word for words in rest for word in words}
    first_words = [word for words in title for word in words[:2]]
    return not any(word in names or word.isdecimal() or word.startswith("#") for word in first_words)


def _may_be_sentence(words: list[str]) -> bool:
    return len(words) > 1 and len(words[0]) > 1 and words[0].istitle()


def title_lines(text: str) -> int:
    """For formats without keywords: how many lines at the top are unlike the rest, and name none of its nodes."""
    if text.startswith("```"):
        return 1
    lines = _words_by_line(text)
    for count in range(min(_MAX_TITLE_LINES, len(lines) - 1), 0, -1):
        title = [words for words in lines[:count] if words]
        rest = _content(lines[count:])
        if not title or len(rest) < 2 or not _stands_apart(title, rest):
            continue
        lists_numbered_nodes = len(title[-1]) > 1 and all(map(str.isdecimal, title[-1][1:]))
        if all(words[0].isdecimal() for words in rest) and not lists_numbered_nodes:
            return count
        lengths = {len(words) for words in rest}
        breaks_pattern = "\t" not in text and len(lengths) == 1 and all(len(words) not in lengths for words in title)
        if all(map(_may_be_sentence, title)) and (not lines[count] or breaks_pattern):
            return count
    return 0


def possible_title(text: str) -> list[str]:
    """A note, if a first line that is read as data could be a title."""
    first, *rest = _words_by_line(text)
    if _may_be_sentence(first) and len(_content(rest)) > 1 and _stands_apart([first], _content(rest)):
        return ["Line 1 names no node of the other lines, and is read as data; if it is a title, start it with “# ”."]
    return []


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
