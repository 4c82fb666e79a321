"""GSN, the graph substructure network."""

from __future__ import annotations

import numpy as np

from explorer.arrays import Array, number_rows
from explorer.graph import Graph
from explorer.graph.parts import take_edges
from explorer.models.builtin.encoded import SUM_LAYER, EncodedSum
from explorer.models.declarations import Bounds, Case, Family
from explorer.models.options import Option
from explorer.models.settings import Settings
from explorer.refinement.features import Feature
from explorer.refinement.patterns import Pattern, connected_patterns, counts_at_nodes
from explorer.refinement.structure import Structure

#: The weakest test that counts all patterns of up to so many nodes.
_BOUNDED_BY = {3: "3wl", 4: "4wl", 5: "exact", 6: "exact"}


class GSN(EncodedSum):
    """Sum layers on an input that gains, for each small connected pattern, the number of induced copies at the node.

    Its ideal partition is 1-WL started from those counts. Patterns ignore labels and direction.

    Options:
        pattern_size: it counts all connected patterns from 3 nodes up to so many.

    Only the rook's graph has 4-cliques, which even 3-WL misses:

    >>> from explorer import compare
    >>> from explorer.library.hard import shrikhande_and_rook
    >>> [compare(*shrikhande_and_rook(), "gsn", pattern_size=size).separated for size in (3, 4)]
    [False, True]

    Bouritsas, Frasca, Zafeiriou and Bronstein, Improving Graph Neural Network Expressivity via Subgraph Isomorphism
    Counting (2023).
    """

    name = "gsn"
    title = "GSN"
    summary = "Gives each node its counts of small patterns as input, then sums the neighbours as usual."
    family = Family.BEYOND_WL
    rank = 37
    bounds = Bounds(lower=("wl",), upper=("4wl",))
    landmarks = ({},)
    costly = True
    is_remedy = False
    views = ("patterns",)
    options = (Option("pattern_size", "Pattern size", 4, "Count connected patterns of up to so many nodes.", (), 3, 6),)

    def label(self, settings: Settings) -> str:
        if self.has_default_options(settings):
            return self.title
        return f"{self.title} ({self.option(settings, 'pattern_size')} nodes)"

    def equation(self, settings: Settings) -> str:
        return rf"x_v \leftarrow x_v \,\Vert\, (\mathrm{{copies}}_P(v))_P,\quad {SUM_LAYER}"

    def bounds_in(self, case: Case) -> Bounds:
        by_default = super().bounds_in(Case(case.structure, case.settings.changed(options={}), case.level))
        return Bounds(by_default.lower, (_BOUNDED_BY[self.option(case.settings, "pattern_size")],))

    def patterns(self, settings: Settings) -> list[Pattern]:
        sizes = range(3, self.option(settings, "pattern_size") + 1)
        return [pattern for size in sizes for pattern in connected_patterns(size)]

    def counted_graph(self, structure: Structure) -> Graph:
        """Without the edges of hidden relations."""
        return take_edges(structure.graph, np.unique(structure.edges))

    def counts(self, structure: Structure, settings: Settings) -> Array:
        """Nodes × patterns."""
        graph = self.counted_graph(structure)
        # The largest size goes first, so that a refusal is quick.
        largest_first = [counts_at_nodes(graph, size) for size in range(self.option(settings, "pattern_size"), 2, -1)]
        return np.hstack(largest_first[::-1])

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        counts = self.counts(structure, settings)
        return structure.with_feature(Feature("pattern counts", number_rows(*counts.T), np.log1p(counts)))


MODELS = (GSN(),)
