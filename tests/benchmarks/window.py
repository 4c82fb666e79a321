"""How soon the window starts and answers an edit, and how long its event loop ever stalls."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import explorer
from explorer.graph import generators
from explorer.layout import automatic_layout
from explorer.models import Settings
from explorer.training import TASKS
from explorer.workspace.document import Document, Drawing
from tests.benchmarks import Benchmark, Result
from tests.benchmarks.app import open_window, require_qt, wait_until
from tests.benchmarks.files import write_random_edges
from tests.sample_graphs import same_partition

FRAME = 1 / 60
#: The priorities of the jobs that bring the colours and the verdict.
_VERDICTS = (0, 3)
#: Runs before each program: prints a line once its window is painted and has taken a key, and quits.
_PROBE = """
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

def probe():
    window = next(each for each in QApplication.topLevelWidgets() if each.isVisible())
    QTest.qWaitForWindowExposed(window)
    window.repaint()
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Left)
    print("ready", flush=True)
    QApplication.exit()

run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(0, probe), run())[1]
"""
#: The same, once the colours, the verdict and the open view have arrived.
_FULL_SCREEN = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

def probe():
    window = next(each for each in QApplication.topLevelWidgets() if each.isVisible())
    if not window.up_to_date:
        return QTimer.singleShot(5, probe)
    assert window.session.settings.model == "wl" and window.open_scene is not None
    window.repaint()
    print("ready", flush=True)
    QApplication.exit()

run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(5, probe), run())[1]
"""
_TORCH = "import torch; print('ready', flush=True)"
_OURS = "from explorer.cli import main; main([])"
_OURS_WITH_WL = "from explorer.cli import main; main(['--model', 'wl'])"
_BARE = "import pyqtgraph as pg; app = pg.mkQApp(); w = pg.PlotWidget(); w.resize(1280, 720); w.show(); app.exec()"


def _seconds_to_start(program, home):
    environment = {**os.environ, "GNN_EXPLORER_HOME": home}
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline().strip() == b"ready"
        return time.perf_counter() - start


def _race_to_start(*programs):
    require_qt()
    compileall.compile_dir(Path(explorer.__file__).parent, quiet=1)  # as pip has done for the peer
    with tempfile.TemporaryDirectory() as home:
        rounds = [[_seconds_to_start(program, home) for program in programs] for _ in range(9)]
    return Result(*map(min, zip(*rounds, strict=True)))


def launch():
    return _race_to_start(_PROBE + _OURS, _PROBE + _BARE)


def first_screen():
    return _race_to_start(_FULL_SCREEN + _OURS_WITH_WL, _TORCH)


def edit():
    """Drawing an edge among 1,000 nodes, until the colours and the verdict are painted."""
    from tests.ui.gestures import drag

    graph = generators.random_graph(1000, 2000, seed=0)
    with open_window() as window:
        session, canvas = window.session, window.stage.canvases[0]
        session.open(Document((Drawing(graph, automatic_layout(graph)),), Settings().changed(model="wl")), "Open")
        window.trigger("tool-edge")
        times, colour_times = [], []
        for first, second in np.random.default_rng(0).choice(1000, (25, 2), replace=False).tolist():
            session.select([first, second])
            wait_until(lambda: window.up_to_date)
            edges, verdict = canvas.graph.edge_count, window.panel("why").verdict
            start = time.perf_counter()
            drag(canvas, graph.names[first], graph.names[second])
            canvas.repaint()
            colour_times.append(time.perf_counter() - start)
            assert not canvas.status and canvas.graph.edge_count == edges + 1
            wait_until(lambda: not canvas.busy and not any(job.priority in _VERDICTS for job in session.jobs.active))
            window.repaint()
            times.append(time.perf_counter() - start)
            assert window.panel("why").verdict is not verdict
            assert same_partition(canvas.look.classes, explorer.refine(canvas.graph, "wl", 3).ideal(3))
    return Result(statistics.median(times), FRAME, {"colours_seconds": statistics.median(colour_times)})


def _longest_stall(window, gestures):
    """The longest gap between two turns of the event loop, and the most memory of the window and its workers.

    Each gesture gets a turn of its own, as a user's would.
    """
    import psutil
    from PySide6.QtCore import QProcess

    process, turns, sizes = psutil.Process(), [time.perf_counter()], [0]

    def turned():
        turns.append(time.perf_counter())
        if len(turns) % 50 == 0:
            ids = [each.processId() for each in window.session.jobs.findChildren(QProcess) if each.processId()]
            sizes.append(sum(each.memory_info().rss for each in (process, *map(psutil.Process, ids))))
        if waiting:
            waiting.pop(0)()
            return False
        return len(turns) > len(gestures) + 3 and window.up_to_date

    waiting = list(gestures)
    wait_until(turned)
    return float(np.diff(turns).max()), max(sizes) / 1e6


def stalls():
    """At 100,000 nodes and 500,000 edges. The peer is the aim of 50 ms."""
    from tests.ui.gestures import pick

    with open_window() as window, tempfile.TemporaryDirectory() as folder:
        session, path = window.session, write_random_edges(Path(folder, "edges.txt"), 100_000)

        def fill_form():
            panel = window.panel("train")
            pick(panel.form.task, TASKS["node"].title)
            panel.form.epochs.setValue(10)

        stages = {
            "load": [partial(window.documents.open, [path], None, {"model": "wl"})],
            "layout": [partial(window.trigger, "lay-out")],
            "forward": [partial(session.change_settings, model="gin")],
            "training": [
                partial(session.change_settings, width=8),
                partial(window.show_panel, "train"),
                fill_form,
                lambda: window.panel("train").start.click(),
            ],
        }
        found = {name: _longest_stall(window, gestures) for name, gestures in stages.items()}
        assert session.document.node_count > 99_000 and session.settings.trained is not None
    more = {f"{name}_seconds": stall for name, (stall, _) in found.items()}
    return Result(max(more.values()), 0.05, {**more, "peak_megabytes": max(size for _, size in found.values())})


BENCHMARKS = (
    Benchmark("launch", "a bare pyqtgraph window", 1 / 1.5, launch),
    Benchmark("first-screen", "import torch", 1, first_screen),
    Benchmark("edit", "one 60 Hz frame", 1 / 3, edit),
    Benchmark("stall", "the aim", 1, stalls),
)
