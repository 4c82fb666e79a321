import json
import sys

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.nn import DenseGCNConv, SAGEConv, to_hetero
from torch_geometric.transforms import AddRandomWalkPE, VirtualNode
from torch_geometric.utils import to_dense_adj, to_undirected

import explorer
from explorer.cli import main
from explorer.errors import ExplorerError
from explorer.graph.generators import path
from explorer.models.custom.candidates import candidates
from tests import custom_models as models

EDGES = torch.tensor([[0, 1, 2, 2], [1, 2, 3, 4]])


def sample(seed=0, **more):
    generator = torch.Generator().manual_seed(seed)
    edge_index, edge_attr = to_undirected(EDGES, torch.rand(4, 2, generator=generator))
    values = {"x": torch.rand(5, 3, generator=generator), "edge_index": edge_index, "edge_attr": edge_attr}
    return Data(**{**values, **more})


def assert_same_output(data, module, expected, **options):
    np.testing.assert_allclose(explorer.embed(data, module, **options), expected.detach(), rtol=1e-4, atol=1e-5)


def given_to_forward(data, **options):
    seen = []

    class Spy(torch.nn.Module):
        def forward(self, data):
            seen.append(data)
            return torch.ones(data.num_nodes, 1)

    explorer.embed(data, Spy, **options)
    return seen[-1]


def test_a_pyg_objects_own_tensors_come_back_with_their_types_and_shapes(tmp_path):
    data = sample(
        x=torch.tensor([[5], [1], [1], [7], [2]]),
        z=torch.tensor([6, 6, 8, 1, 1]),
        pos=torch.rand(5, 2),
        train_mask=torch.tensor([True, False, True, False, False]),
    )
    explorer.save(explorer.from_pyg(data), tmp_path / "saved.gnnx")
    for source in (data, tmp_path / "saved.gnnx"):
        given = given_to_forward(source)
        order = (given.edge_index[0] * 5 + given.edge_index[1]).argsort()
        for name in ("x", "z", "train_mask"):
            assert given[name].dtype == data[name].dtype and torch.equal(given[name], data[name])
        assert torch.equal(given.edge_index[:, order], data.edge_index)
        assert torch.equal(given.edge_attr[order].float(), data.edge_attr) and torch.equal(given.pos.float(), data.pos)


def test_a_model_for_floats_still_runs_on_whole_numbers():
    assert explorer.embed(sample(x=torch.tensor([[5], [1], [1], [7], [2]])), models.Convolved).shape == (5, 24)


def test_molecules_come_as_ogbs_whole_numbers(tmp_path):
    pytest.importorskip("rdkit")
    (tmp_path / "m.smi").write_text("C=O\n")
    given = given_to_forward(tmp_path / "m.smi")
    assert given.x.tolist() == [[5, 0, 3, 5, 2, 0, 1, 0, 0], [7, 0, 1, 5, 0, 0, 1, 0, 0]]
    assert given.edge_attr.tolist() == [[1, 0, 0]] * 2 and given.x.dtype == given.edge_attr.dtype == torch.int64


@pytest.mark.parametrize("columns", [{}, {"atom_columns": 1, "bond_columns": 1}])
def test_a_molecular_model_is_held_only_to_the_columns_that_it_reads(tmp_path, columns):
    pytest.importorskip("rdkit")
    (tmp_path / "m.smi").write_text("CCO\nCC(=O)O\nc1ccccc1O\nC1CCCCC1N\nC/C=C/C\nC/C=C\\C\nCC[O-]\n")
    result = explorer.check(models.Molecular, tmp_path / "m.smi", model_arg=columns)
    assert result.findings == [] and result.graphs.classes == (5 if columns else 7)


def test_a_pooled_model_gives_a_row_for_each_graph():
    graphs = [sample(seed) for seed in range(11)]
    module = models.Summed(3)
    batch = Batch.from_data_list(graphs)
    assert_same_output(graphs, module, module(batch.x, batch.edge_index, batch.batch))


@pytest.mark.parametrize("name", ["InTuple", "InDict"])
def test_the_output_is_picked_from_a_tuple_or_dict(name):
    module, data = getattr(models, name)(3), sample()
    assert_same_output(data, module, module.head(module.states(data.x, data.edge_index)))


def test_an_adjacency_matrix_is_given_to_those_that_name_one():
    data = sample()
    adjacency = to_dense_adj(data.edge_index)[0]
    for module in (models.Matrix(3, 8, 2), DenseGCNConv(3, 4)):
        assert_same_output(data, module, module(data.x, adjacency).reshape(5, -1))


def test_a_transform_supplies_an_argument_and_its_lack_names_the_option():
    class Encoded(torch.nn.Module):
        def forward(self, x, edge_index, pe):
            return pe

    transform = AddRandomWalkPE(4, "pe")
    assert_same_output(sample(), Encoded(), transform(sample()).pe, transform=transform)
    with pytest.raises(ExplorerError, match=r"needs the argument 'pe'.*transform="):
        explorer.embed(sample(), Encoded())


