"""SPD-WL and RD-WL: refinement by distances, which bounds Graphormer."""

from __future__ import annotations

import numpy as np

from explorer.arrays import number_rows
from explorer.models.declarations import Bounds, Case, Family
from explorer.models.options import Option
from explorer.models.roles import ExactRefinement
from explorer.models.settings import Settings
from explorer.refinement import node_pairs
from explorer.refinement.fingerprints import Rule
from explorer.refinement.structure import Structure
from explorer.refinement.wl import wl_rule


class DistanceWL(ExactRefinement):
    """Each round, a node hears the multiset of (distance, colour) over all nodes of its graph.

    Unreachable is a distance of its own. This bounds transformers whose attention is biased by distance, such as
    Graphormer. Where edges have categories or weights, a node hears those of its own edges too.

    Options:
        distance: "shortest" paths, which reveal cut edges, or "resistance", which reveals cut vertices too.

    Decalin and bicyclopentyl, which 1-WL confuses, differ in a cut edge:

    >>> from explorer import compare
    >>> from explorer.library.hard import decalin
    >>> compare(*decalin(), "spd").separated
    True

    Zhang, Luo, Wang and He, Rethinking the Expressive Power of GNNs via Graph Biconnectivity (2023).
    """

    name = "spd"
    title = "SPD-WL"
    summary = "Every node hears all others, each with its distance. The bound of Graphormer."
    family = Family.TESTS
    rank = 38
    bounds = Bounds(lower=("wl",), upper=("3wl",))
    landmarks = ({},)
    reads_relations = True
    costly = True
    is_remedy = False
    views = ("by-distance",)
    options = (
        Option("distance", "Distance", "shortest", "Shortest paths, or resistance.", ("shortest", "resistance")),
    )

    def uses_resistance(self, settings: Settings) -> bool:
        return self.option(settings, "distance") == "resistance"

    def label(self, settings: Settings) -> str:
        return "RD-WL" if self.uses_resistance(settings) else self.title

    def equation(self, settings: Settings) -> str:
        distance = "R" if self.uses_resistance(settings) else "d"
        return r"c_v' = \mathrm{HASH}\left(\{\!\!\{\, (" + distance + r"(v, u), c_u) : u \in V \,\}\!\!\}\right)"

    def blind_spot(self, settings: Settings) -> str:
        return "resistance does not say which nodes are neighbours"

    def bounds_in(self, case: Case) -> Bounds:
        if self.uses_resistance(case.settings):
            return Bounds(upper=self.bounds.upper)
        structure = case.structure
        # A marked copy learns nothing of the distances within another component.
        is_connected = structure.components().max(initial=-1) < len(np.unique(structure.graph.parts))
        if structure.two_way and (case.level == "graph" or is_connected):
            return Bounds(self.bounds.lower, ("subgraph", *self.bounds.upper))
        return self.bounds

    def check_size(self, structure: Structure, settings: Settings) -> None:
        max_nodes = node_pairs.MAX_NODES_FOR_RESISTANCE if self.uses_resistance(settings) else node_pairs.MAX_NODES
        node_pairs.check_size(structure, self.label(settings), max_nodes)

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        self.check_size(structure, settings)
        stacks = node_pairs.stacks_of(structure)
        if self.uses_resistance(settings):
            by_distance = node_pairs.distance_rule(stacks, node_pairs.resistance_keys(stacks))
            if structure.kinds is None and structure.weights is None:
                return by_distance
        else:
            distances = [node_pairs.shortest_distances(stack.adjacency()) for stack in stacks]
            by_distance = node_pairs.distance_rule(stacks, distances)
        by_edges = wl_rule(structure.with_weights_as_kinds())
        return lambda colours: number_rows(by_distance(colours), by_edges(colours))


MODELS = (DistanceWL(),)
