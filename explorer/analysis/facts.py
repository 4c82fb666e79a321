"""The fact about the graph that a verdict gives: one that the model sees, that 1-WL sees, or that both miss."""

import numpy as np

from explorer.analysis.differences import Comparison, Fact
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, Subject
from explorer.analysis.run import Run
from explorer.analysis.traits import all_neighbours, node_name, spelled
from explorer.arrays import Array
from explorer.models.roles import MessagePassing
from explorer.prose import listed
from explorer.refinement.anchors import Anchored

#: Past this, counting triangles could take longer than the verdict itself.
_MAX_NODES_FOR_TRIANGLES = 500
_MAX_ANCHORS_NAMED = 4


def _differing_ends(run: Run, links: LinkPair, classes: Array) -> tuple[int, int]:
    """An end of each link, to blame for their difference. Ends that match are paired off first."""
    ends = [(links.first, links.second), (links.first_end, links.second_end)]
    crossed = [(links.first, links.second_end), (links.first_end, links.second)]
    ends_match = any(classes[u] == classes[v] for u, v in ends)
    if run.structure.two_way and not ends_match and any(classes[u] == classes[v] for u, v in crossed):
        ends = crossed
    return max(ends, key=lambda pair: classes[pair[0]] != classes[pair[1]])


def _read_off(comparison: Comparison, run: Run, subject: Subject, depth: int) -> Fact | None:
    """`run` is the one whose classes `comparison` reads."""
    if isinstance(subject, GraphPair):
        names = subject.each_name(run)
        return comparison.graphs(subject.first, subject.second, names, depth, run.settings.readout)
    if isinstance(subject, LinkPair):
        return comparison.nodes(*_differing_ends(run, subject, run.ideal(depth)), depth)
    return comparison.nodes(subject.first, subject.second, depth)


def seen_by_wl(run: Run, subject: Subject, deepest: int | None = None) -> Fact | None:
    """How their computation trees first differ, if they do by the depth `deepest`."""
    limit = run.wl_limit
    depth = subject.first_apart(limit)
    if depth is None or (deepest is not None and depth > deepest):
        return None
    return _read_off(Comparison(run, limit.refinement, "sum"), limit, subject, depth)


def _place(distance: int) -> str:
    if distance < 0:
        return "out of reach of"
    return f"{_many(distance, 'step')} from" if distance else "in"


def _seen_from_anchors(run: Run, pair: NodePair) -> Fact | None:
    """The first anchor set that is nearer to one of the two."""
    structure = run.prepared
    if not isinstance(structure, Anchored):
        return None
    reach = structure.reach
    for number, members in enumerate(structure.sets):
        distances = []
        for node in (pair.first, pair.second):
            slot = number * structure.node_count + node
            heard = reach.distances[slice(*np.searchsorted(reach.slots, [slot, slot + 1]))]
            distances.append(min(heard[heard >= 0].tolist(), default=-1))
        if distances[0] != distances[1]:
            first, second = pair.each_name(run)
            names = _many(len(members), "node")
            if len(members) <= _MAX_ANCHORS_NAMED:
                noun = "node" if len(members) == 1 else "nodes"
                names = f"{noun} {listed([node_name(run, node) for node in members.tolist()])}"
            own = f"{first} is {_place(distances[0])} anchor set {number + 1} ({names})"
            return Fact(f"{own}, and {second} is {_place(distances[1])} it", tuple(members.tolist()))
    return None


def seen_by_model(run: Run, subject: Subject, depth: int) -> Fact | None:
    """What the model sees at `depth`, the first layer at which it can tell them apart."""
    model = run.model
    if model.anchor_blind_spot and isinstance(subject, NodePair) and depth == 1:
        by_anchors = _seen_from_anchors(run, subject)
        if by_anchors is not None:
            return by_anchors
    if not model.has_ideal or run.verdict not in ("exact", "bound"):
        return seen_by_wl(run, subject, depth)
    if model.beyond_wl:
        return seen_by_wl(run, subject, depth) or missed_by_wl(run, subject)
    pooling = model.pooling(run.settings) if isinstance(model, MessagePassing) else "sum"
    if pooling == "normalised":  # it reads its neighbours' degrees, and so sees one step further
        return seen_by_wl(run, subject, depth + 1)
    seen = "mean" if pooling == "attention" else pooling
    if pooling == "mean" and model.reads_relations and run.structure.kinds is not None:
        seen = "max"  # a mean within each relation does not see a share of all neighbours, but does see presence
    return _read_off(Comparison(run, run.refinement, seen, adds_weights=True), run, subject, depth)


