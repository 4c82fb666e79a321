"""The classes of nodes that a model cannot tell apart, layer by layer."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from explorer import progress
from explorer.analysis.causes import CAUSES
from explorer.analysis.collisions import find_collisions
from explorer.analysis.pairs import NodePair, named_nodes
from explorer.analysis.run import Run
from explorer.api.explain import ExplainResult, explanation_of
from explorer.api.inputs import Data, notes_of, open_input
from explorer.api.keywords import naming_keywords
from explorer.api.options import parse_options
from explorer.api.result import Result
from explorer.arrays import Array
from explorer.export import html
from explorer.export.embeddings import checked_layer, layer_number
from explorer.export.notebook import layers_picture
from explorer.models.settings import STABLE
from explorer.prose import counted, listed

_GROUPS_SHOWN = 10
_COUNTS_SHOWN = 20


class Partitions(Result):
    """A model's ideal classes, layer by layer."""

    @progress.displayed()
    def __init__(self, run: Run) -> None:
        self._run = run
        #: The nodes' names, in the order of every array.
        self.nodes: tuple[str, ...] = run.graph.names
        #: The number of ideal classes at each layer, from 0.
        self.classes: list[int] = [run.refinement.count(layer) for layer in range(run.rounds + 1)]
        #: The last layer: the one asked for, or the one at which the partition is stable.
        self.layers: int = run.rounds
        #: "exact", "bound", "given the draw" or "statistical".
        self.verdict: str = run.verdict_on("node")
        self.notes = notes_of(run)

    @progress.displayed()
    def ideal(self, layer: int | str | None = None) -> Array:
        """A class number for each node. By default, at the last layer."""
        if layer == STABLE:
            return self._run.refinement.stable().copy()
        return self._run.ideal(self.layers if layer is None else layer_number(layer)).copy()

    def _headline(self) -> str:
        return f"{self._run.label}, {counted(self.layers, 'layer')}, on {self._run.graph.summary()}"

    def _counts(self) -> list[tuple[str, str]]:
        counts = [f"{count:,}" for count in self.classes]
        if len(counts) > _COUNTS_SHOWN:
            counts[_COUNTS_SHOWN - 2 : -1] = ["…"]
        bound = ", an upper bound" if self.verdict == "bound" else ""
        return [(f"ideal classes from layer 0{bound}", f"{'  '.join(counts)} ({self._run.stability()})")]

    @property
    def text(self) -> str:
        return "\n".join([self._headline(), *(f"{what}: {counts}" for what, counts in self._counts())])

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self._run.settings.model,
            "layers": self.layers,
            "verdict": self.verdict,
            "nodes": list(self.nodes),
            "ideal": self.ideal().tolist(),
            "classes": list(self.classes),
        }

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self._headline())
        yield layers_picture(self._run, self._run.depth)
        yield html.table((), [(what.capitalize(), counts.replace("  ", " → ")) for what, counts in self._counts()])


