"""Weights for GIN that are injective by construction: each layer outputs the next 1-WL colour, one-hot.

With one-hot h and ε = ½, twice the aggregate is the integer vector s = 3h_v + 2Σh_u, whose one odd entry reveals the
node's own colour. If t_j is the vector of class j, then h′[j] = ReLU(1 − ‖s − t_j‖₁), and |a| = ReLU(a) + ReLU(−a).
"""

import numpy as np

from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError, LimitError
from explorer.refinement.structure import Structure
from explorer.refinement.wl import WLRefinement

MAX_CLASSES = 1000


def one_hot_input(structure: Structure) -> Structure:
    if structure.kinds is not None or structure.weights is not None:
        raise ExplorerError("constructive weights are for plain edges, without relations, directions or edge weights")
    if len(structure.features) == 1 and structure.features[0].numbers is None:
        return structure
    return structure.with_independent_inputs()


def constructive_weights(structure: Structure, layer: int) -> dict[str, Array]:
    """One layer's two linear maps, which hold only for this graph."""
    refinement = WLRefinement(structure, structure.colours)
    before = refinement.ideal(layer - 1)
    nodes = first_members(refinement.ideal(layer))
    if len(nodes) > MAX_CLASSES:
        raise LimitError(
            f"constructive weights have a unit for each class, and layer {layer} has {len(nodes):,} classes, "
            f"past the limit of {MAX_CLASSES:,}"
        )
    classes = np.arange(len(nodes))
    inputs = max(class_count(before), 1)
    vectors = np.zeros((len(nodes), inputs), dtype=np.int64)
    vectors[classes, before[nodes]] = 3
    np.add.at(
        vectors, (np.repeat(classes, structure.degrees[nodes]), before[structure.senders[structure.into(nodes)]]), 2
    )

    # Classes share the hidden units for |s_i − a| wherever they have the same entry a at i.
    entries = np.tile(np.arange(inputs), len(nodes))
    values = vectors.ravel()
    unit_of = number_rows(entries, values)
    units = first_members(unit_of)
    doubled = 2 * np.eye(inputs)[entries[units]]
    summed = np.zeros((len(nodes), len(units)))
    summed[np.repeat(classes, inputs), unit_of] = -1
    return {
        "mlp.0.weight": np.vstack([doubled, -doubled]),
        "mlp.0.bias": np.concatenate([-values[units], values[units]]).astype(np.float64),
        "mlp.1.weight": np.hstack([summed, summed]),
        "mlp.1.bias": np.ones(len(nodes)),
    }
