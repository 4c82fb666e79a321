"""Edges as people type them and Python prints them: a -> b, 0-1, [(0, 1), (1, 2)], and a: b c."""

import ast
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats.graph_builder import GraphBuilder
from explorer.formats.options import ReadOptions
from explorer.formats.preamble import skipped_note
from explorer.formats.source import numbered_lines
from explorer.formats.tables.rows import COMMENT_MARKS
from explorer.graph import Graph
from explorer.graph.numbers import is_number

#: Adds a line's edges to the builder, and says whether the line is in its notation.
LineReader = Callable[[str, GraphBuilder], bool]

_MAX_TITLE_LINES = 3
_LINK = re.compile(r"\s*(<->|<-|-?->|→|--?|–|—)\s*")
_NAME = r"[\w.]++"
_CHAIN = rf"{_NAME}(?:(?:\s*(?:<->|<-|-?->|→|--|–|—)\s*|-| - ){_NAME})++"
_ITEM = r"""(?:'[^']*+'|"[^"]*+"|[\w.+-]++)"""
_TUPLE = re.compile(rf"[(\[]\s*({_ITEM})\s*,\s*({_ITEM})\s*(?:,\s*(\{{[^{{}}]*+\}}|{_ITEM})\s*)?[)\]]")
_DICTIONARY_LINE = re.compile(r"([^\s,;]++)[ \t]+([^\s,;]++)[ \t]+(\{.*\})")
_NUMBERS = r"\[[-+.eE0-9,\s]++\]"
_GRID = re.compile(rf"\s*+(?:\w++\s*+=\s*+)?(?:[\w.]++\()?\[\s*+((?:{_NUMBERS}[,\s]*+)++)\](?:,[^()]*+)?\)?\s*+")


def number_grid(text: str) -> str | None:
    """A matrix or an edge_index as Python prints it, as plain rows. Rows of two numbers are pairs in any reading."""
    grid = _GRID.fullmatch(text)
    if grid is None:
        return None
    rows = [row.replace(",", " ").split() for row in re.findall(r"\[([^]]*)\]", grid[1])]
    if len(rows[0]) < 3 or any(len(row) != len(rows[0]) for row in rows):
        return None
    return "\n".join(" ".join(cell.removesuffix(".") for cell in row) for row in rows)


def _dictionary(text: str, builder: GraphBuilder) -> dict[str, Any]:
    """numpy prints its numbers as np.float64(0.5), which is no literal."""
    literal = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text[:100_000])
    try:
        if literal == "{}":
            return {}
        return {str(key): value for key, value in ast.literal_eval(literal).items()}
    except (ValueError, TypeError, SyntaxError, AttributeError, RecursionError, MemoryError):
        builder.note("Skipped the attributes of edges where they are not plain values.")
        return {}


def _read_dictionary_line(line: str, builder: GraphBuilder) -> bool:
    """networkx's default edge list: a b {'weight': 2}."""
    match = _DICTIONARY_LINE.fullmatch(line)
    if match is None:
        return False
    source, target, attributes = match.groups()
    builder.edge(source, target, _dictionary(attributes, builder))
    return True


def _unquoted(item: str) -> str:
    return item[1:-1] if item[0] in "'\"" else item


def _third_item(item: str, builder: GraphBuilder) -> dict[str, Any]:
    if not item:
        return {}
    if item.startswith("{"):
        return _dictionary(item, builder)
    if is_number(item) and item.count(".") < 2:
        return {"weight": float(item)}
    return {"relation": _unquoted(item)}


def _read_tuples(line: str, builder: GraphBuilder) -> bool:
    """Python's pairs and triples: edges = [(0, 1), (1, 2, 0.5)]."""
    if not re.fullmatch(r"(\w+\s*=)?[][(){},;\s]*", _TUPLE.sub("", line)):
        return False
    for source, target, third in _TUPLE.findall(line):
        builder.edge(_unquoted(source), _unquoted(target), _third_item(third, builder))
    return True


def _read_chains(line: str, builder: GraphBuilder) -> bool:
    """Names joined by arrows or dashes: a -> b -> c, or 0-1, 1-2, 2-0."""
    chains = [chain.strip() for chain in re.split("[,;]", line) if chain.strip()]
    if not all(re.fullmatch(f"{_CHAIN}|{_NAME}", chain) for chain in chains):
        return False
    is_list = len(chains) > 2 and all(re.fullmatch(r"\w{1,3}-\w{1,3}", chain) for chain in chains)
    if len(chains) > 1 and not is_list and not re.search("[<>→]|--", line):
        return False  # a row of names that may hold hyphens
    for chain in chains:
        pieces = _LINK.split(chain)
        names = pieces[0::2]
        for name in names:
            builder.describe(name, {})
        for source, link, target in zip(names, pieces[1::2], names[1:], strict=False):
            if link != "<-":
                builder.edge(source, target, {}, link in ("->", "-->", "→", "<->"))
            if link in ("<-", "<->"):
                builder.edge(target, source, {}, True)
    return True


def _read_neighbours(line: str, builder: GraphBuilder) -> bool:
    """A node, a colon and its neighbours: a: b c."""
    match = re.fullmatch(rf"({_NAME}) ?:(?:\s+\[?([\w.,\s]*+)\]?,?)?", line)
    if match is None:
        return False
    others = re.findall(_NAME, match[2] or "")
    for name in (match[1], *others):
        builder.describe(name, {})
    for other in others:
        builder.edge(match[1], other, {})
    return True


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in numbered_lines(text) if not line.startswith(COMMENT_MARKS))


def _fits(add_line: LineReader, head: list[str], min_edges: int) -> bool:
    builder = GraphBuilder()
    return all(add_line(line, builder) for line in head) and builder.edge_count >= min_edges


def notation_graph(text: str, options: ReadOptions) -> Graph | None:
    """The graph, if the text starts in one of these notations, at once or under a title."""
    head_end = text.find("\n", 2000)
    head = [line for _, line in _lines(text if head_end < 0 else text[:head_end])]
    for skipped in range(min(_MAX_TITLE_LINES, len(head)) + 1):
        title, content = head[:skipped], head[skipped:]
        if title and not _is_title(title[-1], content):
            break
        for add_line in (_read_dictionary_line, _read_tuples, _read_chains, _read_neighbours):
            if _fits(add_line, content, min_edges=len(title) + 1):
                return _read_lines(text, add_line, title, options)
    return None


def _is_title(line: str, below: list[str]) -> bool:
    """Whether the line has words, and starts with none of the names below it."""
    words = re.findall(r"\w+", line)
    return bool(words) and not words[0].isdecimal() and words[0] not in re.findall(r"\w+", " ".join(below))


def _read_lines(text: str, add_line: LineReader, title: list[str], options: ReadOptions) -> Graph:
    builder = GraphBuilder()
    if title:
        builder.note(skipped_note(title, "edges"))
    for number, line in itertools.islice(_lines(text), len(title), None):
        if not add_line(line, builder):
            raise ExplorerError(f"line {number}: expected edges written as on the first lines")
    return builder.graph(options)
