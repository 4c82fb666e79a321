"""What one node hears in one layer, and what the model makes of it."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, members_by_class, number_rows
from explorer.models.roles import MessagePassingNetwork
from explorer.models.runtime.network import to_numpy
from explorer.refinement.arcs import Arcs


def bundles(arcs: Arcs, node: int, *partitions: Array, factors: Array | None = None) -> list[Array]:
    """The arcs into `node`, grouped by kind, weight, factor and their senders' classes. The largest group is first.

    `factors` has one entry for each of those arcs. The order depends on the classes alone, never on node numbers.
    """
    into = arcs.into(np.array([node]))
    keys = [values[into] for values in (arcs.kinds, arcs.weights) if values is not None]
    keys += [classes[arcs.senders[into]] for classes in partitions] + ([] if factors is None else [factors])
    return sorted((into[group] for group in members_by_class(number_rows(*keys))), key=len, reverse=True)


@dataclass(frozen=True)
class Message:
    """What several senders have in common."""

    senders: Array
    kind: int | None
    #: The edge's weight times the layer's own coefficient; None where there is neither.
    factor: float | None


def heard(arcs: Arcs, node: int, classes: Array, coefficients: Array | None = None) -> list[Message]:
    """The multiset that arrives at `node`. `coefficients` has one entry for each arc into it."""
    into = arcs.into(np.array([node]))
    factors = None if arcs.weights is None else arcs.weights[into]
    if coefficients is not None:
        factors = coefficients if factors is None else coefficients * factors
    factor_of = {} if factors is None else dict(zip(into.tolist(), factors.tolist(), strict=True))
    return [
        Message(arcs.senders[group], None if arcs.kinds is None else int(arcs.kinds[group[0]]), factor_of.get(group[0]))
        for group in bundles(arcs, node, classes, factors=coefficients)
    ]


@dataclass(frozen=True)
class Update:
    """One node's pass through one layer of a model that passes messages."""

    messages: list[Message]
    aggregate: Array
    #: Such as 1 + ε; None where the node's own state is no term of the aggregate.
    own_factor: float | None
    #: Whether one of the messages is the node's own, by a loop that the model adds.
    pools_itself: bool


def update_of(run: Run, layer: int, node: int) -> Update:
    """The real numbers, from the very torch layer that made the embeddings."""
    import torch

    model = run.model
    assert isinstance(model, MessagePassingNetwork)
    rows, row_of = run.embeddings(layer - 1)
    network = run.network
    weights = network.layer(layer)
    states = network.tensor(rows)
    neighbours = network.neighbourhoods(np.array([node]), row_of)
    with torch.no_grad():
        found = model.coefficients(weights, states, neighbours)
        aggregate = to_numpy(model.aggregate(weights, states, neighbours)).ravel()
    coefficients = None if found is None else to_numpy(found if found.ndim == 1 else found.mean(dim=1))
    own_factor = model.own_factor(weights)
    pools_itself = bool((run.prepared.edges[run.prepared.into(np.array([node]))] < 0).any())
    return Update(heard(run.prepared, node, row_of, coefficients), aggregate, own_factor, pools_itself)
