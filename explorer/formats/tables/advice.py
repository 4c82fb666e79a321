"""Advice on a table that cannot be read. Each suggestion is tried, and only one that works is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.graph import Graph

_SEPARATOR_NAMES = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon"}


@dataclass(frozen=True)
class Suggestion:
    text: str
    #: Fields of `ReadOptions`.
    changes: dict[str, Any]


AS_EDGES = Suggestion("--format edges reads each line as one edge", {"format": "edges"})
AS_NODES = Suggestion("--format nodes reads each line as one node", {"format": "nodes"})
AS_LISTS = Suggestion("--format adjlist reads each line as a node and its neighbours", {"format": "adjlist"})


class UnclearTable(ExplorerError):
    """A table that other options might read."""

    def __init__(self, cause: str, suggestions: Sequence[Suggestion] = ()) -> None:
        super().__init__(cause)
        self.suggestions = suggestions


def other_separators(cells: Sequence[str]) -> list[Suggestion]:
    """A suggestion for each sign within the cells that might part them."""
    suggestions = []
    for sign in "\t;,| /:":
        if any(sign in cell for cell in cells):
            name = _SEPARATOR_NAMES.get(sign, f'"{sign}"')
            suggestions.append(Suggestion(f"--separator {name} reads it", {"separator": sign}))
    return suggestions


def with_tried_advice(error: UnclearTable, options: ReadOptions, read: Callable[[ReadOptions], Graph]) -> ExplorerError:
    """The error with those of its suggestions that give a graph, each with that graph's size."""
    advice = []
    for suggestion in error.suggestions:
        try:
            graph = read(replace(options, **suggestion.changes))
        except ExplorerError:
            continue
        if graph.edge_count or suggestion is AS_NODES:
            advice.append(f"{suggestion.text} ({graph.summary()})")
    if not advice:
        return ExplorerError(str(error))
    return ExplorerError(f"{error}; {', or '.join(advice)}")
