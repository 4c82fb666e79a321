"""The worked examples, from `resources/examples.toml`."""

import tomllib
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer.files import RESOURCES
from explorer.graph import Column, Graph
from explorer.graph.generators import ring
from explorer.graph.graph import COLOUR
from explorer.layout import EDGE_LENGTH
from explorer.library import Example


def described_graph(description: dict[str, Any]) -> Graph:
    """A graph from `edges` ("1-2 2-3", or "a-relation-b"), and optionally `at`, `ring`, `paint` and `directed`."""
    edges = [edge.split("-") for edge in description.get("edges", "").split()]
    places = description.get("at", {})
    nodes = (
        places
        or description.get("nodes", "").split()
        or sorted({name for edge in edges for name in (edge[0], edge[-1])}, key=lambda name: (len(name), name))
    )
    graph = Graph.from_edges(((edge[0], edge[-1]) for edge in edges), nodes, title=description.get("title", ""))
    changes: dict[str, Any] = {"directed": description.get("directed", False)}
    if places:
        changes["positions"] = np.array(list(places.values()), dtype=float) * EDGE_LENGTH
    elif description.get("ring"):
        changes["positions"] = ring(graph.node_count)
    if any(len(edge) == 3 for edge in edges):
        changes["relations"] = Column.of_text(edge[1] for edge in edges)
    if "paint" in description:
        colours = {name: colour for colour, names in description["paint"].items() for name in names.split()}
        changes.update(node_data={COLOUR: Column.of_text(map(colours.get, graph.names))}, default_features=(COLOUR,))
    return replace(graph, **changes)


def _graphs(descriptions: list[dict[str, Any]]) -> tuple[Graph, ...]:
    return tuple(map(described_graph, descriptions))


EXAMPLES = tuple(
    Example(
        name,
        entry["title"],
        "Worked examples",
        entry["summary"],
        partial(_graphs, entry["graphs"]),
        entry.get("settings", {}),
        tuple(entry.get("select", ())),
        entry.get("layer"),
        rank=0,
        tab=entry.get("tab"),
    )
    for name, entry in tomllib.loads((RESOURCES / "examples.toml").read_text(encoding="utf-8")).items()
)
