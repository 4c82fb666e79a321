"""Molecules as people save them, against RDKit's plain reading and PyTorch Geometric's."""

import csv
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from rdkit import Chem

import explorer
from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, preview_table, read_edge_text, read_graph, write_graph
from explorer.graph.chemistry import canonical_smiles
from explorer.graph.molecules import ATOM_FEATURES, atom_codes, bond_codes
from explorer.graph.parts import part
from explorer.graph.sources import graph_name, graph_row

MOLECULES = {
    "ethanol": ("CCO", -0.31),
    "acetic acid": ("CC(=O)O", -0.17),
    "benzene": ("c1ccccc1", 2.13),
    "1,2-dichloroethane": ("ClCCCl", 1.48),
    "L-alanine": ("C[C@H](N)C(=O)O", -2.85),
}
AWKWARD = [
    *(smiles for smiles, _ in MOLECULES.values()),
    "C",
    "[Na+].[Cl-]",
    "[H]OC([H])([H])C",
    "[2H]C(Cl)Cl",
    "[CH2]C",
    "C/C=C\\C#N",
    "O=N(=O)c1ccc[nH]1",
    "C1=CC=CC=C1",
    "FS(F)(F)(F)(F)F",
    "[Hg]1CC1",
    "C[C@H]1CC[C@@H](C)CC1",
    "N->[Pt](Cl)Cl",
]


def table(separator=",", header=("Name", "SMILES", "logP"), decimal="."):
    rows = [[f'"{name}"', smiles, str(value).replace(".", decimal)] for name, (smiles, value) in MOLECULES.items()]
    return "".join(separator.join(row) + "\n" for row in ([header] if header else []) + rows)


def sdf_text():
    blocks = []
    for name, (smiles, value) in MOLECULES.items():
        molecule = Chem.MolFromSmiles(smiles)
        molecule.SetProp("_Name", name)
        blocks.append(Chem.MolToMolBlock(Chem.AddHs(molecule)) + f"> <logP>\n{value}\n\n$$$$\n")
    return "".join(blocks)


def assert_the_five(graph):
    assert [graph_name(graph, number) for number in range(graph.graph_count)] == list(MOLECULES)
    found = [canonical_smiles(graph, number) for number in range(5)]
    assert found == [Chem.CanonSmiles(smiles) for smiles, _ in MOLECULES.values()]
    assert (graph.node_count, graph.edge_count) == (23, 19)
    assert graph.default_features == ATOM_FEATURES


