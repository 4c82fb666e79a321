"""The command audit."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from explorer.analysis.audit.ceilings import DEFAULT_MODELS, Audit, audit
from explorer.analysis.targets import find_target
from explorer.cli.command import Command, Output
from explorer.cli.options import open_arguments, setting_changes
from explorer.errors import ExplorerError
from explorer.export import audit_report
from explorer.export.figure_files import write_figure
from explorer.formats import suffix_of
from explorer.graph import Graph
from explorer.prose import counted
from explorer.refinement.symmetry import DEFAULT_SECONDS
from explorer.scene.audit import HEADER, plot_scene, table_rows
from explorer.scene.palette import LIGHT

_GROUPS_PRINTED = 10


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="DATA")
    add("--label", metavar="NAME", help="the node attribute to predict (default: the graphs' labels)")
    add("--report", metavar="X.html", help="write the audit as one self-contained page")
    add("--plot", metavar="X", help="write the plot, as .svg, .pdf, .png or .tex")
    matrices = ", ".join(audit_report.MATRIX_SUFFIXES)
    add("--graph-embeddings", metavar="X", help=f"write each graph's embedding and label, as {matrices}")
    add("--kernel", metavar="X", help=f"write the WL subtree kernel matrix and the labels, as {matrices}")
    add("--budget", type=float, default=DEFAULT_SECONDS, help="seconds for the search for duplicates")


def _columns(rows: Sequence[Sequence[str]], numeric: Sequence[int]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell:{'>' if n in numeric else '<'}{widths[n]}}" for n, cell in enumerate(row)).rstrip()
        for row in rows
    ]


def _text(found: Audit, graph: Graph) -> str:
    lines = [
        found.headline(),
        *found.findings(),
        *found.advice(),
        "",
        *_columns([HEADER, *table_rows(found)], range(1, len(HEADER))),
    ]
    if found.conflicts:
        rows = [audit_report.conflict_cells(found, conflict, graph) for conflict in found.conflicts[:_GROUPS_PRINTED]]
        lines += ["", f"Colliding with different labels: {counted(len(found.conflicts), 'group')}"]
        lines += _columns([audit_report.conflict_header(found), *rows], [2])
        lines += [f"and {len(found.conflicts) - len(rows):,} more (--json has all)"] * (
            len(found.conflicts) > len(rows)
        )
    return "\n".join(lines)


def _data(found: Audit, graph: Graph) -> dict[str, Any]:
    target = found.target

    def named(members: Sequence[int]) -> list[Any]:
        numbers = target.items[list(members)].tolist()
        return numbers if target.level == "graph" else [graph.names[node] for node in numbers]

    return {
        "items": len(target.items),
        "level": target.level,
        "label": target.name,
        "readout": found.settings.readout if target.level == "graph" else None,
        "majority": found.majority,
        "models": {curve.model: [asdict(point) for point in curve.points] for curve in found.curves},
        "bound": [curve.model for curve in found.curves if curve.is_bound],
        "duplicates_ceiling": found.duplicates_ceiling,
        "groups": [
            {
                "members": named(conflict.members.tolist()),
                "labels": [target.label_names[label] for label in target.labels[conflict.members]],
                "pair": named(conflict.pair),
                "cause": conflict.cause,
                "errors": conflict.errors,
                "unavoidable": conflict.unavoidable,
            }
            for conflict in found.conflicts
        ],
        "recommendation": found.recommendation and asdict(found.recommendation),
    }


def _audit(arguments: Namespace) -> Output:
    opened = open_arguments(arguments, [arguments.file], model=DEFAULT_MODELS[0])
    graph = opened.project.collection if opened.project and opened.project.collection else opened.graph
    target = find_target(graph, arguments.label)
    if arguments.feature and target.hidden_from(graph, opened.settings) != opened.settings:
        raise ExplorerError(f"{arguments.file}: {target.name!r} is the label, so it cannot be a --feature too")
    for path in filter(None, (arguments.graph_embeddings, arguments.kernel)):
        audit_report.check_matrix(graph, path)
    beside = () if "model" in setting_changes(arguments) else DEFAULT_MODELS
    found = audit(graph, opened.settings, target, beside, arguments.budget)
    notes = list(found.notes)
    if arguments.plot:
        notes += write_figure(
            plot_scene(found, (720, 330), LIGHT), arguments.plot, 2 if suffix_of(arguments.plot) == ".png" else 1
        )
    for path, write in (
        (arguments.report, audit_report.write_report),
        (arguments.graph_embeddings, audit_report.write_graph_embeddings),
        (arguments.kernel, audit_report.write_kernel),
    ):
        if path:
            write(found, graph, path)
    return Output(_data(found, graph), _text(found, graph), notes)


COMMANDS = (Command("audit", "Find the best accuracy that any weights could reach.", _configure, _audit, 7),)
