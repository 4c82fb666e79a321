from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.graph import Column, Graph
from explorer.scene.palette import relation_style
from explorer.workspace.document import Document, Drawing
from tests.ui.gestures import between, click, press, spot


@pytest.fixture
def canvas(window, settle):
    """A clique of 20 that know each other, and node 20, which admires only node 0."""
    sources, targets = np.array([*combinations(range(20), 2), (20, 0)]).T
    relations = Column.of_text(["knows"] * 190 + ["admires"])
    graph = Graph(tuple(map(str, range(21))), sources, targets, relations=relations)
    window.session.open(Document((Drawing.of(graph),)).with_settings(model="wl", layers=3), "Open")
    settle()
    return window.stage.canvases[0]


def test_the_relations_of_a_selected_node_are_named(canvas, settle):
    assert {"knows", "admires"} <= set(canvas.key.labels)
    click(canvas, "20")
    settle()
    assert "admires" in canvas.key.labels and "knows" not in canvas.key.labels
    QTest.mouseMove(canvas, spot(canvas, "0"))
    assert "admires – 20" in canvas.toolTip()
    middle = between(canvas, "20", "0")
    QApplication.sendEvent(canvas, QHelpEvent(QEvent.Type.ToolTip, spot(canvas, middle), canvas.pos()))
    assert "admires" in canvas.toolTip() and "20 – 0" in canvas.toolTip()


def test_the_focus_takes_the_largest_radius_that_leaves_something_out(window, canvas, settle):
    click(canvas, "20")
    press(window, "H")
    settle()
    assert canvas.shown_nodes().tolist() == [0, 20]
    assert "2 of 21 nodes, within 1 hop (2 reach all)" in canvas.title


def test_the_relations_of_a_knowledge_graph_each_have_their_own_style():
    assert len({relation_style(relation) for relation in range(60)}) == 60
