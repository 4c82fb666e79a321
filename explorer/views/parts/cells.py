"""Table cells and words that several views share: nodes, classes, vectors, bars, relations and verdicts."""

from collections.abc import Sequence

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.prose import counted, shortened
from explorer.refinement.structure import Structure
from explorer.scene.items import Rect
from explorer.scene.lettering import cut_from, text_width
from explorer.scene.molecules import arc_bond_types
from explorer.scene.page import CELL, TOKEN, LegendEntry, Page, dot, stroke, vector_text
from explorer.scene.palette import DISTINCT_HUES, mixed, relation_style
from explorer.scene.table import Cell, Drawn
from explorer.views.base import Context

_LEGEND_KINDS = 6
_LARGEST_TOKEN = 17.0
_MAX_ENTRIES = 6


def verdict_word(run: Run, level: str, apart: bool) -> str:
    """What a run's ideal partition says of two nodes or graphs. Under an upper bound only a collision is certain."""
    if not apart:
        return "collides"
    return "may separate" if run.verdict_on(level) == "bound" else "separates"


def quiet_notes(context: Context) -> list[str]:
    """How to read `Context.node_fills`, where the classes are too many for a hue each."""
    if context.classes().max() < DISTINCT_HUES:
        return []
    return ["Of many classes, only those that collide or are selected have a colour, as on the canvas."]


def local_name(context: Context, node: int) -> str:
    """A node's name where its graph is plain from the setting."""
    name = context.name(node)
    return name[2:] if context.graph.graph_count == 2 and name[:2] in ("A:", "B:") else name


def kind_style(structure: Structure, kind: int) -> tuple[int, tuple[float, ...]]:
    """A relation keeps the colour and dash that it has on the canvas."""
    relations = structure.graph.relations
    name = structure.kind_names[kind]
    levels = () if relations is None else relations.levels or ()
    colour, dash = relation_style(levels.index(name) if name in levels else len(levels) + kind)
    if arc_bond_types(structure) is not None:
        return colour, ()  # In a molecule, dashes mark an aromatic bond.
    return colour, dash


def kind_legend(structure: Structure, kinds: set[int]) -> list[LegendEntry]:
    names = structure.kind_names
    entries: list[LegendEntry] = [
        (stroke(*kind_style(structure, kind)), cut_from(names[kind], shortened(names[kind], 40)))
        for kind in sorted(kinds)[:_LEGEND_KINDS]
    ]
    if len(kinds) > _LEGEND_KINDS:
        entries.append((dot(0), f"and {len(kinds) - _LEGEND_KINDS} more"))
    return entries


def tint(page: Page, colour: int) -> int:
    """A faint ground of that colour, on which text stays readable."""
    return int(mixed(page.theme.background, colour, 0.12))


def names_cell(context: Context, nodes: Sequence[int] | Array, prefix: str = "", most: int = 6) -> Cell:
    """As many of the nodes' names as fit, or else their number."""
    wordings = [context.names(nodes, count) for count in range(most, 1, -1)]
    if len(nodes) > 1:
        wordings.append(counted(len(nodes), "node"))
    first, *shorter = (prefix + wording for wording in wordings)
    return Cell(first, shorter, is_name=len(nodes) == 1 or bool(prefix))


def vector_cell(values: Array, bold: bool = False) -> Cell:
    """As many of a vector's first entries as fit."""
    first, *shorter = (vector_text(values, count) for count in range(min(len(values), _MAX_ENTRIES), 0, -1))
    return Cell(first, shorter, bold=bold)


def token_radius(row_height: float) -> float:
    return float(np.clip(row_height / 2 - 3, TOKEN, _LARGEST_TOKEN))


def token_cell(page: Page, number: int, row_height: float, fill: int | None = None) -> Drawn:
    radius = token_radius(row_height)
    width = page.column(0).token(0, 0, number, radius)
    return Drawn(lambda page, area: page.token(area[0], area[1] + area[3] / 2, number, radius, fill), width, width)


def bar_cell(share: float, colour: int, label: str, widest_label: str = "") -> Drawn:
    """A bar that fills `share` of its track, and its value."""
    label_width = text_width(widest_label or label, CELL) + 6

    def draw(page: Page, area: Rect) -> None:
        x, y, width, height = area
        track = width - label_width
        thickness = min(height / 2, 16)
        top = y + (height - thickness) / 2
        page.box((x, top, track, thickness), page.theme.panel, rounding=2)
        page.box((x, top, track * share, thickness), colour, rounding=2)
        page.text(x + track + 6, y + height / 2, label, CELL)

    return Drawn(draw, label_width + 30, label_width + 600)
