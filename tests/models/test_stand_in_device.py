"""Every model, task and trace on a stand-in for each kind of GPU, against the same work on the CPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import explorer
from explorer.graph import Column, generators
from explorer.graph.parts import union
from explorer.models import Settings, all_models
from explorer.training import Plan, train
from explorer.training.plan import OWN_MODEL_TASKS, TASKS
from explorer.views import all_views
from tests import custom_models
from tests.reading_scenes import context_for, words
from tests.sample_graphs import run_of, untidy
from tests.stand_in_device import standing_in

NETWORKS = [name for name, model in all_models().items() if model.has_weights]
PLAIN = generators.random_graph(24, 40, 0)
LABELLED = replace(PLAIN, node_data={"label": Column.of_text(["even", "odd"] * 12)})
COLLECTION = replace(
    union([generators.cycle(4), generators.path(4)] * 10), graph_data={"label": Column.of_text(["cycle", "path"] * 10)}
)
OWN_MODELS = ["Sound", "FromData", "Summed", "Matrix", "Molecular", "Convolved"]
OWN_MODEL_ARGUMENTS = {"Matrix": {"hidden": 8, "classes": 2}, "Molecular": {"atom_columns": 1, "bond_columns": 1}}


@pytest.fixture(params=["cuda", "mps"])
def gpu(request):
    with standing_in(request.param) as stand_in:
        yield stand_in
    assert not stand_in.refusals


@pytest.mark.parametrize(
    "mistake",
    [
        lambda rows: rows + torch.ones(3),
        lambda rows: torch.ones(3)[rows.long()],
        lambda rows: torch.nn.Linear(3, 1)(rows),
        lambda rows: rows[1:].numpy(),
        lambda rows: np.asarray(rows),
        lambda rows: rows.double(),
        lambda rows: torch.zeros(3, dtype=torch.float64, device=rows.device),
    ],
)
def test_the_stand_in_refuses_what_a_gpu_would(mistake):
    with standing_in("mps") as stand_in:
        rows = torch.ones(3).to("mps")
        assert torch.nn.Linear(3, 2).to("mps")(rows * torch.tensor(2.0)).detach().cpu().double().numpy().shape == (2,)
        with pytest.raises((TypeError, RuntimeError)):
            mistake(rows)
    assert len(stand_in.refusals) == 1


@pytest.mark.parametrize("name", all_models())
def test_every_model_agrees_with_the_cpu(gpu, name):
    model = all_models()[name]
    for graph in (generators.random_graph(9, 12, 0), untidy(1)):
        expected = run_of(graph, name, width=8, layers=2)
        assert gpu.operations == 0
        found = run_of(graph, name, width=8, layers=2, device=gpu.device.type)
        assert np.array_equal(found.ideal(2), expected.ideal(2))
        np.testing.assert_allclose(found.embedding(2), expected.embedding(2), rtol=1e-4, atol=1e-5)
        assert gpu.operations > 0 or not model.has_weights
        gpu.operations = 0


def trained_weights(graph, task, **changes):
    return train(graph, Settings(width=8, layers=2).changed(**changes), Plan(task, epochs=2)).trained


def assert_trains_as_on_the_cpu(gpu, task, **changes):
    graph = COLLECTION if task == "graph" else LABELLED
    found = trained_weights(graph, task, device=gpu.device.type, **changes).record
    assert found["device"].startswith(gpu.device.type) and gpu.operations > 0
    expected = trained_weights(graph, task, device="cpu", **changes).record
    assert found["history"][-1]["loss"] == pytest.approx(expected["history"][-1]["loss"], rel=1e-3)


@pytest.mark.parametrize("task", TASKS)
def test_every_task_trains_as_on_the_cpu(gpu, task):
    assert_trains_as_on_the_cpu(gpu, task, layers=1, readout="max")


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_trains_as_on_the_cpu(gpu, name):
    assert_trains_as_on_the_cpu(gpu, "node", model=name)


@pytest.mark.parametrize("name", ["rgcn", "idgnn"])
def test_links_train_under_relations_and_marks(gpu, name):
    assert_trains_as_on_the_cpu(gpu, "link", model=name)


@pytest.mark.parametrize("task", OWN_MODEL_TASKS)
def test_an_own_model_trains_as_on_the_cpu(gpu, task):
    name = "Summed" if task == "graph" else "Sound"
    assert_trains_as_on_the_cpu(gpu, task, model=f"{custom_models.FILE}:{name}", options={"model_args": {"depth": 1}})


@pytest.mark.parametrize("name", OWN_MODELS)
def test_an_own_model_is_traced_as_on_the_cpu(gpu, name):
    model = f"{custom_models.FILE}:{name}"
    options = {"model_args": OWN_MODEL_ARGUMENTS.get(name, {})}
    found = run_of(PLAIN, model, options=options, device="auto").own
    expected = run_of(PLAIN, model, options=options).own
    assert [step.name for step in found.trace.layers] == [step.name for step in expected.trace.layers]
    np.testing.assert_allclose(found.rows(found.trace.layers[1]), expected.rows(expected.trace.layers[1]), atol=1e-4)
    np.testing.assert_allclose(found.output, expected.output, rtol=1e-3, atol=1e-4)
    assert gpu.operations > 0


def test_a_model_written_for_the_cpu_alone_runs_there_unless_a_gpu_is_named(gpu):
    model = f"{custom_models.FILE}:Attention"
    np.testing.assert_array_equal(run_of(PLAIN, model, device="auto").output(), run_of(PLAIN, model).output())
    fallen_back = run_of(PLAIN, model, device="auto")
    sound = run_of(PLAIN, f"{custom_models.FILE}:Sound", device="auto")
    for run in (fallen_back, sound):
        run.actual(run.depth)
    assert (fallen_back.device_used.type, sound.device_used.type) == ("cpu", gpu.device.type)
    with pytest.raises(explorer.ExplorerError, match="on the cpu"):
        run_of(PLAIN, model, device=gpu.device.type).final_embedding()
    gpu.refusals.clear()


def test_auto_trains_where_a_seed_repeats_and_an_apple_gpu_says_that_it_may_not():
    with standing_in("mps") as gpu:
        assert trained_weights(LABELLED, "node", device="auto").record["device"] == "cpu" and gpu.operations == 0
        assert "same seed" in " ".join(trained_weights(LABELLED, "node", device="mps").record["notes"])


@pytest.mark.parametrize("gpu", ["mps"], indirect=True)
def test_a_check_up_finds_what_it_finds_on_the_cpu(gpu):
    model = f"{custom_models.FILE}:SingleColumn"
    found, expected = (explorer.check(model, generators.path(6), device=device) for device in ("auto", "cpu"))
    assert [finding.kind for finding in found.findings] == [finding.kind for finding in expected.findings] != []


@pytest.mark.parametrize("view", all_views())
def test_every_view_is_drawn(gpu, view):
    model = next((name for name, model in all_models().items() if view in model.views), "gin")
    context = context_for(generators.path(5), model=model, layers=2, width=8, device=gpu.device.type)
    assert words(all_views()[view].scene(replace(context, selection=(0, 1), colouring="actual")))
