import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from explorer.graph.generators import grid
from explorer.ui import file_dialogs
from explorer.ui.application import FinderFiles
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import load_project
from tests.ui.gestures import LEFT, PLAIN, answer_dialog, edges, press, type_into_dialog

Answer = QMessageBox.StandardButton
# Qt 6.12 deprecates the drag event that takes a QPoint, and Qt 6.8 has no other.
pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    arguments = Qt.DropAction.CopyAction, data, LEFT, PLAIN
    QApplication.sendEvent(window, QDragEnterEvent(QPoint(300, 200), *arguments))
    QApplication.sendEvent(window, QDropEvent(QPointF(300, 200), *arguments))
    QApplication.processEvents()


def answer(choice):
    answer_dialog(lambda box: QTest.mouseClick(box.button(choice), LEFT))


def test_a_project_is_saved_through_the_dialog_and_opens_as_it_was_left(window, settle, tmp_path):
    press(window, "1", "]", "Left")
    type_into_dialog(str(tmp_path / "work"))
    press(window, "Ctrl+S")
    assert not window.isWindowModified()
    state, document = window.session.state(), window.session.document
    press(window, "Ctrl+N")
    type_into_dialog(str(tmp_path / "work.gnnx"))
    press(window, "Ctrl+O")
    settle()
    opened = window.session.document
    assert (window.session.state(), opened.settings) == (state, document.settings)
    assert opened.graphs[0].node_data["colour"].texts() == ["orange", None, None, "orange", None]
    assert np.array_equal(opened.positions, document.positions)
    assert window.windowTitle().startswith("work.gnnx")
    window.menus["File/Open recent"].aboutToShow.emit()
    assert window.menus["File/Open recent"].actions()[0].text() == "work.gnnx"


def test_a_large_project_is_saved_in_the_worker(window, tmp_path):
    window.session.open(Document((Drawing.of(grid(90, 90)),)).with_settings(model="wl", layers=0), "Open")
    assert window.documents.save_to(tmp_path / "grid.gnnx")
    assert load_project(tmp_path / "grid.gnnx")[0].node_count == 8100
    assert not window.documents.save_to(tmp_path / "missing" / "grid.gnnx")
    assert "cannot write" in window.banner.text.text()


def test_closing_asks_about_unsaved_work(window, tmp_path, monkeypatch):
    press(window, "Del")
    answer(Answer.Cancel)
    assert not window.close()
    monkeypatch.setattr(file_dialogs, "ask_save", lambda *_: tmp_path / "missing" / "work.gnnx")
    answer(Answer.Save)
    assert not window.close()
    answer(Answer.Discard)
    assert window.close()


def test_a_dropped_file_opens_and_says_what_was_merged(window, settle, tmp_path):
    (tmp_path / "ties.csv").write_text("source,target\na,b\nb,a\nb,c\n")
    drop(window, tmp_path / "ties.csv")
    settle()
    assert edges(window.session.document.graphs[0]) == ["a-b", "b-c"]
    assert "Merged 1 repeated edge" in window.banner.text.text()


@pytest.mark.parametrize(
    ("name", "content"), [("empty.csv", ""), ("cut.graphml", "<graphml><graph><node id="), ("cut.gnnx", "PK\3\4")]
)
def test_a_bad_file_gets_a_message_and_leaves_the_document(window, settle, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    document = window.session.document
    drop(window, tmp_path / name)
    settle()
    assert window.banner.notice.is_error
    assert name in window.banner.text.text()
    assert window.session.document is document


def test_the_graphs_of_a_collection_are_picked_by_number(window, settle, tmp_path):
    (tmp_path / "three.g6").write_text("Bw\nBg\nCr\n")
    drop(window, tmp_path / "three.g6")
    settle()
    assert [graph.edge_count for graph in window.session.document.graphs] == [3, 2]
    window.collection_strip.second.setFocus()
    press(window, "Up")
    settle()
    assert [graph.edge_count for graph in window.session.document.graphs] == [3, 4]
    assert window.panel("why").headline.text().startswith("Graphs A and B differ")
    assert not window.isWindowModified()


def test_embeddings_and_the_graph_are_exported(window, settle, tmp_path, monkeypatch):
    for action, name in (("export-embeddings", "rows.csv"), ("export-graph", "five.graphml")):
        monkeypatch.setattr(file_dialogs, "ask_save", lambda *_, name=name: tmp_path / name)
        window.trigger(action)
        settle()
    rows = dict(line.split(",", 1) for line in (tmp_path / "rows.csv").read_text().splitlines()[1:])
    assert rows["1"] == rows["4"] != rows["5"]
    assert "wl_3" in (tmp_path / "five.graphml").read_text()


def test_a_file_that_macos_hands_to_the_application_opens(window, settle, tmp_path, qapp):
    (tmp_path / "ties.csv").write_text("source,target\na,b\nb,c\n")
    finder_files = FinderFiles(window)
    qapp.installEventFilter(finder_files)
    QApplication.sendEvent(qapp, QFileOpenEvent(str(tmp_path / "ties.csv")))
    qapp.removeEventFilter(finder_files)
    QApplication.processEvents()
    settle()
    assert edges(window.session.document.graphs[0]) == ["a-b", "b-c"]
