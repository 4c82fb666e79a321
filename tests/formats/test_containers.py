"""The files and folders that benchmarks come in."""

import gzip
import io
import os
import pickle
import shutil

import numpy as np
import pytest
from scipy import sparse

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, read_graph
from explorer.graph import Column
from explorer.graph.chemistry import Kinship, from_smiles, relate
from explorer.graph.molecules import atom_codes, bond_codes
from explorer.graph.parts import REPEATED_IN_SPLIT
from explorer.graph.splits import given_splits

EDGES = np.array([[0, 1], [1, 2], [2, 0], [2, 3]])
BOTH_WAYS = np.vstack([EDGES, EDGES[:, ::-1]])
ADJACENCY = sparse.csr_array((np.ones(8), BOTH_WAYS.T), shape=(5, 5))
X = np.arange(10.0).reshape(5, 2) / 4
Y = np.array([0, 1, 1, 2, 0])
STAGES = ["train", "train", "valid", "test", None]
MASKS = {"train_mask": np.arange(5) < 2, "val_mask": np.arange(5) == 2, "test_mask": np.arange(5) == 3}


def saved(save, *arguments, **arrays):
    stream = io.BytesIO()
    save(stream, *arguments, **arrays)
    return stream.getvalue()


def torch_bytes(content):
    import torch

    return saved(lambda stream: torch.save(content, stream))


def pairs(graph):
    ends = zip(graph.sources.tolist(), graph.targets.tolist(), strict=True)
    return sorted(pair if graph.directed else tuple(sorted(pair)) for pair in ends)


def assert_the_paw(graph, nodes=5):
    assert (graph.node_count, graph.directed, pairs(graph)) == (nodes, False, [(0, 1), (0, 2), (1, 2), (2, 3)])


def assert_with_task(graph, features="features"):
    assert_the_paw(graph)
    assert graph.default_features == (features,)
    assert graph.node_data[features].values.tolist() == X.tolist()
    assert graph.node_data["label"].values.tolist() == Y.tolist()
    assert graph.node_data["split"].texts() == STAGES


