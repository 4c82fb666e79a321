"""The smallest pair of graphs, or of nodes in them, that a model confuses and another model or a count separates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer import progress
from explorer.analysis.computed_labels import ComputedLabel
from explorer.analysis.custom.against_wl import certain_classes, measured_output
from explorer.analysis.custom.finding import other_seeds
from explorer.analysis.pairs import GraphPair, NodePair
from explorer.analysis.run import Run
from explorer.arrays import Array, concatenated_ranges, first_members, number_rows
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.graph.parts import part, side_by_side, subgraph, union
from explorer.library import all_examples
from explorer.library.small_graphs import MAX_NODES, PAINTS, all_graphs
from explorer.models import (
    Settings,
    find_model,
)
from explorer.models.custom.model import OwnModel, TableModel
from explorer.models.declarations import GENERIC_WEIGHTS
from explorer.prose import counted, listed
from explorer.refinement.structure import Inputs, build_structure

LEVELS = ("graph", "node")
#: How many pairs of one size may fail their second trial before that size is given up.
_MAX_RETRIES = 30
#: Counting a pattern of k nodes takes about the sum of the degrees to the power k − 1. The library is tried up to this.
_MAX_COUNTING_STEPS = 2e7
#: The classes of the failing model in each pool of graphs, by its source, its number of nodes and the level.
KnownClasses = dict[tuple[str, int, str], Array]
_SMALL = "the small graphs"
_HARD_PAIR = "the hard pair"
PLAIN_INPUT: dict[str, Any] = {"features": None, "edge_feature": None, "edge_weight": None, "hidden_relations": ()}


@dataclass(frozen=True)
class Query:
    #: A model, or a property in which the two must differ.
    separates: Settings | ComputedLabel
    fails: Settings
    level: str = "graph"
    #: The small graphs are painted in every way with up to so many colours.
    colours: int = 1
    connected: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.colours <= len(PAINTS):
            raise ExplorerError(f"colours must be from 1 to {len(PAINTS)}, not {self.colours}")
        for settings in (self.separates, self.fails):
            if isinstance(settings, ComputedLabel):
                continue
            model = find_model(settings.model)
            model.check(settings)
            if isinstance(model, TableModel):
                raise ExplorerError(f"{model.title}: a table of embeddings cannot be run on other graphs")
            if model.verdict_for(settings) != "exact":
                raise ExplorerError(
                    f"the verdicts of {model.label(settings)} depend on a random draw, so none is the smallest"
                )

    @property
    def goal(self) -> str:
        """The other model, or the property as a plural such as "4-cycles"."""
        if isinstance(self.separates, Settings):
            return described(self.separates)
        return self.separates.title.removeprefix("the number of ").replace("the cut ", "cut ")

    @property
    def may_miss_pairs(self) -> bool:
        """Whether the failing model can merge small graphs that its ideal partition separates."""
        return Run(Graph(), self.on_plain_input().fails).verdict_on(self.level) == "bound"

    def on_plain_input(self) -> Query:
        """Without the choices of attributes, which only the user's collection has."""
        plain = replace(self, fails=self.fails.changed(**PLAIN_INPUT))
        if isinstance(self.separates, ComputedLabel):
            return plain
        return replace(plain, separates=self.separates.changed(**PLAIN_INPUT))


