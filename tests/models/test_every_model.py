"""What must hold of every model, in each of its presets. A new model joins these tests by itself."""

import numpy as np
import pytest
import torch
from matplotlib.mathtext import MathTextParser

from explorer.analysis.coincidence import relative_distance
from explorer.arrays import first_members
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph, generators
from explorer.graph.parts import shuffled, side_by_side, union
from explorer.models import all_models
from explorer.refinement.symmetry import Budget
from tests.sample_graphs import drawn, refines, run_of, same_partition, untidy


def presets(wanted=lambda run: True):
    cases = {
        title: {"model": model.name, "width": 8, "dtype": "float64", **options}
        for model in all_models().values()
        for title, options in (model.presets or {model.title: {}}).items()
    }
    chosen = [
        pytest.param(case, id=f"{case['model']}: {title}")
        for title, case in cases.items()
        if wanted(run_of(Graph(), **case))
    ]
    return pytest.mark.parametrize("preset", chosen)


every = presets()
exact = presets(lambda run: run.verdict == "exact")
with_weights = presets(lambda run: run.model.has_weights)

TWO_TRIANGLES = drawn("0-1 0-2 1-2 2-3 3-4 3-5 4-5")
UNTIDY = [untidy(seed, 9) for seed in range(4)]
GRAPHS = [TWO_TRIANGLES, union([generators.cycle(3), generators.cycle(4)]), *UNTIDY]


def plain_pass(run):
    inputs = run.prepared.input_rows(np.arange(run.graph.node_count))
    return run.model.full_forward(run.network, run.network.tensor(inputs))


def assert_rows_agree(first, second):
    assert first.shape == second.shape and relative_distance(first, second).max() < 1e-9


def star_of_numbers(leaves):
    edges = [("v", leaf) for leaf in range(len(leaves))]
    return Graph.from_edges(edges, node_data={"x": Column.of_numbers([0.0, *leaves])})


@presets(lambda run: run.verdict == "exact" and run.model.has_weights)
@pytest.mark.parametrize("leaves", [((1, 3), (2, 2)), ((1, 4, 5), (2, 3, 5))], ids=["equal sums", "and maxima"])
def test_numbers_that_add_up_alike_are_not_blamed_on_the_weights(preset, leaves):
    pair = side_by_side(*map(star_of_numbers, leaves))
    run = run_of(pair, **{**preset, "width": 64, "layers": 1, "features": ("x:raw",)})
    centres = [pair.index("A:v"), pair.index("B:v")]
    if run.verdict_on("node") == "exact" and np.ptp(run.ideal(1)[centres]):
        assert np.ptp(run.actual(1)[centres]), "no weights separate them: declare input_pooling or why_only_bound"
    else:
        assert run.verdict_on("node") == "bound" or not np.ptp(run.actual(1)[centres])


@exact
def test_renumbering_the_nodes_renumbers_the_result(preset):
    for graph in (TWO_TRIANGLES, *UNTIDY):
        run, other = run_of(graph, **preset), run_of(shuffled(graph), **preset)
        order = [graph.index(name) for name in other.graph.names]
        assert all(same_partition(run.ideal(layer)[order], other.ideal(layer)) for layer in range(4))
        if run.model.has_weights:
            assert_rows_agree(run.embedding(3)[order], other.embedding(3))


@exact
def test_a_shuffled_copy_is_not_separated(preset):
    for graph in (TWO_TRIANGLES, *UNTIDY):
        run = run_of(side_by_side(graph, shuffled(graph)), **preset)
        twins = [run.graph.index(f"B:{name}") for name in graph.names]
        assert np.array_equal(run.actual(3)[: graph.node_count], run.actual(3)[twins])
        assert len(set(run.graph_classes(3))) == 1


@exact
def test_no_orbit_is_split(preset):
    for graph in GRAPHS:
        run = run_of(graph, **preset)
        assert refines(run.orbits.partition(Budget()), run.ideal(3))


@presets(lambda run: run.verdict == "statistical")
def test_noise_is_not_taken_for_a_difference(preset):
    run = run_of(TWO_TRIANGLES, **preset)
    assert refines(run.orbits.partition(Budget()), run.actual(3))


