"""nauty's graph6, sparse6 and digraph6: one graph a line, six bits a character."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.export_warnings import structure_only_warnings
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import has_parallel_edges
from explorer.formats.source import Source, numbered_lines
from explorer.formats.values import collection_names
from explorer.graph import Graph
from explorer.graph.parts import both_ways
from explorer.progress import report

#: Added to six bits, it makes a printable character.
_BIAS = 63
_HEADER = re.compile(r">>(graph6|sparse6|digraph6)<<")
_CODE = re.compile(r"[:&]?[?-~]+")
#: The dense formats take n² bits.
_MAX_DENSE_NODES = 20_000


def _bits(text: str) -> Array:
    sixes: Array = (np.frombuffer(text.encode(), np.uint8) - _BIAS) << 2
    return np.unpackbits(sixes[:, None], axis=1, count=6).ravel()


def _split_size(code: str, line: int) -> tuple[int, str]:
    """The number of nodes, and the characters of the edges. Larger numbers follow one or two tildes."""
    if code.startswith("~~"):
        start, end = 2, 8
    elif code.startswith("~"):
        start, end = 1, 4
    else:
        start, end = 0, 1
    if len(code) < end:
        raise ExplorerError(f"line {line}: the graph is cut off")
    size = 0
    for character in code[start:end]:
        size = 64 * size + ord(character) - _BIAS
    return size, code[end:]


def _bit_count(size: int, directed: bool) -> int:
    return size * size if directed else size * (size - 1) // 2


def _dense_edges(bodies: list[str], size: int, directed: bool) -> tuple[Array, Array, Array]:
    """For graphs of one size, each edge's graph, source and target.

    digraph6 lists the adjacency matrix row by row, and graph6 its upper triangle column by column.
    """
    bits = _bits("".join(bodies)).reshape(len(bodies), 6 * len(bodies[0]))[:, : _bit_count(size, directed)]
    limits.check_size(edges=int(np.count_nonzero(bits)))
    graphs, places = np.nonzero(bits)
    if directed:
        return graphs, places // max(size, 1), places % max(size, 1)
    column_starts = np.arange(size) * (np.arange(size) - 1) // 2
    targets = np.searchsorted(column_starts, places, side="right") - 1
    return graphs, places - column_starts[targets], targets


def _node_bits(size: int) -> int:
    """The bits that sparse6 gives to a node's number."""
    return (size - 1).bit_length() if size > 1 else 1


