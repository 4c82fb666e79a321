"""What all files of molecules share: the graphs' attributes, and the note on what RDKit refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.chemistry import MoleculeCollector
from explorer.graph.sources import FILE_ROW, given_name
from explorer.prose import counted, shortened

_MAX_NAMED = 20


@dataclass(frozen=True)
class Refusal:
    #: Among all the file's rows or records, from 0.
    index: int
    reason: str


def _refusals_text(records: Graph, refusals: Sequence[Refusal], unit: str) -> str:
    """Such as "row 61, aspirin (not SMILES)", with those of one reason together."""
    by_reason: dict[str, list[str]] = {}
    for refusal in refusals[:_MAX_NAMED]:
        place = f"{unit} {records.graph_data[FILE_ROW].text(refusal.index)}"
        name = given_name(records, refusal.index)
        by_reason.setdefault(refusal.reason, []).append(place if name is None else f"{place} ({shortened(name, 30)})")
    text = "; ".join(f"{reason} in {', '.join(places)}" for reason, places in by_reason.items())
    if len(refusals) > _MAX_NAMED:
        text += f"; and {len(refusals) - _MAX_NAMED:,} more"
    return text


def molecule_collection(
    molecules: MoleculeCollector, data: Mapping[str, Column], refusals: Sequence[Refusal], unit: str
) -> Graph:
    """`data` has an entry for each row or record, as `unit` calls them, those refused included."""
    records = Graph(graph_data=data)
    if not len(molecules):
        reasons = f": {_refusals_text(records, refusals[:3], unit)}" if refusals else ""
        raise ExplorerError(f"it holds no molecule that RDKit can read{reasons}")
    total = len(molecules) + len(refusals)
    kept = np.delete(np.arange(total), [refusal.index for refusal in refusals])
    graph = replace(molecules.graph(), graph_data={name: _kept(column, kept) for name, column in data.items()})
    if not refusals:
        return graph
    return graph.noted(
        f"Skipped {len(refusals):,} of {counted(total, unit)}, which RDKit cannot read: "
        f"{_refusals_text(records, refusals, unit)}."
    )


def _kept(column: Column, kept: np.ndarray) -> Column:
    """Numbers are looked for only now, since a refused row, such as one of units, may hold words among them."""
    if not column.is_text:
        return column.take(kept)
    return Column.of_text(column.take(kept).texts()).as_numbers()
