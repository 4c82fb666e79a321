import json
import subprocess
import sys
import textwrap

import networkx as nx
import numpy as np
import pytest
import torch
from scipy.sparse.csgraph import connected_components

import explorer
from explorer.analysis.comparison import compare_all_pairs, compare_pairs
from explorer.errors import ExplorerError
from explorer.formats import write_embeddings
from explorer.graph.generators import cycle, path, random_graph, star
from explorer.graph.parts import both_ways, part, shuffled, side_by_side, union
from explorer.library.small_graphs import all_graphs
from explorer.models.custom.empirical_partition import overlapping
from tests import own_models
from tests.sample_graphs import drawn, refines, run_of, same_partition, untidy

TRIANGLES = drawn("0-1 1-2 2-0 3-4 4-5 5-3")


def own(name):
    return f"{own_models.FILE}:{name}"


@pytest.fixture
def written(tmp_path):
    def write(body, name="model.py"):
        (tmp_path / name).write_text("import torch\n" + textwrap.dedent(body))
        return f"{tmp_path / name}:make"

    return write


def with_forward(written, body, parameters="x, edge_index"):
    return written(f"class make(torch.nn.Identity):\n    def forward(self, {parameters}):\n        {body}\n")


def test_the_embeddings_are_the_modules_own():
    graph = random_graph(30, 50, 1)
    arcs = both_ways(graph)
    torch.manual_seed(4)
    expected = own_models.Sum(1)(torch.ones(30, 1), torch.tensor(np.array([arcs.sources, arcs.targets])))
    for model in (own("Sum"), own_models.Sum):
        np.testing.assert_allclose(explorer.embed(graph, model, seed=4), expected.detach(), atol=1e-4)


def test_a_module_from_python_is_left_as_it_was():
    module, state = own_models.Sum(1).train(), torch.get_rng_state()
    run = explorer.analyze(path(5), module)
    expected = explorer.embed(path(5), module)
    torch.nn.init.zeros_(module.layers[0].weight)
    np.testing.assert_array_equal(run.embedding(), expected)
    assert module.training and module.layers[0].weight.dtype == torch.get_default_dtype() == torch.float32
    assert torch.equal(state, torch.get_rng_state())


def test_pyg_layers_work_even_where_they_cache_their_graph(written):
    model = written("""
        from torch_geometric.nn import GCNConv
        def make(width):
            return GCNConv(width, 8, cached=True)
    """)
    assert explorer.compare(path(4), star(3), model).separated
    assert not explorer.compare(path(7), shuffled(path(7), 1), model).separated


@pytest.mark.parametrize("name", ["Sum", "Float32"])
def test_float_noise_never_splits_a_shuffled_copy(name):
    graph = random_graph(300, 1500, 0)
    run = run_of(side_by_side(graph, shuffled(graph, 1)), own(name))
    assert refines(run.ideal(3), run.actual(3)) and run.actual_count(3) > 250
    assert compare_pairs(run).separated == 0


@pytest.mark.parametrize("name", ["Numbered", "Random", "Centred", "Float32"])
def test_isomorphic_graphs_are_never_separated(name):
    graphs = [random_graph(5 + seed % 4, 7, seed) for seed in range(10)]
    pairs = union([each for seed, graph in enumerate(graphs) for each in (graph, shuffled(graph, seed))])
    run = run_of(pairs, own(name))
    assert compare_pairs(run).separated == 0
    assert any("Renumbering changes" in note for note in run.notes) == (name in ("Numbered", "Random"))


def test_a_sum_matches_wl_and_a_mean_sees_only_isolated_nodes():
    graphs = all_graphs(6)
    assert compare_all_pairs(run_of(graphs, own("Sum"))) == compare_all_pairs(run_of(graphs, "wl"))
    assert same_partition(run_of(graphs, own("Mean")).graph_classes(3), run_of(graphs, "mean").graph_classes(3))


def test_it_may_be_finer_than_its_ideal_which_is_wls():
    run = explorer.analyze(side_by_side(cycle(6), TRIANGLES), own("Triangles"))
    assert len(set(run.ideal())) == 1 and run.actual().tolist() == [0] * 6 + [1] * 6
    assert explorer.compare(cycle(6), TRIANGLES, own("Triangles")).separated
    assert not explorer.compare(cycle(6), TRIANGLES, own("Sum")).separated


def test_the_graphs_of_a_collection_do_not_affect_each_other():
    graphs = [random_graph(6, 3 + seed, seed) for seed in range(12)]
    alone = np.vstack([explorer.embed(graph, own("Centred")) for graph in graphs])
    np.testing.assert_allclose(explorer.embed(union(graphs), own("Centred")), alone, atol=1e-6)


def test_an_explanation_makes_no_promise_for_other_weights_or_depths():
    found = explorer.analyze(path(5), own("Mean")).explain("0", "2")
    assert (found.collide, found.cause) == (True, "aggregator")
    assert explorer.compare(cycle(6), TRIANGLES, own("Sum")).explain().cause == "beyond-wl"
    assert not explorer.compare(cycle(6), TRIANGLES, own("Triangles")).explain().collide


