import inspect

import networkx as nx
import numpy as np
import pytest
import torch

import explorer
from explorer.analysis import checkup
from explorer.analysis.custom import probes
from explorer.errors import ExplorerError
from explorer.graph.generators import cycle, path, random_graph
from explorer.graph.parts import union
from tests import custom_models as models
from tests import own_models
from tests.sample_graphs import drawn, run_of

TRIANGLES = drawn("0-1 1-2 2-0 3-4 4-5 5-3")
#: Cycles of two lengths have nodes that only their graphs tell apart.
COLLECTION = union([*(random_graph(6 + seed % 3, 8, seed) for seed in range(8)), cycle(4), cycle(5)])


def own(name):
    return f"{models.FILE}:{name}"


def check_up(name, graph=COLLECTION, **model_args):
    return checkup.check_up(run_of(graph, own(name), options={"model_args": model_args}))


def found(result):
    return [(finding.kind, finding.where) for finding in result.findings]


def with_numbers(graph, *names):
    for place, name in enumerate(names):
        nx.set_node_attributes(graph, {node: np.sin(3.0 * node + place) for node in graph}, name)
    return graph


@pytest.mark.parametrize("name", ["Sound", "FromData", "Summed", "InTuple", "InDict"])
def test_a_sound_model_has_no_finding_in_any_calling_style(name):
    result = check_up(name)
    assert found(result) == []
    for comparison in (result.nodes, result.graphs):
        assert (comparison.short.classes, comparison.beyond.classes) == (0, 0)
    assert not [remark for remark in result.remarks if "Not tested" in remark.text]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("SingleColumn", ("collapse", "log_softmax")),
        ("PooledSingleColumn", ("collapse", "softmax")),
        ("AlwaysDrops", ("random", "dropout")),
        ("InSequence", ("order-dependent", "memory")),
        ("AcrossTheBatch", ("batch-mixing", "softmax")),
        ("Hub", ("graph-context", "global_add_pool")),
        ("EndsCentred", ("graph-context", "norm")),
    ],
)
def test_each_fault_gets_its_one_finding_with_a_witness(name, expected):
    result = check_up(name)
    assert found(result) == [expected]
    [finding] = result.findings
    assert finding.graphs and set(COLLECTION.parts[list(finding.nodes)].tolist()) <= set(finding.graphs)
    assert result.nodes.beyond.classes == result.graphs.beyond.classes == 0


def test_a_graph_norm_that_is_not_given_the_batch_is_context_and_mixes_batches():
    assert found(check_up("graph_normed")) == [
        (kind, "convs.0.nn.norms.0") for kind in ("batch-mixing", "graph-context")
    ]


def test_a_cached_layer_is_stateful_on_a_collection_and_on_one_graph():
    for graph in (COLLECTION, path(7)):
        assert ("stateful", "stack.0") in found(check_up("Convolved", graph, cached=True))
        assert not check_up("Convolved", graph).has("stateful")


def test_only_a_deep_convolution_over_smooths_and_the_layer_is_named():
    [finding] = check_up("Convolved", depth=24).findings
    assert (finding.kind, finding.scope) == ("over-smoothing", "all weights tried")
    assert f"by layer {int(finding.where.removeprefix('stack.')) + 1}," in finding.text
    assert not check_up("Convolved", depth=3).has("over-smoothing")
    assert not check_up("Sound", depth=8).has("over-smoothing")


def test_a_mean_is_short_of_wl_and_triangle_counts_are_beyond_it():
    mean = checkup.check_up(run_of(COLLECTION, f"{own_models.FILE}:Mean"))
    assert [(finding.kind, finding.scope) for finding in mean.findings] == [("short-of-wl", "all weights tried")]
    pair = union([cycle(6), TRIANGLES])
    assert checkup.check_up(run_of(pair, f"{own_models.FILE}:Triangles")).has("beyond-wl")


