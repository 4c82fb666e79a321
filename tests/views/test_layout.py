"""Every view, in every room that the window gives it, can be read: nothing is tiny, cut off, outside or overlapping."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from explorer.analysis.run import Run
from explorer.graph import Column, Graph, generators
from explorer.graph.parts import side_by_side
from explorer.layout import initial_positions
from explorer.models import Settings, all_models
from explorer.scene.items import Marks
from explorer.scene.page import Page
from explorer.scene.palette import LIGHT
from explorer.training import Plan, train
from explorer.views import Context, all_views
from tests.reading_scenes import FIVE, hidden_names, items_of, layout_faults, scene_of, words

ROOMS = {"lesson": (362, 470), "column": (460, 480), "below": (880, 270), "enlarged": (1260, 560)}
STEPS = {"links": [{"step": step} for step in ("split", "negative", "loss", "rank")], "ladder": [{"seconds": 0.0}]}


def knowledge_graph():
    graph, rng = generators.random_graph(30, 150, 0), np.random.default_rng(0)
    return Graph(
        tuple(f"molecular_biology_technique_{node}" for node in range(30)),
        graph.sources,
        graph.targets,
        directed=True,
        relations=Column.of_text([f"conceptually_related_{kind}" for kind in rng.integers(12, size=150)]),
        node_types=Column.of_text([f"semantic_type_{kind}" for kind in rng.integers(3, size=30)]),
    )


def citations():
    graph = generators.random_graph(320, 700, 0)
    return replace(graph, names=tuple(str(1_100_000 + 37 * node) for node in range(320)))


GRAPHS = {
    "five": FIVE,
    "pair": side_by_side(generators.random_graph(17, 19, 1), generators.random_graph(13, 14, 2)),
    "knowledge": knowledge_graph(),
    "citations": citations(),
}
#: The graph itself is the canvas, which has tests of its own.
VIEWS = [name for name in all_views() if name != "graph"]


@cache
def positions_of(graph):
    return initial_positions(GRAPHS[graph])


def context_of(view, graph):
    model = next((name for name, model in all_models().items() if view in model.views), "gin")
    settings = Settings(model=model, width=16)
    if view == "training":
        settings = train(GRAPHS[graph], settings, Plan("injective", epochs=3))
    return Context(Run(GRAPHS[graph], settings), 3, lambda: positions_of(graph))


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("view", VIEWS)
def test_it_can_be_read_in_every_room(view, graph):
    context, drawn = context_of(view, graph), GRAPHS[graph]
    names = [*drawn.names, *(name.partition(":")[2] for name in drawn.names)]
    for column in (drawn.relations, drawn.node_types):
        names += column.levels if column else ()
    for room, size in ROOMS.items():
        for selection in ((), (0,), (0, drawn.node_count - 2)):
            for options in STEPS.get(view, [{}]):
                scene = all_views()[view].scene(replace(context, size=size, selection=selection, options=options))
                assert not layout_faults(scene, names), (room, selection, options)
                assert not hidden_names(scene, names), (room, selection, options)
                assert scene.width <= size[0] + 1, (room, selection, options)


@pytest.mark.parametrize("room", ROOMS)
@pytest.mark.parametrize("view", ["trees", "step", "embeddings", "histogram", "aggregators", "ego", "anchors"])
def test_on_five_nodes_it_fills_its_room_without_scrolling(view, room):
    context = replace(context_of(view, "five"), layer=2, size=ROOMS[room], selection=(0, 3))
    assert 0.75 * ROOMS[room][1] <= all_views()[view].scene(context).height <= ROOMS[room][1] + 8


def test_a_tree_grows_with_its_room():
    sizes = (362, 300), (460, 480), (1260, 900)
    radii = [items_of(scene_of("trees", FIVE, "14", layers=2, size=size), Marks)[0].radius for size in sizes]
    assert radii[0] < radii[1] < radii[2] / 2


def test_the_faults_are_found():
    page = Page(200, LIGHT)
    page.text(5, 10, "small", 9)
    page.text(5, 30, "A sentence th…")
    page.text(5, 50, "acquired_abn…")
    page.text(60, 52, "over")
    page.text(5, 90, "below")
    page.y = 60
    assert layout_faults(page.scene(), ["acquired_abnormality"]) == [
        "'small' is tiny",
        "'A sentence th…' is cut off",
        "'below' is outside",
        "'acquired_abn…' overlaps 'over'",
    ]


def test_a_word_longer_than_the_line_loses_nothing():
    page = Page(120, LIGHT)
    page.paragraph("x" * 70)
    scene = page.scene()
    assert words(scene).replace(" ", "") == "x" * 70 and scene.width == 120


def test_notes_that_would_crowd_the_picture_wait_under_the_mouse():
    scene = scene_of("anchors", FIVE, "14", model="pgnn", size=ROOMS["lesson"])
    assert "is passed on" not in words(scene) and "More on reading this" in words(scene)
    assert any("is passed on" in spot.hint for spot in scene.hotspots)


def test_the_projects_own_words_are_explained_under_the_mouse():
    hints = [spot.hint for spot in scene_of("aggregators", FIVE).hotspots]
    assert "Ideal classes group the nodes that no choice of weights can tell apart." in hints
