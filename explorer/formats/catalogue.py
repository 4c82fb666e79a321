"""Every format in one table: its name, suffixes, reader and writers. Modules load when first used."""

import importlib
import re
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Format:
    description: str
    suffixes: tuple[str, ...]
    #: The path of a function within this package, such as "graph_files.gml.read_gml".
    reader: str
    #: A pattern for how such a file starts, for when its suffix does not say, or misleads.
    signature: str | None = None
    #: A pattern for the first line of the content. Lines above it are a preamble.
    first_line: str | None = None
    #: The path of a function for each suffix.
    writers: dict[str, str] = field(default_factory=dict)
    #: Whether the file is no text. Its reader then applies the table options itself.
    is_binary: bool = False

    @property
    def is_table(self) -> bool:
        return self.reader == _TABLE_READER


_TABLE_READER = "tables.reading.read_table"
_XML_START = r"(?s)(<[?!].*)?<(\w+:)?"
_COMMENTS = r"(?:\s|(?:#|//|%)[^\n]*+|/\*(?s:.*?)\*/)*+"
_GRAPH6_HEADER = r">>(di)?(graph|sparse)6<<"
_GRAPH6_CODE = r"[:&]?[?-~]++"
# Words are spelled with graph6's characters too, so a code must hold a sign, and not be names between bars.
_GRAPH6_LINES = rf"(?=(?:[^\n]*+\n)?[^\n]*[?@`~{{}}^\\])(?![^\n]*\|[a-z0-9]{{3}})({_GRAPH6_CODE}\s*?(\n|\Z))+\s*\Z"
_RDF_FIRST_LINE = r"[<\[(@]|_:|(?i:prefix|base|version)\s+(\S*:|[<\"])|\w*:\w+\s+(a\s|\w*:\w|<)"