def test_outputs_that_cancel_to_rounding_noise_give_no_finding_of_order():
    graph = with_numbers(nx.complete_graph(9), "p", "q")
    result = explorer.check(models.Convolved, graph, features=["p", "q"])
    assert np.abs(explorer.embed(graph, models.Convolved, features=["p", "q"])).max() < 1e-14
    assert result.numbering_matters is False and result.nodes.classes == 1
    assert {finding.kind for finding in result.findings} == {"short-of-wl"}


def test_a_fault_of_trained_weights_is_not_blamed_on_the_architecture():
    module = models.Sound(1)
    torch.nn.init.zeros_(module.head.weight)
    [finding] = explorer.check(module, path(6)).findings
    assert (finding.kind, finding.where, finding.scope) == ("collapse", "head", "these weights")


def test_one_failing_trial_does_not_lose_the_rest(monkeypatch):
    def failing(run):
        raise ExplorerError("it broke")

    monkeypatch.setattr(probes, "statefulness", failing)
    result = check_up("SingleColumn")
    assert result.has("collapse") and "Not tested: it broke" in [remark.text for remark in result.remarks]


def test_a_checkpoint_that_fits_only_the_data_keeps_its_findings(tmp_path):
    torch.save(models.Sound(2).state_dict(), tmp_path / "w.pt")
    graph = with_numbers(nx.path_graph(5), "p", "q")
    result = explorer.check(own("SingleColumn"), graph, features=["p", "q"], checkpoint=tmp_path / "w.pt").to_dict()
    assert [finding["kind"] for finding in result["findings"]] == ["collapse"] and "score" not in result
    assert [(step["name"], step["distinct"]) for step in result["trace"][-2:]] == [("sum", 5), ("log_softmax", 1)]


def test_a_collapse_is_explained_with_its_file_and_line_and_no_other_model_is_offered():
    lines, start = inspect.getsourcelines(models.SingleColumn)
    explanation = explorer.explain(path(4), 0, 1, model=own("SingleColumn"))
    assert (explanation.cause, explanation.to_dict()["where"], explanation.remedy) == ("collapse", "log_softmax", None)
    assert f"custom_models.py, line {start + len(lines) - 1}" in explanation.text and "one column" in explanation.text


def test_a_norm_of_one_number_is_a_collapse_at_that_module():
    explanation = explorer.explain(with_numbers(nx.cycle_graph(7), "p"), 0, 1, model=own("NormsItsInput"), feature="p")
    assert (explanation.cause, explanation.where) == ("collapse", "scale")


def test_two_graphs_can_collapse_after_the_pooling():
    explanation = explorer.compare(path(5), cycle(5), own("PooledSingleColumn")).explain()
    assert (explanation.cause, explanation.where) == ("collapse", "softmax")


def test_items_that_never_differed_get_the_usual_causes_at_the_real_depth():
    def cause(first, second, depth):
        return explorer.explain(path(13), first, second, model=own("Sound"), model_arg=f"depth={depth}").cause

    assert [cause(4, 5, 4), cause(4, 5, 5), cause(2, 10, 3)] == ["depth", None, "symmetric"]


def test_what_varies_with_the_numbering_is_not_comparable():
    assert explorer.compare(cycle(6), TRIANGLES, own("Spectral")).separated is None
    explanation = explorer.explain(cycle(6), TRIANGLES, model=own("Spectral"))
    assert explanation.collide is None and "not comparable" in explanation.text
    assert explorer.explain(cycle(6), 0, 1, model=own("AlwaysDrops")).collide is None


def test_the_check_up_says_where_the_readout_merges_graphs_that_it_counts_apart():
    """The rows are all zero, so graphs of two sizes have different multisets and the same sum."""
    remarks = {remark.topic: remark.text for remark in check_up("SingleColumn", union([path(3), path(4)])).remarks}
    assert remarks["Graphs"].startswith("2 classes") and remarks["Graphs"].endswith("the sum readout leaves 1 class.")
    assert "Like 1-WL" not in remarks
