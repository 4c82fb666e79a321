"""Putting graphs together and taking them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.graph.column import Column, join_columns
from explorer.graph.graph import Graph
from explorer.graph.sources import given_name
from explorer.prose import counted

#: The edge attribute that keeps, for the audit, what merging would hide: that a training edge was also held out.
REPEATED_IN_SPLIT = "repeated_in_split"
_SPLIT_RANKS = {"train": 0, "training": 0, "valid": 1, "val": 1, "validation": 1, "dev": 1}
_LAST_SPLIT_RANK = 2
_MAX_SPLIT_NOTES = 3


def _take(data: Mapping[str, Column], indices: Array) -> dict[str, Column]:
    return {name: column.take(indices) for name, column in data.items()}


def _join(tables: Sequence[Mapping[str, Column]], lengths: Sequence[int]) -> dict[str, Column]:
    names = dict.fromkeys(name for table in tables for name in table)
    joined = {name: join_columns([table.get(name) for table in tables], lengths) for name in names}
    return {name: column for name, column in joined.items() if column is not None}


def collection_names(sizes: list[int]) -> tuple[str, ...]:
    """Node names for graphs of these sizes: "3:7" is node 7 of graph 3. A single graph needs no prefix."""
    if len(sizes) == 1:
        return tuple(map(str, range(sizes[0])))
    numbers = list(map(str, range(max(sizes, default=0))))
    names: list[str] = []
    for graph, size in enumerate(sizes):
        prefix = f"{graph}:"
        names += [prefix + node for node in numbers[:size]]
    return tuple(names)


def take_edges(graph: Graph, edges: Array) -> Graph:
    """The same nodes with only the given edges (indices or a mask)."""
    return replace(
        graph,
        sources=graph.sources[edges],
        targets=graph.targets[edges],
        edge_data=_take(graph.edge_data, edges),
        relations=None if graph.relations is None else graph.relations.take(edges),
    )


def subgraph(graph: Graph, nodes: Array) -> Graph:
    """The single graph induced on `nodes`, in that order."""
    renumbered = np.full(graph.node_count, -1, dtype=np.int64)
    renumbered[nodes] = np.arange(len(nodes))
    kept = take_edges(graph, (renumbered[graph.sources] >= 0) & (renumbered[graph.targets] >= 0))
    return replace(
        kept,
        names=tuple(graph.names[node] for node in nodes.tolist()),
        sources=renumbered[kept.sources],
        targets=renumbered[kept.targets],
        node_data=_take(graph.node_data, nodes),
        node_types=None if graph.node_types is None else graph.node_types.take(nodes),
        positions=None if graph.positions is None else graph.positions[nodes],
        part_starts=None,
        graph_data=graph.graph_data if graph.graph_count == 1 else {},
    )


def shuffled(graph: Graph, seed: int = 0) -> Graph:
    """The same graph with its nodes and edges in another order. Nodes keep their names."""
    random = np.random.default_rng(seed)
    return take_edges(subgraph(graph, random.permutation(graph.node_count)), random.permutation(graph.edge_count))


def part(collection: Graph, number: int) -> Graph:
    """Graph `number` of a collection, from 0. Its nodes lose the prefix that told them apart in the union."""
    if not 0 <= number < collection.graph_count:
        held = counted(collection.graph_count, "graph")
        raise ExplorerError(f"{collection.title}: there is no graph {number}; it holds {held}, numbered from 0")
    if collection.part_starts is None:
        return collection
    graph = subgraph(collection, np.arange(*collection.part_starts[number : number + 2]))
    prefix = f"{number}:"
    if all(name.startswith(prefix) for name in graph.names):
        graph = replace(graph, names=tuple(name[len(prefix) :] for name in graph.names))
    labels = _take(collection.graph_data, np.array([number]))
    name = given_name(collection, number) if collection.is_molecular else None
    return replace(graph, graph_data=labels, title=name or f"{collection.title} #{number}")


def both_ways(graph: Graph) -> Graph:
    """The directed graph that passes the same messages as an undirected one."""
    if graph.directed:
        return graph
    back = np.flatnonzero(graph.sources != graph.targets)
    doubled = take_edges(graph, np.concatenate([np.arange(graph.edge_count), back]))
    sources = np.concatenate([graph.sources, graph.targets[back]])
    targets = np.concatenate([graph.targets, graph.sources[back]])
    return replace(doubled, sources=sources, targets=targets, directed=True)


def union(graphs: Sequence[Graph], prefixes: Sequence[str] | None = None) -> Graph:
    """The disjoint union, with each graph as one part. Names get `prefixes`: by default "0:", "1:" and so on."""
    prefixes = [f"{number}:" for number in range(len(graphs))] if prefixes is None else prefixes
    directed = any(graph.directed for graph in graphs)
    notes = dict.fromkeys(note for graph in graphs for note in graph.notes)
    if directed and not all(graph.directed for graph in graphs):
        notes["Beside a directed graph, each undirected edge counts as an arc in both directions."] = None
        graphs = [both_ways(graph) for graph in graphs]
    nodes = [graph.node_count for graph in graphs]
    edges = [graph.edge_count for graph in graphs]
    starts = np.cumsum([0, *nodes])
    shift = np.repeat(starts[:-1], edges)
    drawings = [graph.positions for graph in graphs if graph.positions is not None]
    return Graph(
        names=tuple(prefix + name for prefix, graph in zip(prefixes, graphs, strict=True) for name in graph.names),
        sources=np.concatenate([graph.sources for graph in graphs]) + shift,
        targets=np.concatenate([graph.targets for graph in graphs]) + shift,
        directed=directed,
        node_data=_join([graph.node_data for graph in graphs], nodes),
        edge_data=_join([graph.edge_data for graph in graphs], edges),
        node_types=join_columns([graph.node_types for graph in graphs], nodes),
        relations=join_columns([graph.relations for graph in graphs], edges),
        part_starts=starts,
        graph_data=_join([graph.graph_data if graph.graph_count == 1 else {} for graph in graphs], [1] * len(graphs)),
        default_features=tuple(dict.fromkeys(name for graph in graphs for name in graph.default_features)),
        positions=np.concatenate(drawings) if len(drawings) == len(graphs) else None,
        title=" and ".join(graph.title for graph in graphs[:2] if graph.title),
        notes=tuple(notes),
        tensors={name: spec for graph in graphs for name, spec in graph.tensors.items()},
    )


def concatenated(collections: Sequence[Graph]) -> Graph:
    """One collection with the graphs of all. Nodes are named by their graph's number and their own."""
    sizes = np.concatenate([np.bincount(each.parts, minlength=each.graph_count) for each in collections])
    return replace(
        union(collections),
        names=collection_names(sizes.tolist()),
        part_starts=np.cumsum([0, *sizes]),
        graph_data=_join([each.graph_data for each in collections], [each.graph_count for each in collections]),
    )


