"""Panels use a large window's room for something of use, and give way in a small one."""

import re
from dataclasses import replace

import networkx as nx
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QProgressDialog

from explorer.analysis.audit.held_out import HeldOut
from explorer.analysis.causes import CAUSES
from explorer.graph import Column, Graph
from explorer.graph.generators import cycle
from explorer.lessons import all_lessons, find_lesson
from explorer.lessons.questions import hint_for
from explorer.models import Settings
from explorer.scene.items import Marks
from explorer.ui.panels import collisions
from explorer.ui.panels.lesson import _aids, player
from explorer.ui.panels.lesson_editor import editor
from explorer.workspace.document import Document, Drawing
from tests.reading_scenes import words
from tests.ui.gestures import LEFT, PLAIN, open_tab, pick
from tests.ui.looks import faults_in_text


def open_graph(window, graph, **state):
    window.session.open(Document((Drawing.of(graph),), Settings(layers=2)), "Open", state=state)


def resize(qtbot, window, width, height):
    window.resize(width, height)
    qtbot.waitUntil(lambda: window.body.width() == width)
    assert faults_in_text(window) == []


def test_every_cause_has_a_meaning_and_a_remedy():
    assert collisions._GUIDE.keys() == CAUSES.keys()


def test_a_short_list_of_collisions_explains_its_cause_and_draws_the_layers(window, settle):
    tree = nx.Graph(["ab", "bc", "cd", "de", "ef"])
    open_graph(window, Graph.from_edges(list(tree.edges)), tab="collisions", layer=1)
    settle()
    panel = window.panel("collisions")
    assert faults_in_text(window) == []
    assert panel.cause_title.text() == "Cause: told apart at another layer"
    degrees = dict(tree.degree)
    boxes = [spot for spot in panel.picture.scene.hotspots if spot.action and spot.action.layer == 1]
    expected = {tuple(n for n, name in enumerate(tree) if degrees[name] == own) for own in degrees.values()}
    assert {tuple(sorted(box.nodes)) for box in boxes} == expected

    [ends] = [spot for spot in panel.picture.scene.hotspots if spot.nodes == (0, 5) and spot.action.layer == 2]
    QTest.mouseClick(panel.picture.viewport(), LEFT, PLAIN, panel.picture.place_of(ends).center().toPoint())
    settle()
    assert (window.session.layer, tuple(window.session.selection)) == (2, (0, 5))
    assert panel.cause_title.text() == "Cause: symmetric"


def test_a_large_group_is_drawn_in_part_and_a_long_list_has_the_whole_tab(window, settle):
    open_graph(window, cycle(60), tab="collisions")
    settle()
    panel = window.panel("collisions")
    assert "of a group of 60" in words(panel.picture.scene)
    stars = [(f"hub {size}", f"leaf {size} {leaf}") for size in range(2, 16) for leaf in range(size)]
    open_graph(window, Graph.from_edges(stars), tab="collisions")
    settle()
    assert len(panel.groups) == 14 and not panel.guide.isVisible() and window.tabs.current_scene is None


def test_findings_plot_the_limits_or_else_each_seeds_score(window, settle):
    graph = Graph.from_edges(["ab", "bc"], node_data={"label": Column.of_text("xyx")})
    open_graph(window, graph, tab="findings")
    settle()
    assert re.search(r"One answer for all\s+66\.67%", words(window.tabs.current_scene))
    source = window.panel("audit")
    scores = {"baseline": (0.5, 0.5, 0.5), "structure": (0.6, 0.7, 0.9)}
    source.audit = replace(source.audit, held_out=HeldOut("accuracy", scores, "three seeds."))
    source.changed.emit()
    tab = window.tabs.page
    assert faults_in_text(window) == []
    assert tab.plot.geometry().bottom() <= tab.notes.y()
    baseline, structure = (item.centres[:, 0] for item in tab.plot.scene.items if isinstance(item, Marks))
    shares = (structure - baseline) / (structure[-1] - baseline)
    assert shares.round(3).tolist() == [0.25, 0.5, 1]


def test_in_a_low_window_the_model_and_its_input_take_turns_above_a_usable_view(qtbot, window, settle):
    data = {name: Column.of_text("xyx") for name in ("element", "charge", "ring")}
    graph = Graph.from_edges(["ab", "bc"], directed=True, node_data=data, edge_data={"bond": Column.of_text("sd")})
    open_graph(window, graph, selection=[0, 2])
    window.session.show_settings()
    open_tab(window, "Trees")
    settle()
    form = window.panel("model")
    assert faults_in_text(window) == []
    assert window.tabs.height() >= 280 and not form.editors["feature ring"].isVisible()
    QTest.mouseClick(form.input_tab, LEFT)
    pick(form.editors["feature ring"], "categories")
    assert form.editors["feature ring"].isVisible() and not form.editors["width"].isVisible()
    assert "ring" in window.session.settings.features
    resize(qtbot, window, 1920, 1080)
    assert form.editors["width"].isVisible() and not form.input_tab.isVisible()


def test_a_lesson_lists_its_steps_where_there_is_room_and_its_type_grows(qtbot, window, settle):
    card = player(window)
    card.play(find_lesson("colours"), 2)
    settle()
    card.checker.choose("Layer 3")
    settle()
    assert [entry.text() for entry in card.outline.entries if "✓" in entry.text()] == ["3. Looking further ✓"]
    QTest.mouseClick(card.outline.entries[3], LEFT)
    settle()
    assert card.index == 3 and [entry.isChecked() for entry in card.outline.entries].count(True) == 1
    card.text.set_text("Many words. " * 60)
    qtbot.waitUntil(card.outline.isHidden)
    resize(qtbot, window, 1920, 1080)
    assert card.text.font().pixelSize() >= 18


def test_the_editors_text_takes_the_spare_height(qtbot, window, settle):
    window.trigger("lesson-record")
    settle()
    assert faults_in_text(window) == []
    text = editor(window).form.text
    before = text.height()
    resize(qtbot, window, 1920, 1080)
    assert text.height() > before + 250


def test_the_box_that_shows_while_saving_has_a_title_and_room_for_it(window, monkeypatch, tmp_path):
    monkeypatch.setattr("explorer.ui.documents._SAVED_INLINE", 0)
    assert window.documents.save_to(tmp_path / "five.gnnx")
    box = window.findChild(QProgressDialog)
    assert box.windowTitle() == "Save project" and box.width() >= 300


def test_no_open_question_points_at_what_it_hides():
    pointers = {
        "view": r"\b[Tt]he (\w+ )?view\b",
        "settings": r"Model settings|top bar",
        "drawing": r"\btool\b",
        "never": r"\b(timeline|verdict|see layer|tab)\b",
    }
    faults = []
    for lesson in (*all_lessons().values(), find_lesson("practice-1")):
        for step in (step for step in lesson.steps if step.question):
            asked = step.prediction.question if step.prediction else step.task.instruction
            goals = step.task.goals if step.task else ()
            text = " ".join(
                [step.text, asked, hint_for(step.prediction or step.task), *(goal.otherwise for goal in goals)]
            )
            sentences = [each for each in " ".join(text.split()).split(". ") if not each.startswith("Once you have")]
            hidden = [pattern for aid, pattern in pointers.items() if aid not in _aids(step)]
            faults += [each for each in sentences if re.search("|".join(hidden), each)]
    assert faults == []
