from dataclasses import replace

import numpy as np
import pytest
import torch

from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, read_graph
from explorer.graph import Column, Graph, generators
from explorer.graph.parts import both_ways, merge_parallel, take_edges
from explorer.library import all_examples
from explorer.models import Settings
from explorer.training import Plan, train
from explorer.training.links import link_loss
from explorer.training.queries import Queries
from explorer.training.scorer import LinkScorer
from explorer.training.splits import split_edges
from explorer.training.walkthrough import Walkthrough

RGCN = Settings(model="rgcn", width=8, layers=2, device="cpu")
[EXAMPLE] = all_examples()["link-prediction"].build()
SUPERVISION, VALIDATION = 7, 8


def knowledge(seed=0):
    """Twenty nodes, two relations, and a split."""
    graph = generators.random_graph(20, 80, seed)
    roles = Column.of_text(["train"] * 60 + ["valid"] * 10 + ["test"] * 10)
    return replace(graph, directed=True, relations=Column.of_text("pq" * 40), edge_data={"split": roles})


def names(nodes):
    return "".join(sorted(EXAMPLE.names[node] for node in nodes))


def test_worked_example_negatives_are_b_d_or_f_and_d_is_a_hidden_positive():
    walk = Walkthrough(Run(EXAMPLE, RGCN))
    assert [len(walk.split.messages(stage)) for stage in ("train", "valid")] == [7, 8]
    found = walk.corruption(SUPERVISION)
    assert (names(found.negatives), names(found.rejected), names(found.hidden)) == ("BDF", "C", "D")


def test_worked_example_d_and_f_tie_for_all_weights():
    rankings = [Walkthrough(Run(EXAMPLE, RGCN.changed(seed=seed))).ranking("valid", VALIDATION) for seed in range(8)]
    assert {(names(found.candidates), names(found.forced), found.tied_with) for found in rankings} == {("BDF", "F", 1)}
    assert {found.rank for found in rankings} == {1.5, 2.5}


def test_worked_example_training_reaches_its_ceiling_of_two_thirds_and_inverses_lift_it():
    record = train(EXAMPLE, RGCN.changed(features=()), Plan("link", epochs=3, inverses=False)).trained.record
    assert record["metrics"]["mrr_tails"] in (1 / 1.5, 1 / 2.5)
    assert record["ceilings"]["valid"]["mrr"] == pytest.approx((2 / 3 + 1) / 2)  # the head query has no tie
    assert record["best_epoch"] == 3
    assert Run(take_edges(EXAMPLE, np.arange(7)), RGCN.changed(inverses=True)).class_counts()[1] == 6


@pytest.mark.parametrize("directed", [False, True])
def test_no_scored_edge_or_its_reverse_carries_a_message(directed):
    graph = generators.random_graph(20, 60, 1)
    graph = both_ways(graph) if directed else graph
    split = split_edges(graph, 0)
    assert sorted(np.concatenate([*split.supervision, split.valid, split.test])) == list(range(graph.edge_count))
    scorer = LinkScorer(Run(graph, RGCN.changed(inverses=True)), split, "complex")
    for stage, fold in [*(("train", fold) for fold in range(5)), ("valid", 0), ("test", 0)]:
        arcs = scorer.network(stage, fold).structure
        carried = set(map(frozenset, zip(arcs.senders, arcs.receivers, strict=True)))
        withheld = np.concatenate(
            [split.scored(stage, fold), split.test, split.valid[: None if stage == "train" else 0]]
        )
        assert not carried & set(map(frozenset, zip(graph.sources[withheld], graph.targets[withheld], strict=True)))
        assert len(carried) == 60 - len(set(withheld)) // (1 + directed)


@pytest.mark.parametrize("model", ["rgcn", "hgt", "gcn", "idgnn-fast", "pgnn", "gps"])
def test_other_test_edges_give_the_very_same_weights_and_epoch(model):
    graph = knowledge()
    backward = np.arange(80) >= 70
    other = replace(
        graph, sources=np.where(backward, graph.targets, graph.sources), targets=np.where(backward, 0, graph.targets)
    )
    first, second = (train(each, RGCN.changed(model=model), Plan("link", epochs=6)).trained for each in (graph, other))
    assert all(np.array_equal(values, second.arrays[name]) for name, values in first.arrays.items())
    assert first.record["best_epoch"] == second.record["best_epoch"]
    assert first.record["metrics"] != second.record["metrics"]


