"""The colliding groups that the window lists, and their totals by cause."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis.collisions import Collision, colliding_groups, find_collisions, with_causes
from explorer.analysis.explain import decides_without_weights
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.models import Cause
from explorer.prose import counted, listed, shortened
from explorer.worker.queries import Request, run_of
from explorer.worker.server import is_torch_loaded

_NAMES_LISTED = 6
_MAX_NAME_LENGTH = 60
#: A larger graph lists its groups at once, and their causes when it has them.
_MAX_NODES_FOR_QUICK_CAUSES = 200


class CollisionRow(NamedTuple):
    """Colliding nodes, as a row of a list."""

    names: str
    size: int
    #: None while it is being looked for.
    cause: Cause | None
    witness: tuple[int, int]


class CauseTotal(NamedTuple):
    cause: Cause
    groups: int
    nodes: Array


class Collisions(NamedTuple):
    groups: Sequence[CollisionRow] = ()
    classes: Array = np.zeros(0, dtype=np.int64)
    summary: str = ""
    #: The cause of the most nodes first.
    totals: Sequence[CauseTotal] = ()


def _row(run: Run, nodes: Array, cause: Cause | None, witness: tuple[int, int]) -> CollisionRow:
    known_as = run.graph.captions if run.graph.graph_count == 1 else run.graph.names
    names = [shortened(known_as[node], _MAX_NAME_LENGTH) for node in nodes[:_NAMES_LISTED].tolist()]
    if len(nodes) > len(names):
        names[-1] = f"{len(nodes) - len(names) + 1:,} more"
    return CollisionRow(listed(names, _NAMES_LISTED), len(nodes), cause, witness)


def _totals(found: list[Collision]) -> list[CauseTotal]:
    groups: dict[Cause, list[Array]] = {}
    for collision in found:
        groups.setdefault(collision.cause, []).append(collision.nodes)
    totals = [CauseTotal(cause, len(nodes), np.concatenate(nodes)) for cause, nodes in groups.items()]
    return sorted(totals, key=lambda total: -len(total.nodes))


def _summary(run: Run, layer: int, classes: Array, *, is_actual: bool) -> str:
    sizes = np.bincount(classes)
    sizes = sizes[sizes > 1]
    groups = f"{sizes.sum():,} nodes collide at {run.layer_name(layer)}, in {counted(len(sizes), 'group')}"
    if not is_actual:
        forced = f"{groups}, whatever the weights" if len(sizes) else f"No nodes must collide at layer {layer}"
        return f"{forced}. These weights may merge more."
    summary = f"{groups}." if len(sizes) else f"No nodes collide at {run.layer_name(layer)}."
    if run.model.has_weights and run.model.has_ideal:
        summary += f" Classes: {run.refinement.count(layer):,} ideal, {run.actual_count(layer):,} with these weights."
    return summary


def _without_causes(run: Run, classes: Array, summary: str) -> Collisions:
    rows = [_row(run, nodes, None, (int(nodes[0]), int(nodes[1]))) for nodes in colliding_groups(classes)]
    return Collisions(rows, classes, summary)


def _with_causes(run: Run, classes: Array, summary: str, found: list[Collision]) -> Collisions:
    rows = [_row(run, each.nodes, each.cause, (each.witness.first, each.witness.second)) for each in found]
    return Collisions(rows, classes, summary, _totals(found))


def collisions(request: Request, publish: Callable[[Collisions], None]) -> Collisions:
    """While torch has yet to load, the groups that collide for all weights are published first."""
    run, layer = run_of(request)
    if not run.graph.node_count:
        return Collisions()
    is_small = run.graph.node_count <= _MAX_NODES_FOR_QUICK_CAUSES
    if run.model.has_weights and not is_torch_loaded() and decides_without_weights(run):
        forced = run.ideal(layer)
        summary = _summary(run, layer, forced, is_actual=False)
        if is_small:
            publish(_with_causes(run, forced, summary, with_causes(run, layer, forced)))
        else:
            publish(_without_causes(run, forced, summary))
    classes = run.actual(layer)
    summary = _summary(run, layer, classes, is_actual=True)
    if not is_small:
        publish(_without_causes(run, classes, summary))
    return _with_causes(run, classes, summary, find_collisions(run, layer))
