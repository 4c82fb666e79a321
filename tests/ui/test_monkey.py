import os
import random

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

from explorer.ui.parts import all_actions
from explorer.ui.scene_view import SceneView
from tests.ui.gestures import LEFT, PLAIN, RIGHT, SHIFT

ACTIONS = int(os.environ.get("GNN_EXPLORER_MONKEY_ACTIONS", 2000))
SEED = int(os.environ.get("GNN_EXPLORER_MONKEY_SEED", 0))
#: These would end the test, or restart the workers and so spend its time on importing torch.
LEFT_ALONE = ("quit", "recompute", "cancel", "reload")


class Monkey:
    def __init__(self, window):
        self.window, self.random = window, random.Random(SEED)
        self.names = [name for name in all_actions() if not any(word in name for word in LEFT_ALONE)]
        self.common = [name for name in self.names if all_actions()[name].menu in ("Edit", "Graph")]

    def dismiss(self):
        if (popup := QApplication.activePopupWidget()) is not None:
            popup.close()
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox) and (discard := dialog.button(QMessageBox.StandardButton.Discard)):
            discard.click()
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(self.random.choice(["", "1", "a", "=1+1", "<b>&", "100%_\\"]))
            dialog.accept()
        elif isinstance(dialog, QFileDialog):
            dialog.reject()
        elif dialog is not None:
            dialog.close()

    def place(self, canvas):
        if canvas.graph.node_count and self.random.random() < 0.7:
            point = canvas.point_of(self.random.randrange(canvas.graph.node_count)).toPoint()
            if canvas.rect().adjusted(1, 1, 0, 0).contains(point):
                return point
        return QPoint(self.random.randint(1, canvas.width()), self.random.randint(1, canvas.height()))

    def gesture(self):
        canvas = self.window.stage.canvases[self.random.randrange(len(self.window.session.document.drawings))]
        button, modifier = self.random.choice([(LEFT, PLAIN)] * 5 + [(LEFT, SHIFT)] * 3 + [(RIGHT, PLAIN)])
        point = self.place(canvas)
        (QTest.mouseDClick if self.random.random() < 0.1 else QTest.mousePress)(canvas, button, modifier, point)
        for _ in range(self.random.choice([0, 0, 1, 2])):
            QTest.mouseMove(canvas, point := self.place(canvas))
            if self.random.random() < 0.05:
                self.command()
        QTest.mouseRelease(canvas, button, modifier, point)

    def command(self):
        self.window.trigger(self.random.choice(self.random.choice([self.names, self.common])))

    def hotspot(self):
        views = [view for view in self.window.tabs.findChildren(SceneView) if view.isVisible() and view.scene]
        if views and views[0].scene.hotspots:
            point = views[0].place_of(self.random.choice(views[0].scene.hotspots)).center().toPoint()
            if views[0].viewport().rect().contains(point):
                QTest.mouseClick(views[0].viewport(), LEFT, PLAIN, point)

    def remedy(self):
        self.window.panel("why").fix.click()

    def act(self):
        self.random.choices([self.gesture, self.command, self.hotspot, self.remedy], [10, 10, 2, 1])[0]()
        self.dismiss()
        QApplication.processEvents()


def test_thousands_of_random_actions_raise_nothing_and_leave_undo_whole(window, settle):
    """pytest-qt fails the test on any exception in a slot, and the fixture on any fault in a worker."""
    monkey, session = Monkey(window), window.session
    first = session.document
    timer = QTimer(window, interval=5)
    timer.timeout.connect(monkey.dismiss)
    timer.start()
    for number in range(ACTIONS):
        monkey.act()
        assert all(node < session.document.node_count for node in session.selection)
        if number % 100 == 0:
            settle()
    window.timeline.player.stop()
    settle()
    while session.history.redo_label is not None:
        session.history.redo()
    documents = [session.document]
    session.blockSignals(True)
    while session.history.undo_label is not None:
        session.undo()
        documents.append(session.document)
    assert documents.pop() is first
    assert len(documents) > ACTIONS / 50
    for expected in reversed(documents):
        session.redo()
        assert session.document is expected
        assert all(len(drawing.positions) == drawing.graph.node_count for drawing in expected.drawings)
