"""The commands info, analyze, explain and embed."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from explorer.analysis.causes import CAUSES
from explorer.analysis.collisions import find_collisions
from explorer.analysis.explain import explain
from explorer.analysis.pairs import GraphPair, NodePair, Subject, named_nodes
from explorer.cli.command import Command, Output
from explorer.cli.options import notes_of, open_arguments, run_for
from explorer.errors import ExplorerError
from explorer.export.embeddings import export_embeddings
from explorer.prose import counted, listed
from explorer.refinement.symmetry import DEFAULT_SECONDS

_GROUPS_PRINTED = 10
_COUNTS_PRINTED = 20


def _one_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")


def _info(arguments: Namespace) -> Output:
    graph = open_arguments(arguments, [arguments.file]).graph
    data = {
        "graphs": graph.graph_count,
        "nodes": graph.node_count,
        "edges": graph.edge_count,
        "self_loops": graph.loop_count,
        "directed": graph.directed,
        "relations": graph.relation_count,
        "node_attributes": list(graph.node_data),
        "edge_attributes": list(graph.edge_data),
        "notes": list(graph.notes),
    }
    lines = [
        f"{graph.title}: {graph.summary()}",
        f"self-loops: {graph.loop_count:,}",
        f"relations: {graph.relation_count:,}",
    ]
    for owner, columns in (("node", graph.node_data), ("edge", graph.edge_data), ("graph", graph.graph_data)):
        lines += [f"{owner} attributes: {listed(list(columns), 20)}"] if columns else []
    return Output(data, "\n".join(lines), graph.notes)


def _analyze(arguments: Namespace) -> Output:
    run = run_for(arguments, [arguments.file])
    depth, names = run.depth, run.graph.names
    data = {
        "model": run.settings.model,
        "layers": depth,
        "verdict": run.verdict_on("node"),
        "nodes": list(names),
        "ideal": run.ideal(depth).tolist(),
        "actual": run.actual(depth).tolist(),
        "classes": run.class_counts(),
    }
    if arguments.json:
        return Output(data, "", notes_of(run))
    counts = [f"{count:,}" for count in run.class_counts()]
    if len(counts) > _COUNTS_PRINTED:
        counts[_COUNTS_PRINTED - 2 : -1] = ["…"]
    collisions = find_collisions(run, depth)
    bound = ", an upper bound" if data["verdict"] == "bound" else ""
    lines = [
        f"{run.label}, {counted(depth, 'layer')}, on {run.graph.summary()}",
        f"ideal classes from layer 0{bound}: {'  '.join(counts)} ({run.stability()})",
        f"actual classes at layer {depth}: {run.actual_count(depth):,}",
        counted(len(collisions), "group") + " of colliding nodes" + ":" * bool(collisions),
    ]
    for found in collisions[:_GROUPS_PRINTED]:
        lines.append(f"  {listed([names[node] for node in found.nodes])}: {CAUSES[found.cause]}")
    if len(collisions) > _GROUPS_PRINTED:
        lines.append(f"  and {len(collisions) - _GROUPS_PRINTED:,} more (--json has every node's class)")
    return Output(data, "\n".join(lines), notes_of(run))


def seconds_argument(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise ArgumentTypeError(f"expected a number of seconds, not {text!r}")


def _configure_explain(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE U V | A B [U V] [options]"
    parser.add_argument("what", nargs="+", metavar="ARGUMENT", help="a file and two nodes, or two graphs")
    parser.add_argument(
        "--budget", type=seconds_argument, default=DEFAULT_SECONDS, help="processor seconds for the search"
    )


def _explain(arguments: Namespace) -> Output:
    what = arguments.what
    if len(what) == 2 and not os.path.exists(what[1]):
        raise ExplorerError(f"{what[1]}: no such file; after {what[0]}, name two of its nodes, or a second graph")
    files, nodes = (what, []) if len(what) <= 2 else (what[:-2], what[-2:])
    run = run_for(arguments, files)
    if not nodes and run.graph.graph_count != 2:
        raise ExplorerError(f"{files[0]}: name two of its nodes, or a second graph")
    subject: Subject = GraphPair(0, 1)
    if nodes:
        subject = NodePair(*named_nodes(run.graph, nodes))
    found = explain(run, subject, run.depth, arguments.budget)
    data = {
        "collide": found.collide,
        "verdict": found.verdict,
        "cause": found.cause,
        "first_differ": found.first_differ,
        "text": found.text,
        "distance": found.distance,
        "remedy": found.remedy and found.remedy.label,
    }
    return Output(data, found.text, run.graph.notes)


def _configure_embed(parser: ArgumentParser) -> None:
    _one_file(parser)
    parser.add_argument("--out", required=True, metavar="X", help="a .csv, .tsv, .npz or .pt file")
    parser.add_argument("--layer", type=int, metavar="K", help="the layer to write (default: the last)")


def _embed(arguments: Namespace) -> Output:
    run = run_for(arguments, [arguments.file])
    rows, columns = export_embeddings(run, run.depth if arguments.layer is None else arguments.layer, arguments.out)
    text = f"Wrote {counted(rows, 'row')} of {counted(columns, 'number')} to {arguments.out}"
    return Output({"out": arguments.out, "rows": rows, "columns": columns}, text, notes_of(run))


COMMANDS = (
    Command("info", "Say what a file holds, and what was merged or ignored.", _one_file, _info, 0),
    Command("analyze", "Find the ideal and actual classes, and what collides.", _one_file, _analyze, 1),
    Command("explain", "Say why two nodes, or two graphs, collide.", _configure_explain, _explain, 2),
    Command("embed", "Write a model's embeddings.", _configure_embed, _embed, 5),
)
