import numpy as np
import pytest
import torch

import explorer
from explorer.analysis.custom.baseline import wl_bound
from explorer.graph.generators import path, random_graph
from explorer.graph.parts import both_ways, union
from tests import custom_models as models
from tests import own_models
from tests.sample_graphs import run_of, same_partition

GRAPH = random_graph(14, 30, 2)


def tensors_of(graph):
    arcs = both_ways(graph)
    return torch.ones(graph.node_count, 1), torch.tensor(np.array([arcs.sources, arcs.targets]))


def trace_of(name, graph=GRAPH, file=models.FILE, **model_args):
    return run_of(graph, f"{file}:{name}", options={"model_args": model_args}).own.trace


def test_the_layers_are_the_states_that_hooks_see_and_the_output_comes_last():
    module = models.Sound(1, depth=5)
    analysis = explorer.analyze(GRAPH, module)
    seen = []
    for layer in module.stack:
        layer.register_forward_hook(lambda layer, arguments, result: seen.append(result.detach()))
    output = module(*tensors_of(GRAPH)).detach()
    for number, states in enumerate(seen, 1):
        np.testing.assert_allclose(analysis.embedding(number), states, atol=1e-5)
    np.testing.assert_allclose(explorer.embed(GRAPH, models.Sound(1), layer=0), np.ones((14, 1)))
    np.testing.assert_allclose(analysis.embedding(), output, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "file", "model_args", "layers"),
    [
        ("Sound", models.FILE, {}, ["stack.0", "stack.1", "stack.2"]),
        ("Summed", models.FILE, {"depth": 1}, ["stack.0"]),
        ("Matrix", models.FILE, {"hidden": 14, "classes": 3}, ["one", "two"]),
        ("Molecular", models.FILE, {"atom_columns": 1, "bond_columns": 1}, ["stack.0", "stack.1", "stack.2"]),
        ("Attention", models.FILE, {}, ["maps.1", "tanh"]),
        ("Sum", own_models.FILE, {}, ["sin", "sin", "sin"]),
        ("Mean", own_models.FILE, {}, ["sin", "sin", "sin"]),
    ],
)
def test_layers_are_found_in_modules_and_in_plain_functions(name, file, model_args, layers):
    trace = trace_of(name, file=file, **model_args)
    assert [step.name for step in trace.message_passing_layers] == layers and trace.hops == len(layers)


def test_every_steps_summary_agrees_with_its_whole_rows():
    graph = union([random_graph(7, 12, seed) for seed in range(200)])
    run = run_of(graph, f"{models.FILE}:Sound")
    trace = run.own.trace
    assert len(run.own.batches) > 1
    components = run.structure.components()
    for step in trace.node_steps[::3]:
        rows = run.own.rows(step)
        means = np.array([rows[components == number].mean(axis=0) for number in range(components.max() + 1)])
        assert step.spread == pytest.approx(np.linalg.norm(rows - means[components]) / np.linalg.norm(rows), abs=1e-6)
        assert trace.distinct(step) <= wl_bound(run, step)
        exact = np.unique(rows.round(10), axis=0, return_inverse=True)[1]
        assert same_partition(trace.classes(step, 1e-12), exact.ravel())


def test_dead_units_and_steps_in_place_are_recorded():
    class Clipped(torch.nn.Module):
        def forward(self, x, edge_index):
            h = x * torch.tensor([1.0, -1, -2, -3])
            return h.relu_()

    run = explorer.analyze(path(3), Clipped())._run
    steps = run.own.trace.node_steps
    assert [(step.name, step.dead_share) for step in steps] == [("x", 0), ("mul", 0), ("relu", 0.75)]
    assert run.own.rows(steps[1]).tolist() == [[1, -1, -2, -3]] * 3


def test_its_own_classes_are_painted_and_never_those_of_wl():
    run = run_of(path(6), f"{models.FILE}:SingleColumn")
    assert [len(set(run.classes(layer, "ideal"))) for layer in range(run.depth + 1)] == [1, 2, 3, 3, 1]
    assert (run.layer_count, run.layer_name(2), run.layer_name(4)) == (3, "layer 2 (stack.1)", "the output")


def test_the_differentiable_call_has_no_gradient_past_the_receptive_field():
    run = run_of(path(7), f"{models.FILE}:Sound")
    call = run.own.differentiable()
    x = call.x.requires_grad_()
    np.testing.assert_allclose(call(x).detach(), run.own.output)
    [gradient] = torch.autograd.grad(call.states(run.own.trace.layers[2], x)[0].sum(), x)
    assert (gradient.ravel() != 0).tolist() == [True] * 3 + [False] * 4
