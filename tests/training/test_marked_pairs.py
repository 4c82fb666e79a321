from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.pairs import link_classes, with_reversed
from explorer.analysis.run import Run
from explorer.arrays import by_first_appearance, number_rows
from explorer.graph import Column, generators
from explorer.models import Settings, all_models
from explorer.models.base import Model
from explorer.training import Plan, train
from explorer.training.marked_pairs import MarkedPairs, marks_pairs

SMALL = Settings(width=16, device="cpu")
MARKING = ["idgnn", "de"]


def all_pairs(graph):
    return np.column_stack(np.triu_indices(graph.node_count, 1))


def test_every_trainable_model_whose_verdict_marks_a_link_marks_it_in_training():
    for name, model in all_models().items():
        if model.has_weights and model.has_ideal:
            run = Run(generators.path(3), SMALL.changed(model=name))
            assert marks_pairs(run) == (type(model).read_links is not Model.read_links), name
    assert not marks_pairs(Run(generators.path(3), SMALL.changed(model="de", targets="0")))


@pytest.mark.parametrize("model", MARKING)
@pytest.mark.parametrize("layers", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_pairs_collide_in_training_exactly_where_the_verdict_says_so(model, layers, seed):
    graph = generators.random_graph(14, 13, seed)
    if seed == 1:  # numbers that add up alike
        graph = replace(graph, node_data={"x": Column(np.arange(14) % 3 - 1.0)}, default_features=("x:raw",))
    if seed == 2:
        graph = replace(graph, relations=Column.of_text("pqp" * 4 + "q"))
    run = Run(graph, SMALL.changed(model=model, layers=layers, dtype="float64", use_relations=True))
    pairs = all_pairs(graph)
    reading = run.model.read_links(run, with_reversed(run, pairs))
    verdict = by_first_appearance(link_classes(reading, reading.refinement.ideal(layers)))
    marked = MarkedPairs(run, pairs)
    assert by_first_appearance(number_rows(*np.sort(marked.classes, axis=1).T)).tolist() == verdict.tolist()
    first, second = marked.embed(run.network, run.network.tensor(run.prepared.input_rows(np.arange(14))))
    rows = (first + second).numpy()
    alike = np.abs(rows[:, None] - rows).max(axis=2) < 1e-11
    assert (alike == (verdict[:, None] == verdict)).all()


@pytest.mark.parametrize("directed", [False, True])
def test_a_marked_end_gets_the_embedding_that_the_views_show(directed):
    graph = replace(generators.random_graph(10, 16, 0), directed=directed)
    graph = replace(graph, node_data={"kind": Column.of_text("a" * 10)})
    pairs, ones = all_pairs(graph), np.ones((10, 1))
    run = Run(graph, SMALL.changed(model="idgnn", dtype="float64", features=("kind",)))
    first, _ = MarkedPairs(run, pairs).embed(run.network, run.network.tensor(ones))
    assert np.allclose(first[:, :16], run.embedding(3)[pairs[:, 0]])
    run = run.varied(model="de")
    first, _ = MarkedPairs(run, pairs).embed(run.network, run.network.tensor(ones))
    for pair, row in list(zip(pairs, first, strict=True))[::9]:
        fixed = run.varied(targets=",".join(graph.names[node] for node in pair))
        assert np.allclose(row, fixed.embedding(3)[pair].ravel())


@pytest.mark.parametrize(("model", "ceiling"), [("idgnn", 1), ("de", 1), ("gin", 0)])
def test_distances_on_a_cycle_are_learned_only_with_a_mark(model, ceiling):
    settings = SMALL.changed(model=model, layers=5)
    record = train(generators.cycle(12), settings, Plan("pair", "distance", epochs=80)).trained.record
    assert record["ceilings"]["test"]["r2"] == pytest.approx(ceiling)
    assert ceiling - 0.2 < record["metrics"]["r2"] <= ceiling + 1e-6


def test_fewer_pairs_are_taken_where_their_copies_would_not_fit(monkeypatch):
    monkeypatch.setattr("explorer.training.marked_pairs.MAX_COPIED_ARCS", 4000)
    record = train(generators.cycle(30), SMALL.changed(model="de"), Plan("pair", "distance", epochs=1)).trained.record
    assert f"{sum(record['sizes'].values())} of the 435 pairs" in record["notes"][0]
