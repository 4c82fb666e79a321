"""Every view that is found, on awkward graphs, with the models that it appears for."""

import pickle
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from explorer.graph import Column, Graph
from explorer.graph.parts import side_by_side
from explorer.models import all_models
from explorer.scene.items import Texts
from explorer.scene.lettering import text_width
from explorer.scene.palette import DARK, GREY
from explorer.scene.svg import to_svg
from explorer.views import all_views
from tests.reading_scenes import FIVE, HOSTILE, context_for, graph_of, items_of, words

GRAPHS = {
    "empty": Graph(),
    "one node": Graph(("a",)),
    "no edge": Graph(("a", "b")),
    "loops": graph_of("a-a a-b a-b b-c c-c", nodes="abcd"),
    "directed": graph_of("a-b b-c c-a a-d", directed=True),
    "typed": graph_of(
        "a-b a-b b-c d-c",
        directed=True,
        relations=Column.of_text(["r", "s", "r", None]),
        node_types=Column.of_text(["p", "q", "p", None]),
    ),
    "two graphs": side_by_side(FIVE, graph_of("1-2 2-3")),
    "an empty side": side_by_side(FIVE, Graph()),
    "hostile names": Graph(
        HOSTILE,
        np.arange(7),
        np.arange(1, 8),
        relations=Column.of_text(HOSTILE[:7]),
        node_types=Column.of_text(HOSTILE),
    ),
}


def models_of(view, graph):
    """Those that name it. A view that is always there meets them all on two of the graphs, to keep this quick."""
    if named := [name for name, model in all_models().items() if view.name in model.views]:
        return named
    if view.name not in ("step", "trees", "embeddings", "histogram", "aggregators", "graph"):
        return ["gin"]
    return list(all_models()) if graph in ("typed", "two graphs") else ["wl", "gcn", "pgnn"]


def check(scene, context):
    assert words(scene) and np.isfinite([scene.width, scene.height]).all()
    svg = to_svg(scene)
    assert '"nan' not in svg and ElementTree.fromstring(svg) is not None
    for spot in scene.hotspots:
        assert all(0 <= node < context.graph.node_count for node in spot.nodes)
        if spot.action is not None and spot.action.settings:
            context.run.settings.changed(**spot.action.settings)
    for item in items_of(scene, Texts):
        for (x, y), string in zip(item.points.tolist(), item.strings, strict=True):
            width = text_width(string, item.size, item.bold)
            left = x - width * {"start": 0, "middle": 0.5, "end": 1}[item.anchor]
            assert not string or (-1 <= left <= scene.width - width + 1 and 0 <= y <= scene.height), f"{string} is cut"
    pickle.dumps(scene)  # as it travels from the worker


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("view", all_views())
def test_it_builds(view, graph):
    view, graph, models = all_views()[view], GRAPHS[graph], models_of(all_views()[view], graph)
    for model in models:
        plain = context_for(graph, model=model, layers=2, width=8)
        ends = tuple(dict.fromkeys([0, graph.node_count - 1])) if graph.node_count else ()
        for context in (
            plain,
            replace(plain, selection=ends[:1], layer=0, theme=DARK),
            replace(plain, selection=ends, colouring="actual", theme=GREY, figure=True, size=(400, 300)),
        ):
            check(view.scene(context), context)


@pytest.mark.parametrize("view", all_views())
def test_it_is_honest_or_helpful_under_a_model_it_was_not_made_for(view):
    context = context_for(FIVE, "14", model="wl", layers=1)
    check(all_views()[view].scene(context), context)
