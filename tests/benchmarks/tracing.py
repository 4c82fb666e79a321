"""Tracing a GIN of 5 layers and width 300 on 4,000 molecule-like graphs, against its plain forward pass."""

import numpy as np

import explorer
from explorer.analysis.run import Run
from explorer.models import Settings
from explorer.models.registry import adopt
from tests.benchmarks import Benchmark, Result, Unavailable, race

GRAPHS, LAYERS, WIDTH = 4000, 5, 300
MAX_MEGABYTES = 2000


def molecule_like(random):
    """A tree of 26 atoms on average, closed into a few rings, with nine atom and three bond features."""
    import torch
    from torch_geometric.data import Data
    from torch_geometric.utils import to_undirected

    atoms = int(random.integers(12, 41))
    bonds = {(atom - int(random.integers(1, min(atom, 3) + 1)), atom) for atom in range(1, atoms)}
    bonds |= {(int(atom) - 5, int(atom)) for atom in random.integers(5, atoms, 3)}
    features = torch.tensor(random.integers(3, size=(len(bonds), 3)))
    edge_index, edge_attr = to_undirected(torch.tensor(sorted(bonds)).T, features)
    return Data(x=torch.tensor(random.integers(3, size=(atoms, 9))), edge_index=edge_index, edge_attr=edge_attr)


def molecular_gin():
    from torch import nn
    from torch_geometric.nn import GINEConv, global_mean_pool

    class Encoder(nn.ModuleList):
        def forward(self, codes):
            return sum(table(codes[:, column]) for column, table in enumerate(self))

    def encoder(columns):
        return Encoder(nn.Embedding(8, WIDTH) for _ in range(columns))

    def perceptron():
        wide = 2 * WIDTH
        return nn.Sequential(nn.Linear(WIDTH, wide), nn.BatchNorm1d(wide), nn.ReLU(), nn.Linear(wide, WIDTH))

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.atoms = encoder(9)
            self.bonds = nn.ModuleList(encoder(3) for _ in range(LAYERS))
            self.convs = nn.ModuleList(GINEConv(perceptron()) for _ in range(LAYERS))
            self.norms = nn.ModuleList(nn.BatchNorm1d(WIDTH) for _ in range(LAYERS))
            self.head = nn.Linear(WIDTH, 12)

        def forward(self, data):
            h = self.atoms(data.x)
            for bonds, conv, norm in zip(self.bonds, self.convs, self.norms, strict=True):
                h = norm(conv(h, data.edge_index, bonds(data.edge_attr))).relu()
            return self.head(global_mean_pool(h, data.batch))

    return Net().eval()


def tracing():
    try:
        import resource
    except ImportError as error:
        raise Unavailable("peak memory is read through the module resource") from error
    import sys

    import torch
    from torch_geometric.loader import DataLoader

    random = np.random.default_rng(0)
    molecules = [molecule_like(random) for _ in range(GRAPHS)]
    graph = explorer.from_pyg(molecules)
    module = molecular_gin()

    @torch.no_grad()
    def plain():
        return torch.cat([module(batch) for batch in DataLoader(molecules, batch_size=32)]).numpy()

    def traced():
        model = adopt(module)
        own = Run(graph, Settings(model=model.name, device="cpu")).own
        return own.output, [own.trace.distinct(step) for step in own.trace.node_steps]

    times, ((ours, counts), theirs) = race(traced, plain, rounds=2)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    assert megabytes < MAX_MEGABYTES
    return Result(*times, {"peak_megabytes": megabytes, "steps": len(counts)})


BENCHMARKS = (Benchmark("tracing", "its forward pass", 1 / 5, tracing),)
