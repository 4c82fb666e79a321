"""numpy's .npy and .npz files. An array of Python objects is a pickle, and is never loaded."""

import io
import tokenize
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.datasets.named_arrays import graph_from_arrays, stacked_graphs
from explorer.formats.format_detection import PICKLE_REFUSAL
from explorer.formats.graph_files.graph6 import read_graph6
from explorer.formats.molecules.smiles import looks_like_smiles
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, naming
from explorer.formats.tables.reading import read_text_table
from explorer.formats.unused_options import with_table_options
from explorer.graph import Graph
from explorer.prose import listed


def _load(source: Source) -> Array | None:
    """None for an array of anything but numbers or text."""
    stream = io.BytesIO(source.data)
    try:
        major, _ = np.lib.format.read_magic(stream)
        read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.kind not in "biufUS":
            return None
        # numpy takes the memory that the header asks for before it reads.
        if np.prod(np.maximum(shape, 1), dtype=float) * max(dtype.itemsize, 1) > max(len(source.data), 2**20):
            raise EOFError("it is shorter than its header says")
        array: Array = np.load(io.BytesIO(source.data), allow_pickle=False)
    except (ValueError, EOFError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
        raise ExplorerError(f"this is no whole numpy array ({error})") from error
    return array


def read_npy_files(files: Sequence[Source], options: ReadOptions) -> Graph:
    """The members of an .npz file, or a folder's files such as edge_index.npy and x.npy."""
    arrays = {}
    pickled = []
    for file in files:
        with naming(file.name):
            array = _load(file)
        name = file.name.rpartition(".npy")[0] or file.name
        if array is None:
            pickled.append(name)
        else:
            arrays[name] = array
    try:
        if len(arrays) == 1 and next(iter(arrays)).startswith("arr_") and not pickled:
            return graph_from_array(arrays.popitem()[1], options)
        graph = graph_from_arrays(arrays, options)
    except ExplorerError as error:
        if not pickled:
            raise
        raise ExplorerError(f"{error}. {listed(pickled)} holds Python objects, and {PICKLE_REFUSAL}") from error
    if pickled:
        graph = graph.noted(f"Left out {listed(pickled)}: loading Python objects could run code.")
    return with_table_options(graph, options, "a file of arrays", ["encoding"])


def read_npz(source: Source, options: ReadOptions) -> Graph:
    return read_npy_files(source.members(), options)


def read_npy(source: Source, options: ReadOptions) -> Graph:
    array = _load(source)
    if array is None:
        raise ExplorerError(f"it holds Python objects, and {PICKLE_REFUSAL}")
    return graph_from_array(array, options)


def _as_text(array: Array) -> str:
    limits.check_count(array.size, limits.MAX_SHEET_CELLS, "cells")
    if array.dtype.kind == "S":
        array = np.char.decode(array, errors="replace")
    rows = array.reshape(len(array), -1).tolist()
    lines = ("\t".join(str(cell).strip().removesuffix(".0") for cell in row) for row in rows)
    return "\n".join(lines).replace("\0", "") + "\n"


def graph_from_array(array: Array, options: ReadOptions) -> Graph:
    """An array without a name: adjacency matrices, edges, or texts in graph6 or SMILES."""
    table_options = replace(options, format="edges", separator="tab", header=False)
    is_text = array.dtype.kind in "US"
    if not array.size:
        raise ExplorerError("the array is empty")
    if is_text and array.ndim == 1:
        text = _as_text(array)
        if looks_like_smiles(text.split("\n", 60)[:-1]):
            return read_text_table(text, replace(table_options, format="smiles"))
        return read_graph6(Source("", text.encode, "utf-8"), options)
    if array.ndim == 2 and array.shape[0] == array.shape[1] and not is_text and options.source is None:
        # A matrix says which way each edge runs, as it does in a text file.
        directed = not np.allclose(array, array.T, rtol=1e-6, atol=0) if options.directed is None else options.directed
        graph = graph_from_arrays({"adj": array}, replace(options, directed=directed or None))
    elif array.ndim == 3 and array.shape[1] == array.shape[2] and not is_text:
        graph = stacked_graphs(array, options)
    elif array.ndim == 2 and 2 in array.shape and not is_text:
        graph = graph_from_arrays({"edge_index": array}, options)
    elif array.ndim == 2 and array.shape[1] in (2, 3):
        return read_text_table(_as_text(array), table_options)
    else:
        shape = " × ".join(map(str, array.shape))
        raise ExplorerError(
            f"an array of {shape or 'one value'} is no adjacency matrix or list of edges; "
            "put features in one folder or .npz file with the edges, as x.npy and edge_index.npy"
        )
    return with_table_options(graph, options, "an array", ["encoding"])
