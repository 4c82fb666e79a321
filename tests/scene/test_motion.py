"""What moves in a layer, against networkx and numpy."""

import math
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from PIL import Image

import explorer
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.layout import automatic_layout
from explorer.models import all_models
from explorer.scene.colouring import by_class
from explorer.scene.drawing import Look, node_items
from explorer.scene.items import Marks, Polygons, Texts
from explorer.scene.motion.animation import LayerAnimation
from explorer.scene.motion.messages import caption_at, messages_of
from explorer.scene.motion.timing import POOL, SEND
from explorer.scene.palette import LIGHT, ClassStyles
from explorer.scene.transforms import flattened
from tests.sample_graphs import drawn, run_of, untidy

RADIUS = 15


def of_networkx(graph):
    return Graph.from_edges(graph.edges, nodes=graph.nodes)


def animation_of(run, layer=1, selection=()):
    looks = tuple(
        Look(LIGHT, run.ideal(each), colours=by_class(run.ideal(each), ClassStyles(), LIGHT))
        for each in (layer - 1, layer)
    )
    points = 2 * automatic_layout(run.graph)
    messages = messages_of(run, layer, selection)
    return LayerAnimation(messages, run.graph, points, RADIUS, looks, (-900, -900, 4000, 4000)), points


def capsule_items(run, node, phase):
    animation, _ = animation_of(run, selection=(node,))
    return list(flattened(animation.capsules[node][0].items(phase)))


def words(items):
    return [text for item in items if isinstance(item, Texts) for text in item.strings]


def filled(items):
    return Counter(item.fill for item in items if isinstance(item, Marks) and item.fill)


def painted_star(colours):
    graph = of_networkx(nx.star_graph(len(colours)))
    data = {"kind": Column.of_text(["hub", *colours])}
    return Graph(graph.names, graph.sources, graph.targets, node_data=data, default_features=("kind",))


@pytest.mark.parametrize("direction", ["incoming", "outgoing"])
def test_each_message_leaves_its_sender_and_reaches_its_receiver(direction):
    reference = nx.gnp_random_graph(9, 0.3, seed=1, directed=True)
    graph = Graph.from_edges(reference.edges, nodes=reference.nodes, directed=True)
    animation, points = animation_of(run_of(graph, direction=direction))

    def nodes_touched(phase):
        distances = np.linalg.norm(animation.places(phase)[:, None] - points, axis=2)
        assert distances.min(axis=1) == pytest.approx(RADIUS)
        return distances.argmin(axis=1).tolist()

    expected = reference if direction == "incoming" else reference.reverse()
    assert sorted(zip(nodes_touched(0), nodes_touched(SEND.end), strict=True)) == sorted(expected.edges)


def test_sum_mean_and_max_gather_the_same_multiset_and_keep_different_things():
    star = painted_star("aaaabb")
    gathered, pooled = (
        {model: capsule_items(run_of(star, model), 0, phase) for model in ("sum", "mean", "max")}
        for phase in (POOL.start, POOL.end)
    )
    assert all(sorted(filled(items).values()) == [1, 2, 4] for items in gathered.values())
    assert words(pooled["sum"]) == ["+", "×4", "×2"]
    assert words(pooled["mean"]) == ["+", "2:1"]
    assert sum(isinstance(item, Polygons) for item in pooled["mean"]) == 2
    assert words(pooled["max"]) == ["+"] and sorted(filled(pooled["max"]).values()) == [1, 1, 1]


def test_a_hub_s_messages_are_all_counted():
    items = capsule_items(run_of(painted_star("a" * 30 + "bbcdefg")), 0, POOL.start)
    assert words(items) == ["+", "×30", "×2", "+2 more"]


def test_gcn_s_messages_are_scaled_as_in_its_normalised_adjacency():
    reference = nx.gnp_random_graph(8, 0.4, seed=2)
    messages = messages_of(run_of(of_networkx(reference), "gcn"), 1)
    looped = nx.to_numpy_array(reference) + np.eye(8)
    shown = np.zeros((8, 8))
    shown[messages.receivers, messages.senders] = messages.weights
    assert shown == pytest.approx(looped / np.sqrt(np.outer(looped.sum(0), looped.sum(0))))
    assert not messages.keeps_own


def test_gin_0_pools_a_node_with_its_neighbours():
    items = capsule_items(run_of(drawn("0-1 0-2"), options={"epsilon": 0.0}), 0, POOL.end)
    assert words(items) == ["×3"]


def test_rgcn_takes_a_mean_within_each_relation():
    star = painted_star("abaabb")
    relations = Column.of_text(["cites", "cites", "writes", "writes", "writes", "cites"])
    graph = Graph(star.names, star.sources, star.targets, False, star.node_data, {}, None, relations)
    items = capsule_items(run_of(graph, "rgcn", features=("kind",)), 0, POOL.end)
    assert words(items) == ["+", "1:2", "2:1"]


