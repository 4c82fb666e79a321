"""The views of what SPD-WL, GSN and the subgraph tests hear."""

from explorer.graph.parts import side_by_side
from explorer.library.separating_pairs import separating_pair
from tests.reading_scenes import scene_of, words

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
