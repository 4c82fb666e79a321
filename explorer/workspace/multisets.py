"""Two multisets ("bags") of coloured tokens, each as a star: the tokens are the painted neighbours of a node v."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from explorer.graph import Column, Graph
from explorer.graph.graph import COLOUR
from explorer.layout import EDGE_LENGTH
from explorer.workspace.document import Document, Drawing

TOKENS = ("yellow", "blue", "green", "red")
MAX_TOKENS = 12
_HUB = "v"
Vector = tuple[Fraction, ...]


def bag_graph(tokens: Sequence[str], side: int) -> Graph:
    leaves = [str(number) for number in range(1, len(tokens) + 1)]
    angles = (np.arange(len(tokens)) - (len(tokens) - 1) / 2) * min(0.7, 2 * np.pi / max(len(tokens), 1))
    places = np.vstack([[0, 0], 1.2 * EDGE_LENGTH * np.column_stack([np.sin(angles), np.cos(angles)])])
    return Graph.from_edges(
        ((_HUB, leaf) for leaf in leaves),
        [_HUB],
        node_data={COLOUR: Column.of_text(["grey", *tokens])},
        default_features=(COLOUR,),
        positions=places,
        title=f"Bag {'AB'[side]}",
    )


def _tokens(graph: Graph) -> tuple[str, ...] | None:
    """A graph that was cut from the union of two keeps the "A:" before its names."""
    if (
        not graph.node_count
        or graph.names[0].rpartition(":")[2] != _HUB
        or COLOUR not in graph.node_data
        or graph.directed
    ):
        return None
    ends = np.sort([graph.sources, graph.targets], axis=0)
    is_star = not ends[0].any() and sorted(ends[1].tolist()) == list(range(1, graph.node_count))
    if not is_star or graph.node_count > MAX_TOKENS + 1:
        return None
    colours = graph.node_data[COLOUR].texts()[1:]
    return tuple(map(str, colours)) if set(colours) <= set(TOKENS) else None


def bags_in(graphs: Iterable[Graph]) -> tuple[tuple[str, ...], ...]:
    """The two bags, or none if the graphs are anything else."""
    bags = tuple(bag for bag in map(_tokens, graphs) if bag is not None)
    return bags if len(bags) == 2 else ()


def with_bag(document: Document, side: int, tokens: Sequence[str]) -> Document:
    return document.with_drawing(side, Drawing.of(bag_graph(tokens, side)))


def hubs(document: Document) -> tuple[int, int]:
    return 0, document.offset(1)


def empty_bags() -> Document:
    return Document(tuple(Drawing.of(bag_graph((), side)) for side in (0, 1))).with_settings(model="sum", layers=1)


def pooled(tokens: Sequence[str]) -> dict[str, Vector]:
    """Each aggregator's exact result on the one-hot codes, in the order of `TOKENS`. An empty bag gives zeros."""
    counts = [tokens.count(colour) for colour in TOKENS]
    return {
        "sum": tuple(map(Fraction, counts)),
        "mean": tuple(Fraction(count, len(tokens) or 1) for count in counts),
        "max": tuple(Fraction(min(count, 1)) for count in counts),
    }
