"""What a view colours must agree with the canvas."""

import numpy as np
import pytest

from explorer.scene.colouring import quiet_colour
from explorer.scene.items import Marks
from explorer.scene.transforms import flattened
from explorer.views import find_view
from tests.reading_scenes import context_for
from tests.sample_graphs import drawn

#: A path with one branch has no symmetry, so that at layer 9 no two of its 16 nodes collide.
BRANCHED = drawn(" ".join(f"{node}-{node + 1}" for node in range(14)) + " 2-15")


@pytest.mark.parametrize("view", ["step", "histogram"])
def test_a_class_that_is_grey_on_the_canvas_has_a_grey_chip(view):
    context = context_for(BRANCHED, (), 9, (900, 700), {}, model="wl", layers=9)
    grey = quiet_colour(context.theme)
    assert (context.node_fills() == grey).all()
    marks = [item for item in flattened(find_view(view).scene(context).items) if isinstance(item, Marks)]
    assert sum(bool(np.all(mark.fill == grey)) for mark in marks) >= 6
