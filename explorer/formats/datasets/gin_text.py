"""The text format of the data sets in the GIN paper (Xu et al., 2019).

The first line is the number of graphs. Each graph has a line with its size and label, and then a line for each node:
its label, its degree, its neighbours, and any attributes.
"""

from dataclasses import dataclass

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import merge_reverse_edges
from explorer.formats.source import Source, numbered_lines
from explorer.formats.values import collection_names
from explorer.graph import Column, Graph


@dataclass(frozen=True)
class _Node:
    label: str
    #: Numbered within the whole collection.
    neighbours: list[int]
    attributes: list[float]


class _Parser:
    def __init__(self, text: str) -> None:
        self._lines = numbered_lines(text)
        self.line_number = 0
        self.nodes: list[_Node] = []
        self.sizes: list[int] = []
        self.graph_labels: list[str] = []
        self._edge_count = 0

    def _cells(self) -> list[str]:
        line = next(self._lines, None)
        if line is None:
            raise ExplorerError(f"it is cut off after line {self.line_number}")
        self.line_number, text = line
        return text.split()

    def read(self) -> None:
        (graph_count,) = self._cells()
        for _ in range(int(graph_count)):
            self._read_graph()
        if not self.sizes:
            raise ExplorerError("it holds no graph")
        extra = next(self._lines, None)
        if extra is not None:
            raise ExplorerError(f"line {extra[0]}: more graphs than the first line states")

    def _read_graph(self) -> None:
        size, label = self._cells()
        first_node = len(self.nodes)
        limits.check_size(first_node + int(size), self._edge_count)
        for _ in range(int(size)):
            self._read_node(first_node, int(size))
        self.sizes.append(len(self.nodes) - first_node)
        self.graph_labels.append(label)

    def _read_node(self, first_node: int, size: int) -> None:
        label, degree, *rest = self._cells()
        neighbours = [int(cell) for cell in rest[: int(degree)]]
        if len(neighbours) != int(degree) or not all(0 <= node < size for node in neighbours):
            raise ExplorerError(f"line {self.line_number}: expected {degree} neighbours, numbered from 0 to {size - 1}")
        attributes = [float(cell) for cell in rest[len(neighbours) :]]
        if self.nodes and len(attributes) != len(self.nodes[0].attributes):
            raise ExplorerError(f"line {self.line_number}: the node has another number of attributes than the first")
        self.nodes.append(_Node(label, [first_node + node for node in neighbours], attributes))
        self._edge_count += len(neighbours)


def read_gin_text(source: Source, options: ReadOptions) -> Graph:
    parser = _Parser(source.text)
    try:
        parser.read()
    except ExplorerError:
        raise
    except ValueError:
        raise ExplorerError(f"line {parser.line_number}: this does not follow the GIN text format") from None

    nodes = parser.nodes
    node_data = {"label": Column.of_text(node.label for node in nodes)}
    if nodes and nodes[0].attributes:
        node_data["attributes"] = Column(np.array([node.attributes for node in nodes]))
    degrees = np.array([len(node.neighbours) for node in nodes], dtype=np.int64)
    graph = Graph(
        collection_names(parser.sizes),
        np.repeat(np.arange(len(nodes)), degrees),
        np.array([neighbour for node in nodes for neighbour in node.neighbours], dtype=np.int64),
        node_data=node_data,
        part_starts=np.cumsum([0, *parser.sizes]),
        graph_data={"label": Column.of_text(parser.graph_labels)},
        default_features=("label",),
    )
    return merge_reverse_edges(graph, options)
