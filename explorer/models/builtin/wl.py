"""The Weisfeiler-Leman test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from explorer.models.declarations import (
    EQUAL_TO_WL,
    Cause,
    Failure,
    Family,
    Reference,
    Suggestion,
)
from explorer.models.roles import ExactRefinement, MessagePassing
from explorer.models.runtime.wl_on_device import refine_by_wl
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure


class WL(ExactRefinement, MessagePassing):
    """Colour refinement, the limit of message passing.

    Each round, a node's new colour stands for its old one and the multiset of its neighbours' colours. Two nodes
    share a colour after k rounds exactly when their computation trees of depth k are isomorphic.

    On a path, the second node is told from the third in two rounds. Two 4-regular graphs of one size never differ:

    >>> from explorer import analyze, compare
    >>> from explorer.graph.generators import path, skip_links
    >>> analyze(path(5), "wl").explain(1, 2).first_differ
    2
    >>> compare(skip_links(8, 2), skip_links(8, 3), "wl").separated
    False

    Weisfeiler and Leman, The Reduction of a Graph to Canonical Form and the Algebra Which Appears Therein (1968).
    """

    name = "wl"
    title = "1-WL"
    summary = "Gives two nodes one colour when their own colours and the multisets of their neighbours' colours agree."
    family = Family.TESTS
    rank = 0
    bounds = EQUAL_TO_WL
    serves_as: ClassVar = {Reference.WL_TEST: {}}
    landmarks = ({},)
    reads_relations = True

    def equation(self, settings: Settings) -> str:
        return r"c_v' = \mathrm{HASH}\left(c_v,\ \{\!\!\{\, c_u : u \in N(v) \,\}\!\!\}\right)"

    def remedies(self, failure: Failure) -> Iterator[Suggestion]:
        if failure.cause in (Cause.DEPTH, Cause.AGGREGATOR):
            yield "Switch to 1-WL", {"model": self.name}  # for depths that floats do not survive

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        return refine_by_wl(structure, settings)


MODELS = (WL(),)
