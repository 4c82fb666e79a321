import pytest
from PySide6.QtCore import QEvent, QPoint, QUrl
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from explorer.ui.manual import Manual
from explorer.ui.widgets import label
from explorer.ui.wording import without_flags
from tests.ui.gestures import press


def test_the_manual_follows_links_to_their_heading_and_searches(window):
    press(window, "F1")
    manual = window.findChild(Manual)
    assert manual.page == "tour" and "first five minutes" in manual.text.toPlainText()
    manual.text.anchorClicked.emit(QUrl("glossary.md#the-fields-words"))
    assert manual.page == "glossary" and manual.text.verticalScrollBar().value() > 100
    QTest.keyClicks(manual.search, "GraphML")
    assert manual.text.textCursor().selectedText().lower() == "graphml"
    assert manual.contents.item(1).text() == "Glossary" and manual.contents.item(1).isHidden()


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Read as a matrix; --format edges reads each row. It has 3 nodes.", "Read as a matrix. It has 3 nodes."),
        ("Line 1 was read as data; if it names the columns, use --header.", "Line 1 was read as data."),
        ("Some have arrows; all are undirected unless you use --directed.", "Some have arrows; all are undirected."),
        ("line 2: a -- b is an edge; c--d too", "line 2: a -- b is an edge; c--d too"),
        ("my --old.csv is empty", "my --old.csv is empty"),
    ],
)
def test_advice_on_flags_is_left_out(message, shown):
    assert without_flags(message) == shown


def test_a_files_notes_name_no_flag_in_the_window(window, settle, tmp_path):
    (tmp_path / "matrix.csv").write_text("0,1,0\n1,0,1\n0,1,0\n")
    window.documents.open([tmp_path / "matrix.csv"])
    settle()
    assert "adjacency matrix" in window.banner.text.text() and "--" not in window.banner.text.text()


def test_a_label_explains_its_terms_under_the_pointer(window):
    text = label("1 and 4 collide, so the ceiling is 80%.")
    text.setParent(window)
    text.show()
    QApplication.sendEvent(text, QHelpEvent(QEvent.Type.ToolTip, QPoint(2, 2), text.mapToGlobal(QPoint(2, 2))))
    assert "same embedding" in QToolTip.text() and "best score" in QToolTip.text()
    QToolTip.hideText()