def test_a_node_that_a_transform_adds_is_left_out_of_the_rows():
    module, graphs = models.Sound(3), [sample(seed) for seed in range(10)]
    expected = torch.cat([module(data.x, data.edge_index)[:5] for data in map(VirtualNode(), graphs)])
    assert_same_output(graphs, module, expected, transform="torch_geometric.transforms:VirtualNode")


def typed_sample():
    data = HeteroData()
    data["paper"].x, data["author"].x = torch.rand(4, 3), torch.rand(3, 2)
    data["author", "writes", "paper"].edge_index = torch.tensor([[0, 1, 2, 2], [0, 1, 2, 3]])
    data["paper", "by", "author"].edge_index = torch.tensor([[0, 1, 2, 3], [0, 1, 2, 2]])
    return data


class Sage(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = SAGEConv((-1, -1), 6)

    def forward(self, x, edge_index):
        return self.conv(x, edge_index).relu()


def test_heterogeneous_models_get_a_dict_for_each_type():
    data = typed_sample()
    for module in (models.Typed(data.metadata()), to_hetero(Sage(), data.metadata())):
        rows = module(data.x_dict, data.edge_index_dict)
        assert_same_output(data, module, torch.cat([rows["paper"], rows["author"]]))
    result = explorer.check(models.Typed, data)
    assert result.findings == [] and [step.layer for step in result.trace if step.name == "stack.1"] == [2]


@pytest.mark.parametrize(
    "wrap", [dict, lambda state: {"epoch": 3, "state_dict": {f"module.{k}": state[k] for k in state}}]
)
def test_a_checkpoint_and_constructor_arguments_on_the_command_line(tmp_path, capsys, wrap):
    module = models.Sound(1, depth=2)
    torch.save(wrap(module.state_dict()), tmp_path / "w.pt")
    (tmp_path / "g.txt").write_text("0 1\n1 2\n")
    command = ["embed", f"{tmp_path}/g.txt", "--model", "tests.custom_models:Sound", "--checkpoint", f"{tmp_path}/w.pt"]
    assert main([*command, "--model-arg", "depth=2", "--out", f"{tmp_path}/rows.npz", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["columns"] == 5
    expected = module(torch.ones(3, 1), torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])).detach()
    np.testing.assert_allclose(np.load(tmp_path / "rows.npz")["embeddings"], expected, atol=1e-5)
    assert main([*command, "--out", f"{tmp_path}/rows.npz"]) == 2
    assert "w.pt does not fit" in capsys.readouterr().err
    assert main([*command, "--model-arg", "depth=2", "--out", f"{tmp_path}/w.pt"]) == 2


def test_a_pickled_checkpoint_is_refused_unread(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save(Writes(), tmp_path / "w.pt")
    with pytest.raises(ExplorerError, match="not a plain state dict"):
        explorer.embed(path(3), models.Sound, checkpoint=tmp_path / "w.pt")
    assert not (tmp_path / "ran").exists()


def test_a_project_never_runs_the_transform_that_it_was_saved_with(tmp_path):
    (tmp_path / "t.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    model = f"{models.FILE}:Sound"
    explorer.save(path(3), tmp_path / "p.gnnx", model=model, transform=f"{tmp_path}/t.py:T")
    assert explorer.embed(tmp_path / "p.gnnx", model).shape == (3, 5) and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("is_package", [True, False])
def test_relative_imports_work_and_two_folders_keep_their_own_helpers(tmp_path, monkeypatch, is_package):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for factor in (2, 3):
        folder = tmp_path / f"project{factor}" / "nets"
        folder.mkdir(parents=True)
        if is_package:
            (folder / "__init__.py").touch()
        (folder / "parts.py").write_text(f"FACTOR = {factor}")
        (folder / "more_parts.py").write_text(f"TERM = {factor}")
        (folder / "net.py").write_text(
            "import torch\nfrom .parts import FACTOR\nfrom more_parts import TERM\n"
            "class Net(torch.nn.Module):\n    def forward(self, x): return x * FACTOR + TERM\nnet = Net()"
        )
        assert explorer.embed(path(2), f"{folder}/net.py:net").tolist() == [[2 * factor]] * 2


def test_a_files_candidates_are_listed_without_running_it(tmp_path):
    (tmp_path / "m.py").write_text(
        "raise SystemExit\n"
        "class Layer(Module):\n    def __init__(self, width): pass\n"
        "class Net(Module):\n    def __init__(self, inputs, hidden: int = 2**5): self.layer = Layer(hidden)\n"
        "class Child(Net): pass\n"
        "def accuracy(a, b): return 1\n"
    )
    listed = candidates(tmp_path / "m.py")
    assert [each.name for each in listed] == ["Child", "Net", "accuracy", "Layer"]
    assert [(each.name, each.default) for each in listed[0].parameters] == [("inputs", None), ("hidden", "2 ** 5")]
