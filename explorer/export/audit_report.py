"""An audit for readers: as text, in a notebook and as a web page."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import islice

import numpy as np

from explorer import progress
from explorer.analysis.audit.ceilings import Audit
from explorer.analysis.audit.conflicts import Conflict
from explorer.analysis.audit.limits import score_text
from explorer.analysis.audit.links import LinkAudit
from explorer.analysis.audit.samples import graph_sizes
from explorer.analysis.run import Run
from explorer.export import audit_tables, html
from explorer.export.audit_tables import Table
from explorer.export.figure_files import write_figure
from explorer.files import PathLike
from explorer.formats import suffix_of, write_text
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.layout import initial_positions
from explorer.prose import listed
from explorer.scene.audit import meanings, plot_scene
from explorer.scene.drawing import Look
from explorer.scene.elements import element_fills
from explorer.scene.items import Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import SIZE, Page
from explorer.scene.palette import LIGHT, ClassStyles
from explorer.scene.svg import to_svg
from explorer.version import VERSION
from explorer.views.graph import draw_graph
from explorer.workspace.document import joined

_ROWS_PRINTED = 20
_EXAMPLES_PRINTED = 5
_ROWS_LISTED = 200
#: A longer table opens on a click.
_ROWS_UNFOLDED = 25
_PAIRS_DRAWN = 12
_MAX_DRAWN_NODES = 150
_QUESTIONS = ("What limits it", "By how much", "What to change")
_COLLIDE = (
    "Two items collide when the model must give them the same output, whatever its weights. "
    "If their labels differ, it gets at least one of them wrong."
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff; overflow-wrap: break-word }
body { max-width: 860px; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: .1em } h2 { margin: 1.6em 0 .4em; font-size: 20px }
svg { max-width: 100%; height: auto }
.summary { display: grid; grid-template-columns: max-content 1fr; gap: .6em 1.2em; margin: 1.2em 0; padding: 1em 1.2em }
.summary { background: #f3f6fa; border-radius: 8px; font-size: 16px }
dt { font-weight: 600 } dd { margin: 0 0 .3em }
.terms { font-size: 13px }
.scrolls { overflow-x: auto } td:not(:first-child):not(:last-child) { white-space: nowrap }
table { font-variant-numeric: tabular-nums }
figure { margin: 1em 0; break-inside: avoid }
figure.pair { border: 1px solid #d8dde3; border-radius: 8px; overflow: hidden }
figure.pair figcaption { padding: 0 1em .7em; text-align: center }
footer, figcaption, .muted { color: #5c6672 }
footer { margin-top: 2em; font-size: 13px }
@media (max-width: 560px) { .summary { grid-template-columns: 1fr } }
"""


