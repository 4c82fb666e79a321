"""An audit for readers: as text, in a notebook and as a web page. Also its plot, and matrices for scikit-learn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import islice

import numpy as np

from explorer import progress
from explorer.analysis.audit.ceilings import Audit, item_embeddings, percent
from explorer.analysis.audit.conflicts import VERDICTS, Conflict
from explorer.analysis.comparison import subtree_kernel
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.figure_files import write_figure
from explorer.files import PathLike, replacing
from explorer.formats import suffix_of, write_table, write_text
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.models.runtime.devices import require_memory
from explorer.prose import counted, listed, shortened
from explorer.scene.audit import HEADER, MEANINGS, plot_scene, table_rows
from explorer.scene.items import Scene
from explorer.scene.palette import LIGHT
from explorer.scene.svg import to_svg
from explorer.version import VERSION
from explorer.views import Context
from explorer.views.graph import graph_scene
from explorer.workspace.document import Document, Drawing, joined

MATRIX_SUFFIXES = (".npz", ".csv", ".tsv")
_GROUPS_PRINTED = 10
_GROUPS_LISTED = 200
_PAIRS_DRAWN = 6
_MAX_DRAWN_NODES = 150
_NUMERIC_COLUMNS = range(1, len(HEADER))
_ERRORS_COLUMN = (2,)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff }
body { max-width: 860px; margin: 2em auto; padding: 0 1em }
svg { max-width: 100%; height: auto }
figure { margin: 1em 0 }
dt { font-weight: 600 }
footer, figcaption { color: #5c6672 }
"""


def conflict_cells(audit: Audit, conflict: Conflict, graph: Graph) -> tuple[str, str, str, str]:
    """The members, each with its label; how many have each label; the errors; and the verdict."""
    target = audit.target
    # The pair comes first, so that even a shortened list shows two labels.
    members = list(dict.fromkeys([*conflict.pair, *conflict.members.tolist()]))
    labels = [target.label_names[label] for label in target.labels[members]]
    names = [
        f"{target.item_name(graph, member)} (label {shortened(label, 24)})"
        for member, label in zip(members, labels, strict=True)
    ]
    held = [f"{label} (×{count:,})" for label, count in Counter(labels).most_common()]
    verdict = VERDICTS[conflict.cause]
    if conflict.unavoidable and conflict.cause != "symmetric":
        verdict += f"; duplicates still force {counted(conflict.unavoidable, 'error')}"
    return listed(names, 3), listed(held, 3), f"{conflict.errors:,}", verdict


def conflict_header(audit: Audit) -> tuple[str, str, str, str]:
    return f"{audit.target.level.title()}s", "Label counts", "Errors", "Verdict"


def pair_document(audit: Audit, conflict: Conflict, collection: Graph) -> Document:
    """Two graphs of a conflict side by side, under the audited model."""
    graphs = (part(collection, int(audit.target.items[member])) for member in conflict.pair)
    return Document(tuple(map(Drawing.of, graphs)), audit.settings, collection)


