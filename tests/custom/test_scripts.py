"""Files that load data and train at their top level, and models that do not keep a row for each node."""

import sys

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import GCNConv, GraphConv, SAGEConv, TopKPooling, global_add_pool
from torch_geometric.utils import from_networkx

import explorer
from explorer.errors import ExplorerError
from explorer.graph.generators import path
from explorer.models.custom.candidates import candidates
from explorer.models.custom.construction import fresh_copy

SCRIPT = """
!pip install torch
import argparse
import pathlib
import torch
import a_plotting_library_that_is_not_installed as plots

parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=3)
args = parser.parse_args()
sizes = {}
sizes["extra"] = 1

def widen():
    sizes["extra"] += 1

widen()
log = pathlib.Path(__file__).with_suffix(".log")
log.write_text("loaded")
x = torch.ones(4, 1)

class Net(torch.nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.linear = torch.nn.Linear(inputs, args.width + sizes["extra"])

    def forward(self, x, edge_index):
        return self.linear(x)

def step():
    optimiser.zero_grad()
    (model(x, None) - 7).square().mean().backward()
    optimiser.step()

model = Net(1)
optimiser = torch.optim.SGD(model.parameters(), lr=1)
for epoch in range(60):
    step()
plots.show()
"""


def saved(tmp_path, text):
    file = tmp_path / "train.py"
    file.write_text(text)
    return file


def test_a_scripts_class_gets_its_settings_and_nothing_else_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gnn-explorer", "check", "--width", "9"])
    file = saved(tmp_path, SCRIPT)
    assert explorer.embed(path(3), f"{file}:Net").shape == (3, 5)
    assert any("untrained" in note for note in explorer.check(f"{file}:Net", path(3)).notes)
    assert not file.with_suffix(".log").exists()
    assert sys.argv[-1] == "9"
    assert "Net" in [candidate.name for candidate in candidates(file)]


@pytest.mark.parametrize("name", ["model", "trained"])
def test_a_scripts_own_model_comes_trained(tmp_path, name):
    lines = [line for line in SCRIPT.splitlines() if "plots" not in line]
    file = saved(tmp_path, "\n".join([*lines, "def trained():", "    return model"]))
    np.testing.assert_allclose(explorer.embed(path(3), f"{file}:{name}"), 7, atol=1e-3)


def test_an_error_in_what_the_class_needs_keeps_its_line(tmp_path):
    file = saved(tmp_path, SCRIPT.replace('sizes["extra"] = 1', 'sizes["extra"] = 1 / 0'))
    with pytest.raises(ExplorerError, match=r"train\.py: line 12: ZeroDivisionError"):
        explorer.embed(path(3), f"{file}:Net")


class Coarsening(torch.nn.Module):
    def __init__(self, inputs, num_tasks=2):
        super().__init__()
        self.first = GraphConv(inputs, 8)
        self.pool = TopKPooling(8, ratio=0.6)
        self.second = GraphConv(8, num_tasks)

    def forward(self, x, edge_index, batch):
        x, edge_index, _, batch, _, _ = self.pool(self.first(x, edge_index), edge_index, batch=batch)
        return global_add_pool(self.second(x, edge_index), batch)


def random_graphs(features):
    edges = [from_networkx(nx.gnm_random_graph(20, 26, seed=seed)).edge_index for seed in range(5)]
    return [Data(x=features(20, 2), edge_index=edge_index) for edge_index in edges]


def test_top_k_pooling_without_ties_is_sound_and_keeps_its_first_layer():
    torch.manual_seed(0)
    graphs = random_graphs(torch.rand)
    module = Coarsening(2)
    result = explorer.check(module, graphs)
    assert not [finding for finding in result.findings if finding.tone == "bad"]
    assert result.trace[-1].name == "first"
    expected = torch.cat([module.first(graph.x, graph.edge_index) for graph in graphs]).detach()
    np.testing.assert_allclose(explorer.embed(graphs, module, layer=1), expected, atol=1e-5)


def test_ties_in_top_k_pooling_are_blamed_on_the_order_alone():
    findings = explorer.check(Coarsening, random_graphs(torch.ones)).findings
    assert [finding.kind for finding in findings] == ["order-dependent"]
    assert "breaks ties" in findings[0].text


def test_a_width_that_fills_another_kind_of_argument_is_noted():
    notes = explorer.check(lambda num_tasks: Coarsening(2, num_tasks), random_graphs(torch.rand)).notes
    assert any("--model-arg num_tasks=VALUE" in note for note in notes)


def test_only_the_node_type_that_a_model_answers_for_is_counted():
    class Readers(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = SAGEConv((2, 2), 4)

        def forward(self, x_dict, edge_index_dict):
            return self.conv((x_dict["book"], x_dict["reader"]), edge_index_dict["book", "read_by", "reader"])

    data = HeteroData()
    data["book"].x = torch.arange(10.0).reshape(5, 2)
    data["reader"].x = -torch.arange(6.0).reshape(3, 2)
    data["book", "read_by", "reader"].edge_index = torch.tensor([[0, 1, 2, 3, 4], [0, 0, 1, 2, 2]])
    nodes = explorer.check(Readers, data).nodes
    assert (nodes.items, nodes.classes, nodes.wl_classes) == (3, 3, 3)


def test_a_fresh_copy_shares_neither_hooks_nor_a_cache():
    layer = GCNConv(1, 2, cached=True)
    calls = []
    copy = fresh_copy(layer)
    copy.register_forward_hook(lambda *_: calls.append(1))
    copy(torch.ones(2, 1), torch.tensor([[0], [1]]))
    assert layer(torch.ones(3, 1), torch.tensor([[2], [1]])).shape == (3, 2)
    assert calls == [1]


def test_an_audit_follows_the_models_own_layers():
    class Merging(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.convs = torch.nn.ModuleList([GraphConv(1, 4), GraphConv(4, 1)])

        def forward(self, x, edge_index):
            return self.convs[1](self.convs[0](x, edge_index).tanh(), edge_index).softmax(dim=1)

    graph = nx.path_graph(5)
    nx.set_node_attributes(graph, dict(enumerate("abcba")), "place")
    result = explorer.audit(graph, label="place", model=Merging)
    points = next(iter(result.models.values()))
    assert [(point.distinct, point.ceiling) for point in points] == [(1, 0.4), (2, 0.8), (3, 1.0), (1, 0.4)]
