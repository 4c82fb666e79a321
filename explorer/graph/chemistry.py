"""Molecules to and from RDKit, which is imported only when one is read or shown."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph.column import Column
from explorer.graph.graph import Graph
from explorer.graph.molecules import (
    ATOM_FEATURES,
    ATOM_VALUES,
    BOND_TYPE,
    BOND_VALUES,
    CIP_LABEL,
    ELEMENT,
    ELEMENTS,
    OTHER,
    word_column,
)
from explorer.graph.parts import collection_names, part
from explorer.graph.sources import SMILES, graph_smiles
from explorer.prose import shortened

#: An `rdkit.Chem.Mol`.
Molecule = Any

#: RDKit's names for the values of a feature, in the order of ours.
_RDKIT_NAMES = {
    "chirality": ("CHI_UNSPECIFIED", "CHI_TETRAHEDRAL_CW", "CHI_TETRAHEDRAL_CCW", "CHI_OTHER"),
    "hybridization": ("SP", "SP2", "SP3", "SP3D", "SP3D2"),
    BOND_TYPE: ("SINGLE", "DOUBLE", "TRIPLE", "AROMATIC"),
    "stereo": ("STEREONONE", "STEREOZ", "STEREOE", "STEREOCIS", "STEREOTRANS"),
}
#: Signs of stereochemistry, of hydrogens written as atoms, and of ChemAxon's extensions.
_NEEDS_FULL_PARSE = re.compile(r"[@/\\|]|\[[0-9]*(H|#1)")
#: RDKit takes minutes, or overflows its stack, on molecules much larger than this.
MAX_ATOMS = 5_000
_BATCH = 256


def quietly() -> Any:
    """A context in which RDKit prints nothing."""
    from rdkit import rdBase

    return rdBase.BlockLogs()


@cache
def _parser_settings(*, sanitize: bool) -> Any:
    from rdkit import Chem

    settings: Any = Chem.SmilesParserParams()
    settings.parseName = False  # Or "NO DATA" would be hydroxylamine, named DATA.
    settings.sanitize = sanitize
    settings.removeHs = sanitize
    return settings


def parse_smiles(smiles: str) -> Molecule | None:
    """The molecule with implicit hydrogens, or None if RDKit refuses it. Call it within `quietly`."""
    from rdkit import Chem

    # RDKit drops letters outside ASCII from the ends of a text, and reads what is left.
    if not smiles or not smiles.isascii():
        return None
    molecule = Chem.MolFromSmiles(smiles, _parser_settings(sanitize=False))
    if molecule is None or molecule.GetNumAtoms() > MAX_ATOMS:
        return None
    if _NEEDS_FULL_PARSE.search(smiles):
        return Chem.MolFromSmiles(smiles, _parser_settings(sanitize=True))
    # Perceiving stereochemistry is much of RDKit's work, and most SMILES state none.
    return None if Chem.SanitizeMol(molecule, catchErrors=True) else molecule


def smiles_problem(smiles: str) -> str:
    """Why `parse_smiles` refuses it, in a few words."""
    from rdkit import Chem

    if not smiles:
        return "no SMILES"
    with quietly():
        molecule = Chem.MolFromSmiles(smiles, _parser_settings(sanitize=False)) if smiles.isascii() else None
        return "not SMILES" if molecule is None else molecule_problem(molecule)


def molecule_problem(molecule: Molecule) -> str:
    """What is wrong with a molecule that was read without sanitizing."""
    from rdkit import Chem

    if molecule.GetNumAtoms() > MAX_ATOMS:
        return f"more than {MAX_ATOMS:,} atoms"
    if not molecule.GetNumAtoms():
        return "no atoms"
    for problem in Chem.DetectChemistryProblems(molecule):
        if problem.GetType() == "AtomValenceException":
            return f"too many bonds at {molecule.GetAtomWithIdx(problem.GetAtomIdx()).GetSymbol()}"
        if "Kekulize" in problem.GetType():
            return "impossible aromatic ring"
    return "impossible structure"


def _words(name: str, numbers: Array, enumeration: Any) -> Column:
    """A feature that RDKit gives as members of one of its enumerations."""
    words = tuple(map(str, (ATOM_VALUES | BOND_VALUES)[name]))
    codes = np.full(max(enumeration.values) + 1, len(words))
    for code, rdkit_name in enumerate(_RDKIT_NAMES[name]):
        codes[int(enumeration.names[rdkit_name])] = code
    return word_column(codes[numbers], (*words, OTHER))


class MoleculeCollector:
    """Makes one collection of molecules, without keeping RDKit's large objects for them."""

    def __init__(self) -> None:
        self._waiting: list[Molecule] = []
        self._atom_counts: list[int] = []
        self._bond_counts: list[int] = []
        self._blocks: defaultdict[str, list[Array]] = defaultdict(list)
        self._cip_labels: dict[int, str] = {}
        self._atoms_read = 0

    def __len__(self) -> int:
        return len(self._atom_counts) + len(self._waiting)

    def add(self, molecule: Molecule) -> None:
        self._waiting.append(molecule)
        if len(self._waiting) == _BATCH:
            self._read_waiting()

    def _read(self, items: Sequence[Any], getters: dict[str, Callable[[Any], Any]]) -> None:
        for name, getter in getters.items():
            self._blocks[name].append(np.fromiter(map(getter, items), np.int16, len(items)))

    def _read_waiting(self) -> None:
        from rdkit.Chem import Atom, Bond

        atoms: list[Any] = []
        bonds: list[Any] = []
        for molecule in self._waiting:
            self._atom_counts.append(molecule.GetNumAtoms())
            self._bond_counts.append(molecule.GetNumBonds())
            # By index, since GetAtoms and GetBonds iterate in Python, at several times the cost.
            atoms += map(molecule.GetAtomWithIdx, range(self._atom_counts[-1]))
            bonds += map(molecule.GetBondWithIdx, range(self._bond_counts[-1]))
        of_atoms: dict[str, Callable[[Any], Any]] = {
            ELEMENT: Atom.GetAtomicNum,
            "chirality": Atom.GetChiralTag,
            "formal_charge": Atom.GetFormalCharge,
            "num_hs": Atom.GetTotalNumHs,
            "num_radical_electrons": Atom.GetNumRadicalElectrons,
            "hybridization": Atom.GetHybridization,
            "is_aromatic": Atom.GetIsAromatic,
            "is_in_ring": Atom.IsInRing,
        }
        of_bonds: dict[str, Callable[[Any], Any]] = {
            "begin": Bond.GetBeginAtomIdx,
            "end": Bond.GetEndAtomIdx,
            BOND_TYPE: Bond.GetBondType,
            "stereo": Bond.GetStereo,
            "is_conjugated": Bond.GetIsConjugated,
        }
        self._read(atoms, of_atoms)
        self._read(bonds, of_bonds)
        for index in np.flatnonzero(self._blocks["chirality"][-1]).tolist():
            if atoms[index].HasProp("_CIPCode"):
                self._cip_labels[self._atoms_read + index] = atoms[index].GetProp("_CIPCode")
        self._atoms_read += len(atoms)
        self._waiting = []

    def _cip_column(self) -> Column:
        labels = Column.of_text(self._cip_labels.values())
        values = Column.blank(self._atoms_read).values.copy()
        values[list(self._cip_labels)] = labels.values
        return Column(values, labels.levels)

    def graph(self) -> Graph:
        from rdkit import Chem

        self._read_waiting()
        numbers = {name: np.concatenate(blocks).astype(np.int64) for name, blocks in self._blocks.items()}
        starts = np.cumsum([0, *self._atom_counts])
        first_atoms = np.repeat(starts[:-1], self._bond_counts)
        sources = numbers.pop("begin") + first_atoms
        targets = numbers.pop("end") + first_atoms
        neighbours = np.bincount(np.concatenate([sources, targets]), minlength=self._atoms_read)
        numbers["degree"] = neighbours + numbers["num_hs"]

        columns = {name: Column(values) for name, values in numbers.items()}
        columns[ELEMENT] = word_column(numbers[ELEMENT], ("*", *ELEMENTS))
        enumerations = {
            "chirality": Chem.ChiralType,
            "hybridization": Chem.HybridizationType,
            BOND_TYPE: Chem.BondType,
            "stereo": Chem.BondStereo,
        }
        for name, enumeration in enumerations.items():
            columns[name] = _words(name, numbers[name], enumeration)
        node_data = {name: columns[name] for name in ATOM_FEATURES}
        if self._cip_labels:
            node_data[CIP_LABEL] = self._cip_column()
        return Graph(
            collection_names(self._atom_counts),
            sources,
            targets,
            node_data=node_data,
            edge_data={name: columns[name] for name in BOND_VALUES},
            part_starts=starts if len(self._atom_counts) > 1 else None,
            default_features=ATOM_FEATURES,
        )


