"""RDKit's drawings of molecules, which take a few milliseconds each and so are made only for those that are shown."""

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.chemistry import molecule_positions
from explorer.graph.parts import part

#: Past these, the general layout is much quicker.
_MAX_MOLECULES = 300
_MAX_ATOMS = 500


def molecule_layout(graph: Graph) -> Array | None:
    """Positions in which a bond is 1 long, with several molecules packed in rows. None for any other graph."""
    from explorer.layout.packing import pack  # loads scipy

    if not graph.is_molecular or graph.graph_count > _MAX_MOLECULES:
        return None
    sizes = np.bincount(graph.parts, minlength=graph.graph_count)
    has_too_many_bonds = graph.edge_count > 2 * graph.node_count
    if sizes.min() == 0 or sizes.max() > _MAX_ATOMS or has_too_many_bonds:
        return None
    drawings = [molecule_positions(part(graph, number)) for number in range(graph.graph_count)]
    drawings = [drawing - drawing.min(axis=0) for drawing in drawings]
    corners = pack(np.array([complex(*drawing.max(axis=0) + 1.5) for drawing in drawings]))
    return np.concatenate(drawings) + np.repeat(np.column_stack([corners.real, corners.imag]), sizes, axis=0)
