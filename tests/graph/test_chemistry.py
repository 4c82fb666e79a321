"""How molecules are related, why they collide, and how they are drawn."""

from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem

import explorer
from explorer.analysis.run import Run
from explorer.graph import Column, Graph, edits
from explorer.graph.chemistry import Kinship, from_smiles, molecule_positions, relate
from explorer.graph.parts import shuffled, side_by_side
from explorer.layout.molecules import molecule_layout
from explorer.library import all_examples
from explorer.models import Settings
from explorer.refinement.molecule_collisions import spelling_note, why_molecules_collide
from explorer.scene.molecules import atom_symbols, bond_items
from explorer.views.base import Context

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
ELEMENTS_ALONE = Settings(model="wl", features=("element",), edge_feature=())


def pair(first, second):
    return side_by_side(from_smiles(first, "first"), from_smiles(second, "second"))


def collide(graph, settings):
    first, second = Run(graph, settings).graph_classes(3)
    return first == second


@pytest.mark.parametrize(
    ("first", "second", "kinship"),
    [
        (ASPIRIN, "C1=CC=CC(=C1C(O)=O)OC(C)=O", Kinship.SAME_COMPOUND),
        ("C[C@H](N)O", "C[C@@H](O)N", Kinship.SAME_COMPOUND),
        ("C[C@H](N)O", "C[C@H](O)N", Kinship.STEREOISOMERS),
        ("C[C@H](N)O", "CC(N)O", Kinship.STEREOISOMERS),
        ("C/C=C/C", "C/C=C\\C", Kinship.STEREOISOMERS),
        ("[13CH3]O", "CO", Kinship.ISOTOPES),
        ("c1ccccc1", "C1CCCCC1", Kinship.SAME_SKELETON),
        ("CC(=O)[O-]", "CC(=O)O", Kinship.SAME_SKELETON),
        ("C1CCC2CCCCC2C1", "C1CCC(C1)C1CCCC1", Kinship.UNRELATED),
    ],
)
def test_kinship(first, second, kinship):
    assert relate(pair(first, second), 0, 1) is kinship


def test_any_spelling_or_order_of_atoms_is_the_same_compound():
    smiles = "C[C@H](N)C(=O)O/C=C/c1cc[nH]c1"
    for seed, spelling in enumerate(Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 10, randomSeed=1)):
        both = side_by_side(from_smiles(smiles), shuffled(from_smiles(spelling), seed))
        assert relate(both, 0, 1) is Kinship.SAME_COMPOUND


def test_without_smiles_stereocentres_are_never_called_one_compound():
    """OGB's folders hold only the tags, which are equal here for two mirror images."""
    assert relate(replace(pair("C[C@H](N)O", "C[C@H](O)N"), graph_data={}), 0, 1) is Kinship.SAME_OR_STEREOISOMERS
    assert relate(replace(pair(ASPIRIN, "OC(=O)c1ccccc1OC(C)=O"), graph_data={}), 0, 1) is Kinship.SAME_COMPOUND


def test_an_edited_molecule_is_not_its_old_smiles():
    opened = edits.remove_edges(from_smiles("C1CCCCC1"), [0])
    assert relate(side_by_side(opened, from_smiles("C1CCCCC1")), 0, 1) is Kinship.UNRELATED
    grown = edits.add_edge(edits.add_node(from_smiles("CCO")), 0, 3)
    assert np.isfinite(molecule_positions(grown)).all()
    assert atom_symbols(grown, np.arange(4)) == ["C", "C", "O", "3"]


@pytest.mark.parametrize(
    ("first", "second", "settings", "words"),
    [
        ("c1ccccc1", "C1CCCCC1", ELEMENTS_ALONE, "not given their bond types"),
        ("CC(=O)[O-]", "CC(=O)O", ELEMENTS_ALONE, "charges or hydrogens"),
        ("C/C=C/C", "C/C=C\\C", ELEMENTS_ALONE, "stereochemistry, which the model is not given"),
        ("C[C@H](N)O", "C[C@H](O)N", Settings(model="wl"), "stereochemistry, which the model is not given"),
    ],
)
def test_the_missing_input_is_named_and_separates_them(first, second, settings, words):
    graph = pair(first, second)
    why = why_molecules_collide(graph, settings, 0, 1)
    assert collide(graph, settings)
    assert why.text.startswith("first and second") and words in why.text
    assert not collide(graph, settings.changed(**why.changes))


