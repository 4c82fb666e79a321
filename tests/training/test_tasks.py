from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from explorer import progress
from explorer.analysis.run import Run
from explorer.errors import Cancelled, ExplorerError, LimitError
from explorer.formats import from_networkx
from explorer.graph import Column, generators
from explorer.graph.parts import union
from explorer.models import Settings, all_models
from explorer.training import Plan, train
from explorer.training.pairs import pair_target
from explorer.training.record import TrainingRecord
from explorer.training.report import outcome
from explorer.training.splits import folds, holdout

SMALL = Settings(width=16, layers=2, device="cpu")
RANDOM = generators.random_graph(60, 100, 0)


def labelled(graph, values, name="label"):
    return replace(graph, node_data={name: Column.of_text(values)})


BY_DEGREE = labelled(RANDOM, np.where(Run(RANDOM, SMALL).structure.degrees > 3, "hub", "plain").tolist())
CYCLES = replace(
    union([generators.cycle(3 + n // 2) if n % 2 else generators.path(3 + n // 2) for n in range(20)]),
    graph_data={"label": Column.of_text(["path", "cycle"] * 10)},
)


def record_of(graph, plan, **changes):
    return train(graph, SMALL.changed(**changes), plan).trained.record


def same_weights(first, second):
    return all(np.array_equal(values, second.trained.arrays[name]) for name, values in first.trained.arrays.items())


def test_a_narrow_relu_model_is_trained_until_it_is_injective():
    graph, narrow = from_networkx(nx.karate_club_graph()), Settings(width=2, activation="relu", device="cpu")
    settings = train(graph, narrow, Plan(epochs=100))
    found, run = settings.trained.record["metrics"], Run(graph, settings)
    assert found["classes_before"] == Run(graph, narrow).actual_count(3) < 27
    assert found["classes_after"] == found["classes_ideal"] == run.actual_count(3) == 27
    assert found["gap_after"] > 100 * settings.tolerance


def test_gin_learns_a_label_that_depends_on_degree_and_the_mean_stays_under_its_ceiling():
    assert record_of(BY_DEGREE, Plan("node", epochs=60))["metrics"]["accuracy"] == 1
    record = record_of(BY_DEGREE, Plan("node", epochs=20), model="mean")
    assert record["metrics"]["accuracy"] <= record["ceilings"]["test"]["accuracy"] < 0.8
    for point in record["history"]:
        assert all(point[split]["accuracy"] <= record["ceilings"][split]["accuracy"] for split in ("train", "valid"))


def test_closed_walks_reveal_the_clustering_of_regular_graphs_and_gin_cannot():
    graph, plan = union([generators.regular(16, 4, seed) for seed in range(6)]), Plan("node", "clustering", 80)
    gin = record_of(graph, plan)
    assert gin["ceilings"]["test"]["r2"] == pytest.approx(0) and gin["metrics"]["r2"] <= 0
    assert record_of(graph, plan, model="idgnn-fast", layers=3)["metrics"]["r2"] > 0.9


def test_pgnn_tells_caves_apart_and_gin_cannot():
    caves, plan = from_networkx(nx.connected_caveman_graph(6, 6)), Plan("pair", epochs=60)
    assert record_of(caves, plan, model="pgnn")["metrics"]["auc"] > 0.95
    gin = record_of(caves, plan)
    assert gin["metrics"]["auc"] <= gin["ceilings"]["test"]["auc"] < 0.9


def test_graphs_are_scored_in_ten_folds():
    record = record_of(CYCLES, Plan("graph", epochs=15, rate=0.03), readout="mean")
    assert record["folds"] == 10
    assert record["metrics"]["accuracy"] >= 0.9
    assert (
        record_of(CYCLES, Plan("graph", epochs=1), readout="mean", model="mean")["ceilings"]["test"]["accuracy"] == 0.5
    )


def test_splits_are_disjoint_stratified_and_every_graph_is_tested_once():
    strata = np.repeat([0, 1], [70, 30])
    split = holdout(strata, 3)
    assert sorted(np.concatenate(list(split.values()))) == list(range(100))
    assert [np.bincount(strata[items]).tolist() for items in split.values()] == [[42, 18], [14, 6], [14, 6]]
    turns = folds(strata, 3)
    assert sorted(np.concatenate([turn["test"] for turn in turns])) == list(range(100))
    assert all(sorted(np.concatenate(list(turn.values()))) == list(range(100)) for turn in turns)


@pytest.mark.parametrize("label", ["distance", "label"])
def test_each_pair_is_drawn_once_with_its_true_answer(label):
    target, _ = pair_target(BY_DEGREE, label, 0)
    assert len(np.unique(np.sort(target.items), axis=0)) == len(target.items) > 500
    hops = dict(nx.shortest_path_length(nx.Graph(zip(RANDOM.sources, RANDOM.targets, strict=True))))
    kinds = BY_DEGREE.node_data["label"].values
    assert target.values.tolist() == [
        hops[u][v] if label == "distance" else kinds[u] == kinds[v] for u, v in target.items
    ]


def test_test_labels_change_the_score_and_nothing_else():
    values = np.random.default_rng(0).normal(size=60)
    changed = values.copy()
    changed[holdout(np.zeros(60, dtype=int), 0)["test"]] += 5
    first, second = (
        train(replace(RANDOM, node_data={"y": Column.of_numbers(y)}), SMALL, Plan("node", epochs=10))
        for y in (values, changed)
    )
    assert same_weights(first, second)
    assert first.trained.record["metrics"]["mse"] < second.trained.record["metrics"]["mse"]


@pytest.mark.parametrize("features", [None, ("Label",), ("label:category",)])
def test_the_target_is_never_an_input(features):
    settings = train(
        replace(BY_DEGREE, default_features=("label",)), SMALL.changed(features=features), Plan("node", epochs=1)
    )
    assert settings.features == ()
    assert "not an input" in settings.trained.record["notes"][0]


def test_a_seed_fixes_the_result():
    first, again, other = (train(BY_DEGREE, SMALL.changed(seed=seed), Plan("node", epochs=5)) for seed in (1, 1, 2))
    assert same_weights(first, again) and first.trained.record == again.trained.record
    assert not same_weights(first, other)


@pytest.mark.parametrize("task", ["node", "link"])
@pytest.mark.parametrize("model", [name for name, model in all_models().items() if model.has_weights])
def test_every_network_trains_and_its_weights_then_serve_a_run(model, task):
    seeded = SMALL.changed(model=model, width=8)
    passed = []
    train(BY_DEGREE, seeded, Plan(task, epochs=2), passed.append)
    before, after = (Run(BY_DEGREE, settings).embedding(2) for settings in (passed[0], passed[-1]))
    assert not np.allclose(before, after)
    assert task == "link" or np.allclose(before, Run(BY_DEGREE, seeded).embedding(2), atol=1e-5)


@pytest.mark.parametrize(
    ("graph", "plan", "changes", "message"),
    [
        (RANDOM, Plan("node"), {}, "paint some nodes"),
        (labelled(RANDOM, ["a", "b", "a"] + [None] * 57), Plan("node"), {}, "at least 5 nodes"),
        (labelled(RANDOM, ["a"] * 60), Plan("node"), {}, "only the class 'a'"),
        (labelled(RANDOM, RANDOM.names), Plan("node", "label"), {}, "too few items of each class"),
        (labelled(RANDOM, ["a"] * 60), Plan("pair"), {}, "only one class"),
        (BY_DEGREE, Plan("node", "age"), {}, "no node attribute is named 'age'"),
        (generators.path(9), Plan("node", "triangles"), {}, "only the value 0"),
        (RANDOM, Plan("graph"), {}, "collection of labelled graphs"),
        (generators.path(3), Plan("link"), {}, "at least 4 edges"),
        (generators.cycle(5), Plan(), {}, "nothing to train apart"),
        (RANDOM, Plan(), {"model": "wl"}, "no weights"),
        (BY_DEGREE, Plan("node", rate=900), {}, "diverged"),
        (RANDOM, Plan("link", rate=900, epochs=1), {"layers": 8}, "diverged"),
        (RANDOM, Plan(rate=900), {"layers": 8}, "diverged"),
    ],
)
def test_what_cannot_be_learned_gets_a_message(graph, plan, changes, message):
    with pytest.raises(ExplorerError, match=message):
        train(graph, SMALL.changed(**changes), plan)


def test_a_run_that_cannot_fit_is_refused_before_it_starts(monkeypatch):
    import psutil

    monkeypatch.setattr(psutil, "virtual_memory", lambda: type("Memory", (), {"available": 50_000}))
    monkeypatch.setattr("explorer.models.runtime.devices._ALWAYS_FITS", 0)
    with pytest.raises(LimitError, match="narrower or shallower"):
        train(BY_DEGREE, SMALL, Plan("node"))


def test_training_can_be_cancelled_between_epochs():
    def listener(activity, fraction):
        if "epoch 3 " in activity:
            raise Cancelled

    passed = []
    with progress.listening(listener), pytest.raises(Cancelled):
        train(BY_DEGREE, SMALL, Plan("node", epochs=20), passed.append)
    assert passed[-1].trained.record["epoch"] == 2


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("task", ["injective", "node", "pair", "link"])
def test_a_gpu_repeats_itself_and_follows_the_cpu(task):
    first, again, cpu = (
        train(BY_DEGREE, SMALL.changed(device=device, dtype="float64"), Plan(task, epochs=3))
        for device in ("cuda", "cuda", "cpu")
    )
    assert same_weights(first, again)
    assert first.trained.record["history"][-1]["loss"] == pytest.approx(cpu.trained.record["history"][-1]["loss"])


@pytest.mark.parametrize(("readout", "said"), [("sum", "(ceiling 1.000)"), ("max", "(ceiling at most 1.000)")])
def test_a_ceiling_that_is_only_a_bound_says_so(readout, said):
    assert said in outcome(TrainingRecord.from_json(record_of(CYCLES, Plan("graph", epochs=1), readout=readout)))


def test_masks_and_copies_of_the_target_are_no_default_input_and_an_unused_split_is_announced():
    random, labels = np.random.default_rng(0), BY_DEGREE.node_data["label"]
    vectors = {
        "words": random.random((60, 3)),
        "code": np.eye(2)[labels.values],
        "masks": random.random((60, 2)).round(),
    }
    graph = replace(RANDOM, node_data={"label": labels, **{name: Column(rows) for name, rows in vectors.items()}})
    settings = train(graph, SMALL, Plan("node", epochs=1))
    assert settings.features == ("words",)
    assert any("('masks') is not used" in note for note in settings.trained.record["notes"])


def test_fractions_that_a_file_types_as_text_are_regressed():
    graph = labelled(RANDOM, [f"{number % 4}.5" for number in range(60)])
    assert record_of(graph, Plan("node", epochs=1))["metric"] == "mse"
