"""Real mouse and key events on the window."""

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
#: Tests wait for events, never for a length of time. This only ends a test that hangs, so no busy machine reaches it.
PATIENCE_MS = 600_000


def spot(canvas, where):
    """A node's name, or a pair of coordinates."""
    if isinstance(where, str):
        return canvas.point_of(canvas.graph.index(where)).toPoint()
    return QPoint(*where)


def between(canvas, first, second):
    return (QPointF(spot(canvas, first) + spot(canvas, second)) / 2).toPoint().toTuple()


def click(canvas, where, modifier=PLAIN):
    QTest.mouseClick(canvas, LEFT, modifier, spot(canvas, where))


def drag(canvas, *places, button=LEFT):
    points = [spot(canvas, where) for where in places]
    QTest.mousePress(canvas, button, PLAIN, points[0])
    for point in points[1:]:
        QTest.mouseMove(canvas, point)
    QTest.mouseRelease(canvas, button, PLAIN, points[-1])


def activate(window):
    """Until then, the shortcuts of the window that was active would take the keys."""
    for _ in range(200):
        if QApplication.activeWindow() is window:
            break
        window.activateWindow()
        QTest.qWait(5)
    return window


def press(window, *keys):
    for key in keys:
        activate(window)
        QTest.keySequence(window.focusWidget() or window, QKeySequence(key))


def answer_dialog(answer):
    """Calls `answer` with the next modal dialog, once that is up."""

    def look():
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(5, look)
            return
        try:
            activate(dialog)
            answer(dialog)
        except Exception:
            dialog.reject()  # or the test would wait for ever
            raise

    QTimer.singleShot(0, look)


def type_into_dialog(text):
    def type_it(dialog):
        line = dialog.findChild(QLineEdit)
        line.selectAll()
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)

    answer_dialog(type_it)


def pick(choice, title):
    """Choose an entry of a combo box from its pop-up list."""
    choice.showPopup()
    view = choice.view()
    view.setCurrentIndex(view.model().index(choice.findText(title), 0))
    assert view.currentIndex().isValid(), title
    QTest.keyClick(view, Qt.Key.Key_Return)


def pick_model(window, title):
    QTest.mouseClick(window.model_bar.model, LEFT)
    QTest.mouseClick(window.model_bar.model.models.entries[title], LEFT)


def click_tile(window, title):
    """Open the start page, and click the tile or button with this title."""
    if not window.session.layout.browsing:
        QTest.mouseClick(window.top_bar.browse, LEFT)
    page = window.panel("start")
    while not page.is_built:
        QApplication.processEvents()
    shown = [each for each in page.findChildren(QPushButton) if each.isVisible()]
    [tile] = [each for each in shown if title in (each.text(), each.accessibleName())]
    QApplication.processEvents()
    page.scroller.ensureWidgetVisible(tile)
    QTest.mouseClick(tile, LEFT)


def open_tab(window, title):
    [tab] = [each for each in window.tabs.bar.buttons.values() if each.text() == title]
    QTest.mouseClick(tab, LEFT)


def edges(graph):
    pairs = zip(graph.sources, graph.targets, strict=True)
    named = [(graph.names[u], graph.names[v]) for u, v in pairs]
    return sorted("-".join(pair if graph.directed else sorted(pair)) for pair in named)
