"""From a path to a graph: reading a file, a folder or an archive, then applying the user's options."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from explorer.errors import ExplorerError, LimitError
from explorer.files import PathLike
from explorer.formats import limits
from explorer.formats.catalogue import BY_SUFFIX, FORMATS, TABLE_SUFFIXES, function_at, starts_like
from explorer.formats.datasets.dgl import is_dgl_folder, read_dgl
from explorer.formats.datasets.numpy_files import read_npy_files
from explorer.formats.datasets.ogb import is_ogb_folder, read_ogb
from explorer.formats.datasets.openke import is_openke_folder, is_openke_triples, read_openke
from explorer.formats.datasets.splits import joined_collections, joined_splits, split_files
from explorer.formats.datasets.tu import read_tu, tu_set_name, tu_set_names
from explorer.formats.format_detection import (
    as_table_options,
    format_of,
    is_archive,
    is_table_format,
    with_known_format,
    without_preamble,
)
from explorer.formats.molecules.sdf import read_mol_files, read_sdf
from explorer.formats.molecules.smiles import is_smiles_text
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, is_system_file, naming, suffix_of, unix_lines
from explorer.formats.tables.preview import TablePreview, preview
from explorer.formats.tables.reading import holds_molecules, is_notation, read_table, read_text_table, with_nodes_from
from explorer.formats.unused_options import with_table_options
from explorer.graph import Graph
from explorer.graph.parts import merge_parallel, part
from explorer.graph.sources import graph_name, graph_smiles
from explorer.prose import listed, shortened

_DEFAULTS = ReadOptions()
#: After any comments, a line of two numbered nodes and perhaps a weight.
_STARTS_WITH_EDGE = re.compile(r"\s*+([#%][^\n]*+\s*+)*+[0-9]++[ \t,;]++[0-9]++([ \t,;]++[0-9.]++)?[ \t]*+\n")
_PLANETOID_FILE = re.compile(r"ind\..+\.(allx|graph)")
_NODE_TABLE_NAME = re.compile(r"node|vertices|label|\.content")


def read_graph(path: PathLike, options: ReadOptions = _DEFAULTS) -> Graph:
    """Read a file, an archive or a data set's folder. Any failure is an ExplorerError that names the file."""
    location = Path(path)
    with naming(path):
        options = with_known_format(options)
        if location.is_dir():
            graph = _read_members(_files_in(location, options), options)
        elif _is_tu_file(location, options):
            files = _files_in(location.parent, options)
            graph = read_tu([file for file in files if tu_set_name(file.name) == tu_set_name(location.name)], options)
        elif is_openke_triples(location.name) and options.format is None and options.source is None:
            graph = _read_openke_file(location, options)
        else:
            graph = _read_file(Source.at(location, options.encoding), options)
        limits.check_size(graph.node_count, graph.edge_count)
    title = _molecule_name(graph) or location.name or location.resolve().name
    return finish(replace(graph, title=title), options)


def read_edge_text(text: str, options: ReadOptions = _DEFAULTS) -> Graph:
    """Read a pasted edge list or any other table, SMILES, or a MOL block."""
    text = unix_lines(text.replace("\0", ""))
    with naming("Pasted text"):
        kind = with_known_format(options).format
        if kind is None and options.source is None and is_smiles_text(text):
            kind = "smiles"
        if kind in (None, "sdf") and starts_like(text, "sdf"):
            graph = read_sdf(Source("", partial(text.encode, errors="replace"), "utf-8"), options)
        else:
            graph = read_text_table(text, as_table_options(options, kind))
    title = _molecule_name(graph) or ("Pasted molecules" if graph.is_molecular else "Pasted edges")
    return finish(replace(graph, title=title), options)


def _molecule_name(graph: Graph) -> str | None:
    if graph.graph_count > 1 or not graph.is_molecular or graph_smiles(graph, 0) is None:
        return None
    return shortened(graph_name(graph, 0), 60)


def finish(graph: Graph, options: ReadOptions) -> Graph:
    """Apply the node table, the choice of one graph, the direction and the merging of repeated edges."""
    if options.nodes is not None:
        with naming(options.nodes):
            graph = with_nodes_from(graph, Source.at(options.nodes, options.encoding))
    if options.graph is not None:
        graph = part(graph, options.graph)
    if options.directed is not None:
        graph = replace(graph, directed=options.directed)
    if options.keep_parallel:
        return graph
    return merge_parallel(graph, options.distinct_by)


