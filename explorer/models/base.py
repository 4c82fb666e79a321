"""What every model declares. Forms, flags, help and the shared tests all come from this."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.models.runtime.network import Layer, Network, States
from explorer.models.runtime.vocabulary import in_vocabulary
from explorer.models.runtime.weights import WeightInit, with_learned_inputs
from explorer.models.settings import STABLE, Settings
from explorer.refinement import fingerprints
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Refinement
from explorer.refinement.linear import LinearPooling, pooled_input_classes
from explorer.refinement.structure import Structure, build_structure

if TYPE_CHECKING:
    from torch import Tensor

    from explorer.analysis.run import Run
    from explorer.graph import Graph
    from explorer.models.runtime.neighbourhoods import Neighbourhoods

#: "given the draw" holds for arbitrary choices, such as anchors or signs, so two graphs are then not comparable.
#: Under "bound", what the ideal partition merges is certain to collide, but what it separates may collide too.
Verdict = Literal["exact", "bound", "given the draw", "statistical"]
SUMMED_WEIGHTS = "it adds up the edge weights of each colour, so one edge of weight 2 passes for two of weight 1"
_POOLS = {"sum": fingerprints.multisets, "mean": fingerprints.distributions, "max": fingerprints.sets}


def pooled_classes(graph: Graph, classes: Array, readout: str) -> Array:
    """A class for each graph: equal where the histogram, distribution or set of its nodes' classes is."""
    return fingerprints.classes_of(_POOLS[readout](graph.parts, classes, graph.graph_count))


def until_stable(refinement: Refinement, since: int = 0) -> Iterator[int]:
    """The rounds of a refinement that only splits, each computed no sooner than it is asked for."""
    for layer in count(since):
        refinement.count(layer)
        yield layer
        if refinement.stable_at is not None and layer >= refinement.stable_at:
            return


