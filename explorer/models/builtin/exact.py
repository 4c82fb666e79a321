"""Orbits and isomorphism."""

from __future__ import annotations

from functools import cache
from typing import ClassVar

import numpy as np

from explorer import progress
from explorer.arrays import Array, members_by_class, number_rows
from explorer.models.base import LinkReading
from explorer.models.builtin.idgnn import IDGNN
from explorer.models.declarations import (
    Bounds,
    Family,
    Reference,
)
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.roles import ExactRefinement
from explorer.models.runtime.devices import float64_device
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.readouts import pooled_classes
from explorer.refinement.structure import Structure
from explorer.refinement.symmetry import Budget, Coloured, Orbits, isomorphism
from explorer.refinement.tuples import MAX_NODES, Tuples
from explorer.refinement.wl import stable_colours

SEARCH_SECONDS = 60.0
#: More graphs than this with one 1-WL histogram are sorted by a stronger invariant before any two are searched.
_CROWD = 8
_TRIPLES_UP_TO = 64


def one_step(start: Array, classes: Array) -> Refinement:
    """A partition that is found at once, as a history of one round."""
    return Refinement(start, lambda colours: number_rows(colours, classes))


def orbit_refinement(structure: Structure, seconds: float) -> Refinement:
    """Nodes of two graphs share an orbit only if an isomorphism of the whole graphs joins them."""

    @cache
    def search() -> Array:
        orbits = Orbits(Coloured.of(structure)).partition(Budget(seconds))
        return number_rows(orbits, pooled_classes(structure.graph, orbits, "sum")[structure.graph.parts])

    return Refinement(structure.colours, lambda colours: search())


def _isomorphism_classes(graphs: list[Coloured], buckets: Array, seconds: float) -> Array:
    """Only graphs of one bucket are searched, each pair with a budget of its own."""
    classes = np.arange(len(graphs))
    for done, members in enumerate(members_by_class(buckets)):
        progress.report("Testing for isomorphism", done / len(graphs))
        leaders: list[int] = []
        for graph in members.tolist():
            alike = (
                other for other in leaders if isomorphism(graphs[other], graphs[graph], Budget(seconds)) is not None
            )
            classes[graph] = next(alike, graph)
            if classes[graph] == graph:
                leaders.append(graph)
    return number_rows(classes)


class Exact(ExactRefinement):
    """The search for true symmetries, which bounds every model that ignores how the nodes are numbered.

    Two nodes share a class when an automorphism maps one onto the other, and two graphs when they are isomorphic. The
    search marks a node, refines the colours, and backtracks.

    Options:
        search_seconds: the processor time after which a search gives up.

    The two ends of a path are symmetric:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import path
    >>> analyze(path(5), "exact").explain(0, 4).cause
    'symmetric'

    McKay and Piperno, Practical Graph Isomorphism, II (2014).
    """

    name = "exact"
    title = "Exact (symmetry)"
    summary = "Searches for true symmetries: the orbits of the nodes, and isomorphisms between graphs."
    family = Family.TESTS
    rank = 42
    bounds = Bounds(lower=("4wl",))
    serves_as: ClassVar = {Reference.ISOMORPHISM_TEST: {}}
    reads_relations = True
    costly = True
    views = ("symmetry", "ties")
    options = (
        Option("search_seconds", "Search time", SEARCH_SECONDS, "Seconds before a search gives up.", (), 0, 86400),
    )

    def equation(self, settings: Settings) -> str:
        return r"u \sim v \;\Leftrightarrow\; \pi(u) = v \ \ \mathrm{for\ an\ automorphism}\ \pi"

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        return orbit_refinement(structure, self.option(settings, "search_seconds"))

    def read_links(self, run: ModelRun, links: Array) -> LinkReading:
        whole = Coloured.of(run.structure)
        parts = run.graph.parts
        marked = [whole.marked(u).marked(v).only(np.flatnonzero(parts == parts[u])) for u, v in links.tolist()]
        refinement, ends = IDGNN().read_links(run, links)
        buckets = number_rows(*refinement.stable()[ends].T)
        classes = _isomorphism_classes(marked, buckets, self.option(run.settings, "search_seconds"))
        items = np.repeat(np.arange(len(links))[:, None], 2, axis=1)
        return LinkReading(one_step(np.zeros(len(links), dtype=np.int64), classes), items)

    def final_graph_classes(self, run: ModelRun) -> Array:
        if run.settings.layers == 0:
            return super().final_graph_classes(run)
        graph = run.graph
        whole = Coloured.of(run.structure)
        buckets = pooled_classes(graph, stable_colours(whole.arcs, whole.colours), "sum")
        sizes = np.bincount(graph.parts, minlength=graph.graph_count)
        stronger = np.zeros_like(buckets)
        is_crowded = np.bincount(buckets)[buckets] > _CROWD
        for length, low, high in ((3, 0, _TRIPLES_UP_TO), (2, _TRIPLES_UP_TO, MAX_NODES[2])):
            crowded = np.flatnonzero(is_crowded & (sizes > low) & (sizes <= high))
            if len(crowded):
                tuples = Tuples(run.structure, length, float64_device(run.settings.device))
                stronger[crowded] = tuples.graph_classes(crowded, most_rounds=5 - length)
        graphs = [piece for _, piece in whole.pieces(graph.parts)]
        graphs += [whole.only(np.zeros(0, dtype=np.int64))] * (graph.graph_count - len(graphs))
        return _isomorphism_classes(graphs, number_rows(buckets, stronger), self.option(run.settings, "search_seconds"))


MODELS = (Exact(),)
