"""People's own objects give the graph that networkx, or the same table in a file, says they hold."""

import importlib

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from torch_geometric.data import HeteroData, InMemoryDataset
from torch_geometric.loader import DataLoader
from torch_geometric.utils import from_networkx

import explorer


def polars_edge_list(graph):
    import polars

    return polars.DataFrame(list(graph.edges), schema=["from", "to"], orient="row")


TRIANGLES = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
FORMS = {
    "networkx": lambda graph: graph,
    "pyg": from_networkx,
    "numpy": nx.to_numpy_array,
    "booleans": lambda graph: nx.to_numpy_array(graph) > 0,
    "scipy array": nx.to_scipy_sparse_array,
    "scipy matrix": lambda graph: scipy.sparse.lil_matrix(nx.to_numpy_array(graph)),
    "tensor": lambda graph: torch.tensor(nx.to_numpy_array(graph)).to_sparse(),
    "pandas adjacency": nx.to_pandas_adjacency,
    "pandas": nx.to_pandas_edgelist,
    "pandas without names": lambda graph: pd.DataFrame(list(graph.edges)),
    "pandas floats": lambda graph: nx.to_pandas_edgelist(graph).astype(float),
    "polars": polars_edge_list,
}


def edges_of(graph):
    pairs = [(graph.names[u], graph.names[v]) for u, v in zip(graph.sources, graph.targets, strict=True)]
    return sorted(pairs if graph.directed else [tuple(sorted(pair)) for pair in pairs])


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_holds_the_same_edges(form, directed):
    network = nx.gnm_random_graph(9, 20, seed=1, directed=directed)
    graph = explorer.load(FORMS[form](network), directed=directed or None)
    assert graph.directed == directed and edges_of(graph) == edges_of(explorer.from_networkx(network))


@pytest.mark.parametrize("form", ["networkx", "pyg", "numpy"])
def test_a_change_of_direction_keeps_the_messages(form):
    assert explorer.load(FORMS[form](nx.path_graph(3)), directed=True).edge_count == 4
    assert explorer.load(FORMS[form](nx.DiGraph([(0, 1), (1, 0), (1, 2)])), undirected=True).edge_count == 2


def test_a_matrix_keeps_its_weights_and_loops():
    graph = explorer.load(np.array([[3, 0.5, 0], [0.5, 0, 0], [0, 0, 0]]))
    assert (graph.node_count, edges_of(graph)) == (3, [("0", "0"), ("0", "1")])
    assert graph.edge_data["weight"].values.tolist() == [3, 0.5]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_keeps_awkward_names_and_its_other_columns(library):
    sources = ["#a", "% b", 'c,"d"', "NA", "007"]
    frame = importlib.import_module(library).DataFrame({"km": [1.5, 2.0, None, 4.0, 5.0], "u": sources, "v": ["7"] * 5})
    graph = explorer.load(frame, source="u", target="v", directed=True)
    assert edges_of(graph) == sorted((source, "7") for source in sources)
    assert graph.edge_data["km"].missing.tolist() == [False, False, True, False, False]


def test_a_frame_is_read_like_its_file(tmp_path):
    frame = pd.DataFrame({"head": ["a", "b", "a"], "relation": ["knows", "likes", "likes"], "tail": ["b", "c", "b"]})
    frame.to_csv(tmp_path / "facts.csv", index=False)
    graph, from_file = explorer.load(frame), explorer.load(tmp_path / "facts.csv")
    assert (edges_of(graph), graph.directed, graph.relation_count) == (edges_of(from_file), from_file.directed, 2)


def test_heterogeneous_data_keeps_its_types():
    data = HeteroData()
    data["user"].num_nodes = 2
    data["film"].num_nodes = 1
    data["user", "rates", "film"].edge_index = torch.tensor([[0, 1], [0, 0]])
    assert explorer.refine(data, "rgcn").classes[-1] == 2


class Shapes(InMemoryDataset):
    def __init__(self, members):
        super().__init__()
        self.data, self.slices = self.collate(members)


@pytest.mark.parametrize("collect", [list, Shapes, lambda members: DataLoader(members, batch_size=2, shuffle=True)])
def test_the_graphs_of_pyg_go_by_their_index(collect):
    members = [from_networkx(graph) for graph in (nx.path_graph(3), nx.cycle_graph(6), nx.star_graph(3), TRIANGLES)]
    for member, label in zip(members, (0, 0, 0, 1), strict=True):
        member.y = torch.tensor([label])
    found = explorer.audit(collect(members), label="y", model="gin")
    assert (found.ceiling, [group.members for group in found.groups]) == (0.75, [[1, 3]])


def test_graphs_without_a_label_keep_their_place_in_the_list():
    graphs = [nx.path_graph(2), nx.Graph(), nx.cycle_graph(6), nx.path_graph(4), TRIANGLES.copy()]
    for number, label in ((2, 0), (3, 0), (4, 1)):
        graphs[number].graph["y"] = np.int64(label)
    found = explorer.audit(graphs, label="y", model="wl")
    assert (found.items, found.groups[0].members) == (3, [2, 4])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "holds no graph"),
        ([(0, 1), (1, 2)], "Graph.from_edges"),
        ([nx.path_graph(2), 5], "item 1 of the list"),
        (np.zeros((2, 5)), "must be square, not 2 × 5"),
        (np.full((3, 3), np.nan), "NaN"),
        (pd.DataFrame({"only": [1, 2]}), "two columns"),
        (None, "not NoneType"),
    ],
)
def test_what_is_no_graph_is_refused(data, message):
    with pytest.raises(explorer.ExplorerError, match=message):
        explorer.load(data)


def test_a_gap_in_a_frame_is_noted_and_does_not_turn_names_into_floats():
    graph = explorer.load(pd.DataFrame({"source": [1, 2, 3], "target": [2, None, 1]}))
    assert edges_of(graph) == [("1", "2"), ("1", "3")] and "no target on 1 row" in graph.notes[0]
