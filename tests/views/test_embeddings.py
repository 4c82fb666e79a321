from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from explorer.analysis.projection import principal_plane
from explorer.graph import Column, generators
from explorer.scene.items import Marks
from explorer.views import find_view
from explorer.views.embeddings import MAX_POINTS
from tests.reading_scenes import FIVE, action_of, context_for, items_of, line_with, scene_of, words


def test_the_projection_matches_scikit_learn():
    rows = np.random.default_rng(0).normal(size=(30, 6)) * np.arange(1, 7)
    points, shares = principal_plane(rows)
    oracle = PCA(2).fit(rows)
    assert np.abs(points) == pytest.approx(np.abs(oracle.transform(rows)))
    assert shares == pytest.approx(oracle.explained_variance_ratio_)


def test_float_noise_is_no_axis():
    assert not principal_plane(np.outer([0.1, 0.7, 1.3], [1, 1 / 3, 7])).points[:, 1].any()


def test_coinciding_nodes_are_one_point_with_a_count():
    scene = scene_of("embeddings", FIVE, layers=1)
    assert len(items_of(scene, Marks)[0].centres) == 3
    assert "5 nodes 3 distinct vectors" in words(scene) and "×3" in words(scene)
    assert (0, 1, 3) in [spot.nodes for spot in scene.hotspots]


def test_the_nearest_neighbours_are_those_of_brute_force():
    context = context_for(generators.random_graph(30, 70, 0), layers=3)
    rows = context.run.embedding(3).astype(float)
    distances = np.linalg.norm(rows - rows[4], axis=1)
    scene = find_view("embeddings").scene(replace(context, selection=(4,)))
    listed = [spot.action.select[1] for spot in scene.hotspots if spot.hint.startswith("Compare")]
    assert listed == np.argsort(distances)[1 : len(listed) + 1].tolist() and len(listed) >= 5
    assert f"{distances[listed[0]]:.3g}" in words(scene)


def test_a_narrow_heat_map_prints_its_numbers():
    scene = scene_of("embeddings", FIVE, layers=1, init="textbook")
    assert {"3.5", "2.5", "4.5"} <= set(words(scene).split())


@pytest.mark.parametrize("count", [25, 70], ids=["numbers", "heat map"])
def test_the_vectors_page_through_every_row(count):
    context, seen = context_for(generators.random_graph(count, 3 * count, 0)), []
    while not seen or context.options != {"page": 1}:
        scene = find_view("embeddings").scene(context)
        seen += [node for spot in scene.hotspots if ": (" in spot.hint for node in spot.nodes]
        context = replace(context, options=action_of(scene, "The next page").options)
    assert sorted(seen) == list(range(count)) and context.options == {"page": 1}


def test_a_sample_says_so_even_without_a_legend():
    context = replace(context_for(generators.random_graph(5000, 20000, 0), width=16), figure=True, legend=False)
    scene = find_view("embeddings").scene(context)
    assert len(items_of(scene, Marks)[0].centres) == MAX_POINTS
    assert f"A sample of 4,000 of the {context.run.actual_count(3):,} points" in words(scene)


def test_an_attribute_can_colour_the_points_and_the_canvas():
    graph = replace(FIVE, node_data={"club": Column.of_text("xxyyx")})
    scene = scene_of("embeddings", graph, options=action_of(scene_of("embeddings", graph), "Colour by").options)
    assert line_with(scene, "x") == ["x", "y"]
    assert (scene.overlay.fills == scene.overlay.fills[0]).tolist() == [True, True, False, False, True]


def test_a_test_without_weights_offers_a_model_with_them():
    assert action_of(scene_of("embeddings", FIVE, model="wl"), "A model").settings == {"model": "gin"}


def test_zooming_doubles_the_distances_about_the_selected_node():
    def places(options):
        scene = scene_of("embeddings", generators.random_graph(200, 500, 0), ["7"], size=(460, 480), options=options)
        points = [spot for spot in scene.hotspots if spot.nodes and spot.rect[2:] == (10, 10)]
        return scene, {spot.nodes: np.array(spot.rect[:2]) for spot in points}

    scene, whole = places({})
    scene, part = places(action_of(scene, "Zoom in").options)
    assert 1 < len(part) < len(whole) and "magnified 2 times" in words(scene)
    for nodes, place in part.items():
        assert place - part[7,] == pytest.approx(2 * (whole[nodes] - whole[7,]))
