"""Notes on what a table says that its author may not have meant."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence

from explorer.formats.tables.header_detection import Table
from explorer.graph import Column, Graph
from explorer.graph.numbers import is_missing, is_number, possible_thousands, unclear_point

_NUMBERS_BETWEEN_SPACES = re.compile(r"[0-9]+( +[0-9]+)+")
_ACCOUNTING_NEGATIVE = re.compile(r"\([0-9.,]+\)|[0-9.,]+-")


def _lookalikes(names: Sequence[str], what: str) -> Iterator[str]:
    """Two names that differ only in letter case, a final point or ".0", or the width of their letters."""
    # One long string is normalised much faster than a million short ones.
    joined = "\0".join(names) + "\0"
    normalised = re.sub(r"\.0*\0", "\0", unicodedata.normalize("NFKC", joined).casefold())
    if normalised == joined:
        return
    first_spelling: dict[str, str] = {}
    for name, key in zip(names, normalised.split("\0"), strict=False):
        if first_spelling.setdefault(key, name) != name:
            yield f"“{first_spelling[key]}” and “{name}” look alike, but are read as two {what}."
            return


def _unsplit_names(names: Sequence[str]) -> Iterator[str]:
    for name in names[:1000]:
        if _NUMBERS_BETWEEN_SPACES.fullmatch(name):
            yield f"“{name}” is read as the name of one node; if spaces part the columns, use --separator space."
            return


def _almost_numbers(name: str, levels: Sequence[str]) -> Iterator[str]:
    start = f"The column {name.removeprefix('column ')} is read as text, because"
    present = [text for text in levels[:10_000] if not is_missing(text)]
    words = [text for text in present if not is_number(text)]
    with_comma = [text for text in present if "," in text]
    if words:
        if 2 * len(words) < len(present) or all(map(_ACCOUNTING_NEGATIVE.fullmatch, words)):
            yield f"{start} “{words[0][:40]}” is no number."
    elif with_comma:
        yield f"{start} the comma in {with_comma[0]} may mark decimals or thousands."
    elif with_point := unclear_point(present):
        yield f"{start} the point in {with_point} may mark decimals or thousands."


def decimal_point_warning(texts: Sequence[str], separator: str | None) -> str | None:
    """For numbers read with a decimal point, where every point might mark thousands and the table suggests so."""
    with_point = possible_thousands(texts)
    # Semicolons part the cells where the comma marks decimals, and the point thousands.
    has_hundreds = any(len(text) == 3 and text.isdecimal() for text in texts)
    if with_point and (separator == ";" or has_hundreds):
        return f"The point in {with_point[0]} is read as a decimal point, though it may mark thousands."
    return None


def point_warnings(table: Table, skipped: Collection[int]) -> Iterator[str]:
    """At most one warning, for the first column that deserves it."""
    rows = table.body[:1000]
    for column in range(min(rows.width, 50)):
        texts = rows.texts(rows.at(column))
        if column in skipped or unclear_point(texts):
            continue
        if warning := decimal_point_warning(texts, rows.separator):
            yield warning
            return


def number_notes(data: Mapping[str, Column]) -> list[str]:
    """On the columns that are text though nearly all their entries are numbers."""
    return [note for name, column in data.items() for note in _almost_numbers(name, column.levels or ())]


def with_warnings(graph: Graph) -> Graph:
    notes = [*_lookalikes(graph.names, "nodes"), *_unsplit_names(graph.names)]
    if graph.relations is not None:
        notes += _lookalikes(graph.relations.levels or (), "relations")
    for name, column in (*graph.node_data.items(), *graph.edge_data.items()):
        if column.levels and name.lower() not in ("label", "name"):
            notes += _almost_numbers(name, column.levels)
            notes += _lookalikes(column.levels, f"values of {name}")
    return graph.noted(*notes)
