import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from explorer.graph import Column
from explorer.library import all_examples
from explorer.scene.palette import DARK
from explorer.ui.model_menu import presets
from explorer.ui.parts import all_actions
from explorer.ui.session import WORKSPACES
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import load_project
from tests.sample_graphs import drawn
from tests.ui.gestures import (
    LEFT,
    PATIENCE_MS,
    PLAIN,
    activate,
    click,
    click_tile,
    open_tab,
    pick,
    pick_model,
    press,
    spot,
)


def test_the_first_launch_explains_a_collision_and_its_remedy_works(window, settle, qtbot):
    settle()
    why = window.panel("why")
    assert why.headline.text() == "1 and 4 look alike after one layer."
    assert window.timeline.track.overview.counts == [1, 3, 4, 4]
    assert window.timeline.track.overview.stability == "stable at 2"
    assert window.status.device.text()
    QTest.mouseClick(why.fix, LEFT)
    qtbot.waitUntil(lambda: window.session.layer == 2, timeout=PATIENCE_MS)
    settle()
    assert why.headline.text() == "1 and 4 differ after two layers."


def test_the_remedy_for_the_mean_is_one_click_and_can_be_undone(window, settle):
    click_tile(window, "Where the mean fails")
    settle()
    why = window.panel("why")
    assert why.verdict.explanation.cause == "aggregator"
    QTest.mouseClick(why.fix, LEFT)
    settle()
    assert (window.session.settings.model, why.verdict.explanation.collide) == ("gin", False)
    press(window, "Ctrl+Z")
    assert window.session.settings.model == "mean"


def test_a_group_of_the_list_selects_a_pair_that_shows_its_cause(window, settle):
    press(window, "Esc", "End")
    open_tab(window, "Collisions")
    settle()
    panel = window.panel("collisions")
    assert [(group.names, group.cause) for group in panel.groups] == [("1 and 2", "symmetric")]
    QTest.mouseClick(panel.list.viewport(), LEFT, PLAIN, panel.list.visualRect(panel.list.model().index(0)).center())
    settle()
    assert window.panel("why").verdict.explanation.cause == "symmetric"


def test_the_timeline_follows_clicks_keys_and_play(window, settle, qtbot):
    session, track = window.session, window.timeline.track
    QTest.mouseClick(track, LEFT, PLAIN, track.point_of(3).toPoint())
    assert session.layer == 3
    press(window, "Right", "Left")
    assert session.layer == 2
    press(window, "Space")
    qtbot.waitUntil(lambda: not window.timeline.player.isActive(), timeout=PATIENCE_MS)
    assert session.layer == 3
    press(window, "S")
    settle()
    assert (session.settings.layers, session.depth, session.layer) == ("stable", 2, 2)


def test_hovering_in_a_view_lights_the_canvas_and_a_click_selects(window, settle):
    settle()
    view = window.tabs.page.scene_view
    hotspot = next(each for each in view.scene.hotspots if len(each.nodes) == 1 and each.action is None)
    place = view.place_of(hotspot).center().toPoint()
    QTest.mouseMove(view.viewport(), place)
    assert window.session.hover == hotspot.nodes
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, place)
    assert window.session.selection == hotspot.nodes
    QTest.mouseMove(window.stage.active, spot(window.stage.active, "3"))
    assert window.session.hover == (2,)


def test_every_model_of_the_menu_runs_with_its_own_view_and_at_most_six_tabs(window, settle):
    window.show_panel("model")
    for title, (model, _) in presets().items():
        pick_model(window, title)
        settle()
        assert window.model_bar.model.text() == title
        assert window.panel("why").verdict.explanation is not None, title
        assert window.tabs.current_scene is not None, title
        assert len(window.tabs.names) <= 6
        assert not model.views or window.session.tab in model.views
        assert {option.name for option in model.options} <= set(window.panel("model").editors)


@pytest.mark.parametrize("workspace", WORKSPACES)
def test_a_workspace_has_at_most_five_tabs_and_each_works_on_an_empty_canvas(window, settle, workspace):
    press(window, "Ctrl+N", f"Ctrl+{WORKSPACES.index(workspace) + 1}")
    assert window.session.workspace == workspace
    assert 1 <= len(window.tabs.names) <= 5
    for name in window.tabs.names:
        QTest.mouseClick(window.tabs.bar.buttons[name], LEFT)
        settle()
        assert (window.session.tab, window.banner.notice) == (name, None)


def test_the_form_changes_the_model_and_the_input(window, settle):
    click_tile(window, "Karate club")
    settle()
    window.show_panel("model")
    form = window.panel("model")
    pick(form.editors["feature club"], "categories")
    pick(form.editors["activation"], "relu")
    pick(form.editors["edge_weight"], "weight")
    settle()
    settings = window.session.settings
    assert (settings.features, settings.activation, settings.edge_weight) == (("club",), "relu", "weight")
    assert window.timeline.track.overview.counts[0] == 2
    assert window.model_bar.input.currentText() == "Input: club"


