"""Writing a graph in the format that the file's suffix names."""

import gzip
from collections.abc import Iterable

from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.formats.catalogue import FORMATS, WRITERS, function_at
from explorer.formats.source import suffix_of
from explorer.graph import Graph
from explorer.progress import report


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8, packed if the name ends in .gz. A failure leaves the old file whole."""
    opener = gzip.open if str(path).lower().endswith(".gz") else open
    with (
        replacing(path) as temporary,
        opener(temporary, "wt", encoding="utf-8", errors="replace", newline="") as stream,
    ):
        for number, piece in enumerate(pieces):
            if not number % 20_000:
                report("Writing")
            stream.write(piece)


def is_edge_table(path: PathLike) -> bool:
    """Whether `write_graph` would write a row for each edge, with no place for the nodes' attributes."""
    return suffix_of(path) in FORMATS["edges"].writers


def write_graph(graph: Graph, path: PathLike) -> tuple[str, ...]:
    """Write the graph, and return notes on what the format could not hold."""
    suffix = suffix_of(path)
    if suffix not in WRITERS:
        raise ExplorerError(f"{path}: cannot write this format; end the name in one of {', '.join(WRITERS)}")
    notes: list[str] = []
    write_text(path, function_at(WRITERS[suffix])(graph, notes))
    return tuple(notes)
