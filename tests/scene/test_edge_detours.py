import numpy as np

from explorer.scene.drawing import edge_curves, points_along
from tests.reading_scenes import graph_of


def test_an_edge_goes_round_a_node_in_its_way_and_the_others_stay_straight():
    points, radius = np.array([[0.0, 0], [100, 0], [200, 0]]), 15
    curves = points_along(edge_curves(graph_of("a-b b-c a-c"), points, radius, np.arange(3)), 21)
    assert not curves[:2, :, 1].any()
    assert np.linalg.norm(curves[2] - points[1], axis=1).min() > 1.5 * radius
