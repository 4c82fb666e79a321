"""What travels in one layer, read from the arcs that the model really uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models import MessagePassing
from explorer.prose import counted, listed, short_number, shortened
from explorer.refinement.anchors import Anchored
from explorer.refinement.structure import Structure
from explorer.scene.motion.timing import POOL
from explorer.scene.palette import relation_style

#: On a graph with more nodes or arcs, only the selected nodes' messages move.
MAX_NODES, MAX_ARCS = 300, 2000
#: So many selected nodes are followed, and so many of the anchor sets.
MAX_FOLLOWED, MAX_ANCHOR_SETS = 12, 4
_MAX_ROOTS = 2

#: A pooling of the neighbours' colours, or what else travels: a root's mark, or the anchors' messages.
Style = Literal["sum", "mean", "max", "attention", "normalised", "root", "anchors", "none"]
_POOLING_CAPTIONS = {
    "sum": "The sum keeps how many there are of each colour",
    "mean": "The mean keeps the proportions of the colours and loses their counts",
    "max": "The maximum keeps which colours came and drops the repeats",
    "attention": "Attention is a weighted mean: it keeps proportions and loses counts",
    "normalised": "Each message is scaled by the degrees of both its ends, then added up",
}


def _no_numbers() -> Array:
    return np.zeros(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Messages:
    """Message i passes the nodes `routes[i]`, by the edges `edges[i]`. Both are padded with -1.

    A message by no edge is a node's own, which the model pools with its neighbours'.
    """

    style: Style
    #: What happens while messages are sent, and while they are pooled.
    captions: tuple[str, str]
    routes: Array = field(default_factory=lambda: np.zeros((0, 2), dtype=np.int64))
    edges: Array = field(default_factory=lambda: np.zeros((0, 1), dtype=np.int64))
    #: The kind of each message's arc, or its anchor set, or its root; -1 where all are alike.
    kinds: Array = field(default_factory=_no_numbers)
    #: How much each counts, where that is not 1. For a root's mark, the number of walks that it stands for.
    weights: Array | None = None
    #: The colour of each kind of arc.
    kind_colours: Array = field(default_factory=_no_numbers)
    #: The nodes whose multisets are shown, if they are not simply all that have room for one.
    followed: Array = field(default_factory=_no_numbers)
    #: The root of each kind of mark.
    roots: Array = field(default_factory=_no_numbers)
    #: Whether a node's own colour is kept apart from the pooled ones.
    keeps_own: bool = True
    pools_each_kind: bool = False

    @property
    def hops(self) -> Array:
        return np.count_nonzero(self.edges >= 0, axis=1)

    @property
    def senders(self) -> Array:
        return self.routes[:, 0]

    @property
    def receivers(self) -> Array:
        return self.routes[np.arange(len(self.routes)), self.hops]

    def among(self, nodes: Array) -> Messages:
        """Those that pass only these nodes. Other followed nodes and roots become -1."""
        kept = (np.isin(self.routes, nodes) | (self.routes < 0)).all(axis=1)
        return replace(
            self,
            routes=self.routes[kept],
            edges=self.edges[kept],
            kinds=self.kinds[kept],
            weights=None if self.weights is None else self.weights[kept],
            followed=np.where(np.isin(self.followed, nodes), self.followed, -1),
            roots=np.where(np.isin(self.roots, nodes), self.roots, -1),
        )

    def within(self, whole: Graph, first_node: int, graph: Graph) -> Messages:
        """Those in one graph of the union `whole`, by that graph's own numbers."""
        nodes = range(first_node, first_node + graph.node_count)
        own = self.among(np.arange(nodes.start, nodes.stop))
        own_edges = np.arange(graph.edge_count)
        if whole.directed and not graph.directed:
            # Beside a directed graph, the union holds each edge once more, reversed.
            own_edges = np.append(own_edges, np.flatnonzero(graph.sources != graph.targets))
        first_edge = np.count_nonzero(whole.sources < first_node)
        edges = np.full_like(own.edges, -1)
        edges[own.edges >= 0] = own_edges[own.edges[own.edges >= 0] - first_edge]
        return replace(
            own,
            routes=np.maximum(own.routes - nodes.start, -1),
            edges=edges,
            followed=np.maximum(own.followed - nodes.start, -1),
            roots=np.maximum(own.roots - nodes.start, -1),
        )


