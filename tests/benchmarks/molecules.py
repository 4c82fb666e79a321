"""Reading and auditing the 41,127 molecules of MoleculeNet's HIV set."""

import csv

import explorer
from tests.benchmarks import Benchmark, Result, Unavailable, race
from tests.benchmarks.files import measured_command


def _hiv():
    from tests.conftest import DATA

    path = DATA / "molecules" / "HIV_w_emptylines.csv"
    if not path.exists():
        raise Unavailable("the public data sets are absent; set GNN_EXPLORER_DATA to their folder")
    return path


def _pyg_loader(path):
    """PyG is imported before the clock starts."""
    from torch_geometric.utils import from_smiles

    def load():
        with path.open(newline="") as file:
            return [from_smiles(row["smiles"]) for row in csv.DictReader(file)]

    return load


def reading():
    path = _hiv()
    times, (ours, theirs) = race(lambda: explorer.load(path), _pyg_loader(path), rounds=1)
    assert ours.node_count == sum(len(molecule.x) for molecule in theirs)
    assert 2 * ours.edge_count == sum(molecule.num_edges for molecule in theirs)
    return Result(*times)


def auditing():
    """The whole command, from the start of its process."""
    path = _hiv()
    found, seconds, megabytes = measured_command("audit", path, "--label", "HIV_active")
    (peer,), (theirs,) = race(_pyg_loader(path), rounds=1)
    assert found["items"] == sum(len(molecule.x) > 0 for molecule in theirs)
    return Result(seconds, peer, {"peak_megabytes": megabytes})


BENCHMARKS = (
    Benchmark("read-molecules", "PyG's from_smiles", 2, reading),
    Benchmark("audit-molecules", "PyG's from_smiles, only loading", 1, auditing),
)
