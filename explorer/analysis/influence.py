"""The influence of node u on node v: the Frobenius norm of the Jacobian ∂h_v/∂x_u.

It is 0 outside the receptive field, and small across a bottleneck, which is called over-squashing (Xu and others,
2018; Alon and Yahav, 2021; Topping and others, 2022).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models.custom.construction import seeded
from explorer.models.custom.differentiable import DifferentiableCall
from explorer.models.custom.steps import TraceStep
from explorer.models.custom.trace import Trace
from explorer.models.custom.user_code import blaming
from explorer.models.roles import MessagePassingNetwork
from explorer.models.runtime.devices import reporting_memory, require_memory
from explorer.models.runtime.network import Network, to_numpy

if TYPE_CHECKING:
    from torch import Tensor

#: The rows per node that a layer keeps for the backward pass, roughly.
_ROWS_KEPT = 8


class Influence(NamedTuple):
    #: For each node of the graph, its influence on the chosen one.
    norms: Array
    #: What the derivative is taken by, where that is not the input itself.
    taken_by: str = ""

    @property
    def shares(self) -> Array:
        return self.norms / (self.norms.sum() or 1)


def jacobian_norms(state: Tensor, inputs: Tensor) -> Array:
    """For each row of `inputs`, the norm of the derivative of the vector `state` by it. One backward pass an entry."""
    import torch

    squares = torch.zeros(len(inputs), dtype=torch.float64)
    if not state.requires_grad:
        return to_numpy(squares)
    for number, entry in enumerate(state):
        progress.report("Taking derivatives", number / len(state))
        [gradient] = torch.autograd.grad(entry, inputs, retain_graph=True, materialize_grads=True)
        squares += gradient.reshape(len(inputs), -1).cpu().double().square().sum(dim=1)
    if not squares.isfinite().all():
        raise ExplorerError("the derivatives overflow or are undefined here; choose an earlier layer")
    return to_numpy(squares.sqrt())


def _receptive_fields(network: Network, node: int) -> list[Array]:
    """For each layer from 0 on, the nodes whose states the last layer of `node` depends on."""
    fields = [np.array([node])]
    for _ in range(network.depth):
        fields.insert(0, np.union1d(fields[0], network.structure.senders_into(fields[0])))
    return fields


def _input_rows(network: Network, nodes: Array) -> Tensor:
    numbers = len(nodes) * (2 * network.input_width + _ROWS_KEPT * network.depth * network.width)
    require_memory(numbers * network.settings.bytes_per_number, "use a narrower model or fewer layers")
    return network.tensor(network.structure.input_rows(nodes)).requires_grad_()


def _within_reach(network: Network, node: int) -> Array:
    """Runs only the node's receptive field, so that the size of the whole graph does not matter."""
    fields = _receptive_fields(network, node)
    x = _input_rows(network, fields[0])
    h = x
    for number in range(1, network.depth + 1):
        row_of = np.zeros(network.structure.node_count, dtype=np.int64)
        row_of[fields[number - 1]] = np.arange(len(h))
        h = network.model.forward(network.layer(number), h, network.neighbourhoods(fields[number], row_of))
    norms = np.zeros(network.structure.node_count)
    norms[fields[0]] = jacobian_norms(h[0], x)
    return norms


def _built_in(run: Run, layer: int, node: int) -> Influence:
    model = run.torch_model
    network = Network(model, run.prepared, run.settings.changed(dtype="float64", device="cpu"), layer)
    if isinstance(model, MessagePassingNetwork) and model.works_in_blocks(run.settings):
        return Influence(_within_reach(network, node))
    x = _input_rows(network, np.arange(run.graph.node_count))
    return Influence(jacobian_norms(model.full_forward(network, x)[node], x))


def _first_float_states(call: DifferentiableCall, trace: Trace, step: TraceStep) -> tuple[Tensor, Tensor, str]:
    """For an input of whole numbers: the rows of `step`, and the last rows with gradients before any message."""
    before_messages = [each for each in trace.ancestors(step) if each.level == "node" and not each.layer]
    states = call.all_states([*before_messages, step])
    encoded = [each for each in before_messages if each.index in states and states[each.index].requires_grad]
    if not encoded:
        raise ExplorerError("its input is whole numbers, which have no derivative; choose a later layer")
    # Every path to the step must pass the chosen one, or a skip connection's share would be missed.
    source = next((each for each in reversed(encoded) if _is_only_way(trace, each, step, encoded)), encoded[0])
    return states[step.index], states[source.index], f"the output of {source.described}"


def _is_only_way(trace: Trace, source: TraceStep, step: TraceStep, encoded: list[TraceStep]) -> bool:
    """Whether `step` depends on the steps of `encoded` before `source` only by way of `source`."""
    reached = {step.index}
    for each in reversed(trace.ancestors(step)):
        if each.index in reached and each is not source:
            reached.update(each.parents)
    return not any(each.index in reached for each in encoded if each.index < source.index)


def _own_model(run: Run, layer: int, node: int) -> Influence:
    """Only the node's own graph is run."""
    trace = run.own.trace
    step = trace.node_step_at(layer)
    call = run.own.differentiable([int(run.graph.parts[node])])
    x = call.x
    if x is None:
        raise ExplorerError("influence is not measured for a model that takes an input for each node type")
    [row] = np.flatnonzero(call.nodes == node)
    norms = np.zeros(run.graph.node_count)
    taken_by = ""
    with seeded(run.settings.seed), blaming(run.label, run.own.source.path):
        if x.is_floating_point():
            x.requires_grad_()
            states = call.states(step, x) if step.index else x.reshape(len(x), -1)
        else:
            call.module.requires_grad_()
            states, x, taken_by = _first_float_states(call, trace, step)
        norms[call.nodes] = jacobian_norms(states[row], x)
    return Influence(norms, taken_by)


def influence_on(run: Run, layer: int, node: int) -> Influence:
    """The influence of every node's input on the state of `node` at `layer`, with the run's weights, in float64."""

    def compute() -> Influence:
        import torch

        with torch.enable_grad(), reporting_memory():
            return _own_model(run, layer, node) if run.runs_user_code else _built_in(run, layer, node)

    return run.remembered(("influence", layer, node), compute)
