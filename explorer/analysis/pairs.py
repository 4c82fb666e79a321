"""The two things that a verdict is about: two nodes, two graphs, or two links."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.analysis.coincidence import relative_distance
from explorer.analysis.run import Run
from explorer.analysis.traits import node_name
from explorer.arrays import Array, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models.base import LinkReading
from explorer.models.settings import STABLE
from explorer.prose import shortened
from explorer.refinement.history import Refinement
from explorer.refinement.readouts import pooled_classes
from explorer.refinement.symmetry import Budget, Coloured, isomorphism

#: Depths up to this are tried before a model whose input follows its depth is taken to its end.
_SHALLOW = 8


@dataclass(frozen=True)
class Subject:
    first: int
    second: int
    #: What it means for the two to be symmetric, as a sentence.
    symmetry: ClassVar[str]
    #: "node", "link" or "graph".
    level: ClassVar[str]

    def each_name(self, run: Run) -> tuple[str, str]:
        raise NotImplementedError

    def names(self, run: Run) -> str:
        """Both, to start a sentence."""
        return " and ".join(self.each_name(run))

    def apart(self, run: Run, classes: Array) -> bool:
        """Whether this partition of the nodes separates the two."""
        raise NotImplementedError

    def distance(self, run: Run, layer: int) -> float | None:
        """The relative distance of their embeddings, if each has one."""
        return None

    def collides(self, run: Run, layer: int) -> bool:
        raise NotImplementedError

    def symmetric(self, run: Run, budget: Budget) -> bool:
        raise NotImplementedError

    def first_apart(self, run: Run, since: int = 0) -> int | None:
        """The first layer whose ideal partition separates them, looking on to stability."""
        history = self.history(run)
        if run.model.costly and history.only_splits:
            return next((k for k in history.until_stable(since) if self.apart(run, history.ideal(k))), None)
        return history.first_round(lambda classes: self.apart(run, classes), since)

    def history(self, run: Run) -> Refinement:
        return run.refinement

    def comparable(self, run: Run) -> bool:
        return not run.is_within_noise(self.first, self.second, self.level)

    def separated(self, run: Run, layer: int) -> bool:
        """The model's verdict at a layer: the ideal one or, where that is only a bound, the measured one."""
        if run.verdict == "statistical":
            return layer <= run.depth and not self.collides(run, layer)
        return self.apart(run, self.history(run).ideal(layer))

    def ideally_apart(self, run: Run, layer: int) -> bool:
        """Whether the run's ideal partition at this layer separates the two."""
        return self.apart(run, run.ideal(layer))

    def needed_depth(self, run: Run) -> int | None:
        """The fewest layers, from 1, with which this model separates them."""
        if run.verdict == "statistical":
            return next((layer for layer in range(1, run.depth + 1) if self.separated(run, layer)), None)
        if not run.model.input_follows_depth(run.settings):
            return self.first_apart(run, since=1)

        def enough(layers: int) -> bool:
            return self.separated(run.varied(layers=layers), layers)

        most = _SHALLOW // 2
        while not enough(most):
            if most == _SHALLOW and self.first_apart(run.varied(layers=STABLE)) is None:
                return None
            most *= 2
        return bisect_left(range(most), True, lo=1, key=enough)

    def ever_apart(self, run: Run) -> bool:
        return self.needed_depth(run) is not None


class NodePair(Subject):
    symmetry = "They are symmetric: renumbering can put one in the other's place and leave the graph the same"
    level = "node"

    def each_name(self, run: Run) -> tuple[str, str]:
        return node_name(run, self.first), node_name(run, self.second)

    def apart(self, run: Run, classes: Array) -> bool:
        return bool(classes[self.first] != classes[self.second])

    def distance(self, run: Run, layer: int) -> float:
        rows, row_of = run.embeddings(layer)
        return float(relative_distance(rows[row_of[self.first]], rows[row_of[self.second]]))

    def collides(self, run: Run, layer: int) -> bool:
        return not self.apart(run, run.actual(layer))

    def symmetric(self, run: Run, budget: Budget) -> bool:
        return run.orbits.joins(self.first, self.second, budget)

    def history(self, run: Run) -> Refinement:
        return run.focused(np.unique([self.first, self.second]))

    def ever_apart(self, run: Run) -> bool:
        return super().ever_apart(run) if run.model.costly else self.apart(run, run.refinement.finest)


