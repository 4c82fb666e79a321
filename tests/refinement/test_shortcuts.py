"""Each path that only saves time, against the plain one."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from explorer.analysis import run as runs
from explorer.errors import LimitError
from explorer.graph import Column, generators
from explorer.models.builtin import pgnn
from explorer.refinement import anchors, rooted
from explorer.refinement.arcs import Arcs
from tests.sample_graphs import run_of, same_partition


@pytest.mark.parametrize("nodes", [1, 40, 256, 257])
def test_components_are_those_of_networkx_in_order(nodes):
    ends = np.random.default_rng(nodes).integers(nodes, size=(2, 2 * nodes // 3))
    network = nx.empty_graph(nodes)
    network.add_edges_from(ends.T.tolist())
    found = Arcs(nodes, *ends).components()
    assert [set(np.flatnonzero(found == k)) for k in range(found.max() + 1)] == list(nx.connected_components(network))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[0.5, 1], [1, 0.5], [2, 2]], [0, 1, 2]),
        ([[0.0, np.nan], [-0.0, -np.nan], [0, 0]], [0, 0, 1]),
        ([[1, 1, 1, 1, 2], [1, 1, 1, 1, 3], [1, 1, 1, 1, 2]], [0, 1, 0]),
    ],
)
def test_equal_vectors_share_a_category(rows, expected):
    assert Column.of_numbers(rows).categories().tolist() == expected


@pytest.mark.parametrize("model", ["gin", "gcn", "gat"])
def test_distinct_inputs_embed_alike_without_a_partition(model, monkeypatch):
    x = Column(np.random.default_rng(0).normal(size=(60, 5)))
    graph = replace(generators.random_graph(60, 150, seed=0), node_data={"x": x})
    expected = run_of(graph, model, features=("x",)).embedding(3)
    monkeypatch.setattr(runs, "_MANY_NODES", 50)
    run = run_of(graph, model, features=("x",))
    assert np.allclose(run.output(), expected, atol=1e-6)
    assert "refinement" not in vars(run)


@pytest.mark.parametrize("members", ["nearest", "all"])
def test_positions_do_not_depend_on_the_size_of_a_batch(members, monkeypatch):
    graph = generators.grid(5, 7)
    whole = run_of(graph, "pgnn", members=members, copies=0.2)
    expected = whole.output()
    monkeypatch.setattr(anchors, "_SLOTS_AT_ONCE", 70)
    monkeypatch.setattr(pgnn, "_SLOTS_AT_ONCE", 8)
    pieces = run_of(graph, "pgnn", members=members, copies=0.2)
    assert np.allclose(pieces.output(), expected, atol=1e-6)
    assert same_partition(pieces.ideal(1), whole.ideal(1))


def test_a_sample_of_roots_refuses_only_what_is_past_the_limit():
    structure = run_of(generators.random_graph(1100, 3000, seed=0), "de").structure
    roots = np.arange(1100)
    levels = rooted._balls(structure, roots, 2, 2, 10**9)
    needed = sum(structure.degrees[level % 1100].sum() for level in levels[:2]) + len(levels[2])
    rooted._refuse_early(structure, roots, 2, 2, needed)
    with pytest.raises(LimitError, match="past the limit"):
        rooted._refuse_early(structure, roots, 2, 2, needed // 2)


def test_tied_anchors_count_towards_the_limit(monkeypatch):
    graph = generators.random_graph(300, 1500, seed=0)
    entries = len(run_of(graph, "pgnn").prepared.reach.slots)
    assert entries > 2 * 64 * 300
    monkeypatch.setattr(anchors, "MAX_ENTRIES", entries // 2)
    with pytest.raises(LimitError, match="pairs of a node and an anchor"):
        run_of(graph, "pgnn").ideal(1)