@pytest.mark.parametrize("layer", [1, 2, 3, 4, 5])
def test_the_root_s_mark_returns_once_for_each_closed_walk(layer):
    reference = nx.gnp_random_graph(8, 0.5, seed=3)
    messages = messages_of(run_of(of_networkx(reference), "idgnn"), layer, (2,))
    walks = np.linalg.matrix_power(nx.to_numpy_array(reference), layer)[2]
    assert np.bincount(messages.receivers, messages.weights, minlength=8) == pytest.approx(walks)
    assert f": {walks[2]:.0f} to 2." in messages.captions[1]


def test_the_nearest_anchors_come_by_shortest_paths():
    reference = nx.connected_watts_strogatz_graph(14, 4, 0.3, seed=4)
    messages = messages_of(run_of(of_networkx(reference), "pgnn", options={"anchors": "7; 5,9; 0"}), 1, (0,))
    distance = nx.shortest_path_length(reference, 0)
    assert set(messages.kinds.tolist()) == {0, 1, 2}
    for route, kind in zip(messages.routes.tolist(), messages.kinds, strict=True):
        path, anchors = [node for node in route if node >= 0], [[7], [5, 9], [0]][kind]
        assert path[0] in anchors and path[-1] == 0 and nx.is_path(reference, path)
        assert len(path) - 1 == min(distance[anchor] for anchor in anchors)


def test_on_a_large_graph_only_the_selected_nodes_messages_move():
    run = run_of(of_networkx(nx.cycle_graph(400)), "wl")
    assert "select a node" in messages_of(run, 1).captions[0]
    assert messages_of(run, 1, (7,)).routes.tolist() in ([[6, 7], [8, 7]], [[8, 7], [6, 7]])


@pytest.mark.parametrize("model", all_models())
def test_every_model_s_layer_can_be_drawn_at_any_phase_and_in_any_order(model):
    for seed in range(4):
        run = run_of(untidy(seed, most_nodes=7), model, layers=2)
        if not run.graph.node_count:
            continue
        animation, _ = animation_of(run, 2, (0,) if seed % 2 else ())
        first = repr(animation.items_above(0.3))
        for phase in np.linspace(0, 1, 21).tolist():
            items = flattened(animation.items_below(phase) + animation.items_above(phase))
            assert all(np.isfinite(item.centres).all() for item in items if isinstance(item, Marks))
        assert repr(animation.items_above(0.3)) == first
        assert animation.items_above(1) == []
        assert caption_at(messages_of(run, 2), 0.9, 1, 2).endswith("2 classes, from 1.")


def test_capsules_keep_clear_of_each_other():
    animation, _ = animation_of(run_of(of_networkx(nx.wheel_graph(10))))
    boxes = [(centre, np.array(capsule.size) / 2 * 0.9) for capsule, centre in animation.capsules.values()]
    assert len(boxes) > 5
    for number, (centre, half) in enumerate(boxes):
        assert all((np.abs(centre - other) >= half + other_half).any() for other, other_half in boxes[:number])


def test_a_capsule_leaves_its_node_s_name_in_sight():
    run = run_of(of_networkx(nx.relabel_nodes(nx.balanced_tree(2, 2), lambda node: f"person {node}")))
    for node in range(7):
        animation, points = animation_of(run, selection=(node,))
        capsule, centre = animation.capsules[node]
        labels = node_items(run.graph, points, RADIUS, Look(LIGHT, run.ideal(0), show_classes=False))[-1]
        name = labels.points[labels.strings.index(f"person {node}")]
        assert (np.abs(name - centre) >= np.array(capsule.size) / 2 * 0.9 + (25, 6)).any()


def test_a_gif_in_motion_starts_and_ends_in_the_layers_colours_without_torch(tmp_path):
    (tmp_path / "path.txt").write_text("a b\nb c\n")
    program = (
        "import sys, explorer;"
        "explorer.figure('path.txt', layers=1, motion=True, size=240, no_legend=True, out='out.gif');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}; {program}"], cwd=tmp_path, check=True
    )
    with Image.open(tmp_path / "out.gif") as gif:

        def has_orange(frame):
            gif.seek(frame)
            return any(math.dist(colour, (0xE6, 0x9F, 0)) < 20 for _, colour in gif.convert("RGB").getcolors())

        assert gif.n_frames > 40
        assert not has_orange(0) and has_orange(gif.n_frames - 1)


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [("a.svg", {}, "only a .gif"), ("a.gif", {"layer": 0}, "one layer"), ("a.gif", {"colour_by": "size"}, "classes")],
)
def test_motion_that_cannot_be_drawn_is_refused(tmp_path, name, choices, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.figure(nx.path_graph(3), motion=True, out=tmp_path / name, **choices)
    assert not list(tmp_path.iterdir())