def _sparse_edges(body: str, size: int) -> tuple[Array, Array]:
    """sparse6 is a stream of items, each one bit and a node's number."""
    width = _node_bits(size)
    bits = _bits(body)
    limits.check_size(edges=len(bits) // (width + 1) // 2)
    items = bits[: len(bits) - len(bits) % (width + 1)].reshape(-1, width + 1)
    named = np.zeros(len(items), dtype=np.int64)
    for bit in items.T[1:]:
        named = 2 * named + bit
    # Each item adds its first bit to the current node, then jumps to the node it names if that lies ahead.
    steps = np.cumsum(items[:, 0], dtype=np.int64)
    jumped = np.maximum.accumulate(np.concatenate([[0], named - steps]))
    current = jumped[:-1] + steps
    is_edge = (named <= current) & (current < size)
    return named[is_edge], current[is_edge]


def read_graph6(source: Source, options: ReadOptions) -> Graph:
    sizes: list[int] = []
    # Graphs of one size and kind are decoded together: their characters, by their number in the file.
    dense: dict[tuple[int, bool], dict[int, str]] = {}
    blocks = []
    directions = set()
    node_count = 0
    for line, code in numbered_lines(_HEADER.sub("", source.text)):
        if code.startswith("#"):
            continue
        if not _CODE.fullmatch(code):
            raise ExplorerError(
                f"line {line}: this is not graph6, sparse6 or digraph6, whose characters run from ? to ~"
            )
        size, body = _split_size(code.lstrip(":&"), line)
        node_count += size
        limits.check_claim(source.text, nodes=max(node_count, len(sizes)))
        directed = code[0] == "&"
        directions.add(directed)
        length = (_bit_count(size, directed) + 5) // 6
        if code[0] == ":":
            sources, targets = _sparse_edges(body, size)
            blocks.append((np.full(len(sources), len(sizes)), sources, targets))
        elif len(body) != length:
            raise ExplorerError(f"line {line}: {size:,} nodes need {length:,} characters of edges, not {len(body):,}")
        else:
            dense.setdefault((size, directed), {})[len(sizes)] = body
        sizes.append(size)
    if not sizes:
        raise ExplorerError("it holds no graph")
    if len(directions) > 1:
        raise ExplorerError("it mixes directed and undirected graphs")
    for (size, directed), bodies in dense.items():
        report("Reading")
        members, sources, targets = _dense_edges(list(bodies.values()), size, directed)
        blocks.append((np.array(list(bodies))[members], sources, targets))
    graphs, sources, targets = (np.concatenate(column) for column in zip(*blocks, strict=True))
    starts = np.cumsum([0, *sizes])
    order = np.argsort(graphs, kind="stable")
    graph = Graph(
        collection_names(sizes),
        (sources + starts[graphs])[order],
        (targets + starts[graphs])[order],
        directed=directions.pop(),
        part_starts=starts if len(sizes) > 1 else None,
    )
    return both_ways(graph) if options.directed else graph


def _characters(bits: Array, padding: int = 0) -> str:
    padded = np.concatenate([bits.astype(np.uint8), np.full(-len(bits) % 6, padding, dtype=np.uint8)])
    return ((np.packbits(padded.reshape(-1, 6), axis=1) >> 2) + _BIAS).tobytes().decode()


def _size_code(size: int) -> str:
    if size < 63:
        prefix, length = "", 1
    elif size < 258_048:
        prefix, length = "~", 3
    else:
        prefix, length = "~~", 6
    digits = [size // 64**place % 64 for place in reversed(range(length))]
    return prefix + "".join(chr(digit + _BIAS) for digit in digits)


def _dense_code(size: int, sources: Array, targets: Array, directed: bool) -> str:
    limits.check_count(size, _MAX_DENSE_NODES, "nodes in one graph6 line (sparse6, .s6, takes more)")
    bits = np.zeros(_bit_count(size, directed), dtype=np.uint8)
    if directed:
        bits[sources * size + targets] = 1
        return "&" + _size_code(size) + _characters(bits)
    low, high = np.minimum(sources, targets), np.maximum(sources, targets)
    places = high * (high - 1) // 2 + low
    bits[places[low < high]] = 1
    return _size_code(size) + _characters(bits)


def _sparse_code(size: int, sources: Array, targets: Array) -> str:
    width = _node_bits(size)
    low, high = np.minimum(sources, targets), np.maximum(sources, targets)
    order = np.lexsort((low, high))
    low, high = low[order], high[order]
    gaps = np.diff(high, prepend=0)
    jumps = np.flatnonzero(gaps > 1)
    # An item's leading bit steps to the next node. A longer way takes an item of its own, which names the node.
    step_bit = 1 << width
    items = np.where(gaps == 1, low | step_bit, low)
    items = np.insert(items, jumps, high[jumps] | step_bit)
    bits = np.stack([((items >> place) & 1).astype(np.uint8) for place in range(width, -1, -1)], axis=1).ravel()
    # The specification's special case: padding of ones alone would read as a loop on the last node.
    if size == step_bit and -len(bits) % 6 > width and len(high) and high[-1] == size - 2:
        bits = np.append(bits, 0)
    return ":" + _size_code(size) + _characters(bits, padding=1)


def _each_graph(graph: Graph) -> Iterator[tuple[int, Array, Array]]:
    starts = np.array([0, graph.node_count]) if graph.part_starts is None else graph.part_starts
    order = np.argsort(graph.sources, kind="stable")
    sources, targets = graph.sources[order], graph.targets[order]
    cuts = np.searchsorted(sources, starts)
    for start, end, first, last in zip(starts.tolist(), starts[1:].tolist(), cuts, cuts[1:], strict=False):
        yield end - start, sources[first:last] - start, targets[first:last] - start


def _warnings(graph: Graph, name: str, *, keeps_direction: bool, keeps_loops: bool, keeps_parallel: bool) -> list[str]:
    lost = []
    sizes = [graph.node_count] if graph.part_starts is None else np.diff(graph.part_starts).tolist()
    if graph.names != collection_names(sizes):
        lost.append("node names")
    if graph.directed and not keeps_direction:
        lost.append("direction")
    if graph.loop_count and not keeps_loops:
        lost.append("self-loops")
    if not keeps_parallel and has_parallel_edges(replace(graph, directed=graph.directed and keeps_direction)):
        lost.append("repeated edges")
    return structure_only_warnings(graph, name, lost)


def write_graph6(graph: Graph, notes: list[str]) -> Iterator[str]:
    notes += _warnings(graph, "graph6", keeps_direction=False, keeps_loops=False, keeps_parallel=False)
    return (_dense_code(*part, directed=False) + "\n" for part in _each_graph(graph))


def write_digraph6(graph: Graph, notes: list[str]) -> Iterator[str]:
    notes += _warnings(graph, "digraph6", keeps_direction=True, keeps_loops=True, keeps_parallel=False)
    if not graph.directed:
        notes.append("digraph6 is directed: each edge is written as an arc in both directions.")
    return (_dense_code(*part, directed=True) + "\n" for part in _each_graph(both_ways(graph)))


def write_sparse6(graph: Graph, notes: list[str]) -> Iterator[str]:
    notes += _warnings(graph, "sparse6", keeps_direction=False, keeps_loops=True, keeps_parallel=True)
    return (_sparse_code(*part) + "\n" for part in _each_graph(graph))
