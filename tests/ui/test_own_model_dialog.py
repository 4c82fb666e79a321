"""Testing one's own model in the window, by mouse and keys."""

import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.formats import ReadOptions
from explorer.library import all_examples
from explorer.ui import file_dialogs
from explorer.ui.panels.own_model_dialog import OwnModelDialog
from explorer.ui.status import Status
from explorer.workspace.opening import open_file
from explorer.workspace.project import save_project
from tests.reading_scenes import words
from tests.ui.gestures import PATIENCE_MS

LEFT = Qt.MouseButton.LeftButton
MODELS = """import os
import pathlib

import torch


class Summed(torch.nn.Module):
    def __init__(self, inputs, outputs, scale=1.0):
        super().__init__()
        self.linear = torch.nn.Linear(inputs, outputs)

    def forward(self, x, edge_index):
        x = self.linear(x)
        x = x.index_add(0, edge_index[1], x[edge_index[0]])
        return x.log_softmax(dim=1)


class Crash(torch.nn.Module):
    def forward(self, x, edge_index):
        os._exit(3)


class Endless(torch.nn.Module):
    def forward(self, x, edge_index):
        pathlib.Path(__file__).with_suffix(".running").touch()
        while True:
            pass


pathlib.Path(__file__).with_suffix(".loaded").touch()
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    path = tmp_path / "net.py"
    path.write_text(MODELS)
    monkeypatch.setattr(file_dialogs, "ask_open", lambda *_: path)
    return path


@pytest.fixture
def dialog(window, file):
    window.trigger("own-model")
    return window.findChild(OwnModelDialog)


def pick(dialog, name):
    [item] = dialog.names.findItems(name, Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(dialog.names.viewport(), LEFT, pos=dialog.names.visualItemRect(item).center())


def click(window, hint):
    view = window.tabs.page.scene_view
    spot = next(spot for spot in view.scene.hotspots if spot.hint.startswith(hint))
    QTest.mouseClick(view.viewport(), LEFT, pos=view.place_of(spot).center().toPoint())


def test_the_dialog_asks_for_what_is_required_and_runs_nothing_until_then(window, settle, dialog, file):
    assert {dialog.names.item(row).text() for row in range(dialog.names.count())} == {"Summed", "Crash", "Endless"}
    pick(dialog, "Summed")
    hints = {name: line.placeholderText() for name, line in dialog.arguments.lines.items()}
    assert hints == {"inputs": "the input's width", "outputs": "required", "scale": "1.0"}
    QTest.mouseClick(dialog.test, LEFT)
    settle()
    assert dialog.state.text() == "This model needs a value for outputs."
    assert not file.with_suffix(".loaded").exists()


def test_a_collapse_is_found_by_clicking_and_f5_reads_the_file_again(window, settle, dialog, file):
    loaded = {name for name in sys.modules if name.startswith("user_model")}
    pick(dialog, "Summed")
    QTest.keyClicks(dialog.arguments.lines["outputs"], "1")
    QTest.mouseClick(dialog.test, LEFT)
    settle()
    assert window.session.tab == "checkup" and window.session.settings.options == {"model_args": {"outputs": 1}}
    assert loaded == {name for name in sys.modules if name.startswith("user_model")}

    click(window, "Open the trace")
    settle()
    assert window.session.tab == "trace" and "log_softmax (net.py, line 15)" in words(window.tabs.current_scene)
    assert len(set(window.session.overlay.fills.tolist())) == 1
    explanation = window.panel("why").verdict.explanation
    assert explanation.cause == "collapse" and "net.py, line 15" in explanation.reason
    click(window, "The step before")
    settle()
    assert len(set(window.session.overlay.fills.tolist())) == 3  # one for each degree

    click(window, "linear (net.py, line 13)")  # a column of the charts, before any message
    settle()
    assert "after linear (net.py, line 13): 1 in all" in window.session.overlay.caption

    click(window, "How much each input")
    settle()
    assert window.session.tab == "influence" and "trace" not in window.tabs.names

    file.write_text(MODELS.replace("x.log_softmax(dim=1)", "1 / 0"))
    window.activateWindow()
    window.trigger("recompute")
    settle()
    assert "net.py: line 15: ZeroDivisionError" in window.tabs.page.scene_view.message.text()


def test_a_crash_or_an_endless_loop_costs_a_message_and_nothing_else(qtbot, window, settle, dialog, file):
    document = window.session.document
    pick(dialog, "Crash")
    QTest.mouseClick(dialog.test, LEFT)
    settle()
    assert "it crashed" in dialog.state.text()

    pick(dialog, "Endless")
    QTest.mouseClick(dialog.test, LEFT)
    qtbot.waitUntil(file.with_suffix(".running").exists, timeout=PATIENCE_MS)
    QTest.mouseClick(dialog.stop, LEFT)
    assert dialog.state.text() == "Stopped. Nothing has changed." and dialog.test.isVisible()
    dialog.reject()
    window.session.select([0, 3])
    settle()
    assert window.session.document is document and window.panel("why").verdict.explanation is not None


def test_it_is_trained_in_the_window_and_a_saved_project_waits_to_be_told(window, settle, file, tmp_path):
    window.documents.open_example(all_examples()["karate"])
    settle()
    window.session.change_settings(model=f"{file}:Summed", model_args={"outputs": 2})
    window.trigger("train")
    panel = window.panel("train")
    assert [panel.form.task.itemText(row) for row in range(panel.form.task.count())] == ["Nodes", "Graphs"]
    panel.form.epochs.setValue(5)
    QTest.mouseClick(panel.start, LEFT)
    settle()
    weights = window.session.settings.trained.arrays
    assert set(weights) == {"linear.weight", "linear.bias"} and "accuracy" in words(window.tabs.current_scene)
    assert window.session.overlay.caption.startswith("Each node's predicted club")

    save_project(window.session.document, tmp_path / "run.gnnx")
    window.session.open(open_file(tmp_path / "run.gnnx", ReadOptions()).document(), "Open")
    assert window.session.settings.model == "wl"
    window.trigger("own-model")
    dialog = window.findChild(OwnModelDialog)
    assert (dialog.name.text(), dialog.arguments.values()) == ("Summed", {"outputs": 2})
    QTest.mouseClick(dialog.test, LEFT)
    settle()
    assert (window.session.settings.trained.arrays["linear.weight"] == weights["linear.weight"]).all()


def test_a_loop_that_bypasses_the_dialog_can_be_cancelled(qtbot, window, settle, file):
    document = window.session.document
    window.session.change_settings(model=f"{file}:Endless")
    qtbot.waitUntil(file.with_suffix(".running").exists, timeout=PATIENCE_MS)

    def is_idle_once_cancelled():
        window.findChild(Status).cancel_work()  # a view that has just been resized asks once more
        return window.up_to_date

    qtbot.waitUntil(is_idle_once_cancelled, timeout=PATIENCE_MS)
    assert "Cancelled" in window.tabs.page.scene_view.message.text()
    window.session.undo()
    window.session.select([0, 3])
    settle()
    assert window.session.document is document and window.panel("why").verdict.explanation is not None
