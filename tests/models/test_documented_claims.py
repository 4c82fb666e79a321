"""The general claims of docs/models.md, docs/beyond-wl.md and docs/relations.md, on every small graph or many."""

import networkx as nx
import pytest

from explorer import from_networkx
from explorer.analysis.checkup import hard_pair_results
from explorer.analysis.counterexample import Query, find_counterexample
from explorer.analysis.pairs import GraphPair
from explorer.arrays import class_count
from explorer.library.small_graphs import all_graphs
from explorer.models import Settings
from tests.analysis.random_inputs import EDGES, FEATURES, random_collection
from tests.sample_graphs import drawn, refines, run_of, same_partition


@pytest.mark.parametrize("model", ["gin", "sum", "mean", "max", "gcn", "gat", "rgcn", "hgt"])
@pytest.mark.parametrize("edges", EDGES)
def test_k_layers_are_bounded_by_k_rounds_on_weight_and_colour_pairs(model, edges):
    for seed, features in enumerate(FEATURES.values()):
        run = run_of(random_collection(seed, 30, edges), model, features=features, **EDGES[edges])
        assert all(refines(run.wl_limit.ideal(k + (model == "gcn")), run.ideal(k)) for k in range(4))


def test_the_limit_is_wl_with_the_weights_as_an_edge_feature():
    graph = random_collection(0, 60)
    summed, pairs = run_of(graph, "wl", edge_weight="weight"), run_of(graph, "wl", edge_feature="weight")
    assert all(same_partition(summed.wl_limit.ideal(k), pairs.ideal(k)) for k in range(4))
    assert refines(pairs.ideal(1), summed.ideal(1)) and not refines(summed.ideal(1), pairs.ideal(1))


@pytest.mark.parametrize("model", ["gcn", "gat"])
def test_gcn_and_gat_tell_a_loop_from_a_neighbour(model):
    run = run_of(drawn("a-a a-b c-d c-e d-f", "abcdef", x="xyxxyy"), model)
    assert run.wl.refinement.stable()[0] == run.wl.refinement.stable()[2] and run.ideal(1)[0] != run.ideal(1)[2]


def test_constant_input_shows_a_mean_only_isolated_nodes_unless_edges_are_directed():
    graphs = all_graphs(6)
    for model in ("mean", "max"):
        run = run_of(graphs, model)
        assert same_partition(run.refinement.stable(), run.structure.degrees == 0)
        assert class_count(run_of(drawn("a-b b-c c-d", directed=True), model).refinement.stable()) == 4
    assert class_count(run_of(graphs, "gat").refinement.stable()) == 1


def test_gcn_gives_all_regular_graphs_one_value():
    regular = [graph for graph in nx.graph_atlas_g()[1:] if nx.is_regular(graph)]
    assert run_of(from_networkx(nx.disjoint_union_all(regular)), "gcn").class_counts() == [1, 1, 1, 1]


@pytest.mark.parametrize("given", FEATURES)
def test_a_model_that_keeps_its_own_input_is_at_most_one_layer_behind_wl(given):
    graph = random_collection(3, 60)
    for settings in ({"model": "sum"}, {"model": "gin", "train_epsilon": True}, {"model": "idgnn"}):
        run = run_of(graph, **settings, features=FEATURES[given])
        assert all(refines(run.ideal(k + 1), run.wl.ideal(k)) for k in range(3))
    general = run_of(graph, form="general", features=FEATURES[given])
    assert all(same_partition(general.ideal(k), general.wl.ideal(k)) for k in range(4))


def test_gins_short_form_can_merge_different_inputs():
    """1.5 · 2 equals 1.5 · 0 + 3."""
    run = run_of(drawn("c-b", "abc", x=[2, 0, 3], directed=True), features=("x:raw",))
    assert [run.ideal(k)[0] == run.ideal(k)[1] for k in range(3)] == [False, True, False]
    assert not run.refinement.only_splits


@pytest.mark.parametrize("directed", [False, True])
def test_distance_encoding_refines_idgnn_and_equals_it_once_stable_on_undirected_graphs(directed):
    graph = random_collection(1, 100, most_nodes=6) if directed else all_graphs(6)
    de, idgnn = (run_of(graph, model, layers="stable") for model in ("de", "idgnn"))
    assert all(refines(de.ideal(k), idgnn.ideal(k)) for k in range(5))
    assert directed or same_partition(de.refinement.stable(), idgnn.refinement.stable())


@pytest.mark.parametrize("edges", ["relations", "all"])
@pytest.mark.parametrize("given", FEATURES)
def test_hgt_refines_rgcns_mean(given, edges):
    graph = random_collection(2, 60, edges)
    mean, hgt = (run_of(graph, model, features=FEATURES[given], **EDGES[edges]) for model in ("rgcn", "hgt"))
    assert all(refines(hgt.ideal(k), mean.ideal(k)) for k in range(4))
    if edges == "relations" and not mean.structure.has_dependent_inputs:
        assert all(refines(mean.varied(within="sum").ideal(k), hgt.ideal(k)) for k in range(4))


def test_no_hard_pair_of_the_check_up_is_within_reach_of_wl(tmp_path):
    (tmp_path / "gin.py").write_text(
        "from torch_geometric.nn import GIN\n\n\ndef make(width):\n    return GIN(width, 16, 3, act='gelu')\n"
    )
    results = hard_pair_results(Settings(model=f"{tmp_path / 'gin.py'}:make"))
    assert len(results) == 10 and not any(results.values())


def test_find_proves_a_separation_that_is_only_a_bound():
    summed = Settings(model="sum", layers=1, readout="max", dtype="float64")
    found = find_counterexample(Query(summed, Settings(model="mean", layers=1))).found
    assert not GraphPair(0, 1).collides(run_of(found.graph, "sum", layers=1, readout="max"), 1)
    search = find_counterexample(Query(Settings(model="wl", layers=1), summed))
    assert not search.is_smallest and "may fail on more pairs" in search.coverage()
