"""The views of what SPD-WL, GSN and the subgraph tests hear."""

import pytest

import explorer
from explorer.analysis.hierarchy import Hierarchy
from explorer.graph.parts import side_by_side
from explorer.library.separating_pairs import separating_pair
from explorer.views.parts.order_diagram import arranged
from tests.reading_scenes import scene_of, words
from tests.sample_graphs import run_of

RINGS = side_by_side(*separating_pair("hexagon"))


def test_a_hexagon_has_nodes_at_distance_two_and_a_triangle_has_none():
    scene = scene_of("by-distance", RINGS, model="spd", layer=1)
    assert "different classes at distance 2" in words(scene)
    assert list(scene.overlay.badges.values()) == [*"012321", *"011∞∞∞"]


def test_resistances_around_a_hexagon_are_those_of_two_paths_in_parallel():
    badges = scene_of("by-distance", RINGS, model="spd", distance="resistance", layer=1).overlay.badges
    assert [badges[node] for node in range(4)] == [f"{steps * (6 - steps) / 6:.4g}" for steps in range(4)]


def test_the_copies_of_a_pattern_at_a_node_are_lit():
    overlay = scene_of("patterns", RINGS, model="gsn", options={"pattern": 2}).overlay
    assert list(overlay.badges.values()) == [*"000000111111"] and overlay.highlights[0].edges.tolist() == [6, 7, 8]


def test_a_marked_copy_tells_the_rings_apart_in_two_rounds():
    assert "the same colours" in words(scene_of("copies", RINGS, model="subgraph", layer=1))
    assert "different colours" in words(scene_of("copies", RINGS, model="subgraph", layer=2))


@pytest.mark.parametrize("features", [(), None], ids=["constant", "atom features"])
def test_no_long_arrow_of_the_ladder_runs_through_a_box(tmp_path, features):
    (tmp_path / "two.smi").write_text("CCO\nCCN\n")
    graph = explorer.load(tmp_path / "two.smi")
    covers = Hierarchy(run_of(graph, "gin", features=features), "graph").covers()
    diagram = arranged(covers, {name: 65 for arrow in covers for group in arrow for name in group}, 456)
    for weaker, stronger in covers:
        for groups in diagram.levels[diagram.level_of(weaker) + 1 : diagram.level_of(stronger)]:
            assert all(diagram.lefts[group[-1]] + 65 < diagram.centres[weaker] for group in groups)
