from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.graph import Graph, generators
from explorer.library import all_examples
from explorer.models import Settings
from explorer.scene.items import Group, Texts
from explorer.training import Plan, train
from explorer.views import Context, find_view

[LINKS], [PAPERS] = (all_examples()[name].build() for name in ("link-prediction", "relation-means"))


def scene_of(view, graph, settings, selection=(), size=(740, 250), **options):
    run = Run(graph, settings)
    context = Context(
        run, run.depth, lambda: graph.positions, tuple(map(graph.index, selection)), size, options=options
    )
    return find_view(view).scene(context)


def words(item):
    if isinstance(item, Texts):
        return " ".join(item.strings)
    return " ".join(map(words, item.items)) if hasattr(item, "background") or isinstance(item, Group) else ""


def said(scene):
    return " ".join(words(scene).split())


def action(scene, hint):
    return next(spot.action for spot in scene.hotspots if spot.hint.startswith(hint) and spot.action)


def test_relations_shows_each_divisor_and_the_count_of_each_decomposition():
    scene = scene_of("relations", PAPERS, Settings(model="rgcn", width=32, options={"bases": 1}), ["p2"])
    for text in ("cites p3 1/1 ×", "writes a2 and a3 1/2 ×", "Full: 3,104", "4 blocks: 1,568", "1 basis: 2,082"):
        assert text in said(scene)
    assert sorted(PAPERS.names[node] for node in scene.overlay.lit) == ["a2", "a3", "p2", "p3"]


def test_the_schema_hides_a_relation_and_adds_inverses():
    settings = Settings(model="hgt", layers=1)
    scene = scene_of("schema", PAPERS, settings)
    assert "(author, writes, paper) 3" in said(scene)
    hidden = settings.changed(**action(scene, "Keep cites").settings)
    assert [Run(PAPERS, each).class_counts()[1] for each in (settings, hidden)] == [4, 3]
    after = scene_of("schema", PAPERS, hidden)
    assert after.overlay.highlights[0].edges.tolist() == [1, 4]
    assert hidden.changed(**action(after, "Give cites").settings) == settings
    assert settings.changed(**action(scene, "An inverse").settings).inverses


def test_attention_sums_to_one_and_widens_the_edges():
    scene = scene_of("attention", LINKS, Settings(model="hgt", options={"heads": 1}), ["A"])
    shares = [float(word) for word in said(scene).split() if word.startswith("0.")]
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
    assert "tails: B, D and F. Rejected, because they make a training edge: C." in said(steps["negative"])
    assert "softplus(−f⁺) =" in said(steps["loss"])
    assert "D shares its ideal class with F" in said(steps["rank"])
    assert "ideal class with" not in said(scene_of("links", LINKS, Settings(model="rgcn", inverses=True), step="rank"))


@pytest.mark.parametrize("model", ["wl", "gin", "rgcn"])
@pytest.mark.parametrize("graph", [Graph.from_edges([], "a"), generators.path(6), PAPERS], ids=["one", "path", "typed"])
@pytest.mark.parametrize("view", ["relations", "schema", "attention", "links", "training"])
def test_each_view_fits_a_narrow_page_with_any_model_and_graph(view, graph, model):
    scene = scene_of(view, graph, Settings(model=model, width=8), size=(420, 250), step="rank")
    assert said(scene) and scene.width <= 424


def test_curves_show_their_ceiling_and_a_damaged_record_gets_a_message():
    graph = generators.regular(20, 4, 0)
    settings = train(graph, Settings(width=8), Plan("node", "triangles", 3))
    assert "mean squared error" in (text := said(scene_of("training", graph, settings))) and "floor" in text
    damaged = settings.changed(trained=replace(settings.trained, record={"history": [1]}))
    with pytest.raises(ExplorerError, match="damaged"):
        scene_of("training", graph, damaged)
