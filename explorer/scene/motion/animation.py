"""One layer on one drawing, as Scene items for any phase. The canvas and animated figures both draw through here."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from explorer.arrays import Array, members_by_class, number_rows
from explorer.graph import Graph
from explorer.prose import counted, short_number
from explorer.scene.drawing import NAMED_NODES, Look, edge_curves, edge_width, keep_names_clear, points_along
from explorer.scene.items import Group, Item, Lines, Marks, Overlay, Rect
from explorer.scene.labels import ABOVE_FIRST, LabelRoom, unit
from explorer.scene.motion.capsules import TOKEN_RADIUS, Capsule, Stack, token_items
from explorer.scene.motion.messages import MAX_ARCS, Messages
from explorer.scene.motion.timing import CLOSING, LANDING, OPENING, RECOLOURING, SEND, Span, ease
from explorer.scene.palette import faded, mixed, translucent

#: Without a selection, every node shows its multiset in a graph of up to so many nodes, room permitting.
ALL_CAPSULES_NODES = 16
#: Up to so many messages are full tokens with trails. More are plain dots.
_MAX_TOKENS = 80
#: A followed node's capsule moves so much further out before it hides other nodes.
_FURTHER_OUT = (30, 60, 100)
_POINTS_PER_EDGE = 9
_TRAIL = np.arange(6, 0, -1)
_RIPPLE = Span(RECOLOURING.start, 1.0)
_MAX_RIPPLES = 60
_ROOT_SIGN = "★"
_ALL = slice(None)


def _tracks(messages: Messages, graph: Graph, points: Array, radius: float) -> Array:
    """Points along each message's way (messages × points × 2). One that has arrived stays where it is."""
    is_passed = np.zeros(graph.node_count, dtype=bool)
    is_passed[messages.routes[messages.routes >= 0]] = True
    # Parallel edges fan out by their number, so those that carry nothing count too.
    edges = np.flatnonzero(is_passed[graph.sources] & is_passed[graph.targets])
    curves = points_along(edge_curves(graph, points, radius, edges), _POINTS_PER_EDGE)
    last = points[messages.senders]
    legs = []
    for starts, by_edges in zip(messages.routes.T, messages.edges.T, strict=False):
        leg = np.repeat(last[:, None], _POINTS_PER_EDGE, axis=1)
        moves = by_edges >= 0
        along = curves[np.searchsorted(edges, by_edges[moves])]
        is_backwards = graph.sources[by_edges[moves]] != starts[moves]
        leg[moves] = np.where(is_backwards[:, None, None], along[:, ::-1], along)
        legs.append(leg)
        last = leg[:, -1]
    return np.concatenate(legs, axis=1)


def involved_nodes(messages: Messages) -> list[int]:
    """The followed nodes and those that they hear, which must show their colours even in a quiet crowd."""
    heard = messages.senders[np.isin(messages.receivers, messages.followed)]
    return np.union1d(messages.followed, heard).tolist()


def motion_overlay(messages: Messages, node_count: int) -> Overlay:
    """In a crowd, all fades but the followed nodes and those that their messages pass."""
    if node_count <= NAMED_NODES or not len(messages.followed):
        return Overlay()
    routes, edges = messages.routes, messages.edges
    if messages.style != "root":
        is_followed = np.isin(messages.receivers, messages.followed)
        routes, edges = routes[is_followed], edges[is_followed]
    return Overlay(lit=np.union1d(messages.followed, routes[routes >= 0]), lit_edges=np.unique(edges[edges >= 0]))


def blended(before: Look, after: Look, phase: float) -> Look:
    """The nodes on their way from one layer's colours to the next one's."""
    share = RECOLOURING.eased(phase)
    nearer = before if share < 0.5 else after
    if nearer.colours is None:
        return nearer
    nodes = np.arange(len(nearer.classes))
    fills = mixed(before.fills(nodes), after.fills(nodes), share)
    return replace(nearer, colours=replace(nearer.colours, fills=fills))