class GraphPair(Subject):
    symmetry = "They are isomorphic: the same graph, numbered differently"
    level = "graph"

    def each_name(self, run: Run) -> tuple[str, str]:
        return ("A", "B") if run.graph.graph_count == 2 else (f"Graph {self.first}", f"Graph {self.second}")

    def names(self, run: Run) -> str:
        return "Graphs A and B" if run.graph.graph_count == 2 else f"Graphs {self.first} and {self.second}"

    def apart(self, run: Run, classes: Array) -> bool:
        pooled = pooled_classes(run.graph, classes, run.settings.readout)
        return bool(pooled[self.first] != pooled[self.second])

    def ideally_apart(self, run: Run, layer: int) -> bool:
        if layer == 0 and run.pools_dependent_inputs(0):
            classes = run.graph_classes(0)
            return bool(classes[self.first] != classes[self.second])
        return super().ideally_apart(run, layer)

    def separated(self, run: Run, layer: int) -> bool:
        return self.ideally_apart(run, 0) if layer == 0 else super().separated(run, layer)

    def first_apart(self, run: Run, since: int = 0) -> int | None:
        if since == 0 and self.ideally_apart(run, 0):
            return 0
        return super().first_apart(run, max(since, 1))

    def distance(self, run: Run, layer: int) -> float:
        return float(relative_distance(run.readout(layer, self.first), run.readout(layer, self.second)))

    def comparable(self, run: Run) -> bool:
        return run.verdict != "given the draw" and super().comparable(run)

    def collides(self, run: Run, layer: int) -> bool:
        if not run.model.has_ideal or run.verdict == "statistical":
            classes = run.graph_classes(layer)
            return bool(classes[self.first] == classes[self.second])
        if not run.model.has_weights:
            return not self.apart(run, run.ideal(layer))
        return not self.ideally_apart(run, layer) or self.distance(run, layer) <= run.settings.tolerance

    def mapping(self, run: Run, budget: Budget) -> Array | None:
        """For each node of the first graph, in order, its image in the second."""
        whole = Coloured.of(run.structure)
        nodes, images = (np.flatnonzero(run.graph.parts == part) for part in (self.first, self.second))
        found = isomorphism(whole.only(nodes), whole.only(images), budget)
        return None if found is None else images[found]

    def symmetric(self, run: Run, budget: Budget) -> bool:
        return self.mapping(run, budget) is not None


def with_reversed(run: Run, links: Array) -> Array:
    """In an undirected graph u–v is v–u, so each link is read from both its ends."""
    return np.vstack([links, links[:, ::-1] if run.structure.two_way else links])


def link_classes(reading: LinkReading, classes: Array) -> Array:
    """A class for each link, from a reading of `with_reversed` links and one of its partitions."""
    return number_rows(*np.sort(number_rows(*classes[reading.ends].T).reshape(2, -1), axis=0))


@dataclass(frozen=True)
class LinkPair(Subject):
    """The links from `first` to `first_end` and from `second` to `second_end`, whether or not they are edges."""

    symmetry = "They are symmetric: renumbering can put one link in the other's place and leave the graph the same"
    level = "link"
    first_end: int
    second_end: int

    @property
    def links(self) -> Array:
        return np.array([[self.first, self.first_end], [self.second, self.second_end]])

    def each_name(self, run: Run) -> tuple[str, str]:
        joint = "–" if run.structure.two_way else "→"
        first, second = (joint.join(shortened(node_name(run, node), 40) for node in link) for link in self.links)
        return first, second

    def names(self, run: Run) -> str:
        return f"The links {super().names(run)}"

    def _reading(self, run: Run) -> LinkReading:
        if np.diff(run.graph.parts[self.links]).any():
            raise ExplorerError("a link must join two nodes of one graph")
        return run.remembered(self, lambda: run.model.read_links(run, with_reversed(run, self.links)))

    def history(self, run: Run) -> Refinement:
        return self._reading(run).refinement

    def apart(self, run: Run, classes: Array) -> bool:
        return bool(link_classes(self._reading(run), classes).any())

    def collides(self, run: Run, layer: int) -> bool:
        """By the ideal partition, where the model has a fixed one: a link has no embedding of its own."""
        if run.verdict == "statistical" or not run.model.has_ideal:
            return not self.apart(run, run.actual(layer))
        return not self.ideally_apart(run, layer)

    def ideally_apart(self, run: Run, layer: int) -> bool:
        return self.apart(run, self.history(run).ideal(layer))

    def symmetric(self, run: Run, budget: Budget) -> bool:
        whole = Coloured.of(run.structure)

        def with_marked_ends(start: int, end: int) -> Coloured:
            return whole.marked(start).marked(end).only(np.flatnonzero(run.graph.parts == run.graph.parts[start]))

        images = [(self.second, self.second_end)]
        if run.structure.two_way:
            images.append((self.second_end, self.second))
        own = with_marked_ends(self.first, self.first_end)
        return any(isomorphism(own, with_marked_ends(*image), budget) is not None for image in images)


def named_nodes(graph: Graph, names: Sequence[str]) -> list[int]:
    """The nodes that a user names. With two graphs open, a name needs its letter only to overrule this order:

    the first of two nodes, or of two links, is looked for in A and then B; the second in B and then A. A link's second
    end is looked for beside its first.
    """
    nodes: list[int] = []
    for place, name in enumerate(names):
        prefers_second = 2 * place >= len(names)
        if len(names) == 4 and place % 2:
            prefers_second = bool(graph.parts[nodes[-1]])
        spellings = (name, *(f"{side}:{name}" for side in ("BA" if prefers_second else "AB")))
        nodes.append(graph.index(next(filter(graph.has_node, spellings), name)))
    return nodes


def chosen_subject(run: Run, nodes: Sequence[int]) -> Subject | None:
    """Two nodes are a pair of nodes, and four are two links, as are three that share the first; else two graphs."""
    if len(nodes) == 2:
        return NodePair(*nodes)
    if len(nodes) in (3, 4):
        second_start = nodes[0] if len(nodes) == 3 else nodes[2]
        return LinkPair(nodes[0], second_start, nodes[1], nodes[-1])
    return GraphPair(0, 1) if run.graph.graph_count == 2 else None
