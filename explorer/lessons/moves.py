"""The moves that a build question may allow: how to recognise one, and how to list them all."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from explorer.graph import Graph
from explorer.graph.graph import COLOUR
from explorer.lessons.lesson import Solution
from explorer.models import Settings, all_models
from explorer.scene.palette import PALETTE
from explorer.workspace.document import Document


class Move(NamedTuple):
    #: Follows "by".
    title: str
    #: The canvas tool that makes it.
    tool: str
    #: For a learner who has done something else.
    reminder: str
    #: Given the document before and after.
    was_made: Callable[[Document, Document], bool]
    candidates: Callable[[Document], Iterator[Solution]]


def _edges(graph: Graph) -> Counter[tuple[int, ...]]:
    ends = zip(graph.sources.tolist(), graph.targets.tolist(), strict=True)
    return Counter(pair if graph.directed else tuple(sorted(pair)) for pair in ends)


def _paint(graph: Graph) -> list[str | None]:
    if COLOUR not in graph.node_data:
        return [None] * graph.node_count
    return list(graph.node_data[COLOUR].texts())


def _types(graph: Graph) -> list[str | None]:
    return [None] * graph.node_count if graph.node_types is None else list(graph.node_types.texts())


def _has_same_model(before: Settings, after: Settings) -> bool:
    """Painting adds the paint to an input that was chosen."""
    if before.features is not None and after == before.changed(features=(COLOUR, *before.features)):
        return True
    return after == before


def _changes(start: Document, attempt: Document) -> tuple[int, int] | None:
    """How many edges were added and how many nodes painted, or None if the graphs changed in any other way."""
    before = start.whole
    after = attempt.whole
    if (before.names, before.directed, _types(before)) != (after.names, after.directed, _types(after)):
        return None
    if _edges(before) - _edges(after):
        return None
    painted = sum(old != new for old, new in zip(_paint(before), _paint(after), strict=True))
    return after.edge_count - before.edge_count, painted


def _edited(edges: int, painted: int, start: Document, attempt: Document) -> bool:
    return _has_same_model(start.settings, attempt.settings) and _changes(start, attempt) == (edges, painted)


def _only_model_changed(start: Document, attempt: Document) -> bool:
    has_same_depth = start.settings.layers == attempt.settings.layers
    return (
        has_same_depth and start.settings.features == attempt.settings.features and _changes(start, attempt) == (0, 0)
    )


def _missing_edges(graph: Graph) -> Iterator[tuple[str, ...]]:
    present = _edges(graph)
    pairs = permutations if graph.directed else combinations
    for first, second in pairs(range(graph.node_count), 2):
        if graph.parts[first] == graph.parts[second] and (first, second) not in present:
            yield graph.names[first], graph.names[second]


def _one_edge(document: Document) -> Iterator[Solution]:
    return (Solution(join=(edge,)) for edge in _missing_edges(document.whole))


def _two_edges(document: Document) -> Iterator[Solution]:
    earlier: list[tuple[str, ...]] = []  # `combinations` would first list every missing edge of a large graph
    for edge in _missing_edges(document.whole):
        for other in earlier:
            yield Solution(join=(other, edge))
        earlier.append(edge)


def _one_paint(document: Document) -> Iterator[Solution]:
    """A colour that no node has stands for all such colours."""
    paint = _paint(document.whole)
    unused = [colour for colour in PALETTE if colour not in paint]
    colours = [*unused[:1], *(colour for colour in PALETTE if colour in paint)]
    for colour in colours:
        for name, own in zip(document.whole.names, paint, strict=True):
            if own != colour:
                yield Solution(paint={colour: (name,)})


def _models(document: Document) -> Iterator[Solution]:
    for name, model in all_models().items():
        init = document.settings.init if document.settings.init in model.inits else model.inits[0]
        yield Solution(changes={"model": name, "init": init})


_NOTHING_ELSE = "and change nothing else. Ctrl+Z undoes."
MOVES = {
    "edge": Move("adding one edge", "edge", f"Add just one edge, {_NOTHING_ELSE}", partial(_edited, 1, 0), _one_edge),
    "two-edges": Move(
        "adding two edges", "edge", f"Add just two edges, {_NOTHING_ELSE}", partial(_edited, 2, 0), _two_edges
    ),
    "paint": Move(
        "painting one node", "paint", f"Paint just one node, {_NOTHING_ELSE}", partial(_edited, 0, 1), _one_paint
    ),
    "model": Move("choosing another model", "select", f"Choose a model, {_NOTHING_ELSE}", _only_model_changed, _models),
}