@presets(lambda run: run.verdict != "exact")
def test_a_verdict_that_is_not_exact_says_so(preset):
    assert run_of(TWO_TRIANGLES, **preset).notes


@presets(lambda run: not run.model.beyond_wl)
def test_a_model_that_claims_no_more_than_wl_keeps_to_it(preset):
    assert run_of(drawn("0-1 1-2 2-0 3-4 4-5 5-6 6-3"), **preset, layers=4).actual_count(4) == 1


@every
def test_no_ideal_class_is_split(preset):
    for graph in GRAPHS:
        run = run_of(graph, **preset)
        for layer in range(4):
            assert sorted(set(run.ideal(layer))) == list(range(run.class_counts()[layer]))
            assert refines(run.ideal(layer), run.actual(layer))


@presets(lambda run: run.model.has_weights and run.verdict == "exact")
@pytest.mark.parametrize("given", [{}, {"use_relations": True, "direction": "both"}, {"edge_weight": "w"}], ids=str)
def test_one_row_per_class_equals_the_plain_pass_over_every_node(preset, given):
    for graph in UNTIDY if given else GRAPHS:
        run = run_of(graph, **preset, **given)
        rows = plain_pass(run).numpy()
        assert_rows_agree(run.final_embedding(), rows)
        assert_rows_agree(rows[first_members(run.ideal(3))][run.ideal(3)], rows)


@every
@pytest.mark.parametrize(
    "graph", [Graph(), drawn("", "a"), drawn("", "abc"), drawn("a-a"), drawn("a-b", "z", directed=True)], ids=str
)
def test_empty_graphs_and_isolated_nodes(preset, graph):
    run = run_of(graph, **preset)
    for layer in range(4):
        assert len(run.ideal(layer)) == len(run.actual(layer)) == len(run.embedding(layer)) == graph.node_count
        assert np.isfinite(run.embedding(layer)).all()
    assert run_of(graph, **preset, layers="stable").depth >= 0


@every
def test_no_layers_give_the_input(preset):
    run = run_of(TWO_TRIANGLES, **preset, layers=0)
    assert len(run.class_counts()) == 1 and np.array_equal(run.final_embedding(), run.embedding(0))


@with_weights
def test_the_seed_alone_decides_the_weights(preset):
    first = run_of(TWO_TRIANGLES, **preset, seed=1).final_embedding()
    torch.rand(1), np.random.rand()
    assert np.array_equal(first, run_of(TWO_TRIANGLES, **preset, seed=1).final_embedding())
    assert not np.array_equal(first, run_of(TWO_TRIANGLES, **preset, seed=2).final_embedding())


@with_weights
def test_gradients_are_the_slopes_of_the_output(preset):
    def loss_and_slope(distance):
        # A fresh run each time, as a model may draw anew at every step of training.
        run = run_of(untidy(2, 9), **preset, layers=2)
        along = torch.tensor(distance, dtype=torch.float64, requires_grad=True)
        random, weights = np.random.default_rng(0), run.network.weights
        for name, weight in weights.items():
            weights[name] = weight + along * torch.tensor(random.normal(size=tuple(weight.shape)))
        loss = plain_pass(run).sin().sum()
        return loss.item(), torch.autograd.grad(loss, along)[0].item()

    (below, _), (_, slope), (above, _) = map(loss_and_slope, (-1e-7, 0.0, 1e-7))
    assert slope != 0 and (above - below) / 2e-7 == pytest.approx(slope, rel=1e-4)


@with_weights
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_lower_precisions_stay_near_float64(preset, dtype):
    run = run_of(TWO_TRIANGLES, **preset, layers=1)
    rough = run.varied(dtype=dtype)
    assert relative_distance(rough.embedding(1), run.embedding(1)).max() < 20 * rough.settings.tolerance


@every
def test_it_is_described_and_its_equation_typesets(preset):
    run = run_of(TWO_TRIANGLES, **preset)
    assert run.model.summary.endswith(".") and run.label in (run.model.presets or [run.model.title])
    assert MathTextParser("path").parse(f"${run.model.equation(run.settings)}$").width > 0


@every
def test_an_unknown_option_is_refused(preset):
    with pytest.raises(ExplorerError, match="no option 'depht'"):
        run_of(TWO_TRIANGLES, **preset, depht=2)
