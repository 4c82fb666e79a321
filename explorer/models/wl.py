"""The Weisfeiler-Leman test (1968), which bounds the message-passing models."""

from __future__ import annotations

from explorer.models.base import Model
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure
from explorer.refinement.wl import WLRefinement


class WL(Model):
    name = "wl"
    title = "1-WL"
    summary = "Gives two nodes one colour when their own colours and the multisets of their neighbours' colours agree."
    rank = 0
    has_weights = False
    reads_relations = True

    def equation(self, settings: Settings) -> str:
        return r"c_v' = \mathrm{HASH}\left(c_v,\ \{\!\!\{\, c_u : u \in N(v) \,\}\!\!\}\right)"

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        return WLRefinement(structure, structure.colours)


MODELS = (WL(),)
