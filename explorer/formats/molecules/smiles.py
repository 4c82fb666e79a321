"""Tables with a column of SMILES, and .smi files."""

import re
from dataclasses import dataclass, replace

import numpy as np

from explorer.formats import limits
from explorer.formats.molecules.collection import Refusal, molecule_collection
from explorer.formats.options import ReadOptions
from explorer.formats.source import numbered_lines
from explorer.formats.tables.cells import SPACE
from explorer.formats.tables.column_names import named_ends, normalised, paired_columns
from explorer.formats.tables.header_detection import TOP_ROWS, Table
from explorer.formats.tables.rows import COMMENT_MARKS, Rows, rows_of
from explorer.formats.tables.table_warnings import number_notes, point_warnings
from explorer.formats.unused_options import note_unused
from explorer.formats.values import unused_name
from explorer.graph import Column, Graph
from explorer.graph.chemistry import MoleculeCollector, parse_smiles, quietly, smiles_problem
from explorer.graph.numbers import is_number
from explorer.graph.sources import FILE_ROW, SMILES, identifies_graphs
from explorer.progress import report

_HEADING = re.compile(r"[a-z0-9]{0,12}smiles[a-z0-9]{0,8}|smile|smi")
_ATOM = r"\[[^\]\s]++\]|Cl|Br|[BCNOPSFIbcnops*]"
_SPELLING = re.compile(rf"({_ATOM})({_ATOM}|[\d()=#$:/\\.%-])*+")
#: A bond, a branch, an atom in brackets or a ring. Without them, CO and BOS are more likely a state and an airport.
_STRUCTURE = re.compile(r"[=#(\[]|[A-Za-z]1[A-Za-z]{2,}\d*1")
_SAMPLE_ROWS = 60


@dataclass(frozen=True)
class _Layout:
    column: int
    #: The first row that is no title.
    start: int = 0
    has_header: bool = False


def _headed_column(cells: list[str]) -> int | None:
    """A table of pairs, such as "smiles1, smiles2" or "source, target, smiles", lists edges."""
    headings = [normalised(cell) for cell in cells]
    found = [column for column, heading in enumerate(headings) if _HEADING.fullmatch(heading)]
    if not found or paired_columns(cells) == tuple(found[:2]):
        return None
    # Assays have a "source" and a "target" too, but then the structure comes first.
    if named_ends(cells) in ((0, 1), (0, 2)) and found[0] > 1:
        return None
    return headings.index(SMILES) if SMILES in headings else found[0]


def _parses(text: str) -> bool:
    with quietly():
        return _SPELLING.fullmatch(text) is not None and parse_smiles(text) is not None


def looks_like_smiles(texts: list[str]) -> bool:
    """Whether most are SMILES, and not only by chance. RDKit is asked last, so that other tables never load it."""
    spelled = [text for text in texts if _SPELLING.fullmatch(text)]
    structured = [text for text in spelled if _STRUCTURE.search(text)]
    if 2 * len(spelled) <= len(texts) or 10 * len(structured) < len(spelled):
        return False
    return 2 * sum(map(_parses, structured)) > len(structured)


