"""The picture under a short list of collisions."""

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.scene.items import Scene
from explorer.scene.splitting import FRAME_HEIGHT, MIN_ROW_HEIGHT, splitting_scene
from explorer.worker.queries import Request, run_of

#: A graph this small is shown whole.
_MAX_NODES_SHOWN_WHOLE = 8
#: Past this, the classes of the other layers are not worth the wait.
_MAX_NODES = 20_000
_MIN_COLUMN_WIDTH = 70
_REMARK = "nodes in one box collide"


def _nodes_to_show(classes: Array, chosen: tuple[int, int], most: int) -> tuple[Array, str]:
    """The whole graph, or else all that collides, or else as much as fits of the group with the `chosen` two."""
    if len(classes) <= min(_MAX_NODES_SHOWN_WHOLE, most):
        return np.arange(len(classes)), _REMARK
    colliding = np.flatnonzero(np.bincount(classes)[classes] > 1)
    if len(colliding) <= most:
        return colliding, _REMARK
    group = np.flatnonzero(classes == classes[chosen[0]])
    if len(group) <= most:
        return group, f"one group · {_REMARK}"
    others = np.setdiff1d(group, chosen)[: most - 2]
    return np.union1d(others, chosen), f"{most} of a group of {len(group):,} · {_REMARK}"


def _layer_title(run: Run, layer: int) -> str:
    if run.runs_user_code and layer > run.layer_count:
        return "output"
    return f"layer {layer}" if layer else "input"


def splitting(request: Request, chosen: tuple[int, int], size: tuple[float, float]) -> Scene | None:
    """`chosen` are two nodes of a colliding group. None if they no longer are, or the graph is too large."""
    run, layer = run_of(request)
    if not max(chosen) < run.graph.node_count <= _MAX_NODES:
        return None
    classes = run.actual(layer)
    if classes[chosen[0]] != classes[chosen[1]]:
        return None
    nodes, remark = _nodes_to_show(classes, chosen, int((size[1] - FRAME_HEIGHT) // MIN_ROW_HEIGHT))
    columns = min(int(size[0] // _MIN_COLUMN_WIDTH), run.depth + 1)
    first = min(max(layer - columns // 2, 0), run.depth + 1 - columns)
    classes_by_layer = {each: run.actual(each)[nodes] for each in range(first, first + columns)}
    known_as = run.graph.captions if run.graph.graph_count == 1 else run.graph.names
    names = [known_as[node] for node in nodes.tolist()]
    titles = {each: _layer_title(run, each) for each in classes_by_layer}
    return splitting_scene(nodes, names, classes_by_layer, titles, layer, size, request.theme, remark)