@dataclass(frozen=True)
class Counterexample:
    """Two graphs of one size or, where both nodes lie in one graph, only that."""

    graphs: tuple[Graph, ...]
    #: At the level of nodes, the number of each in its graph.
    nodes: tuple[int, int] | None
    #: Where it was found.
    source: str
    #: The query as it was run on these graphs.
    query: Query

    @property
    def size(self) -> tuple[int, int]:
        return self.graphs[0].node_count, self.graphs[0].edge_count + self.graphs[-1].edge_count

    @property
    def graph(self) -> Graph:
        return self.graphs[0] if len(self.graphs) == 1 else side_by_side(*self.graphs)

    @property
    def items(self) -> tuple[int, int]:
        """The two graphs' or nodes' numbers in `graph`."""
        if self.nodes is None:
            return 0, 1
        if len(self.graphs) == 1:
            return self.nodes
        return self.nodes[0], self.nodes[1] + self.graphs[0].node_count

    @property
    def counts(self) -> list[float] | None:
        """The property's value for each of the two, where the search was for one."""
        if not isinstance(self.query.separates, ComputedLabel):
            return None
        values = self.query.separates.values(self.graph, self.query.level)[list(self.items)]
        return (values.astype(np.int64) if values.dtype == bool else values).tolist()


@dataclass
class Search:
    query: Query
    found: Counterexample | None = None
    #: Every graph of up to so many nodes was tried.
    complete_to: int = 0
    #: What else was searched, and what was left out and why.
    searched: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def is_smallest(self) -> bool:
        if self.found is None or self.query.may_miss_pairs:
            return False
        return self.found.size[0] <= self.complete_to + 1

    def _counting_headline(self) -> str:
        model = described(self.query.fails)
        goal = self.query.goal
        found = self.found
        if found is None or found.counts is None:
            return f"No counterexample: no two {self.query.level}s tried collide under {model} and differ in {goal}."
        nodes = counted(found.size[0], "node")
        items = f"two graphs of {nodes}"
        if found.nodes is not None:
            where = "a graph" if len(found.graphs) == 1 else "two graphs"
            items = f"{listed([found.graph.names[node] for node in found.items])}, in {where} of {nodes},"
        source = "" if found.source == _SMALL else f" They are from {found.source}."
        counts = listed([f"{count:g}" for count in found.counts])
        return f"{model} cannot count {goal}: {items} collide, and have {counts}.{source}"

    def headline(self) -> str:
        if isinstance(self.query.separates, ComputedLabel):
            return self._counting_headline()
        claim = f"that {self.query.goal} separates and {described(self.query.fails)} does not"
        if self.found is None:
            return f"Found no two {self.query.level}s {claim}."
        found = self.found
        nodes = counted(self.found.size[0], "node")
        if found.source != _SMALL:
            claim += f", from {found.source}"
        if found.nodes is None:
            return f"Two graphs of {nodes} {claim}."
        names = listed([found.graph.names[node] for node in found.items])
        where = "a graph" if len(found.graphs) == 1 else "two graphs"
        return f"Two nodes {claim}: {names}, in {where} of {nodes}."

    def coverage(self) -> str:
        """How far the search was complete."""
        kind = "connected graph" if self.query.connected else "graph"
        paint = f", painted with up to {self.query.colours} colours," if self.query.colours > 1 else ""
        sentences = [f"Every {kind} of up to {counted(self.complete_to, 'node')}{paint} was tried."]
        if self.searched:
            sentences.append(f"Then {listed(self.searched)}.")
        if self.query.may_miss_pairs:
            sentences.append(f"With max readout, {described(self.query.fails)} may fail on more pairs than this finds.")
        if self.found is not None:
            sentences.append("None has fewer nodes." if self.is_smallest else "A smaller pair may exist.")
        elif isinstance(self.query.separates, ComputedLabel):
            sentences.append("That proves nothing about larger graphs.")
        elif self.query.colours == 1:
            sentences.append("Some models differ only on painted graphs: try 2 colours.")
        return " ".join([*sentences, *(f"Left out {what}." for what in self.skipped)])


def described(settings: Settings) -> str:
    """The model's label, with the options and the depth that it does not show."""
    model = find_model(settings.model)
    label = model.label(settings)
    if isinstance(model, OwnModel):
        return label
    if not model.has_default_options(settings) and label == model.label(settings.changed(options={})):
        label += f" ({', '.join(f'{name}={value}' for name, value in settings.options.items())})"
    return label if isinstance(settings.layers, str) else f"{label} with {counted(settings.layers, 'layer')}"


