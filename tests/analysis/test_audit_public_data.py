from functools import cache

import pytest

import explorer

load = cache(explorer.load)
ESOL = "ESOL_delaney-processed.csv", "measured log solubility in mols per litre"
BBBP = "BBBP.csv", "p_np"
ELEMENTS = {"feature": "element", "edge_feature": "none"}
ATOM_FEATURES = {"edge_feature": "none"}


@pytest.mark.parametrize(
    ("table", "inputs", "labelled", "distinct", "limit"),
    [
        (ESOL, ELEMENTS, 1128, 1004, 0.1613),
        (ESOL, ATOM_FEATURES, 1128, 1115, 0.0228),
        (BBBP, ELEMENTS, 2039, 1898, 0.9917),
        (BBBP, ATOM_FEATURES, 2039, 1976, 0.9956),
        (("tox21.csv", "SR-MMP"), ELEMENTS, 5804, 5315, 0.9933),
    ],
)
def test_moleculenets_limits(data, table, inputs, labelled, distinct, limit):
    file, label = table
    found = explorer.audit(load(data / "molecules" / file), label, "wl", 3, held_out=False, **inputs)
    last = found.details.last
    assert (found.items, last.distinct, round(last.best, 4)) == (labelled, distinct, limit)


def test_bbbp_lists_aspirin_twice_with_two_labels(data):
    found = explorer.audit(load(data / "molecules/BBBP.csv"), "p_np", "wl", 3, held_out=False)
    [line] = [line for line in found.text.splitlines() if "aspirin" in line]
    assert line.startswith("acetylsalicylate (row 102, label 0) and aspirin (row 1009, label 1)")
    assert line.endswith("one compound, listed twice")


@pytest.mark.parametrize(
    ("file", "test", "twins", "homophily"),
    [("chameleon_directed.npz", 456, 305, 0.235), ("minesweeper.npz", 2500, 0, 0.683)],
)
def test_twins_and_homophily_of_the_heterophilous_graphs(data, file, test, twins, homophily):
    directed = True if "directed" in file else None
    found = explorer.audit(data / "arrays" / file, model="wl", layers=3, directed=directed, held_out=False)
    assert (found.leakage, round(found.homophily.edge, 3)) == ({"test": test, "twins": twins}, homophily)


def test_wn18rrs_reverses(data):
    found = explorer.audit(data / "kg/wn18rr").leakage
    assert found == {"test": 3134, "repeated": 0, "reversed": 1086, "inverse": 0, "unseen": 210}