SMI = "".join(f"{smiles} {name}\n" for name, (smiles, _) in MOLECULES.items())
SAVED = {
    "plain.csv": table(),
    "german.csv": table(";", decimal=","),
    "tabs.txt": table("\t"),
    "windows.csv": table().replace("\n", "\r\n\r\n").encode("utf-16"),
    "titled.csv": "Solvents, with their SMILES\n\n" + table(),
    "commented.csv": "# " + table(),
    "canonical.csv": table(header=("compound", "Canonical_SMILES", "logP")),
    "structure.csv": table(header=("Name", "structure", "logP")),
    "headless.csv": table(header=None),
    "plain.smi": SMI,
    "headed.smi": "SMILES Name\n" + SMI,
    "tabs.smi": "".join(f"{smiles}\t{name}\n" for name, (smiles, _) in MOLECULES.items()),
    "commas.smi": table(),
    "smiles.txt": SMI,
    "plain.sdf": sdf_text(),
    "windows.sdf": sdf_text().replace("\n", "\r\n").removesuffix("$$$$\r\n"),
    "structures.txt": sdf_text(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_to_save_them_gives_the_same_molecules(read, name):
    graph = read(name, SAVED[name])
    assert_the_five(graph)
    if "logP" in graph.graph_data:
        assert graph.graph_data["logP"].values.tolist() == [value for _, value in MOLECULES.values()]
    else:
        assert name in ("headless.csv", "plain.smi", "headed.smi", "tabs.smi", "smiles.txt")


def test_workbooks_parquet_and_data_frames(tmp_path):
    import pandas as pd

    frame = pd.DataFrame([(name, *rest) for name, rest in MOLECULES.items()], columns=["name", "smiles", "logP"])
    frame.to_excel(tmp_path / "m.xlsx", index=False)
    frame.set_index(pd.Index([3, 1, 4, 15, 9])).to_parquet(tmp_path / "m.parquet")
    for data in (tmp_path / "m.xlsx", tmp_path / "m.parquet", frame):
        graph = explorer.load(data)
        assert_the_five(graph)
        assert list(graph.graph_data) == ["name", "smiles", "logP", "file_row"]
    assert preview_table(tmp_path / "m.xlsx") is None


def test_the_features_are_those_of_pytorch_geometric(read):
    from torch_geometric.utils import from_smiles

    collection = read("m.smi", "\n".join(AWKWARD))
    for number, smiles in enumerate(AWKWARD):
        graph = part(collection, number)
        theirs = from_smiles(smiles)
        # PyG counts elements from a dummy atom, and has more codes for hybridization and bond type than OGB.
        expected = theirs.x.numpy().copy()
        expected[:, 0] -= 1
        expected[:, 6] = [{2: 0, 3: 1, 4: 2, 5: 3, 6: 4}.get(code, 5) for code in expected[:, 6]]
        assert atom_codes(graph).tolist() == expected.tolist(), smiles
        bonds = dict(zip(map(tuple, theirs.edge_index.T.tolist()), theirs.edge_attr.tolist(), strict=True))
        assert len(bonds) == 2 * graph.edge_count
        for source, target, codes in zip(graph.sources, graph.targets, bond_codes(graph).tolist(), strict=True):
            bond_type, stereo, conjugated = bonds[source, target]
            assert codes == [{1: 0, 2: 1, 3: 2, 12: 3}.get(bond_type, 4), max(stereo - 1, 0), conjugated], smiles


def test_refused_rows_are_counted_and_named_and_rdkit_stays_quiet(read, capfd):
    text = "name,smiles,y\nfirst,CCO,1\n\nbad,C(C)(C)(C)(C)C,0\nnone,,1\nwords,NO DATA,1\na,b,CC,0\nlast,CCN,\n"
    graph = read("m.csv", text)
    assert [(graph_name(graph, number), graph_row(graph, number)) for number in (0, 1)] == [("first", 2), ("last", 8)]
    assert graph.graph_data["y"].texts() == ["1", None]
    (note,) = graph.notes
    assert note.startswith("Skipped 4 of 6 rows")
    for words in ("too many bonds at C in row 4 (bad)", "no SMILES in row 5", "not SMILES in row 6", "more cells"):
        assert words in note
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ExplorerError, match=r"no molecule that RDKit can read: not SMILES in row 2"):
        read("m.csv", "smiles\nC1CC(\n")


def test_a_damaged_record_costs_only_itself(read, capfd):
    graph = read("m.sdf", sdf_text()[:-700])
    assert graph.graph_count == 4
    assert "damaged or cut-off structure in record 5 (L-alanine)" in graph.notes[0]
    assert capfd.readouterr() == ("", "")


def test_numbers_that_stay_text_are_noted(read):
    assert "“(0.31)” is no number" in read("m.csv", "smiles,logP\nCCO,(0.31)\nCCN,(0.13)\nCCC,2.36\n").notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "C N\nN O\nO S\n",
        "BOS,SFO\nSFO,CNO\nCNO,BOS\n",
        "C1,C2\nC2,C3\n",
        "source,target,smiles\nann,bob,3\nbob,eve,5\n",
        "smiles1,smiles2\nCC(=O)O,CCO\nCCO,c1ccccc1\n",
        "CC(=O)O CC=O\nCC=O c1ccccc1\n",
        "frowns smiles\nsmiles laughs\nlaughs frowns\n",
    ],
)
def test_edges_that_resemble_molecules_stay_edges(read, text):
    for graph in (read("e.txt", text), read("e.csv", text), read_edge_text(text)):
        assert not graph.is_molecular and graph.edge_count >= 2


def test_options_choose_the_reading(read):
    text = "reactant,product\nCC=O,CCO\nC=C,CCCC\n"
    assert read("r.csv", text, format="smiles", source="product").graph_data["smiles"].texts() == ["CCO", "CCCC"]
    assert read("r.csv", table(), format="edges").edge_count == 5
    assert read("r.csv", table(), graph=2).title == "benzene"


def test_pasting():
    for text, atoms in {"CCO": 3, " c1ccccc1\n": 6, "CC(=O)O acetic acid": 4, "CCO\nCCN": 6, "[Na+].[Cl-]": 2}.items():
        graph = read_edge_text(text)
        assert graph.is_molecular and graph.node_count == atoms
    assert read_edge_text("CC(=O)O acetic acid").title == "acetic acid"
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CC=O"))
    assert read_edge_text(block.strip()).captions == ("C0", "C1", "O2")
    with pytest.raises(ExplorerError, match="too many bonds at C"):
        read_edge_text("C(C)(C)(C)(C)C")


