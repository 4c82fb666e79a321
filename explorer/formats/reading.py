"""From a path to a graph: finding the format, then applying the user's options."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats import limits
from explorer.formats.catalogue import (
    ALIASES,
    BY_SUFFIX,
    FORMAT_NAMES,
    FORMATS,
    TABLE_SUFFIXES,
    function_at,
    recognised,
)
from explorer.formats.datasets.splits import joined_splits, split_name
from explorer.formats.datasets.tu import TU_FILE, read_tu
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, naming, suffix_of, unix_lines
from explorer.formats.tables.reading import (
    SHEET_SUFFIXES,
    TABLE_FORMATS,
    TablePreview,
    is_notation,
    preview,
    read_text_table,
    with_nodes_from,
)
from explorer.graph import Graph
from explorer.graph.parts import merge_parallel, part
from explorer.prose import listed

_DEFAULTS = ReadOptions()
#: Formats that would pass for a table, and give another graph.
_UNREAD = {".gdf": "GDF", ".lgl": "LGL", ".metis": "METIS", ".graph": "METIS", ".dl": "UCINET DL", ".vna": "VNA"}
_NODE_TABLE = re.compile(r"node|vertices|label|\.content")
_PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".gpickle")


def read_graph(path: PathLike, options: ReadOptions = _DEFAULTS) -> Graph:
    """Read a file, an archive or a data set's folder. Any failure is an ExplorerError that names the file."""
    with naming(path):
        location, options = Path(path), _with_known_format(options)
        if location.is_dir():
            graph = _read_members(_files_in(location), options)
        elif _is_tu_file(location, options):
            prefix = _tu_set(location.name)
            graph = read_tu([file for file in _files_in(location.parent) if _tu_set(file.name) == prefix], options)
        else:
            graph = _read_source(Source.at(location), options)
        limits.check_size(graph.node_count, graph.edge_count)
    return finish(replace(graph, title=location.name or location.resolve().name), options)


def read_edge_text(text: str, options: ReadOptions = _DEFAULTS) -> Graph:
    """Read a pasted edge list, or any other table."""
    with naming("Pasted text"):
        graph = read_text_table(unix_lines(text.replace("\0", "")), _with_known_format(options))
    return finish(replace(graph, title="Pasted edges"), options)


def finish(graph: Graph, options: ReadOptions) -> Graph:
    """Apply the node table, the choice of one graph, the direction and the merging of repeated edges."""
    if options.nodes is not None:
        with naming(options.nodes):
            graph = with_nodes_from(graph, Source.at(options.nodes))
    if options.graph is not None:
        graph = part(graph, options.graph)
    if options.directed is not None:
        graph = replace(graph, directed=options.directed)
    return graph if options.keep_parallel else merge_parallel(graph, options.distinct_by)


def is_table(path: PathLike) -> bool:
    """By the name alone. `preview_table` looks inside."""
    return suffix_of(path) in TABLE_SUFFIXES and not _is_tu_file(Path(path), _DEFAULTS)


def preview_table(path: PathLike, options: ReadOptions = _DEFAULTS) -> TablePreview | None:
    """How a table would be read, for the user to correct. None if the path is no table."""
    with naming(path):
        source, options = Source.at(path), _with_known_format(options)
        if Path(path).is_dir() or _is_tu_file(Path(path), options) or _is_archive(source):
            return None
        kind = _format_of(source, options)
        if kind not in (None, *TABLE_FORMATS) or is_notation(source, options):
            return None
        return preview(source, replace(options, format=kind), lambda graph: finish(graph, options))


def _with_known_format(options: ReadOptions) -> ReadOptions:
    if options.format is None:
        return options
    name = options.format.lower().lstrip(".")
    if name in ("csv", "tsv", "txt"):
        return replace(options, format=None)
    known = name if name in FORMAT_NAMES else ALIASES.get(name) or BY_SUFFIX.get(f".{name}")
    if known is None:
        raise ExplorerError(f"--format {options.format} is not one of {', '.join(FORMAT_NAMES)}")
    return replace(options, format=None if known == "xlsx" else known)


def _format_of(source: Source, options: ReadOptions) -> str | None:
    """None stands for a table whose kind its rows will show."""
    if options.format is not None:
        return options.format
    if source.suffix in _PICKLES:
        raise ExplorerError("a pickle can run code, so it is not opened; in Python, use from_pyg or from_networkx")
    if source.suffix in (".xls", ".ods"):
        raise ExplorerError("of spreadsheets only .xlsx is read; save it as .xlsx or CSV")
    if source.suffix in _UNREAD:
        raise ExplorerError(
            f"{_UNREAD[source.suffix]} is not read; save it as GraphML or, for a table of edges, use --format edges"
        )
    by_suffix = BY_SUFFIX.get(source.suffix)
    if by_suffix == "xlsx":
        return None
    if by_suffix not in (None, "edges"):
        return by_suffix
    if source.suffix in (".csv", ".tsv") or options.separator is not None:
        return None
    by_content = recognised(source.text)
    if by_content is None and source.text[:100].lstrip().lower().startswith(("<?xml", "<!doctype", "<html", "%pdf")):
        raise ExplorerError("this is a document, but not GraphML, GEXF or any other known graph format")
    return by_content


