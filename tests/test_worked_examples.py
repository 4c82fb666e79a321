"""The field's standard examples, with the numbers that are worked out for them by hand."""

from functools import cache
from itertools import product

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx
from explorer.analysis.comparison import compare_all_pairs, histograms, subtree_kernel
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair
from explorer.analysis.trees import trees_of
from explorer.arrays import class_count, members_by_class
from explorer.graph.generators import skip_links
from explorer.graph.parts import side_by_side, union
from explorer.library import all_examples
from explorer.refinement.spectra import Spectrum
from explorer.refinement.walks import ClosedWalks, adjacency, closed_walk_feature, cycle_counts
from tests.sample_graphs import drawn, run_of, same_partition

BOTH = GraphPair(0, 1)


def example(name):
    graphs = all_examples()[name].build()
    return side_by_side(*graphs) if len(graphs) == 2 else graphs[0]


def groups(graph, classes):
    return sorted("".join(sorted(graph.names[node] for node in nodes)) for nodes in members_by_class(classes))


def nodes(graph, first, second):
    return NodePair(graph.index(first), graph.index(second))


def depth(subject, graph, model, **settings):
    return subject.needed_depth(run_of(graph, model, layers="stable", **settings))


def matrices(name):
    return [adjacency(run_of(graph).structure).toarray() for graph in all_examples()[name].build()]


def test_five_nodes():
    graph = example("five-nodes")
    run = run_of(graph, "wl")
    assert groups(graph, run.ideal(1)) == ["124", "3", "5"]
    assert groups(graph, run.ideal(2)) == groups(graph, run_of(graph, "exact").ideal(1)) == ["12", "3", "4", "5"]
    assert run.stability() == "stable at 2"
    assert [depth(nodes(graph, "1", other), graph, "wl") for other in "542"] == [1, 2, None]
    order = [graph.index(name) for name in "12345"]
    assert trees_of(run).sizes(order, 2) == [8, 8, 4, 7, 10]
    coefficients = run_of(graph, "gcn", init="textbook").embedding(1)[order, 0]
    assert coefficients == pytest.approx([0.9553, 0.9553, 0.9082, 1.0303, 1.1160], abs=1e-4)
    assert depth(nodes(graph, "1", "4"), graph, "gcn") == 1


@pytest.mark.parametrize(
    ("model", "settings", "classes"),
    [("mean", {}, "aab"), ("max", {}, "aaa"), ("sum", {}, "abc"), ("mean", {"node": "inside"}, "abc")],
)
def test_multisets_as_the_leaves_of_stars(model, settings, classes):
    stars = drawn("a-1 a-2 b-3 b-4 b-5 b-6 c-7 c-8 c-9", "abc", x="yyy" + "yb" + "yybb" + "yyb")
    run = run_of(stars, model, **settings)
    assert same_partition(run.ideal(1)[:3], classes) and same_partition(run.actual(1)[:3], classes)


def test_the_subtree_kernel():
    run = run_of(example("kernel"), "wl")
    columns = [sorted(map(tuple, histograms(run, layer).T.tolist())) for layer in range(3)]
    assert columns[:2] == [[(6, 6)], [(1, 1), (1, 1), (2, 2), (2, 2)]]
    assert columns[2] == sorted(zip([0, 2, 1, 0, 0, 2, 1, 0], [1, 1, 0, 1, 1, 1, 0, 1], strict=True))
    assert subtree_kernel(run, 1)[0, 1] == 46
    assert subtree_kernel(run, 2).tolist() == [[56, 50], [50, 52]]


def test_a_triangle_and_a_square():
    graph = example("triangle-square")
    pair, run = nodes(graph, "A:0", "B:3"), run_of(graph, "wl")
    assert class_count(run.refinement.stable()) == 1
    walks = [[ClosedWalks(run.structure, node, 4).count(k) for k in range(5)] for node in (pair.first, pair.second)]
    assert walks == [[1, 0, 2, 2, 6], [1, 0, 2, 0, 8]]
    assert [depth(pair, graph, model) for model in ("idgnn", "de")] == [3, 2]
    assert [depth(BOTH, graph, "gin", readout=readout) for readout in ("sum", "mean", "max")] == [1, None, None]


def test_links_on_a_path_tie_until_the_source_is_marked():
    graph = example("path-links")
    links = LinkPair(*map(graph.index, "0023"))
    assert depth(nodes(graph, "2", "3"), graph, "exact") is None
    assert [depth(links, graph, model) for model in ("wl", "gin", "idgnn-fast", "idgnn")] == [None, None, None, 2]


def test_skip_links_on_eight_nodes():
    graph = example("skip-links-8")
    triangles = cycle_counts(run_of(graph).structure, np.arange(16))[:, 0]
    assert np.bincount(graph.parts, triangles).tolist() == [3 * 8, 0]
    assert [depth(BOTH, graph, model) for model in ("wl", "idgnn")] == [None, 3]