def side_by_side(first: Graph, second: Graph) -> Graph:
    """Two graphs as one, so that they are refined with one palette. Names start with "A:" and "B:"."""
    return union([first, second], ["A:", "B:"])


def _split_column(graph: Graph) -> Column | None:
    return next((c for name, c in graph.edge_data.items() if name.lower() == "split" and c.is_text), None)


def _split_ranks(split: Column) -> Array:
    """0 for each training edge, 1 for validation, and 2 for the rest."""
    ranks = [_SPLIT_RANKS.get(level.lower(), _LAST_SPLIT_RANK) for level in split.levels or ()]
    return np.array([*ranks, _LAST_SPLIT_RANK])[split.values]


def _first_by_split(groups: Array, split: Column) -> Array:
    """The edge to keep of each group: one of the training set if there is one, else one of the validation set."""
    order = np.argsort(_split_ranks(split), kind="stable")
    return order[first_members(groups[order])]


def _split_notes(graph: Graph, split: Column, kept_copy: Array) -> list[str]:
    """How many edges of one split were merged into an edge of another. `kept_copy` is that edge, for each edge."""
    noun = "edge" if graph.relations is None else "triple"
    levels = split.levels or ()
    kept_split = split.values[kept_copy]
    moved = (split.values != kept_split) & (split.values >= 0) & (kept_split >= 0)
    pairs, counts = np.unique(np.stack([split.values[moved], kept_split[moved]], axis=1), axis=0, return_counts=True)
    notes = []
    for (own, other), count in zip(pairs.tolist()[:_MAX_SPLIT_NOTES], counts.tolist(), strict=False):
        total = int((split.values == own).sum())
        edges = counted(total, f"{levels[own]} {noun}")
        if count > 1:
            share = f"All {edges}" if count == total else f"{count:,} of the {edges}"
            notes.append(f"{share} are in {levels[other]}, so they count as {levels[other]} only.")
        else:
            share = f"The only {levels[own]} {noun}" if total == 1 else f"1 of the {edges}"
            notes.append(f"{share} is in {levels[other]}, so it counts as {levels[other]} only.")
    return notes


def _with_repeats_marked(graph: Graph, split: Column, kept_copy: Array) -> Graph:
    """Each kept edge says in `REPEATED_IN_SPLIT` which was the last other split to hold a copy of it."""
    ranks = _split_ranks(split)
    held_out = np.flatnonzero((ranks > ranks[kept_copy]) & ~split.missing)
    if not len(held_out):
        return graph
    latest = np.zeros(graph.edge_count, dtype=np.int64)
    np.maximum.at(latest, kept_copy[held_out], ranks[held_out])
    return replace(graph, edge_data={**graph.edge_data, REPEATED_IN_SPLIT: Column(latest - 1, ("valid", "test"))})


def _merge_note(graph: Graph, kept_copy: Array, merged: int, split: Column | None) -> str:
    note = f"Merged {counted(merged, 'repeated edge')}"
    if not graph.directed:
        note += " (u-v and v-u count as one)"
    differing = []
    for name, column in graph.edge_data.items():
        values = column.categories()
        if column is not split and (values != values[kept_copy]).any():
            differing.append(name)
    if differing:
        note += f"; where they differed in {', '.join(differing)}, the first one's value is kept"
    return note + "."


def merge_parallel(graph: Graph, distinct_by: Sequence[str] = ()) -> Graph:
    """Keep the first of the repeated edges of one relation, and note how many went.

    Edges that differ in one of the attributes `distinct_by`, named in any letter case, are not repeats. An edge that is
    in several splits stays in the training set, so that it is never tested on.
    """
    low, high = graph.sources, graph.targets
    if not graph.directed:
        low, high = np.minimum(low, high), np.maximum(low, high)
    distinct = {name.casefold() for name in distinct_by}
    columns = [column for name, column in graph.edge_data.items() if name.casefold() in distinct]
    if graph.relations is not None:
        columns.append(graph.relations)
    groups = number_rows(low * graph.node_count + high, *(column.categories() for column in columns))
    kept = first_members(groups)
    if len(kept) == graph.edge_count:
        return graph

    split = _split_column(graph)
    if split is not None:
        kept = _first_by_split(groups, split)
    notes = [_merge_note(graph, kept[groups], graph.edge_count - len(kept), split)]
    if split is not None:
        notes += _split_notes(graph, split, kept[groups])
        graph = _with_repeats_marked(graph, split, kept[groups])
    return take_edges(graph, np.sort(kept)).noted(*notes)
