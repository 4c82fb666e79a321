from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph, generators
from explorer.library import all_examples
from explorer.models import Settings
from explorer.scene.palette import PALETTE
from explorer.training import Plan, train
from explorer.views import Context, find_view
from tests.reading_scenes import action_of, words

[LINKS], [PAPERS] = (all_examples()[name].build() for name in ("link-prediction", "relation-means"))


def scene_of(view, graph, settings, selection=(), size=(740, 250), **options):
    run = Run(graph, settings)
    context = Context(
        run, run.depth, lambda: graph.positions, tuple(map(graph.index, selection)), size, options=options
    )
    return find_view(view).scene(context)


def test_relations_shows_each_divisor_and_the_count_of_each_decomposition():
    scene = scene_of("relations", PAPERS, Settings(model="rgcn", width=32, options={"bases": 1}), ["p2"])
    for text in ("cites p3 1/1 ×", "writes a2 and a3 1/2 ×", "Full: 3,104", "4 blocks: 1,568", "1 basis: 2,082"):
        assert text in words(scene)
    assert sorted(PAPERS.names[node] for node in scene.overlay.lit) == ["a2", "a3", "p2", "p3"]


def test_the_schema_hides_a_relation_and_adds_inverses():
    settings = Settings(model="hgt", layers=1)
    scene = scene_of("schema", PAPERS, settings)
    assert "(author, writes, paper) 3" in words(scene)
    hidden = settings.changed(**action_of(scene, "Keep cites").settings)
    assert [Run(PAPERS, each).class_counts()[1] for each in (settings, hidden)] == [4, 3]
    after = scene_of("schema", PAPERS, hidden)
    assert after.overlay.highlights[0].edges.tolist() == [1, 4]
    assert hidden.changed(**action_of(after, "Give cites").settings) == settings
    assert settings.changed(**action_of(scene, "An inverse").settings).inverses


def test_attention_sums_to_one_and_widens_the_edges():
    scene = scene_of("attention", LINKS, Settings(model="hgt", options={"heads": 1}), ["A"])
    shares = [float(word) for word in words(scene).split() if word.startswith("0.")]
    assert len(shares) == 4 and sum(shares) == pytest.approx(1, abs=0.003)
    traced = np.concatenate([mark.edges for mark in scene.overlay.highlights])
    assert sorted(traced) == np.flatnonzero(LINKS.targets == LINKS.index("A")).tolist()


def test_the_walk_through_tells_the_worked_example():
    steps = {
        step: scene_of("links", LINKS, Settings(model="rgcn"), step=step)
        for step in ("split", "negative", "loss", "rank")
    }
    traces = {mark.label: len(mark.edges) for mark in steps["split"].overlay.highlights if mark.label}
    assert traces == {"message": 7, "supervision": 1, "validation": 1, "test": 0}
    assert "possible tails B, D and F rejected C" in words(steps["negative"])
    assert "softplus(−f⁺) =" in words(steps["loss"])
    assert "D shares its ideal class with F" in words(steps["rank"])
    assert "ideal class with" not in words(scene_of("links", LINKS, Settings(model="rgcn", inverses=True), step="rank"))


@pytest.mark.parametrize("model", ["wl", "gin", "rgcn"])
@pytest.mark.parametrize("graph", [Graph.from_edges([], "a"), generators.path(6), PAPERS], ids=["one", "path", "typed"])
@pytest.mark.parametrize("view", ["relations", "schema", "attention", "links", "training"])
def test_each_view_fits_a_narrow_page_with_any_model_and_graph(view, graph, model):
    scene = scene_of(view, graph, Settings(model=model, width=8), size=(420, 250), step="rank")
    assert words(scene) and scene.width <= 424


@pytest.mark.parametrize("model", ["gin", "pgnn"])
def test_the_predictions_on_the_canvas_are_those_that_were_scored(model):
    graph = generators.random_graph(40, 70, 0)
    paints = np.random.default_rng(0).choice(["orange", "green"], 30).tolist()
    graph = replace(graph, node_data={"colour": Column.of_text(paints + [None] * 10)})
    settings = train(graph, Settings(model=model, width=8), Plan("node", epochs=8))
    overlay, record = scene_of("training", graph, settings).overlay, settings.trained.record
    kept = next(point for point in record["history"] if point["epoch"] == record["best_epoch"])
    right = 18 * kept["train"]["accuracy"] + 6 * kept["valid"]["accuracy"] + 6 * record["metrics"]["accuracy"]
    wrong = [node for node, paint in enumerate(paints) if overlay.badges[node] != paint]
    assert overlay.highlights[0].nodes.tolist() == wrong and len(wrong) == round(30 - right)
    assert overlay.fills.tolist() == [PALETTE[overlay.badges[node]] for node in range(40)]


def test_curves_show_their_ceiling_and_a_damaged_record_gets_a_message():
    graph = generators.regular(20, 4, 0)
    settings = train(graph, Settings(width=8), Plan("node", "triangles", 3))
    assert "mean squared error" in (text := words(scene_of("training", graph, settings))) and "floor" in text
    assert len(set(scene_of("training", graph, settings).overlay.badges.values())) == 1
    damaged = settings.changed(trained=replace(settings.trained, record={"history": [1]}))
    with pytest.raises(ExplorerError, match="damaged"):
        scene_of("training", graph, damaged)


def test_choosing_a_relation_quiets_the_rest():
    settings = Settings(model="rgcn")
    chosen = action_of(scene_of("relations", PAPERS, settings, ["p2"]), "writes").options
    scene = scene_of("relations", PAPERS, settings, ["p2"], **chosen)
    assert sorted(PAPERS.names[node] for node in scene.overlay.lit) == ["a2", "a3", "p2"]
    assert action_of(scene, "writes").options == {"relation": ""}

    chosen = action_of(scene_of("schema", PAPERS, settings), "(paper, cites").options
    overlay = scene_of("schema", PAPERS, settings, **chosen).overlay
    assert sorted(PAPERS.names[node] for node in overlay.lit) == ["p1", "p2", "p3"]
    assert overlay.lit_edges.tolist() == [1, 4]
