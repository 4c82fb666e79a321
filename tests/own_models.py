"""Models as a user would write them."""

from pathlib import Path

import torch
from torch import nn

FILE = Path(__file__)


def summed(h, edge_index):
    return torch.zeros_like(h).index_add(0, edge_index[1], h[edge_index[0]])


class Sum(nn.Module):
    """As strong as 1-WL for three rounds."""

    def __init__(self, width):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(2 * inputs, 16) for inputs in (width, 16, 16))

    def pool(self, h, edge_index):
        return summed(h, edge_index)

    def forward(self, x, edge_index):
        for layer in self.layers:
            x = torch.sin(2 * layer(torch.cat([x, self.pool(x, edge_index)], dim=1)))
        return x


class Mean(Sum):
    def pool(self, h, edge_index):
        return summed(h, edge_index) / summed(torch.ones_like(h), edge_index).clamp(min=1)


class Triangles(Sum):
    """Beyond 1-WL, with a dense matrix."""

    def __init__(self, width):
        super().__init__(width + 1)

    def forward(self, x, edge_index):
        adjacency = torch.zeros(len(x), len(x))
        adjacency[edge_index[0], edge_index[1]] = 1
        return super().forward(torch.cat([x, adjacency.matrix_power(3).diag()[:, None]], dim=1), edge_index)


class Numbered(Sum):
    def forward(self, x, edge_index):
        return super().forward(x + torch.arange(len(x))[:, None], edge_index)


class Random(Sum):
    def forward(self, x, edge_index):
        return super().forward(x + torch.randn_like(x), edge_index)


class Float32(Sum):
    def forward(self, x, edge_index):
        return super().forward(x.float(), edge_index)


class Centred(Sum):
    """Mixes all the nodes that it is given, and its sum over them is zero but for rounding."""

    def forward(self, x, edge_index):
        h = super().forward(x, edge_index)
        return h - h.mean(dim=0)
