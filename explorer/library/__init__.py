"""Graphs that come with the app: every module of this package lists some in `EXAMPLES`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from explorer.discovery import declared_in
from explorer.graph import Graph

SHELVES = ("Worked examples", "Hard pairs", "Molecules", "Real networks")


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    shelf: str
    summary: str
    #: Makes one graph, or two to compare.
    build: Callable[[], tuple[Graph, ...]]
    #: For `Settings.changed`, from the defaults.
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: The nodes that are selected at first. With two graphs, names start with "A:" or "B:".
    select: tuple[str, ...] = ()
    layer: int | None = None
    #: Orders the shelf.
    rank: int = 50
    #: The view that it opens in, where that is not the model's own.
    tab: str | None = None


@cache
def all_examples() -> dict[str, Example]:
    found = declared_in("explorer.library", "EXAMPLES")
    found.sort(key=lambda example: (SHELVES.index(example.shelf), example.rank))
    return {example.name: example for example in found}
