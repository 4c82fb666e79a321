"""Influence against autograd's full Jacobian and closed forms, and the spread against its definition."""

import networkx as nx
import numpy as np
import pytest
import torch

from explorer.analysis.influence import influence_on
from explorer.analysis.run import Run
from explorer.analysis.smoothing import dead_share, profile, spread
from explorer.graph import generators
from explorer.library import all_examples
from explorer.models import Settings, TorchNetwork, all_models

NETWORKS = [name for name, model in all_models().items() if isinstance(model, TorchNetwork)]


def adjacency(graph):
    network = nx.empty_graph(graph.node_count)
    network.add_edges_from(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    return nx.to_numpy_array(network)


def gcn_matrix(graph):
    looped = adjacency(graph) + np.eye(graph.node_count)
    roots = np.sqrt(looped.sum(axis=1))
    return looped / np.outer(roots, roots), roots


@pytest.mark.parametrize("model", [name for name in NETWORKS if name != "max"])
def test_influence_is_the_norm_of_a_block_of_the_full_jacobian(model):
    graph = generators.random_graph(8, 10, 3)
    settings = Settings(model=model, layers=2, width=8, dtype="float64")
    run = Run(graph, settings)
    x = run.network.tensor(run.prepared.input_rows(np.arange(8)))
    jacobian = torch.autograd.functional.jacobian(lambda x: run.model.full_forward(run.network, x)[5], x)
    expected = jacobian.square().sum(dim=(0, 2)).sqrt().numpy()
    assert expected.any()
    assert influence_on(Run(graph, settings), 2, 5).norms == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("layer", range(4))
def test_under_textbook_gcn_influence_is_a_power_of_its_matrix(layer):
    graph = generators.random_graph(12, 14, 1)
    run = Run(graph, Settings(model="gcn", init="textbook", layers=3))
    expected = np.linalg.matrix_power(gcn_matrix(graph)[0], layer)[4]
    assert influence_on(run, layer, 4).norms == pytest.approx(expected)


@pytest.mark.parametrize("model", ["gin", "max", "gat"])
def test_influence_ends_at_the_receptive_field(model):
    norms = influence_on(Run(generators.path(9), Settings(model=model, layers=4, width=8)), 2, 0).norms
    assert norms[:2].all() and not norms[3:].any()


def test_the_profile_of_textbook_gcn_follows_the_definition():
    [graph] = all_examples()["smoothing"].build()
    run = Run(graph, Settings(model="gcn", init="textbook", layers=12, dtype="float64"))
    matrix, roots = gcn_matrix(graph)
    states = run.embedding(0)
    for step in profile(run):
        rows = states / roots[:, None]
        assert step.spread == pytest.approx(np.linalg.norm(rows - rows.mean(axis=0)) / np.linalg.norm(rows))
        assert step.distinct == len(np.unique(states.round(10), axis=0))
        states = matrix @ states


def test_the_measures_survive_extremes():
    assert spread(np.zeros((3, 2))) == 0
    assert spread(np.array([[1e300], [-1e300]])) == 1
    assert dead_share(np.array([[0, 1, 0, 0], [0, 0, 2, 0]])) == 0.5
