"""What the user's file calls each graph of a collection, and where it stands there."""

import re

from explorer.graph.graph import Graph

#: The graph attribute with the line of a table, as a spreadsheet numbers it, or the record of an SDF file, from 1.
FILE_ROW = "file_row"
SMILES = "smiles"

_THING = r"(mol|molecule|compound|cmpd|drug|chemical|ligand|graph)"
#: Headings of names, in lower case and without punctuation. The most readable come first.
_NAME_HEADINGS = (
    re.compile(rf"({_THING}|common|generic|pref|preferred)?names?|title"),
    re.compile(rf"iupac(name)?|{_THING}"),
    re.compile(rf"{_THING}?(chembl|zinc|pubchem|drugbank)?c?id|identifier|cas(no|number|rn)?"),
)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def identifies_graphs(heading: str) -> bool:
    """Whether a graph attribute of this name says which graph it is, and so is no label."""
    plain = _plain(heading)
    return heading == FILE_ROW or SMILES in plain or any(pattern.fullmatch(plain) for pattern in _NAME_HEADINGS)


def given_name(collection: Graph, number: int) -> str | None:
    """The name that the file gives to graph `number`."""
    for pattern in _NAME_HEADINGS:
        for heading, column in collection.graph_data.items():
            if pattern.fullmatch(_plain(heading)) and column.text(number):
                return column.text(number)
    return None


def graph_row(collection: Graph, number: int) -> int | None:
    rows = collection.graph_data.get(FILE_ROW)
    text = None if rows is None else rows.text(number)
    return int(text) if text and text.isdecimal() else None


def graph_smiles(collection: Graph, number: int) -> str | None:
    """As the file spells it."""
    column = collection.graph_data.get(SMILES)
    return None if column is None else column.text(number)


def graph_name(collection: Graph, number: int) -> str:
    """Its name in the file, or else its SMILES, or else its number from 0."""
    return given_name(collection, number) or graph_smiles(collection, number) or str(number)