def in_common(run: Run, subject: Subject, layer: int) -> str:
    """A sentence on what two nodes share, or none."""
    if not isinstance(subject, NodePair) or layer == 0:
        return ""
    heard = [run.structure.senders_into(np.array([node])) for node in (subject.first, subject.second)]
    has_parallel_arcs = any(len(np.unique(senders)) < len(senders) for senders in heard)
    if len(heard[0]) != len(heard[1]) or has_parallel_arcs:
        return ""
    return f"Each has {all_neighbours(run).counted(len(heard[0]))}."


def _neighbours(run: Run, node: int) -> set[int]:
    return set(run.structure.senders_into(np.array([node])).tolist()) - {node}


def _triangles_at(run: Run, node: int) -> list[tuple[int, int]]:
    around = _neighbours(run, node)
    return [(one, other) for one in around for other in _neighbours(run, one) & around if one < other]


def _many(count: int, noun: str) -> str:
    return f"{spelled(count)} {noun}" if count == 1 else f"{spelled(count)} {noun}s"


def _missed_in_nodes(run: Run, pair: NodePair) -> Fact | None:
    nodes = [pair.first, pair.second]
    first, second = (node_name(run, node) for node in nodes)
    if run.structure.degrees[nodes].max() <= _MAX_NODES_FOR_TRIANGLES:
        own, other = (_triangles_at(run, node) for node in nodes)
        corners = tuple(sorted({corner for triangle in own + other for corner in triangle}))
        if bool(own) != bool(other):
            return Fact(f"only {first if own else second} lies on a triangle", corners, starts_with_name=False)
        if len(own) != len(other):
            return Fact(f"{first} lies on {_many(len(own), 'triangle')} and {second} on {spelled(len(other))}", corners)
    components = run.structure.components()
    sizes = np.bincount(components)[components[nodes]].tolist()
    if sizes[0] != sizes[1]:
        return Fact(
            f"{first} lies in a component of {_many(sizes[0], 'node')} and {second} in one of {spelled(sizes[1])}"
        )
    return None


def _missed_in_graphs(run: Run, pair: GraphPair) -> Fact | None:
    first, second = pair.each_name(run)
    members = [np.flatnonzero(run.graph.parts == part) for part in (pair.first, pair.second)]
    components = run.structure.components()
    counts = {"component": [len(np.unique(components[nodes])) for nodes in members]}
    if max(map(len, members)) <= _MAX_NODES_FOR_TRIANGLES:
        triangles = [sum(len(_triangles_at(run, node)) for node in nodes.tolist()) // 3 for nodes in members]
        counts = {"triangle": triangles, **counts}
    for noun, (own, other) in counts.items():
        if own != other:
            return Fact(f"{first} has {_many(own, noun)} and {second} has {spelled(other) if other else 'none'}")
    return None


def _missed_in_links(run: Run, links: LinkPair) -> Fact | None:
    first, second = links.each_name(run)
    own, other = (int(run.structure.hops_to(link[:1], run.graph.node_count)[link[1]]) for link in links.links)
    if (own < 0) != (other < 0):
        return Fact(f"only the ends of {second if own < 0 else first} are joined by a path", starts_with_name=False)
    if own != other:
        clause = f"the ends of {first} are {_many(own, 'step')} apart and those of {second} {spelled(other)}"
        return Fact(clause, starts_with_name=False)
    shared = [_neighbours(run, u) & _neighbours(run, v) for u, v in links.links.tolist()]
    if len(shared[0]) != len(shared[1]):
        count = spelled(len(shared[1])) if shared[1] else "none"
        clause = f"the ends of {first} share {_many(len(shared[0]), 'neighbour')} and those of {second} {count}"
        return Fact(clause, tuple(sorted(shared[0] | shared[1])), starts_with_name=False)
    return None


def missed_by_wl(run: Run, subject: Subject) -> Fact | None:
    """A difference that computation trees do not show: in triangles, components, or the distance of a link's ends."""
    if not run.structure.two_way:
        return None
    if isinstance(subject, NodePair):
        return _missed_in_nodes(run, subject)
    if isinstance(subject, GraphPair):
        return _missed_in_graphs(run, subject)
    return _missed_in_links(run, subject) if isinstance(subject, LinkPair) else None
