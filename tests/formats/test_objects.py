import networkx as nx
import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData

from explorer.errors import ExplorerError
from explorer.formats import from_networkx, from_pyg, to_networkx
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
