"""The command find."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from explorer.analysis.counterexample import LEVELS, Query, find_counterexample
from explorer.cli.command import Command, Output
from explorer.cli.options import open_arguments, option_flag, setting_changes
from explorer.errors import ExplorerError
from explorer.formats import write_digraph6, write_graph6
from explorer.graph import Graph
from explorer.models import Settings, all_models, find_model
from explorer.models.settings import STABLE
from explorer.worker.audit_jobs import project_of
from explorer.workspace.project import SUFFIX, is_project, save_project


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="COLLECTION", help="more graphs to search, if none of up to seven nodes will do")
    add("--separates", required=True, metavar="M1", help="a model, with any settings of its own: gin,layers=2")
    add("--not", dest="fails", required=True, metavar="M2", help="the model that must leave the pair together")
    add("--level", choices=LEVELS, default="graph", help="look for two graphs (default) or two nodes")
    add("--colours", "--colors", type=int, default=1, metavar="N", help="paint the graphs with up to N colours")
    add("--connected", action="store_true", help="search only connected graphs")
    add("--out", metavar=f"X{SUFFIX}", help="save the pair as a project")


def _settings(text: str, shared: dict[str, Any]) -> Settings:
    """MODEL or MODEL,NAME=VALUE,... Of the shared options, a model takes those that it has."""
    name, *items = text.split(",") if text.partition(",")[0].lower() in all_models() else [text]
    model = find_model(name)
    known = {*Settings.__dataclass_fields__, *(option.name for option in model.options)}
    changes = {key: value for key, value in shared.items() if key in known}
    for item in items:
        key, equals, value = (piece.strip() for piece in item.partition("="))
        if not equals or key in ("options", "trained"):
            raise ExplorerError(f"{text}: expected NAME=VALUE after the model, such as layers=2, not {item!r}")
        changes[key] = value
        with suppress(ValueError):
            changes[key] = json.loads(value.lower())
    return Settings().changed(**{"layers": STABLE, **changes, "model": model.name})


def _query(arguments: Namespace) -> Query:
    shared = setting_changes(arguments)
    if "model" in shared:
        raise ExplorerError("find takes its models from --separates and --not")
    both = [_settings(text, shared) for text in (arguments.separates, arguments.fails)]
    for name in shared.keys() - Settings.__dataclass_fields__.keys() - both[0].options.keys() - both[1].options.keys():
        raise ExplorerError(f"neither model has the option {option_flag(name)}")
    return Query(both[0], both[1], arguments.level, arguments.colours, arguments.connected)


def _code(graph: Graph) -> str:
    return "".join((write_digraph6 if graph.directed else write_graph6)(graph, [])).strip()


def _inputs(graph: Graph) -> list[str | None] | None:
    """Each node's colour or label, where the graph has one."""
    return graph.node_data[graph.default_features[0]].texts() if graph.default_features else None


def _find(arguments: Namespace) -> Output:
    query = _query(arguments)
    if arguments.out and not is_project(arguments.out):
        raise ExplorerError(f"{arguments.out}: a project's name must end in {SUFFIX}")
    collection = open_arguments(arguments, [arguments.file]).graph if arguments.file else None
    search = find_counterexample(query, collection)
    lines, found = [search.headline()], search.found
    data: dict[str, Any] = {"graph6": None, "complete_to": search.complete_to, "smallest": search.is_smallest}
    notes = list(collection.notes if collection else ())
    if found is not None:
        pair = found.graphs[0], found.graphs[-1]
        data |= {"graph6": [*map(_code, pair)], "nodes": found.nodes, "source": found.source}
        data["colours"] = [_inputs(graph) for graph in pair] if pair[0].default_features else None
        for side, graph in zip("AB", found.graphs, strict=False):
            edges = [f"{graph.names[u]}-{graph.names[v]}" for u, v in zip(graph.sources, graph.targets, strict=True)]
            lines.append(f"  {side}: {_code(graph)}" + (f"  edges: {' '.join(edges) or 'none'}" * (len(edges) <= 30)))
            if colours := _inputs(graph):
                lines.append(f"     colours: {' '.join(colour or '-' for colour in colours)}")
        if arguments.out:
            document, state = project_of(found)
            save_project(document, arguments.out, state)
            notes.append(f"Wrote {arguments.out}")
    data["text"] = f"{search.headline()} {search.coverage()}"
    return Output(data, "\n".join([*lines, search.coverage()]), notes)


COMMANDS = (Command("find", "Find the smallest pair that one model separates and another not.", _configure, _find, 9),)
