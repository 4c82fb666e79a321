"""The panels use the room that they have, and keep their places."""

from dataclasses import replace

import networkx as nx
import pytest
from PySide6.QtCore import QLineF, QPoint, QRectF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.generators import cycle
from explorer.library import all_examples
from explorer.models import Settings, all_models
from explorer.ui.application import FIRST_EXAMPLE
from explorer.ui.panels import start_page
from explorer.worker.thumbnails import Subject
from explorer.workspace.document import Document, Drawing
from tests.ui.gestures import LEFT, PATIENCE_MS, open_tab, pick, pick_model, press
from tests.ui.looks import faults_in_text, graph_share

LONG_NAMES = [f"{kind}_or_regulatory_research_activity" for kind in ("governmental", "educational", "occupational")]


def tabs_place(window):
    assert faults_in_text(window) == []
    return window.tabs.mapTo(window, QPoint())


def open_graph(window, graph, **state):
    window.session.open(Document((Drawing.of(graph),), Settings(layers=1)), "Open", state=state)


def test_the_tabs_stay_put_from_a_hint_to_a_verdict_with_buttons(window, settle):
    window.session.select(())
    settle()
    before = tabs_place(window)
    for selection in ((0, 3), (0, 1), (0, 4), (2,), ()):
        window.session.select(selection)
        settle()
        assert tabs_place(window) == before, selection


def test_a_banner_moves_no_tab_and_leaves_a_lessons_graph_its_share(window, settle):
    settle()
    before = tabs_place(window)
    window.session.say("A message.")
    assert window.banner.isVisible() and tabs_place(window) == before
    window.panel("lesson").start_lesson("colours")
    settle()
    before = tabs_place(window)
    window.session.say(
        "Read 3 nodes, 2 edges. Merged 1 repeated edge, and left out 2 empty rows.",
        ("Read it differently…", print),
        ("Audit this data", print),
    )
    assert window.banner.isVisible() and tabs_place(window) == before and graph_share(window) >= 0.45


@pytest.mark.parametrize("action", ["browse", "enlarge", "enlarge-canvas", "view-below", "present", "lesson-edit"])
def test_an_error_shows_in_every_layout(window, settle, action):
    window.trigger(action)
    window.session.report(ExplorerError("the file is empty"))
    settle()
    assert window.banner.isVisible() and faults_in_text(window.banner) == []


def test_long_names_and_labels_are_listed_whole(window, settle):
    labels = Column.of_text(["Probabilistic_Methods", "Reinforcement_Learning", "Genetic_Algorithms"])
    graph = Graph.from_edges(zip(LONG_NAMES, [*LONG_NAMES[1:], LONG_NAMES[0]], strict=True))
    open_graph(window, graph, tab="collisions")
    settle()
    assert all(name in window.tabs.page.list.entry(0).title for name in LONG_NAMES)
    assert faults_in_text(window.tabs) == []
    open_graph(window, replace(cycle(3), node_data={"label": labels}), tab="conflicts")
    settle()
    assert all(level in window.tabs.page.list.entry(0).title for level in labels.levels)
    assert faults_in_text(window.tabs) == []


def test_an_audits_empty_tabs_lead_on(window, settle):
    press(window, "Ctrl+4")
    settle()
    QTest.mouseClick(window.tabs.page.empty.buttons[1], LEFT)
    settle()
    assert window.panel("audit").audit is not None and not window.tabs.page.empty.isVisible()
    graph = Graph.from_edges(["ab", "bc"], node_data={"label": Column.of_text("xyx")})
    open_graph(window, graph, tab="leaks")
    settle()
    assert window.tabs.page.empty.sample.text() == "node, split\na, train\nb, valid\nc, test"
    open_tab(window, "Conflicts")
    assert faults_in_text(window) == []
    QTest.mouseClick(window.tabs.page.empty.buttons[0], LEFT)
    settle()
    assert window.session.settings.layers == 0 and window.tabs.page.list.isVisible()


def test_a_form_with_room_has_no_scroll_bar_and_no_blank_end(window, settle):
    window.show_panel("train")
    window.panel("train").form.epochs.setValue(2)
    QTest.mouseClick(window.panel("train").start, LEFT)
    settle()
    assert faults_in_text(window) == []
    form = window.panel("train")
    assert not form.findChild(QScrollArea).verticalScrollBar().isVisible()
    assert form.height() - form.weights.geometry().bottom() < 20


def test_the_start_page_shows_before_it_has_read_the_course(qtbot, window, monkeypatch):
    read = []
    find_lesson = start_page.find_lesson
    monkeypatch.setattr(start_page, "find_lesson", lambda name: read.append(name) or find_lesson(name))
    window.trigger("lesson-list")
    page = window.panel("start")
    assert page.isVisible() and not page.tiles and len(read) <= 1
    first_lesson = lambda: page.tiles.get(Subject("lesson", "colours"))  # noqa: E731
    qtbot.waitUntil(lambda: page.is_built and not first_lesson().visibleRegion().isEmpty(), timeout=PATIENCE_MS)