def test_folders_of_molecules(tmp_path):
    header, *rows = table().splitlines(keepends=True)
    for name, own in {"train": rows[:3], "val": rows[3:4], "test": rows[4:]}.items():
        (tmp_path / f"{name}.csv").write_text(header + "".join(own))
    graph = read_graph(tmp_path)
    assert_the_five(graph)
    assert graph.graph_data["split"].texts() == ["train", "train", "train", "valid", "test"]

    (tmp_path / "files").mkdir()
    for name, smiles in {"ethanol": "CCO", "water": "O"}.items():
        Chem.MolToMolFile(Chem.MolFromSmiles(smiles), str(tmp_path / "files" / f"{name}.mol"))
    assert read_graph(tmp_path / "files").graph_data["name"].texts() == ["ethanol", "water"]


@pytest.mark.parametrize("suffix", [".graphml", ".gexf", ".json"])
def test_molecules_stay_molecules_in_other_formats(read, tmp_path, suffix):
    write_graph(read("m.csv", table()), tmp_path / f"m{suffix}")
    assert_the_five(read_graph(tmp_path / f"m{suffix}"))


def test_other_files_do_not_load_rdkit(tmp_path):
    (tmp_path / "e.txt").write_text("C N\nN O\n")
    program = "import sys, explorer; explorer.load(sys.argv[1]); assert 'rdkit' not in sys.modules"
    subprocess.run([sys.executable, "-c", program, tmp_path / "e.txt"], check=True)


def wl_groups(graph, label, features):
    """The labels in each class after three rounds, without bond types."""
    from explorer.analysis.run import Run
    from explorer.models import Settings

    settings = Settings(model="wl", layers=3, features=features, edge_feature=())
    classes = Run(graph, settings).graph_classes(3)
    column = graph.graph_data[label]
    groups = defaultdict(list)
    for number in np.flatnonzero(~column.missing):
        groups[classes[number]].append(column.values[number])
    return [np.array(labels) for labels in groups.values()]


SOLUBILITY = "measured log solubility in mols per litre"


@pytest.mark.parametrize(
    ("name", "label", "features", "parsed", "skipped", "labelled", "distinct", "limit"),
    [
        ("ESOL_delaney-processed", SOLUBILITY, ("element",), 1128, 0, 1128, 1004, 0.1613),
        ("ESOL_delaney-processed", SOLUBILITY, None, 1128, 0, 1128, 1115, 0.0228),
        ("BBBP", "p_np", ("element",), 2039, 11, 2039, 1898, 0.9917),
        ("BBBP", "p_np", None, 2039, 11, 2039, 1976, 0.9956),
        ("tox21", "SR-MMP", ("element",), 7823, 8, 5804, 5315, 0.9933),
    ],
)
def test_moleculenet(data, name, label, features, parsed, skipped, labelled, distinct, limit):
    graph = read_graph(data / "molecules" / f"{name}.csv")
    assert graph.graph_count == parsed
    assert [note.partition(" rows")[0] for note in graph.notes] == (
        [f"Skipped {skipped} of {parsed + skipped:,}"] if skipped else []
    )
    groups = wl_groups(graph, label, features)
    assert (sum(map(len, groups)), len(groups)) == (labelled, distinct)
    if label == SOLUBILITY:
        found = np.sqrt(sum(len(group) * group.var() for group in groups) / labelled)
    else:
        found = sum(max(group.sum(), len(group) - group.sum()) for group in groups) / labelled
    assert round(found, 4) == limit


def test_an_sdf_file_agrees_with_rdkits_own_reader(data):
    path = data / "molecules" / "solubility.test.sdf"
    graph = read_graph(path)
    theirs = list(Chem.SDMolSupplier(str(path)))
    assert graph.graph_count == len(theirs) == 257
    assert graph.graph_data["smiles"].texts() == list(map(Chem.MolToSmiles, theirs))
    assert graph.graph_data["SOL"].values.tolist() == [molecule.GetDoubleProp("SOL") for molecule in theirs]
    assert graph_name(graph, 0) == "3-methylpentane"


def test_empty_lines_between_rows(data, monkeypatch):
    """Parsing all of HIV is left to the benchmark, so here each SMILES stands for methane."""
    methane = Chem.MolFromSmiles("C")
    monkeypatch.setattr("explorer.formats.molecules.smiles.parse_smiles", lambda smiles: methane)
    path = data / "molecules" / "HIV_w_emptylines.csv"
    graph = read_graph(path, ReadOptions())
    with path.open(newline="") as file:
        assert graph.graph_data["smiles"].texts() == [row["smiles"] for row in csv.DictReader(file)]
    assert graph.graph_count == 41_127
