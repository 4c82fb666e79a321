"""The categories and relations that weights were trained on.

Codes are numbered among the names that a graph holds. A part of the training data, or an edited graph, holds other
names, and its codes would reach the wrong rows of the weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.refinement.structure import Structure


def vocabulary_of(structure: Structure) -> dict[str, Any]:
    """As plain JSON."""
    return {"inputs": [list(feature.labels) for feature in structure.features], "kinds": list(structure.kind_names)}


def _places(names: Sequence[str], known: Sequence[str], what: str) -> Array:
    place = {name: number for number, name in enumerate(known)}
    if unknown := [name for name in names if name not in place]:
        raise ExplorerError(f"the trained weights never met the {what} {unknown[0]!r}; train again, or drop them")
    return np.array([place[name] for name in names], dtype=np.int64)


def in_vocabulary(structure: Structure, vocabulary: Any) -> Structure:
    """The structure with its codes numbered as they were in training."""
    try:
        inputs = [tuple(map(str, labels)) for labels in vocabulary["inputs"]]
        kinds = tuple(map(str, vocabulary["kinds"]))
    except (LookupError, TypeError):  # none was recorded, or the file is damaged; the weights' shapes are still checked
        return structure
    features = list(structure.features)
    for number, (feature, labels) in enumerate(zip(structure.features, inputs, strict=False)):
        if feature.labels and labels and feature.labels != labels:
            classes = _places(feature.labels, labels, feature.name)[feature.classes]
            features[number] = replace(feature, classes=classes, labels=labels)
    structure = replace(structure, features=tuple(features))
    if structure.kinds is None or structure.kind_names == kinds:
        return structure
    return replace(structure, kinds=_places(structure.kind_names, kinds, "relation")[structure.kinds], kind_names=kinds)
