"""The colours that chemists give to elements, for pictures of molecules that show no classes."""

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.molecules import ELEMENT
from explorer.scene.palette import PALETTE

_HUES = {"N": "blue", "O": "red", "S": "yellow", "P": "orange", "F": "green", "Cl": "green", "Br": "brown"}


def element_fills(graph: Graph, carbon: int) -> Array:
    """A colour for each atom."""
    symbols = graph.node_data[ELEMENT].texts()
    fills = [carbon if symbol == "C" else PALETTE[_HUES.get(symbol or "", "pink")] for symbol in symbols]
    return np.array(fills, dtype=np.uint32)
