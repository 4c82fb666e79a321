"""Random features: the mean output over many draws."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from explorer import progress
from explorer.arrays import Array, number_rows
from explorer.errors import LimitError
from explorer.models.builtin.encoded import SUM_LAYER, EncodedSum
from explorer.models.builtin.exact import SEARCH_SECONDS, one_step, orbit_refinement
from explorer.models.declarations import (
    Cause,
    Failure,
    Family,
    Suggestion,
    Verdict,
)
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.roles import ExactNetwork
from explorer.models.runtime.error_bands import Estimate, RunningMean, band_width
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer, Network, States, to_numpy
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import STABLE, Settings
from explorer.refinement.history import Refinement
from explorer.refinement.rooted import whole_copies
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

MAX_NODES = 5000
#: Means never settle as partitions do, so `stable` takes this many layers.
STABLE_LAYERS = 6
_ROWS_AT_ONCE = 20_000


def draw_noise(kind: str, random: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return random.normal(size=shape) if kind == "normal" else np.where(random.random(shape) < 0.5, -1.0, 1.0)


_estimates: WeakKeyDictionary[Network, list[tuple[Estimate, Estimate]]] = WeakKeyDictionary()
_steps: WeakKeyDictionary[Network, Iterator[int]] = WeakKeyDictionary()


class _LayersWithNoise(EncodedSum):
    late_inputs = 1


class RandomFeatures(ExactNetwork):
    """Sum layers on an input that gains a random number, averaged over many draws.

    Two means differ when their error bands do not overlap, so its verdicts are statistical. What the means converge
    on is bounded by the orbits, which are therefore the ideal partition.

    Options:
        draws: how many draws are averaged.
        noise: "normal" numbers, or random "signs".

    One draw tells even symmetric nodes apart, and the mean of many does not:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import cycle
    >>> analyze(cycle(4), "random", draws=1).explain(0, 1).collide
    False
    >>> analyze(cycle(4), "random").explain(0, 1).collide
    True

    Sato, Yamada and Kashima, Random Features Strengthen Graph Neural Networks (2021); Abboud, Ceylan, Grohe and
    Lukasiewicz, The Surprising Power of Graph Neural Networks with Random Node Initialization (2021).
    """

    name = "random"
    title = "Random features"
    summary = "Gives each node a random number, and averages the output over many draws. Its verdicts are statistical."
    family = Family.POSITION
    rank = 36
    verdict = "statistical"
    inits = ("seeded",)
    costly = True
    views = ("random",)
    options = (
        Option("draws", "Draws", 1000, "How many draws the output is averaged over.", (), 1, 100_000),
        Option("noise", "Numbers", "normal", "Standard normal numbers, or random signs.", ("normal", "signs")),
    )
    preset_summaries: ClassVar = {
        "Random features (one draw)": "Gives each node one random number, which tells even symmetric nodes apart.",
    }
    presets: ClassVar = {"Random features": {}, "Random features (one draw)": {"draws": 1}}

    def equation(self, settings: Settings) -> str:
        return (
            rf"x_v \leftarrow x_v \,\Vert\, r_v,\quad {SUM_LAYER},\quad "
            r"z_v = \mathrm{mean}_r\, (h_v \,\Vert\, r_v h_v)"
        )

    def verdict_for(self, settings: Settings) -> Verdict:
        return "given the draw" if self.option(settings, "draws") == 1 else "statistical"

    def notes(self, run: ModelRun) -> list[str]:
        if (draws := self.option(run.settings, "draws")) == 1:
            return ["One draw tells even symmetric nodes apart, and the next draw would do so differently."]
        return [
            f"This verdict is statistical: two means of {draws:,} draws differ when their bands of "
            f"{band_width(draws):.2g} standard errors do not overlap. The ideal classes are the orbits, which bound "
            "what the means converge on."
        ]

    def provenance(self, structure: Structure, settings: Settings) -> dict[str, Any]:
        return {"verdict": self.verdict_for(settings), "draws": self.option(settings, "draws")}

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        is_statistical = self.verdict_for(failure.run.settings) == "statistical"
        if failure.cause == Cause.WEIGHTS and is_statistical and failure.run.depth < STABLE_LAYERS:
            yield "", {"layers": STABLE_LAYERS}

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        if structure.node_count > MAX_NODES:
            raise LimitError(
                f"random features are limited to {MAX_NODES:,} nodes, and there are {structure.node_count:,}"
            )
        return structure

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        if self.option(settings, "draws") == 1:
            return one_step(structure.colours, np.arange(structure.node_count))
        return orbit_refinement(structure, SEARCH_SECONDS)

    def stable_depth(self, run: ModelRun) -> int:
        return STABLE_LAYERS

    def actual(self, run: ModelRun, layer: int) -> Array:
        if not layer:
            return super().actual(run, layer)
        return self.estimates(run.network)[layer - 1][0].classes(run.settings.tolerance)

    def graph_classes(self, run: ModelRun, layer: int) -> Array:
        if not layer:
            return super().graph_classes(run, layer)
        return self.estimates(run.network)[layer - 1][1].classes(run.settings.tolerance)

    def final_graph_classes(self, run: ModelRun) -> Array:
        layers = range(run.depth + 1) if run.settings.layers == STABLE else [run.depth]
        return number_rows(*(self.graph_classes(run, layer) for layer in layers))

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        _LayersWithNoise().declare(draw, structure, settings)

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return _LayersWithNoise().forward(layer, h, neighbours)

    def _outputs(self, network: Network, x: Tensor, noise: Array) -> Iterator[Tensor]:
        """Each layer's output (draws × n × width). Half its channels are multiplied by the node's own number, which
        picks out what has come back to it.
        """
        import torch

        nodes = np.arange(noise.size)
        numbers = network.tensor(noise.reshape(-1, 1))
        neighbours = Neighbourhoods(network, whole_copies(network.structure, len(noise)), nodes, nodes)
        h = torch.cat([x.repeat(len(noise), 1), numbers], dim=1)
        for number in range(1, network.depth + 1):
            h = self.forward(network.layer(number), h, neighbours)
            half = h.shape[1] // 2
            yield torch.cat([h[:, :half], numbers * h[:, half:]], dim=1).view(*noise.shape, h.shape[1])

    def generator(self, settings: Settings) -> np.random.Generator:
        """The source of the draws. Weights have the streams from 1 on."""
        return np.random.default_rng([settings.seed, 0])

    def _batches(self, network: Network) -> Iterator[Array]:
        settings = network.settings
        nodes = network.structure.node_count
        draws = self.option(settings, "draws")
        random = self.generator(settings)
        step = max(1, _ROWS_AT_ONCE // max(1, nodes, len(network.structure.senders) // 8))
        for done in range(0, draws, step):
            progress.report("Averaging over draws", done / draws)
            yield draw_noise(self.option(settings, "noise"), random, (min(step, draws - done), nodes))

    def estimates(self, network: Network) -> list[tuple[Estimate, Estimate]]:
        """For each layer from 1, the mean output of each node, and the mean readout of each graph."""
        import torch

        if network not in _estimates:
            graph = network.structure.graph
            x = network.tensor(network.structure.input_rows(np.arange(graph.node_count)))
            tallies = [(RunningMean(), RunningMean()) for _ in range(network.depth)]
            with torch.no_grad():
                for noise in self._batches(network):
                    for (nodes, graphs), output in zip(tallies, self._outputs(network, x, noise), strict=True):
                        samples = to_numpy(output).astype(np.float64)
                        nodes.add(samples)
                        graphs.add(_readouts(samples, graph.parts, graph.graph_count, network.settings.readout))
            _estimates[network] = [(nodes.estimate(), graphs.estimate()) for nodes, graphs in tallies]
        return _estimates[network]

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        nodes = np.arange(network.structure.node_count)
        yield States(network.tensor(network.structure.input_rows(nodes)), nodes)
        for estimate, _ in self.estimates(network):
            yield States(network.tensor(estimate.means), nodes)

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        """A step of training takes one fresh draw. Without gradients, it is the mean over all draws."""
        import torch

        if not network.depth:
            return x
        if torch.is_grad_enabled() and any(weight.requires_grad for weight in network.weights.values()):
            random = np.random.default_rng([network.settings.seed, 0, next(_steps.setdefault(network, count(1)))])
            noise = draw_noise(self.option(network.settings, "noise"), random, (1, len(x)))
            return list(self._outputs(network, x, noise))[-1][0]
        totals = [list(self._outputs(network, x, noise))[-1].sum(dim=0) for noise in self._batches(network)]
        return torch.stack(totals).sum(dim=0) / self.option(network.settings, "draws")


def _readouts(samples: Array, parts: Array, graphs: int, readout: str) -> Array:
    """Draws × graphs × width."""
    pooled = np.zeros((len(samples), graphs, samples.shape[2]))
    held, starts, sizes = np.unique(parts, return_index=True, return_counts=True)
    if len(held):
        combine = np.maximum if readout == "max" else np.add
        pooled[:, held] = combine.reduceat(samples, starts, axis=1)
        if readout == "mean":
            pooled[:, held] /= sizes[:, None]
    return pooled


MODELS = (RandomFeatures(),)