def _classes(graph: Graph, settings: Settings | ComputedLabel, level: str) -> Array:
    if isinstance(settings, ComputedLabel):
        return number_rows(settings.values(graph, level).astype(np.float64).round(12))
    run = Run(graph, settings)
    if level == "graph":
        return run.model.final_graph_classes(run)
    if isinstance(run.model, OwnModel):
        return certain_classes(run, level)
    return run.ideal(run.depth)


def _only(collection: Graph, numbers: Array) -> Graph:
    sizes = np.bincount(collection.parts, minlength=collection.graph_count)
    nodes = concatenated_ranges((np.cumsum(sizes) - sizes)[numbers], sizes[numbers])
    return replace(subgraph(collection, nodes), part_starts=np.cumsum([0, *sizes[numbers]]))


def _cheapest_pairs(together: Array, apart: Array, costs: Array) -> Array:
    """Items of one class in `together` and two in `apart`: for each class of both, its cheapest with the next."""
    order = np.argsort(costs, kind="stable")
    together = number_rows(together[order])
    apart = apart[order]
    leader = first_members(together)[together]
    others = first_members(number_rows(together, apart))
    others = np.sort(others[others != leader[others]])
    pairs = np.column_stack([order[leader[others]], order[others]])
    return pairs[np.argsort(costs[pairs].sum(axis=1), kind="stable")]


def _collide_with_other_seeds(example: Counterexample) -> bool:
    """A measured collision may be the luck of one draw of weights, which would prove nothing about the model."""
    query = example.query
    run = Run(example.graph, query.fails)
    if not run.runs_user_code:
        return True
    if measured_output(run).numbering_matters:
        raise ExplorerError(f"the output of {run.label} depends on the numbering or on chance, so no pair is a proof")
    reseeded = (_classes(example.graph, query.fails.changed(seed=seed), query.level) for seed in other_seeds(run))
    return all(len(set(classes[list(example.items)])) == 1 for classes in reseeded)


def _holds(example: Counterexample) -> bool:
    """Whether the pair is a counterexample on its own too, as the user will see it."""
    query = example.query
    (first, second) = example.items
    together, apart = (_classes(example.graph, settings, query.level) for settings in (query.fails, query.separates))
    if together[first] != together[second] or apart[first] == apart[second]:
        return False
    if isinstance(query.separates, ComputedLabel):
        return _collide_with_other_seeds(example)
    run = Run(example.graph, query.separates)
    if run.verdict_on(query.level) != "bound":
        return True
    # An upper bound proves nothing, so some weights must separate them.
    subject = GraphPair(first, second) if query.level == "graph" else NodePair(first, second)
    return not subject.collides(run.varied(**GENERIC_WEIGHTS), run.depth)


def _check_countable(graphs: Graph, label: ComputedLabel) -> None:
    degrees = np.bincount(np.concatenate([graphs.sources, graphs.targets])).astype(np.float64)
    if (degrees ** ((label.pattern_size or 3) - 1)).sum() > _MAX_COUNTING_STEPS:
        raise LimitError("they are too dense to count in")