def test_the_lab_takes_its_keys_from_the_menus(window, settle):
    press(window, "Ctrl+4")
    window.trigger("bags")
    settle()
    assert window.session.workspace == "Explore"
    press(window, "1", "1", "2", "Right", "3", "4", "Backspace")
    assert window.panel("bags").bags == (("yellow", "yellow", "blue"), ("green",))


def test_the_editor_warns_of_a_question_that_the_first_screen_answers(window, settle):
    assert next(iter(all_examples())) == FIRST_EXAMPLE
    window.trigger("lesson-record")
    editor = window.panel("lesson-editor")
    pick(editor.form.kind, "Predict: Do these two collide?")
    settle()
    assert editor.form.given_away.isVisible()
    window.session.select((0, 4))
    QTest.mouseClick(editor.update_step, LEFT)
    settle()
    assert editor.form.answer.text().startswith("Answer") and not editor.form.given_away.isVisible()


def test_with_nothing_selected_the_verdict_counts_the_collisions_and_picks_one(window, settle):
    why = window.panel("why")
    open_graph(window, Graph.from_edges(["ab", "ac", "ad", "de"]))
    settle()
    assert why.headline.text() == "3 of 5 nodes collide after one layer."
    QTest.mouseClick(why.example, LEFT)
    settle()
    assert why.headline.text().startswith("b and e ") and not why.example.isVisible()
    open_graph(window, Graph.from_edges(["ab", "bc"], directed=True))
    window.session.change_settings(layers=2)
    settle()
    assert why.headline.text() == "No nodes collide after two layers." and not why.example.isVisible()


def test_the_pair_that_is_shown_has_the_cause_of_its_group(window, settle):
    # The first two leaves are symmetric, but a second layer tells the third from them.
    open_graph(window, Graph.from_edges(["ab", "ac", "ad", "de"]))
    settle()
    QTest.mouseClick(window.panel("why").example, LEFT)
    open_tab(window, "Collisions")
    settle()
    assert window.panel("why").verdict.explanation.cause == window.panel("collisions").groups[0].cause == "depth"


def test_a_pair_in_a_crowd_is_zoomed_to_and_its_colour_is_in_the_key(window, settle):
    graph = Graph.from_edges([*nx.grid_2d_graph(40, 41).edges, ((20, 20), "left"), ((20, 20), "right")])
    window.session.open(Document((Drawing.of(graph),), Settings().changed(model="wl", layers=9)), "Open")
    settle()
    canvas = window.stage.canvases[0]
    assert canvas.radius < 8
    leaves = graph.names.index("left"), graph.names.index("right")
    window.session.select(leaves)
    window.stage.zoom_to(leaves)
    settle()
    first, second = map(canvas.point_of, leaves)
    assert canvas.radius >= 8 and QLineF(first, second).length() > 2 * canvas.radius
    assert QRectF(*canvas.free_area).contains(first) and QRectF(*canvas.free_area).contains(second)
    assert "the class of left" in canvas.key.labels


@pytest.mark.parametrize("keys", [(), ("F8",), ("F8", "Ctrl+3"), ("Ctrl+3",), ("Ctrl+M",)])
def test_a_long_verdict_and_its_form_show_whole(window, settle, keys):
    star = Graph.from_edges([(LONG_NAMES[0], name) for name in (*LONG_NAMES[1:], "virus")])
    open_graph(window, star, layer=0, selection=[0])
    press(window, *keys)
    settle()
    assert faults_in_text(window) == []
    bars = [area.verticalScrollBar() for area in window.view_column.findChildren(QScrollArea)]
    assert not any(bar.isVisible() for bar in bars)


def test_the_tabs_do_not_wrap_in_one_view_and_not_in_the_next(window, settle):
    pick_model(window, "ID-GNN-Fast")
    heights = set()
    for tab in window.tabs.names:
        window.session.show_tab(tab)
        assert faults_in_text(window.tabs.bar) == []
        heights.add(window.tabs.bar.height())
    assert len(heights) == 1


def test_every_models_tabs_fit_on_one_line(window):
    for name in all_models():
        window.session.change_settings(model=name)
        assert faults_in_text(window.tabs.bar) == []
        assert len({tab.y() for tab in window.tabs.bar.buttons.values()}) == 1, name


def test_a_verdict_of_three_lines_moves_no_tab(window, settle):
    before = tabs_place(window)
    window.documents.open_example(all_examples()["path-links"])
    settle()
    assert tabs_place(window) == before
