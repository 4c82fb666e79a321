"""Writing a graph in the format that the file's suffix names."""

import codecs
import gzip
import shutil
import tempfile
from collections.abc import Iterable

from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.formats.catalogue import FORMATS, WRITERS, function_at
from explorer.formats.source import suffix_of
from explorer.graph import Graph
from explorer.progress import report

_SPREADSHEET_SUFFIXES = (".csv", ".tsv")


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8, packed if the name ends in .gz. A failure leaves the old file whole.

    A table with letters beyond ASCII starts with a byte-order mark, without which Excel garbles them.
    """
    name = str(path).lower()
    opener = gzip.open if name.endswith(".gz") else open
    with replacing(path) as temporary, tempfile.TemporaryFile(dir=temporary.parent) as body:
        is_ascii = True
        for number, piece in enumerate(pieces):
            if number % 20_000 == 0:
                report("Writing")
            is_ascii = is_ascii and piece.isascii()
            body.write(piece.encode(errors="replace"))
        body.seek(0)
        with opener(temporary, "wb") as stream:
            if name.endswith(_SPREADSHEET_SUFFIXES) and not is_ascii:
                stream.write(codecs.BOM_UTF8)
            shutil.copyfileobj(body, stream)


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