class Analysis(Partitions):
    """The ideal classes, and what the torch model with these weights makes of them."""

    def _headline(self) -> str:
        return f"{self._run.label}, {counted(self._run.layer_count, 'layer')}, on {self._run.graph.summary()}"

    def _layer(self, layer: int | None) -> int:
        return checked_layer(self._run, layer)

    @naming_keywords()
    @progress.displayed()
    def actual(self, layer: int | None = None) -> Array:
        """A class number for each node; nodes share one when their embeddings coincide."""
        return self._run.actual(self._layer(layer)).copy()

    @naming_keywords()
    @progress.displayed()
    def embedding(self, layer: int | None = None) -> Array:
        """A row for each node. Your own model has its states after each message-passing layer, and then its output."""
        layer = self._layer(layer)
        is_pooled = layer == self._run.depth and self._run.pools_by_itself
        return self._run.output() if is_pooled else self._run.embedding(layer)

    @naming_keywords()
    def explain(self, u: object, v: object, layer: int | None = None) -> ExplainResult:
        """Whether the nodes of these names collide, and why."""
        pair = NodePair(*named_nodes(self._run.graph, [str(u), str(v)]))
        return explanation_of(self._run, pair, self._layer(layer))

    def _counts(self) -> list[tuple[str, str]]:
        run = self._run
        if run.runs_user_code:
            own = "  ".join(f"{run.actual_count(layer):,}" for layer in range(run.depth + 1))
            [(_, wl)] = super()._counts()
            return [("1-WL's classes from round 0", wl), ("actual classes from the input to the output", own)]
        actual = (f"actual classes at layer {self.layers}", f"{run.actual_count(self.layers):,}")
        return [*super()._counts(), actual]

    @cached_property
    def _groups(self) -> tuple[int, list[tuple[str, str]]]:
        """How many groups of nodes collide, and the members and cause of the first few."""
        collisions = find_collisions(self._run, self._run.depth)
        rows = []
        for group in collisions[:_GROUPS_SHOWN]:
            rows.append((listed([self.nodes[node] for node in group.nodes]), CAUSES[group.cause]))
        return len(collisions), rows

    @property
    def text(self) -> str:
        count, rows = self._groups
        lines = [super().text, f"{counted(count, 'group')} of colliding nodes{':' if rows else ''}"]
        lines += [f"  {members}: {cause}" for members, cause in rows]
        if count > len(rows):
            lines.append(f"  and {count - len(rows):,} more (--json has every node's class)")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        with progress.displayed():
            return {**super().to_dict(), "actual": self._run.actual(self._layer(None)).tolist()}

    def html_blocks(self) -> Iterator[str]:
        yield from super().html_blocks()
        count, rows = self._groups
        if rows:
            yield html.table(("Nodes that collide (get the same embedding)", "Cause"), rows)
        if count > len(rows):
            yield html.note(f"And {counted(count - len(rows), 'more group')}; .actual() has every node's class.")


def refine(graph: Data, model: Any = "wl", layers: int | str | None = 3, **settings: Any) -> Partitions:
    """The ideal partitions: the classes of nodes that get equal embeddings whatever the weights. Needs no torch.

    Parameters
    ----------
    graph
        A path, a `Graph`, or an object of networkx, PyTorch Geometric, pandas, polars, scipy or numpy.
    model
        A model's name. None takes that of a project file.
    layers
        A number, or "stable" to go on until no class splits. None takes that of a project file.
    **settings
        The options that all commands share, such as `feature` and `direction`, and the model's own.

    Examples
    --------
    >>> import networkx as nx
    >>> refine(nx.path_graph(5), "wl", layers=3).classes
    [1, 2, 3, 3]

    References
    ----------
    Weisfeiler and Leman, "The reduction of a graph to canonical form and the algebra which appears therein", 1968.
    """
    return Partitions(open_input(graph, None, parse_options("refine", settings, model=model, layers=layers)).run)


def analyze(graph: Data, model: Any = "gin", layers: int | str | None = 3, **settings: Any) -> Analysis:
    """The ideal partitions beside the actual ones, in which nodes share a class if these weights embed them alike.

    Actual classes, embeddings and explanations are computed when first asked for.

    Parameters
    ----------
    graph, layers, **settings
        As for `refine`.
    model
        A model's name, "FILE.py:NAME", a table of embeddings, a torch module, or a function that makes one.

    Examples
    --------
    >>> import networkx as nx
    >>> analysis = analyze(nx.path_graph(5), "gin", layers=1)
    >>> analysis.classes, analysis.explain(1, 2).collide
    ([1, 2], True)

    References
    ----------
    Xu, Hu, Leskovec and Jegelka, "How powerful are graph neural networks?", ICLR 2019.
    """
    return Analysis(open_input(graph, None, parse_options("analyze", settings, model=model, layers=layers)).run)
