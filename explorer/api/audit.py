"""What limits a model on a data set, by how much, and what to change."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from explorer.analysis.audit.ceilings import DEFAULT_MODELS, Audit, Auditor
from explorer.analysis.audit.links import audit_links, has_edge_split
from explorer.analysis.audit.predictions import Predictions, from_outputs, from_table
from explorer.analysis.splits import chosen_split, held_out_stage
from explorer.analysis.targets import Target, find_target, label_choices
from explorer.api.audit_results import AuditResult, LinkAuditResult
from explorer.api.inputs import Data, JobInput, is_path, open_input, working
from explorer.api.options import as_list, checked_choice, checked_seconds, parse_options
from explorer.errors import ExplorerError
from explorer.export import audit_matrices, audit_report, audit_tables
from explorer.files import PathLike
from explorer.formats import naming
from explorer.formats.predictions import read_predictions
from explorer.graph import Column, Graph
from explorer.refinement.budget import DEFAULT_SECONDS
from explorer.training.short_runs import with_short_runs

LEVELS = ("node", "graph", "link")
_GIVEN_IN_PYTHON = "the model"


def _column(values: Any) -> Column:
    array = np.asarray(values.tolist() if hasattr(values, "tolist") else values)
    if array.dtype.kind in "biuf":
        return Column.of_numbers(array.reshape(-1))
    return Column.of_text(None if value is None else str(value) for value in array.reshape(-1).tolist())


def _predictions(given: JobInput, target: Target, split: str | int | None, source: Any) -> Predictions:
    """`source` is a file, a data frame or a dict of columns, or a row for each item."""
    graph = given.opened.data_set
    own_split = chosen_split(graph.graph_data if target.level == "graph" else graph.node_data, split)
    stages = {} if own_split is None else own_split.of(target.items)
    test = stages.get(held_out_stage(stages) or "test")
    if is_path(source):
        with naming(source):
            table = read_predictions(source, given.options.reading.encoding)
            return from_table(graph, target, table, f"the model behind {Path(source).name}", test)
    with naming("predictions"):
        if isinstance(source, Mapping) or hasattr(source, "columns"):
            table = {str(name): _column(source[name]) for name in getattr(source, "columns", source)}
            if len({len(column) for column in table.values()}) != 1:
                raise ExplorerError("expected columns of one length")
            return from_table(graph, target, table, _GIVEN_IN_PYTHON, test)
        rows = np.asarray(source.tolist() if hasattr(source, "tolist") else source)
        if rows.ndim == 2 and rows.shape[1] > 1:
            scored = from_outputs(target, rows, _GIVEN_IN_PYTHON) if rows.dtype.kind in "biuf" else None
            if scored is None:
                raise ExplorerError(f"expected an answer for each item, or a score for each class of {target.name!r}")
            rows = np.array(target.label_names)[scored.values]
        return from_table(graph, target, {"predicted": _column(rows)}, _GIVEN_IN_PYTHON, test)


def _targets(given: JobInput, labels: list[Any], level: str | None) -> list[Target]:
    graph = given.opened.data_set
    names = [given.label_named(str(label)) for label in labels]
    if names == ["all"] and "all" not in {*graph.node_data, *graph.graph_data}:
        level = level or ("graph" if graph.graph_count > 1 else "node")
        names = [name for owner, name in label_choices(graph) if owner == level]
    targets = {target.name: target for target in (find_target(graph, name, level) for name in names or [None])}
    for target in targets.values():
        if given.options.changes.get("features") and target.hidden_from(graph, given.settings) != given.settings:
            raise ExplorerError(f"{given.title}: {target.name!r} is the label, so it cannot be a --feature too")
    return list(targets.values())


def _is_about_links(graph: Graph, labels: list[Any], level: str | None) -> bool:
    if level == "link" and not has_edge_split(graph):
        raise ExplorerError("an audit of links needs a split of the edges, such as a folder of train, valid and test")
    return level == "link" or (level is None and not labels and graph.graph_count == 1 and has_edge_split(graph))


def _write_tables(audits: Sequence[Audit], graph: Graph, paths: Mapping[str, PathLike | None]) -> None:
    if paths["leaks"] is not None and all(found.twins is None for found in audits):
        raise ExplorerError(f"{paths['leaks']}: leaks are found across a split, and the data came with none")
    if paths["errors"] is not None and all(found.errors is None for found in audits):
        raise ExplorerError(f"{paths['errors']}: errors need --predictions, or a model that outputs its answers")
    for what, path in paths.items():
        if path is not None:
            audit_tables.write_findings(what, audits, graph, path)


def audit(
    data: Data,
    label: str | Sequence[str] | None = None,
    model: Any = None,
    layers: int | str | None = None,
    *,
    level: str | None = None,
    split: str | int | None = None,
    predictions: Any = None,
    held_out: bool | None = None,
    beside: Sequence[str] | None = None,
    budget: float = DEFAULT_SECONDS,
    report: PathLike | None = None,
    plot: PathLike | None = None,
    conflicts: PathLike | None = None,
    leaks: PathLike | None = None,
    errors: PathLike | None = None,
    graph_embeddings: PathLike | None = None,
    kernel: PathLike | None = None,
    **options: Any,
) -> AuditResult | LinkAuditResult:
    """What limits a model on labelled data, by how much, and what to change.

    Items that collide get one prediction. So no weights pass the ceiling, which is the accuracy of giving each class of
    colliding items its commonest label, or get below the floor, which is the error of giving it its mean.

    Parameters
    ----------
    data
        A collection of labelled graphs, a graph with labelled nodes, or triples with a split, in any form that
        `analyze` takes.
    label
        The attribute to predict, a computed one such as "cycle:6", a list of them, or "all". By default, "label".
    model, layers
        By default GIN with 3 layers, beside the mean and max aggregators.
    level
        "node", "graph" or "link", where the label leaves that open.
    split
        One of the data's own splits, by its name or its number from 0. By default the first, if there is one.
    predictions
        A model's answers: a table's file, a data frame, or an array with an answer or a row of scores for each item.
    held_out
        Whether to make short training runs. By default, where they can add something and the data is not large.
    beside
        Other models whose ceilings to give too.
    budget
        Processor seconds for the search for duplicates.
    report, plot, graph_embeddings, kernel
        Files to write: a web page, the plot, each graph's embedding, and the WL subtree kernel.
    conflicts, leaks, errors
        Tables to write, with the items' own rows and names.
    **options
        The options that all commands share.

    Examples
    --------
    >>> import networkx as nx
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> graphs = [nx.path_graph(6), nx.cycle_graph(6), triangles, nx.star_graph(5)]
    >>> for graph in graphs:
    ...     graph.graph["connected"] = "yes" if nx.is_connected(graph) else "no"
    >>> found = audit(graphs, label="connected")
    >>> found.ceiling, found.groups[0].members
    (0.75, [1, 2])
    >>> audit(graphs, label="triangles").mae_floor
    0.5

    References
    ----------
    Zopf, "1-WL expressiveness is (almost) all you need", IJCNN 2022.
    Platonov, Kuznedelev, Diskin, Babenko and Prokhorenkova, "A critical look at the evaluation of GNNs under
    heterophily", ICLR 2023.
    """
    seconds = checked_seconds(budget)
    level = None if level is None else checked_choice("level", level, LEVELS)
    if options.pop("no_held_out", False):
        held_out = False
    if beside is None and model is None:
        beside = DEFAULT_MODELS
    tables = {"conflicts": conflicts, "leaks": leaks, "errors": errors}
    inputs = [Path(predictions)] if is_path(predictions) else []
    with working(report, plot, graph_embeddings, kernel, *tables.values(), inputs=inputs):
        for path in tables.values():
            if path is not None:
                audit_tables.check_table(path)
        parsed = parse_options("audit", options, model=model, layers=layers)
        given = open_input(data, None, parsed, model=DEFAULT_MODELS[0])
        graph = given.opened.data_set
        if _is_about_links(graph, as_list(label), level):
            for_labels = (label, predictions, held_out or None, plot, conflicts, errors, graph_embeddings, kernel)
            if any(option is not None for option in for_labels):
                raise ExplorerError("an audit of links takes only --split, --report and --leaks; the rest need a label")
            return _audit_links(graph, split, report, leaks, names_a_model=bool(parsed.changes))

        targets = _targets(given, as_list(label), level)
        for path in (graph_embeddings, kernel):
            if path is not None:
                audit_matrices.check_matrix(graph, path)
        answers = [None if predictions is None else _predictions(given, each, split, predictions) for each in targets]
        auditor = Auditor(graph, given.settings, as_list(beside), seconds)
        audits = [auditor.audit(target, split, own) for target, own in zip(targets, answers, strict=True)]
        del auditor  # training needs the memory that its runs hold
        if held_out:
            audits = [with_short_runs(graph, found, is_asked_for=True) for found in audits]
        elif held_out is None:
            audits[0] = with_short_runs(graph, audits[0])

        notes = list(dict.fromkeys(note for found in audits for note in found.notes))
        _write_tables(audits, graph, tables)
        if plot is not None:
            notes += audit_report.write_plot(audits[0], plot)
        if report is not None:
            audit_report.write_report(audits[0], graph, report, audits[1:])
        if graph_embeddings is not None:
            audit_matrices.write_graph_embeddings(audits[0], graph, graph_embeddings)
        if kernel is not None:
            audit_matrices.write_kernel(audits[0], graph, kernel)
        return AuditResult(audits, graph, notes)


def _audit_links(
    graph: Graph, split: str | int | None, report: PathLike | None, leaks: PathLike | None, names_a_model: bool
) -> LinkAuditResult:
    found = audit_links(graph, split)
    if report is not None:
        audit_report.write_link_report(found, graph, report)
    if leaks is not None:
        audit_tables.write_link_leaks(found, graph, leaks)
    unused = ["Leaks are the same for every model, so the model's options are not used."] if names_a_model else []
    return LinkAuditResult(found, graph, [*found.notes, *unused])