def test_forward_gets_the_edge_data_that_it_accepts(written):
    model = with_forward(
        written,
        "parts = torch.column_stack([edge_weight, edge_type, edge_attr.argmax(1), batch[edge_index[1]] + 1])\n"
        "        return torch.zeros(len(x), 4).index_add(0, edge_index[1], parts)",
        "x, edge_index, edge_attr, edge_type, edge_weight=None, batch=None",
    )
    graph = untidy(3)
    is_s = np.array(graph.relations.texts()) == "s"
    terms = (graph.edge_data["w"].values, is_s, is_s, np.ones(graph.edge_count))
    expected = np.column_stack([np.bincount(graph.targets, term, graph.node_count) for term in terms])
    np.testing.assert_allclose(explorer.embed(graph, model, edge_weight="w"), expected, rtol=1e-6)


def test_an_edit_is_seen_at_once_and_a_neighbouring_file_is_found(written, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    written("FACTOR = 7", "own_model_constants.py")
    for factor in (2, 3):
        model = with_forward(written, f"from own_model_constants import FACTOR; return x * {factor} * FACTOR")
        assert explorer.embed(path(2), model).tolist() == [[7 * factor]] * 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def make(:", r"model.py: line 2: SyntaxError"),
        ("import absent_package", r"model.py: line 2: ModuleNotFoundError: No module named 'absent_package'"),
        ("raise SystemExit(3)", r"line 2: SystemExit"),
        ("def other(width): pass", r"it defines no 'make'; it has other"),
        ("def make(width, hidden): pass", r'needs hidden: add model_arg=\{"hidden": VALUE\}'),
        ("def make(width): return 3", r"must return a torch module, not int"),
        ("def make(width):\n    raise ValueError('a\\nb')", r"line 3: ValueError: a b"),
        ("import explorer; explorer.embed(explorer.Graph(('a',)), __file__ + ':make')", "__main__"),
    ],
)
def test_a_faulty_file_gives_one_line(written, body, message):
    with pytest.raises(ExplorerError, match=message) as caught:
        explorer.embed(path(3), written(body))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x @ torch.ones(5, 5)", r"line 4: RuntimeError: .*given 3 nodes with 1 input each"),
        ("return x[:2]", r"a row for each of 3 nodes or of 1 graph, not the shape \(2, 1\)"),
        ("return 'x', None", r"not tuple"),
        ("return (x / 0).relu()", r"NaN, infinite.*first at (true)?div \(model.py, line 4\)"),
    ],
)
def test_a_faulty_forward_gives_one_line(written, body, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.embed(path(3), with_forward(written, body))


@pytest.mark.parametrize(("name", "message"), [("absent.py:Net", "cannot read"), ("model.py", "write FILE.py:NAME")])
def test_a_wrong_name_says_what_is_wrong(name, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.embed(path(3), name)


def test_naming_a_model_runs_nothing_and_loads_no_torch(written):
    model = written("raise SystemExit('it ran')")
    program = f"""
import json, sys, explorer
print(json.dumps([explorer.refine(explorer.Graph.from_edges(["ab", "bc"]), {model!r}).classes, "torch" in sys.modules]))
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert json.loads(printed) == [[1, 2, 2, 2], False]


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
def test_a_table_in_any_order_is_a_model(tmp_path, suffix):
    table = tmp_path / f"rows{suffix}"
    write_embeddings(table, ["3", "0", "1", "2"], np.array([[1.0, 0], [2, 0], [5, 5], [5, 5 + 1e-9]]), {})
    run = explorer.analyze(path(4), table)
    assert same_partition(run.actual(), [0, 1, 1, 2]) and same_partition(run.ideal(), [0, 1, 1, 0])
    with pytest.raises(ExplorerError, match="no row for 1 node"):
        explorer.embed(path(5), table)


def test_a_table_serves_two_graphs_picked_from_its_data_set(tmp_path):
    write_embeddings(tmp_path / "rows.csv", "abcd", np.array([[1.0], [4], [2], [3]]), {})
    assert not explorer.compare(drawn("a-b"), drawn("c-d"), tmp_path / "rows.csv").separated
    with pytest.raises(ExplorerError, match="no row for 4 nodes: A:a"):
        explorer.compare(drawn("a-b"), drawn("a-b"), tmp_path / "rows.csv")


def test_one_graph_of_a_data_set_gets_the_input_columns_of_all(written):
    collection = union([drawn("0-1", x=["N", "C"]), drawn("0-1", x=["O", "C"])])
    assert explorer.embed(part(collection, 1), with_forward(written, "return x")).tolist() == [[0, 0, 1], [1, 0, 0]]


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_rows_are_the_components_of_a_brute_force_comparison(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(4, size=(60, 2)) + random.choice([0, 1e-12, 0.3], size=(60, 2))
    radii = random.choice([0, 1e-9, 0.2, 0.45], 60, p=[0.1, 0.6, 0.2, 0.1])
    near = np.abs(rows[:, None] - rows).max(axis=2) <= radii[:, None] + radii
    assert same_partition(overlapping(rows, radii), connected_components(near)[1])


def test_a_graph_without_nodes_runs():
    assert explorer.compare(explorer.from_networkx(nx.Graph()), path(2), own("Sum")).separated
