"""The Python API. `explorer.__all__` lists what is promised."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explorer.analysis.comparison import compare_pairs
from explorer.analysis.explain import Explanation, explain
from explorer.analysis.run import Run
from explorer.analysis.subjects import GraphPair, NodePair
from explorer.arrays import Array
from explorer.display import require_display
from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats import ReadOptions
from explorer.graph import Graph
from explorer.graph.parts import side_by_side
from explorer.models import Settings
from explorer.models.settings import STABLE
from explorer.workspace.document import Document, Drawing
from explorer.workspace.exporting import checked_layer
from explorer.workspace.opening import open_file
from explorer.workspace.project import SUFFIX, save_project


class Partitions:
    """A model's ideal classes, layer by layer."""

    def __init__(self, run: Run) -> None:
        self._run = run
        #: The number of ideal classes at each layer, from 0.
        self.classes: list[int] = run.class_counts()
        #: The last layer: the one asked for, or the one at which the partition is stable.
        self.layers: int = run.depth

    def ideal(self, layer: int | str | None = None) -> Array:
        """A class number for each node, in the order of `graph.names`. By default, at the last layer."""
        if layer == STABLE:
            return self._run.refinement.stable()
        if layer is not None and int(layer) < 0:
            raise ExplorerError(f"there is no layer {layer}")
        return self._run.ideal(self.layers if layer is None else int(layer))


class Analysis(Partitions):
    """The ideal classes, and what the torch model with these weights makes of them."""

    def _layer(self, layer: int | None) -> int:
        return self.layers if layer is None else checked_layer(self._run, layer)

    def actual(self, layer: int | None = None) -> Array:
        """A class number for each node; nodes share one when their embeddings coincide."""
        return self._run.actual(self._layer(layer)).copy()

    def embedding(self, layer: int | None = None) -> Array:
        return self._run.embedding(self._layer(layer))

    def explain(self, u: object, v: object, layer: int | None = None) -> Explanation:
        """Whether the nodes of these names collide, and why."""
        return explain(self._run, NodePair(self._run.graph.index(u), self._run.graph.index(v)), self._layer(layer))


@dataclass(frozen=True)
class Comparison:
    #: Whether some weights separate the two graphs.
    separated: bool
    _run: Run

    def explain(self) -> Explanation:
        return explain(self._run, GraphPair(0, 1), self._run.depth)


def _run(graph: Graph, model: Any, layers: int | str, settings: dict[str, Any]) -> Run:
    if not isinstance(graph, Graph):
        raise ExplorerError(
            f"expected a Graph, not {type(graph).__name__}; see explorer.load, from_networkx and from_pyg"
        )
    return Run(graph, Settings().changed(model=model, layers=layers, **settings))


def load(path: PathLike, **options: Any) -> Graph:
    """Read a file or folder. The options are the command line's: `directed`, `keep_parallel`, `graph`, `nodes`, ..."""
    return open_file(path, ReadOptions(**options)).graph


def refine(graph: Graph, model: Any = "wl", layers: int | str = 3, **settings: Any) -> Partitions:
    """The ideal partitions: the nodes that get equal embeddings for all weights. Needs no torch."""
    return Partitions(_run(graph, model, layers, settings))


def analyze(graph: Graph, model: Any = "gin", layers: int | str = 3, **settings: Any) -> Analysis:
    return Analysis(_run(graph, model, layers, settings))


def embed(graph: Graph, model: Any = "gin", layers: int | str = 3, **settings: Any) -> Array:
    """The last layer's embeddings, a row for each node."""
    return _run(graph, model, layers, settings).final_embedding()


def compare(first: Graph, second: Graph, model: Any = "gin", layers: int | str = STABLE, **settings: Any) -> Comparison:
    run = _run(side_by_side(first, second), model, layers, settings)
    return Comparison(bool(compare_pairs(run).separated), run)


def show(graph: Graph, second: Graph | None = None, **settings: Any) -> subprocess.Popen[bytes]:
    """Open the window, in a process of its own, and return that process at once."""
    require_display()
    drawings = tuple(Drawing.of(shown) for shown in (graph, second) if shown is not None)
    path = Path(tempfile.mkdtemp(prefix="gnn-explorer-")) / f"graph{SUFFIX}"
    save_project(Document(drawings, Settings().changed(**settings)), path)
    # The working folder makes the package importable from a plain checkout too.
    return subprocess.Popen([sys.executable, "-m", "explorer", "--temporary", str(path)], cwd=Path(__file__).parents[1])
