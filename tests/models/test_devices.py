"""The code that a GPU runs. Each test runs on the CPU, and again, marked `gpu`, on CUDA. None needs Qt."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from explorer.analysis.coincidence import relative_distance
from explorer.cli import main
from explorer.errors import DeviceMemoryError, ExplorerError, LimitError
from explorer.graph import Column, generators
from explorer.models import Settings, all_models
from explorer.models.runtime import devices, network, wl_on_device
from explorer.models.runtime.neighbourhoods import pool_rows
from explorer.models.runtime.network import weight_count
from explorer.models.runtime.weights import WeightInit
from explorer.refinement import fingerprints
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import save_project
from tests.sample_graphs import drawn, run_of, untidy
from tests.stand_in_device import standing_in

NEEDS_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")]
CUDA = pytest.param("cuda", marks=NEEDS_GPU)
on_each_device = pytest.mark.parametrize("device", ["cpu", CUDA])


@pytest.fixture
def every_graph_is_large(monkeypatch):
    """1-WL goes through torch on whichever device is named; only mps still means numpy."""
    monkeypatch.setattr(wl_on_device, "DEVICE_ARCS", 0)
    monkeypatch.setattr(wl_on_device, "accelerator", lambda name: None if name == "mps" else torch.device(name))


@on_each_device
def test_torch_draws_the_same_fingerprints_as_numpy(device):
    keys = np.append(np.arange(100), 2**62)
    for lane, expected in enumerate(fingerprints.scramble(keys)):
        found = wl_on_device._scrambled(torch.tensor(keys, device=device), lane)
        assert np.array_equal(found.cpu().numpy().view(np.uint64), expected)


@on_each_device
@pytest.mark.usefixtures("every_graph_is_large")
def test_wl_through_torch_gives_the_same_class_numbers(device):
    graphs = [drawn(""), drawn("", "ab"), generators.path(40), generators.random_graph(5000, 6000, 0)]
    for graph in (*graphs, *map(untidy, range(10))):
        plain, through_torch = (run_of(graph, "wl", layers="stable", device=name) for name in ("mps", device))
        assert through_torch.class_counts() == plain.class_counts()
        assert all(np.array_equal(through_torch.ideal(k), plain.ideal(k)) for k in range(plain.depth + 1))


@pytest.mark.parametrize("device", [CUDA])
@pytest.mark.parametrize("model", all_models())
def test_a_gpu_agrees_with_the_cpu_and_repeats_itself(model, device):
    graph = generators.random_graph(30, 50, 0)
    expected, first, second = (run_of(graph, model, dtype="float64", device=name) for name in ("cpu", device, device))
    assert np.array_equal(first.ideal(3), expected.ideal(3)) and np.array_equal(first.actual(3), expected.actual(3))
    assert relative_distance(first.embedding(3), expected.embedding(3)).max() < 1e-9
    assert np.array_equal(first.embedding(3), second.embedding(3))


@on_each_device
def test_states_stay_on_the_device_between_layers(device):
    run = run_of(untidy(0), device=device)
    assert [states.rows.device.type for states in run.model.states(run.network, run.refinement)] == [device] * 4
    assert devices.describe_device(run.network.device).startswith(device)


@pytest.mark.parametrize("model", ["gin", "sum", "mean"])
@pytest.mark.parametrize("dtype", ["float64", "bfloat16"])
def test_a_layer_in_blocks_equals_the_layer_at_once(monkeypatch, model, dtype):
    run = run_of(untidy(2, 60), model, dtype=dtype, use_relations=True, edge_weight="w")
    nodes = np.arange(run.graph.node_count)
    h = run.network.tensor(run.prepared.input_rows(nodes))
    monkeypatch.setattr(network, "BLOCK_NODES", 7)
    expected = run.model.forward(run.network.layer(1), h, run.network.whole_graph)
    torch.testing.assert_close(run.network.forward_in_blocks(1, h, nodes, nodes), expected)


@pytest.mark.parametrize(("model", "failing"), [("gin", "embedding_bag"), ("wl", "zeros_like"), ("wl", "tensor")])
@pytest.mark.usefixtures("every_graph_is_large")
def test_running_out_of_gpu_memory_is_a_message_that_offers_the_cpu(monkeypatch, model, failing):
    def exhausted(*arguments, **options):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(torch, failing, exhausted)
    with pytest.raises(DeviceMemoryError, match="choose the device cpu"):
        run_of(generators.path(9), model).final_embedding()


def test_a_run_that_cannot_fit_in_memory_is_refused_before_it_starts():
    with pytest.raises(LimitError, match=r"needs about 1000000\.0 GB.*be modest"):
        devices.require_memory(1e15, "be modest")


def test_auto_takes_a_gpu_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert devices.choose_device("auto") == devices.accelerator("auto") == torch.device("cuda")
    assert devices.accelerator("cpu") is None


def test_ideal_partitions_load_neither_torch_nor_qt():
    script = """
