"""Every format in one table: its name, suffixes, reader and writers. Modules load when first used."""

import importlib
import re
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Format:
    description: str
    suffixes: tuple[str, ...]
    #: "module.function" within this package.
    reader: str
    #: How such a file starts, for when its suffix does not say.
    signature: str | None = None
    #: By suffix.
    writers: dict[str, str] = field(default_factory=dict)


_TABLE = "tables.reading.read_table"
_EDGE_WRITERS = {
    ".csv": "tables.writing.write_csv",
    ".tsv": "tables.writing.write_tsv",
    **dict.fromkeys((".txt", ".edges", ".edgelist"), "tables.writing.write_edge_list"),
}
_XML_START = r"(?s)(<[?!].*)?<(\w+:)?"
_COMMENTS = r"(?:\s|(?:#|//|%)[^\n]*+|/\*(?s:.*?)\*/)*+"

FORMATS = {
    "graphml": Format(
        "GraphML",
        (".graphml", ".graphmlz"),
        "graph_files.graphml.read_graphml",
        _XML_START + r"graphml\b",
        {".graphml": "graph_files.graphml.write_graphml"},
    ),
    "gexf": Format(
        "GEXF",
        (".gexf",),
        "graph_files.gexf.read_gexf",
        _XML_START + r"gexf\b",
        {".gexf": "graph_files.gexf.write_gexf"},
    ),
    "json": Format(
        "JSON: node-link, d3, Cytoscape",
        (".json", ".cyjs"),
        "graph_files.json_graph.read_json",
        r'\{\s*"|\[\s*[\[{]',
        {".json": "graph_files.json_graph.write_json"},
    ),
    "edges": Format(
        "Edge lists and tables",
        (".csv", ".tsv", ".txt", ".edges", ".edgelist", ".el", ".ncol", ".cites", ".tab", ".dat"),
        _TABLE,
        writers=_EDGE_WRITERS,
    ),
    "xlsx": Format("Excel workbooks", (".xlsx", ".xlsm"), _TABLE),
    "triples": Format("Triples", (".triples",), _TABLE),
    "nodes": Format("Node tables", (".content",), _TABLE),
    "matrix": Format("Adjacency matrices", (), _TABLE),
    "adjlist": Format("Adjacency lists", (".adjlist",), _TABLE),
    "graph6": Format(
        "graph6, sparse6, digraph6",
        (".g6", ".s6", ".d6", ".graph6", ".sparse6"),
        "graph_files.graph6.read_graph6",
        r">>(di)?(graph|sparse)6<<|(?=(?:[^\n]*+\n)?[^\n]*[?@`~{}^\\])(?![^\n]*\|[a-z0-9]{3})([:&]?[?-~]++\s*?(\n|\Z))+\s*\Z",
        {
            ".g6": "graph_files.graph6.write_graph6",
            ".s6": "graph_files.graph6.write_sparse6",
            ".d6": "graph_files.graph6.write_digraph6",
        },
    ),
    "gml": Format(
        "GML", (".gml",), "graph_files.gml.read_gml", _COMMENTS + r"(?i:((creator|version)\s[^\n]*\s+)*graph\s*\[)"
    ),
    "dot": Format(
        "Graphviz DOT",
        (".dot", ".gv"),
        "graph_files.dot.read_dot",
        _COMMENTS + r'(?i:(strict\s+)?(di)?graph\s*("[^"]*"|\w*)\s*\{)',
    ),
    "pajek": Format(
        "Pajek", (".net", ".paj"), "graph_files.pajek.read_pajek", _COMMENTS + r"(?i:\*(network|vertices)\b)"
    ),
    "mtx": Format(
        "Matrix Market", (".mtx", ".mm"), "graph_files.matrix_market.read_matrix_market", r"(?i:%%?MatrixMarket)"
    ),
    "dimacs": Format(
        "DIMACS",
        (".col", ".clq", ".dimacs", ".gr", ".max"),
        "graph_files.line_formats.read_dimacs",
        r"(c([ \t][^\n]*)?\n\s*)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+",
    ),
    "sif": Format("Cytoscape SIF", (".sif",), "graph_files.line_formats.read_sif"),
    "tgf": Format("Trivial Graph Format", (".tgf",), "graph_files.line_formats.read_tgf"),
    "ntriples": Format(
        "N-Triples", (".nt",), "graph_files.rdf.read_rdf", _COMMENTS + r"<\w+:\S*>\s+<\w+:\S*>\s+[^\n]*\.\s*\n"
    ),
    "turtle": Format("Turtle", (".ttl",), "graph_files.rdf.read_rdf", _COMMENTS + r"(@prefix|@base|PREFIX)\s[^\n]*<"),
    "gin": Format(
        "GIN paper's text",
        (),
        "datasets.gin_text.read_gin_text",
        r"\d+\s*\n\s*\d+[ \t]+-?\d+\s*\n(\s*-?\d+[ \t]+0\s*\n)*\s*-?\d+([ \t]+\d+){2}",
    ),
}
FORMAT_NAMES = (*FORMATS, "tu")
ALIASES = {"edgelist": "edges", "sparse6": "graph6", "digraph6": "graph6", "cytoscape": "json", "matrixmarket": "mtx"}
BY_SUFFIX = {suffix: name for name, kind in FORMATS.items() for suffix in kind.suffixes}
WRITERS = {suffix: writer for kind in FORMATS.values() for suffix, writer in kind.writers.items()}
TABLE_SUFFIXES = frozenset(suffix for kind in FORMATS.values() if kind.reader == _TABLE for suffix in kind.suffixes)

READ_FILTERS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("All graph files", (*BY_SUFFIX, ".xml", ".zip", ".gz")),
    *((kind.description, kind.suffixes) for kind in FORMATS.values() if kind.suffixes),
    ("Zipped data sets", (".zip",)),
)
WRITE_FILTERS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("GraphML", (".graphml",)),
    ("GEXF", (".gexf",)),
    ("Node-link JSON", (".json",)),
    ("Edge table", (".csv", ".tsv")),
    ("Edge list", (".edgelist", ".edges", ".txt")),
    ("graph6, sparse6, digraph6", (".g6", ".s6", ".d6")),
)


def function_at(place: str) -> Any:
    module, name = place.rsplit(".", 1)
    return getattr(importlib.import_module(f"explorer.formats.{module}"), name)


def recognised(text: str) -> str | None:
    """The format that starts like this text."""
    head = text[:20_000].lstrip()
    return next((name for name, kind in FORMATS.items() if kind.signature and re.match(kind.signature, head)), None)
