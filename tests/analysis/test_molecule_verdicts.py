import pytest

from explorer.analysis.explain import explain
from explorer.analysis.pairs import GraphPair
from explorer.analysis.run import Run
from explorer.graph.chemistry import from_smiles
from explorer.graph.parts import union
from explorer.models import Settings

pytest.importorskip("rdkit")


def explained(first, second, **settings):
    run = Run(union([from_smiles(first), from_smiles(second)]), Settings(**settings))
    return run, explain(run, GraphPair(0, 1), run.depth)


def test_mirror_images_are_told_apart_by_their_stereochemistry():
    run, found = explained("C[C@H](N)O", "C[C@@H](N)O", features=("element",))
    assert found.cause == "ignored" and "differ only in stereochemistry" in found.reason
    assert found.remedy.changes == {"features": ("element", "cip_label")}
    assert not GraphPair(0, 1).collides(run.varied(**found.remedy.changes), found.remedy.layer)


def test_one_compound_spelled_twice_is_called_so():
    _, found = explained("CCO", "OCC")
    assert found.cause == "symmetric" and "one compound, listed twice" in found.reason


def test_the_default_bond_features_are_named():
    _, found = explained("C/C=C/C", r"C/C=C\C")
    assert not found.collide and "stereo E" in found.reason


def test_two_spellings_that_the_chirality_tag_separates_get_a_note():
    _, found = explained("C[C@H](N)O", "C[C@@H](O)N")
    assert not found.collide and "are one compound" in found.notes[0]
