import random

import networkx as nx
import numpy as np
import pytest

from explorer.errors import ExplorerError
from explorer.graph import Column, Graph, edits
from explorer.graph.generators import cycle, random_graph
from explorer.graph.parts import union


def edge_set(graph):
    pairs = ((graph.names[u], graph.names[v]) for u, v in zip(graph.sources, graph.targets, strict=True))
    return sorted(pair if graph.directed else tuple(sorted(pair)) for pair in pairs)


@pytest.mark.parametrize("directed", [False, True])
def test_random_edits_agree_with_networkx(directed):
    chance, graph, mirror = random.Random(1), Graph(directed=directed), nx.DiGraph() if directed else nx.Graph()
    for _ in range(400):
        kind = chance.choice("nneeeexr") if graph.node_count else "n"
        u, v = (chance.randrange(graph.node_count or 1) for _ in "uv")
        if kind == "n":
            graph = edits.add_node(graph)
            assert graph.names[-1] not in mirror
            mirror.add_node(graph.names[-1])
        elif kind == "e":
            mirror.add_edge(graph.names[u], graph.names[v])
            graph = edits.add_edge(graph, u, v)
        elif kind == "x":
            mirror.remove_node(graph.names[u])
            graph = edits.remove_nodes(graph, [u])
        elif graph.edge_count:
            mirror.remove_edge(graph.names[graph.sources[0]], graph.names[graph.targets[0]])
            graph = edits.remove_edges(graph, [0])
        assert set(graph.names) == set(mirror)
        assert edge_set(graph) == sorted(pair if directed else tuple(sorted(pair)) for pair in mirror.edges)


def test_attributes_keep_their_owners_as_the_graph_grows():
    graph = Graph.from_edges(
        ["ab"], node_data={"age": Column.of_numbers([3, 4])}, edge_data={"w": Column.of_numbers([2])}
    )
    graph = edits.add_edge(edits.add_node(graph, "paper"), 1, 2, "cites")
    assert graph.node_data["age"].texts() == ["3", "4", None]
    assert graph.edge_data["w"].texts() == ["2", None]
    assert (graph.node_types.texts(), graph.relations.texts()) == ([None, None, "paper"], [None, "cites"])


def test_taking_the_last_paint_or_type_off_leaves_a_plain_graph():
    graph = edits.set_type(edits.paint(cycle(3), [0], "red"), [1], "author")
    assert graph.default_features == ("colour",)
    graph = edits.set_type(edits.paint(graph, [0], None), [1], "")
    assert (dict(graph.node_data), graph.default_features, graph.node_types) == ({}, (), None)


def test_appended_names_that_are_taken_give_way():
    graph = edits.append(Graph.from_edges(["1a"]), Graph.from_edges(["a2"]))
    assert (graph.names, edge_set(graph)) == (("1", "a", "3", "2"), [("1", "a"), ("2", "3")])


def test_an_edge_between_two_graphs_of_a_collection_makes_them_one():
    both = union([cycle(3), cycle(3)])
    assert (edits.add_edge(both, 0, 0).graph_count, edits.add_edge(both, 0, 3).graph_count) == (2, 1)


def test_opposite_arcs_merge_without_direction():
    assert edge_set(edits.set_directed(Graph.from_edges(["ab", "ba"], directed=True), False)) == [("a", "b")]


@pytest.mark.parametrize("name", ["", "  ", "1"])
def test_a_name_must_be_free_and_not_empty(name):
    with pytest.raises(ExplorerError):
        edits.rename(cycle(3), 0, name)


def test_a_neighbourhood_is_networkx_s_ego_graph():
    graph = random_graph(40, 50, 0)
    mirror = nx.Graph(np.column_stack([graph.sources, graph.targets]).tolist())
    for hops in range(4):
        start = int(graph.sources[0])
        assert set(edits.neighbourhood(graph, [start], hops)) == set(nx.ego_graph(mirror, start, hops))


def test_a_numbered_node_is_also_found_by_a_label_that_only_it_has():
    graph = Graph.from_edges(["01"], node_data={"label": Column.of_text(["Valjean", "Javert"])})
    assert (graph.captions, graph.index("Javert"), graph.index("0")) == (("Valjean", "Javert"), 1, 0)
    twins = Graph.from_edges(["01"], node_data={"label": Column.of_text(["x", "x"])})
    with pytest.raises(ExplorerError):
        twins.index("x")
