"""The text format of the data sets in the GIN paper (Xu et al., 2019)."""

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import folded
from explorer.formats.source import Source, numbered_lines
from explorer.formats.values import collection_names
from explorer.graph import Column, Graph


def read_gin_text(source: Source, options: ReadOptions) -> Graph:
    """The number of graphs; then for each its size and label, and a line per node: label, degree, neighbours."""
    lines = numbered_lines(source.text)
    sizes, graph_labels, labels, degrees, attributes = [], [], [], [], []
    targets: list[int] = []
    number, start = 0, 0
    try:
        number, line = next(lines)
        for _ in range(int(line)):
            number, line = next(lines)
            count, label = line.split()
            limits.check_size(start + (size := int(count)), len(targets))
            for _ in range(size):
                number, line = next(lines)
                tag, degree, *rest = line.split()
                neighbours = [int(cell) for cell in rest[: int(degree)]]
                if len(neighbours) != int(degree) or not all(0 <= node < size for node in neighbours):
                    raise ExplorerError(f"line {number}: expected {degree} neighbours, numbered from 0 to {size - 1}")
                labels.append(tag)
                degrees.append(len(neighbours))
                targets += [start + node for node in neighbours]
                attributes.append([float(cell) for cell in rest[len(neighbours) :]])
                if len(attributes[-1]) != len(attributes[0]):
                    raise ExplorerError(f"line {number}: the node has another number of attributes than the first")
            sizes.append(len(labels) - start)
            graph_labels.append(label)
            start = len(labels)
    except StopIteration:
        raise ExplorerError(f"it is cut off after line {number}") from None
    except ExplorerError:
        raise
    except ValueError:
        raise ExplorerError(f"line {number}: this does not follow the GIN text format") from None
    if not sizes or (extra := next(lines, None)):
        raise ExplorerError(
            f"line {extra[0]}: more graphs than the first line states" if sizes and extra else "it holds no graph"
        )
    node_data = {"label": Column.of_text(labels)}
    if attributes and attributes[0]:
        node_data["attributes"] = Column(np.array(attributes))
    graph = Graph(
        collection_names(sizes),
        np.repeat(np.arange(len(labels)), np.array(degrees, dtype=np.int64)),
        np.array(targets, dtype=np.int64),
        node_data=node_data,
        part_starts=np.cumsum([0, *sizes]),
        graph_data={"label": Column.of_text(graph_labels)},
        default_features=("label",),
    )
    return folded(graph, options)
