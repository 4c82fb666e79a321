"""OpenKE's folders: numbered triples as head, tail, relation under their count, and the names of the numbers."""

import re
from collections.abc import Sequence

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, naming, numbered_lines
from explorer.formats.tables.header_detection import without_comments
from explorer.formats.tables.rows import split_rows
from explorer.formats.unused_options import with_table_options
from explorer.graph import Column, Graph
from explorer.graph.splits import SPLIT, STAGES

_NAME_AND_NUMBER = re.compile(r"(.*?\S)[\s,;]+([0-9]{1,18})")
_OPENKE_FILE = re.compile(r"(train|valid|test|entity|relation)2id\.txt(\.gz)?", re.IGNORECASE)


def _by_content(files: Sequence[Source]) -> dict[str, Source]:
    return {match[1].lower(): file for file in files if (match := _OPENKE_FILE.fullmatch(file.name))}


def is_openke_folder(files: Sequence[Source]) -> bool:
    return "train" in _by_content(files)


def is_openke_triples(file_name: str) -> bool:
    match = _OPENKE_FILE.fullmatch(file_name)
    return match is not None and match[1].lower() in STAGES


def _triples(file: Source) -> Array:
    """A row of head, tail and relation for each triple."""
    if not file.data.strip():
        return np.zeros((0, 3), dtype=np.int64)
    rows = without_comments(split_rows(re.sub("[,;]", " ", file.text), "space")).body
    if len(rows) and rows.widths[0] == 1:
        count = int(rows[:1].number_table(1, whole=True)[0, 0])
        rows = rows[1:]
        if count != len(rows):
            file.notes.append(f"Its first line counts {count:,} triples, and it holds {len(rows):,}.")
    return rows.number_table(3, whole=True)


def _names(file: Source) -> dict[int, str]:
    names = {}
    for place, (number, line) in enumerate(numbered_lines(file.text)):
        match = _NAME_AND_NUMBER.fullmatch(line)
        if match is not None:
            names[int(match[2])] = match[1]
        elif place > 0:
            raise ExplorerError(f"line {number}: expected a name and its number")
    if len(set(names.values())) < len(names):
        raise ExplorerError("it gives one name to two numbers")
    return dict(sorted(names.items()))


def _named(numbers: Array, file: Source | None) -> Column:
    """The numbers as codes of their names. Without a file of names, they name themselves."""
    if file is None:
        names = {number: str(number) for number in np.unique(numbers).tolist()}
    else:
        with naming(file.name):
            names = _names(file)
            unknown = np.setdiff1d(numbers, list(names))
            if len(unknown):
                raise ExplorerError(f"it lacks the number {unknown[0]}; a triple must be head, tail, relation")
    return Column(np.searchsorted(list(names), numbers), tuple(names.values()))


def read_openke(members: Sequence[Source], options: ReadOptions) -> Graph:
    files = _by_content(members)
    stages = tuple(stage for stage in STAGES if stage in files)
    blocks = []
    for stage in stages:
        with naming(files[stage].name):
            blocks.append(_triples(files[stage]))
    triples = np.concatenate(blocks)
    entities = _named(triples[:, :2], files.get("entity"))
    split = Column(np.repeat(np.arange(len(stages)), [len(block) for block in blocks]), stages)
    graph = Graph(
        entities.levels or (),
        entities.values[:, 0].copy(),
        entities.values[:, 1].copy(),
        directed=True,
        edge_data={SPLIT: split} if len(stages) > 1 else {},
        relations=_named(triples[:, 2], files.get("relation")),
        notes=tuple(f"{file.name}: {note}" for file in files.values() for note in file.notes),
    )
    return with_table_options(graph, options, "an OpenKE data set", ["format"])
