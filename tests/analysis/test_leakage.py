import csv
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.errors import ExplorerError
from explorer.formats import from_networkx
from explorer.graph import Column
from explorer.graph.generators import cycle
from explorer.graph.parts import union
from tests.sample_graphs import drawn

SMALL = {"epochs": 2, "width": 4, "layers": 1}


def stages(random, count):
    return random.choice(["train", "valid", "test"], count, p=[0.5, 0.2, 0.3]).tolist()


def with_twins(labels, split, are_alike):
    train = [item for item, stage in enumerate(split) if stage == "train"]
    test = [item for item, stage in enumerate(split) if stage == "test"]
    return [item for item in test if any(labels[item] == labels[other] and are_alike(item, other) for other in train)]


def rows_of(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("seed", range(3))
def test_twin_graphs_agree_with_networkx_in_the_audit_and_in_training(seed, tmp_path):
    random = np.random.default_rng(seed)
    networks = [nx.gnm_random_graph(6, 6, int(random.integers(1000))) for _ in range(38)]
    networks += [nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))]
    labels = [*random.choice(["a", "b"], 38).tolist(), "a", "a"]
    split = [*stages(random, 38), "train", "test"]
    columns = {"label": Column.of_text(labels), "Set": Column.of_text(split)}
    data = replace(union(list(map(from_networkx, networks))), graph_data=columns)
    twins = with_twins(labels, split, lambda a, b: nx.is_isomorphic(networks[a], networks[b]))
    expected = {"test": split.count("test"), "twins": len(twins)}
    assert explorer.audit(data, model="wl", leaks=tmp_path / "l.csv").to_dict()["leakage"] == expected
    assert [int(row["graph"]) for row in rows_of(tmp_path / "l.csv")] == twins

    trained = explorer.train(data, "graph", save_predictions=tmp_path / "p.csv", **SMALL).to_dict()
    assert (trained["leakage"], trained["folds"], trained["split"]) == (expected, 1, "Set")
    clean = [row["label"] == row["predicted"] for row in rows_of(tmp_path / "p.csv") if int(row["graph"]) not in twins]
    assert trained["leak_scores"]["clean"]["accuracy"] == pytest.approx(np.mean(clean))


@pytest.mark.parametrize("directed", [False, True])
def test_twin_nodes_agree_with_brute_force_on_each_split(directed):
    random = np.random.default_rng(0)
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from(range(80))
    network.add_edges_from((node, hub) for node in range(4, 70) for hub in random.choice(4, 2).tolist())
    labels = random.choice(["a", "b"], 80).tolist()
    splits = {"split_0": stages(random, 80), "split_1": stages(random, 80)}
    columns = {name: Column.of_text(cells) for name, cells in {"label": labels, **splits}.items()}
    graph = replace(from_networkx(network), node_data=columns)
    for choice, split in [(None, "split_0"), (1, "split_1"), ("SPLIT_1", "split_1")]:
        twins = with_twins(labels, splits[split], lambda a, b: network[a] and set(network[a]) == set(network[b]))
        expected = {"test": splits[split].count("test"), "twins": len(twins)}
        assert explorer.audit(graph, model="wl", split=choice).leakage == expected
        trained = explorer.train(graph, "node", split=choice, **SMALL)
        assert trained.leakage == expected and trained.record.sizes["train"] == splits[split].count("train")
        assert f"{len(twins)} of the {expected['test']} test nodes have a twin" in trained.text
    assert explorer.train(graph, "node", split="random", **SMALL).record.sizes["train"] == 48
    with pytest.raises(ExplorerError, match="2 splits, numbered from 0"):
        explorer.train(graph, "node", split=2, **SMALL)


def test_a_missing_validation_set_is_drawn_from_the_training_masks():
    train = np.arange(40) < 30
    columns = {"label": np.arange(40) % 2, "train_mask": train, "test_mask": ~train}
    graph = replace(cycle(40), node_data={name: Column.of_numbers(values) for name, values in columns.items()})
    trained = explorer.train(graph, "node", **SMALL)
    assert trained.record.sizes == {"train": 27, "valid": 3, "test": 10} and "no validation set" in str(trained.notes)


def test_folds_over_duplicates_have_no_clean_score():
    graphs = [cycle(4), drawn("0-1 1-2")] * 10
    data = replace(union(graphs), graph_data={"label": Column.of_text("ab" * 10)})
    trained = explorer.train(data, "graph", **SMALL)
    assert trained.leakage == {"test": 20, "twins": 20} and "No test graph is free of them" in trained.text


def write_triples(folder, **splits):
    for stage, triples in splits.items():
        (folder / f"{stage}.txt").write_text("".join("\t".join(triple) + "\n" for triple in triples))
    return folder


def test_leaking_triples_agree_with_brute_force_in_the_audit_and_in_training(tmp_path):
    random = np.random.default_rng(0)

    def drawn_triples(count, entities):
        rows = random.integers([entities, 2, entities], size=(count, 3))
        return list(dict.fromkeys((f"e{head}", f"r{relation}", f"e{tail}") for head, relation, tail in rows))

    train = drawn_triples(80, 12)
    test = drawn_triples(50, 14)
    (folder := tmp_path / "kg").mkdir()
    write_triples(folder, train=train, valid=[("e0", "r0", "e20")], test=test)
    seen = {end for head, _, tail in train for end in (head, tail)}
    kinds = {
        "repeated": [triple for triple in test if triple in train],
        "reversed": [triple for triple in test if triple[::-1] in train],
        "unseen": [triple for triple in test if not {triple[0], triple[2]} <= seen],
    }
    assert all(kinds.values())
    found = explorer.audit(folder, leaks=tmp_path / "l.csv", report=tmp_path / "r.html").to_dict()["leakage"]
    assert found == {"test": len(test), "inverse": 0, **{kind: len(triples) for kind, triples in kinds.items()}}
    leaking = {triple for triples in kinds.values() for triple in triples}
    assert {(row["head"], row["relation"], row["tail"]) for row in rows_of(tmp_path / "l.csv")} == leaking

    trained = explorer.train(folder, "link", model="rgcn", save_predictions=tmp_path / "p.csv", **SMALL)
    assert trained.leakage == found
    rows = [row for row in rows_of(tmp_path / "p.csv") if (row["head"], row["relation"], row["tail"]) not in leaking]
    assert trained.leak_scores["clean"]["mrr"] == pytest.approx(np.mean([1 / float(row["rank"]) for row in rows]))


def test_a_triple_whose_inverse_relation_is_in_training_leaks(tmp_path):
    parents = [(f"p{n}", "parent", f"c{n}") for n in range(13)]
    children = [(tail, "child", head) for head, _, tail in parents]
    write_triples(tmp_path, train=parents[2:] + children, test=[*parents[:2], ("p3", "parent", "c4")])
    assert explorer.audit(tmp_path).leakage == {"test": 3, "repeated": 0, "reversed": 0, "inverse": 2, "unseen": 0}


def test_a_test_set_that_is_all_in_training_is_counted(tmp_path):
    triples = [(f"a{n}", "r", f"b{n}") for n in range(9)]
    write_triples(tmp_path, train=triples, valid=triples[:2], test=triples[1:5])
    found = explorer.audit(tmp_path)
    assert (found.leakage["test"], found.leakage["repeated"]) == (4, 4) and "100.0%" in found.summary[0]
    trained = explorer.train(tmp_path, "link", **SMALL)
    assert trained.leakage == found.leakage and not trained.leak_scores
