"""Every class of torch_geometric.nn.models runs as PyTorch Geometric runs it, or is refused for a stated reason."""

import copy

import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv, MessagePassing, models
from torch_geometric.utils import to_undirected

import explorer
from explorer.errors import ExplorerError

NODES = 7
EDGE_INDEX, EDGE_ATTR = to_undirected(
    torch.tensor([[0, 1, 2, 2, 4, 5, 0], [1, 2, 3, 4, 5, 6, 2]]), torch.linspace(0, 1, 14).reshape(7, 2)
)
X = torch.linspace(-1, 1, NODES * 4).reshape(NODES, 4).sin()
BATCH = torch.zeros(NODES, dtype=torch.int64)
Y = torch.tensor([0, 1, 1, 0, 2, 2, 1])
DATA = Data(x=X, edge_index=EDGE_INDEX, edge_attr=EDGE_ATTR, y=Y, z=Y + 6, pos=(X[:, :3] * 7).cos())
PLAIN = (X, EDGE_INDEX)
ATOMS = (DATA.z, DATA.pos, BATCH)


class Variational(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.mean, self.spread = GCNConv(4, 3), GCNConv(4, 3)

    def forward(self, x, edge_index):
        return self.mean(x, edge_index), self.spread(x, edge_index)


def dime_net(kind, *sizes):
    return kind(8, 1, 1, *sizes, num_spherical=2, num_radial=2)


#: How to make each class, and what PyTorch Geometric's own examples call it with.
RUNS = {
    "MLP": (lambda: models.MLP([4, 8, 3]), (X,)),
    "GCN": (lambda: models.GCN(4, 8, 2), PLAIN),
    "GraphSAGE": (lambda: models.GraphSAGE(4, 8, 2, jk="cat"), PLAIN),
    "GIN": (lambda: models.GIN(4, 8, 2, norm="batch_norm"), PLAIN),
    "GAT": (lambda: models.GAT(4, 8, 2, heads=2, edge_dim=2), (*PLAIN, None, EDGE_ATTR)),
    "PNA": (
        lambda: models.PNA(
            4, 8, 2, aggregators=["mean", "max"], scalers=["amplification"], deg=torch.tensor([0, 2, 4])
        ),
        PLAIN,
    ),
    "EdgeCNN": (lambda: models.EdgeCNN(4, 8, 2), PLAIN),
    "MetaLayer": (models.MetaLayer, PLAIN),
    "DeepGraphInfomax": (
        lambda: models.DeepGraphInfomax(8, GCNConv(4, 8), lambda z, *_: z.mean(0), lambda x, edges: (x.flip(0), edges)),
        PLAIN,
    ),
    "GAE": (lambda: models.GAE(GCNConv(4, 3)), PLAIN),
    "VGAE": (lambda: models.VGAE(Variational()), PLAIN),
    "ARGA": (lambda: models.ARGA(GCNConv(4, 3), models.MLP([3, 1])), PLAIN),
    "ARGVA": (lambda: models.ARGVA(Variational(), models.MLP([3, 1])), PLAIN),
    "GraphUNet": (lambda: models.GraphUNet(4, 8, 3, depth=2), PLAIN),
    "DeepGCNLayer": (lambda: models.DeepGCNLayer(GCNConv(4, 4), torch.nn.LayerNorm(4), torch.nn.ReLU()), PLAIN),
    "GroupAddRev": (lambda: models.GroupAddRev(GCNConv(2, 2), num_groups=2), PLAIN),
    "LabelPropagation": (lambda: models.LabelPropagation(3, 0.9), (Y, EDGE_INDEX)),
    "AttentiveFP": (lambda: models.AttentiveFP(4, 8, 2, 2, 2, 2), (*PLAIN, EDGE_ATTR, BATCH)),
    "RECT_L": (lambda: models.RECT_L(4, 8), PLAIN),
    "LINKX": (lambda: models.LINKX(NODES, 4, 8, 3, 1), PLAIN),
    "PMLP": (lambda: models.PMLP(4, 8, 3, 2), PLAIN),
    "NeuralFingerprint": (lambda: models.NeuralFingerprint(4, 8, 3, 2), (*PLAIN, BATCH)),
    "SGFormer": (lambda: models.SGFormer(4, 8, 3), (*PLAIN, BATCH)),
    "Polynormer": (lambda: models.Polynormer(4, 8, 3, local_layers=2), (*PLAIN, BATCH)),
}

#: These call compiled extensions of PyTorch Geometric. Without them, the message is PyTorch Geometric's own.
NEED_EXTENSIONS = {
    "SchNet": (lambda: models.SchNet(8, 8, 1, 4), ATOMS),
    "DimeNet": (lambda: dime_net(models.DimeNet, 2), ATOMS),
    "DimeNetPlusPlus": (lambda: dime_net(models.DimeNetPlusPlus, 4, 2, 4), ATOMS),
    "GNNFF": (lambda: models.GNNFF(4, 4, 1), ATOMS),
    "ViSNet": (lambda: models.ViSNet(num_heads=2, num_layers=1, hidden_channels=8, num_rbf=4), ATOMS),
}

REFUSED = {
    "SignedGCN": (lambda: models.SignedGCN(4, 8, 2), r"needs the argument 'neg_edge_index'.*transform="),
    "LightGCN": (lambda: models.LightGCN(NODES, 4, 2), r"scores edges; name the encoder"),
    "CorrectAndSmooth": (lambda: models.CorrectAndSmooth(2, 0.5, 2, 0.5), r"CorrectAndSmooth: "),
    "GPSE": (lambda: models.GPSE(4, 3, 8, layers_mp=2, virtual_node=False), r"'y_graph'.*transform="),
    "MaskLabel": (lambda: models.MaskLabel(3, 4), r"needs the argument 'mask'"),
}

#: These do not map a graph to a row for each node or graph.
NOT_GRAPH_MODELS = {
    "JumpingKnowledge": "combines the states of layers",
    "HeteroJumpingKnowledge": "combines the states of layers",
    "Node2Vec": "a table of embeddings, looked up by node number",
    "MetaPath2Vec": "a table of embeddings, looked up by node number",
    "InnerProductDecoder": "scores links",
    "LPFormer": "scores links",
    "ARLinkPredictor": "scores links",
    "RENet": "scores temporal events",
    "TGNMemory": "the memory of a temporal network",
    "GPSENodeEncoder": "joins encodings that were computed beforehand to x",
}


def test_no_class_is_left_out():
    classes = {name for name in models.__all__ if isinstance(getattr(models, name), type)}
    assert classes == {*RUNS, *NEED_EXTENSIONS, *REFUSED, *NOT_GRAPH_MODELS}


def assert_runs_as_in_pyg(module, arguments):
    with torch.no_grad():
        expected = module.eval()(*copy.deepcopy(arguments))
    expected = expected[0] if isinstance(expected, tuple) else expected
    analysis = explorer.analyze(DATA, module)
    np.testing.assert_allclose(analysis.embedding(), expected, rtol=1e-3, atol=1e-4)
    if any(isinstance(layer, MessagePassing) for layer in module.modules()):
        assert analysis._run.own.trace.hops > 0
    assert len(analysis.embedding(0)) == NODES


@pytest.mark.parametrize("name", RUNS)
def test_it_gives_the_output_that_pyg_gives(name):
    make, arguments = RUNS[name]
    torch.manual_seed(0)
    assert_runs_as_in_pyg(make(), arguments)


@pytest.mark.parametrize("name", NEED_EXTENSIONS)
def test_it_runs_or_names_the_extension_that_is_missing(name):
    make, arguments = NEED_EXTENSIONS[name]
    try:
        make()(*arguments)
    except ImportError:
        with pytest.raises(ExplorerError, match=r"ImportError|ModuleNotFoundError"):
            explorer.embed(DATA, make)
    else:
        assert_runs_as_in_pyg(make(), arguments)


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_the_reason(name):
    make, reason = REFUSED[name]
    with pytest.raises(ExplorerError, match=reason):
        explorer.embed(DATA, make())
