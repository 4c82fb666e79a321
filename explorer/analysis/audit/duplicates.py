"""True duplicates: graphs that are isomorphic, or nodes that are symmetric, on the model's input."""

from collections.abc import Callable

import numpy as np

from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array, number_rows
from explorer.errors import UndecidedError
from explorer.refinement.symmetry import Budget, Coloured, isomorphism

#: Takes two places in a target's items.
SymmetryTest = Callable[[int, int], bool]


def symmetry_test(run: Run, target: Target, budget: Budget, places: Array) -> SymmetryTest:
    """It may be asked only about these `places`, and about two that 1-WL leaves together."""
    numbers = target.items.tolist()
    if target.level == "node":
        return lambda first, second: run.orbits.joins(numbers[first], numbers[second], budget)
    nodes = np.flatnonzero(np.isin(run.graph.parts, target.items[places]))
    owners, piece_of = np.unique(run.graph.parts[nodes], return_inverse=True)
    pieces = Coloured.of(run.structure).only(nodes).pieces(piece_of)
    piece_of_graph = {owner: piece for owner, (_, piece) in zip(owners.tolist(), pieces, strict=True)}

    def are_isomorphic(first: int, second: int) -> bool:
        if numbers[first] not in piece_of_graph:
            return True  # both have no nodes
        return isomorphism(piece_of_graph[numbers[first]], piece_of_graph[numbers[second]], budget) is not None

    return are_isomorphic


def duplicate_classes(members: Array, cells: Array, are_symmetric: SymmetryTest) -> Array | None:
    """Equal numbers for members that are symmetric, which only those of one 1-WL cell can be. None if undecided."""
    representatives: dict[int, list[int]] = {}
    found = []
    try:
        for member in members.tolist():
            known = representatives.setdefault(int(cells[member]), [])
            found.append(next((other for other in known if are_symmetric(other, member)), member))
            if found[-1] == member:
                known.append(member)
    except UndecidedError:
        return None
    return number_rows(np.array(found))