FORMATS = {
    "graphml": Format(
        "GraphML",
        (".graphml", ".graphmlz"),
        "graph_files.graphml.read_graphml",
        signature=_XML_START + r"graphml\b",
        first_line="<",
        writers={".graphml": "graph_files.graphml.write_graphml"},
    ),
    "gexf": Format(
        "GEXF",
        (".gexf",),
        "graph_files.gexf.read_gexf",
        signature=_XML_START + r"gexf\b",
        first_line="<",
        writers={".gexf": "graph_files.gexf.write_gexf"},
    ),
    "json": Format(
        "JSON: node-link, d3, Cytoscape",
        (".json", ".cyjs"),
        "graph_files.json_graph.read_json",
        signature=r'\{\s*"|\[\s*[\[{]',
        first_line=r'\{|\[\s*($|[\[{"\]])',
        writers={".json": "graph_files.json_graph.write_json"},
    ),
    "edges": Format(
        "Edge lists and tables",
        (".csv", ".tsv", ".txt", ".edges", ".edgelist", ".el", ".ncol", ".cites", ".tab", ".dat"),
        _TABLE_READER,
        writers={
            ".csv": "tables.writing.write_csv",
            ".tsv": "tables.writing.write_tsv",
            ".txt": "tables.writing.write_edge_list",
            ".edges": "tables.writing.write_edge_list",
            ".edgelist": "tables.writing.write_networkx_edge_list",
        },
    ),
    "xlsx": Format("Excel workbooks", (".xlsx", ".xlsm"), _TABLE_READER),
    "parquet": Format("Parquet tables", (".parquet", ".pq"), _TABLE_READER),
    "smiles": Format("Molecules: SMILES", (".smi", ".smiles", ".ism"), _TABLE_READER),
    "sdf": Format(
        "Molecules: SDF, MOL",
        (".sdf", ".sd", ".mol"),
        "molecules.sdf.read_sdf",
        signature=r"([^\n]*+\n){0,3}[ \d]{5,}V[23]000[ \t]*\n",
    ),
    "npz": Format("numpy archives", (".npz",), "datasets.numpy_files.read_npz", is_binary=True),
    "npy": Format("numpy arrays", (".npy",), "datasets.numpy_files.read_npy", is_binary=True),
    "pt": Format("PyTorch tensors", (".pt", ".pth"), "datasets.torch_files.read_torch", is_binary=True),
    "triples": Format("Triples", (".triples",), _TABLE_READER),
    "nodes": Format("Node tables", (".content",), _TABLE_READER),
    "matrix": Format("Adjacency matrices", (), _TABLE_READER),
    "adjlist": Format("Adjacency lists", (".adjlist",), _TABLE_READER),
    "graph6": Format(
        "graph6, sparse6, digraph6",
        (".g6", ".s6", ".d6", ".graph6", ".sparse6"),
        "graph_files.graph6.read_graph6",
        signature=f"{_GRAPH6_HEADER}|{_GRAPH6_LINES}",
        first_line=f"{_GRAPH6_HEADER}|(?!```[a-z0-9]{{0,10}}$){_GRAPH6_CODE}$",
        writers={
            ".g6": "graph_files.graph6.write_graph6",
            ".s6": "graph_files.graph6.write_sparse6",
            ".d6": "graph_files.graph6.write_digraph6",
        },
    ),
    "gml": Format(
        "GML",
        (".gml",),
        "graph_files.gml.read_gml",
        signature=_COMMENTS + r"(?i:((creator|version)\s[^\n]*\s+)*graph\s*\[)",
        first_line=r"(?i:graph\s*(\[|$))",
    ),
    "dot": Format(
        "Graphviz DOT",
        (".dot", ".gv"),
        "graph_files.dot.read_dot",
        signature=_COMMENTS + r'(?i:(strict\s+)?(di)?graph\s*("[^"]*"|\w*)\s*\{)',
        first_line=r'(?i:(strict\s+)?(di)?graph\s*("[^"]*"|\w*)\s*(\{|$))',
    ),
    "pajek": Format(
        "Pajek",
        (".net", ".paj"),
        "graph_files.pajek.read_pajek",
        signature=_COMMENTS + r"(?i:\*(network|vertices)\b)",
        first_line=r"(?i:\*\s*(network|vertices|partition|vector)\b)",
    ),
    "mtx": Format(
        "Matrix Market",
        (".mtx", ".mm"),
        "graph_files.matrix_market.read_matrix_market",
        signature=r"(?i:%%?MatrixMarket)",
        first_line=r"(?i:%%?MatrixMarket)",
    ),
    "dimacs": Format(
        "DIMACS",
        (".col", ".clq", ".dimacs", ".gr", ".max"),
        "graph_files.line_formats.read_dimacs",
        signature=r"(c([ \t][^\n]*)?\n\s*)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+",
        first_line=r"(?i:(p\s+[a-z]+|e|a)\s+\d+\s+\d)",
    ),
    "sif": Format("Cytoscape SIF", (".sif",), "graph_files.line_formats.read_sif"),
    "tgf": Format("Trivial Graph Format", (".tgf",), "graph_files.line_formats.read_tgf"),
    "ntriples": Format(
        "N-Triples",
        (".nt",),
        "graph_files.rdf.read_rdf",
        signature=_COMMENTS + r"<\w+:\S*>\s+<\w+:\S*>\s+[^\n]*\.\s*\n",
        first_line=_RDF_FIRST_LINE,
    ),
    "turtle": Format(
        "Turtle",
        (".ttl",),
        "graph_files.rdf.read_rdf",
        signature=_COMMENTS + r"(@prefix|@base|PREFIX)\s[^\n]*<",
        first_line=_RDF_FIRST_LINE,
    ),
    "gin": Format(
        "GIN paper's text",
        (),
        "datasets.gin_text.read_gin_text",
        signature=r"\d+\s*\n\s*\d+[ \t]+-?\d+\s*\n(\s*-?\d+[ \t]+0\s*\n)*\s*-?\d+([ \t]+\d+){2}",
        first_line=r"\d",
    ),
}
FORMAT_NAMES = (*FORMATS, "tu")
ALIASES = {"edgelist": "edges", "sparse6": "graph6", "digraph6": "graph6", "cytoscape": "json", "matrixmarket": "mtx"}
BY_SUFFIX = {suffix: name for name, kind in FORMATS.items() for suffix in kind.suffixes}
WRITERS = {suffix: writer for kind in FORMATS.values() for suffix, writer in kind.writers.items()}
TABLE_SUFFIXES = frozenset(suffix for kind in FORMATS.values() if kind.is_table for suffix in kind.suffixes)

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


def function_at(path: str) -> Any:
    module, name = path.rsplit(".", 1)
    return getattr(importlib.import_module(f"explorer.formats.{module}"), name)


def starts_like(text: str, name: str) -> bool:
    signature = FORMATS[name].signature
    return signature is not None and re.match(signature, text.lstrip()) is not None