def csr(prefix, matrix):
    return {f"{prefix}{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


INDICES = {"idx_train": [0, 1], "idx_val": [2], "idx_test": [3]}
LAYOUTS = {
    "PyG": {"edge_index": BOTH_WAYS.T, "x": X, "y": Y, **MASKS},
    "Platonov": {"edges": EDGES, "node_features": X, "node_labels": Y, **{f"{k}s": [v] for k, v in MASKS.items()}},
    "Shchur": {**csr("adj_", ADJACENCY), **csr("attr_", sparse.csr_array(X)), "labels": Y, **INDICES},
    "Bojchevski": {**csr("adj_matrix.", ADJACENCY), "attr_matrix": X, "labels": Y, **INDICES},
    "dense": {"A": ADJACENCY.toarray(), "X": X, "Y": np.eye(3)[Y], "train_idx": [0, 1], "valid": [2], "test": [3]},
    "ends": {"src": EDGES[:, 0] + 0.0, "dst": EDGES[:, 1], "feat": X, "label": Y[:, None], **MASKS},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_npz_layouts(read, layout):
    assert_with_task(read("g.npz", saved(np.savez_compressed, **LAYOUTS[layout])))


def test_a_folder_of_npy_files(tmp_path):
    for name, array in LAYOUTS["PyG"].items():
        np.save(tmp_path / name, array)
    assert_with_task(read_graph(tmp_path))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_scipys_own_files(read, layout):
    assert_the_paw(read("g.npz", saved(sparse.save_npz, ADJACENCY.asformat(layout))))
    arcs = sparse.csr_array(([2.5, 1, 1], ([0, 1, 2], [1, 2, 1])), shape=(3, 3))
    graph = read("g.npz", saved(sparse.save_npz, arcs.asformat(layout)))
    assert pairs(graph) == [(0, 1), (1, 2), (2, 1)] and graph.edge_data["weight"].values.tolist() == [2.5, 1, 1]


def test_single_arrays(read):
    assert_the_paw(read("g.npy", saved(np.save, ADJACENCY.toarray() > 0)))
    assert_the_paw(read("g.npy", saved(np.save, EDGES)), nodes=4)
    assert_the_paw(read("g.npz", saved(np.savez, BOTH_WAYS.T)), nodes=4)
    weighted = read("g.npy", saved(np.save, np.column_stack([EDGES, [0.5, 1, 2, 3]])))
    assert weighted.names == ("0", "1", "2", "3") and weighted.edge_data["weight"].values.tolist() == [0.5, 1, 2, 3]
    assert read("g.npy", saved(np.save, [ADJACENCY.toarray()] * 3)).summary() == "3 graphs, 15 nodes, 12 edges"
    assert read("g.npy", saved(np.save, [b"Bw", b"C~"])).summary() == "2 graphs, 7 nodes, 9 edges"


def test_the_direction_is_told_from_the_edges_and_noted(read):
    once = saved(np.savez, edges=EDGES)
    assert "use --directed" in read("g.npz", once).notes[0]
    assert read("g.npz", once, directed=True).directed
    mixed = saved(np.savez, edges=BOTH_WAYS[:5])
    graph = read("g.npz", mixed)
    assert graph.directed and "3 of its 5 edges have no reverse" in graph.notes[0]
    assert_the_paw(read("g.npz", mixed, directed=False), nodes=4)


def test_several_splits_and_targets(read):
    train = np.array([[1, 1, 0, 0, 0], [0, 0, 1, 1, 1]], dtype=bool)
    targets = np.array([[0, 1], [1, np.nan], [1, 1], [0, 0], [np.nan, 0]])
    for masks in (train, train.T):
        graph = read("g.npz", saved(np.savez, edges=EDGES, y=targets, train_masks=masks, test_masks=~masks))
        splits = given_splits(graph.node_data)
        assert list(splits) == ["split_0", "split_1"]
        assert splits["split_1"].texts() == ["test", "test", "train", "train", "train"]
        assert graph.node_data["label_1"].texts() == ["1", None, "1", "0", "0"]


def test_a_users_own_columns_are_splits_too():
    words = {"Set": Column.of_text(["Training", "TRAIN", "val", "Test", "spare"]), "age": Column.of_numbers(Y)}
    assert given_splits(words)["Set"].texts() == STAGES
    masks = {name: Column.of_text(map(str, mask)) for name, mask in MASKS.items()}
    assert given_splits(masks)["split"].texts() == STAGES


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"embeddings": X}, "no edges under a name such as edge_index.*embeddings"),
        ({"edges": EDGES, "x": X[:3]}, "names node 3, and there are 3"),
        ({"edges": EDGES, "x": X, "y": Y[:4]}, "y has 4 rows for 5 nodes"),
        ({"edges": -EDGES}, "whole numbers from 0"),
        ({"edges": EDGES * 10**6}, "past the limit"),
        ({"edges": EDGES, "train_idx": [9]}, "names the item 9"),
        ({**csr("adj_", ADJACENCY), "adj_indices": np.full(8, 7)}, "damaged"),
        ({"adj": X}, "must be square"),
    ],
)
def test_faulty_arrays_are_named(read, arrays, message):
    with pytest.raises(ExplorerError, match=message):
        read("g.npz", saved(np.savez, **arrays))