def node_table_beside(path: Path) -> Path | None:
    """The file that goes with a table of edges by its name: cora.content with cora.cites, nodes.csv with edges.csv."""
    names = f"{path.stem}.content", path.name.replace("edges", "nodes"), path.name.replace("links", "nodes")
    return next((path.with_name(name) for name in names if name != path.name and path.with_name(name).is_file()), None)


def is_table(path: PathLike) -> bool:
    """By the name alone. `preview_table` looks inside."""
    return suffix_of(path) in TABLE_SUFFIXES and not _is_tu_file(Path(path), _DEFAULTS)


def preview_table(path: PathLike, options: ReadOptions = _DEFAULTS) -> TablePreview | None:
    """How a table would be read, for the user to correct. None if the path is no table."""
    with naming(path):
        options = with_known_format(options)
        source = Source.at(path, options.encoding)
        if Path(path).is_dir() or _is_tu_file(Path(path), options) or is_archive(source):
            return None
        kind = format_of(source, options)
        table_options = as_table_options(options, kind)
        if not is_table_format(kind) or is_notation(source, table_options) or holds_molecules(source, table_options):
            return None
        return preview(source, table_options, lambda graph: finish(graph, options))


def _read_file(source: Source, options: ReadOptions) -> Graph:
    if not source.data or source.data.isspace():
        raise ExplorerError("it is empty")
    if is_archive(source):
        return _read_members(source.members(), options)
    kind = format_of(source, options)
    if kind == "tu":
        raise ExplorerError("a TU data set is a folder or a zip archive")
    if kind in FORMATS and FORMATS[kind].is_binary:
        read: Callable[[Source, ReadOptions], Graph] = function_at(FORMATS[kind].reader)
        return read(source, options)
    if kind == "adjlist" and options.header is None and not source.is_workbook:
        source = without_preamble(source, kind)
    if is_table_format(kind):
        graph = read_table(source, as_table_options(options, kind))
        is_certain = source.suffix in TABLE_SUFFIXES or source.is_workbook or source.is_parquet or graph.is_molecular
        if options.format is None and not is_certain:
            graph = _checked_as_table(graph)
    else:
        source = without_preamble(source, kind)
        graph = _read_graph_file(source, kind, options)
        graph = with_table_options(graph, options, f"a {kind} file")
    return graph.noted(*source.notes)


def _read_graph_file(source: Source, kind: str, options: ReadOptions) -> Graph:
    try:
        graph: Graph = function_at(FORMATS[kind].reader)(source, replace(options, format=kind))
    except LimitError:
        raise
    except ExplorerError as error:
        table = _as_plain_edge_list(source, options)
        if table is None:
            raise
        raise ExplorerError(f"{error}; --format edges reads it as a list of edges ({table.summary()})") from error
    return graph


def _as_plain_edge_list(source: Source, options: ReadOptions) -> Graph | None:
    """The graph, if the file is a list of edges under another format's suffix, as downloads often are."""
    if not _STARTS_WITH_EDGE.match(source.head) or starts_like(source.head, "mtx"):
        return None
    try:
        graph = finish(read_table(source, replace(options, format="edges")), options)
    except ExplorerError:
        return None
    has_words = any(column.is_text for column in graph.edge_data.values())
    return None if has_words or graph.relations is not None else graph


def _checked_as_table(graph: Graph) -> Graph:
    """Any text can be cut into rows and cells, but few give a graph."""
    has_gaps = any(column.missing.any() for column in graph.edge_data.values() if column.is_text)
    names_recur = graph.node_count < 2 * graph.edge_count
    if has_gaps or not (names_recur or all(map(str.isdigit, graph.names))):
        raise ExplorerError(f"it is in no known format; --format csv reads it as a table ({graph.summary()})")
    return graph.noted("The file's suffix names no known format, so it was read as a table.")


def _is_tu_file(path: Path, options: ReadOptions) -> bool:
    """One file of a TU data set stands for the whole set."""
    name = tu_set_name(path.name)
    if name is None or options.format not in (None, "tu"):
        return False
    return any(path.with_name(f"{name}_graph_indicator{end}").exists() for end in (".txt", ".TXT", ".txt.gz"))


def _files_in(folder: Path, options: ReadOptions) -> list[Source]:
    entries = sorted(entry for entry in folder.iterdir() if not is_system_file(entry.name))
    # PyTorch Geometric keeps a download in raw/, and unpacking an archive often adds a folder.
    inner = entries[0] if len(entries) == 1 else folder / "raw"
    if inner.is_dir() and not inner.is_symlink():
        return _files_in(inner, options)
    files = [Source.at(entry, options.encoding) for entry in entries if entry.is_file()]
    if is_ogb_folder(files) and folder.resolve().name == "raw":
        root = folder.resolve().parent
        beside = [*sorted(root.glob("split/*/[!.]*")), *root.glob("mapping/mol.csv*")]
        files += [Source.at(entry, options.encoding) for entry in beside if entry.is_file()]
    return files


