"""Two networks past 1-WL, as a researcher would write them in PyTorch Geometric."""

import torch
from torch import nn
from torch_geometric.nn import GINConv, global_add_pool
from torch_geometric.utils import to_dense_adj, to_dense_batch


def mlp(inputs, width):
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, width), nn.Tanh())


class PPGN(nn.Module):
    """Maron et al., Provably Powerful Graph Networks: a state for each pair, multiplied as matrices."""

    def __init__(self, in_channels, width=16, blocks=3):
        super().__init__()
        inputs = [in_channels + 1] + [width] * (blocks - 1)
        self.left, self.right = (nn.ModuleList(mlp(each, width) for each in inputs) for _ in range(2))
        self.mix = nn.ModuleList(mlp(each + width, width) for each in inputs)

    def forward(self, x, edge_index, batch):
        x, mask = to_dense_batch(x, batch)
        real = (mask[:, :, None] & mask[:, None, :])[..., None]
        diagonal = torch.diag_embed(x.transpose(1, 2)).permute(0, 2, 3, 1)
        pairs = torch.cat([diagonal, to_dense_adj(edge_index, batch).to(x.dtype)[..., None]], dim=-1)
        for left, right, mix in zip(self.left, self.right, self.mix, strict=True):
            product = torch.einsum("guwc,gwvc->guvc", left(4 * pairs) * real, right(4 * pairs) * real)
            pairs = mix(torch.cat([4 * pairs, product], dim=-1)) * real
        return pairs.sum(dim=(1, 2))


class NodeMarking(nn.Module):
    """DS-GNN: GIN on a copy of the graph for each marked node, pooled by copy and then by graph."""

    def __init__(self, in_channels, width=16, layers=4):
        super().__init__()
        inputs = [in_channels + 1] + [width] * (layers - 1)
        self.convs = nn.ModuleList(GINConv(mlp(each, width), eps=0.5) for each in inputs)
        self.of_copy = mlp(width, width)

    def forward(self, x, edge_index, batch):
        marks = torch.eye(len(x), dtype=x.dtype)[..., None]
        h = torch.cat([x.expand(len(x), -1, -1), 4 * marks], dim=-1)
        for conv in self.convs:
            h = conv(h, edge_index)
        same_graph = (batch[:, None] == batch)[..., None]
        return global_add_pool(self.of_copy((h * same_graph).sum(dim=1) / 8), batch)
