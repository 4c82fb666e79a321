"""A round of 4-WL that does its work once for all the triples that a symmetry maps onto one another."""

import numpy as np

from explorer import progress
from explorer.arrays import Array, first_members
from explorer.refinement.arcs import Arcs
from explorer.refinement.coloured import Coloured
from explorer.refinement.search_tree import automorphisms


class TripleOrbits:
    """One pair (u, v) stands for each orbit of pairs. A table has a row for each, with a value for every x."""

    def __init__(self, graph: Coloured) -> None:
        size = len(graph)
        self._size = size
        symmetries = automorphisms(graph)
        pair_images = (symmetries[:, :, None] * size + symmetries[:, None, :]).reshape(len(symmetries), size**2)
        pairs = np.tile(np.arange(size**2), len(symmetries))
        orbits = Arcs(size**2, pairs, pair_images.ravel()).components()
        leaders = first_members(orbits)
        self.firsts, self.seconds = np.divmod(leaders, size)
        #: How many pairs each row stands for.
        self.sizes = np.bincount(orbits)
        self._places = self._find_places(leaders, symmetries, pair_images).reshape(size, size, size)

    def _find_places(self, leaders: Array, symmetries: Array, pair_images: Array) -> Array:
        """Where a flattened table holds the value of each triple, by a breadth-first search from the leading pairs."""
        size = self._size
        places = np.empty((size**2, size), dtype=np.int32)
        places[leaders] = np.arange(len(leaders) * size).reshape(len(leaders), size)
        reached = np.zeros(size**2, dtype=bool)
        reached[leaders] = True
        inverses = np.argsort(symmetries, axis=1)
        frontier = leaders
        while not reached.all():
            before = reached.copy()
            for images, inverse in zip(pair_images, inverses, strict=True):
                sources = frontier[~reached[images[frontier]]]
                places[images[sources]] = places[sources].take(inverse, axis=1)
                reached[images[sources]] = True
            frontier = np.flatnonzero(reached & ~before)
        return places

    def sums_of_products(self, f: Array, g: Array, h: Array) -> Array:
        """The table of Σ_w f(w, v, x) · g(u, w, x) · h(u, v, w), from three tables of integers that wrap around."""
        g_by_first = {u: g.take(self._places[u]) for u in np.unique(self.firsts).tolist()}
        sums = np.empty_like(h)
        for v in np.unique(self.seconds).tolist():
            progress.report("Refining triples of nodes", v / self._size)
            f_of_v = f.take(self._places[:, v])
            for row in np.flatnonzero(self.seconds == v).tolist():
                np.einsum("wx,wx,w->x", f_of_v, g_by_first[int(self.firsts[row])], h[row], out=sums[row])
        return sums
