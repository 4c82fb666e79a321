import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from explorer.ui import autosave, file_dialogs
from explorer.ui.application import new_window, prepare
from explorer.ui.jobs import Jobs
from explorer.ui.panels.lesson_files import DraftFiles
from tests.ui.gestures import PATIENCE_MS


@pytest.fixture(scope="session")
def jobs(qapp):
    """All the tests share their workers, since each new one would import torch again."""
    prepare(qapp)
    shared = Jobs()
    yield shared
    shared.stop()


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GNN_EXPLORER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def window(qtbot, jobs, home, monkeypatch):
    """Shown at 1280 x 720 on the five-node example. A fault in a worker fails the test."""
    # Or a slow run of a test would meet an autosave that a quick run does not.
    for delay in ("_DELAY_MS", "_LARGE_DELAY_MS", "_LONGEST_DELAY_MS"):
        monkeypatch.setattr(autosave, delay, 10 * PATIENCE_MS)
    faults = []
    note_fault = lambda fault: faults.append(fault)  # noqa: E731
    jobs.faulted.connect(note_fault)
    shown = new_window(jobs, "light")
    shown.resize(1280, 720)
    shown.reset_layout()
    with qtbot.waitActive(shown, timeout=PATIENCE_MS):
        shown.show()
        shown.activateWindow()
    yield shown
    shown.documents.may_discard = lambda: True
    monkeypatch.setattr(DraftFiles, "may_drop_draft", lambda _: True)
    shown.close()
    jobs.faulted.disconnect(note_fault)
    shown.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not faults


@pytest.fixture
def settle(qtbot, window):
    """Call it to wait until every job has ended and every visible view is up to date."""

    def wait():
        for _ in range(2):
            qtbot.waitUntil(lambda: window.up_to_date, timeout=PATIENCE_MS)
            qtbot.wait(1)

    return wait


@pytest.fixture
def chosen_file(monkeypatch):
    def choose(file):
        for name in ("ask_open", "ask_save"):
            monkeypatch.setattr(file_dialogs, name, lambda *_: file)
        return file

    return choose