def _name(run: Run, node: int) -> str:
    return shortened(run.graph.captions[node], 16)


def _kind_colours(structure: Structure) -> Array:
    """A relation keeps the colour that its edges have."""
    relations = structure.graph.relations
    levels = () if relations is None else relations.levels or ()
    colours = []
    for kind, name in enumerate(structure.kind_names):
        colours.append(relation_style(levels.index(name) if name in levels else len(levels) + kind)[0])
    return np.array(colours, dtype=np.int64)


def _along_arcs(structure: Structure, arcs: Array, style: Style, captions: tuple[str, str]) -> Messages:
    edges = structure.edges[arcs]
    return Messages(
        style,
        captions,
        routes=np.column_stack([structure.senders[arcs], np.where(edges < 0, -1, structure.receivers[arcs])]),
        edges=edges[:, None],
        kinds=np.full(len(arcs), -1) if structure.kinds is None else structure.kinds[arcs],
        weights=None if structure.weights is None else structure.weights[arcs],
        kind_colours=_kind_colours(structure),
    )


def _degree_factors(structure: Structure, arcs: Array) -> Array:
    degrees = np.bincount(structure.receivers, structure.weights, minlength=structure.node_count)
    return 1 / np.sqrt(degrees[structure.senders[arcs]] * degrees[structure.receivers[arcs]])


def _colour_messages(run: Run, model: MessagePassing, layer: int, selection: Sequence[int]) -> Messages:
    style = model.pooling(run.settings)
    structure = run.prepared
    own_weight = model.own_weight(structure, run.settings)
    if own_weight is not None:
        structure = structure.with_loops(np.full(structure.node_count, own_weight))
    followed = np.array(selection[:MAX_FOLLOWED], dtype=np.int64)
    source = "in the input" if layer == 1 else f"after layer {layer - 1}"
    sending = f"Layer {layer}: every node hears the colours that its neighbours had {source}."
    if structure.node_count <= MAX_NODES and len(structure.senders) <= MAX_ARCS:
        arcs = np.arange(len(structure.senders))
    elif len(followed):
        arcs = structure.into(followed)
        sending = f"Layer {layer}: the messages that reach {listed([_name(run, node) for node in followed], 3)}."
    else:
        hint = f"Layer {layer}: select a node to watch its messages arrive."
        return Messages("none", (hint, hint))
    pools_each_kind = model.pools_each_relation and structure.kinds is not None
    pooling = _POOLING_CAPTIONS[style]
    if not model.has_weights:
        pooling = "The multiset keeps how many there are of each colour"
    if pools_each_kind:
        sending = f"Layer {layer}: each message carries its sender's colour, ringed by its relation."
        pooling += ", within each relation"
    messages = _along_arcs(structure, arcs, style, (sending, pooling + "."))
    weights = messages.weights
    if style == "normalised":
        factors = _degree_factors(structure, arcs)
        weights = factors if weights is None else factors * weights
    keeps_own = not (structure.edges < 0).any()
    return replace(messages, weights=weights, followed=followed, keeps_own=keeps_own, pools_each_kind=pools_each_kind)


def _chosen_or_first(run: Run, selection: Sequence[int], most: int) -> Array:
    """Without a selection, the first node of each graph stands as an example."""
    if selection:
        return np.array(selection[:most], dtype=np.int64)
    return np.unique(run.graph.parts, return_index=True)[1][:most]