def test_decalin_and_bicyclopentyl():
    graph = example("decalin")
    assert np.sort(histograms(run_of(graph, "wl"), 9)).tolist() == [[2, 4, 4]] * 2
    assert [np.linalg.matrix_power(matrix, 5).trace() for matrix in matrices("decalin")] == [0, 20]
    assert [depth(BOTH, graph, model) for model in ("wl", "idgnn", "idgnn-fast", "de")] == [None, 5, 5, 3]


def test_the_ten_skip_link_graphs():
    graph = union([skip_links(41, skip) for skip in (2, 3, 4, 5, 6, 9, 11, 12, 13, 16)])
    run, expected = run_of(graph, "idgnn", layers=8), [1, 1, 2, 3, 5, 6, 9, 10]
    assert class_count(run.wl.refinement.stable()) == 1
    assert run.class_counts()[1:] == expected
    assert [class_count(closed_walk_feature(run.structure, k).classes) for k in range(1, 9)] == expected
    assert compare_all_pairs(run_of(graph, "3wl", layers="stable")).separated == 45
    assert depth(BOTH, example("skip-links-11"), "idgnn") == 3


def test_shrikhande_and_rook():
    for matrix, cliques in zip(matrices("shrikhande"), (0, 8), strict=True):
        assert matrix.sum() == 2 * 48
        spectrum = Spectrum.of(matrix.astype(float))
        assert [(round(spectrum.values[space[0]]), len(space)) for space in spectrum.spaces] == [
            (-2, 9),
            (2, 6),
            (6, 1),
        ]
        assert sum(len(clique) == 4 for clique in nx.enumerate_all_cliques(nx.from_numpy_array(matrix))) == cliques
    graph = example("shrikhande")
    separating = [m for m in ("wl", "idgnn", "idgnn-fast", "de", "3wl", "4wl", "exact") if depth(BOTH, graph, m)]
    assert separating == ["4wl", "exact"]


def test_a_mean_over_all_random_signs_tells_shrikhande_from_rook():
    signs = np.array(list(product((-1.0, 1.0), repeat=16)))
    for matrix, expected in zip(matrices("shrikhande"), (0.280410, 0.280321), strict=True):
        outputs = np.tanh(0.5 * np.tanh(0.5 * signs @ matrix + 0.7 * signs + 0.3) @ matrix + 0.2)
        assert outputs.mean(axis=0) == pytest.approx([expected] * 16, abs=1e-6)


def test_anchors_on_two_triangles():
    graph = example("two-triangles")
    assert groups(graph, run_of(graph, "exact").ideal(1)) == ["0145", "23"]
    reach = run_of(graph, "pgnn", anchors="2; 3; 1,2").prepared.reach
    distances = reach.distances[np.unique(reach.slots, return_index=True)[1]].reshape(3, 6).T
    assert distances.tolist() == [[1, 2, 1], [1, 2, 0], [0, 1, 0], [1, 0, 1], [2, 1, 2], [2, 1, 2]]
    for anchors, expected in (("2", ["013", "2", "45"]), ("2; 3", ["01", "2", "3", "45"])):
        assert groups(graph, run_of(graph, "pgnn", anchors=anchors).actual(1)) == expected
    assert groups(graph, run_of(graph, "pgnn", anchors="2; 3; 1,2").actual(1)) == ["0", "1", "2", "3", "45"]


def test_neither_form_of_id_gnn_bounds_the_other():
    cones, hoffman = example("cones"), example("hoffman")
    hubs = nodes(cones, "A:6", "B:6")
    assert depth(hubs, cones, "idgnn") is None and depth(hubs, cones, "idgnn-fast", walks=3) == 1
    assert depth(BOTH, hoffman, "idgnn") == 4 and depth(BOTH, hoffman, "idgnn-fast") is None
    published = nx.from_graph6_bytes(b"Ooca?mUIAOABW?@C_POAJ")
    assert nx.is_isomorphic(nx.from_numpy_array(matrices("hoffman")[1]), published)


@cache
def small_connected_graphs():
    return union([from_networkx(graph) for graph in nx.graph_atlas_g()[1:] if nx.is_connected(graph)])


@pytest.mark.parametrize(
    ("model", "first_rounds", "stable"),
    [
        ("wl", [7, 408, 3360], 4723),
        ("gcn", [399, 3352, 4532], None),
        ("idgnn", [7, 408, 3672], 4771),
        ("3wl", None, 4787),
        ("exact", None, 4787),
    ],
)
def test_class_counts_on_the_996_connected_graphs_of_up_to_seven_nodes(model, first_rounds, stable):
    run = run_of(small_connected_graphs(), model)
    assert (run.graph.graph_count, run.graph.node_count) == (996, 6781)
    assert first_rounds is None or run.class_counts()[1:] == first_rounds
    assert stable is None or class_count(run.varied(layers="stable").refinement.stable()) == stable