def _is_archive(source: Source) -> bool:
    return source.suffix not in (*SHEET_SUFFIXES, *_PICKLES, ".ods") and source.data.startswith(b"PK\x03\x04")


def _read_source(source: Source, options: ReadOptions) -> Graph:
    if not source.data or source.data.isspace():
        raise ExplorerError("it is empty")
    if _is_archive(source):
        return _read_members(source.members(), options)
    kind = _format_of(source, options)
    if kind == "tu":
        raise ExplorerError("a TU data set is a folder or a zip archive")
    graph: Graph = function_at(FORMATS[kind or "edges"].reader)(source, replace(options, format=kind))
    if kind is None and source.suffix not in TABLE_SUFFIXES:
        if not _is_plausible(graph):
            raise ExplorerError("it is in no known format; for a table of edges, use --format edges")
        graph = graph.noted("The file's suffix names no known format, so it was read as a table.")
    return graph.noted(*source.notes)


def _is_plausible(graph: Graph) -> bool:
    """Any text can be cut into rows and cells, but few give a graph."""
    has_gaps = any(column.missing.any() for column in graph.edge_data.values() if column.is_text)
    return not has_gaps and (graph.node_count < 2 * graph.edge_count or all(map(str.isdigit, graph.names)))


def _tu_set(name: str) -> str | None:
    match = TU_FILE.fullmatch(name)
    return match[1] if match else None


def _is_tu_file(path: Path, options: ReadOptions) -> bool:
    """One file of a TU data set stands for the whole set."""
    name = _tu_set(path.name)
    return (
        name is not None and options.format in (None, "tu") and path.with_name(f"{name}_graph_indicator.txt").exists()
    )


def _files_in(folder: Path) -> list[Source]:
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    # PyTorch Geometric keeps a download in raw/, and unpacking an archive often adds a folder.
    inner = folder / "raw" if (folder / "raw").is_dir() else entries[0] if len(entries) == 1 else None
    if inner is not None and inner.is_dir() and not inner.is_symlink():
        return _files_in(inner)
    return [Source.at(entry) for entry in entries if entry.is_file()]


def _read_member(file: Source, options: ReadOptions) -> Graph:
    with naming(file.name):
        if _is_archive(file):
            raise ExplorerError("an archive inside a folder or archive is not opened; open it by itself")
        return _read_source(file, options)


def _read_members(files: Sequence[Source], options: ReadOptions) -> Graph:
    sets = sorted(
        {
            name
            for file in files
            if file.name.lower().endswith(("_a.txt", "_a.txt.gz", "_indicator.txt")) and (name := _tu_set(file.name))
        }
    )
    if len(sets) > 1:
        raise ExplorerError(f"it holds several TU data sets, {listed(sets)}; open the _A.txt file of one")
    if sets or options.format == "tu":
        return read_tu([file for file in files if _tu_set(file.name) in sets], options)
    splits = {name: [file for file in files if split_name(file) == name] for name in ("train", "valid", "test")}
    if splits["train"] and all(len(found) <= 1 for found in splits.values()):
        return _read_splits({name: found[0] for name, found in splits.items() if found}, options)
    graphs = [
        file for file in files if file.suffix in BY_SUFFIX and not file.name.lower().startswith(("readme", "licen"))
    ]
    tables = [file for file in graphs if file.suffix in TABLE_SUFFIXES and _NODE_TABLE.search(file.name.lower())]
    if len(graphs) == 2 and len(tables) == 1:
        graph = _read_member(next(file for file in graphs if file is not tables[0]), options)
        with naming(tables[0].name):
            return with_nodes_from(graph, tables[0])
    if len(graphs) != 1:
        held = (
            f"several graph files, {listed([file.name for file in graphs], 4)}; open one" if graphs else "no graph file"
        )
        raise ExplorerError(f"it is no TU data set or train/valid/test split, and holds {held}")
    return _read_member(graphs[0], options)


def _read_splits(files: dict[str, Source], options: ReadOptions) -> Graph:
    """The training file settles the columns for all, since a small test file may be too little to tell from."""
    train = files["train"]
    if train.suffix in TABLE_SUFFIXES and not is_notation(train, options):
        with naming(train.name):
            seen = preview(train, options)
            if seen.problem and len(seen.columns) == 3:
                seen = preview(train, replace(options, format="triples"))
            if seen.relation is None and len(seen.columns) == 3 and not seen.header and options.relation is None:
                seen = preview(train, replace(options, format="triples"))
        if seen.source is not None:
            options = replace(options, source=seen.source, target=seen.target, relation=seen.relation or "none")
            options = replace(options, header=seen.header, separator=seen.separator)
    kept = {name: file for name, file in files.items() if file is train or file.data.strip()}
    return joined_splits({name: _read_member(file, options) for name, file in kept.items()})