def _aligned(rows: Sequence[Sequence[str]], numeric: Sequence[int]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            cells.append(cell.rjust(width) if column in numeric else cell.ljust(width))
        lines.append("  ".join(cells).rstrip())
    return lines


def terminal_text(audit: Audit, graph: Graph) -> str:
    lines = [audit.headline(), *audit.findings(), *audit.advice(), ""]
    lines += _aligned([HEADER, *table_rows(audit)], _NUMERIC_COLUMNS)
    rows = [conflict_cells(audit, conflict, graph) for conflict in audit.conflicts[:_GROUPS_PRINTED]]
    if rows:
        lines += ["", f"Colliding with different labels: {counted(len(audit.conflicts), 'group')}"]
        lines += _aligned([conflict_header(audit), *rows], _ERRORS_COLUMN)
    if len(audit.conflicts) > len(rows):
        lines.append(f"and {len(audit.conflicts) - len(rows):,} more (--json has all)")
    return "\n".join(lines)


def notebook_blocks(audit: Audit, graph: Graph) -> Iterator[str]:
    yield html.headline(audit.headline())
    yield html.paragraph(" ".join(audit.findings() + audit.advice()))
    yield html.picture(plot_scene(audit, (720, 300), LIGHT, headline=False), "The ceiling by model and depth")
    meanings = [html.note(f"{term}: {meaning}") for term, meaning in MEANINGS.items()]
    yield html.folded("By model and depth", html.table(HEADER, table_rows(audit), _NUMERIC_COLUMNS), *meanings)
    rows = [conflict_cells(audit, conflict, graph) for conflict in audit.conflicts[:_GROUPS_PRINTED]]
    if rows:
        yield html.paragraph(f"Colliding with different labels: {counted(len(audit.conflicts), 'group')}")
        yield html.table(conflict_header(audit), rows, _ERRORS_COLUMN)
    if len(audit.conflicts) > len(rows):
        yield html.note(f"These are the {len(rows)} costliest; .groups has them all.")
    for scene, caption in islice(_drawn_pairs(audit, graph, 720), 1):
        yield html.picture(scene, caption) + html.note(caption)


def write_plot(audit: Audit, path: PathLike) -> list[str]:
    """Returns what the user should know about the file."""
    scale = 2 if suffix_of(path) == ".png" else 1
    return write_figure(plot_scene(audit, (720, 330), LIGHT), path, scale)


def _inline(scene: Scene) -> str:
    svg = to_svg(scene)
    return svg[svg.index("<svg") :]


def _drawn_pairs(audit: Audit, graph: Graph, width: int) -> Iterator[tuple[Scene, str]]:
    """A picture and its caption for each conflict between graphs that are small enough to draw."""
    target = audit.target
    if target.level != "graph":
        return
    sizes = np.bincount(graph.parts, minlength=graph.graph_count)[target.items]
    for conflict in audit.conflicts:
        if not 0 < sizes[list(conflict.pair)].sum() <= _MAX_DRAWN_NODES:
            continue
        progress.report("Drawing the pairs")
        document = pair_document(audit, conflict, graph)
        run = Run(joined(document.graphs), audit.settings)
        context = Context(run, run.depth, document.positions.copy, size=(width, 280), figure=True, legend=False)
        sides = [
            f"{side} is graph {target.items[member]}, labelled {target.label_names[target.labels[member]]}"
            for side, member in zip("AB", conflict.pair, strict=True)
        ]
        yield graph_scene(context), f"{'; '.join(sides)}: {VERDICTS[conflict.cause]}."


def _report(audit: Audit, graph: Graph) -> Iterator[str]:
    title = escape(f"Audit of {audit.title or 'a graph'}")
    target = audit.target
    inputs = graph.default_features if audit.settings.features is None else audit.settings.features
    yield f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
    yield f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style></head><body><h1>{title}</h1>'
    yield f"<p><strong>{escape(audit.headline())}</strong> {escape(' '.join(audit.findings() + audit.advice()))}</p>"
    yield f"<figure>{_inline(plot_scene(audit, (820, 330), LIGHT, headline=False))}</figure>"
    readout = f" Readout: {audit.settings.readout}." if target.level == "graph" else ""
    facts = [
        f"{graph.summary()}. The label is the {target.level} attribute {target.name!r}; "
        f"its commonest value alone scores {percent(audit.majority)}.",
        f"Input: {listed(inputs, 20) or 'constant'}.{readout}",
        *audit.notes,
    ]
    yield from (f"<p>{escape(fact)}</p>" for fact in facts)
    yield "<h2>By model and depth</h2>"
    yield html.table(HEADER, table_rows(audit), _NUMERIC_COLUMNS)
    yield "<dl>" + "".join(f"<dt>{term}</dt><dd>{meaning}</dd>" for term, meaning in MEANINGS.items()) + "</dl>"
    if audit.conflicts:
        yield f"<h2>{counted(len(audit.conflicts), 'group')} that collide with different labels</h2>"
        if target.level == "graph":
            yield "<p>Graphs are numbered from 0.</p>"
        listed_groups = audit.conflicts[:_GROUPS_LISTED]
        rows = [conflict_cells(audit, group, graph) for group in listed_groups]
        yield html.table(conflict_header(audit), rows, _ERRORS_COLUMN)
        if len(listed_groups) < len(audit.conflicts):
            yield f"<p>These are the {_GROUPS_LISTED} costliest; the command's --json lists them all.</p>"
        for scene, caption in islice(_drawn_pairs(audit, graph, 820), _PAIRS_DRAWN):
            yield f"<figure>{_inline(scene)}<figcaption>{escape(caption)}</figcaption></figure>"
    yield f"<footer><p>Made by GNN Explorer {VERSION}.</p></footer></body></html>"


def write_report(audit: Audit, graph: Graph, path: PathLike) -> None:
    """One HTML page that needs no script, font or other file."""
    write_text(path, (line + "\n" for line in _report(audit, graph)))


def check_matrix(graph: Graph, path: PathLike) -> None:
    if suffix_of(path) not in MATRIX_SUFFIXES:
        raise ExplorerError(f"{path}: a matrix is written as {listed(MATRIX_SUFFIXES)}")
    if graph.graph_count < 2:
        raise ExplorerError(f"{path}: a row for each graph needs a collection; for nodes, export the embeddings")


def _write_matrix(graph: Graph, path: PathLike, name: str, rows: Array) -> None:
    column = graph.graph_data.get("label")
    labels = [text or "" for text in column.texts()] if column is not None else [""] * len(rows)
    if suffix_of(path) == ".npz":
        with replacing(path) as temporary, temporary.open("wb") as stream:
            np.savez(stream, labels=np.array(labels), **{name: rows})  # type: ignore[arg-type]
        return
    header = ["graph", "label", *(f"{name[0]}{number}" for number in range(rows.shape[1]))]
    write_table(path, header, ([number, labels[number], *row.tolist()] for number, row in enumerate(rows)))


def write_graph_embeddings(audit: Audit, graph: Graph, path: PathLike) -> None:
    """Each graph's readout at the last layer."""
    check_matrix(graph, path)
    run = Run(graph, audit.settings)
    if not run.model.has_weights:
        raise ExplorerError(f"{run.label} has no embeddings; choose a model with weights, or export the kernel")
    _write_matrix(graph, path, "embeddings", item_embeddings(run, "graph", run.depth))


def write_kernel(audit: Audit, graph: Graph, path: PathLike) -> None:
    """The WL subtree kernel over rounds 0 to the audit's depth, not normalised."""
    check_matrix(graph, path)
    run = Run(graph, audit.settings)
    require_memory(32 * graph.graph_count**2, "take fewer graphs, or export their embeddings")
    _write_matrix(graph, path, "kernel", subtree_kernel(run, run.depth))
