from dataclasses import replace

from PySide6.QtTest import QTest

from explorer.graph import Column
from explorer.models import Settings
from explorer.workspace.document import Document, Drawing
from tests.sample_graphs import drawn
from tests.ui.gestures import LEFT


def show_pair(window, settle, graph, settings, pair):
    window.session.edit(Document((Drawing.of(graph),), settings), "Open")
    window.session.select([graph.index(name) for name in pair])
    window.session.set_layer(1)
    settle()
    return window.panel("why")


def test_a_bound_is_named_and_its_remedy_ends_it(window, settle):
    graph = drawn("p-a p-b q-a q-b q-c", "pqabc", x=[0.5, 0.5, 1.25, 9.5, 4.75])
    why = show_pair(window, settle, graph, Settings(model="max", layers=1), "pq")
    assert "upper bound" in why.more.text() and "4.75 lies between 1.25 and 9.5" in why.reason.text()
    QTest.mouseClick(why.fix, LEFT)
    settle()
    assert why.headline.text() == "p and q differ after one layer." and "upper bound" not in why.more.text()


def test_a_second_edge_feature_joins_the_first(window, settle):
    edge_data = {"bond": Column.of_text("ss"), "stereo": Column.of_text("EZ")}
    graph = replace(drawn("a-b b-c"), edge_data=edge_data)
    why = show_pair(window, settle, graph, Settings(edge_feature="bond"), "ac")
    assert why.verdict.explanation.cause == "ignored"
    QTest.mouseClick(why.fix, LEFT)
    settle()
    assert window.session.settings.edge_feature == ("bond", "stereo") and not why.verdict.explanation.collide
