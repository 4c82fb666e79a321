"""What moves inside the views while a layer plays."""

from dataclasses import replace

import numpy as np
import pytest

from explorer.graph import Column, generators
from explorer.scene.items import Marks, Scene
from explorer.scene.keyframes import Animated, KeyFrame, at_phase
from explorer.scene.svg import to_svg
from explorer.views import find_view
from tests.reading_scenes import FIVE, context_for, graph_of, items_of

ROOM = (460, 480)


def visible_marks(scene):
    """Each as x, y and fill, in order of place."""
    return sorted(
        (round(x, 3), round(y, 3), fill)
        for marks in items_of(scene, Marks)
        for (x, y), fill in zip(marks.centres.tolist(), np.broadcast_to(marks.fill, len(marks.centres)), strict=True)
        if fill >> 24
    )


def shown(view, context, layer, phase=1.0):
    return find_view(view).scene(replace(context, layer=layer, phase=phase))


def test_half_way_between_two_key_frames_lies_their_mean():
    start, end = Marks(np.array([[0.0, 0]]), 2, 0x00000000), Marks(np.array([[10.0, 4]]), 6, 0xFE2040FE)
    scene = Scene(20, 20, [Animated(0, 0, [end], layer=2, key_frames=[KeyFrame(0, [start]), KeyFrame(1, [end])])], 0)
    [middle] = items_of(at_phase(scene, 2, 0.5), Marks)
    assert (middle.centres.tolist(), middle.radius, middle.fill) == ([[5, 2]], 4, 0x7F10207F)
    # While the scene of another layer is being built, this one rests.
    assert items_of(at_phase(scene, 3, 0.5), Marks)[0].radius == 6
    assert items_of(at_phase(scene, 1, 0.5), Marks)[0].radius == 2


@pytest.mark.parametrize("layer", [1, 2, 3])
def test_a_tree_starts_as_the_layer_before_left_it(layer):
    context = context_for(FIVE, "4", size=ROOM)
    before = shown("trees", context, layer - 1)
    # Below a bare root stands a card with a sketch, which is no part of the tree.
    bottom = max(spot.rect[1] + spot.rect[3] for spot in before.hotspots if spot.nodes)
    tree_before = [mark for mark in visible_marks(before) if mark[1] < bottom]
    assert visible_marks(shown("trees", context, layer, 0)) == tree_before


def test_the_new_level_unfolds_and_then_the_colours_rise_to_the_root():
    context = context_for(FIVE, "4", size=ROOM)
    frames = [visible_marks(shown("trees", context, 2, phase)) for phase in (0, 0.5, 0.999, 1)]
    assert [len(marks) for marks in frames] == [3, 7, 7, 7]
    roots = [min(marks, key=lambda mark: mark[1])[2] for marks in frames]
    before, after = (context.styles.fills(context.classes(layer)[3]) for layer in (1, 2))
    assert roots == [before, before, after, after] and before != after


def test_embeddings_glide_from_the_layer_before_and_merge():
    # Under a mean that includes the node itself, the two ends of an edge become one vector.
    graph = graph_of("a-b c-d", node_data={"x": Column.of_text("pqrr")}, default_features=("x",))
    context = context_for(graph, model="gcn", layers=1, size=ROOM)

    def places(layer, phase=1.0):
        return {
            tuple(point) for point in items_of(shown("embeddings", context, layer, phase), Marks)[0].centres.round(3)
        }

    assert [len(places(1, phase)) for phase in (0, 0.5, 0.85, 1)] == [3, 3, 2, 2]
    assert places(1, 0.85) == places(1)
    assert [x for x, _ in sorted(places(1, 0))] == pytest.approx([x for x, _ in sorted(places(0))], abs=3)


@pytest.mark.parametrize("view", ["trees", "embeddings", "ego"])
def test_every_frame_can_be_written_and_the_last_is_the_still(view):
    context = context_for(FIVE, "14", size=ROOM)
    scene = find_view(view).scene(context)
    frames = [to_svg(at_phase(scene, 3, phase)) for phase in np.linspace(0, 1, 7)]
    assert len(set(frames)) >= 4 and frames[-1] == to_svg(scene) and "nan" not in "".join(frames)


def test_the_axes_keep_their_direction_from_layer_to_layer():
    context = context_for(generators.random_graph(30, 40, 0), layers=5, size=ROOM)
    for layer in range(2, 6):
        start, end = (items_of(shown("embeddings", context, layer, phase), Marks)[0].centres for phase in (0, 0.85))
        assert all(np.corrcoef(start[:, axis], end[:, axis])[0, 1] > -0.05 for axis in (0, 1))
