"""Node types, relations, positions and collections, carried through formats that know only attributes.

Each is written as an ordinary attribute. One more attribute, of the graph, says in JSON which plays which role.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.formats.values import column_of, python_values, unused_name
from explorer.graph import Column, Graph

#: The graph attribute that says which attribute plays which role.
ROLES_KEY = "gnn_explorer"
#: In another program's file, the attribute that plays each role.
_DEFAULT_ROLES = {"x": "x", "y": "y", "node_type": "node_type", "relation": "relation"}


def roles_as_attributes(graph: Graph, *, positions: bool = True, reserved: tuple[str, ...] = ()) -> tuple[Graph, str]:
    """The graph with those parts as plain attributes, and the text from which `with_roles` restores them.

    Attributes with a name that the format has `reserved` are renamed.
    """
    nodes, edges = dict(graph.node_data), dict(graph.edge_data)
    roles: dict[str, Any] = {}

    def store(role: str, column: Column | None, data: dict[str, Column]) -> None:
        if column is not None:
            roles[role] = unused_name(role, data)
            data[roles[role]] = column

    store("node_type", graph.node_types, nodes)
    store("relation", graph.relations, edges)
    if positions and graph.positions is not None:
        store("x", Column(graph.positions[:, 0]), nodes)
        store("y", Column(graph.positions[:, 1]), nodes)
    for kind, data in (("node", nodes), ("edge", edges)):
        for name in reserved:
            if name not in data:
                continue
            other = unused_name(name, data)
            data[other] = data.pop(name)
            roles.setdefault(f"{kind}_renamed", {})[other] = name
    if graph.default_features:
        roles["features"] = graph.default_features
    if graph.part_starts is not None:
        roles["part_starts"] = graph.part_starts.tolist()
    if graph.graph_data:
        roles["graph_data"] = {name: python_values(column) for name, column in graph.graph_data.items()}
    return replace(graph, node_data=nodes, edge_data=edges), json.dumps(roles)


def with_roles(graph: Graph, stored: Any) -> Graph:
    """Without stored roles, attributes with the usual names play them."""
    if stored is None:
        return _restored(graph, _DEFAULT_ROLES)
    try:
        return _restored(graph, json.loads(stored))
    except (ValueError, TypeError, AttributeError, KeyError, IndexError, OverflowError, RecursionError):
        return _restored(graph, _DEFAULT_ROLES).noted(
            f"The attribute {ROLES_KEY} does not fit the graph and is ignored."
        )


def _pop_text(data: dict[str, Column], name: Any) -> Column | None:
    column = data.pop(name, None)
    return None if column is None else column.as_text()


def _is_coordinate(column: Column | None) -> bool:
    return bool(column and not column.is_text and column.values.ndim == 1 and np.isfinite(column.values).all())


def _restored(graph: Graph, roles: dict[str, Any]) -> Graph:
    nodes, edges = dict(graph.node_data), dict(graph.edge_data)
    positions = graph.positions
    if positions is None and all(_is_coordinate(nodes.get(roles.get(axis, ""))) for axis in "xy"):
        positions = np.stack([nodes.pop(roles[axis]).values for axis in "xy"], axis=1).astype(np.float64)
    node_types = _pop_text(nodes, roles.get("node_type"))
    relations = _pop_text(edges, roles.get("relation"))
    nodes = {str(roles.get("node_renamed", {}).get(name, name)): column for name, column in nodes.items()}
    edges = {str(roles.get("edge_renamed", {}).get(name, name)): column for name, column in edges.items()}
    graph = replace(
        graph,
        node_data=nodes,
        edge_data=edges,
        node_types=node_types,
        relations=relations,
        positions=positions,
        default_features=tuple(name for name in roles.get("features", ()) if name in nodes),
        part_starts=np.array(roles["part_starts"], dtype=np.int64) if "part_starts" in roles else None,
        graph_data={name: column_of(values) for name, values in roles.get("graph_data", {}).items()},
    )
    _check_collection(graph)
    return graph


def _check_collection(graph: Graph) -> None:
    """Another program may have edited the graph and kept the attribute."""
    starts = graph.part_starts
    if starts is not None:
        if starts.ndim != 1 or starts[0] != 0 or starts[-1] != graph.node_count or (np.diff(starts) < 0).any():
            raise ValueError("the parts do not cover the nodes")
        if (graph.parts[graph.sources] != graph.parts[graph.targets]).any():
            raise ValueError("an edge joins two parts")
    if any(len(column) != graph.graph_count for column in graph.graph_data.values()):
        raise ValueError("not one entry per graph")
