"""Eigenvalues and eigenspaces of simple undirected graphs, and the positional encodings made from them."""

from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import LimitError
from explorer.refinement.arcs import Arcs
from explorer.refinement.features import Feature
from explorer.refinement.walks import adjacency, simple_arcs

MAX_NODES = 3000
#: Eigenvalues this close count as one. Nearer than that, float64 could not tell their eigenvectors apart either.
_SAME_VALUE = 1e-6
_SAME_ENTRY = 1e-8


def _close_classes(values: Array, gap: float) -> Array:
    order = np.argsort(values)
    classes = np.zeros(len(values), dtype=np.int64)
    classes[order[1:]] = np.cumsum(np.diff(values[order]) > gap)
    return classes


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenvalues in rising order, with an eigenvector in each column."""

    values: Array
    vectors: Array

    @classmethod
    def of(cls, matrix: Array) -> "Spectrum":
        progress.report("Finding eigenvalues")
        return cls(*np.linalg.eigh(matrix))

    @property
    def spaces(self) -> list[Array]:
        """The columns that span each eigenspace."""
        return members_by_class(_close_classes(self.values, _SAME_VALUE))

    def reach(self, columns: Array) -> float:
        """The share of a constant input's squared length that lies in an eigenspace; above 0 for a main one."""
        share = float((self.vectors[:, columns].sum(axis=0) ** 2).sum()) / len(self.values)
        return share if share > _SAME_ENTRY**2 else 0.0


def cycles_from_spectrum(spectrum: Spectrum) -> tuple[int, int, int, int]:
    """Edges and 3-, 4- and 5-cycles from an adjacency spectrum. The last two need the eigenvectors as well."""
    degrees, triangles, four, five = (spectrum.vectors**2 @ spectrum.values**power for power in (2, 3, 4, 5))
    squares = four.sum() - 2 * (degrees**2).sum() + degrees.sum()
    pentagons = five.sum() - 5 * (degrees - 1) @ triangles
    return round(degrees.sum() / 2), round(triangles.sum() / 6), round(squares / 8), round(pentagons / 10)


def dense_adjacencies(arcs: Arcs, parts: Array) -> list[tuple[Array, Array]]:
    """The nodes and the simple adjacency matrix of each graph."""
    if (largest := int(np.bincount(parts).max(initial=0))) > MAX_NODES:
        raise LimitError(f"eigenvectors are limited to graphs of {MAX_NODES:,} nodes, and this one has {largest:,}")
    matrix = adjacency(simple_arcs(arcs)).astype(np.float64)
    return [(nodes, matrix[nodes][:, nodes].toarray()) for nodes in members_by_class(parts) if len(nodes)]


def laplacian_spectra(arcs: Arcs, parts: Array) -> list[tuple[Array, Spectrum]]:
    """Of I − D^−½ A D^−½, for each graph."""
    found = []
    for nodes, matrix in dense_adjacencies(arcs, parts):
        scale = np.maximum(matrix.sum(axis=1), 1) ** -0.5
        found.append((nodes, Spectrum.of(np.eye(len(nodes)) - scale[:, None] * matrix * scale)))
    return found


def _feature(name: str, numbers: Array) -> Feature:
    return Feature(name, number_rows(*(_close_classes(column, _SAME_ENTRY) for column in numbers.T)), numbers)


def eigenvector_feature(spectra: list[tuple[Array, Spectrum]], count: int, dimensions: int, seed: int) -> Feature:
    """Eigenvectors 2 to k + 1, each with a sign drawn from the seed; zeros where a graph has too few."""
    numbers = np.zeros((count, dimensions))
    random = np.random.default_rng(seed)
    for nodes, spectrum in spectra:
        vectors = spectrum.vectors[:, 1 : dimensions + 1]
        numbers[nodes, : vectors.shape[1]] = vectors * random.choice([-1, 1], vectors.shape[1])
    return _feature("Laplacian eigenvectors", numbers)


def projector_feature(spectra: list[tuple[Array, Spectrum]], count: int, dimensions: int) -> Feature:
    """For the same eigenvectors, the mean square over the whole eigenspace, which no choice of basis changes."""
    numbers = np.zeros((count, dimensions))
    for nodes, spectrum in spectra:
        for columns in spectrum.spaces:
            wanted = columns[(columns >= 1) & (columns <= dimensions)]
            if len(wanted):
                numbers[np.ix_(nodes, wanted - 1)] = (spectrum.vectors[:, columns] ** 2).mean(axis=1, keepdims=True)
    return _feature("Laplacian projectors", numbers)
