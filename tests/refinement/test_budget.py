"""Only work spends a budget. The clock here is a stand-in, so no test waits or depends on the machine."""

import itertools
import time

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx, progress
from explorer.analysis.explain import explain
from explorer.analysis.ladder import compare_models
from explorer.analysis.pairs import NodePair
from explorer.errors import UndecidedError
from explorer.graph import generators
from explorer.refinement import symmetry
from explorer.refinement.budget import Budget
from explorer.refinement.symmetry import Coloured, isomorphism
from tests.sample_graphs import drawn, run_of


def racing(monkeypatch, *clocks):
    """Each look at these clocks finds an hour gone."""
    for clock in clocks:
        monkeypatch.setattr(time, clock, itertools.count(step=3600.0).__next__)


def test_waiting_spends_nothing(monkeypatch):
    run = run_of(from_networkx(nx.random_regular_graph(3, 60, seed=1)), "wl")
    racing(monkeypatch, "monotonic", "perf_counter")
    assert explain(run, NodePair(0, 1), 3).cause == "beyond-wl"


def test_small_graphs_are_always_decided(monkeypatch):
    run = run_of(from_networkx(nx.frucht_graph()), layers="stable")
    racing(monkeypatch, "thread_time")
    found = explain(run, NodePair(0, 1), run.depth, seconds=0.001)
    assert found.cause == "beyond-wl" and found.remedy is not None
    assert all(rung.separates is not None for rung in compare_models(run, NodePair(0, 1), 0.001))


def test_work_on_a_large_graph_spends_it(monkeypatch):
    run = run_of(generators.cycle(100), "exact", search_seconds=2)
    racing(monkeypatch, "thread_time")
    with pytest.raises(UndecidedError, match="2 seconds"):
        run.ideal(1)


def test_only_the_spells_of_work_are_counted_and_each_once(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "thread_time", lambda: now[0])
    budget = Budget(10)

    def work(seconds):
        with budget.spending(1000), budget.spending(1000):
            now[0] += seconds
            progress.report("Working")

    work(4)
    now[0] += 100
    work(5)
    with pytest.raises(UndecidedError):
        work(2)


def test_the_leaves_of_a_star_are_one_orbit_without_a_search():
    run = run_of(generators.star(20_000), "exact", search_seconds=0)
    assert sorted(np.bincount(run.ideal(1))) == [1, 20_000]


def test_a_lone_loop_is_not_symmetric_to_the_end_of_an_edge():
    orbits = run_of(drawn("a-a b-c d-d"), "exact").orbits
    assert not orbits.joins(0, 1, Budget()) and not orbits.joins(2, 3, Budget())
    assert orbits.partition(Budget()).tolist() == [0, 1, 1, 0]


def test_a_mapping_is_checked_even_if_the_colours_are_wrong(monkeypatch):
    """Fingerprints could merge two colours by chance. Here the hubs' arcs differ, and refinement fails to show it."""
    monkeypatch.setattr(symmetry, "stable_colours", lambda arcs, colours: np.unique(colours, return_inverse=True)[1])
    first, second = (
        Coloured.of(run_of(drawn(edges, "habcd", x="hllll")).structure)
        for edges in ("a-b c-d h-a h-b", "a-c b-d h-a h-b")
    )
    assert isomorphism(first, second, Budget()) is None
