"""Reading and writing graphs, tables and embeddings. Opening a file never runs code."""

from explorer.formats.catalogue import FORMAT_NAMES, READ_FILTERS, WRITE_FILTERS
from explorer.formats.embeddings import read_embeddings, write_embeddings
from explorer.formats.graph_files.graph6 import write_digraph6, write_graph6
from explorer.formats.interop.networkx_graphs import from_networkx, to_networkx
from explorer.formats.interop.pyg import from_pyg
from explorer.formats.options import ReadOptions
from explorer.formats.reading import finish, is_table, node_table_beside, preview_table, read_edge_text, read_graph
from explorer.formats.source import naming, suffix_of
from explorer.formats.tables.preview import TablePreview
from explorer.formats.tables.writing import write_table, write_tsv
from explorer.formats.unused_options import with_table_options
from explorer.formats.values import collection_names
from explorer.formats.writing import is_edge_table, write_graph, write_text

__all__ = [
    "FORMAT_NAMES",
    "READ_FILTERS",
    "WRITE_FILTERS",
    "ReadOptions",
    "TablePreview",
    "collection_names",
    "finish",
    "from_networkx",
    "from_pyg",
    "is_edge_table",
    "is_table",
    "naming",
    "node_table_beside",
    "preview_table",
    "read_edge_text",
    "read_embeddings",
    "read_graph",
    "suffix_of",
    "to_networkx",
    "with_table_options",
    "write_digraph6",
    "write_embeddings",
    "write_graph",
    "write_graph6",
    "write_table",
    "write_text",
    "write_tsv",
]
