import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.loader import DataLoader

from explorer.errors import ExplorerError
from explorer.formats import from_networkx, from_pyg, to_networkx
from explorer.graph import Graph
from tests.formats.samples import edges, texts


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_graphs_come_back_equal(kind):
    network = kind([("a", "b", {"weight": 0.5}), ("a", "b", {"weight": 2.0}), ("b", "b", {"kind": "loop"})])
    network.add_node("alone", size=3)
    back = to_networkx(from_networkx(network))
    assert (type(back), back.adj, dict(back.nodes)) == (kind, network.adj, dict(network.nodes))


def test_nodes_that_are_spelled_alike_are_never_merged():
    with pytest.raises(ExplorerError, match="both written '1'"):
        from_networkx(nx.Graph([(1, "1")]))


def test_pyg_data_is_undirected_only_if_each_edge_runs_both_ways():
    both = Data(x=torch.eye(3), edge_index=torch.tensor([[0, 1], [1, 0]]), y=torch.tensor([4, 5, 4]))
    graph = from_pyg(both)
    assert (edges(graph), graph.default_features, graph.node_data["label"].texts()) == (["0-1"], ("x",), list("454"))
    both.edge_weight = torch.tensor([1.0, 2.0])
    assert edges(from_pyg(both)) == ["0>1", "1>0"]


@pytest.mark.parametrize("gather", [list, Batch.from_data_list])
def test_several_pyg_graphs_are_a_labelled_collection(gather):
    items = [Data(edge_index=torch.tensor([[0, 1], [1, 0]]), num_nodes=n, y=torch.tensor([n])) for n in (2, 3)]
    graph = from_pyg(gather(items))
    assert (edges(graph), texts(graph.graph_data)) == (["0:0-0:1", "1:0-1:1"], {"label": ["2", "3"]})


def test_heterogeneous_pyg_data_has_types_and_relations():
    data = HeteroData()
    data["user"].x, data["film"].x = torch.ones(1, 2), torch.ones(2, 3)
    data["user", "likes", "film"].edge_index = torch.tensor([[0], [1]])
    graph = from_pyg(data)
    assert (edges(graph), graph.relations.texts()) == (["user:0>film:1"], ["likes"])
    assert (graph.node_types.texts(), graph.node_data["x"].text(0)) == (["user", "film", "film"], "1 1 0")


def path_data(nodes, **values):
    steps = torch.arange(nodes - 1)
    return Data(edge_index=torch.stack([steps, steps + 1]), num_nodes=nodes, **values)


def in_loader(items):
    return DataLoader(items, batch_size=2, shuffle=True)


def in_batches(items):
    return list(DataLoader(items, batch_size=2))


@pytest.mark.parametrize("gather", [list, iter, Batch.from_data_list, in_loader, in_batches])
@pytest.mark.parametrize("spell", [int, np.int64, torch.tensor, lambda n: np.array([n])])
def test_a_graphs_label_is_kept_however_it_is_typed(gather, spell):
    graph = from_pyg(gather([path_data(n, y=spell(n), x=np.ones((n, 2)), smiles="C" * n) for n in (2, 3, 4)]))
    assert texts(graph.graph_data) == {"label": ["2", "3", "4"], "smiles": ["CC", "CCC", "CCCC"]}
    assert (graph.node_data["x"].values.shape, graph.notes) == ((9, 2), ())


@pytest.mark.parametrize("gather", [list, Batch.from_data_list])
def test_a_vector_on_each_graph_is_not_taken_for_labels_of_three_nodes(gather):
    graph = from_pyg(gather([path_data(n, y=torch.tensor([0.5, 1, n])) for n in (3, 4)]))
    assert (graph.graph_data["label"].values.tolist(), graph.node_data) == ([[0.5, 1, 3], [0.5, 1, 4]], {})


def test_labels_of_nodes_stay_so_beside_a_graph_of_one_node():
    graph = from_pyg([path_data(n, y=torch.arange(n)) for n in (1, 3)])
    assert (texts(graph.node_data), graph.graph_data) == ({"label": list("0012")}, {})


def test_every_pyg_value_is_kept_or_named_in_a_note():
    ring = torch.tensor([[0, 1, 2], [1, 2, 0]])
    graph = from_pyg(Data(edge_index=ring, num_nodes=3, weight=torch.tensor([1.0, 2, 3]), train_idx=torch.arange(2)))
    assert texts(graph.edge_data) == {"weight": ["1", "2", "3"]}
    assert "train_idx" in graph.notes[0]


def test_heterogeneous_data_keeps_the_labels_of_its_graph_and_of_one_type():
    data = HeteroData()
    data["user"].x, data["film"].x = np.ones((1, 2)), np.ones((2, 2))
    data["film"].y, data.y = torch.tensor([7, 8]), torch.tensor([1])
    graph = from_pyg(data)
    assert (graph.node_data["label"].texts(), texts(graph.graph_data)) == ([None, "7", "8"], {"label": ["1"]})
    assert graph.node_data["label"].is_text


class Frame(dict):
    """What from_edges uses of a data frame: its columns, each a sequence."""

    @property
    def columns(self):
        return list(self)


@pytest.mark.parametrize(
    "given",
    [
        Frame(weight=[1, 1, 1, 1], Target=[1, 2, 3, 0], Source=[0, 1, 2, 3]),
        Frame(u=[0, 1, 2, 3], v=[1, 2, 3, 0]),
        torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]]),
        np.array([[0, 1], [1, 2], [2, 3], [3, 0]]),
        list(torch.tensor([[0, 1], [1, 2], [2, 3], [3, 0]])),
    ],
)
def test_edges_come_from_frames_arrays_and_tensors(given):
    assert edges(Graph.from_edges(given)) == ["0-1", "1-2", "2-3", "3-0"]


@pytest.mark.parametrize(
    "given", [{"source": [0], "target": [1]}, np.eye(5), nx.path_graph(3), [1, 2], Frame(u=[0], v=[np.nan])]
)
def test_what_holds_no_pairs_is_refused(given):
    with pytest.raises(ExplorerError):
        Graph.from_edges(given)