def from_smiles(smiles: str, name: str | None = None) -> Graph:
    """One molecule, with its atoms numbered from 0 in the order of the text, and hydrogens implicit."""
    smiles = smiles.strip()
    with quietly():
        molecule = parse_smiles(smiles)
    if molecule is None:
        raise ExplorerError(f"RDKit cannot read {shortened(smiles, 40)!r}: {smiles_problem(smiles)}")
    collector = MoleculeCollector()
    collector.add(molecule)
    data = {SMILES: Column.of_text([smiles])}
    if name is not None:
        data["name"] = Column.of_text([name])
    return replace(collector.graph(), graph_data=data, title=name or shortened(smiles, 40))


def _whole_numbers(graph: Graph, name: str) -> list[int]:
    column = graph.node_data.get(name)
    if column is None or column.is_text or column.values.ndim != 1:
        return [0] * graph.node_count
    return np.nan_to_num(column.values).clip(-100, 100).astype(int).tolist()


def _skeleton(graph: Graph) -> Molecule:
    """The elements and which are joined, and no more."""
    from rdkit import Chem

    molecule = Chem.RWMol()
    for symbol in graph.node_data[ELEMENT].texts():
        atom = Chem.Atom(ELEMENTS.index(symbol) + 1 if symbol in ELEMENTS else 0)
        atom.SetNoImplicit(True)
        molecule.AddAtom(atom)
    for source, target in zip(graph.sources.tolist(), graph.targets.tolist(), strict=True):
        if source != target and molecule.GetBondBetweenAtoms(source, target) is None:
            molecule.AddBond(source, target, Chem.BondType.SINGLE)
    molecule.UpdatePropertyCache(strict=False)
    return molecule


