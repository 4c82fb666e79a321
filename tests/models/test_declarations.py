"""What models declare about themselves is true, and is all that the rest of the program needs."""

import doctest

import numpy as np
import pytest

from explorer.analysis import hierarchy
from explorer.analysis.explain import explain
from explorer.analysis.hierarchy import Hierarchy
from explorer.analysis.pairs import GraphPair, NodePair, link_classes, with_reversed
from explorer.arrays import number_rows
from explorer.graph import generators
from explorer.graph.parts import side_by_side, union
from explorer.library.small_graphs import all_graphs
from explorer.models import (
    Cause,
    ExactRefinement,
    Family,
    LayerTrace,
    MessagePassing,
    Reference,
    TorchNetwork,
    all_models,
    find_model,
    models_by_family,
)
from explorer.models.declarations import BETWEEN_WL_AND_3WL, Failure
from explorer.refinement.history import Refinement
from explorer.refinement.walks import cycle_counts, simple_arcs
from explorer.refinement.wl import wl_rule
from tests.analysis.random_inputs import EDGES, FEATURES, random_collection
from tests.sample_graphs import refines, run_of

every_model = pytest.mark.parametrize("model", all_models().values(), ids=list(all_models()))


@every_model
def test_the_docstring_names_every_option_and_a_paper_and_its_example_runs(model):
    text = type(model).__doc__
    assert all(option.name in text for option in model.options)
    assert text.rstrip().endswith(").")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, model.name, None, None))
    assert results.attempted and not results.failed


@pytest.mark.parametrize("name", [*all_models(), "mine.py:Net", "embeddings.csv"])
def test_only_the_roles_set_their_markers(name):
    model = find_model(name)
    assert model.has_ideal == isinstance(model, ExactRefinement)
    assert model.has_weights == isinstance(model, LayerTrace)
    assert model.passes_messages == isinstance(model, MessagePassing)


def test_the_users_model_is_only_a_trace():
    model = find_model("mine.py:Net")
    assert isinstance(model, LayerTrace) and not isinstance(model, ExactRefinement | TorchNetwork | MessagePassing)


def test_every_model_is_in_one_family_and_every_reference_is_one_model():
    assert sorted(model.name for models in models_by_family().values() for model in models) == sorted(all_models())
    served = [reference for model in all_models().values() for reference in model.serves_as]
    assert len(served) == len(Reference) and set(served) == set(Reference)


@every_model
def test_bounds_name_models_that_exist(model):
    assert {*model.bounds.lower, *model.bounds.upper} <= set(all_models())


def test_an_explanation_gives_its_cause_as_plain_text():
    cause = explain(run_of(generators.cycle(4), "wl"), NodePair(0, 1), 1).cause
    assert cause == Cause.SYMMETRIC and type(cause) is str


def finest_classes(run, level):
    """What the model separates at any depth."""
    if level == "graph":
        return run.model.final_graph_classes(run)
    if level == "node":
        return run.refinement.finest
    parts = run.graph.parts
    links = np.argwhere(np.triu(parts[:, None] == parts, 1))
    reading = run.model.read_links(run, with_reversed(run, links))
    return link_classes(reading, reading.refinement.finest)


def assert_declared_order_holds(run, level):
    order = Hierarchy(run, level)
    names = {name for arrow in order.arrows for name in arrow}
    classes = {name: finest_classes(run.varied(model=name), level) for name in names}
    assert len(order.arrows) >= 4
    for weaker, stronger in order.arrows:
        if not refines(classes[stronger], classes[weaker]):
            pytest.fail(f"{weaker} separates {level}s that {stronger} does not; on this input, correct bounds_in")


@pytest.mark.parametrize("level", ["node", "graph"])
def test_the_declared_order_holds_on_all_graphs_of_six_nodes(level):
    assert_declared_order_holds(run_of(all_graphs(6, 1), "wl", layers="stable"), level)


@pytest.mark.parametrize("level", ["node", "link", "graph"])
@pytest.mark.parametrize(("seed", "edges"), list(enumerate([*EDGES, *EDGES, *EDGES])))
def test_the_declared_order_holds_on_every_kind_of_input(seed, edges, level):
    features = list(FEATURES.values())[seed % len(FEATURES)]
    graph = random_collection(seed, 12, edges, untidy=seed >= 10)
    assert_declared_order_holds(run_of(graph, "wl", layers="stable", features=features, **EDGES[edges]), level)


class TriangleWL(ExactRefinement):
    """A weightless test that the program has never heard of."""

    name = "triangles"
    title = "Triangle WL"
    summary = "1-WL, started from each node's number of triangles."
    family = Family.TESTS
    rank = 1
    bounds = BETWEEN_WL_AND_3WL

    def refine(self, structure, settings):
        triangles = cycle_counts(simple_arcs(structure), np.arange(structure.node_count))[:, 0]
        return Refinement(number_rows(structure.colours, triangles), wl_rule(structure))


def test_a_new_test_is_filed_and_offered_by_what_it_declares(monkeypatch):
    model = TriangleWL()
    monkeypatch.setitem(all_models(), model.name, model)
    pair = side_by_side(generators.cycle(6), union([generators.cycle(3)] * 2))
    run = run_of(pair, "wl", layers="stable")
    assert hierarchy.Hierarchy(run, "graph").tier(model) == hierarchy.BETWEEN
    assert model in models_by_family()[Family.TESTS]
    assert explain(run.varied(model=model.name), GraphPair(0, 1), 1).collide is False
    failure = Failure(run, "wl", Cause.BEYOND_WL, None, {})
    assert [label for label, _ in model.remedies(failure)] == ["Switch to Triangle WL"]
