"""3-WL and 4-WL."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from explorer.arrays import Array
from explorer.models.base import LinkReading
from explorer.models.declarations import (
    Bounds,
    Family,
    Reference,
)
from explorer.models.model_run import ModelRun
from explorer.models.roles import ExactRefinement
from explorer.models.runtime.devices import float64_device, reporting_memory
from explorer.models.settings import STABLE, Settings
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure
from explorer.refinement.tuples import TupleRefinement, Tuples, check_size


class Folklore(ExactRefinement):
    reads_relations = True
    costly = True
    refines_with_torch = True
    #: How many nodes a coloured tuple has.
    length: ClassVar[int]

    def tuples(self, structure: Structure, settings: Settings) -> Tuples:
        check_size(structure, self.length)  # before torch loads, so that a refusal is quick
        return Tuples(structure, self.length, float64_device(settings.device))

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        """A node has the colour of the tuple that repeats it."""
        diagonal = np.repeat(np.arange(structure.node_count)[:, None], 2, axis=1)
        return TupleRefinement(self.tuples(structure, settings), diagonal, structure.colours, reporting_memory)

    def read_links(self, run: ModelRun, links: Array) -> LinkReading:
        refinement = TupleRefinement(self.tuples(run.structure, run.settings), links, None, reporting_memory)
        return LinkReading(refinement, np.repeat(np.arange(len(links))[:, None], 2, axis=1))

    def final_graph_classes(self, run: ModelRun) -> Array:
        if run.settings.layers != STABLE:
            return super().final_graph_classes(run)
        tuples = self.tuples(run.structure, run.settings)
        with reporting_memory():
            return tuples.graph_classes(np.arange(run.graph.graph_count))


class ThreeWL(Folklore):
    """3-WL, computed as the folklore test on pairs (2-FWL).

    Each round, the pair (u, v) hears the multiset of the colours of ((u, w), (w, v)) over all nodes w. It counts
    cycles of up to seven nodes, and confuses strongly regular graphs with equal parameters.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "3wl").separated
    True

    Cai, Fürer and Immerman, An Optimal Lower Bound on the Number of Variables for Graph Identification (1992).
    """

    name = "3wl"
    title = "3-WL"
    summary = "Colours pairs of nodes, and refines each by all the triangles that it forms with a third node."
    family = Family.TESTS
    rank = 40
    bounds = Bounds(lower=("wl",))
    serves_as: ClassVar = {Reference.THREE_WL_TEST: {}}
    landmarks = ({},)
    length = 2
    views = ("pairs", "ties")

    def equation(self, settings: Settings) -> str:
        return r"c_{uv}' = \mathrm{HASH}\left(c_{uv},\ \{\!\!\{\, (c_{uw}, c_{wv}) : w \in V \,\}\!\!\}\right)"


class FourWL(Folklore):
    """4-WL, computed as the folklore test on triples (3-FWL).

    Each round, a triple hears, for every node w, the colours of the three triples that have w in place of one of its
    nodes. It counts 4-cliques, which 3-WL cannot.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "4wl").separated
    True

    Cai, Fürer and Immerman, An Optimal Lower Bound on the Number of Variables for Graph Identification (1992).
    """

    name = "4wl"
    title = "4-WL"
    summary = "Colours triples of nodes, and refines each by what it forms with every fourth node."
    family = Family.TESTS
    rank = 41
    bounds = Bounds(lower=("3wl",))
    length = 3
    views = ("pairs", "ties")

    def equation(self, settings: Settings) -> str:
        return (
            r"c_{uvx}' = \mathrm{HASH}\left(c_{uvx},\ "
            r"\{\!\!\{\, (c_{wvx}, c_{uwx}, c_{uvw}) : w \in V \,\}\!\!\}\right)"
        )


MODELS = (ThreeWL(), FourWL())