def _search_one_size(
    pool: Graph, numbers: Array, query: Query, source: str, known: KnownClasses
) -> Counterexample | None:
    """Among the graphs of these numbers, which all have as many nodes."""
    if len(numbers) < (2 if query.level == "graph" else 1):
        return None
    graphs = _only(pool, numbers)
    size = graphs.node_count // len(numbers)
    if isinstance(query.separates, ComputedLabel) and source.startswith(_HARD_PAIR):
        _check_countable(graphs, query.separates)
    key = (source, size, query.level)
    if key not in known:
        known[key] = _classes(graphs, query.fails, query.level)
    together = known[key]
    if query.level == "graph":
        # The stronger model is usually the dearer, and need see only the graphs that the other confuses.
        confused = np.flatnonzero(np.bincount(together)[together] > 1)
        if not len(confused):
            return None
        graphs = _only(graphs, confused)
        numbers = numbers[confused]
        together = together[confused]
    owners = np.arange(len(numbers)) if query.level == "graph" else graphs.parts
    edges = np.bincount(graphs.parts[graphs.sources], minlength=len(numbers))
    pairs = _cheapest_pairs(together, _classes(graphs, query.separates, query.level), edges[owners])
    for first, second in pairs[:_MAX_RETRIES].tolist():
        chosen = tuple(part(pool, int(number)) for number in dict.fromkeys(numbers[owners[[first, second]]]))
        nodes = (first % size, second % size) if query.level == "node" else None
        example = Counterexample(chosen, nodes, source, query)
        if _holds(example):
            return example
    if len(pairs) > _MAX_RETRIES:
        raise LimitError(f"the first {_MAX_RETRIES} pairs among them did not hold when run alone")
    return None


def _eligible(pool: Graph, connected: bool) -> Array:
    """The number of nodes of each graph, or 0 where it is not to be searched."""
    sizes = np.bincount(pool.parts, minlength=pool.graph_count)
    if connected:
        pieces = first_members(build_structure(pool, Inputs(features=()), reads_relations=True).components())
        sizes[np.bincount(pool.parts[pieces], minlength=len(sizes)) > 1] = 0
    return sizes


def _search_small(search: Search, known: KnownClasses) -> None:
    query = search.query.on_plain_input()
    for size in range(1, MAX_NODES + 1):
        progress.report(f"Trying every graph of {counted(size, 'node')}", size / (MAX_NODES + 1))
        try:
            pool = all_graphs(size, query.colours)
            numbers = np.flatnonzero(_eligible(pool, query.connected))
            search.found = _search_one_size(pool, numbers, query, _SMALL, known)
        except LimitError as error:
            search.skipped.append(f"the graphs of {size} nodes: {error}")
            return
        search.complete_to = size
        if search.found is not None:
            return


def hard_pairs() -> dict[str, Graph]:
    """The library's hard pairs by title, each as a collection of two."""
    built = {example.title: example.build() for example in all_examples().values() if example.shelf == "Hard pairs"}
    return {title: union(graphs) for title, graphs in built.items() if len(graphs) == 2}


def _larger_pools(search: Search, collection: Graph | None) -> Iterator[tuple[Graph, Query, str]]:
    if collection is not None:
        name = collection.title or "the collection"
        search.searched.append(f"the {counted(collection.graph_count, 'graph')} of {name}")
        yield collection, search.query, name
    if pairs := hard_pairs():
        search.searched.append(f"the library's {counted(len(pairs), 'hard pair')}")
    for title, pair in pairs.items():
        yield pair, search.query.on_plain_input(), f"{_HARD_PAIR} {title}"


def find_counterexample(query: Query, collection: Graph | None = None, known: KnownClasses | None = None) -> Search:
    """Smallest means the fewest nodes, then the fewest edges. The two graphs have equal numbers of nodes."""
    search = Search(query)
    known = {} if known is None else known
    _search_small(search, known)
    if search.found is not None:
        return search
    trials = []
    for pool, pool_query, source in _larger_pools(search, collection):
        sizes = _eligible(pool, query.connected)
        trials += [
            (size, pool, np.flatnonzero(sizes == size), pool_query, source) for size in set(sizes.tolist()) - {0}
        ]
    for number, (size, pool, numbers, pool_query, source) in enumerate(sorted(trials, key=lambda trial: trial[0])):
        progress.report(f"Trying {source}", number / len(trials))
        try:
            search.found = _search_one_size(pool, numbers, pool_query, source, known)
        except LimitError as error:
            search.skipped.append(f"the graphs of {size} nodes in {source}: {error}")
        if search.found is not None:
            break
    return search
