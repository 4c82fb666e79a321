"""The real window, for the benchmarks that drive it."""

import gc
import os
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec

from tests.benchmarks import Unavailable

SIZE = 1280, 720


def require_qt():
    if find_spec("PySide6") is None:
        raise Unavailable("PySide6 is not installed")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def wait_until(condition):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer = QEventLoop(), QTimer(interval=1)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


@contextmanager
def open_window():
    require_qt()
    from PySide6.QtWidgets import QApplication

    from explorer.ui.application import new_window, prepare
    from explorer.ui.jobs import Jobs

    with tempfile.TemporaryDirectory() as home:
        os.environ["GNN_EXPLORER_HOME"] = home
        prepare(QApplication.instance() or QApplication([]))
        window = new_window(jobs := Jobs(), "light")
        window.resize(*SIZE)
        window.reset_layout()
        window.show()
        gc.freeze()
        try:
            wait_until(lambda: window.up_to_date)
            yield window
        finally:
            window.documents.autosave.close()
            window.hide()
            jobs.stop()
