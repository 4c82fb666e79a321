"""Why two molecules collide, where the reason lies in the data and not in the model."""

from dataclasses import dataclass, field
from typing import Any

from explorer.graph import Graph
from explorer.graph.chemistry import Kinship, relate
from explorer.graph.molecules import BOND_TYPE, CIP_LABEL
from explorer.graph.parts import part
from explorer.graph.sources import graph_name, graph_row
from explorer.prose import shortened
from explorer.refinement.features import split_choice
from explorer.refinement.structure import Inputs


@dataclass(frozen=True)
class MoleculeCollision:
    kind: Kinship
    #: One sentence, with their names.
    text: str
    #: The settings that give the model what it lacks. Empty where no attribute holds it.
    changes: dict[str, Any] = field(default_factory=dict)


def _both_named(graph: Graph, first: int, second: int) -> str:
    """With their rows, unless each is the only molecule of its file."""
    names = [shortened(graph_name(graph, number), 40) for number in (first, second)]
    rows = [graph_row(graph, number) for number in (first, second)]
    if None in rows or rows[0] == rows[1]:
        return " and ".join(names)
    return " and ".join(f"{name} (row {row})" for name, row in zip(names, rows, strict=True))


def _differing(first: Graph, second: Graph, table: str, names: tuple[str, ...]) -> list[str]:
    """Those of the attributes whose values the two molecules do not have equally often."""
    found = []
    for name in names:
        columns = [getattr(graph, table).get(name) for graph in (first, second)]
        if None not in columns and sorted(map(str, columns[0].texts())) != sorted(map(str, columns[1].texts())):
            found.append(name)
    return found


def _additions(graph: Graph, inputs: Inputs, of_atoms: list[str], of_bonds: list[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    atoms = inputs.node_choices(graph)
    bonds = inputs.edge_choices(graph)
    given_atoms = {split_choice(graph, choice)[0] for choice in atoms}
    given_bonds = {name.casefold() for name in bonds}
    new_atoms = [name for name in of_atoms if name not in given_atoms]
    new_bonds = [name for name in of_bonds if name not in given_bonds]
    if new_atoms:
        changes["features"] = (*atoms, *new_atoms)
    if new_bonds:
        changes["edge_feature"] = (*bonds, *new_bonds)
    return changes


def _stereo_changes(graph: Graph, inputs: Inputs, pair: tuple[Graph, Graph]) -> dict[str, Any]:
    """R and S are preferred to OGB's tags, which would also part two spellings of one molecule."""
    of_atoms: list[str] = []
    for name in (CIP_LABEL, "chirality"):
        if name in graph.node_data and not of_atoms:
            values = {text for molecule in pair for text in molecule.node_data[name].texts()}
            if values - {None, "none"}:
                of_atoms.append(name)
    of_bonds = []
    if "stereo" in graph.edge_data:
        values = {text for molecule in pair for text in molecule.edge_data["stereo"].texts()}
        if values - {None, "none"}:
            of_bonds.append("stereo")
    return _additions(graph, inputs, of_atoms, of_bonds)


def why_molecules_collide(graph: Graph, inputs: Inputs, first: int, second: int) -> MoleculeCollision | None:
    """For two graphs of a collection that a model does not tell apart. None if chemistry does not explain it."""
    if not graph.is_molecular:
        return None
    kind = relate(graph, first, second)
    if kind is Kinship.UNRELATED:
        return None
    both = _both_named(graph, first, second)
    if kind is Kinship.SAME_COMPOUND:
        return MoleculeCollision(kind, f"{both} are one compound, listed twice.")
    if kind is Kinship.SAME_OR_STEREOISOMERS:
        return MoleculeCollision(kind, f"{both} are one compound or two stereoisomers; the file does not say which.")
    if kind is Kinship.ISOTOPES:
        return MoleculeCollision(kind, f"{both} differ in their isotopes, which no atom feature holds.")

    pair = (part(graph, first), part(graph, second))
    if kind is Kinship.STEREOISOMERS:
        changes = _stereo_changes(graph, inputs, pair)
        if not changes:
            return MoleculeCollision(kind, f"{both} differ only in stereochemistry.")
        return MoleculeCollision(kind, f"{both} differ only in stereochemistry, which the model is not given.", changes)

    changes = _additions(graph, inputs, [], [BOND_TYPE])
    of_atoms = _differing(*pair, "node_data", ("formal_charge", "num_hs"))
    only_atoms_differ = of_atoms and not _differing(*pair, "edge_data", (BOND_TYPE,))
    if changes and not only_atoms_differ:
        text = f"{both} have the same atoms and connections, and the model is not given their bond types."
        return MoleculeCollision(kind, text, changes)
    changes = _additions(graph, inputs, of_atoms, [])
    if changes:
        text = f"{both} differ in charges or hydrogens, which the model is not given."
        return MoleculeCollision(kind, text, changes)
    return None


def spelling_note(graph: Graph, first: int, second: int) -> str | None:
    """For two graphs that a model separates though they are one compound, as OGB's chirality tags can make it do."""
    if not graph.is_molecular or "chirality" not in graph.node_data:
        return None
    has_tags = any(set(part(graph, number).node_data["chirality"].texts()) - {"none"} for number in (first, second))
    if not has_tags or relate(graph, first, second) is not Kinship.SAME_COMPOUND:
        return None
    return (
        f"{_both_named(graph, first, second)} are one compound. The attribute 'chirality' depends on "
        f"the order in which the atoms are listed, and can separate them; {CIP_LABEL!r} does not."
    )
