import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QPushButton

from explorer.formats import ReadOptions
from explorer.library import all_examples
from explorer.ui import preferences
from explorer.ui.application import new_window
from explorer.ui.layout_state import LayoutState
from explorer.ui.model_menu import presets
from explorer.ui.session import WORKSPACES
from explorer.ui.table_preview import TablePreviewDialog
from tests.ui.gestures import LEFT, PATIENCE_MS, PLAIN, press
from tests.ui.looks import faults_in_text, graph_share


def place_of(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def test_the_check_notices_text_that_is_cut_off_clipped_or_tiny(window, settle):
    settle()
    narrow = QPushButton("Much too long", window)
    outside = QLabel("Outside", window)
    tiny = QLabel("Tiny", window)
    narrow.resize(30, 30)
    outside.move(window.width() - 10, 100)
    tiny.setStyleSheet("font-size: 9px")
    for widget in (narrow, outside, tiny):
        widget.show()
    assert faults_in_text(window) == ["cut off: Much too long", "clipped: Outside", "tiny: Tiny"]


@pytest.mark.parametrize("workspace", WORKSPACES)
def test_the_graph_keeps_its_share_and_no_text_is_cut_in_a_workspace(window, settle, workspace):
    window.documents.open_example(all_examples()["karate"])
    settle()
    press(window, f"Ctrl+{WORKSPACES.index(workspace) + 1}")
    for keys in ((), ("Ctrl+M",), ("F8",), ("Ctrl+M",)):
        press(window, *keys)
        for tab in window.tabs.names:
            QTest.mouseClick(window.tabs.bar.buttons[tab], LEFT)
            settle()
            assert graph_share(window) >= 0.45
            assert faults_in_text(window) == [], (keys, tab)


def test_no_text_is_cut_in_any_models_settings_or_line(window, settle):
    window.show_panel("model")
    for title in presets():
        QTest.mouseClick(window.model_bar.model, LEFT)
        menu = window.model_bar.model.models
        menu.entries[title].setFocus()
        settle()
        assert menu.title.text() == title and menu.equation.lines and menu.equation.type_size >= 11
        assert faults_in_text(menu) == []
        QTest.mouseClick(menu.entries[title], LEFT)
        settle()
        assert faults_in_text(window) == [], title


def test_no_text_is_cut_in_a_tables_preview_or_on_the_start_page(qtbot, window, settle, tmp_path):
    (tmp_path / "roads.csv").write_text("from,kind,to\na,road,b\nb,rail,c\n")
    dialog = TablePreviewDialog(window, window.session, tmp_path / "roads.csv", ReadOptions())
    dialog.show()
    settle()
    assert faults_in_text(dialog) == []
    dialog.close()
    window.trigger("browse")
    qtbot.waitUntil(lambda: window.panel("start").is_built, timeout=PATIENCE_MS)
    assert faults_in_text(window) == []


@pytest.mark.parametrize("example", ["five-nodes", "hexagon", "miserables"])
def test_nothing_that_floats_covers_a_node_or_another_floating_part(window, settle, example):
    window.documents.open_example(all_examples()[example])
    settle()
    frame = window.stage_frame
    covers = [place_of(part) for part in (frame.tools, frame.colour_menu, frame.timeline, frame.caption)]
    assert not any(one.intersects(other) for number, one in enumerate(covers) for other in covers[:number])
    for canvas in window.stage.canvases:
        for node in range(canvas.graph.node_count):
            centre = canvas.mapTo(window, canvas.point_of(node).toPoint())
            assert not any(cover.contains(centre) for cover in covers)


def test_presenting_gives_the_layout_back_as_it_was(window, settle):
    card = window.panel("lesson")
    card.start_lesson("mean-and-max")
    settle()
    QTest.mouseClick(card.choices[-1], LEFT)
    settle()
    parts = window.stage, window.tabs, window.panel("why"), card, card.back, card.next
    before = [place_of(part) for part in parts]
    for keys in (("F11", "F11"), ("Ctrl+Shift+Return", "Esc")):
        for key in keys:
            press(window, key)
            settle()
            assert all(part.isVisible() for part in parts)
        assert [place_of(part) for part in parts] == before


def test_leaving_the_full_screen_by_the_systems_means_ends_the_presentation(window):
    press(window, "F11")
    window.showNormal()
    assert not window.session.layout.presenting and window.session.zoom == 1


def test_the_key_of_an_open_workspace_brings_its_form_forward(window):
    press(window, "Ctrl+3", "Ctrl+M")
    assert window.panel("model").isVisible() and not window.panel("train").isVisible()
    press(window, "Ctrl+3")
    assert window.panel("train").isVisible() and not window.panel("model").isVisible()


def test_the_views_place_and_share_are_kept_for_the_next_start(window, jobs):
    press(window, "F8")
    assert place_of(window.tabs).top() >= place_of(window.stage).bottom()
    handle = window.body.splitter.handle(1)
    QTest.mousePress(handle, LEFT, PLAIN, QPoint(100, 1))
    QTest.mouseMove(handle, QPoint(100, 60))
    QTest.mouseRelease(handle, LEFT, PLAIN, QPoint(100, 1))
    assert window.session.layout.below_share < LayoutState().below_share
    window.close()
    again = new_window(jobs, "light")
    assert again.session.layout == window.session.layout
    again.close()
    again.deleteLater()


def test_a_damaged_or_older_saved_layout_is_passed_over(home):
    preferences.remember(layout={"columns": "AAAA", "view_below": "yes", "beside_share": 7.0})
    layout = LayoutState().with_preferences(preferences.recall("layout", {}))
    assert not layout.view_below and 0 < layout.view_share < 1
