"""Notes on what a table says that its author may not have meant."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from explorer.graph import Graph
from explorer.graph.numbers import is_missing, is_number


def _lookalikes(names: Sequence[str], what: str) -> Iterator[str]:
    joined = "\0".join(names) + "\0"
    folded = re.sub(r"\.0*\0", "\0", unicodedata.normalize("NFKC", joined).casefold())
    first: dict[str, str] = {}
    for name, likeness in zip(names, folded.split("\0") if folded != joined else (), strict=False):
        if first.setdefault(likeness, name) != name:
            yield f"“{first[likeness]}” and “{name}” look alike, but are read as two {what}."
            return


def _almost_numbers(name: str, levels: Sequence[str]) -> Iterator[str]:
    name = name.removeprefix("column ")
    present = [text for text in levels[:10_000] if not is_missing(text)]
    words = [text for text in present if not is_number(text)]
    if words and 2 * len(words) < len(present):
        yield f"The column {name} is read as text, because “{words[0][:40]}” is no number."
    elif not words and (unclear := [text for text in present if "," in text]):
        yield f"The column {name} is read as text, because the comma in {unclear[0]} may mark decimals or thousands."


def with_doubts(graph: Graph) -> Graph:
    notes = [*_lookalikes(graph.names, "nodes")]
    if graph.relations is not None:
        notes += _lookalikes(graph.relations.levels or (), "relations")
    for name, column in (*graph.node_data.items(), *graph.edge_data.items()):
        if column.levels and name.lower() not in ("label", "name"):
            notes += [*_almost_numbers(name, column.levels), *_lookalikes(column.levels, f"values of {name}")]
    return graph.noted(*notes)
