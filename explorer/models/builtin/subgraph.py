"""The tests that bound subgraph GNNs with a marked node."""

from __future__ import annotations

from explorer.models.declarations import Bounds, Case, Family
from explorer.models.options import Option
from explorer.models.roles import ExactRefinement
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.node_pairs import CopyRefinement, check_size
from explorer.refinement.structure import Structure

_LABELS = {"none": "Subgraph WL (DS)", "all": "Subgraph WL (DSS)", "neighbours": "Subgraph WL"}
_SHARED = {
    "none": "",
    "all": r",\ \chi_{\cdot v},\ \{\!\!\{\, \chi_{\cdot w} : w \in N(v) \,\}\!\!\}",
    "neighbours": r",\ \{\!\!\{\, \chi_{wv} : w \in N(u) \,\}\!\!\}",
}


class SubgraphWL(ExactRefinement):
    """1-WL in a copy of the graph for each node u, in which u is marked. χ(u, v) is the colour of v in that copy.

    A node's colour is the multiset of the colours in its own copy. Every form lies below 3-WL.

    Options:
        sharing: what v hears from other copies. "none" is DS-GNN. "all" is DSS-GNN: the multiset of its colours in
            all copies, and those of its neighbours. "neighbours" is SSWL: its colours in the copies of u's neighbours.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "subgraph", sharing="none").separated
    True

    Zhang, Feng, Du, He and Wang, A Complete Expressiveness Hierarchy for Subgraph GNNs via Subgraph Weisfeiler-Lehman
    Tests (2023).
    """

    name = "subgraph"
    title = "Subgraph WL"
    summary = "Runs 1-WL in one copy of the graph for each marked node. The bound of DS-GNN, DSS-GNN and SSWL."
    family = Family.TESTS
    rank = 39
    bounds = Bounds(lower=("wl", "idgnn"), upper=("3wl",))
    landmarks = ({"sharing": "none"}, {})
    reads_relations = True
    costly = True
    is_remedy = False
    views = ("copies",)
    options = (
        Option("sharing", "Sharing", "neighbours", "Which copies hear each other: DS, DSS or SSWL.", tuple(_LABELS)),
    )

    def label(self, settings: Settings) -> str:
        return _LABELS[self.option(settings, "sharing")]

    def equation(self, settings: Settings) -> str:
        own_copy = r"\chi_{uv},\ \{\!\!\{\, \chi_{uw} : w \in N(v) \,\}\!\!\}"
        return r"\chi_{uv}' = \mathrm{HASH}\left(" + own_copy + _SHARED[self.option(settings, "sharing")] + r"\right)"

    def bounds_in(self, case: Case) -> Bounds:
        if case.level == "link":  # it reads a link by its ends, where ID-GNN marks one of them
            return Bounds(("wl",), self.bounds.upper)
        return self.bounds

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        check_size(structure, self.title)
        return CopyRefinement(structure, self.option(settings, "sharing"))


MODELS = (SubgraphWL(),)