class LayerAnimation:
    """All that moves. Edges go under `items_below`, and nodes between those and `items_above`."""

    def __init__(
        self,
        messages: Messages,
        graph: Graph,
        points: Array,
        radius: float,
        looks: tuple[Look, Look],
        bounds: Rect,
        zoom: float = 1.0,
    ) -> None:
        self._messages, self._points, self._radius = messages, points, radius
        self._before, self._after = looks
        self._theme = self._before.theme
        self._has_relations = graph.relations is not None
        self._receivers = messages.receivers
        self._tracks = _tracks(messages, graph, points, radius)
        self._token_radius = float(np.clip(0.4 * radius, 2.0, TOKEN_RADIUS * zoom))
        self._scale = zoom * float(np.clip(radius / zoom / 22, 0.92, 1.1))
        self._fills = self._message_fills()
        self._is_token = self._choose_tokens()
        #: Each followed node's capsule and its centre, and where each message ends up.
        self.capsules: dict[int, tuple[Capsule, Array]] = {}
        self._landings = self._tracks[:, -1].copy()
        self._has_slot = np.zeros(len(self._receivers), dtype=bool)
        self._place_capsules(graph, bounds)
        self._token_stacks = self._stacks(np.flatnonzero(self._is_token))
        self._dots = np.flatnonzero(~self._is_token)[:MAX_ARCS]
        changed = np.flatnonzero(self._before.classes != self._after.classes)
        self._rippling = changed if len(changed) <= _MAX_RIPPLES else np.intersect1d(changed, messages.followed)

    @property
    def _carries_colours(self) -> bool:
        return self._messages.style not in ("root", "anchors")

    def _message_fills(self) -> Array:
        """Marks and anchors are no classes, so they keep out of the classes' hues."""
        if self._carries_colours:
            return self._before.fills(self._messages.senders)
        return np.array([self._mark_colour(kind) for kind in self._messages.kinds.tolist()], dtype=np.uint32)

    def _mark_colour(self, kind: int) -> int:
        is_second_root = self._messages.style == "root" and kind == 1
        return self._theme.bad if is_second_root else self._theme.ink

    def _choose_tokens(self) -> Array:
        """The followed nodes' messages stand out from the rest."""
        messages = self._messages
        if len(messages.followed) and messages.style != "root":
            chosen = np.isin(self._receivers, messages.followed)
        else:
            chosen = np.ones(len(self._receivers), dtype=bool)
        if np.count_nonzero(chosen) > _MAX_TOKENS:
            chosen[:] = False
        return chosen

    def _stacks(self, numbers: Array) -> list[Stack]:
        """These messages, grouped into those that are alike."""
        messages = self._messages
        if not len(numbers):
            return []
        keys = [messages.kinds[numbers]]
        if self._carries_colours:
            keys.append(self._before.classes[messages.senders[numbers]])
        if messages.style == "max" and messages.weights is not None:
            keys.append(messages.weights[numbers])
        return [self._stack(numbers[alike], numbers) for alike in members_by_class(number_rows(*keys))]

    def _stack(self, members: Array, among: Array) -> Stack:
        messages, first = self._messages, members[0]
        kind = int(messages.kinds[first])
        weight = None if messages.weights is None else float(messages.weights[members].sum())
        stack = Stack(members, int(self._fills[first]), weight=weight)
        if messages.style == "root":
            return replace(stack, sign=_ROOT_SIGN)
        if messages.style == "anchors":
            hops = np.unique(messages.hops[members]).tolist()
            remark = counted(hops[0], "hop") if len(hops) == 1 else f"{hops[0]} to {hops[-1]} hops"
            return replace(stack, sign=f"S{kind + 1}", remark=remark)
        if kind >= 0:
            stack = replace(stack, rim=int(messages.kind_colours[kind]))
        if messages.pools_each_kind:
            stack = replace(stack, compartment=kind)
            among = among[messages.kinds[among] == kind]
        if weight is not None and messages.style in ("mean", "attention"):
            return replace(stack, weight=weight / len(among))
        if weight is not None and messages.style == "max":
            return replace(stack, remark=f"×{short_number(weight / len(members), 3)}")
        return stack

    def _capsule_of(self, node: int) -> Capsule:
        messages = self._messages
        heard = self._receivers == node
        if messages.style == "root":
            heard &= messages.roots[messages.kinds] == node
        own = int(self._before.fills(np.array([node]))[0]) if messages.keeps_own else None
        return Capsule(self._stacks(np.flatnonzero(heard)), messages.style, own, self._theme)

    def _place_capsules(self, graph: Graph, bounds: Rect) -> None:
        messages = self._messages
        is_small = graph.node_count <= ALL_CAPSULES_NODES
        nodes = messages.followed[messages.followed >= 0]
        if not len(messages.followed) and is_small and messages.style != "none":
            nodes = np.argsort(-np.bincount(self._receivers, minlength=graph.node_count), kind="stable")
        if not len(nodes):
            return
        lit = self._before.overlay.lit
        obstacles = np.arange(graph.node_count) if lit is None else lit
        room = LabelRoom(graph, self._points, self._radius, obstacles, bounds)
        if len(messages.followed):
            keep_names_clear(room, graph, self._radius, self._before, nodes)
        # Each try is a gap from the node, and how many others the capsule may hide.
        gap = 8 + 0.2 * self._radius
        tries = [(gap, 0)]
        if len(messages.followed):
            tries += [(gap + further, 0) for further in _FURTHER_OUT]
            tries += [(gap, graph.node_count), (gap + _FURTHER_OUT[0], graph.node_count)]
        for node in nodes.tolist():
            capsule = self._capsule_of(node)
            width, height = capsule.size
            size = self._scale * (width + 4), self._scale * (height + 4)
            places = (room.place(node, size, ABOVE_FIRST, gap, hidden, nodes.tolist()) for gap, hidden in tries)
            centre = next((place for place in places if place is not None), None)
            if centre is None:
                continue
            self.capsules[node] = capsule, centre
            for number, offset in capsule.slots().items():
                self._landings[number] = centre + np.array([self._scale * offset, 0])
                self._has_slot[number] = True

    def places(self, phase: float, which: Array | slice = _ALL) -> Array:
        """Where each message is: on its track while it is sent, and then on its way into its capsule."""
        place = SEND.eased(phase) * (self._tracks.shape[1] - 1)
        below = min(int(place), self._tracks.shape[1] - 2)
        start, end = self._tracks[which, below], self._tracks[which, below + 1]
        on_track = start + (place - below) * (end - start)
        return on_track + LANDING.eased(phase) * (self._landings[which] - on_track)

    def items_below(self, phase: float) -> list[Item]:
        if not 0 < phase < 1:
            return []
        return self._traces(phase) + self._dot_items(phase)

    def _traces(self, phase: float) -> list[Item]:
        """The ways that the followed nodes' messages take, unless edges have colours of their own."""
        messages = self._messages
        if not len(messages.followed) or not self._is_token.any() or messages.style == "root" or self._has_relations:
            return []
        strength = 0.55 * OPENING.eased(phase) * (1 - CLOSING.eased(phase))
        tracks = self._tracks[self._is_token]
        segments = np.concatenate([tracks[:, :-1], tracks[:, 1:]], axis=2).reshape(-1, 4)
        return [Lines(segments, translucent(self._theme.ink, strength), max(1.5, 1.3 * edge_width(self._radius)))]

    def items_above(self, phase: float) -> list[Item]:
        if not 0 < phase < 1:
            return []
        items = self._ripples(phase) + self._source_marks(phase) + self._capsule_items(phase)
        if phase < LANDING.end:
            items += self._token_items(phase)
        return items

    def _source_marks(self, phase: float) -> list[Item]:
        """A sign on each root or anchor."""
        if self._carries_colours:
            return []
        messages = self._messages
        if messages.style == "root":
            signs = [(root, _ROOT_SIGN, kind) for kind, root in enumerate(messages.roots.tolist()) if root >= 0]
        else:
            pairs = sorted(set(zip(messages.senders.tolist(), messages.kinds.tolist(), strict=True)))
            signs = [(anchor, f"S{kind + 1}", kind) for anchor, kind in pairs]
        radius = max(self._token_radius, TOKEN_RADIUS) * OPENING.eased(phase) * (1 - CLOSING.eased(phase))
        if radius < 1:
            return []
        items: list[Item] = []
        for place, (node, sign, kind) in enumerate(signs):
            earlier = sum(other == node for other, _, _ in signs[:place])
            offset = np.array([0.8 * self._radius + 4 + 2 * radius * earlier, 0.8 * self._radius + 4])
            stack = Stack(np.array([node]), self._mark_colour(kind), sign=sign)
            items += token_items(self._points[[node]] + offset, radius, stack, self._theme)
        return items

    def _dot_items(self, phase: float) -> list[Item]:
        """Messages that nobody follows are smaller, and sink into their nodes."""
        radius = self._token_radius * OPENING.eased(phase) * (1 - LANDING.eased(phase))
        if self._is_token.any():
            radius *= 0.45
        if not len(self._dots) or radius < 0.3:
            return []
        is_background = self._is_token.any() and self._before.overlay.lit is not None
        fills = faded(self._fills[self._dots], 0.45 if is_background else 1.0)
        return [Marks(self.places(phase)[self._dots], radius, fills)]

    def _token_items(self, phase: float) -> list[Item]:
        if not self._token_stacks:
            return []
        radius = max(self._token_radius, 4.0 if self._carries_colours else TOKEN_RADIUS) * OPENING.eased(phase)
        items: list[Item] = []
        if phase < SEND.end:
            for lag in _TRAIL.tolist():
                behind = self.places(phase - 0.006 * lag, self._is_token)
                fills = faded(self._fills[self._is_token], 0.3 - 0.04 * lag)
                items.append(Marks(behind, radius * (1 - 0.09 * lag), fills))
        landed = LANDING.eased(phase)
        for stack in self._token_stacks:
            slotted = self._has_slot[stack.members]
            for members, final in ((stack.members[slotted], TOKEN_RADIUS * self._scale), (stack.members[~slotted], 0)):
                size = radius + landed * (final - radius)
                if len(members) and size >= 1:
                    items += token_items(self.places(phase, members), size, stack, self._theme)
        return items

    def _capsule_items(self, phase: float) -> list[Item]:
        """Each grows out of its node, stays tied to it, and sinks back into it."""
        openness = OPENING.eased(phase) * (1 - CLOSING.eased(phase))
        if openness < 0.25:
            return []
        items: list[Item] = []
        for node, (capsule, centre) in self.capsules.items():
            x, y = self._points[node] + openness * (centre - self._points[node])
            if openness == 1:
                rim = self._points[node] + self._radius * unit((centre - self._points[node])[None])[0]
                items.append(Lines(np.array([[*rim, x, y]]), self._theme.muted, 1.2, (1.5, 1.5)))
            items.append(Group(float(x), float(y), capsule.items(phase), openness * self._scale))
        return items

    def _ripples(self, phase: float) -> list[Item]:
        """A ring spreads from each node that changes its class."""
        share = _RIPPLE.share(phase)
        if share == 0:
            return []
        radius = self._radius + ease(share) * (4 + 0.6 * self._radius)
        fills = self._after.fills(self._rippling)
        items: list[Item] = []
        for fill in np.unique(fills).tolist():
            centres = self._points[self._rippling[fills == fill]]
            items.append(Marks(centres, radius, 0, 0, translucent(fill, 1 - share), 1 + self._radius / 8))
        return items