def test_any_cut_or_changed_byte_gives_a_graph_or_a_message(read):
    import pandas as pd
    import torch

    files = {
        "g.npz": saved(np.savez, **LAYOUTS["Shchur"]),
        "g.npy": saved(np.save, EDGES),
        "g.pt": torch_bytes({"edge_index": torch.tensor(EDGES.T)}),
        "g.parquet": pd.DataFrame(EDGES, columns=["source", "target"]).to_parquet(),
    }
    random = np.random.default_rng(0)
    for name, content in files.items():
        refused = 0
        for place in random.integers(len(content), size=25):
            for damaged in (content[:place], content[:place] + random.bytes(1) + content[place + 1 :]):
                try:
                    read(name, damaged)
                except ExplorerError:
                    refused += 1
        assert refused >= 25


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_no_pickle_is_loaded(read, tmp_path):
    trap = MakesFolder(tmp_path / "made")
    objects = np.array([trap], dtype=object)
    files = {
        "g.pt": torch_bytes({"edge_index": trap}),
        "old.pt": pickle.dumps(trap, 2),
        "g.npy": saved(np.save, objects),
        "g.npz": saved(np.savez, adj=objects),
        "ind.cora.graph": pickle.dumps(trap),
    }
    for name, content in files.items():
        with pytest.raises(ExplorerError, match=r"can run code.*from_pyg"):
            read(name, content)
    with pytest.raises(ExplorerError, match=r"Planetoid.*from_pyg"):
        read_graph(tmp_path)
    assert "Left out metadata" in read("h.npz", saved(np.savez, edges=BOTH_WAYS, metadata=objects)).notes[0]
    assert not (tmp_path / "made").exists()


def test_tensors(read):
    import torch
    from torch_geometric.data import Data, InMemoryDataset

    tensors = {name: torch.tensor(array) for name, array in LAYOUTS["PyG"].items()}
    assert_with_task(read("g.pt", torch_bytes(tensors)))
    assert_the_paw(read("g.pt", torch_bytes(tensors["edge_index"])), nodes=4)
    assert_the_paw(read("g.pt", torch_bytes(torch.tensor(ADJACENCY.toarray()).to_sparse())))
    graphs = [Data(tensors["x"], tensors["edge_index"][:, :size], y=torch.tensor([size])) for size in (1, 2, 4)]
    collated, slices = InMemoryDataset.collate(graphs)
    for content in ([graph.to_dict() for graph in graphs], (collated.to_dict(), slices)):
        collection = read("g.pt", torch_bytes(content))
        assert collection.summary() == "3 graphs, 15 nodes, 7 edges"
        assert collection.graph_data["label"].values.tolist() == [1, 2, 4]
        assert pairs(collection)[:3] == [(0, 1), (5, 6), (6, 7)]


def test_parquet_tables(read, tmp_path):
    import pandas as pd

    pd.DataFrame({"id": range(5), "feat": X.tolist(), "label": Y, "split": pd.Categorical(STAGES)}).to_parquet(
        tmp_path / "nodes.parquet"
    )
    graph = read(
        "edges.parquet", pd.DataFrame(EDGES, columns=["a", "b"]).to_parquet(), nodes=tmp_path / "nodes.parquet"
    )
    assert_the_paw(graph)
    assert graph.node_data["feat"].values.tolist() == X.tolist() and graph.node_data["split"].texts() == STAGES
    assert_the_paw(read_graph(tmp_path))


def write_ogb(folder, tables):
    for name, rows in tables.items():
        path = folder / f"{name}.csv.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("".join(",".join(map(str, np.ravel(row))) + "\n" for row in rows).encode()))


