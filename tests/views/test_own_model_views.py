"""The views of the user's own model show its states, checked against the plain module."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from explorer.analysis.influence import influence_on
from explorer.analysis.run import Run
from explorer.analysis.smoothing import profile
from explorer.export.graphs import export_graph
from explorer.formats import read_graph
from explorer.formats.interop.objects import from_object
from explorer.formats.options import ReadOptions
from explorer.graph import generators
from explorer.graph.parts import side_by_side
from explorer.models import Settings
from explorer.views import all_views
from tests.reading_scenes import FIVE, action_of, context_for, graph_of, layout_faults, scene_of, words

MODELS = """import torch
from torch_geometric.nn import GCNConv, GraphConv, global_add_pool


class Net(torch.nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.first, self.second = GraphConv(inputs, 5), GCNConv(5, 5)

    def forward(self, x, edge_index):
        hidden = self.first(x, edge_index).tanh()
        return self.second(hidden, edge_index).tanh()


class Dying(Net):
    def forward(self, x, edge_index):
        return torch.relu(super().forward(x, edge_index) - 2)


class Pooled(Net):
    def forward(self, x, edge_index, batch):
        return global_add_pool(super().forward(x, edge_index), batch)


class Tokens(Net):
    def __init__(self):
        super().__init__(5)
        self.table = torch.nn.Embedding(9, 5)

    def forward(self, x, edge_index):
        rows = self.table(x[:, 0])
        return super().forward(2 * rows, edge_index) + rows


class Numbered(torch.nn.Module):
    def forward(self, x, edge_index):
        return x + torch.arange(len(x))[:, None]
"""
EDGES = torch.tensor([[0, 1, 1, 2, 2, 3, 3, 4, 1, 5], [1, 0, 2, 1, 3, 2, 4, 3, 5, 1]])
ROOMS = (362, 470), (460, 400), (880, 270), (1260, 560)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "net.py"
    path.write_text(MODELS)
    return path


def run_and_module(file, name, x, *arguments):
    run = Run(from_object(Data(x=x, edge_index=EDGES), ReadOptions()), Settings(model=f"{file}:{name}"))
    module = runpy.run_path(str(file))[name](*arguments).double()
    module.load_state_dict(run.own.differentiable().module.state_dict())
    return run, module


def block_norms(function, x):
    return torch.autograd.functional.jacobian(function, x.double()).square().sum(dim=(0, 2)).sqrt().numpy()


def test_influence_agrees_with_the_full_jacobian_at_each_layer(file):
    x = torch.randn(6, 3, generator=torch.Generator().manual_seed(0))
    run, module = run_and_module(file, "Net", x, 3)
    assert influence_on(run, 0, 2).norms == pytest.approx(np.sqrt(3) * np.eye(6)[2])
    assert influence_on(run, 1, 2).norms == pytest.approx(block_norms(lambda x: module.first(x, EDGES)[2], x))
    assert influence_on(run, run.depth, 0).norms == pytest.approx(block_norms(lambda x: module(x, EDGES)[0], x))


def test_influence_of_whole_numbers_is_taken_at_their_embedding_before_any_skip(file):
    tokens = torch.tensor([[3], [1], [4], [1], [5], [8]])
    run, module = run_and_module(file, "Tokens", tokens)
    plain = type(module).__base__.forward
    expected = block_norms(lambda rows: (plain(module, 2 * rows, EDGES) + rows)[1], module.table(tokens[:, 0]).detach())
    influence = influence_on(run, run.depth, 1)
    assert influence.norms == pytest.approx(expected) and "table" in influence.taken_by


def test_the_trace_names_the_step_at_which_all_units_die(file):
    context = context_for(FIVE, model=f"{file}:Dying")
    last = profile(context.run)[-1]
    assert (last.distinct, last.wl_classes, last.dead_share) == (1, 4, 1)
    scene = all_views()["trace"].scene(context)
    assert "fall from 4 to 1 at relu (net.py, line 17)" in words(scene)
    assert "return torch.relu(super().forward(x, edge_index) - 2)" in words(scene)

    before = action_of(scene, "The step before")
    earlier = all_views()["trace"].scene(replace(context, layer=before.layer, options=before.options))
    fills = earlier.overlay.fills
    assert fills[0] == fills[1] and len(set(fills.tolist())) == 4 and "net.py, line 17" in earlier.overlay.caption


def test_figures_and_exports_have_its_classes_and_not_those_of_wl(file, tmp_path):
    ring, model = generators.cycle(6), f"{file}:Numbered"
    assert "6 actual classes" in words(scene_of("graph", ring, model=model))
    assert "has 6 classes" in words(scene_of("step", ring, model=model))
    export_graph(ring, tmp_path / "ring.graphml", Settings(model=model))
    assert len(np.unique(read_graph(tmp_path / "ring.graphml").node_data["class_1"].values)) == 6
    pair = side_by_side(generators.path(4), graph_of("a-b a-c a-d"))
    assert "at layer 1 (first), but its output does not" in words(scene_of("histogram", pair, model=f"{file}:Dying"))


@pytest.mark.parametrize("name", ["Dying", "Pooled"])
@pytest.mark.parametrize("view", ["checkup", "trace", "influence", "step", "trees", "embeddings", "histogram"])
def test_every_layer_can_be_read_in_every_room(file, view, name):
    context = context_for(side_by_side(FIVE, generators.path(4)), model=f"{file}:{name}")
    for layer, size in enumerate(ROOMS):
        for selection in ((), (0, 6)):
            shown = replace(context, layer=min(layer, context.run.depth), size=size, selection=selection)
            assert not layout_faults(all_views()[view].scene(shown), context.graph.names), (size, selection)
