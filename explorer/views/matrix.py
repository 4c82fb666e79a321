"""The layer as matrices: A·H sums everyone's neighbours at once, and an entry of Aᵏ counts walks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array, class_count
from explorer.models import Option
from explorer.prose import counted, short_number
from explorer.refinement.walks import Walks, adjacency
from explorer.scene.items import Action, Highlight, Hotspot, Overlay, Rect, Scene
from explorer.scene.page import Button, Page
from explorer.scene.palette import class_name, translucent
from explorer.views.base import Context, View
from explorer.views.parts.controls import BACK_TO_STEP, footnote, headline
from explorer.views.parts.matrices import MAX_ROWS, Arrangement, Matrix, entry_text

MAX_POWER = 12
POWER = Option("power", "Power", 0, "Show A to this power; 0 shows A·H.", least=0, most=MAX_POWER)
COLUMN = Option("column", "Column", 1, "The column of A·H whose entry is worked out.", least=1)
WALK = Option("walk", "Walk", 1, "Which of an entry's walks to trace.")
_MAX_COLUMNS = 8
#: Of vectors, whose entries are longer than those of one-hot colours.
_VECTOR_COLUMNS = 4
_ENOUGH_COLUMNS = 2
_MAX_TERMS = 6
#: In characters.
_LONGEST_LIST = 60
#: An entry counts as 0 below this share of its row's largest.
_IDLE = 0.01
#: Of a graph that does not fit whole, more rows than this are only a wall of numbers.
_SAMPLE_ROWS = 12
#: A product reads best in one line, unless two allow cells that are so many times larger.
_WORTH_STACKING = 1.4
#: Or unless the room is so many times as high as that line.
_TALL_ROOM = 1.9
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
#: What the note on rows that are left out may take.
_OMISSION = 30.0

#: Gives the matrices for so many of the nodes, and at most so many columns of H.
Matrices = Callable[[Array, int], list[Matrix]]


def _nearest_nodes(context: Context) -> Array:
    """The nodes whose rows matter most: the selected ones, then their neighbours, and so on outward."""
    hops = context.run.structure.hops_to(np.array(context.selection[:2] or [0]), 3)
    return np.argsort(np.where(hops < 0, 4, hops), kind="stable")[:MAX_ROWS]


def _by_name(context: Context, nodes: Array) -> Array:
    """In the order in which one would write the matrix: 9 comes before 10."""
    graph = context.graph
    return np.array(
        sorted(nodes.tolist(), key=lambda node: (graph.parts[node], len(graph.names[node]), graph.names[node]))
    )


def _arrangements(context: Context, matrices: Matrices, nodes: Array, columns: int) -> list[Arrangement]:
    """All in one line, or the first above the others."""
    first, *others = matrices(nodes, columns)
    names = [context.name(node) for node in nodes]
    # Without A before it, the second line is no equation.
    below = [replace(matrix, sign="→") for matrix in others]
    return [Arrangement([[first, *others]], names), Arrangement([[first], below], names)]


def _best_fit(context: Context, matrices: Matrices, width: float, height: float) -> tuple[Arrangement, float]:
    """As many rows as fit beside a few columns of H, then the lines with the larger cells, then more columns."""
    nearest = _nearest_nodes(context)

    def arranged(rows: int, columns: int) -> list[Arrangement]:
        return _arrangements(context, matrices, _by_name(context, nearest[:rows]), columns)

    def fits(rows: int) -> bool:
        return any(each.cell_size(width, height) for each in arranged(rows, _ENOUGH_COLUMNS))

    rows = len(nearest)
    if rows < context.graph.node_count or not fits(rows):
        rows = min(rows, _SAMPLE_ROWS)
        while rows > 3 and not fits(rows):
            rows -= 1

    def widest(lines: int) -> tuple[Arrangement, float]:
        best = arranged(rows, 1)[lines - 1]
        for columns in range(2, _MAX_COLUMNS + 1):
            wider = arranged(rows, columns)[lines - 1]
            size = wider.cell_size(width, height)
            if not size or (columns > _ENOUGH_COLUMNS + 1 and size < 0.9 * best.cell_size(width, height)):
                break
            best = wider
        return best, best.cell_size(width, height)

    in_line, stacked = (each.cell_size(width, height) for each in arranged(rows, _ENOUGH_COLUMNS))
    if stacked > _WORTH_STACKING * in_line:
        return widest(2)
    arrangement, size = widest(1)
    leaves_room_blank = _TALL_ROOM * rows * size < height and not context.figure
    return widest(2) if stacked and leaves_room_blank else (arrangement, size)


def _draw(page: Page, context: Context, matrices: Matrices, notes: Sequence[str], width_of_h: int = 0) -> None:
    structure = context.run.structure
    if not structure.two_way:
        notes = [*notes, "Row v, column u stands for messages from u to v."]
    if structure.kinds is not None:
        notes = [*notes, "A has the edges of all kinds together."]
    trial = page.column(page.inner_width)
    footnote(trial, context, notes)
    height = page.room - trial.footer.y - _OMISSION
    arrangement, size = _best_fit(context, matrices, page.inner_width, height)
    omissions = []
    if len(arrangement.names) < structure.node_count:
        shown = f"{len(arrangement.names)} of {structure.node_count:,} nodes"
        omissions.append(f"{shown} are shown, and the sums run over all.")
    columns = arrangement.lines[-1][-1].values.shape[1]
    if columns < width_of_h:
        omissions.append(f"H has {width_of_h:,} columns.")
    footnote(page, context, notes, omissions)
    arrangement.draw(page, size)


def _adjacency_matrix(context: Context, block: Array, nodes: Array, is_marked: Array) -> Matrix:
    def hotspot(area: Rect, row: int, column: int) -> Hotspot:
        pair = int(nodes[row]), int(nodes[column])
        hint = f"A[{context.name(pair[0])}, {context.name(pair[1])}] = {short_number(block[row, column])}"
        return Hotspot(area, pair, hint)

    return Matrix("A", block, is_marked, hotspot)


def _buttons(context: Context) -> list[Button]:
    power = context.options[POWER.name]

    def showing(wanted: int) -> Action:
        return Action(options={POWER.name: wanted, WALK.name: 1})

    buttons = [BACK_TO_STEP, Button("A·H", showing(0), "Sum everyone's neighbours", not power)]
    for wanted in range(max(power - 1, 2), min(max(power + 1, 4), MAX_POWER) + 1):
        hint = f"Count the walks of {wanted} steps"
        buttons.append(Button(f"A{wanted}".translate(_SUPERSCRIPTS), showing(wanted), hint, wanted == power))
    return buttons


def _states(context: Context, layer: int) -> tuple[Array, list[str], int]:
    """A few columns of H, their headings, and how many columns it has."""
    if context.run.model.has_weights:
        rows, row_of = context.run.embeddings(layer)
        # A column that is 0 for most nodes would only show zeros being added.
        is_idle = np.median(np.abs(rows[:1000]), axis=0) < _IDLE * np.median(np.abs(rows[:1000]).max(axis=1))
        shown = np.arange(rows.shape[1])
        if len(shown) > _VECTOR_COLUMNS:
            shown = np.sort(np.argsort(is_idle, kind="stable")[:_VECTOR_COLUMNS])
        headings = [f"h{column + 1}" for column in shown.tolist()]
        return rows[:, shown][row_of].astype(np.float64), headings, rows.shape[1]
    classes = context.classes(layer)
    shown = np.arange(min(class_count(classes), _MAX_COLUMNS))
    return (classes[:, None] == shown).astype(np.float64), list(map(class_name, shown.tolist())), class_count(classes)


def _worked_sum(context: Context, node: int, heading: str, values: Array) -> str:
    structure = context.run.structure
    arcs = structure.into(np.array([node]))
    senders = structure.senders[arcs]
    name = context.name(node)
    if not len(arcs):
        return f"{name} has no neighbours, so its row of A·H is 0."
    factors = np.ones(len(arcs)) if structure.weights is None else structure.weights[arcs]
    terms = []
    for factor, value in zip(factors[:_MAX_TERMS], values[senders], strict=False):
        terms.append(entry_text(value) if factor == 1 else f"{short_number(factor, 3)} × {entry_text(value)}")
    if len(arcs) > _MAX_TERMS:
        terms.append(counted(len(arcs) - _MAX_TERMS, "more term"))
    total = entry_text(float(factors @ values[senders]))
    addition = " + ".join(terms).replace("+ −", "− ")
    rows = context.names(np.unique(senders), 4)
    if len(rows) > _LONGEST_LIST:
        rows = f"its {counted(len(np.unique(senders)), 'neighbour')}"
    if addition == total:
        return f"Row {name} of A·H is H's row for {rows}, its one neighbour. In column {heading}: {total}."
    return f"Row {name} of A·H adds up H's rows for {rows}. In column {heading}: {addition} = {total}."


def _product(context: Context) -> Scene:
    structure = context.run.structure
    layer = max(context.layer - 1, 0)
    matrix = adjacency(structure, structure.weights)
    states, headings, width = _states(context, layer)
    sums = matrix @ states
    chosen = np.array(context.selection[:1], dtype=np.int64)
    arcs = structure.into(chosen)
    chosen_column = min(context.options[COLUMN.name], len(headings)) - 1

    def matrices(nodes: Array, columns: int) -> list[Matrix]:
        is_chosen = np.isin(nodes, chosen)[:, None]
        is_sender = np.isin(nodes, structure.senders[arcs])[:, None]
        in_column = np.arange(len(headings))[:columns] == chosen_column

        def state_spot(area: Rect, row: int, column: int) -> Hotspot:
            node = int(nodes[row])
            hint = f"H[{context.name(node)}, {headings[column]}] = {short_number(states[node, column])}"
            return Hotspot(area, (node,), hint)

        def sum_spot(area: Rect, row: int, column: int) -> Hotspot:
            node = int(nodes[row])
            hint = f"(A·H)[{context.name(node)}, {headings[column]}] = {short_number(sums[node, column])}"
            return Hotspot(area, (node,), hint, Action(select=(node,), options={COLUMN.name: column + 1}))

        return [
            _adjacency_matrix(context, matrix[nodes][:, nodes].toarray(), nodes, is_chosen & is_sender.T),
            Matrix("H", states[nodes, :columns], is_sender & in_column, state_spot, headings[:columns], "·"),
            Matrix("A·H", sums[nodes, :columns], is_chosen & in_column, sum_spot, headings[:columns], "="),
        ]

    page = context.page()
    overlay = Overlay(fills=context.node_fills(layer), caption=f"Coloured as at layer {layer}, whose rows H holds.")
    if len(chosen):
        text = _worked_sum(context, int(chosen[0]), headings[chosen_column], states[:, chosen_column])
        headline(page, context, text, _buttons(context))
        edges = Highlight(context.theme.accent, "summed", edges=structure.edges[arcs])
        overlay = replace(overlay, lit=np.union1d(chosen, structure.senders[arcs]), highlights=(edges,))
    else:
        text = "A·H sums every node's neighbours at once."
        headline(page, context, text, _buttons(context), "Click an entry of A·H to work it out.")
    if context.run.model.has_weights:
        notes = [f"H holds the vectors of layer {layer}. A·H is their plain sum; Step shows this model's aggregate."]
    else:
        notes = [f"H holds the colours of layer {layer}, one-hot, so A·H counts the neighbours of each colour."]
    _draw(page, context, matrices, notes, width)
    return page.scene(overlay)


def _traced(context: Context, start: int, end: int, title: str) -> tuple[str, list[Button], Overlay | None]:
    """What an entry of Aᵏ says, and its walks on the canvas."""
    structure = context.run.structure
    power = context.options[POWER.name]
    walks = Walks(structure, start, end, power)
    total = walks.count(power)
    entry = f"{title}[{context.name(end)}, {context.name(start)}] = {total:,}"
    which = f"of {counted(power, 'step')} from {context.name(start)} to {context.name(end)}"
    if not total:
        return f"{entry}: there is no walk {which}.", [], None
    number = (context.options[WALK.name] - 1) % total
    arcs = np.array(walks.walk(power, number), dtype=np.int64)
    route = " → ".join(map(context.name, [start, *structure.receivers[arcs].tolist()]))
    used = walks.arcs_used(power)
    marks = (
        Highlight(translucent(context.theme.accent, 0.4), "on some such walk", edges=structure.edges[used], width=7),
        Highlight(context.theme.bad, "this walk", edges=structure.edges[arcs]),
    )
    lit = np.union1d(structure.senders[used], [end])
    overlay = Overlay(lit, marks, caption=f"The {counted(total, 'walk')} {which}.")
    buttons = []
    if total > 1:
        buttons.append(Button("Next walk", Action(options={WALK.name: number + 2}), "Trace the next walk"))
    return f"{entry}. Walk {number + 1:,} of {total:,}: {route}.", buttons, overlay


def _power(context: Context) -> Scene:
    structure = context.run.structure
    power = context.options[POWER.name]
    title = f"A{power}".translate(_SUPERSCRIPTS)
    matrix = adjacency(structure)
    candidates = np.sort(_nearest_nodes(context))
    counts = (np.arange(structure.node_count)[:, None] == candidates).astype(np.float64)
    for _ in range(power):
        counts = matrix @ counts
    # One selected node stands for its entry on the diagonal.
    ends = context.selection[:2]

    def matrices(nodes: Array, _: int) -> list[Matrix]:
        block = counts[nodes][:, np.searchsorted(candidates, nodes)]
        is_chosen = np.outer(np.isin(nodes, ends[:1]), np.isin(nodes, ends[-1:]))

        def hotspot(area: Rect, row: int, column: int) -> Hotspot:
            pair = int(nodes[row]), int(nodes[column])
            hint = f"{title}[{context.name(pair[0])}, {context.name(pair[1])}] = {entry_text(block[row, column])}"
            return Hotspot(area, pair, hint, Action(tuple(dict.fromkeys(pair)), options={WALK.name: 1}))

        plain = _adjacency_matrix(context, matrix[nodes][:, nodes].toarray(), nodes, np.zeros_like(is_chosen))
        return [plain, Matrix(title, block, is_chosen, hotspot, sign="→")]

    page = context.page()
    overlay = None
    if ends:
        text, buttons, overlay = _traced(context, ends[-1], ends[0], title)
        headline(page, context, text, [*_buttons(context), *buttons])
    else:
        text = f"Each entry of {title} counts the walks of {counted(power, 'step')} between two nodes."
        headline(page, context, text, _buttons(context), "Click one to light its walks.")
    notes = ["A walk may repeat nodes and edges."]
    if structure.weights is not None:
        notes.append("Here A leaves out the edges' weights.")
    _draw(page, context, matrices, notes)
    return page.scene(overlay)


def build(context: Context) -> Scene:
    return _power(context) if context.options[POWER.name] else _product(context)


VIEWS = (
    View(
        "matrix",
        "Matrices",
        "The layer as the product A·H, and the walks that the powers of A count.",
        build,
        workspaces=("Explore",),
        rank=12,
        button_options=(POWER, COLUMN, WALK),
        shares_tab_with="step",
    ),
)
