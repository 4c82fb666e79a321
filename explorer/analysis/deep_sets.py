"""Φ(Σ f(x)) on a graph's own neighbourhoods, and a small MLP that learns an f which keeps them apart.

Zaheer and others, Deep Sets (2017); Xu and others, How Powerful are Graph Neural Networks? (2019), lemma 5.
"""

from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.arrays import Array, first_members, members_by_class
from explorer.refinement import fingerprints
from explorer.refinement.arcs import Arcs

MAX_MULTISETS = 40
MAX_STEPS = 700
HIDDEN_UNITS = 16
_LEARNING_RATE = 0.003
#: The rate rises over so many steps, or an easy case would be over before it could be watched.
_WARM_UP_STEPS = 100
_CURVE_POINTS = 48
#: Training aims a little past the gap that it needs, as a hinge loss only nears its margin.
_MARGIN = 1.5


@dataclass(frozen=True)
class Multisets:
    """The distinct multisets of numbers that nodes hear, the commonest first."""

    #: The distinct numbers x, in rising order.
    elements: Array
    #: How often each multiset holds each element.
    counts: Array
    #: The nodes that hear each multiset.
    nodes: list[Array]
    #: How many there are in all, with those past `MAX_MULTISETS`.
    total: int
    #: The x of every node, and whether that is its input, and not the number of its colour.
    node_values: Array
    are_inputs: bool

    @property
    def unit(self) -> float:
        """Two sums have come apart when they are as far from each other as the two nearest elements."""
        return float(np.diff(self.elements).min()) if len(self.elements) > 1 else 1.0

    def members(self, number: int) -> Array:
        """A multiset, as places in `elements` with their repeats."""
        return np.repeat(np.arange(len(self.elements)), self.counts[number])


def multisets_heard(run: Run, layer: int) -> Multisets:
    """Those of 1-WL's colours before that layer, numbered from 1. Layer 1 takes an input of one number as it is."""
    structure = run.structure
    are_inputs = layer <= 1 and structure.has_numbers and structure.input_width == 1
    if are_inputs:
        values = structure.input_rows(np.arange(structure.node_count))[:, 0]
    else:
        values = run.wl.ideal(max(layer - 1, 0)) + 1.0
    arcs = Arcs(structure.node_count, structure.senders, structure.receivers)
    colours = np.unique(values, return_inverse=True)[1]
    classes = fingerprints.classes_of(fingerprints.neighbour_multisets(arcs, colours), np.zeros_like(colours))
    commonest = np.lexsort((first_members(classes), -np.bincount(classes)))[:MAX_MULTISETS]
    members = members_by_class(classes)
    nodes = [members[number] for number in commonest]
    heard = [values[arcs.senders_into(group[:1])] for group in nodes]
    elements = np.unique(np.concatenate(heard))
    counts = [np.bincount(np.searchsorted(elements, each), minlength=len(elements)) for each in heard]
    return Multisets(elements, np.array(counts), nodes, len(members), values, are_inputs)


def equal_sums(sums: Array) -> Array:
    """Whether each two rows of sums are equal, but for rounding."""
    differences = np.abs(sums[:, None] - sums[None]).max(axis=2)
    return differences <= 1e-12 * np.abs(sums).max()


def smallest_gap(sums: Array) -> float:
    return float(np.diff(np.sort(sums)).min(initial=np.inf))


@dataclass(frozen=True)
class Learning:
    """f after each step of training, from step 0."""

    #: Steps × elements.
    codes: Array
    #: Evenly spaced x, and f there (steps × points).
    grid: Array
    curves: Array
    #: Whether it ended because the sums had come apart.
    succeeded: bool


def learn_f(multisets: Multisets, seed: int = 0) -> Learning:
    """Train f(x) = x + MLP(x), from f(x) = x, by Adam on a hinge loss that pushes near sums apart."""
    import torch

    elements = multisets.elements
    grid = np.linspace(elements[0], elements[-1], _CURVE_POINTS)
    xs = torch.tensor(np.concatenate([elements, grid]))
    span = float(np.ptp(elements)) or 1.0
    standardised = (2 * (xs - elements[0]) / span - 1)[:, None]
    random = np.random.default_rng(seed)
    slopes = torch.tensor(random.normal(0, 3, HIDDEN_UNITS), requires_grad=True)
    biases = torch.tensor(random.normal(0, 1.5, HIDDEN_UNITS), requires_grad=True)
    outputs = torch.zeros(HIDDEN_UNITS, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([slopes, biases, outputs], lr=_LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1 / _WARM_UP_STEPS, total_iters=_WARM_UP_STEPS)
    counts = torch.tensor(multisets.counts, dtype=torch.float64)
    first, second = torch.triu_indices(len(counts), len(counts), 1)
    history = []
    for step in range(MAX_STEPS + 1):
        progress.report("Learning f", step / MAX_STEPS)
        codes = xs + span * torch.tanh(standardised * slopes + biases) @ outputs
        history.append(codes.detach().numpy())
        sums = counts @ codes[: len(elements)]
        succeeded = smallest_gap(sums.detach().numpy()) >= multisets.unit * (1 - 1e-9)
        if succeeded:
            break
        differences = (sums[first] - sums[second]) / multisets.unit
        # At a tie the gradient of abs is 0, and the two sums would never part.
        gaps = torch.where(differences >= 0, differences, -differences)
        optimiser.zero_grad()
        torch.relu(_MARGIN - gaps).sum().backward()
        optimiser.step()
        schedule.step()
    steps = np.array(history)
    return Learning(steps[:, : len(elements)], grid, steps[:, len(elements) :], succeeded)
