"""SDF and MOL files. RDKit reads each structure; the data items below it belong to its graph."""

import re
from collections.abc import Sequence
from typing import Any

from explorer.formats import limits
from explorer.formats.molecules.collection import Refusal, molecule_collection
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, naming
from explorer.formats.values import unused_name
from explorer.graph import Column, Graph
from explorer.graph.chemistry import MAX_ATOMS, Molecule, MoleculeCollector, molecule_problem, quietly
from explorer.graph.sources import FILE_ROW, SMILES
from explorer.progress import report

_END_OF_RECORD = re.compile(r"^\$\$\$\$[^\n]*\n?", re.MULTILINE)
#: Old files do not end their line of counts with a version.
_COUNTS_LINE = re.compile(r"^[ \d]{2}\d[ \d]{2}\d( [ \d]*)?$", re.MULTILINE)
_VERSIONED_COUNTS_LINE = re.compile(r"^[ \d]{5,}[Vv][23]000", re.MULTILINE)
_DATA_ITEM = re.compile(r"^>[^\n<]*<([^\n]+)>[^\n]*\n((?:(?!>[^\n<]*<)[ \t]*\S[^\n]*(?:\n|\Z))*)", re.MULTILINE)
_HEADER_LINES = 3


def _title_and_structure(record: str) -> tuple[str, str]:
    """The structure starts at its line of counts, since editors and pasting add or drop the blank lines above it."""
    counts = _VERSIONED_COUNTS_LINE.search(record) or _COUNTS_LINE.search(record)
    if counts is None:
        return record.strip().partition("\n")[0], ""
    header = record[: counts.start()].split("\n")[:-1]
    title = header[-_HEADER_LINES] if len(header) >= _HEADER_LINES else ""
    # The second line says whether the coordinates are 2-D or 3-D, which stereochemistry is read from.
    program = header[-2] if len(header) >= 2 else ""
    return title.strip(), f"\n{program}\n\n{record[counts.start() :]}"


def _parsed(structure: str) -> Molecule | str:
    """The molecule, or why there is none."""
    from rdkit import Chem

    unchecked: Any = Chem.MolFromMolBlock(structure, sanitize=False, strictParsing=False)
    if unchecked is None:
        return "a damaged or cut-off structure"
    if not 0 < unchecked.GetNumAtoms() <= MAX_ATOMS:
        return molecule_problem(unchecked)
    return Chem.MolFromMolBlock(structure, strictParsing=False) or molecule_problem(unchecked)


def read_sdf(source: Source, options: ReadOptions) -> Graph:
    return _read_records([record for record in _END_OF_RECORD.split(source.text) if record.strip(" \t\n`\x1a")])


def read_mol_files(files: Sequence[Source]) -> Graph:
    """A folder with a file for each molecule. One without a title is named after its file."""
    records = []
    for file in files:
        with naming(file.name):
            records.append(file.name.rpartition(".")[0] + file.text if file.text.startswith("\n") else file.text)
    return _read_records(records)


def _read_records(records: Sequence[str]) -> Graph:
    from rdkit import Chem

    molecules = MoleculeCollector()
    refusals = []
    titles = []
    spellings: list[str | None] = []
    items = []
    with quietly():
        for index, record in enumerate(records):
            if index % 200 == 0:
                report("Reading molecules", index / len(records))
            title, structure = _title_and_structure(record)
            titles.append(title or None)
            below = record.partition("M  END")[2]
            items.append({name: " ".join(value.split()) or None for name, value in _DATA_ITEM.findall(below)})
            molecule = _parsed(structure)
            if isinstance(molecule, str):
                refusals.append(Refusal(index, molecule))
                spellings.append(None)
            else:
                molecules.add(molecule)
                spellings.append(Chem.MolToSmiles(molecule))

    headings = dict.fromkeys(heading for own in items for heading in own)
    limits.check_count(len(headings), limits.MAX_ATTRIBUTES, "attributes")
    limits.check_count(len(headings) * len(records), limits.MAX_VALUES, "values")
    data = {SMILES: Column.of_text(spellings), FILE_ROW: Column.of_numbers(list(range(1, len(records) + 1)))}
    for heading in headings:
        data[unused_name(heading, data)] = Column.of_text(own.get(heading) for own in items)
    if any(titles) and not any(column.texts() == titles for column in data.values()):
        data[unused_name("title" if "name" in map(str.lower, data) else "name", data)] = Column.of_text(titles)
    return molecule_collection(molecules, data, refusals, "record")