import shutil, sys, explorer
from explorer.graph import generators
from explorer.models.runtime import wl_on_device
for model in "wl", "gin", "mean", "gcn":
    explorer.refine(generators.path(9), model)
wl_on_device.DEVICE_ARCS = 0
explorer.refine(generators.path(9), device="cpu")
shutil.which = lambda name: None
explorer.refine(generators.path(9), device="auto")
assert not {"torch", "PySide6"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("nodes", "settings"), [(5, {"layers": 256}), (200_000, {"features": ("place",), "layers": 1})], ids=str
)
def test_weights_and_embeddings_both_count_before_anything_is_drawn(monkeypatch, nodes, settings):
    monkeypatch.setattr(devices, "free_memory", lambda: 4 * 10**9)
    monkeypatch.setattr(WeightInit, "normal", lambda *_, **__: pytest.fail("weights were drawn"))
    graph = replace(generators.path(nodes), node_data={"place": Column.of_numbers(np.arange(nodes) / 2)})
    with pytest.raises(LimitError, match=r"needs about \d\d\.\d GB, and 4\.0 GB are free"):
        run_of(graph, width=4096, **settings).actual(1)


@pytest.mark.parametrize("name", [name for name, model in all_models().items() if model.has_weights])
def test_the_weights_are_counted_exactly(name):
    run = run_of(generators.path(4), name, width=6)
    counted = weight_count(run.model, run.prepared, run.settings, 3, run.prepared.input_width)
    assert counted == sum(weight.numel() for weight in run.network.weights.values())


def test_a_failed_allocation_on_the_cpu_is_one_line():
    with pytest.raises(LimitError, match="ran out of memory"), devices.reporting_memory():
        torch.empty(2**60, dtype=torch.uint8)


@pytest.mark.parametrize(
    "words", ["MPS backend out of memory (MPS allocated: 9 GiB)", "Invalid buffer size: 40.00 GiB"]
)
def test_running_out_of_an_apple_gpus_memory_offers_the_cpu(words):
    with pytest.raises(DeviceMemoryError, match="choose the device cpu"), devices.reporting_memory():
        raise RuntimeError(words)


def test_a_card_that_torch_cannot_use_is_not_denied(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices, "has_nvidia_driver", lambda: True)
    with pytest.raises(ExplorerError, match=r"cannot use this machine's NVIDIA card.*doctor"):
        devices.choose_device("cuda")


def test_a_project_saved_on_another_machines_gpu_opens(tmp_path, capsys):
    project = tmp_path / "path.gnnx"
    save_project(Document((Drawing.of(generators.path(5)),), Settings(device="cuda:99")), project)
    assert main(["explain", str(project), "0", "4", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["cause"] == "symmetric" and "saved with the device cuda:99" in printed.err


def test_the_maximum_for_gpus_has_the_values_and_gradients_of_embedding_bag():
    def pooled(device):
        table = torch.tensor([[0.0, -1.0], [-2.0, 3.0], [-5.0, -4.0]], device=device, requires_grad=True)
        rows = torch.tensor([0, 2, 1, 2, 1, 2], device=device)
        largest = pool_rows(table, rows, torch.tensor([0, 2, 2, 5, 6], device=device), "max")
        largest.exp().sum().backward()
        return largest.detach().cpu(), table.grad.cpu()

    with standing_in("cuda"):
        found = pooled("cuda")
    torch.testing.assert_close(found, pooled("cpu"))
