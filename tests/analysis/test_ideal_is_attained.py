"""Wide float64 weights, run on every node, give exactly the ideal partition unless the verdict is only a bound."""

import numpy as np
import pytest

from explorer.analysis.coincidence import coinciding
from explorer.arrays import number_rows
from explorer.models.custom.empirical_partition import pooled_rows
from tests.analysis.random_inputs import EDGES, FEATURES, random_collection
from tests.sample_graphs import refines, run_of, same_partition

MODELS = {
    "gin": {"model": "gin"},
    "gin-0": {"model": "gin", "epsilon": 0},
    "gin-minus-1": {"model": "gin", "epsilon": -1},
    "gin-general": {"model": "gin", "form": "general"},
    "sum": {"model": "sum"},
    "mean": {"model": "mean"},
    "mean-inside": {"model": "mean", "node": "inside"},
    "max": {"model": "max"},
    "max-inside": {"model": "max", "node": "inside"},
    "max-unprojected": {"model": "max", "project": False},
    "gcn": {"model": "gcn"},
    "gat": {"model": "gat"},
    "rgcn": {"model": "rgcn"},
    "rgcn-sum": {"model": "rgcn", "within": "sum", "across": "max"},
    "rgcn-max": {"model": "rgcn", "within": "max"},
    "rgcn-per-type": {"model": "rgcn", "per_type_before": True},
    "hgt": {"model": "hgt"},
    "idgnn": {"model": "idgnn"},
    "idgnn-fast": {"model": "idgnn-fast", "walks": 3},
    "de": {"model": "de"},
    "gps": {"model": "gps"},
    "pgnn": {"model": "pgnn"},
}
#: One head of attention ignores its receiver for most weights, however wide, so GAT gets several draws of one layer.
SEEDS = {"gat": 12}


def plain_pass(run):
    inputs = run.network.tensor(run.prepared.input_rows(np.arange(run.graph.node_count)))
    return run.model.full_forward(run.network, inputs).numpy()


def equal_rows(rows):
    """A column of ones keeps rows that cancel to nearly zero from counting as different."""
    return coinciding(np.column_stack([rows, np.ones(len(rows))]), 1e-11)


def assert_attained(verdict, ideal, measured, case):
    assert refines(ideal, measured), f"weights separate what is said to collide: {case}"
    assert verdict == "bound" or same_partition(ideal, measured), f"no weights reach the ideal partition: {case}"


@pytest.mark.parametrize("edges", EDGES)
@pytest.mark.parametrize("name", MODELS)
def test_wide_weights_reach_the_ideal_partition_of_nodes_and_graphs(name, edges):
    for number, (given, features) in enumerate(FEATURES.items()):
        graph = random_collection(number, 24, edges)
        for layers in (1,) if name == "gat" else (1, 2):
            settings = {**MODELS[name], **EDGES[edges], "features": features, "layers": layers}
            run = run_of(graph, **settings, width=96, dtype="float64")
            outputs = [plain_pass(run.varied(seed=seed)) for seed in range(SEEDS.get(name, 1))]
            measured = number_rows(*map(equal_rows, outputs))
            assert_attained(run.verdict_on("node"), run.ideal(layers), measured, (given, layers))
            for readout in ("sum", "mean", "max") if run.verdict == "exact" else ():
                pooled = run.varied(readout=readout)
                measured = number_rows(*(equal_rows(pooled_rows(graph, rows, readout)) for rows in outputs))
                case = (given, layers, readout)
                assert_attained(pooled.verdict_on("graph"), pooled.graph_classes(layers), measured, case)


@pytest.mark.parametrize("readout", ["sum", "mean", "max"])
@pytest.mark.parametrize("given", FEATURES)
def test_a_readout_of_the_input_is_the_pooled_input(given, readout):
    graph = random_collection(0, 80)
    run = run_of(graph, features=FEATURES[given], layers=0, readout=readout, dtype="float64")
    measured = equal_rows(pooled_rows(graph, plain_pass(run), readout))
    assert_attained(run.verdict_on("graph"), run.graph_classes(0), measured, given)


@pytest.mark.parametrize("name", ["gin", "gin-0", "sum", "mean", "gcn", "rgcn", "idgnn"])
@pytest.mark.parametrize("given", ["two categories", "raw number", "standard number", "vector"])
def test_the_stable_partition_is_that_of_running_on(name, given):
    """Round 1 has a rule of its own, so a first round that splits nothing must not end the refinement."""
    for seed in range(12):
        graph = random_collection(seed, 1)
        run = run_of(graph, **MODELS[name], features=FEATURES[given], layers="stable", width=24, dtype="float64")
        deeper = run.depth + 1
        assert same_partition(run.ideal(deeper), equal_rows(plain_pass(run.varied(layers=deeper)))), seed
