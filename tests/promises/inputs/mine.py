import torch


class Net(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first = torch.nn.Linear(width, 16)
        self.second = torch.nn.Linear(16, 16)

    def forward(self, x, edge_index):
        for layer in (self.first, self.second):
            x = torch.tanh(layer(1.5 * x + torch.zeros_like(x).index_add(0, edge_index[1], x[edge_index[0]])))
        return x
