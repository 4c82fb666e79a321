"""What a model may ask of the run that it is part of. `analysis.run.Run` provides it."""

from collections.abc import Callable, Hashable
from typing import Protocol, TypeVar

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models.runtime.network import Network
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure

Result = TypeVar("Result")


class ModelRun(Protocol):
    graph: Graph
    settings: Settings

    @property
    def structure(self) -> Structure:
        """What the model is given."""

    @property
    def prepared(self) -> Structure:
        """The same with what the model adds to it."""

    @property
    def depth(self) -> int:
        """The number of layers, where the settings say "stable" too."""

    @property
    def refinement(self) -> Refinement:
        """The ideal partition at every layer."""

    @property
    def network(self) -> Network:
        """The model with its weights."""

    def coinciding(self, layer: int) -> Array:
        """Classes of the nodes whose embeddings lie within the tolerance of each other."""

    def pools_dependent_inputs(self, layer: int) -> bool:
        """Whether input rows that could add up alike are pooled as they are: by layer 1, or a readout of layer 0."""

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """A costly result that belongs to this run."""
