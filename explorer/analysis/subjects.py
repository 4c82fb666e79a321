"""The two things that a verdict is about: two nodes, or two graphs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.analysis.coincidence import relative_distance
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.models.base import pooled_classes
from explorer.prose import shortened
from explorer.refinement.symmetry import Budget, Coloured, isomorphism


@dataclass(frozen=True)
class Subject:
    first: int
    second: int
    #: What it means for the two to be symmetric, as a sentence.
    symmetry: ClassVar[str]

    def names(self, run: Run) -> str:
        raise NotImplementedError

    def apart(self, run: Run, classes: Array) -> bool:
        """Whether this partition of the nodes separates the two."""
        raise NotImplementedError

    def distance(self, run: Run, layer: int) -> float:
        raise NotImplementedError

    def collides(self, run: Run, layer: int) -> bool:
        raise NotImplementedError

    def symmetric(self, run: Run, budget: Budget) -> bool:
        raise NotImplementedError

    def first_apart(self, run: Run, since: int = 0) -> int | None:
        return run.refinement.first_round(lambda classes: self.apart(run, classes), since)

    def ever_apart(self, run: Run) -> bool:
        return self.first_apart(run, since=1) is not None


class NodePair(Subject):
    symmetry = "They are symmetric: an automorphism maps one onto the other"

    def names(self, run: Run) -> str:
        return " and ".join(shortened(run.graph.names[node], 40) for node in (self.first, self.second))

    def apart(self, run: Run, classes: Array) -> bool:
        return bool(classes[self.first] != classes[self.second])

    def distance(self, run: Run, layer: int) -> float:
        rows, row_of = run.embeddings(layer)
        return float(relative_distance(rows[row_of[self.first]], rows[row_of[self.second]]))

    def collides(self, run: Run, layer: int) -> bool:
        return not self.apart(run, run.actual(layer))

    def symmetric(self, run: Run, budget: Budget) -> bool:
        return run.orbits.joins(self.first, self.second, budget)

    def ever_apart(self, run: Run) -> bool:
        return self.apart(run, run.refinement.finest)


class GraphPair(Subject):
    symmetry = "They are isomorphic: the same graph, numbered differently"

    def names(self, run: Run) -> str:
        return "Graphs A and B" if run.graph.graph_count == 2 else f"Graphs {self.first} and {self.second}"

    def apart(self, run: Run, classes: Array) -> bool:
        pooled = pooled_classes(run.graph, classes, run.settings.readout)
        return bool(pooled[self.first] != pooled[self.second])

    def distance(self, run: Run, layer: int) -> float:
        return float(relative_distance(run.readout(layer, self.first), run.readout(layer, self.second)))

    def collides(self, run: Run, layer: int) -> bool:
        if not run.model.has_weights:
            return not self.apart(run, run.ideal(layer))
        row_of = run.embeddings(layer).row_of
        return not self.apart(run, row_of) or self.distance(run, layer) <= run.settings.tolerance

    def mapping(self, run: Run, budget: Budget) -> Array | None:
        """For each node of the first graph, in order, its image in the second."""
        whole = Coloured.of(run.structure)
        nodes, images = (np.flatnonzero(run.graph.parts == part) for part in (self.first, self.second))
        found = isomorphism(whole.only(nodes), whole.only(images), budget)
        return None if found is None else images[found]

    def symmetric(self, run: Run, budget: Budget) -> bool:
        return self.mapping(run, budget) is not None
