from dataclasses import replace

import pytest

from explorer.export.figures import Figure, compose
from explorer.scene.size import Size
from explorer.views import all_views
from tests.reading_scenes import text_boxes, words
from tests.views.test_layout import context_of

#: The width of a 16:9 slide.
POINTS = 960


def slide(view, **changes):
    context = replace(context_of(view, "five"), layer=2, selection=(0, 3))
    figure = Figure(views=(view,), size=Size.parse("slide"), options={"ladder": {"seconds": 60.0}})
    return compose(replace(figure, **changes), context)


@pytest.mark.parametrize("view", all_views())
def test_a_slide_has_type_that_a_hall_can_read(view):
    [scene] = slide(view).scenes
    assert scene.width / scene.height == pytest.approx(16 / 9)
    assert min(size for _, size, _ in text_boxes(scene)) * POINTS / scene.width >= 13


def test_a_view_that_needs_the_graph_has_it_at_its_side():
    [scene] = slide("spectrum").scenes
    nodes = [spot for spot in scene.hotspots if spot.hint in set("12345")]
    assert len(nodes) == 5 and all(spot.rect[0] > 0.6 * scene.width for spot in nodes)
    assert "eigenvalue" in words(scene)


def test_type_that_had_to_shrink_gets_a_note():
    assert not slide("trees").notes
    assert "To fit the slide" in slide("trees", views=("step", "trees", "embeddings")).notes[0]