def _aligned(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            cells.append(cell.rjust(width) if column in table.numeric else cell.ljust(width))
        lines.append("  ".join(cells).rstrip())
    return lines


def _table_lines(table: Table) -> list[str]:
    if not table.rows:
        return []
    more = [f"and {table.more:,} more ({table.option} X.csv writes all)"] if table.more else []
    return ["", table.title, *_aligned(table), *more]


def _item_tables(audit: Audit, graph: Graph, groups: int, examples: int) -> list[Table]:
    tables = [audit_tables.conflict_table(audit, graph, groups)]
    if audit.errors is not None:
        tables.append(audit_tables.error_table(audit, graph, examples))
    if audit.twins is not None:
        tables.append(audit_tables.twin_table(audit, graph, examples))
    return [table for table in tables if table.rows]


def _about_first(audits: Sequence[Audit]) -> str:
    return f"Everything but the table by target is about {audits[0].target.name!r}."


def terminal_text(audits: Sequence[Audit], graph: Graph) -> str:
    """Of several targets, the first is told in full."""
    audit = audits[0]
    lines = [*audit.summary()]
    if audit.findings():
        lines += ["", *audit.findings()]
    if len(audits) > 1:
        lines += [*_table_lines(audit_tables.target_table(audits)), _about_first(audits)]
    lines += _table_lines(audit_tables.depth_table(audit))
    if audit.held_out is not None:
        lines += [*_table_lines(audit_tables.held_out_table(audit.held_out)), audit.held_out.method]
    for table in _item_tables(audit, graph, _ROWS_PRINTED, _EXAMPLES_PRINTED):
        lines += _table_lines(table)
    return "\n".join(lines)


def link_text(audit: LinkAudit, graph: Graph) -> str:
    return "\n".join([*audit.summary(), *_table_lines(audit_tables.relation_table(audit, graph, _ROWS_PRINTED))])


def _pair_scene(audit: Audit, conflict: Conflict, collection: Graph, width: int) -> Scene:
    """Each graph under its name and label. Atoms are coloured by element, and other nodes by class."""
    graphs = [part(collection, int(audit.target.items[member])) for member in conflict.pair]
    both = joined(tuple(graphs))
    is_molecule = audit.noun == "molecule"
    classes = np.zeros(both.node_count, dtype=np.int64)
    if not is_molecule and audit.curves[0].is_ideal:
        run = Run(both, audit.settings)
        classes = run.ideal(run.depth)
    page = Page(width, LIGHT)
    half = page.inner_width / 2
    height = 190 if both.node_count <= 30 else 270
    for side, (member, graph) in enumerate(zip(conflict.pair, graphs, strict=True)):
        left = page.margin + side * half
        name = audit_tables.named(audit, collection, member, 32)
        if name.startswith(f"{audit.target.items[member]} ("):
            name = f"Graph {name}"
        page.text(left + 4, page.y + 8, fitted(name, SIZE, half - 12, True), SIZE, LIGHT.ink, bold=True)
        overlay = Overlay(fills=element_fills(graph, LIGHT.panel)) if is_molecule else Overlay()
        look = Look(LIGHT, classes[both.parts == side], ClassStyles(), overlay, False, is_molecule)
        draw_graph(page, (left + 20, page.y + 24, half - 60, height), graph, initial_positions(graph), look)
    page.y += height + 24
    return page.scene()


def _drawn_pairs(audit: Audit, graph: Graph, width: int) -> Iterator[tuple[Scene, str]]:
    """A picture and its caption for each conflict between graphs that are small enough to draw."""
    if audit.target.level != "graph":
        return
    sizes = graph_sizes(graph)[audit.target.items]
    for conflict in audit.conflicts:
        if sizes[list(conflict.pair)].min() > 0 and sizes[list(conflict.pair)].sum() <= _MAX_DRAWN_NODES:
            progress.report("Drawing the pairs")
            verdict = audit_tables.verdict(conflict)
            yield _pair_scene(audit, conflict, graph, width), f"{verdict[0].upper()}{verdict[1:]}."


def _table_html(table: Table) -> str:
    block = html.table(table.header, table.rows, table.numeric)
    if table.more:
        block += html.note(f"And {table.more:,} more; the audit's option {table.option} writes them all.")
    return block


def _summary_blocks(summary: Sequence[str]) -> list[str]:
    return [html.headline(summary[0]), *map(html.paragraph, summary[1:])]


def notebook_blocks(audits: Sequence[Audit], graph: Graph) -> Iterator[str]:
    audit = audits[0]
    yield from _summary_blocks(audit.summary())
    yield html.note(" ".join(audit.findings()))
    if len(audits) > 1:
        yield _table_html(audit_tables.target_table(audits)) + html.note(_about_first(audits))
    yield html.picture(plot_scene(audit, (720, 300), LIGHT, headline=False), "The best score by model and depth")
    terms = [html.note(f"{term}: {meaning}") for term, meaning in meanings(audit).items()]
    depths = audit_tables.depth_table(audit)
    yield html.folded(depths.title, _table_html(depths), *terms)
    if audit.held_out is not None:
        runs = audit_tables.held_out_table(audit.held_out)
        yield html.folded(runs.title, _table_html(runs), html.note(audit.held_out.method))
    tables = _item_tables(audit, graph, _ROWS_PRINTED // 2, _ROWS_PRINTED)
    if audit.conflicts:
        conflicts = tables.pop(0)
        yield html.paragraph(conflicts.title) + _table_html(conflicts)
    for table in tables:
        yield html.folded(table.title, _table_html(table))
    for scene, caption in islice(_drawn_pairs(audit, graph, 720), 1):
        yield html.picture(scene, caption) + html.note(caption)


def link_blocks(audit: LinkAudit, graph: Graph) -> Iterator[str]:
    yield from _summary_blocks(audit.summary())
    table = audit_tables.relation_table(audit, graph, _ROWS_PRINTED)
    if table.rows:
        yield _table_html(table)


def write_plot(audit: Audit, path: PathLike) -> list[str]:
    """Returns what the user should know about the file."""
    scale = 2 if suffix_of(path) == ".png" else 1
    return write_figure(plot_scene(audit, (720, 330), LIGHT), path, scale)


def _inline(scene: Scene) -> str:
    svg = to_svg(scene)
    return svg[svg.index("<svg") :]


def _section(table: Table, introduction: str = "") -> Iterator[str]:
    yield f"<h2>{escape(table.title)}</h2>"
    if introduction:
        yield html.paragraph(introduction)
    block = f'<div class="scrolls">{_table_html(table)}</div>'
    yield block if len(table.rows) <= _ROWS_UNFOLDED else html.folded("Show the table", block)


def _bullets(sentences: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences) + "</ul>"


def _definitions(terms: Iterable[tuple[str, str]], kind: str) -> str:
    entries = "".join(f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in terms)
    return f'<dl class="{kind}">{entries}</dl>'


def _page(title: str, subtitle: str, summary: Sequence[str], body: Iterable[str]) -> Iterator[str]:
    heading = escape(f"Audit of {title or 'a graph'}")
    yield f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{heading}</title>'
    yield f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style></head><body><h1>{heading}</h1>'
    yield f'<div class="muted">{escape(subtitle)}</div>'
    yield _definitions(zip(_QUESTIONS, summary, strict=True), "summary")
    yield from body
    yield f"<footer><p>Made by GNN Explorer {VERSION}.</p></footer></body></html>"


def _method(audit: Audit, graph: Graph) -> list[str]:
    settings = audit.settings
    inputs = [f"Node input: {listed(settings.node_choices(graph), 20) or 'constant'}."]
    if settings.edge_choices(graph):
        inputs.append(f"Edge input: {listed(settings.edge_choices(graph), 20)}.")
    if audit.target.level == "graph":
        inputs.append(f"Readout: {settings.readout}.")
        inputs.append("Rows are those of the file." if audit.target.item_row(graph, 0) else "Graphs count from 0.")
    baseline = score_text(audit.target, audit.baseline)
    alone = f"The commonest label alone scores {baseline}."
    if audit.target.is_regression:
        alone = f"The mean alone has an RMSE of {baseline}."
    return [" ".join(inputs), alone, *audit.notes]


def _body(audits: Sequence[Audit], graph: Graph) -> Iterator[str]:
    audit = audits[0]
    yield _bullets(audit.findings())
    if len(audits) > 1:
        yield from _section(audit_tables.target_table(audits), _about_first(audits))
    if audit.held_out is not None:
        yield from _section(audit_tables.held_out_table(audit.held_out), audit.held_out.method)
    tables = _item_tables(audit, graph, _ROWS_LISTED, _ROWS_LISTED)
    if audit.conflicts:
        yield from _section(tables.pop(0), _COLLIDE)
        for scene, caption in islice(_drawn_pairs(audit, graph, 856), _PAIRS_DRAWN):
            yield f'<figure class="pair">{_inline(scene)}<figcaption>{escape(caption)}</figcaption></figure>'
    for table in tables:
        yield from _section(table)
    depths = audit_tables.depth_table(audit)
    yield f"<h2>{depths.title}</h2><figure>{_inline(plot_scene(audit, (856, 330), LIGHT, headline=False))}</figure>"
    yield f'<div class="scrolls">{_table_html(depths)}</div>'
    yield _definitions(meanings(audit).items(), "terms")
    yield "<h2>Input and notes</h2>" + _bullets(_method(audit, graph))


def write_report(audit: Audit, graph: Graph, path: PathLike, others: Sequence[Audit] = ()) -> None:
    """One HTML page that needs no script, font or other file. `others` are the audits of further targets."""
    audits = [audit, *others]
    subtitle = f"Predicting {audit.target.name!r} of each {audit.noun} · {graph.summary()}"
    write_text(path, (line + "\n" for line in _page(audit.title, subtitle, audit.summary(), _body(audits, graph))))


def write_link_report(audit: LinkAudit, graph: Graph, path: PathLike) -> None:
    terms = {
        "Repeated": "Training holds the same triple.",
        "Reversed": "Training holds (tail, relation, head).",
        "Inverse": "Training holds the reverse under another relation, which as a rule is this one's inverse.",
        "Unseen": "The head or the tail is in no training triple.",
    }
    table = audit_tables.relation_table(audit, graph, _ROWS_LISTED)
    body = [*_section(table)] if table.rows else []
    body += [_definitions(terms.items(), "terms"), _bullets(audit.notes)]
    subtitle = f"Predicting links · {graph.summary()}"
    write_text(path, (line + "\n" for line in _page(audit.title, subtitle, audit.summary(), body)))
