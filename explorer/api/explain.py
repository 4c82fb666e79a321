"""Why two nodes, two links or two graphs collide."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from explorer import progress
from explorer.analysis import explain as explaining
from explorer.analysis.pairs import LinkPair, NodePair, Subject, chosen_subject, named_nodes
from explorer.analysis.run import Run
from explorer.api.inputs import Data, open_input
from explorer.api.options import checked_seconds, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.notebook import layers_picture
from explorer.refinement.budget import DEFAULT_SECONDS


class ExplainResult(explaining.Explanation, Result):  # type: ignore[misc]  # its notes are frozen
    """An explanation, with what it takes to draw it."""

    def __init__(self, found: explaining.Explanation, run: Run, layer: int, nodes: Sequence[int]) -> None:
        super().__init__(**{each.name: getattr(found, each.name) for each in fields(found)})
        #: What was merged or ignored in reading the data.
        self.reading_notes = run.graph.notes
        self._run = run
        self._layer = layer
        self._nodes = nodes

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # Another process gets the verdict alone, since the run can be huge.
        return explaining.Explanation, tuple(getattr(self, each.name) for each in fields(self))

    def to_dict(self) -> dict[str, Any]:
        witness = None
        if self.witness is not None:
            pattern = self.witness.pattern
            witness = {"pattern": pattern.graph6, "name": pattern.name, "counts": list(self.witness.counts)}
        return {
            "collide": self.collide,
            "verdict": self.verdict,
            "cause": self.cause,
            "where": self.where,
            "first_differ": self.first_differ,
            "text": self.text,
            "distance": self.distance,
            "remedy": None if self.remedy is None else self.remedy.label,
            "witness": witness,
        }

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.headline)
        yield html.paragraph(f"{self.reason} {self.missed}".strip())
        if self.remedy is not None:
            yield html.paragraph(f"Remedy: {self.remedy.label}.")
        if self.collide is not None:
            yield layers_picture(self._run, self._layer, self._nodes)
        yield from map(html.note, self.reading_notes)


@progress.displayed()
def explanation_of(run: Run, pair: Subject, layer: int, seconds: float = DEFAULT_SECONDS) -> ExplainResult:
    nodes: tuple[int, ...] = ()
    if isinstance(pair, NodePair):
        nodes = (pair.first, pair.second)
    elif isinstance(pair, LinkPair):
        nodes = tuple(dict.fromkeys(pair.links.ravel().tolist()))
    return ExplainResult(explaining.explain(run, pair, layer, seconds), run, layer, nodes)


def explain(data: Data, *others: Any, budget: float = DEFAULT_SECONDS, **options: Any) -> ExplainResult:
    """Whether two nodes, links or graphs collide, which is to get the same embedding; if so, the cause and a remedy.

    Parameters
    ----------
    data
        A graph, in any form that `analyze` takes.
    *others
        The names of two of its nodes; or of four, for the links from the first to the second and from the third to
        the fourth; or a second graph; or a second graph and a node of each.
    budget
        Processor seconds for the search for a symmetry.
    **options
        `model`, `layers` and the other options that all commands share.

    Examples
    --------
    >>> import networkx as nx
    >>> found = explain(nx.path_graph(5), 1, 2, layers=1)
    >>> found.collide, found.first_differ
    (True, 2)

    References
    ----------
    Morris et al., "Weisfeiler and Leman go neural: higher-order graph neural networks", AAAI 2019.
    """
    if len(others) > 4:
        raise ExplorerError(
            "explain takes a graph and two of its nodes, four for two links, or two graphs and perhaps a node of each"
        )
    seconds = checked_seconds(budget)
    second = others[0] if len(others) in (1, 3) else None
    names = [str(name) for name in (others if second is None else others[1:])]
    given = open_input(data, second, parse_options("explain", options))
    if not names and given.graph.graph_count != 2:
        raise ExplorerError(f"{given.title}: name two of its nodes, or a second graph")
    pair = chosen_subject(given.run, named_nodes(given.graph, names))
    assert pair is not None
    with progress.displayed():
        return explanation_of(given.run, pair, given.run.depth, seconds)
