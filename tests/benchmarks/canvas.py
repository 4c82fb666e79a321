"""From an input event to the painted frame at 100,000 nodes and 450,000 edges, beside pyqtgraph's GraphItem.

The peer gets the same positions, colours and size of view. Neither uses OpenGL.
`motion` is one frame of a layer that plays at 200 nodes, beside a frame of a 60 Hz screen.
"""

import statistics
import time
from functools import partial

import numpy as np

import explorer
from explorer.graph import Graph
from explorer.models import Settings
from explorer.workspace.document import Document, Drawing
from tests.benchmarks import Benchmark, Result
from tests.benchmarks.app import open_window, wait_until
from tests.sample_graphs import same_partition

NODES, EDGES = 100_000, 450_000
MOVING_NODES, MOVING_FRAMES = 200, 120
OUR_FRAMES, PEER_FRAMES = 30, 6


def geometric_drawing():
    """Random points, with the closest pairs joined: short edges, as in a graph that has been laid out."""
    from scipy.spatial import KDTree

    points = np.random.default_rng(0).uniform(0, 60 * NODES**0.5, (NODES, 2))
    pairs = KDTree(points).query_pairs(110, output_type="ndarray")
    pairs = pairs[np.argsort(np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1))[:EDGES]]
    assert len(pairs) == EDGES
    return Drawing(Graph(tuple(map(str, range(NODES))), pairs[:, 0], pairs[:, 1]), points)


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def frame_times(widget, events, drawn=lambda: True, rest=lambda: None):
    """For each event, the seconds until `widget` has painted a frame for which `drawn` holds.

    Each row has the time by the clock, and the processor's, which a busy machine disturbs less.
    """
    from PySide6.QtCore import QEvent, QObject
    from PySide6.QtWidgets import QApplication

    class Watcher(QObject):
        painted = False

        def eventFilter(self, watched, event):
            self.painted |= event.type() == QEvent.Type.Paint and drawn()
            return False

    watcher = Watcher()
    widget.installEventFilter(watcher)
    times = []
    for event in events:
        rest()
        QApplication.processEvents()
        watcher.painted = False
        start = clocks()
        event()
        while not watcher.painted:
            QApplication.processEvents()
        times.append(clocks() - start)
    widget.removeEventFilter(watcher)
    return np.array(times)


def _stroke(widget, button, start, moves):
    """Times the moves of one drag of the mouse, 6 pixels each."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    points = [start + QPoint(6 * (number + 1), 0) for number in range(moves)]
    QTest.mousePress(widget, button, Qt.KeyboardModifier.NoModifier, start)
    # pyqtgraph drops moves that come within 10 ms of the last.
    times = frame_times(widget, (partial(QTest.mouseMove, widget, at) for at in points), rest=lambda: QTest.qWait(12))
    QTest.mouseRelease(widget, button, Qt.KeyboardModifier.NoModifier, points[-1])
    return times


class Peer:
    def __init__(self, drawing, size, classes):
        import pyqtgraph as pg

        self.positions = drawing.positions.copy()
        self._edges = np.column_stack([drawing.graph.sources, drawing.graph.targets])
        self._palette = np.array([pg.mkBrush(pg.intColor(number, 12)) for number in range(12)])
        self.view, self.box, self._item = pg.GraphicsView(background="w"), pg.ViewBox(lockAspect=True), pg.GraphItem()
        self.view.setCentralItem(self.box)
        self.box.addItem(self._item)
        self.colour(classes)
        self._item.setData(pos=self.positions, adj=self._edges, pen=pg.mkPen("gray"), **self._style)
        self.view.resize(size)
        self.view.show()
        self.box.autoRange()

    def colour(self, classes):
        self._style = {"size": 2, "symbolPen": None, "symbolBrush": self._palette[classes % 12]}

    def step(self, classes):
        self.colour(classes)
        self._item.scatter.setBrush(self._style["symbolBrush"])

    def drag(self, node):
        """As pyqtgraph's own example of a draggable graph does it."""
        self.positions[node] += 100
        self._item.setData(pos=self.positions, adj=self._edges, **self._style)