def _from_attributes(graph: Graph) -> Molecule:
    """Without stereochemistry, whose tags mean something only in the order of the file's atoms and bonds."""
    from rdkit import Chem

    molecule = _skeleton(graph)
    charges = _whole_numbers(graph, "formal_charge")
    hydrogens = _whole_numbers(graph, "num_hs")
    for atom, charge, count in zip(molecule.GetAtoms(), charges, hydrogens, strict=True):
        atom.SetFormalCharge(charge)
        atom.SetNumExplicitHs(max(count, 0))
    bond_types = graph.edge_data[BOND_TYPE].texts()
    for source, target, word in zip(graph.sources.tolist(), graph.targets.tolist(), bond_types, strict=True):
        if source != target:
            bond_type = Chem.BondType.names.get((word or "single").upper(), Chem.BondType.OTHER)
            molecule.GetBondBetweenAtoms(source, target).SetBondType(bond_type)
    molecule.UpdatePropertyCache(strict=False)
    return molecule


def _from_own_smiles(graph: Graph) -> Molecule | None:
    """With its atoms in the graph's order. None where there is no SMILES, or the graph was edited away from it."""
    from rdkit import Chem

    molecule = parse_smiles(graph_smiles(graph, 0) or "")
    if molecule is None or (molecule.GetNumAtoms(), molecule.GetNumBonds()) != (graph.node_count, graph.edge_count):
        return None
    bonds = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]
    same_atoms = [atom.GetSymbol() for atom in molecule.GetAtoms()] == graph.node_data[ELEMENT].texts()
    if same_atoms and bonds == list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True)):
        return molecule
    order = molecule.GetSubstructMatch(_from_attributes(graph))
    return Chem.RenumberAtoms(molecule, order) if order else None


