"""The round by hand, the matrices, Φ(Σf), fresh labels and plain trees."""

import re
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pytest

from explorer.analysis.deep_sets import learn_f, multisets_heard
from explorer.analysis.hand_round import Slip, first_slip
from explorer.graph import Column, generators
from explorer.scene.items import Marks
from explorer.views import find_view
from explorer.views.hand import is_done, solution
from tests.reading_scenes import FIVE, action_of, context_for, graph_of, items_of, layout_faults, lines, scene_of, words

ROOM = (460, 560)
STARS = graph_of(
    "u-a u-b v-c v-d",
    nodes="uvabcd",
    node_data={"x": Column.of_numbers([0.0, 0.0, 1.0, 3.0, 2.0, 2.0])},
    default_features=("x:raw",),
)


def as_networkx(graph):
    other = nx.MultiDiGraph() if graph.directed else nx.Graph()
    other.add_nodes_from(range(graph.node_count))
    other.add_edges_from(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    return other


def hand(graph=FIVE, nodes=(), **options):
    return scene_of("hand", graph, nodes, size=ROOM, options=options, model="gin")


@pytest.mark.parametrize("round_number", [1, 2])
def test_exactly_the_colourings_with_the_right_partition_pass(round_number):
    run = context_for(FIVE, model="mean").run
    labelled = as_networkx(FIVE)
    nx.set_node_attributes(labelled, "x", "input")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(labelled, node_attr="input", iterations=round_number)
    right = [hashes[node][-1] for node in range(5)]
    for colours in product(range(4), repeat=5):
        agrees = len(set(colours)) == len(set(right)) == len(set(zip(colours, right, strict=True)))
        assert (first_slip(run, round_number, np.array(colours)) is None) == agrees


def test_the_first_slip_is_at_the_earliest_node_and_passes_over_unpainted_ones():
    run = context_for(FIVE, model="wl").run
    assert first_slip(run, 2, np.array([0, 1, 0, 0, 0])) == Slip(0, 1, True)
    assert first_slip(run, 2, np.array([0, -1, 1, 0, 1])) == Slip(0, 3, False)


@pytest.mark.parametrize(
    ("colours", "said"),
    [
        ("0 1 - - -", "1 and 2 need one colour: both had c1, and both hear {c1, c3}."),
        ("0 0 0 - -", "1 and 3 need two colours: they had c1 and c2, and classes never merge."),
        ("0 0 1 0 2", "1 and 4 need two colours: 1 hears {c1, c3}, but 4 hears {c2, c3}."),
        ("3 3 - - 0", "No slip so far, and 2 nodes to go."),
        ("4 4 2 0 1", "✓ Right: round 2 has 4 colours."),
    ],
)
def test_a_check_gives_the_reason(colours, said):
    assert said in words(hand(round=2, colours=colours, checked=True))
    assert said not in words(hand(round=2, colours=colours))


def test_a_round_is_done_only_when_it_is_checked_whole_and_the_one_asked_for():
    run = context_for(FIVE).run
    done = solution(run, 2)
    assert is_done(run, done, 2) and not is_done(run, done, 3)
    for change in ({"checked": False}, {"colours": "0 0 1 2 -"}, {"colours": "0 0"}, {"colours": "a b c d e"}):
        assert not is_done(run, done | change, 2)


def test_before_a_check_the_view_is_the_same_whatever_the_round_will_give():
    scene = hand(round=2, table=True)
    assert set(re.findall(r"c\d+", words(scene))) == {"c1", "c2", "c3"}
    assert len(set(scene.overlay.fills.tolist())) == 3


def test_a_colour_paints_the_selected_nodes_or_else_the_next_one():
    assert action_of(hand(nodes="24"), "A colour that").options["colours"] == "- 0 - 0 -"
    assert action_of(hand(colours="- 0 - 0 -"), "Paint with").options["colours"] == "0 0 - 0 -"
    repainted = action_of(hand(nodes="1", colours="0 1 2 3 4"), "A colour that").options["colours"]
    assert "All are painted" in words(hand(colours=repainted))


def test_a_large_graph_is_declined():
    assert "up to 40 nodes, and this one has 41" in words(hand(generators.random_graph(41, 60, 0)))


def entries(scene, title):
    found = (re.fullmatch(rf"{re.escape(title)}\[(.+), (.+)\] = (.+)", spot.hint) for spot in scene.hotspots)
    return {(each[1], each[2]): float(each[3].replace(",", "").replace("−", "-")) for each in found if each}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("size", [7, 60])
def test_the_powers_are_those_of_the_whole_matrix(size, directed):
    graph = replace(generators.random_graph(size, 2 * size, 3), directed=directed)
    expected = np.linalg.matrix_power(nx.to_numpy_array(as_networkx(graph)).T, 4)
    shown = entries(scene_of("matrix", graph, size=ROOM, options={"power": 4}), "A⁴")
    assert len(shown) >= 49
    assert shown == {(row, column): expected[graph.index(row), graph.index(column)] for row, column in shown}


@pytest.mark.parametrize("model", ["wl", "gin"])
def test_the_product_is_a_times_the_states_of_the_layer_before(model):
    context = context_for(FIVE, layer=2, size=(900, 380), model=model, width=3)
    states = context.run.embedding(1) if model == "gin" else np.eye(3)[context.run.ideal(1)]
    shown = list(entries(find_view("matrix").scene(context), "(A·H)").values())
    assert np.allclose(np.reshape(shown, (5, 3)), nx.to_numpy_array(as_networkx(FIVE)) @ states, rtol=1e-3)


def test_an_entry_traces_each_of_its_walks_once():
    adjacent = as_networkx(FIVE).has_edge
    walks = {
        f"5 → {a + 1} → {b + 1} → 1"
        for a, b in product(range(5), repeat=2)
        if adjacent(4, a) and adjacent(a, b) and adjacent(b, 0)
    }
    scenes = [scene_of("matrix", FIVE, "15", size=ROOM, options={"power": 3, "walk": walk}) for walk in range(1, 5)]
    assert {re.search(r"of 4: (.*?)\.", words(scene))[1] for scene in scenes} == walks
    assert sorted(scenes[0].overlay.lit.tolist()) == [0, 1, 3, 4]


def pipeline(figure=False, **options):
    context = context_for(STARS, layer=1, size=ROOM, options=options, model="sum")
    return find_view("deepsets").scene(replace(context, figure=figure))


def test_plain_numbers_collide_and_one_hot_codes_do_not():
    assert ["u", "{1, 3}", "1 + 3 = 4", "2.5, not 3"] in lines(pipeline())
    assert "{1, 3} and {2, 2} both add up to 4" in words(pipeline())
    assert ["v", "{2, 2}", "(0, 0, 2, 0)", "2"] in lines(pipeline(f="one-hot"))


@pytest.mark.parametrize("seed", range(5))
def test_the_mlp_starts_as_the_identity_and_parts_the_multisets(seed):
    multisets = multisets_heard(context_for(STARS, model="sum").run, 1)
    learning = learn_f(multisets, seed)
    assert learning.codes[0].tolist() == [0, 1, 2, 3]
    f = learning.codes[-1]
    assert learning.succeeded and abs(f[1] + f[3] - 2 * f[2]) >= 1


def test_training_plays_by_itself_until_it_is_done():
    options = {"f": "mlp", "playing": True}
    frames = [pipeline(**options)]
    while frames[-1].next_action is not None:
        options |= frames[-1].next_action.options
        frames.append(pipeline(**options))
    assert 5 < len(frames) <= 51
    assert "both add up to 4" in words(frames[0]) and "have come apart" in words(frames[-1])
    assert "have come apart" in words(pipeline(figure=True, f="mlp"))


def test_fresh_labels_are_never_used_again():
    seen = []
    for layer in range(4):
        overlay = scene_of("step", FIVE, layer=layer, model="wl", options={"fresh": True}).overlay
        seen += set(overlay.badges.values())
    assert sorted(seen) == sorted(f"c{number}" for number in range(1 + 3 + 4 + 4))
    table = lines(scene_of("step", FIVE, layer=1, model="wl", size=ROOM, options={"fresh": True}))
    assert ["c0", "{", "c0", "c0", "}", "→", "c1", "1, 2 and 4"] in table


def test_a_plain_tree_has_only_the_colours_of_the_input():
    def colours(**options):
        return {int(item.fill) for item in items_of(scene_of("trees", FIVE, "1", layers=2, options=options), Marks)}

    assert len(colours(plain=True)) == 1 < len(colours())


@pytest.mark.parametrize("room", [(362, 470), (460, 480), (880, 270)])
@pytest.mark.parametrize(
    ("view", "options"),
    [
        ("hand", {"table": True}),
        ("matrix", {"power": 9}),
        ("deepsets", {"f": "mlp", "step": 9}),
        ("step", {"fresh": True}),
    ],
)
def test_their_other_states_can_be_read(view, options, room):
    scene = scene_of(view, generators.random_graph(12, 20, 1), layer=2, size=room, options=options, model="wl")
    assert not layout_faults(scene) and scene.width <= room[0] + 1
