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
from explorer.training.loop import fit
from explorer.training.queries import Queries
from explorer.training.record import record_of
from explorer.training.report import filter_warnings, outcome
from explorer.training.scorer import LOOP_SCORES, LinkScorer
from explorer.training.splits import split_edges
from explorer.training.walkthrough import Walkthrough
from explorer.workspace.project import load_project
from tests.promises.programs import RELEASE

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
    assert {(names(found.candidates), names(found.forced), found.tied_with) for found in rankings} == {("BDEF", "F", 1)}
    assert {found.rank for found in rankings} <= {1.5, 2.5, 3.5}


def test_worked_example_training_reaches_its_ceiling_of_two_thirds_and_inverses_lift_it():
    record = train(EXAMPLE, RGCN.changed(features=()), Plan("link", epochs=3, inverses=False)).trained.record
    assert record["metrics"]["mrr_tails"] in (1 / 1.5, 1 / 2.5, 1 / 3.5)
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


def with_loops(graph):
    """The first training edge and the last test edge become loops."""
    return replace(graph, targets=np.where(np.isin(np.arange(80), [0, 79]), graph.sources, graph.targets))


@pytest.mark.parametrize("graph", [knowledge(), with_loops(knowledge(1)), replace(knowledge(2), directed=False)])
def test_filtered_ranks_match_a_brute_force_ranking_from_the_saved_weights(graph):
    fitted = fit(graph, RGCN, Plan("link", epochs=5))
    arrays, record = fitted.settings.trained.arrays, fitted.settings.trained.record
    rows = LinkScorer(Run(graph, fitted.settings), split_edges(graph, 0), "complex").embed("test").numpy()
    nodes, relations = (table[:, :8] + 1j * table[:, 8:] for table in (rows, arrays["decoder.complex"]))
    relations = relations if graph.directed else relations.real
    triples = list(zip(graph.sources.tolist(), graph.relations.values.tolist(), graph.targets.tolist(), strict=True))
    true = set(triples) if graph.directed else {*triples, *(triple[::-1] for triple in triples)}

    def score(head, relation, tail):
        product = (nodes[head] * relations[relation] * nodes[tail].conj()).real.sum()
        return product + (arrays[LOOP_SCORES][relation] if head == tail else 0)

    expected = {}
    for head, relation, tail in triples[70:]:
        corrupted = {
            "tail": [(head, relation, node) for node in range(20)],
            "head": [(node, relation, tail) for node in range(20)],
        }
        for asked, candidates in corrupted.items():
            rivals = [triple for triple in candidates if triple not in true]
            rank = 1 + sum(score(*triple) > score(head, relation, tail) for triple in rivals)
            expected[graph.names[head], "pq"[relation], graph.names[tail], asked] = (rank, len(rivals) + 1)
    assert {row[:4]: row[4:] for row in zip(*fitted.predictions().values(), strict=True)} == expected
    assert record["metrics"]["mrr"] == pytest.approx(np.mean([1 / rank for rank, _ in expected.values()]))
    walk = Walkthrough(Run(graph, fitted.settings))
    shown = [(found.rank, len(found.candidates)) for found in (walk.ranking("test", edge) for edge in range(70, 80))]
    assert shown == [value for key, value in expected.items() if key[3] == "tail"]


def test_training_lowers_the_querys_own_node_unless_the_relation_has_loops():
    nodes = np.arange(30)
    graph = replace(
        generators.numbered(30, np.tile(nodes, 2), np.append(nodes, (nodes + 1) % 30), "Loops and a ring"),
        directed=True,
        relations=Column.of_text(["p"] * 30 + ["q"] * 30),
        edge_data={"split": Column.of_text((["train"] * 27 + ["valid"] * 3) * 2)},
    )
    reflexive, irreflexive = train(graph, RGCN, Plan("link", epochs=20)).trained.arrays[LOOP_SCORES]
    assert irreflexive < 0 < reflexive


def with_inverses(graph):
    """Each edge again, reversed, under a name that says nothing of its origin."""
    return replace(
        graph,
        sources=np.append(graph.sources, graph.targets),
        targets=np.append(graph.targets, graph.sources),
        relations=Column.of_text("pq" * 40 + "za" * 40),
        edge_data={},
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_random_split_keeps_an_edge_with_its_inverse_of_another_name(seed):
    split = split_edges(with_inverses(knowledge()), seed)
    for edges in (*split.supervision, split.valid, split.test):
        assert len(edges) and set(edges.tolist()) == set(((edges + 80) % 160).tolist())


@pytest.mark.parametrize("parted", [False, True])
def test_supervision_parts_an_edge_from_its_reverse_only_where_the_given_validation_edges_do(parted):
    graph = both_ways(generators.random_graph(20, 60, 1))
    held = (np.minimum(graph.sources, graph.targets) == 0) & ((graph.sources == 0) | (not parted))
    split = split_edges(replace(graph, edge_data={"split": Column.of_text(np.where(held, "valid", "train"))}), 0)
    supervised = set(zip(graph.sources[split.scored("train")], graph.targets[split.scored("train")], strict=True))
    assert any((tail, head) not in supervised for head, tail in supervised) == parted


@pytest.mark.parametrize(
    ("name", "roles", "said"),
    [
        ("split", ["train"] * 80, "no validation or test edges"),
        ("Split", ["train"] * 70 + ["test"] * 10, "no validation edges"),
        ("train_mask", ["1"] * 70 + ["0"] * 10, "('train_mask') is not used"),
    ],
)
def test_a_split_that_is_drawn_in_place_of_the_datas_own_is_announced(name, roles, said):
    split = split_edges(replace(knowledge(), edge_data={name: Column.of_text(roles)}), 0)
    assert said in split.notes[0]
    assert "test" not in roles or split.test.tolist() == list(range(70, 80))
    assert split_edges(knowledge(), 0).notes == ()


def test_scores_that_the_first_release_saved_are_not_called_filtered_and_its_split_is_kept():
    document, _ = load_project(RELEASE / "trained-links.gnnx")
    record = record_of(document.settings)
    assert "non-standard MRR" in outcome(record) and "filtered" not in outcome(record)
    assert "left the query's own node out" in filter_warnings(record)[0]
    graph = document.graphs[0]
    walk = Walkthrough(Run(graph, document.settings))
    reciprocals = []
    for edge in walk.split.test:
        found = walk.ranking("test", edge)
        others = np.setdiff1d(found.candidates, [graph.sources[edge]] if not graph.loop_count else [])
        reciprocals.append(1 / (1 + np.sum(found.scores[others] > found.scores[graph.targets[edge]])))
    assert np.mean(reciprocals) == pytest.approx(record.result["mrr_tails"])
    assert filter_warnings(record_of(train(graph, document.settings, Plan("link", epochs=1)))) == []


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
    assert record["metrics"]["mrr"] > 0.75
