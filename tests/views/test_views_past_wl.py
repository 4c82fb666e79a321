"""What the views of the stronger models say, against networkx, numpy and brute force."""

import re
from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest

from explorer.graph import Graph, generators
from explorer.graph.parts import shuffled, side_by_side
from explorer.scene.items import Marks
from explorer.scene.palette import HUES, channels
from tests.reading_scenes import FIVE, graph_of, items_of, line_with, lines, scene_of, words
from tests.sample_graphs import same_partition

ROOM = (900, 900)
HEXAGON_AND_TRIANGLES = side_by_side(generators.cycle(6), graph_of("1-2 2-3 3-1 4-5 5-6 6-4"))
TRIANGLE_AND_SQUARE = side_by_side(generators.cycle(3), generators.cycle(4))
PATH = graph_of("0-1 1-2 2-3 3-4 4-5")


@pytest.fixture(params=range(3))
def network(request):
    return nx.connected_watts_strogatz_graph(8, 4, 0.5, seed=request.param)


def shown(view, graph, nodes=(), **settings):
    if isinstance(graph, nx.Graph):
        graph = Graph.from_edges(graph.edges, nodes=range(len(graph)))
    return scene_of(view, graph, nodes, size=ROOM, **settings)


def hints(scene):
    return [spot.hint for spot in scene.hotspots]


def walk_counts(network, node, longest):
    adjacency = nx.to_numpy_array(network, nodelist=range(len(network)), dtype=int)
    return [str(np.linalg.matrix_power(adjacency, length)[node, node]) for length in range(1, longest + 1)]


def ladder_verdicts(scene):
    cards = [spot for spot in scene.hotspots if spot.action and "model" in spot.action.settings]
    return {spot.action.settings["model"]: ": separates" in spot.hint for spot in cards}


def test_the_ladder_lights_exactly_the_models_that_count_triangles():
    scene = shown("ladder", HEXAGON_AND_TRIANGLES, width=8)
    verdicts = ladder_verdicts(scene)
    assert not any(verdicts[name] for name in ("mean", "max", "gcn", "gat", "wl", "gin", "sum", "rgcn", "hgt"))
    assert all(verdicts[name] for name in ("idgnn", "idgnn-fast", "de", "gps", "3wl", "4wl", "exact"))
    assert words(scene).count("✓") == sum(verdicts.values())
    assert f"{sum(verdicts.values())} of {len(verdicts)} models separate them" in words(scene)


def test_the_ladder_puts_weaker_models_below_stronger_ones():
    scene = shown("ladder", FIVE, "14", width=8)
    top = {spot.action.settings.get("model"): spot.rect[1] for spot in scene.hotspots if spot.action}
    assert top["mean"] == top["max"] > top["wl"] == top["gin"] > top["idgnn"] > top["subgraph"] > top["3wl"]
    assert (ladder_verdicts(scene)["mean"], ladder_verdicts(scene)["gin"]) == (False, True)


def test_the_ladder_calls_twins_symmetric():
    assert "are symmetric" in words(shown("ladder", FIVE, "12", width=8))


def test_only_the_mirror_image_of_a_link_stays_tied():
    scene = shown("ties", PATH, "02")
    assert line_with(scene, "From the ends")[1:] == ["0–2", "0–3", "5–2", "5–3"]
    assert line_with(scene, "Still tied")[1:] == ["0–2", "5–3"]
    assert line_with(scene, "Separated")[1:] == ["0–3", "5–2"]


def test_the_pair_colours_are_those_of_a_round_of_folklore_wl(network):
    def start(u, v):
        return u == v, network.has_edge(u, v)

    pairs = list(product(range(8), repeat=2))
    expected = [(start(u, v), *sorted((start(u, w), start(w, v)) for w in range(8))) for u, v in pairs]
    scene = shown("pairs", network, model="3wl", layer=1)
    colours = dict(hint.split(": colour ") for hint in hints(scene) if ": colour " in hint)
    assert same_partition([colours[f"({u}, {v})"] for u, v in pairs], list(map(repr, expected)))
    assert f"{len(set(expected))} colours of pairs" in words(scene)


@pytest.mark.parametrize(("layer", "finding"), [(0, "the same counts"), (1, "different counts")])
def test_the_pairs_of_a_hexagon_and_two_triangles_part_in_round_one(layer, finding):
    assert finding in words(shown("pairs", HEXAGON_AND_TRIANGLES, model="3wl", layer=layer))


def test_the_ego_view_lights_the_ego_network_and_counts_returns(network):
    scene = shown("ego", network, "3", model="idgnn", layers=1)
    assert set(scene.overlay.lit.tolist()) == set(nx.ego_graph(network, 3))
    assert "depth: " + ", ".join(walk_counts(network, 3, 3)) in words(shown("ego", network, "3", model="idgnn"))


def test_the_ego_view_says_when_the_mark_separates():
    text = words(shown("ego", TRIANGLE_AND_SQUARE, ["A:0", "B:0"], model="idgnn"))
    assert "from layer 3 on. 1-WL never does." in text
    assert "the same tree at every depth" in words(shown("ego", FIVE, "12", model="idgnn"))


