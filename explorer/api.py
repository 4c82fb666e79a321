"""The Python API. `explorer.__all__` lists what is promised."""

from __future__ import annotations

import inspect
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from explorer.analysis.comparison import compare_pairs
from explorer.analysis.explain import Explanation, explain
from explorer.analysis.pairs import GraphPair, NodePair, named_nodes
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.display import require_display
from explorer.errors import ExplorerError
from explorer.export.embeddings import checked_layer
from explorer.files import PathLike
from explorer.formats import ReadOptions, write_embeddings
from explorer.graph import Graph
from explorer.graph.parts import side_by_side
from explorer.models import Settings
from explorer.models.custom.model import ObjectModel
from explorer.models.custom.user_code import refuse_while_loading
from explorer.models.registry import adopt
from explorer.models.settings import STABLE
from explorer.prose import listed
from explorer.workspace.document import Document, Drawing, joined
from explorer.workspace.opening import open_file
from explorer.workspace.project import SUFFIX, save_project


def _whole(layer: object) -> int:
    if not isinstance(layer, Integral) or int(layer) < 0:
        raise ExplorerError(f"there is no layer {layer!r}; layers are numbered from 0")
    return int(layer)


class Partitions:
    """A model's ideal classes, layer by layer."""

    def __init__(self, run: Run) -> None:
        self._run = run
        #: The number of ideal classes at each layer, from 0.
        self.classes: list[int] = run.class_counts()
        #: What was ignored or assumed on the way to these classes.
        self.notes: list[str] = [*run.graph.notes, *run.notes]
        #: The last layer: the one asked for, or the one at which the partition is stable.
        self.layers: int = run.depth
        #: "exact", "bound", "given the draw" or "statistical".
        self.verdict: str = run.verdict_on("node")

    def ideal(self, layer: int | str | None = None) -> Array:
        """A class number for each node, in the order of `graph.names`. By default, at the last layer."""
        if layer == STABLE:
            return self._run.refinement.stable().copy()
        return self._run.ideal(self.layers if layer is None else _whole(layer)).copy()


class Analysis(Partitions):
    """The ideal classes, and what the torch model with these weights makes of them."""

    def _layer(self, layer: int | None) -> int:
        return self.layers if layer is None else checked_layer(self._run, _whole(layer))

    def actual(self, layer: int | None = None) -> Array:
        """A class number for each node; nodes share one when their embeddings coincide."""
        return self._run.actual(self._layer(layer)).copy()

    def embedding(self, layer: int | None = None) -> Array:
        """A row for each node."""
        return self._run.embedding(self._layer(layer))

    def explain(self, u: object, v: object, layer: int | None = None) -> Explanation:
        """Whether the nodes of these names collide, and why."""
        return explain(self._run, NodePair(*named_nodes(self._run.graph, [str(u), str(v)])), self._layer(layer))


@dataclass(frozen=True)
class Comparison:
    #: Whether some weights separate the two graphs. None where a random draw makes them incomparable.
    separated: bool | None
    _run: Run = field(repr=False)

    @property
    def verdict(self) -> str:
        """Under "bound", a collision is certain and a separation is not."""
        return self._run.verdict_on("graph")

    def __bool__(self) -> bool:
        return bool(self.separated)

    def explain(self) -> Explanation:
        return explain(self._run, GraphPair(0, 1), self._run.depth)


def _checked(graph: object) -> Graph:
    if not isinstance(graph, Graph):
        raise ExplorerError(
            f"expected a Graph, not {type(graph).__name__}; see explorer.load, from_networkx and from_pyg"
        )
    return graph


def _run(graph: Graph, model: Any, layers: int | str, settings: dict[str, Any]) -> Run:
    adopted = adopt(model)
    return Run(_checked(graph), Settings().changed(model=adopted.name, layers=layers, **settings))


def load(path: PathLike, **options: Any) -> Graph:
    """Read a file or folder. The options are the command line's: `directed`, `keep_parallel`, `graph`, `nodes`, ..."""
    known = list(ReadOptions.__dataclass_fields__)
    if unknown := [name for name in options if name not in known]:
        raise ExplorerError(f"load has no option {unknown[0]!r}; it has {listed(known, len(known))}")
    return open_file(path, ReadOptions(**options)).graph


def refine(graph: Graph, model: Any = "wl", layers: int | str = 3, **settings: Any) -> Partitions:
    """The ideal partitions: the nodes that get equal embeddings for all weights. Needs no torch."""
    return Partitions(_run(graph, model, layers, settings))


def analyze(graph: Graph, model: Any = "gin", layers: int | str = 3, **settings: Any) -> Analysis:
    """The ideal and actual partitions, the embeddings and the explanations, each computed when first asked for."""
    return Analysis(_run(graph, model, layers, settings))


def embed(graph: Graph, model: Any = "gin", layers: int | str = 3, **settings: Any) -> Array:
    """The last layer's embeddings, a row for each node."""
    return _run(graph, model, layers, settings).final_embedding()


def compare(first: Graph, second: Graph, model: Any = "gin", layers: int | str = STABLE, **settings: Any) -> Comparison:
    """Whether the model can separate two graphs. The user's own model is run, and its readouts are compared."""
    run = _run(side_by_side(_checked(first), _checked(second)), model, layers, settings)
    tally = compare_pairs(run)
    return Comparison(bool(tally.separated) if tally.comparable else None, run)


def _importable_name(source: Any) -> str | None:
    """FILE.py:NAME for a callable that another process can load by running just its file."""
    module, name = inspect.getmodule(source), getattr(source, "__name__", "")
    if module is None or module.__name__ == "__main__" or module.__package__ or vars(module).get(name) is not source:
        return None
    file = vars(module).get("__file__") or ""
    return f"{Path(file).absolute()}:{name}" if file.endswith(".py") else None


def show(graph: Graph, second: Graph | None = None, model: Any = "gin", **settings: Any) -> subprocess.Popen[bytes]:
    """Open the window, in a process of its own, and return that process at once.

    A model that exists only in this process is run here, and the window shows its embeddings.
    """
    refuse_while_loading()
    graphs = tuple(_checked(shown) for shown in ((graph,) if second is None else (graph, second)))
    run = _run(joined(graphs), _importable_name(model) or model, settings.pop("layers", 3), settings)
    require_display()
    rows = run.final_embedding() if isinstance(run.model, ObjectModel) else None
    folder, name = Path(tempfile.mkdtemp(prefix="gnn-explorer-")), run.model.name
    if rows is not None:
        name = str(folder / "embeddings.npz")
        write_embeddings(name, run.graph.names, rows, {})
    path, arguments, saved = folder / f"graph{SUFFIX}", [], run.settings
    if not run.model.has_ideal:
        # A project never runs the user's code, so the model is named on the command line.
        arguments, saved = ["--model", name], saved.changed(model="wl")
    save_project(Document(tuple(map(Drawing.of, graphs)), saved), path, {"colouring": "actual"} if arguments else None)
    # The working folder makes the package importable from a plain checkout too.
    command = [sys.executable, "-m", "explorer", "--temporary", str(path), *arguments]
    return subprocess.Popen(command, cwd=Path(__file__).parents[1])