def molecule_positions(graph: Graph) -> Array:
    """RDKit's drawing of one molecule, in which a bond is 1 long and y runs downward."""
    from rdkit.Chem import rdDepictor

    with quietly():
        molecule = _from_own_smiles(graph) or _from_attributes(graph)
        rdDepictor.Compute2DCoords(molecule, bondLength=1.0)
        rdDepictor.StraightenDepiction(molecule)
    return molecule.GetConformer().GetPositions()[:, :2] * [1, -1]


class Kinship(StrEnum):
    """How two molecules are related, from the closest."""

    SAME_COMPOUND = "same compound"
    STEREOISOMERS = "stereoisomers"
    #: Without a SMILES, OGB's tags do not settle which.
    SAME_OR_STEREOISOMERS = "same compound or stereoisomers"
    ISOTOPES = "isotopes"
    #: The same elements joined alike, with other bond types, charges or hydrogens.
    SAME_SKELETON = "same skeleton"
    UNRELATED = "unrelated"


def _has_stereo_tags(graph: Graph) -> bool:
    tags = [graph.node_data.get("chirality"), graph.edge_data.get("stereo")]
    return any(set(column.texts()) - {None, "none"} for column in tags if column is not None)


def _canonical_forms(graph: Graph) -> dict[Kinship, str | None]:
    """For each kinship, a text that two molecules share if they are that close. None where it cannot be told."""
    from rdkit import Chem

    own = _from_own_smiles(graph)
    molecule = own or _from_attributes(graph)
    whole = None if own is None and _has_stereo_tags(graph) else Chem.MolToSmiles(molecule)
    Chem.RemoveStereochemistry(molecule)
    return {
        Kinship.SAME_COMPOUND: whole,
        Kinship.STEREOISOMERS: Chem.MolToSmiles(molecule),
        Kinship.ISOTOPES: Chem.MolToSmiles(molecule, isomericSmiles=False),
        Kinship.SAME_SKELETON: Chem.MolToSmiles(_skeleton(graph)),
    }


def relate(collection: Graph, first: int, second: int) -> Kinship:
    """How two graphs of a collection of molecules are related, however their SMILES are spelled."""
    graphs = [part(collection, first), part(collection, second)]
    if any(graph.node_data[ELEMENT].missing.any() or graph.node_count > MAX_ATOMS for graph in graphs):
        return Kinship.UNRELATED
    with quietly():
        of_first, of_second = map(_canonical_forms, graphs)
    if None in (of_first[Kinship.SAME_COMPOUND], of_second[Kinship.SAME_COMPOUND]):
        are_joined_alike = of_first[Kinship.STEREOISOMERS] == of_second[Kinship.STEREOISOMERS]
        if are_joined_alike:
            return Kinship.SAME_OR_STEREOISOMERS
    shared = (kinship for kinship, form in of_first.items() if form is not None and form == of_second[kinship])
    return next(shared, Kinship.UNRELATED)


def canonical_smiles(collection: Graph, number: int = 0) -> str:
    """RDKit's one spelling of a graph of a collection. It has stereochemistry only if the graph came with a SMILES."""
    from rdkit import Chem

    graph = part(collection, number)
    with quietly():
        return Chem.MolToSmiles(_from_own_smiles(graph) or _from_attributes(graph))