def test_walks_and_cycles_are_counted_as_numpy_and_networkx_do(network):
    lengths = Counter(len(cycle) for cycle in nx.simple_cycles(network, length_bound=5) if 6 in cycle)
    rows = lines(shown("walks", network, "6"))
    row = rows[[line[0] for line in rows].index("node") + 1]
    assert row[:9] == ["6", *walk_counts(network, 6, 5), *(str(lengths[length]) for length in (3, 4, 5))]
    assert float(row[9]) == pytest.approx(nx.clustering(network, 6), abs=1e-3)


def test_a_traced_walk_is_closed_and_follows_edges(network):
    text = words(shown("walks", network, "6", options={"steps": 4, "walk": 3}))
    stops = [int(stop) for stop in re.search(r"Walk 3 of \d+: ([\d →]+)\(", text)[1].split("→")]
    assert len(stops) == 5 and stops[0] == stops[-1] == 6 and nx.is_path(network, stops)


def test_the_isomorphism_shown_maps_edges_onto_edges(network):
    graph = Graph.from_edges(network.edges, nodes=range(8))
    pair = side_by_side(graph, shuffled(graph, 1))
    image = dict(spot.nodes for spot in shown("symmetry", pair).hotspots if "↦" in spot.hint)
    edges = {frozenset(edge) for edge in zip(pair.sources.tolist(), pair.targets.tolist(), strict=True)}
    assert sorted(image.values()) == list(range(8, 16))
    assert all(frozenset((image[u], image[v])) in edges for u, v in network.edges)


def test_the_symmetry_view_tells_twins_from_look_alikes():
    assert hints(shown("symmetry", FIVE, "12")) == ["1 ↦ 2", "2 ↦ 1"]
    assert "No symmetry maps 1 onto 4. There are 4 orbits, 3 of them" in words(shown("symmetry", FIVE, "14"))
    assert "not isomorphic" in words(shown("symmetry", HEXAGON_AND_TRIANGLES))


def test_anchor_distances_are_those_of_networkx(network):
    scene = shown("anchors", network, "0", model="pgnn", anchors="2; 4,5", layers=1)
    first, second = (nx.multi_source_dijkstra_path_length(network, members) for members in ({2}, {4, 5}))
    assert scene.overlay.badges == {node: f"{first[node]}, {second[node]}" for node in network}
    assert [len(mark.edges) for mark in scene.overlay.highlights] == [first[0], second[0]]
    assert line_with(scene, "1: {2}")[1:3] == [str(first[0]), f"1/{first[0] + 1}"]


def test_distance_labels_and_shells_are_those_of_networkx(network):
    scene, distances = shown("distances", network, "3", model="de"), nx.shortest_path_length(network, 3)
    assert scene.overlay.badges == {node: str(distance) for node, distance in distances.items()}
    for distance in set(distances.values()):
        shell = network.subgraph(node for node in network if distances[node] == distance)
        assert [str(distance), str(len(shell)), str(shell.size())] in [[*line[:2], line[-1]] for line in lines(scene)]


def test_the_mean_of_random_features_settles_on_the_closed_walks():
    scene = shown("random", TRIANGLE_AND_SQUARE, ["A:0", "B:0"], model="random", width=8)
    for name, exact in (("A:0", 2), ("B:0", 0)):
        mean, margin = (float(part.replace("−", "-")) for part in line_with(scene, name)[-2].split("±"))
        assert line_with(scene, name)[-1] == str(exact)
        assert abs(mean - exact) < 2 * margin < 1
    assert "differ by more than their error bands" in words(scene)
    assert "lie within each other's" in words(shown("random", FIVE, "12", model="random", width=8))


def test_attention_adds_up_to_one_and_the_encoding_is_the_chance_to_return(network):
    scene = shown("transformer", network, "3", model="gps", layers=1, dimensions=3)
    assert sum(float(badge.strip("≈ %")) for badge in scene.overlay.badges.values()) == pytest.approx(100, abs=0.5)
    adjacency = nx.to_numpy_array(network, nodelist=range(8))
    walk = adjacency / adjacency.sum(axis=1, keepdims=True)
    expected = [np.linalg.matrix_power(walk, steps)[3, 3] for steps in (1, 2, 3)]
    row = next(line for line in lines(scene) if line[-4:-2] == ["3", "0"])
    assert [float(cell) for cell in row[-3:]] == pytest.approx(expected, abs=1e-3)


def test_without_an_encoding_attention_is_even_and_stays_in_its_graph():
    scene = shown("transformer", TRIANGLE_AND_SQUARE, ["B:0"], model="gps", layers=1, positional="none")
    assert [scene.overlay.badges.get(node, "") for node in range(7)] == [""] * 3 + ["25.0%"] * 4


def test_the_canvas_fades_with_the_distance_to_the_chosen_anchor_set(network):
    fills = shown("anchors", network, model="pgnn", anchors="2; 4,5", options={"set": 2}).overlay.fills
    distances = nx.multi_source_dijkstra_path_length(network, {4, 5})
    distances = [distances[node] for node in range(8)]
    assert same_partition(fills.tolist(), distances)
    assert (np.diff(channels(fills[np.argsort(distances)]).sum(axis=1)) >= 0).all()


def test_the_egos_root_has_one_ring_in_the_view_and_on_the_canvas_and_no_class_colour():
    scene = shown("ego", FIVE, "1", model="idgnn")
    [ring], marks = scene.overlay.highlights, items_of(scene, Marks)
    assert ring.colour in {mark.stroke for mark in marks} and ring.colour not in HUES
    assert not any(np.isin(mark.fill, HUES).any() for mark in marks)
