"""Small formats with a node or an edge on each line: DIMACS, Cytoscape's SIF, and TGF."""

import re

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, numbered_lines
from explorer.formats.values import node_name, numbered_names
from explorer.graph import Graph

_PROBLEM = re.compile(r"p\s+([a-z]+)\s+([0-9]{1,30})\s+([0-9]{1,30})\b", re.IGNORECASE)
#: What follows the ends of an edge, by the kind of problem.
_EDGE_VALUES = {"max": ("capacity",), "min": ("least", "capacity", "cost")}


def read_dimacs(source: Source, options: ReadOptions) -> Graph:
    lines = ((number, line) for number, line in numbered_lines(source.text) if line[0] not in "cC%#")
    number, line = next(lines, (1, ""))
    problem = _PROBLEM.match(line)
    if problem is None:
        raise ExplorerError(f"line {number}: expected the problem line, such as: p edge 11 20")
    node_count, edge_count = int(problem[2]), int(problem[3])
    limits.check_claim(source.text, node_count, edge_count)
    builder = GraphBuilder(names=numbered_names(node_count, 1))
    names = _EDGE_VALUES.get(problem[1].lower(), ("weight",))
    for number, line in lines:
        if line[0].isdigit():  # PACE's graphs leave out the e.
            line = f"e {line}"
        kind, *cells = line.split()
        kind = kind.lower()
        if kind in ("e", "a") and len(cells) >= 2:
            start, end = (node_name(cell, node_count, number) for cell in cells[:2])
            builder.edge(start, end, dict(zip(names, cells[2:], strict=False)), kind == "a")
        elif kind == "n" and cells:
            builder.describe(node_name(cells[0], node_count, number), {"value": cells[1]} if cells[1:] else {})
        elif kind == "v" and len(cells) >= 3:
            builder.describe(node_name(cells[0], node_count, number), {}, (cells[1], cells[2]))
        elif kind not in ("d", "x"):
            raise ExplorerError(f"line {number}: expected an edge, such as: e 1 2")
    # Some of the standard instances count each edge twice.
    if builder.edge_count < edge_count and edge_count != 2 * builder.edge_count:
        raise ExplorerError(f"it states {edge_count:,} edges but holds {builder.edge_count:,}; it may be cut off")
    if builder.edge_count != edge_count:
        builder.note(f"The file states {edge_count:,} edges but holds {builder.edge_count:,}.")
    return builder.graph(options, untyped=True)


def read_sif(source: Source, options: ReadOptions) -> Graph:
    """A source, a relation and any number of targets. Names may hold spaces if tabs part them."""
    builder = GraphBuilder()
    has_tabs = any("\t" in line for _, line in numbered_lines(source.text))
    for number, line in numbered_lines(source.text):
        if line.startswith("# "):
            continue
        cells = [cell.strip() for cell in line.split("\t" if has_tabs else None) if cell.strip()]
        if len(cells) == 2:
            raise ExplorerError(f"line {number}: expected a node alone, or a source, a relation and its targets")
        if len(cells) == 1 and len(line.split()) > 2:
            builder.note("The file has tabs, so a line without any is the name of one node.")
        for name in (cells[0], *cells[2:]):
            builder.describe(name, {})
        for target in cells[2:]:
            builder.edge(cells[0], target, {"relation": cells[1]})
    return builder.graph(options)


def read_tgf(source: Source, options: ReadOptions) -> Graph:
    """Nodes, a line with #, then edges; each may end in a label."""
    builder = GraphBuilder()
    among_edges = False
    for number, line in numbered_lines(source.text):
        if line.startswith("#"):
            is_leading_comment = line != "#" and not builder.index
            among_edges = among_edges or not is_leading_comment
            continue
        id_count = 2 if among_edges else 1
        cells = line.split(None, id_count)
        values = {"label": cells[id_count]} if len(cells) > id_count else {}
        if not among_edges:
            builder.node(cells[0], values)
        elif len(cells) < 2:
            raise ExplorerError(f"line {number}: an edge needs the ids of two nodes")
        else:
            builder.edge(cells[0], cells[1], values)
    if not among_edges:
        builder.note("No line with # parts the nodes from the edges, so every line was read as a node.")
    builder.drop_repeated_names("label")
    return builder.graph(options)