def test_ogb_molecules(tmp_path):
    molecules = [from_smiles(smiles) for smiles in ("CC(=O)[O-]", "c1ccccc1", "[Na+]", "[O-]C(C)=O")]
    tables = {
        "raw/edge": np.vstack([np.column_stack([each.sources, each.targets]) for each in molecules]),
        "raw/node-feat": np.vstack(list(map(atom_codes, molecules))),
        "raw/edge-feat": np.vstack(list(map(bond_codes, molecules))),
        "raw/num-node-list": [each.node_count for each in molecules],
        "raw/num-edge-list": [each.edge_count for each in molecules],
        "raw/graph-label": [[1, 0], ["", 1], ["", ""], [0, ""]],
        "mapping/mol": [["y", "smiles", "mol_id"], *([0, each.title, f"m{at}"] for at, each in enumerate(molecules))],
        "split/scaffold/train": [0, 1],
        "split/scaffold/valid": [3],
        "split/scaffold/test": [2],
    }
    write_ogb(tmp_path / "mols", tables)
    archive = shutil.make_archive(tmp_path / "mols", "zip", tmp_path, "mols")
    for path in (tmp_path / "mols", tmp_path / "mols" / "raw", archive):
        graph = read_graph(path)
        assert graph.summary() == "4 graphs, 15 nodes, 12 edges" and graph.notes == ()
        assert atom_codes(graph).tolist() == tables["raw/node-feat"].tolist()
        assert graph.graph_data["mol_id"].texts() == ["m0", "m1", "m2", "m3"]
        assert relate(graph, 0, 3) is Kinship.SAME_COMPOUND
        assert graph.graph_data["label_0"].texts() == ["1", None, None, "0"]
        assert graph.graph_data["label_1"].texts() == ["0", "1", None, None]
        assert graph.graph_data["split"].texts() == ["train", "train", "test", "valid"]


def test_ogb_nodes(tmp_path):
    tables = {"edge": EDGES, "node-feat": X, "node-label": Y, "num-node-list": [5], "num-edge-list": [4]}
    write_ogb(tmp_path / "raw", {**tables, "node_year": [2001] * 5})
    write_ogb(tmp_path / "split" / "time", {"train": [0, 1], "valid": [2], "test": [3]})
    assert_with_task(read_graph(tmp_path))
    assert read_graph(tmp_path).node_data["node_year"].values.tolist() == [2001] * 5
    write_ogb(tmp_path / "raw", {"num-edge-list": [7]})
    with pytest.raises(ExplorerError, match=r"lists 4 edges.*counts 7"):
        read_graph(tmp_path)


@pytest.mark.parametrize("labels", ["0\n1\n1\n2\n0\n", "0,\r\n1,\r\n1,\r\n2,\r\n0,\r\n", "Classes\n\n0\n1\n1\n2\n0"])
def test_ogb_tables_saved_again(tmp_path, labels):
    write_ogb(tmp_path, {"num-node-list": [5], "num-edge-list": [4]})
    (tmp_path / "edge.csv").write_text("".join(f"{source}\t{target}\n" for source, target in EDGES))
    (tmp_path / "node-feat.csv").write_text("".join(f"{a};{b}\n".replace(".", ",") for a, b in X))
    (tmp_path / "node-label.csv").write_bytes(labels.encode())
    graph = read_graph(tmp_path)
    assert_the_paw(graph)
    assert graph.node_data["features"].values.tolist() == X.tolist()
    assert graph.node_data["label"].values.tolist() == Y.tolist()


def test_dgl_nodes(tmp_path):
    import pandas as pd

    pd.DataFrame(EDGES, columns=["src_id", "dst_id"]).to_csv(tmp_path / "edges.csv", index=False)
    vectors = [",".join(map(str, row)) for row in X.tolist()]
    pd.DataFrame({"node_id": range(5), "label": Y, **MASKS, "feat": vectors}).to_csv(tmp_path / "nodes.csv")
    graph = read_graph(tmp_path)
    assert_with_task(graph, "feat")
    assert list(graph.node_data) == ["label", "feat", "split"]


