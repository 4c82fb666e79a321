from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.lessons import all_lessons
from explorer.library import all_examples
from explorer.ui.application import welcome
from explorer.worker.thumbnails import Subject
from tests.ui.gestures import PATIENCE_MS, click_tile, press


def test_every_example_and_lesson_has_a_thumbnail_of_its_own_graphs(qtbot, window, settle):
    press(window, "Ctrl+0")
    qtbot.waitUntil(lambda: window.panel("start").is_built, timeout=PATIENCE_MS)
    settle()
    tiles = window.panel("start").tiles
    assert len(tiles) == len(all_examples()) + len(all_lessons())
    assert all(tile.picture.sketches for tile in tiles.values())
    hexagon, triangles = tiles[Subject("example", "hexagon")].picture.sketches
    assert (len(hexagon.edges), len(triangles.edges), len({*hexagon.fills, *triangles.fills})) == (6, 6, 1)


def test_a_search_opens_its_first_match_and_escape_leaves_all_as_it_was(window, settle):
    selection = window.session.selection
    press(window, "Ctrl+0", "Esc")
    assert window.stage.isVisible() and window.session.selection == selection
    press(window, "Ctrl+0")
    QTest.keyClicks(window.focusWidget(), "marriages")
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    settle()
    assert window.stage.isVisible() and window.session.document.node_count == 15


def test_learn_starts_the_course_and_draw_gives_an_empty_canvas(window, settle):
    click_tile(window, "Learn")
    settle()
    assert window.panel("lesson").lesson.name == "colours" and window.stage.isVisible()
    click_tile(window, "Draw")
    assert window.session.document.node_count == 0 and window.stage.toolbox.tool == "edge"
    assert window.stage.isVisible() and not window.panel("lesson").isVisible()


def test_a_recent_file_opens_again_and_its_banner_goes_with_it(window, settle, tmp_path):
    (tmp_path / "roads.csv").write_text("a,b\nb,c\n")
    window.documents.open([tmp_path / "roads.csv"])
    settle()
    assert window.banner.notice.text.startswith("Read 3 nodes")
    click_tile(window, "Five nodes")
    assert window.banner.notice is None
    click_tile(window, "roads.csv")
    settle()
    assert window.session.document.node_count == 3


def test_a_newcomer_is_welcomed_once(window, settle):
    welcome(window)
    assert [title for title, _ in window.banner.notice.buttons] == ["Start the course", "Browse examples"]
    window.banner.dismiss()
    welcome(window)
    assert window.banner.notice is None
