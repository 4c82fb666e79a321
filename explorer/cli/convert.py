"""The command convert."""

from argparse import ArgumentParser, Namespace

from explorer.cli.command import Command, Output
from explorer.cli.options import open_arguments, setting_changes
from explorer.export.graphs import export_graph
from explorer.formats import WRITE_FILTERS
from explorer.workspace.project import SUFFIX, save_project


def _configure(parser: ArgumentParser) -> None:
    suffixes = ", ".join(suffix for _, group in WRITE_FILTERS for suffix in group)
    parser.add_argument("file", metavar="IN")
    parser.add_argument("out", metavar="OUT", help=f"{suffixes} (add .gz to pack it), or a project, {SUFFIX}")
    parser.add_argument(
        "--colours",
        "--colors",
        action="store_true",
        help="add each round's WL colours as attributes; --layers and --model imply it, and choose other classes",
    )


def _convert(arguments: Namespace) -> Output:
    if arguments.out.lower().endswith(SUFFIX):
        opened = open_arguments(arguments, [arguments.file])
        save_project(opened.document(), arguments.out)
        notes = list(opened.graph.notes)
        if arguments.colours:
            notes.append("--colours has no effect on a project, whose colours are computed when it is opened.")
    else:
        opened = open_arguments(arguments, [arguments.file], model="wl")
        wants_colours = arguments.colours or arguments.model is not None or arguments.layers is not None
        notes = list(opened.graph.notes)
        notes += export_graph(opened.graph, arguments.out, opened.settings if wants_colours else None)
        if not wants_colours and set(setting_changes(arguments)) - {"edge_feature"}:
            notes.append("Options of the model and its input have no effect without --colours.")
    graph = opened.graph
    data = {"out": arguments.out, "graphs": graph.graph_count, "nodes": graph.node_count, "edges": graph.edge_count}
    return Output({**data, "notes": notes}, f"Wrote {graph.summary()} to {arguments.out}", notes)


COMMANDS = (Command("convert", "Write a graph in another format, with WL colours if asked.", _configure, _convert, 80),)
