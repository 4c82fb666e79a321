"""Molecules as chemists draw them: element symbols on the atoms, and a line for each order of a bond."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.molecules import BOND_TYPE, ELEMENT
from explorer.graph.sources import given_name
from explorer.prose import shortened
from explorer.refinement.structure import Structure
from explorer.scene.items import Item, Lines, Rect
from explorer.scene.labels import is_bold, unit
from explorer.scene.lettering import fitted, text_width

#: A capital letter or two can be read at a smaller size than words.
_SMALLEST_SYMBOL = 8.0
_LARGEST_SYMBOL = 20.0
_NUMBERED_RADIUS = 8.5
_TITLE_SIZE = 12.0
_AROMATIC_DASH = (1.6, 1.6)
#: The lines of each type of bond, in steps to the side of its axis. An aromatic bond has a dashed one as well.
_LINES = {"double": (-0.5, 0.5), "triple": (-1.0, 0.0, 1.0)}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def atom_symbols(graph: Graph, nodes: Array) -> list[str]:
    """Such as "N⁺". A node without an element keeps its name."""
    charges = graph.node_data.get("formal_charge")
    symbols = []
    for node in nodes.tolist():
        symbol = graph.node_data[ELEMENT].text(node)
        if symbol is None:
            symbols.append(graph.captions[node])
        else:
            symbols.append(symbol + _charge_sign(None if charges is None else charges.text(node)))
    return symbols


def atom_labels(graph: Graph, nodes: Array, radius: float) -> tuple[list[str], float | None]:
    """The symbols, and the size at which they fit on their atoms.

    Where none does, the size is None and carbons go unnamed, as in a skeletal formula.
    """
    symbols = atom_symbols(graph, nodes)
    widest = max(text_width(symbol, 1, is_bold(symbols)) for symbol in symbols)
    size = min(1.45 * radius, 2 * radius / widest, _LARGEST_SYMBOL)
    if size >= _SMALLEST_SYMBOL:
        return symbols, size
    return ["" if symbol == "C" else symbol for symbol in symbols], None


def atom_numbers(graph: Graph, nodes: Array, radius: float) -> dict[int, str]:
    """The numbers by which verdicts and trees name the atoms, where there is room for them."""
    if radius < _NUMBERED_RADIUS:
        return {}
    has_symbol = ~graph.node_data[ELEMENT].missing
    return {node: shortened(graph.names[node].rpartition(":")[2], 12) for node in nodes[has_symbol[nodes]].tolist()}


def molecule_title(letter: str, graph: Graph, width: float) -> str:
    """The letter of one of two graphs, with its name if it is a molecule that has one."""
    name = given_name(graph, 0) if graph.is_molecular else None
    return letter if name is None else fitted(f"{letter}: {name}", _TITLE_SIZE, 0.8 * width)


def below_title(rect: Rect, graph: Graph) -> Rect:
    """The room that `molecule_title` leaves. A letter alone fits in a corner."""
    x, y, width, height = rect
    taken = min(1.6 * _TITLE_SIZE, height / 4) if graph.is_molecular and given_name(graph, 0) else 0.0
    return x, y + taken, width, height - taken


def _charge_sign(charge: str | None) -> str:
    if charge is None or charge == "0":
        return ""
    size = charge.removeprefix("-")
    sign = "⁻" if charge.startswith("-") else "⁺"
    return sign if size == "1" else size.translate(_SUPERSCRIPTS) + sign


def _ring_sides(graph: Graph, points: Array, edges: Array, across: Array) -> Array:
    """1 or -1 for each aromatic bond: the side of it on which its ends' other aromatic bonds lie."""
    types = graph.edge_data[BOND_TYPE]
    aromatic = types.values == (types.levels or ()).index("aromatic")
    sources = graph.sources[aromatic]
    targets = graph.targets[aromatic]
    pull = np.zeros_like(points)
    np.add.at(pull, sources, points[targets] - points[sources])
    np.add.at(pull, targets, points[sources] - points[targets])
    inward = pull[graph.sources[edges]] + pull[graph.targets[edges]]
    return np.where((inward * across).sum(axis=1) < 0, -1.0, 1.0)


def bond_lines(
    ends: Array, types: Sequence[str | None], colour: int, width: float, step: float, sides: Array | None = None
) -> list[Item]:
    """Bonds whose axes are the rows x0, y0, x1, y1 of `ends`, with `step` between the lines of one bond."""
    across = np.tile(unit(ends[:, 2:] - ends[:, :2])[:, ::-1] * [1, -1], 2) * step
    if sides is not None:
        across = across * sides[:, None]
    solid = []
    dashed = []
    for axis, aside, bond_type in zip(ends, across, types, strict=True):
        solid += [axis + aside * offset for offset in _LINES.get(bond_type or "", (0.0,))]
        if bond_type == "aromatic":
            dashed.append(axis + aside)
    batches = ((solid, ()), (dashed, _AROMATIC_DASH))
    return [Lines(np.array(lines), colour, width, dash) for lines, dash in batches if lines]


def bond_items(graph: Graph, points: Array, radius: float, edges: Array, colour: int, width: float) -> list[Item]:
    """The given bonds. They reach a little way under their atoms, so that lines beside the axis meet the rim too."""
    starts = points[graph.sources[edges]]
    stops = points[graph.targets[edges]]
    along = unit(stops - starts)
    ends = np.hstack([starts + 0.85 * radius * along, stops - 0.85 * radius * along])
    types = graph.edge_data[BOND_TYPE].take(edges).texts()
    sides = _ring_sides(graph, points, edges, along[:, ::-1] * [1, -1]) if "aromatic" in types else None
    return bond_lines(ends, types, colour, width, max(0.36 * radius, 2.2 * width), sides)


def has_straight_bonds(graph: Graph) -> bool:
    """Whether it is drawn as a molecule. Arrows, relations and loops that were added by hand need the usual edges."""
    return graph.is_molecular and not graph.directed and graph.relations is None and not graph.loop_count


def arc_bond_types(structure: Structure) -> Callable[[int], str | None] | None:
    """The type of each arc's bond, for a computation tree. None unless the model is given the types."""
    if not structure.graph.is_molecular or BOND_TYPE not in structure.edge_attributes:
        return None
    types = structure.graph.edge_data[BOND_TYPE]

    def bond_type(arc: int) -> str | None:
        edge = int(structure.edges[arc])
        return None if edge < 0 else types.text(edge)

    return bond_type
