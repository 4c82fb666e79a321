"""Pairs of real molecules that a model confuses, each for another reason."""

from dataclasses import replace
from functools import partial

from explorer.graph import Column, Graph
from explorer.graph.chemistry import from_smiles
from explorer.graph.molecules import BOND_TYPE, ELEMENT
from explorer.library import Example

_ELEMENTS_ALONE = {"features": (ELEMENT,), "edge_feature": ()}


def saturated_hydrocarbon(skeleton: Graph) -> Graph:
    """A carbon at each node and a single bond on each edge. Atoms that are all alike add nothing to the input."""
    return replace(
        skeleton,
        node_data={ELEMENT: Column.of_text(["C"] * skeleton.node_count)},
        edge_data={BOND_TYPE: Column.of_text(["single"] * skeleton.edge_count)},
        graph_data={"name": Column.of_text([skeleton.title])},
    )


def _pair(*molecules: tuple[str, str]) -> tuple[Graph, ...]:
    return tuple(from_smiles(smiles, name) for name, smiles in molecules)


EXAMPLES = (
    Example(
        "benzene",
        "Benzene and cyclohexane",
        "Molecules",
        "Two rings of six carbons. Given elements alone, without bond types, no model separates them.",
        partial(_pair, ("Benzene", "c1ccccc1"), ("Cyclohexane", "C1CCCCC1")),
        _ELEMENTS_ALONE,
        rank=60,
    ),
    Example(
        "carvone",
        "Spearmint and caraway",
        "Molecules",
        "The two mirror images of carvone smell different. As spelled here, all of OGB's features agree on them.",
        partial(_pair, ("(R)-Carvone", "CC1=CC[C@H](CC1=O)C(C)=C"), ("(S)-Carvone", "CC1=CC[C@H](C(C)=C)CC1=O")),
        rank=60,
    ),
    Example(
        "fumaric",
        "Fumaric and maleic acid",
        "Molecules",
        "They differ in the sides of one double bond, which bond types alone do not say.",
        partial(_pair, ("Fumaric acid", "OC(=O)/C=C/C(=O)O"), ("Maleic acid", "OC(=O)/C=C\\C(=O)O")),
        {"edge_feature": "bond_type"},
        rank=60,
    ),
    Example(
        "bicyclohexyl",
        "Bicyclohexyl and perhydroheptalene",
        "Molecules",
        "Rings of six and rings of seven. With all of OGB's atom and bond features, 1-WL still confuses them.",
        partial(_pair, ("Bicyclohexyl", "C1CCCCC1C1CCCCC1"), ("Perhydroheptalene", "C1CCCCC2CCCCCC12")),
        rank=60,
    ),
)
