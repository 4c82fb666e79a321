"""Training the user's own module, checked by loading its state dict into the plain module."""

import json
import runpy

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data

import explorer
from explorer.cli.program import run_program
from explorer.errors import ExplorerError

MODELS = """import pathlib

import torch
from torch_geometric.nn import GraphConv, global_add_pool

pathlib.Path(__file__).with_suffix(".loaded").touch()


class Nodes(torch.nn.Module):
    def __init__(self, inputs, outputs=2):
        super().__init__()
        self.conv, self.norm, self.out = GraphConv(inputs, 8), torch.nn.BatchNorm1d(8), torch.nn.Linear(8, outputs)

    def forward(self, x, edge_index):
        hidden = self.norm(self.conv(x, edge_index)).relu()
        return self.out(torch.nn.functional.dropout(hidden, 0.1, self.training))


class Probability(Nodes):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index)[:, :1].sigmoid()


class Graphs(Nodes):
    def forward(self, data):
        return global_add_pool(super().forward(data.x, data.edge_index), data.batch)


class Detached(Nodes):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).detach()
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "net.py"
    path.write_text(MODELS)
    return path


def data_of(network, y):
    edges = torch.tensor(list(network.to_directed().edges)).T
    return Data(x=torch.ones(len(network), 1), edge_index=edges, y=torch.tensor(y))


NETWORK = nx.gnm_random_graph(80, 200, seed=1)
DEGREES = [degree for _, degree in NETWORK.degree]
HUBS = data_of(NETWORK, [int(degree > 4) for degree in DEGREES])
SHAPES = [
    data_of(make(size), [label]) for size in range(5, 17) for label, make in enumerate([nx.path_graph, nx.wheel_graph])
]


def rows_of(path):
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_the_state_dict_gives_the_reported_predictions_and_loads_back(file, tmp_path):
    weights, table = tmp_path / "w.pt", tmp_path / "p.csv"
    model = f"{file}:Nodes"
    result = explorer.train(HUBS, "node", model=model, epochs=80, rate=0.05, state_dict=weights, save_predictions=table)
    assert result.metrics["accuracy"] > 0.9 and not result.ceiling and "width" not in result.text

    module = runpy.run_path(str(file))["Nodes"](1).eval()
    module.load_state_dict(torch.load(weights, weights_only=True))
    expected = module(HUBS.x, HUBS.edge_index).detach()
    for row in rows_of(table):
        assert float(row["p(1)"]) == pytest.approx(float(expected[int(row["node"])].softmax(0)[1]), abs=1e-5)
    loaded = explorer.embed(HUBS, model=model, checkpoint=weights)
    assert np.asarray(loaded) == pytest.approx(expected.numpy(), abs=1e-4)


def test_one_probability_serves_two_classes_and_a_seed_repeats(file):
    first, second = (explorer.train(HUBS, "node", model=f"{file}:Probability", epochs=60, rate=0.05) for _ in "ab")
    assert first.metrics["accuracy"] > 0.9
    assert first.record.history == second.record.history


def test_a_number_is_predicted_in_its_own_unit(file):
    halves = data_of(NETWORK, [degree / 2 + 0.01 for degree in DEGREES])
    result = explorer.train(halves, "node", model=f"{file}:Nodes", model_args={"outputs": 1}, epochs=100, rate=0.05)
    assert result.metrics["r2"] > 0.8


@pytest.mark.parametrize("name", ["Graphs", "Nodes"])
def test_graphs_are_classified_from_pooled_or_unpooled_rows(file, tmp_path, name):
    weights, table = tmp_path / "w.pt", tmp_path / "p.csv"
    explorer.train(SHAPES, "graph", model=f"{file}:{name}", epochs=4, state_dict=weights, save_predictions=table)
    module = runpy.run_path(str(file))["Graphs"](1).eval()
    module.load_state_dict(torch.load(weights, weights_only=True))
    expected = module(Batch.from_data_list(SHAPES)).softmax(1).detach()
    first_fold = [row for row in rows_of(table) if row["fold"] == "0"]
    assert first_fold
    for row in first_fold:
        assert float(row["p(1)"]) == pytest.approx(float(expected[int(row["graph"]), 1]), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "task", "data", "refusal"),
    [
        ("Graphs", "node", HUBS, "fits the task graph, and not node"),
        ("Nodes", "link", HUBS, "trained for the tasks node and graph"),
        ("Nodes", "node", data_of(NETWORK, [degree % 3 for degree in DEGREES]), "2 numbers for each node.*3 classes"),
        ("Detached", "node", HUBS, "no gradient leads"),
    ],
)
def test_an_output_that_does_not_fit_is_refused(file, name, task, data, refusal):
    with pytest.raises(ExplorerError, match=refusal):
        explorer.train(data, task, model=f"{file}:{name}", epochs=1)


def test_a_saved_project_runs_no_code_until_the_model_is_named(file, tmp_path, capsys):
    project, weights = tmp_path / "run.gnnx", tmp_path / "w.pt"
    model = f"{file}:Nodes"
    explorer.train(HUBS, "node", model=model, model_args={"outputs": 3}, epochs=3, out=project, state_dict=weights)
    file.with_suffix(".loaded").unlink()
    file.write_text(MODELS + "\n")  # or the copy that is already loaded would serve
    assert run_program(["analyze", str(project), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["model"] == "wl"
    assert not file.with_suffix(".loaded").exists()

    expected = explorer.embed(HUBS, model=model, model_args={"outputs": 3}, checkpoint=weights)
    assert np.asarray(explorer.embed(project, model=model)) == pytest.approx(np.asarray(expected))
