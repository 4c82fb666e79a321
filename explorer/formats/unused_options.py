"""Reading options that a format has no use for. None is ignored in silence.

They get a note and not an error, because two files of different formats share one command line.
"""

from collections.abc import Iterable
from dataclasses import replace

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.values import unused_name
from explorer.graph import Graph
from explorer.prose import listed

#: The options that say which columns of a table make an edge.
COLUMN_OPTIONS = ("source", "target", "relation", "two_mode")
_TABLE_OPTIONS = ("separator", "header", "source", "target", "two_mode", "sheet")


def _flag(options: ReadOptions, name: str) -> str | None:
    """The option as the command line spells it, or None if it asks for nothing."""
    value = getattr(options, name)
    if value is None or (name == "two_mode" and not value) or (name == "relation" and options.drops_relation):
        return None
    if name == "encoding" and options.nodes is not None:
        return None  # It applies to the table of nodes.
    prefix = "--no-" if value is False else "--"
    return prefix + name.replace("_", "-")


def note_unused(graph: Graph, options: ReadOptions, names: Iterable[str], content: str) -> Graph:
    """Note those of the named options that were given. `content` is what was read, such as "an adjacency matrix"."""
    flags = [flag for name in names if (flag := _flag(options, name))]
    if not flags:
        return graph
    verb = "has" if len(flags) == 1 else "have"
    return graph.noted(f"{listed(flags, len(flags))} {verb} no effect on {content}.")


def with_table_options(graph: Graph, options: ReadOptions, content: str, also_unused: Iterable[str] = ()) -> Graph:
    """For a file that is no table: the relation may be any edge attribute, and the other table options are noted."""
    return note_unused(_with_relation(graph, options), options, [*_TABLE_OPTIONS, *also_unused], content)


def _with_relation(graph: Graph, options: ReadOptions) -> Graph:
    if options.relation is None:
        return graph
    attributes = dict(graph.edge_data)
    if graph.relations is not None:
        attributes[unused_name("relation", attributes)] = graph.relations
    if options.drops_relation:
        return replace(graph, edge_data=attributes, relations=None)

    wanted = str(options.relation)
    matches = [wanted] if wanted in attributes else [name for name in attributes if name.lower() == wanted.lower()]
    if not matches and graph.relations is not None:
        return graph.noted(f"--relation: no edge attribute is named {wanted!r}, so the file's own relations are kept.")
    if not matches:
        known = f"there are {listed(list(attributes), 10)}" if attributes else "the edges have none"
        raise ExplorerError(f"--relation: no edge attribute is named {wanted!r}; {known}")
    relations = attributes.pop(matches[0]).as_text()
    return replace(graph, edge_data=attributes, relations=relations)