def _read_openke_file(path: Path, options: ReadOptions) -> Graph:
    """One file of triples, with the names that the files beside it give."""
    beside = [entry for entry in path.parent.glob("*2[iI][dD].*") if not is_openke_triples(entry.name)]
    return read_openke([Source.at(file, options.encoding) for file in (path, *beside)], options)


def _read_member(file: Source, options: ReadOptions) -> Graph:
    with naming(file.name):
        if is_archive(file):
            raise ExplorerError("an archive inside a folder or archive is not opened; open it by itself")
        return _read_file(file, options)


def _read_members(files: Sequence[Source], options: ReadOptions) -> Graph:
    """A benchmark's folder, a split, a table of edges with one of nodes, or a single graph file."""
    if is_ogb_folder(files):
        return read_ogb(files, options)
    if is_openke_folder(files):
        return read_openke(files, options)
    if options.source is None and is_dgl_folder(files):
        return read_dgl(files, options)
    if any(_PLANETOID_FILE.fullmatch(file.name) for file in files):
        raise ExplorerError(
            "Planetoid's files are pickles, which can run code, so they are not opened; "
            "in Python, pass torch_geometric.datasets.Planetoid(...)[0] to explorer.from_pyg"
        )
    tu_sets = tu_set_names(files)
    if len(tu_sets) > 1:
        raise ExplorerError(f"it holds several TU data sets, {listed(tu_sets)}; open the _A.txt file of one")
    if tu_sets or options.format == "tu":
        return read_tu([file for file in files if tu_set_name(file.name) in tu_sets], options)
    splits = split_files(files)
    if splits:
        return _read_splits(splits, options)

    graph_files = [file for file in files if _may_hold_graph(file)]
    # Arrays beside a graph in text are more likely what was computed from it.
    graph_files = [file for file in graph_files if not FORMATS[BY_SUFFIX[file.suffix]].is_binary] or graph_files
    if len(graph_files) > 1 and all(file.suffix == ".npy" for file in graph_files):
        return read_npy_files(graph_files, options)
    if len(graph_files) > 1 and all(file.suffix == ".mol" for file in graph_files):
        return read_mol_files(graph_files)
    node_tables = [file for file in graph_files if _is_named_as_node_table(file)]
    if len(graph_files) == 2 and len(node_tables) == 1:
        graph_files.remove(node_tables[0])
        graph = _read_member(graph_files[0], options)
        with naming(node_tables[0].name):
            return with_nodes_from(graph, node_tables[0])
    if len(graph_files) == 1:
        return _read_member(graph_files[0], options)
    held = "no graph file"
    if graph_files:
        held = f"several graph files, {listed([file.name for file in graph_files], 4)}; open one"
    raise ExplorerError(f"it is no TU data set or train/valid/test split, and holds {held}")


def _may_hold_graph(file: Source) -> bool:
    return file.suffix in BY_SUFFIX and not file.name.lower().startswith(("readme", "licen"))


def _is_named_as_node_table(file: Source) -> bool:
    return file.suffix in TABLE_SUFFIXES and _NODE_TABLE_NAME.search(file.name.lower()) is not None


def _read_splits(files: dict[str, Source], options: ReadOptions) -> Graph:
    with naming(files["train"].name):
        options = _with_columns_of(files["train"], options)
    graphs = {}
    for split, file in files.items():
        if split == "train" or file.data.strip():
            graphs[split] = _read_member(file, options)
    if graphs["train"].is_molecular:
        return joined_collections(graphs)
    return joined_splits(graphs)


def _with_columns_of(train: Source, options: ReadOptions) -> ReadOptions:
    """The training file settles the columns for all, since a small test file may be too little to tell from."""
    table_options = as_table_options(options, options.format)
    if train.suffix not in TABLE_SUFFIXES or train.is_parquet or is_notation(train, table_options):
        return options
    if format_of(train, options) == "smiles" or holds_molecules(train, table_options):
        return replace(options, format="smiles")
    seen = preview(train, table_options)
    lacks_relation = seen.relation is None and not seen.header and options.relation is None
    if len(seen.columns) == 3 and options.format != "edges" and (seen.problem or lacks_relation):
        seen = preview(train, replace(options, format="triples"))
    if seen.source is None:
        return options
    return replace(
        options,
        source=seen.source,
        target=seen.target,
        relation=seen.relation or "none",
        header=seen.header,
        separator=seen.separator,
    )