def test_dgl_graphs(tmp_path):
    (tmp_path / "edges.csv").write_text('graph_id,src_id,dst_id,feat\nb,0,1,"1,0"\na,1,2,"0,1"\na,0,1,"1,0"\n')
    (tmp_path / "nodes.csv").write_text("graph_id,node_id\nb,0\na,0\na,1\nb,1\na,2\n")
    (tmp_path / "graphs.csv").write_text("graph_id,label\na,0.5\nb,1.5\n")
    graph = read_graph(tmp_path)
    assert graph.names == ("0:0", "0:1", "0:2", "1:0", "1:1") and pairs(graph) == [(0, 1), (1, 2), (3, 4)]
    assert graph.edge_data["feat"].values.tolist() == [[1, 0], [0, 1], [1, 0]]
    assert graph.graph_data["label"].values.tolist() == [0.5, 1.5]
    (tmp_path / "edges.csv").write_text("graph_id,src_id,dst_id\nb,0,2\n")
    with pytest.raises(ExplorerError, match=r"edges\.csv: line 2: nodes\.csv lacks this node"):
        read_graph(tmp_path)


def test_quoted_vectors_in_any_table(read):
    graph = read("e.csv", 'source,target,v,w\na,b,"0.1, 2","0,5"\nb,c,"[3 4e-1]","1,25"\nc,d,,"2,5"\n')
    assert graph.edge_data["v"].texts() == ["0.1 2", "3 0.4", None]
    assert graph.edge_data["w"].values.tolist() == [0.5, 1.25, 2.5]


def test_openke(tmp_path):
    files = {
        "entity2id": "4\nOslo\t1\nNew York\t0\nNorway\t2\nnowhere\t3\n",
        "relation2id": "2\nflies to\t0\nin\t1\n",
        "train2id": "2\n0 1 0\n1 2 1\n",
        "valid2id": "1\r\n1\t0\t0\r\n",
        "test2id": "2\n2 2 1\n1 2 1\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.txt").write_bytes(text.encode())
    graph = read_graph(tmp_path)
    assert graph.names == ("New York", "Oslo", "Norway", "nowhere") and graph.directed
    assert list(zip(graph.sources, graph.relations.texts(), graph.targets, strict=True)) == [
        (0, "flies to", 1),
        (1, "in", 2),
        (1, "flies to", 0),
        (2, "in", 2),
    ]
    assert graph.edge_data["split"].texts() == ["train", "train", "valid", "test"]
    assert graph.edge_data[REPEATED_IN_SPLIT].texts() == [None, "test", None, None]
    assert read_graph(tmp_path / "train2id.txt").relations.texts() == ["flies to", "in"]
    (tmp_path / "train2id.txt").write_text("1\n0 1 2\n")
    with pytest.raises(ExplorerError, match="lacks the number 2; a triple must be head, tail, relation"):
        read_graph(tmp_path)


@pytest.mark.parametrize(
    ("name", "directed", "nodes", "edges", "sizes", "homophily"),
    [
        ("chameleon_directed", True, 2277, 36101, [1092, 729, 456], 0.235),
        ("minesweeper", False, 10000, 39402, [5000, 2500, 2500], 0.683),
    ],
)
def test_heterophilous_benchmarks(data, name, directed, nodes, edges, sizes, homophily):
    graph = read_graph(data / "arrays" / f"{name}.npz")
    assert (graph.directed, graph.node_count, graph.edge_count) == (directed, nodes, edges)
    splits = list(given_splits(graph.node_data).values())
    assert len(splits) == 10 and np.bincount(splits[0].values).tolist() == sizes
    labels = graph.node_data["label"].values
    assert round((labels[graph.sources] == labels[graph.targets]).mean(), 3) == homophily


def test_cora_as_arrays_is_cora_as_text(data):
    arrays = read_graph(data / "arrays" / "cora.npz")
    text = read_graph(data / "networks" / "cora" / "cora.cites", ReadOptions(nodes=data / "networks/cora/cora.content"))
    assert (arrays.node_count, arrays.edge_count) == (text.node_count, text.edge_count) == (2708, 5278)
    order = np.array([text.index(name) for name in arrays.names])
    assert arrays.node_data["label"].texts() == text.node_data["label"].take(order).texts()
    assert np.array_equal(arrays.node_data["features"].values, text.node_data["words"].values[order])
