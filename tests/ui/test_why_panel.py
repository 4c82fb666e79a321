from dataclasses import replace

from PySide6.QtTest import QTest

from explorer.graph import Column
from explorer.models import Settings
from explorer.workspace.document import Document, Drawing
from tests.sample_graphs import drawn
from tests.ui.gestures import LEFT, PATIENCE_MS, open_tab


def show_pair(window, settle, graph, settings, pair):
    window.session.edit(Document((Drawing.of(graph),), settings), "Open")
    window.session.select([graph.index(name) for name in pair])
    window.session.set_layer(1)
    settle()
    return window.panel("why")


def test_a_bound_is_named_and_its_remedy_ends_it(window, settle):
    graph = drawn("p-a p-b q-a q-b q-c", "pqabc", x=[0.5, 0.5, 1.25, 9.5, 4.75])
    why = show_pair(window, settle, graph, Settings(model="max", layers=1), "pq")
    assert "Upper bound" in why.more.text() and "4.75 lies between 1.25 and 9.5" in why.reason.text()
    QTest.mouseClick(why.fix, LEFT)
    settle()
    assert why.headline.text() == "p and q differ after one layer." and "Upper bound" not in why.more.text()


def test_a_second_edge_feature_joins_the_first(window, settle):
    edge_data = {"bond": Column.of_text("ss"), "stereo": Column.of_text("EZ")}
    graph = replace(drawn("a-b b-c"), edge_data=edge_data)
    why = show_pair(window, settle, graph, Settings(edge_feature="bond"), "ac")
    assert why.verdict.explanation.cause == "ignored"
    QTest.mouseClick(why.fix, LEFT)
    settle()
    assert window.session.settings.edge_feature == ("bond", "stereo") and not why.verdict.explanation.collide


def ringed(window):
    overlay = window.session.overlay
    highlights = overlay.highlights if overlay else ()
    return [window.session.document.name(node) for highlight in highlights for node in highlight.nodes]


def test_the_neighbour_is_lit_and_playing_the_layer_leaves_the_model_alone(window, settle, qtbot):
    open_tab(window, "Collisions")
    settle()
    why, settings = window.panel("why"), window.session.settings
    assert why.fix.text() == "Play layer 2" and ringed(window) == ["3"]
    assert not why.notes.isVisible()
    QTest.mouseClick(why.more, LEFT)
    assert why.notes.text() == "Cause: told apart at another layer."
    QTest.mouseClick(why.fix, LEFT)
    qtbot.waitUntil(lambda: window.session.layer == 2, timeout=PATIENCE_MS)
    assert window.session.settings == settings
    window.session.select(())
    settle()
    assert ringed(window) == []


def test_two_links_get_a_cause_and_a_remedy(window, settle):
    window.session.show_tab("ladder")
    why = show_pair(window, settle, drawn("a-b b-c c-d d-e e-f"), Settings(), "acd")
    assert why.verdict.explanation.cause == "beyond-wl"
    QTest.mouseClick(why.fix, LEFT)
    settle()
    assert why.headline.text().startswith("The links a–c and a–d differ")


def test_a_total_by_cause_filters_the_list_and_lights_its_nodes(window, settle):
    graph = drawn("a-b b-c c-d d-e")
    show_pair(window, settle, graph, Settings(), "")
    open_tab(window, "Collisions")
    settle()
    panel = window.panel("collisions")
    assert {cause: total.text() for cause, total in panel.totals.items()} == {
        "depth": "told apart at another layer: 1 group, 3 nodes",
        "symmetric": "symmetric: 1 group, 2 nodes",
    }
    QTest.mouseClick(panel.totals["symmetric"], LEFT)
    assert [group.names for group in panel.groups] == ["a and e"]
    assert window.session.overlay.lit.tolist() == [graph.index("a"), graph.index("e")]
    QTest.mouseClick(panel.totals["symmetric"], LEFT)
    assert len(panel.groups) == 2 and window.session.overlay is None