def test_one_compound_listed_twice():
    why = why_molecules_collide(pair(ASPIRIN, "OC(=O)c1ccccc1OC(C)=O"), Settings(), 0, 1)
    assert (why.text, why.changes) == ("first and second are one compound, listed twice.", {})
    respelled = pair("C[C@H](N)O", "C[C@@H](O)N")
    assert not collide(respelled, Settings(model="wl"))
    assert collide(respelled, Settings(model="wl", features=("element", "cip_label")))
    assert "one compound" in spelling_note(respelled, 0, 1)
    assert spelling_note(pair("C[C@H](N)O", "C[C@@H](N)O"), 0, 1) is None


def test_bond_features_are_the_default_and_none_turns_them_off():
    graph = pair("C/C=C/C", "C/C=C\\C")
    assert set(Run(graph, Settings()).structure.kind_names) == {"single", "double E", "double Z"}
    assert not collide(graph, Settings())
    assert collide(graph, Settings(edge_feature=()))


@pytest.mark.parametrize(
    ("name", "kinship"),
    [
        ("decalin", Kinship.UNRELATED),
        ("bicyclohexyl", Kinship.UNRELATED),
        ("benzene", Kinship.SAME_SKELETON),
        ("carvone", Kinship.STEREOISOMERS),
        ("fumaric", Kinship.STEREOISOMERS),
    ],
)
def test_the_librarys_molecules_collide_as_it_says(name, kinship):
    example = all_examples()[name]
    graph = side_by_side(*example.build())
    assert graph.is_molecular and relate(graph, 0, 1) is kinship
    assert collide(graph, Settings().changed(**example.settings))


def test_the_drawing_has_even_bonds_and_keeps_cis_apart_from_trans():
    graph = pair(ASPIRIN, "C/C=C\\C")
    points = molecule_layout(graph)
    assert np.allclose(np.linalg.norm(points[graph.sources] - points[graph.targets], axis=1), 1, atol=0.01)
    assert np.linalg.norm(points[:13, None] - points[13:], axis=2).min() > 1
    for smiles, span in {"C/C=C\\C": 2, "C/C=C/C": 7**0.5}.items():
        ends = molecule_positions(from_smiles(smiles))[[0, 3]]
        assert np.linalg.norm(ends[0] - ends[1]) == pytest.approx(span, abs=0.01)


def test_a_bond_has_a_line_for_each_order_and_dashes_lie_inside_the_ring():
    graph = from_smiles("c1ccccc1[N+](=O)[O-].C#N")
    points = 60 * molecule_positions(graph)
    solid, dashed = bond_items(graph, points, 15, np.arange(graph.edge_count), 0xFF000000, 1.5)
    assert (len(solid.points), len(dashed.points)) == (6 + 1 + 2 + 1 + 3, 6)
    middles = (dashed.points[:, :2] + dashed.points[:, 2:]) / 2
    assert (np.linalg.norm(middles - points[:6].mean(axis=0), axis=1) < 60 * 3**0.5 / 2 - 1).all()
    assert atom_symbols(graph, np.array([6, 7, 8])) == ["N⁺", "O", "O⁻"]


def test_numeric_and_text_edge_attributes_are_input_at_once():
    """Each attribute alone gives both stars the same values; only their pairing differs."""

    def star(lengths):
        data = {"kind": Column.of_text("ab"), "length": Column.of_numbers(lengths)}
        return Graph.from_edges([(0, 1), (0, 2)], edge_data=data)

    graph = side_by_side(star([1.5, 2.5]), star([2.5, 1.5]))
    assert collide(graph, Settings(edge_feature="kind")) and collide(graph, Settings(edge_feature="length"))
    assert not collide(graph, Settings(edge_feature=("kind", "length")))


def test_comparing_two_spellings_says_that_they_are_one_compound():
    result = explorer.compare(from_smiles("C[C@H](N)O"), from_smiles("C[C@@H](O)N"))
    assert any("are one compound" in note for note in result.notes)


def test_views_name_an_atom_by_its_molecule_element_and_number():
    run = Run(side_by_side(*all_examples()["decalin"].build()), Settings())
    context = Context(run, 0, lambda: molecule_layout(run.graph))
    assert [context.name(node) for node in (0, 2, 12)] == ["A:C0", "A:C2", "B:C2"]
