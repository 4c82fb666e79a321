"""Which pairs of graphs a model can separate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from explorer import progress
from explorer.analysis.comparison import Tally, compare_all_pairs, compare_pairs
from explorer.analysis.explain import NOT_COMPARABLE
from explorer.analysis.pairs import GraphPair
from explorer.analysis.run import Run
from explorer.api.explain import ExplainResult, explanation_of
from explorer.api.inputs import Data, notes_of, open_input
from explorer.api.keywords import naming_keywords
from explorer.api.options import parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError, LimitError
from explorer.export import html
from explorer.export.notebook import layers_picture, plain_picture
from explorer.models.settings import STABLE
from explorer.prose import counted, listed
from explorer.refinement.molecule_collisions import spelling_note


@dataclass(frozen=True, repr=False)
class _Verdicts(Result):
    _run: Run
    _tally: Tally
    notes: Sequence[str] = field(compare=False)

    @property
    def verdict(self) -> str:
        """Under "bound", a collision is certain and a separation is not."""
        return self._run.verdict_on("graph")

    @property
    def model(self) -> str:
        """The model's title."""
        return self._run.label

    @property
    def comparable(self) -> bool:
        """False where the model's output rests on a random draw for each graph."""
        return self._tally.comparable

    @property
    def results(self) -> list[bool | None] | None:
        """Whether each pair is separated: pair i is graphs 2i and 2i + 1. None where all pairs were asked for."""
        if self._tally.results is None:
            return None
        return [result if self.comparable else None for result in self._tally.results]

    def _outcome(self) -> str:
        raise NotImplementedError

    @property
    def text(self) -> str:
        if not self.comparable:
            return f"Graphs are not comparable under {self._run.label}. {NOT_COMPARABLE}"
        return f"{self._run.label} {self._outcome()}"

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"pairs": self._tally.pairs, "separated": self._tally.separated, "verdict": self.verdict}
        if self.results is not None:
            data["results"] = self.results
        if not self.comparable:
            data["comparable"] = False
        return data


class Comparison(_Verdicts):
    """The verdict on two graphs. It is true if they are separated."""

    @property
    def separated(self) -> bool | None:
        """Whether some weights separate the two graphs. None where a random draw makes them incomparable."""
        return bool(self._tally.separated) if self.comparable else None

    def __bool__(self) -> bool:
        return bool(self.separated)

    @naming_keywords()
    def explain(self) -> ExplainResult:
        return explanation_of(self._run, GraphPair(0, 1), self._run.depth)

    def _outcome(self) -> str:
        if not self.separated:
            return "does not separate the two graphs."
        if self.verdict == "bound":
            return "may separate the two graphs: this is only an upper bound."
        return "separates the two graphs."

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.text)
        try:
            yield layers_picture(self._run, self._run.depth) if self.comparable else plain_picture(self._run.graph)
        except LimitError:  # The verdict can be within reach where the classes of all nodes are not.
            yield plain_picture(self._run.graph)


class PairComparisons(_Verdicts):
    """The verdicts on the pairs of a collection."""

    @property
    def pairs(self) -> int:
        return self._tally.pairs

    @property
    def separated(self) -> int:
        """How many pairs some weights separate."""
        return self._tally.separated

    def _outcome(self) -> str:
        separated = f"{self.separated:,} of {counted(self.pairs, 'pair')}"
        together = self.pairs - self.separated
        if self.verdict == "bound":
            return f"separates at most {separated} and leaves at least {together:,} together: an upper bound."
        return f"separates {separated} and leaves {together:,} together."

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.text)
        results = self.results or []
        together = [f"({2 * pair}, {2 * pair + 1})" for pair, result in enumerate(results) if result is False]
        if together:
            yield html.paragraph(f"Left together, by index: {listed(together, 20)}.")


def compare(
    first: Data,
    second: Data = None,
    model: Any = "gin",
    layers: int | str | None = STABLE,
    *,
    pairs: bool = False,
    all_pairs: bool = False,
    **settings: Any,
) -> Comparison | PairComparisons:
    """Whether a model separates two graphs, which is whether some weights give them different readouts.

    The user's own model is run with the weights that it has, and its readouts are compared.

    Parameters
    ----------
    first, second
        Two graphs, in any form that `analyze` takes; or one collection.
    model, layers, **settings
        As for `analyze`. By default there are as many layers as can help.
    pairs, all_pairs
        Count the separated pairs of a collection: among graphs 0 and 1, 2 and 3, and so on; or among every two.

    Examples
    --------
    >>> import networkx as nx
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> compare(nx.cycle_graph(6), triangles, "gin").separated
    False
    >>> compare(nx.cycle_graph(6), triangles, "3wl").separated
    True

    References
    ----------
    Xu, Hu, Leskovec and Jegelka, "How powerful are graph neural networks?", ICLR 2019.
    """
    many = pairs or all_pairs
    if many and second is not None:
        raise ExplorerError("--pairs and --all-pairs take one collection")
    if pairs and all_pairs:
        raise ExplorerError("choose one of --pairs and --all-pairs")
    given = open_input(first, second, parse_options("compare", settings, model=model, layers=layers))
    if not many and given.graph.graph_count != 2:
        raise ExplorerError(f"{given.title}: name a second graph, or add --pairs or --all-pairs")
    with progress.displayed():
        run = given.run
        tally = compare_all_pairs(run) if all_pairs else compare_pairs(run)
        result_type = PairComparisons if many else Comparison
        notes = list(notes_of(run))
        if not many and tally.results is not None and tally.results[0]:
            spelling = spelling_note(run.graph, 0, 1)
            if spelling is not None:
                notes.append(spelling)
        return result_type(run, tally, notes)
