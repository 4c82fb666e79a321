import itertools

import networkx as nx
import pytest

import explorer
from explorer.analysis.counterexample import Query, find_counterexample
from explorer.errors import ExplorerError, LimitError
from explorer.formats import to_networkx
from explorer.graph.generators import cycle, path, skip_links
from explorer.graph.parts import side_by_side, union
from explorer.library.small_graphs import all_graphs
from explorer.models import Settings
from tests import own_models


def model(name, layers="stable"):
    return Settings(model=name, layers=layers)


def rounds(graph, count):
    """Each node's computation tree, written out."""
    colours = dict.fromkeys(graph, ())
    for _ in range(count):
        colours = {v: (colours[v], tuple(sorted(colours[u] for u in graph[v]))) for v in graph}
    return sorted(colours.values())


@pytest.mark.parametrize(
    ("colours", "counts"), [(1, [1, 2, 4, 11, 34, 156, 1044]), (2, [2, 6, 20, 90, 544, 5096]), (3, [3, 12, 56, 357])]
)
def test_the_small_graphs_are_as_many_as_polya_counts(colours, counts):
    assert [all_graphs(size, colours).graph_count for size in range(1, len(counts) + 1)] == counts


def test_too_many_paintings_are_refused():
    with pytest.raises(LimitError, match="200,000"):
        all_graphs(7, 3)


@pytest.mark.parametrize("connected", [False, True])
@pytest.mark.parametrize("depth", [1, 2])
def test_no_smaller_pair_exists(depth, connected):
    graphs = [g for g in nx.graph_atlas_g()[1:] if not connected or nx.is_connected(g)]
    alike = {}
    for graph in graphs:
        alike.setdefault(tuple(rounds(graph, depth)), []).append(graph)
    pairs = (pair for group in alike.values() for pair in itertools.combinations(group, 2))
    smallest = min((len(g), g.size() + h.size()) for g, h in pairs if rounds(g, depth + 1) != rounds(h, depth + 1))
    search = find_counterexample(Query(model("gin", depth + 1), model("gin", depth), connected=connected))
    first, second = map(to_networkx, search.found.graphs)
    assert search.found.size == smallest and search.is_smallest
    assert rounds(first, depth) == rounds(second, depth) and rounds(first, depth + 1) != rounds(second, depth + 1)


@pytest.mark.parametrize("stronger", ["exact", "3wl", "idgnn", f"{own_models.FILE}:Triangles"])
def test_the_smallest_pair_beyond_wl_is_a_hexagon_and_two_triangles(stronger):
    found = find_counterexample(Query(model(stronger), model("wl"))).found
    networks = sorted(map(to_networkx, found.graphs), key=nx.number_connected_components)
    assert nx.is_isomorphic(networks[0], nx.cycle_graph(6))
    assert nx.is_isomorphic(networks[1], nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3)))


def test_the_users_model_may_be_the_one_that_fails():
    assert find_counterexample(Query(model("wl"), model(f"{own_models.FILE}:Mean"))).found.size == (3, 5)


def test_mean_and_max_differ_only_on_painted_graphs():
    plain = find_counterexample(Query(model("mean"), model("max")))
    assert plain.found is None and plain.complete_to == 7 and "try 2 colours" in plain.coverage()
    found = find_counterexample(Query(model("mean"), model("max"), colours=2)).found
    assert found.size[0] == 4
    assert explorer.compare(*found.graphs, "mean").separated and not explorer.compare(*found.graphs, "max").separated


def test_two_nodes_are_found_in_one_graph_or_in_two():
    found = find_counterexample(Query(model("gin"), model("mean"), "node")).found
    first, second = found.items
    assert found.size == (3, 3)
    assert explorer.refine(found.graph, "gin").ideal()[first] != explorer.refine(found.graph, "gin").ideal()[second]
    assert explorer.refine(found.graph, "mean").ideal()[first] == explorer.refine(found.graph, "mean").ideal()[second]


def test_past_seven_nodes_the_collection_is_searched_and_the_result_is_not_called_smallest():
    deep = [path(21), side_by_side(path(18), cycle(3))]
    collection = union([skip_links(21, 2), *deep, path(30)])
    search = find_counterexample(Query(model("wl"), model("wl", 8)), collection)
    assert [graph.edge_count for graph in search.found.graphs] == [20, 20]
    assert search.complete_to == 7 and not search.is_smallest and "A smaller pair may exist" in search.coverage()


def test_the_hard_pairs_come_last():
    search = find_counterexample(Query(model("exact"), model("3wl")))
    assert search.found.size[0] == 16 and "hard pair" in search.found.source


@pytest.mark.parametrize(("name", "message"), [("pgnn", "random draw"), ("rows.csv", "cannot be run")])
def test_a_model_without_a_verdict_on_new_graphs_is_refused(name, message):
    with pytest.raises(ExplorerError, match=message):
        Query(model(name), model("wl"))
