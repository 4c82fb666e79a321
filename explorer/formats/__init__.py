"""Reading and writing graphs, tables and embeddings. Opening a file never runs code."""

from explorer.formats.catalogue import FORMAT_NAMES, READ_FILTERS, WRITE_FILTERS
from explorer.formats.embeddings import read_embeddings, write_embeddings
from explorer.formats.objects import from_networkx, from_pyg, to_networkx
from explorer.formats.options import ReadOptions
from explorer.formats.reading import finish, is_table, preview_table, read_edge_text, read_graph
from explorer.formats.table_output import write_table
from explorer.formats.tables import TablePreview
from explorer.formats.writing import is_edge_table, write_graph

__all__ = [
    "FORMAT_NAMES",
    "READ_FILTERS",
    "WRITE_FILTERS",
    "ReadOptions",
    "TablePreview",
    "finish",
    "from_networkx",
    "from_pyg",
    "is_edge_table",
    "is_table",
    "preview_table",
    "read_edge_text",
    "read_embeddings",
    "read_graph",
    "to_networkx",
    "write_embeddings",
    "write_graph",
    "write_table",
]
