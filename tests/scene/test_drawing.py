import numpy as np
import pytest

from explorer.errors import ExplorerError
from explorer.graph import Graph, generators
from explorer.scene.drawing import Look, edge_items, node_items
from explorer.scene.items import Highlight, Overlay, Texts
from explorer.scene.palette import LIGHT, ClassStyles, channels
from explorer.scene.size import Size


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
@pytest.mark.parametrize("turn", range(0, 360, 45))
def test_a_badge_keeps_off_its_node_s_edges(degree, turn):
    angles = np.radians(turn + 360 / degree * np.arange(degree))
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    look = Look(LIGHT, np.zeros(degree + 1, dtype=int))
    items = node_items(generators.star(degree), np.vstack([[0, 0], 100 * ways]), 15, look)
    badge = next(item for item in items if isinstance(item, Texts) and item.strings[0] == "c0").points[0]
    nearest = ways * np.maximum(ways @ badge, 0)[:, None]
    assert np.linalg.norm(badge - nearest, axis=1).min() > 9


def test_links_along_a_path_stand_clear_of_it_and_of_each_other():
    links = Highlight(LIGHT.accent, links=np.array([[0, 2], [3, 0]]))
    look = Look(LIGHT, np.zeros(4, dtype=int), overlay=Overlay(highlights=(links,)))
    *_, drawn = edge_items(generators.path(4), np.array([[80.0 * x, 0] for x in range(4)]), 15, look)
    one, other = sorted(drawn.points[:, 3])
    assert one < -25 and other > 25


def test_a_crowded_name_moves_aside_for_the_hub_s():
    graph = Graph.from_edges([("a long leaf", "the busy hub"), ("a far leaf", "the busy hub")])
    points = np.array([[0.0, 0], [10, 2], [300, 0]])
    names = node_items(graph, points, 4, Look(LIGHT, np.zeros(3, dtype=int)))[-1]
    heights = dict(zip(names.strings, names.points[:, 1], strict=True))
    assert sorted(heights) == sorted(graph.names)
    assert heights["the busy hub"] > 2 and heights["a long leaf"] < 0


def test_grey_styles_tell_28_classes_apart_without_hue():
    styles, classes = ClassStyles(grey=True), np.arange(28)
    assert len(set(zip(styles.fills(classes).tolist(), styles.shapes(classes).tolist(), strict=True))) == 28
    assert not np.ptp(channels(styles.fills(classes)), axis=1).any()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("400", (400, None, False)),
        ("400X300px", (400, 300, False)),
        ("2.54cm", (72, None, True)),
        ("2 × 1 in", (144, 72, True)),
        ("1inx36pt", (72, 36, True)),
        ("Column", (240.945, None, True)),
    ],
)
def test_sizes_as_people_write_them(text, expected):
    size = Size.parse(text)
    assert (size.width, size.height, size.physical) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("text", ["", "wide", "0", "-5cm", "8,5cm", "400x0", "5cmx300px", "99999999", "1e9", "nan"])
def test_other_sizes_are_refused(text):
    with pytest.raises(ExplorerError):
        Size.parse(text)