def _root_messages(run: Run, layer: int, selection: Sequence[int]) -> Messages:
    """The last step of every walk of `layer` edges from each root. Those that end at it are its closed walks."""
    structure = run.prepared
    roots = _chosen_or_first(run, selection, _MAX_ROOTS)
    arcs = []
    walks = []
    kinds = []
    returns = []
    for kind, root in enumerate(roots.tolist()):
        reached: Array = np.zeros(structure.node_count)
        reached[root] = 1
        for _ in range(layer - 1):
            reached = np.bincount(structure.receivers, reached[structure.senders], minlength=structure.node_count)
        marked = np.flatnonzero(reached[structure.senders])
        returning = marked[structure.receivers[marked] == root]
        if len(marked) > MAX_ARCS:
            marked = returning
        arcs.append(marked)
        walks.append(reached[structure.senders[marked]])
        kinds.append(np.full(len(marked), kind))
        returns.append(f"{short_number(reached[structure.senders[returning]].sum(), 6)} to {_name(run, root)}")
    names = listed([_name(run, root) for root in roots.tolist()])
    captions = (
        f"Layer {layer}: the mark ★ on {names} travels one edge further, along every walk.",
        f"Walks of {counted(layer, 'edge')} that bring the mark back: {listed(returns)}.",
    )
    messages = _along_arcs(structure, np.concatenate(arcs), "root", captions)
    return replace(messages, kinds=np.concatenate(kinds), weights=np.concatenate(walks), followed=roots, roots=roots)


def _shortest_route(structure: Structure, start: int, hops_left: Array) -> tuple[list[int], list[int]]:
    """The nodes and edges of one shortest path, given each node's distance to its end."""
    nodes, edges = [start], []
    while hops_left[nodes[-1]] > 0:
        leaving = np.flatnonzero(structure.senders == nodes[-1])
        arc = leaving[hops_left[structure.receivers[leaving]] == hops_left[nodes[-1]] - 1][0]
        nodes.append(int(structure.receivers[arc]))
        edges.append(int(structure.edges[arc]))
    return nodes, edges


def _padded(rows: list[list[int]], width: int) -> Array:
    return np.array([row + [-1] * (width - len(row)) for row in rows], dtype=np.int64).reshape(-1, width)


def _anchor_messages(run: Run, structure: Anchored, layer: int, selection: Sequence[int]) -> Messages:
    reach = structure.reach
    followed = _chosen_or_first(run, selection, _MAX_ROOTS)
    shown = min(len(structure.sets), MAX_ANCHOR_SETS)
    routes = []
    edges = []
    kinds = []
    for node in followed.tolist():
        hops_left = structure.hops_to(np.array([node]), structure.node_count)
        for kind in range(shown):
            slot = kind * structure.node_count + node
            entries = np.arange(*np.searchsorted(reach.slots, [slot, slot + 1]))
            for anchor in reach.anchors[entries[reach.distances[entries] >= 0]][:MAX_FOLLOWED].tolist():
                route, by_edges = _shortest_route(structure, anchor, hops_left)
                routes.append(route)
                edges.append(by_edges)
                kinds.append(kind)
    longest = max([1, *map(len, edges)])
    sets = "each anchor set" if shown == len(structure.sets) else f"the first {shown} of {len(structure.sets)} sets"
    names = listed([_name(run, node) for node in followed.tolist()])
    captions = (
        f"Layer {layer}: the anchors of {sets} reach {names} by shortest paths.",
        "A node keeps its distance to each anchor set, in hops: that is its position.",
    )
    routed = _padded(routes, longest + 1), _padded(edges, longest)
    return Messages("anchors", captions, *routed, kinds=np.array(kinds, dtype=np.int64), followed=followed)


def messages_of(run: Run, layer: int, selection: Sequence[int] = ()) -> Messages:
    """The messages that lead from `layer - 1` to `layer`."""
    model = run.model
    if isinstance(run.prepared, Anchored):
        return _anchor_messages(run, run.prepared, layer, selection)
    if model.marks_root:
        return _root_messages(run, layer, selection)
    if isinstance(model, MessagePassing):
        return _colour_messages(run, model, layer, selection)
    remark = f"What {run.label} computes cannot be drawn as colours moving along edges."
    return Messages("none", (remark, remark))


def caption_at(messages: Messages, phase: float, classes_before: int, classes_after: int) -> str:
    """What is happening. It changes once in a layer, which leaves time to read."""
    if phase < POOL.start:
        return messages.captions[0]
    after = counted(classes_after, "class", "classes")
    if classes_after == classes_before:
        return f"{messages.captions[1]} Result: still {after}."
    return f"{messages.captions[1]} Result: {after}, from {classes_before:,}."