def test_filtered_ranks_match_a_plain_count_from_the_saved_weights():
    graph = knowledge()
    settings = train(graph, RGCN, Plan("link", epochs=5))
    triples = list(zip(graph.sources.tolist(), graph.relations.values.tolist(), graph.targets.tolist(), strict=True))
    walk, reciprocals = Walkthrough(Run(graph, settings)), []
    for edge in range(70, 80):
        (head, relation, tail), scores = triples[edge], walk.scores("test", edge)
        rivals = [node for node in range(20) if node != head and (head, relation, node) not in triples]
        reciprocals.append(1 / (1 + sum(scores[node] > scores[tail] for node in rivals)))
    assert settings.trained.record["metrics"]["mrr_tails"] == pytest.approx(np.mean(reciprocals))


@pytest.mark.parametrize(("decoder", "symmetric"), [("complex", False), ("bilinear", False), ("distmult", True)])
def test_an_edge_has_one_score_from_either_end_and_only_distmult_ignores_direction(decoder, symmetric):
    graph = knowledge()
    scorer = LinkScorer(Run(graph, RGCN), split_edges(graph, 0), decoder)
    nodes, score = np.arange(20), scorer.scoring("valid")
    tails, heads = (score(Queries(nodes, nodes * 0, np.full(20, backward), nodes)) for backward in (False, True))
    assert np.allclose(tails, heads.T, atol=1e-5)
    assert np.allclose(tails, tails.T, atol=1e-5) == symmetric


def test_the_loss_is_softplus_and_skips_an_edge_without_a_negative():
    wrong = torch.tensor([[True, False], [False, False]])
    loss = link_loss(torch.tensor([2.0, -9.0]), torch.tensor([[0.5, 7.0], [3.0, 3.0]]), wrong)
    assert float(loss) == pytest.approx(np.logaddexp(0, -2) + np.logaddexp(0, 0.5))


def test_a_test_edge_that_training_also_holds_is_not_scored():
    roles = Column.of_text(["train", "train", "valid", "test", "test"])
    split = split_edges(Graph.from_edges(["ab", "bc", "cd", "ba", "da"], edge_data={"split": roles}), 0)
    assert split.test.tolist() == [4]
    assert "1 test edge" in split.notes[0]


def test_an_unknown_split_is_named():
    with pytest.raises(ExplorerError, match="holds 'holdout'"):
        split_edges(replace(generators.path(3), edge_data={"split": Column.of_text(["train", "holdout"])}), 0)


def test_links_of_an_untyped_graph_are_learned():
    random = np.random.default_rng(0)
    sources = random.integers(60, size=300)
    targets = sources // 10 * 10 + (sources + random.integers(1, 10, size=300)) % 10
    graph = merge_parallel(generators.numbered(60, sources, targets, "Six groups"))
    record = train(graph, Settings(width=16, layers=1, device="cpu"), Plan("link", epochs=80)).trained.record
    assert record["history"][0]["valid"]["hits@10"] < 0.3 and record["metrics"]["hits@10"] > 0.8


def test_a_large_graph_gets_fewer_epochs_unless_a_number_is_given(monkeypatch):
    monkeypatch.setattr("explorer.training.plan.MANY_NODES", 19)
    monkeypatch.setattr("explorer.training.plan.LINK_EPOCHS_FOR_MANY", 2)
    assert [train(knowledge(), RGCN, Plan("link", epochs=n)).trained.record["planned"] for n in (None, 3)] == [2, 3]


def test_umls_keeps_its_split_and_is_learned(data):
    record = train(
        read_graph(data / "kg" / "umls", ReadOptions()),
        RGCN.changed(width=32, layers=1),
        Plan("link", epochs=60, rate=0.03),
    ).trained.record
    assert record["sizes"] == {"train": 5216, "valid": 652, "test": 661}
    assert record["metrics"]["mrr"] > 0.7
