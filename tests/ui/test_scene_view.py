from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.library import all_examples


def open_trees(window, settle):
    window.documents.open_example(all_examples()["path-links"])
    window.session.show_tab("trees")
    settle()
    return window.tabs.page.scene_view


def test_a_view_follows_the_timeline_without_being_built_again(window, settle):
    view, session = open_trees(window, settle), window.session
    scene, still = view.scene, view.viewport().grab().toImage()
    session.set_layer(session.layer, 0.2)
    settle()
    assert view.viewport().grab().toImage() != still and view.scene is scene
    session.set_layer(session.layer)
    assert view.viewport().grab().toImage() == still


def test_a_class_is_explained_under_the_mouse(window, settle):
    view = open_trees(window, settle)
    spot = next(spot for spot in view.scene.hotspots if "class c" in spot.hint)
    QTest.mouseMove(view.viewport(), view.place_of(spot).center().toPoint())
    assert "name classes: groups of nodes" in view.viewport().toolTip()


def test_the_button_of_an_empty_view_runs_its_command(window, settle):
    window.trigger("new")
    window.session.show_tab("trees")
    settle()
    view = window.tabs.page.scene_view
    [spot] = view.scene.hotspots
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.place_of(spot).center().toPoint())
    assert window.session.layout.browsing