def test_numbers_typed_as_text_and_several_edge_categories_show_in_the_form(window, settle, tmp_path):
    texts = {"length": ["1.5", "2.5"], "kind": ["road", "rail"], "owner": ["city", "city"]}
    graph = replace(
        drawn("0-1 1-2"),
        node_data={"height": Column.of_text(["3", "4.5", "3"])},
        edge_data={name: Column.of_text(values) for name, values in texts.items()},
    )
    window.session.open(Document((Drawing.of(graph),)).with_settings(edge_feature=("kind", "owner")), "Open")
    window.show_panel("model")
    editors = window.panel("model").editors
    assert [editors[f"edge feature {name}"].isChecked() for name in texts] == [False, True, True]
    editors["edge feature kind"].click()
    assert window.session.settings.edge_features == ("owner",)
    press(window, "Ctrl+Z")
    assert editors["edge_weight"].findText("kind") < 0
    pick(editors["edge_weight"], "length")
    pick(editors["feature height"], "standardised")
    settle()
    assert window.timeline.track.overview.counts[:2] == [2, 3]
    window.documents.save_to(tmp_path / "roads.gnnx")
    saved = load_project(tmp_path / "roads.gnnx")[0]
    assert saved.settings == window.session.settings
    plainer = Drawing.of(replace(graph, edge_data={"kind": graph.edge_data["kind"]}))
    assert saved.with_drawings((plainer,)).settings.edge_features == ("kind",)


def test_a_limit_shows_in_the_why_panel_and_the_window_goes_on(window, settle):
    window.session.change_settings(layers=1000)
    settle()
    assert "limit" in window.panel("why").hint.text()
    press(window, "Ctrl+Z")
    settle()
    assert window.panel("why").verdict.explanation is not None


def test_a_generator_asks_for_its_numbers(window, settle):
    click_tile(window, "Cycle…")
    dialog = activate(QApplication.activeModalWidget())
    dialog.boxes["nodes"].selectAll()
    QTest.keyClicks(dialog.boxes["nodes"], "9")
    QTest.keyClick(dialog.boxes["nodes"], Qt.Key.Key_Return)
    settle()
    assert window.session.document.graphs[0].summary() == "9 nodes, 9 edges"


def test_the_palette_finds_and_runs_a_command(window, qtbot):
    press(window, "Ctrl+K")
    palette = activate(QApplication.activeModalWidget())
    QTest.keyClicks(palette.search, "dark")
    QTest.keyClick(palette.search, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.session.theme == DARK, timeout=PATIENCE_MS)
    assert window.stage.active.grab().toImage().pixel(3, 100) == DARK.background


def test_presentation_keeps_the_essentials_and_page_down_advances(window, settle):
    settle()
    canvas = window.stage.active
    radius_in_drawing = canvas.radius / canvas.camera.scale
    press(window, "F11", "PgDown")
    settle()
    assert window.session.layer == 2
    assert canvas.radius / canvas.camera.scale > radius_in_drawing
    assert not window.stage_frame.tools.isVisible() and not window.top_bar.workspaces.isVisible()
    assert window.panel("why").isVisible() and window.model_bar.model.isVisible() and window.isFullScreen()
    press(window, "Esc")
    assert window.stage_frame.tools.isVisible() and not window.isFullScreen()


def test_every_action_is_in_a_menu_and_no_two_share_a_key(window):
    in_menus = {action for menu in window.menuBar().findChildren(QMenu) for action in menu.actions()}
    assert set(window.actions_by_name.values()) <= in_menus
    keys = [key.toString() for name in all_actions() for key in window.actions_by_name[name].shortcuts()]
    assert [key for key in keys if keys.count(key) > 1] == []


def test_an_example_never_asks_to_be_saved_until_it_is_edited(window):
    window.session.change_settings(model="mean")
    assert not window.isWindowModified()
    press(window, "X")
    click(window.stage.active, "3")
    assert window.isWindowModified()


def test_every_example_selects_nodes_that_it_has(window):
    from explorer.workspace.loading import example_drawings

    for example in all_examples().values():
        if example.select:
            window.session.open_example(example, example_drawings(example))
            assert tuple(map(window.session.document.name, window.session.selection)) == example.select


def test_a_screenshot_is_taken_without_heavy_imports_in_the_window(tmp_path, home):
    program = (
        "import sys; from explorer.cli import main; status = main(sys.argv[1:]);"
        "print(status, [name for name in ('torch', 'networkx', 'matplotlib', 'scipy') if name in sys.modules])"
    )
    arguments = ["--model", "wl", "--size", "1280x720", "--screenshot", tmp_path / "window.png"]
    ran = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=600)
    assert (ran.stdout, ran.stderr) == ("0 []\n", "")
    assert (tmp_path / "window.png").read_bytes()[16:24] == (1280).to_bytes(4) + (720).to_bytes(4)


def test_the_canvas_or_the_tab_can_take_the_room_of_both(window, settle):
    shared = window.stage.width()
    press(window, "Shift+F9")
    settle()
    assert window.stage.width() > 1.5 * shared and window.timeline.isVisible()
    press(window, "F9")
    assert window.tabs.isVisible() and not window.stage.isVisible()
    press(window, "F9")
    settle()
    assert window.stage.width() == pytest.approx(shared, abs=10)
    press(window, "Shift+F9", "Ctrl+2")
    assert window.tabs.isVisible()