def pan(window, make_peer):
    from PySide6.QtCore import Qt

    canvas = window.stage.canvases[0]
    before = canvas.point_of(0)
    ours = _stroke(canvas, Qt.MouseButton.MiddleButton, canvas.rect().center(), OUR_FRAMES)
    assert round((canvas.point_of(0) - before).x()) == 6 * OUR_FRAMES
    peer = make_peer()
    before = peer.box.viewRange()[0][0]
    theirs = _stroke(peer.view.viewport(), Qt.MouseButton.LeftButton, canvas.rect().center(), PEER_FRAMES)
    assert peer.box.viewRange()[0][0] < before
    return ours, theirs


def drag(window, make_peer):
    from PySide6.QtCore import QPointF, Qt

    canvas = window.stage.canvases[0]
    centre = canvas.rect().center()
    node = canvas.node_at(QPointF(centre))
    before = canvas.point_of(node)
    ours = _stroke(canvas, Qt.MouseButton.LeftButton, centre, OUR_FRAMES)
    assert round((canvas.point_of(node) - before).x()) == 6 * OUR_FRAMES
    peer = make_peer()
    return ours, frame_times(peer.view.viewport(), [partial(peer.drag, node)] * PEER_FRAMES)


def step(window, make_peer):
    from tests.ui.gestures import activate, press

    canvas, session = window.stage.canvases[0], window.session
    wl = explorer.refine(canvas.graph, "wl", 3, device="cpu")
    activate(window)

    def rest():
        wait_until(lambda: window.up_to_date)
        assert same_partition(canvas.look.classes, wl.ideal(session.layer))

    keys = [partial(press, window, key) for key in (["Left"] * 3 + ["Right"] * 3) * 2]
    ours = frame_times(canvas, keys, lambda: not canvas.status and not canvas.busy, rest)
    rest()
    peer = make_peer()
    steps = [partial(peer.step, wl.ideal(layer)) for layer in (2, 1, 0, 1, 2, 3)]
    return ours, frame_times(peer.view.viewport(), steps)


def measure(gesture):
    drawing = geometric_drawing()
    with open_window() as window:
        window.session.open(Document((drawing,), Settings().changed(model="wl")), "Open")
        wait_until(lambda: window.up_to_date)
        canvas = window.stage.canvases[0]

        def make_peer():
            wait_until(lambda: window.up_to_date)
            return Peer(drawing, canvas.size(), canvas.look.classes)

        ours, theirs = gesture(window, make_peer)
    our_time, our_processor_time = np.median(ours, axis=0).tolist()
    peer_time, peer_processor_time = np.median(theirs, axis=0).tolist()
    more = {
        "slowest_frame_seconds": float(ours[:, 0].max()),
        "processor_seconds": our_processor_time,
        "peer_processor_seconds": peer_processor_time,
    }
    return Result(our_time, peer_time, more)


def motion():
    """The time that nine in ten frames keep within. Every message moves, with the timeline and the open view."""
    import networkx as nx
    from PySide6.QtWidgets import QApplication

    graph = Graph.from_edges(nx.powerlaw_cluster_graph(MOVING_NODES, 3, 0.3, seed=0).edges)
    with open_window() as window:
        session, canvas = window.session, window.stage.canvases[0]
        session.open(Document((Drawing.of(graph),), Settings().changed(model="wl")), "Open")
        session.select([10, 20])
        wait_until(lambda: window.up_to_date)
        times, processor_times = [], []
        for layer in (1, 2):
            for phase in np.linspace(0, 1, MOVING_FRAMES, endpoint=False).tolist():
                start, processor_start = time.perf_counter(), time.process_time()
                session.set_layer(layer, phase)
                QApplication.processEvents()
                times.append(time.perf_counter() - start)
                processor_times.append(time.process_time() - processor_start)
            assert len(canvas.animation.places(0.2)) == 2 * graph.edge_count
    more = {
        "median_frame_seconds": statistics.median(times),
        "slowest_frame_seconds": max(times),
        "processor_seconds": float(np.quantile(processor_times, 0.9)),
        "slowest_processor_seconds": max(processor_times),
    }
    return Result(float(np.quantile(times, 0.9)), 1 / 60, more)


BENCHMARKS = (
    *(
        Benchmark(gesture.__name__, "pyqtgraph's GraphItem", target, partial(measure, gesture))
        for gesture, target in ((pan, 25), (drag, 50), (step, 10))
    ),
    Benchmark("motion", "one 60 Hz frame", 1, motion),
)
