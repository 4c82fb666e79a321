import numpy as np
import pytest

from explorer.scene.chart import Chart
from explorer.scene.items import Marks
from explorer.scene.page import Page
from explorer.scene.palette import LIGHT
from tests.reading_scenes import items_of, placed_texts


def test_larger_values_lie_higher_and_further_right_beside_their_ticks():
    page = Page(400, LIGHT)
    Chart(page, (0, 0, 400, 300), [1, 3], [10, 50], "x", "y", whole_x=True).dots([1, 3], [10, 50], LIGHT.accent)
    low, high = items_of(page.scene(), Marks)[0].centres
    ticks = {text: np.array([x, y]) for x, y, text in placed_texts(page.scene())}
    assert high[0] > low[0] and high[1] < low[1]
    assert (ticks["1"][0], ticks["10"][1]) == pytest.approx(tuple(low))
    assert (ticks["3"][0], ticks["50"][1]) == pytest.approx(tuple(high))
