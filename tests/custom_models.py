"""Models in the calling styles that people use: sound ones, and ones with a common mistake."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric.nn import (
    GIN,
    GCNConv,
    GINConv,
    GraphNorm,
    HeteroConv,
    MessagePassing,
    SAGEConv,
    global_add_pool,
    global_mean_pool,
)

FILE = Path(__file__)
WIDTH = 24


def perceptron(inputs):
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH))


class Sound(nn.Module):
    def __init__(self, features, depth=3):
        super().__init__()
        self.stack = nn.ModuleList([GINConv(perceptron(WIDTH if k else features), eps=0.37) for k in range(depth)])
        self.head = nn.Linear(WIDTH, 5)

    def states(self, h, edge_index):
        for layer in self.stack:
            h = layer(h, edge_index).tanh()
        return h

    def forward(self, x, edge_index):
        return self.head(self.states(x, edge_index))


class FromData(Sound):
    def forward(self, graph):
        return super().forward(graph.x.float(), graph.edge_index)


class Summed(Sound):
    def forward(self, x, edge_index, batch):
        return self.head(global_add_pool(self.states(x, edge_index), batch))


class InTuple(Sound):
    def forward(self, x, edge_index):
        h = self.states(x, edge_index)
        return h.square().mean(), self.head(h), h


class InDict(Sound):
    def forward(self, x, edge_index):
        h = self.states(x, edge_index)
        return {"hidden": h, "logits": self.head(h)}


class Propagation(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.own = nn.Linear(inputs, outputs)
        self.weight = nn.Parameter(torch.randn(inputs, outputs) / inputs**0.5)

    def forward(self, input, adj):
        return self.own(input) + torch.sparse.mm(adj, input @ self.weight)


class Matrix(nn.Module):
    def __init__(self, inputs, hidden, classes):
        super().__init__()
        self.one = Propagation(inputs, hidden)
        self.two = Propagation(hidden, classes)

    def forward(self, x, adj):
        return self.two(self.one(x, adj).sin(), adj)


class Lookup(nn.Module):
    """The sum of an embedding for each column of whole numbers."""

    def __init__(self, columns):
        super().__init__()
        self.tables = nn.ModuleList([nn.Embedding(128, WIDTH) for _ in range(columns)])

    def forward(self, codes):
        return sum(table(codes[:, column]) for column, table in enumerate(self.tables))


class BondConv(MessagePassing):
    def __init__(self, columns):
        super().__init__(aggr="add")
        self.bonds = Lookup(columns)
        self.update_net = perceptron(WIDTH)

    def forward(self, x, edge_index, edge_attr):
        return self.update_net(1.37 * x + self.propagate(edge_index, x=x, bonds=self.bonds(edge_attr)))

    def message(self, x_j, bonds):
        return F.silu(x_j + bonds)


class Molecular(nn.Module):
    def __init__(self, atom_columns=9, bond_columns=3, depth=3):
        super().__init__()
        self.atoms = Lookup(atom_columns)
        self.stack = nn.ModuleList([BondConv(bond_columns) for _ in range(depth)])
        self.norms = nn.ModuleList([nn.BatchNorm1d(WIDTH) for _ in range(depth)])

    def forward(self, batched_data, perturb=None):
        h = self.atoms(batched_data.x)
        for layer, norm in zip(self.stack, self.norms, strict=True):
            h = norm(layer(h, batched_data.edge_index, batched_data.edge_attr))
            h = F.dropout(F.silu(h), 0.5, training=self.training)
        return global_add_pool(h, batched_data.batch)


class Attention(nn.Module):
    """Two layers by hand, each with three scatters of which only one passes messages."""

    def __init__(self, features):
        super().__init__()
        self.maps = nn.ModuleList([nn.Linear(features, WIDTH), nn.Linear(WIDTH, WIDTH)])

    def forward(self, x, edge_index):
        source, target = edge_index
        for linear in self.maps:
            x = linear(x)
            scores = (x[source] * x[target]).sum(1, keepdim=True).exp()
            totals = torch.zeros(len(x), 1).index_add(0, target, scores)
            x = (x + torch.zeros_like(x).index_add(0, target, scores / totals[target] * x[source])).tanh()
        return x


class Typed(nn.Module):
    def __init__(self, metadata):
        super().__init__()
        self.stack = nn.ModuleList(
            [HeteroConv({kind: SAGEConv((-1, -1), WIDTH, aggr="sum") for kind in metadata[1]}) for _ in range(2)]
        )

    def forward(self, x_dict, edge_index_dict):
        for layer in self.stack:
            x_dict = {kind: h.tanh() for kind, h in layer(x_dict, edge_index_dict).items()}
        return x_dict


class Hub(Sound):
    def forward(self, x, edge_index, batch):
        h = self.stack[0](x, edge_index).tanh()
        h = h + global_add_pool(h, batch)[batch] / 9
        return self.stack[2](self.stack[1](h, edge_index).tanh(), edge_index)


def graph_normed(features):
    return GIN(features, WIDTH, 3, act="gelu", norm="graph_norm")


class EndsCentred(Sound):
    def __init__(self, features):
        super().__init__(features)
        self.norm = GraphNorm(WIDTH)

    def forward(self, x, edge_index, batch):
        return self.norm(self.states(x, edge_index), batch)


class Convolved(nn.Module):
    def __init__(self, features, depth=2, cached=False):
        super().__init__()
        self.stack = nn.ModuleList([GCNConv(WIDTH if k else features, WIDTH, cached=cached) for k in range(depth)])

    def forward(self, x, edge_index):
        for layer in self.stack:
            x = layer(x, edge_index).tanh()
        return x


class Spectral(Sound):
    def forward(self, x, edge_index):
        adjacency = torch.zeros(len(x), len(x))
        adjacency[edge_index[0], edge_index[1]] = 1
        vectors = torch.linalg.eigh(torch.diag(adjacency.sum(1)) - adjacency).eigenvectors
        return super().forward(x + vectors[:, 1:2], edge_index)


# Mistakes


class SingleColumn(Sound):
    def forward(self, x, edge_index):
        score = super().forward(x, edge_index).sum(dim=1, keepdim=True)
        return F.log_softmax(score, dim=-1)


class PooledSingleColumn(Sound):
    def forward(self, x, edge_index, batch):
        return global_mean_pool(super().forward(x, edge_index), batch)[:, :1].softmax(dim=1)


class NormsItsInput(Sound):
    def __init__(self, features):
        super().__init__(features)
        self.scale = nn.LayerNorm(features)

    def forward(self, x, edge_index):
        return super().forward(self.scale(x), edge_index)


class AlwaysDrops(Sound):
    def forward(self, x, edge_index):
        return F.dropout(super().forward(x, edge_index), p=0.2)


class AcrossTheBatch(Sound):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).softmax(0)


class InSequence(Sound):
    def __init__(self, features):
        super().__init__(features)
        self.memory = nn.LSTM(WIDTH, 4, batch_first=True)

    def forward(self, x, edge_index):
        return self.memory(self.states(x, edge_index)[None])[0][0]