class LinkReading(NamedTuple):
    """At each layer, link i has the classes of the items `ends[i]` of the refinement."""

    refinement: Refinement
    ends: Array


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
    #: That of the default options; see `verdict_for`.
    verdict: ClassVar[Verdict] = "exact"
    has_weights: ClassVar[bool] = True
    #: False for the user's own: `ideal` is then 1-WL's, and says nothing about the model.
    has_ideal: ClassVar[bool] = True
    #: Whether even its ideal partition may take long, or need torch: never compute that in the window's process.
    costly: ClassVar[bool] = False
    inits: ClassVar[tuple[str, ...]] = ("seeded", "textbook")
    reads_relations: ClassVar[bool] = False
    #: Whether it can separate what stable 1-WL cannot.
    beyond_wl: ClassVar[bool] = False
    #: Whether its forward pass is `aggregate` then `update` over `prepare`'s arcs, as the Step view shows it.
    passes_messages: ClassVar[bool] = True
    #: The option, if any, that names the nodes from which it measures distances.
    anchor_option: ClassVar[str | None] = None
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

    def verdict_for(self, settings: Settings) -> Verdict:
        return self.verdict

    def why_only_bound(self, structure: Structure, settings: Settings) -> str | None:
        """A clause on why its ideal partition of this input may be finer than any weights reach; None if it is not."""
        return None

    def notes(self, run: Run) -> list[str]:
        """What a reader of this model's verdicts must know."""
        return []

    def provenance(self, structure: Structure, settings: Settings) -> dict[str, Any]:
        """What an export must carry beyond the settings to be repeatable, as plain JSON."""
        return {}

    # The ideal partition

    def structure(self, graph: Graph, settings: Settings) -> Structure:
        raw = settings.init == "textbook"
        structure = build_structure(graph, settings, reads_relations=self.reads_relations, standardise=not raw)
        return with_learned_inputs(in_vocabulary(structure, settings.vocabulary), settings.learned_inputs)

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        """Add what the model adds to its input, such as loops or features. What follows gets the result."""
        return structure

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        raise NotImplementedError

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        """Whether the signature holds the node's own colour, so that classes never merge."""
        return True

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling | None:
        """How layer 1 adds up the input rows; None where each passes a nonlinear map first."""
        return None

    def first_rule(self, structure: Structure, settings: Settings) -> Rule | None:
        """The rule of round 1, where different input rows could add up alike."""
        pooling = self.input_pooling(structure, settings) if structure.has_dependent_inputs else None
        return None if pooling is None else pooling.first_rule(structure)

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        ending: Literal["growth", "repeat"] = "growth" if self.only_splits(structure, settings) else "repeat"
        return Refinement(
            structure.colours, self.rule(structure, settings), ending, self.first_rule(structure, settings)
        )

    def stable_depth(self, run: Run) -> int:
        # Graphs whose input rows add up alike need one layer, even if it splits no class of nodes.
        least = 1 if run.graph.graph_count > 1 and self.pools_dependent_inputs(run, 0) else 0
        return max(run.refinement.settle(), least)

    def pools_dependent_inputs(self, run: Run, layer: int) -> bool:
        """Whether input rows that could add up alike are pooled as they are: by layer 1, or a readout of layer 0."""
        if not (self.has_weights and self.has_ideal and run.structure.has_dependent_inputs):
            return False
        return layer == 0 or run.adds_up_input

    def input_follows_depth(self, settings: Settings) -> bool:
        """Whether `prepare` adds more with more layers, so that another depth is another refinement."""
        return False

    def focused(self, run: Run, nodes: Array) -> Refinement:
        """A refinement that need be right only about these nodes, where that is cheaper."""
        return run.refinement

    def read_links(self, run: Run, links: Array) -> LinkReading:
        """How links (a row of two nodes each) are told apart: by default, by the classes of their ends."""
        return LinkReading(run.refinement, links)

    def graph_classes(self, run: Run, layer: int) -> Array:
        """A class for each graph of a collection, as `compare` counts them."""
        if layer == 0 and run.settings.readout != "max" and self.pools_dependent_inputs(run, 0):
            return pooled_input_classes(run.prepared, run.settings.readout)
        return pooled_classes(run.graph, run.ideal(layer), run.settings.readout)

    def final_graph_classes(self, run: Run) -> Array:
        """The same at the run's last layer, which a costly model need not reach once all graphs are apart.

        Where classes can merge again, `stable` has no last layer, and two graphs are apart if any depth parts them.
        """
        if run.settings.layers == STABLE and not self.only_splits(run.prepared, run.settings):
            layers = range(1, max(run.depth, 1) + run.refinement.period)
            return number_rows(*(self.graph_classes(run, layer) for layer in layers))
        if self.costly and run.settings.layers == STABLE:
            for layer in until_stable(run.refinement):
                if class_count(classes := self.graph_classes(run, layer)) == len(classes):
                    return classes
        return self.graph_classes(run, run.depth)

    # The torch model

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        """Draw one layer's weights."""
        raise NotImplementedError

    def coefficients(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor | None:
        """The factor that the layer puts on each arc's message, if any."""
        return None

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        raise NotImplementedError

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        """The new state, before the activation."""
        raise NotImplementedError

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return layer.activate(self.update(layer, neighbours.own(h), self.aggregate(layer, h, neighbours)))

    def works_in_blocks(self, settings: Settings) -> bool:
        """Whether `forward` touches only the rows that its nodes hear, so that a block of nodes costs its share."""
        return False

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        """The embeddings from layer 0 on, computed once per ideal class, so that no class can split."""
        before = refinement.ideal(0)
        h = network.tensor(network.structure.input_rows(first_members(before)))
        yield States(h, before)
        for number in range(1, network.depth + 1):
            classes = refinement.ideal(number)
            nodes = first_members(classes)
            if self.works_in_blocks(network.settings):
                h = network.forward_in_blocks(number, h, nodes, before)
            else:
                h = self.forward(network.layer(number), h, network.neighbourhoods(nodes, before))
            yield States(h, classes)
            before = classes

    def actual(self, run: Run, layer: int) -> Array:
        """Classes of the nodes whose embeddings count as equal."""
        return run.coinciding(layer)

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        """The plain, differentiable pass over every node, as training needs it."""
        for number in range(1, network.depth + 1):
            x = self.forward(network.layer(number), x, network.whole_graph)
        return x