def _column_by_content(rows: Rows, *, forced: bool) -> int | None:
    sample = rows[:_SAMPLE_ROWS]
    texts = [[text for text in sample.texts(sample.at(column)) if text] for column in range(min(sample.width, 200))]
    if forced:
        return int(np.argmax([sum(map(_parses, column)) for column in texts]))
    # A title and a header are no SMILES, and would outvote a short table's.
    usual = sample[-max(len(sample) // 2, 2) :]
    found = []
    for column, own in enumerate(texts):
        if looks_like_smiles(own) or looks_like_smiles([text for text in usual.texts(usual.at(column)) if text]):
            found.append(column)
    return found[0] if len(found) == 1 else None


def _layout_by_content(rows: Rows, column: int, header: bool | None) -> _Layout:
    """The header is the last row above the first molecule that has their width, and no number."""
    cells = rows.texts(rows[:TOP_ROWS].at(column))
    first = next((row for row, text in enumerate(cells) if _parses(text)), 0)
    if header:
        return _Layout(column, max(first - 1, 0), has_header=True)
    for row in reversed(range(first)):
        heading = cells[row]
        is_word = re.fullmatch(r"[^\W\d][\w .-]*", heading) and not _SPELLING.fullmatch(heading)
        if header is None and is_word and not any(map(is_number, rows.cells(row))):
            is_wide_enough = rows.widths[row] >= rows.widths[first]
            return _Layout(column, row if is_wide_enough else row + 1, has_header=bool(is_wide_enough))
    return _Layout(column)


def _header_row(rows: Rows, wanted: str | None) -> _Layout | None:
    found = None
    for row in range(min(len(rows), TOP_ROWS)):
        cells = rows.cells(row)
        lowered = [cell.lower() for cell in cells]
        column = lowered.index(wanted) if wanted in lowered else _headed_column(cells)
        # A title may mention SMILES too, so a later row of the same kind wins, until the molecules start.
        if column is not None:
            found = _Layout(column, row, has_header=True)
        elif found is not None and found.column < len(cells) and _SPELLING.fullmatch(cells[found.column]):
            break
    return found


def _find_layout(table: Table, options: ReadOptions) -> _Layout | None:
    forced = options.format == "smiles"
    names_ends = any(end is not None for end in (options.source, options.target, options.relation))
    if not forced and (options.format is not None or names_ends):
        return None
    rows = table.body
    if options.header is not False:
        layout = _header_row(rows, None if options.source is None else str(options.source).lower())
        if layout is not None and (forced or _has_molecule(rows[layout.start + 1 :], layout.column)):
            return layout
    if not len(rows) or (not forced and named_ends(table.header or rows.cells(0))):
        return None
    column = _column_by_content(rows, forced=forced)
    return None if column is None else _layout_by_content(rows, column, options.header)


def _has_molecule(rows: Rows, column: int) -> bool:
    """A column named "smiles" may count them, and a node may be named so."""
    texts = [text for text in rows.texts(rows[:_SAMPLE_ROWS].at(column)) if text]
    spelled = [text for text in texts if _SPELLING.fullmatch(text) or _STRUCTURE.search(text)]
    return 4 * len(spelled) >= len(texts)


def is_molecule_table(table: Table, options: ReadOptions) -> bool:
    return _find_layout(table, options) is not None


def _attribute_names(table: Table, column: int) -> list[str]:
    """Without a header, a column of distinct words beside the SMILES holds the names."""
    names = table.names
    if table.header is None:
        for other in range(len(names)):
            words = [text for text in table.body.column(other).levels or () if not is_number(text)]
            if other != column and 2 * len(words) > len(table.body):
                names[other] = "name"
                break
    for other, name in enumerate(names):
        if other != column and name in (SMILES, FILE_ROW):
            names[other] = unused_name(name, names)
    names[column] = SMILES
    return names


def _start(table: Table, layout: _Layout) -> None:
    """Move the title and the header out of the body."""
    comment = table.last_comment
    if not layout.has_header and comment is not None and _headed_column(comment) == layout.column:
        table.header = comment
    table.start_at(layout.start, header=False)
    if layout.has_header:
        table.header = table.body.cells(0)
        table.body = table.body[1:]


def molecule_table(table: Table, options: ReadOptions) -> Graph | None:
    """A graph for each row, if the table has a column of SMILES. The other columns belong to the graphs."""
    layout = _find_layout(table, options)
    if layout is None:
        return None
    _start(table, layout)
    column = layout.column if options.source is None else table.find(options.source, "--source")
    rows = table.body
    names = _attribute_names(table, column)
    # Names such as 1,2-dichloroethane, unquoted, would shift the labels.
    too_wide = rows.widths > len(table.header or names)

    molecules = MoleculeCollector()
    refusals = []
    with quietly():
        for row, smiles in enumerate(rows.texts(rows.at(column))):
            if row % 500 == 0:
                report("Reading molecules", row / len(rows))
            molecule = None if too_wide[row] else parse_smiles(smiles)
            if molecule is not None:
                molecules.add(molecule)
            elif too_wide[row]:
                refusals.append(Refusal(row, "more cells than the header (quote a cell that holds the separator)"))
            else:
                refusals.append(Refusal(row, smiles_problem(smiles)))

    width = len(table.header or names)
    limits.check_count(len(rows) * width, limits.MAX_CELLS, "cells")
    data = {name: rows.text_column(rows.at(number)) for number, name in enumerate(names[:width])}
    data[FILE_ROW] = Column.of_numbers(rows.lines)
    graph = molecule_collection(molecules, data, refusals, "row")
    notes = list(table.notes)
    if table.header is not None and normalised(table.names[column]) != SMILES:
        notes.append(f"The molecules are those of the column {table.names[column]!r}.")
    notes += number_notes({name: own for name, own in graph.graph_data.items() if not identifies_graphs(name)})
    notes += point_warnings(table, skipped=[column])
    graph = replace(graph, notes=(*notes, *graph.notes))
    return note_unused(graph, options, ["target", "relation", "two_mode"], "a table of molecules")


def smi_rows(text: str) -> Rows | None:
    """The rows of a text with a SMILES and then a name on each line. A name may hold spaces and commas.

    None if it is a table with a header or another separator.
    """
    lines = [(number, line) for number, line in numbered_lines(text) if not line.startswith(COMMENT_MARKS)]
    top = [line for _, line in lines[:TOP_ROWS]]
    starts = [line.split()[0] for line in top]
    if 2 * sum(_SPELLING.fullmatch(start) is not None for start in starts) < len(starts) or "\t" in "".join(top):
        return None
    headers = [line.split() for line in top if _headed_column(line.split()) == 0]
    if headers and len(headers[-1]) > 2:
        return None
    return rows_of([(number, _smiles_and_name(line)) for number, line in lines], SPACE)


def _smiles_and_name(line: str) -> list[str]:
    """ChemAxon's extensions follow the SMILES between bars, and belong to it."""
    match = re.fullmatch(r"(\S+(?:\s\|[^|]*\|)?)\s*(.*)", line, re.DOTALL)
    return [line] if match is None else [match[1], match[2]]


def is_smiles_text(text: str) -> bool:
    """For pasted text, and files whose suffix does not say. A word alone is no edge, so it may be any SMILES."""
    lines = [line.split() for _, line in numbered_lines(text[:20_000]) if not line.startswith(COMMENT_MARKS)]
    lines = lines[:_SAMPLE_ROWS]
    if len(lines) == 1 and len(lines[0]) == 1:
        return _SPELLING.fullmatch(lines[0][0]) is not None
    firsts = [words[0] for words in lines]
    if lines and all(len(words) == 1 and len(words[0]) > 1 and _parses(words[0]) for words in lines):
        return True
    seconds = [words[1] for words in lines if len(words) > 1]
    return looks_like_smiles(firsts) and not looks_like_smiles(seconds)
