"""What every model declares. Forms, flags, help and the shared tests all come from this."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from explorer.arrays import Array, first_members
from explorer.errors import ExplorerError
from explorer.models.network import Layer, Network, States
from explorer.models.settings import Settings
from explorer.models.weights import Draw
from explorer.refinement import fingerprints
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure, build_structure

if TYPE_CHECKING:
    from torch import Tensor

    from explorer.analysis.run import Run
    from explorer.graph import Graph
    from explorer.models.neighbourhoods import Neighbourhoods

_POOLS = {"sum": fingerprints.multisets, "mean": fingerprints.distributions, "max": fingerprints.sets}


def pooled_classes(graph: Graph, classes: Array, readout: str) -> Array:
    """A class for each graph: equal where the histogram, distribution or set of its nodes' classes is."""
    return fingerprints.classes_of(_POOLS[readout](graph.parts, classes, graph.graph_count))


@dataclass(frozen=True)
class Option:
    """A setting of one model. Its type is that of its default: bool, int, float, or str."""

    name: str
    label: str
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: float = -1e6
    most: float = 1e6

    def checked(self, value: Any) -> Any:
        kind = type(self.default)
        if kind is float and isinstance(value, int):
            value = float(value)
        if not isinstance(value, kind) or (self.choices and value not in self.choices):
            wanted = f"one of {', '.join(self.choices)}" if self.choices else f"of type {kind.__name__}"
            raise ExplorerError(f"{self.name} must be {wanted}, not {value!r}")
        if kind in (int, float) and not (math.isfinite(value) and self.least <= value <= self.most):
            raise ExplorerError(f"{self.name} must be from {self.least:g} to {self.most:g}, not {value!r}")
        return value


class Model:
    """A message-passing model gives `rule`, `declare`, `aggregate` and `update`. Others override what they must."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    #: Orders menus and remedies, cheapest first.
    rank: ClassVar[int]
    options: ClassVar[tuple[Option, ...]] = ()
    #: Menu entries, each with the options it sets. Without any, the title is the one entry.
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    verdict: ClassVar[Literal["exact", "given the draw", "statistical"]] = "exact"
    has_weights: ClassVar[bool] = True
    inits: ClassVar[tuple[str, ...]] = ("seeded", "textbook")
    reads_relations: ClassVar[bool] = False
    #: Whether it can separate what stable 1-WL cannot.
    beyond_wl: ClassVar[bool] = False
    #: Whether its forward pass is `aggregate` then `update` over `prepare`'s arcs, as the Step view shows it.
    passes_messages: ClassVar[bool] = True
    #: The views that appear when this model is chosen.
    views: ClassVar[tuple[str, ...]] = ()

    def option(self, settings: Settings, name: str) -> Any:
        declared = next(option for option in self.options if option.name == name)
        return declared.checked(settings.options.get(name, declared.default))

    def check(self, settings: Settings) -> None:
        for name in settings.options:
            if name not in (option.name for option in self.options):
                raise ExplorerError(f"the model {self.name} has no option {name!r}")
            self.option(settings, name)
        if self.has_weights and settings.init not in self.inits:
            raise ExplorerError(f"the model {self.name} has no {settings.init} weights")

    def label(self, settings: Settings) -> str:
        """The name of the preset that these settings match most closely."""
        matching = [
            (len(values), title)
            for title, values in self.presets.items()
            if all(self.option(settings, name) == value for name, value in values.items())
        ]
        return max(matching)[1] if matching else self.title

    def equation(self, settings: Settings) -> str:
        """The layer in the LaTeX that matplotlib's mathtext reads."""
        raise NotImplementedError

    def blind_spot(self, settings: Settings) -> str:
        """Why it misses what 1-WL sees, as a clause."""
        return "it does not keep the count of each colour among the neighbours"

    def provenance(self, structure: Structure, settings: Settings) -> dict[str, Any]:
        """What an export must carry beyond the settings to be repeatable, as plain JSON."""
        return {}

    # The ideal partition

    def structure(self, graph: Graph, settings: Settings) -> Structure:
        raw = settings.init == "textbook"
        return build_structure(graph, settings, reads_relations=self.reads_relations, standardise=not raw)

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        """Add what the model adds to its input, such as loops or features. What follows gets the result."""
        return structure

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        raise NotImplementedError

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        """Whether the signature holds the node's own colour, so that classes never merge."""
        return True

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        ending: Literal["growth", "repeat"] = "growth" if self.only_splits(structure, settings) else "repeat"
        return Refinement(structure.colours, self.rule(structure, settings), ending)

    def graph_classes(self, run: Run, layer: int) -> Array:
        """A class for each graph of a collection, as `compare` counts them."""
        return pooled_classes(run.graph, run.ideal(layer), run.settings.readout)

    # The torch model

    def declare(self, draw: Draw, structure: Structure, settings: Settings) -> None:
        """Draw one layer's weights."""
        raise NotImplementedError

    def coefficients(self, layer: Layer, h: Tensor, hood: Neighbourhoods) -> Tensor | None:
        """The factor that the layer puts on each arc's message, if any."""
        return None

    def aggregate(self, layer: Layer, h: Tensor, hood: Neighbourhoods) -> Tensor:
        raise NotImplementedError

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        """The new state, before the activation."""
        raise NotImplementedError

    def forward(self, layer: Layer, h: Tensor, hood: Neighbourhoods) -> Tensor:
        return layer.activate(self.update(layer, hood.own(h), self.aggregate(layer, h, hood)))

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        """The embeddings from layer 0 on, computed once per ideal class, so that no class can split."""
        before = refinement.ideal(0)
        h = network.tensor(network.structure.input_rows(first_members(before)))
        yield States(h, before)
        for number in range(1, network.depth + 1):
            classes = refinement.ideal(number)
            h = self.forward(network.layer(number), h, network.neighbourhoods(first_members(classes), before))
            yield States(h, classes)
            before = classes

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        """The plain, differentiable pass over every node, as training needs it."""
        for number in range(1, network.depth + 1):
            x = self.forward(network.layer(number), x, network.whole_graph)
        return x
