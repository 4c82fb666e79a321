import csv
import json

import networkx as nx
import numpy as np
import pytest
import torch

from explorer.analysis.run import Run
from explorer.cli.program import run_program
from explorer.workspace.checkpoints import checkpoints, scrubbed
from explorer.workspace.project import load_project
from tests.promises.programs import RELEASE


@pytest.fixture
def karate(tmp_path):
    nx.write_graphml(nx.karate_club_graph(), path := tmp_path / "karate.graphml")
    return str(path)


def test_trained_weights_reach_the_project_the_state_dict_and_other_commands(karate, tmp_path, capsys):
    project, state = str(tmp_path / "out.gnnx"), str(tmp_path / "out.pt")
    narrow = ["--width", "2", "--activation", "relu", "--epochs", "60"]
    assert (
        run_program(
            ["train", karate, "--task", "injective", *narrow, "--out", project, "--state-dict", state, "--json"]
        )
        == 0
    )
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert metrics["classes_before"] < metrics["classes_after"] == metrics["classes_ideal"] == 27

    document, _ = load_project(project)
    tensors = torch.load(state, weights_only=True)
    assert all(np.array_equal(tensors[name], values) for name, values in document.settings.trained.arrays.items())
    assert max(checkpoints(document)) == 60
    assert Run(document.graphs[0], scrubbed(document, 0).settings).actual_count(3) == metrics["classes_before"]
    assert run_program(["analyze", project, "--json"]) == 0
    assert len(set(json.loads(capsys.readouterr().out)["actual"])) == 27
    assert run_program(["figure", project, "--view", "training", "--out", str(tmp_path / "curves.svg")]) == 0
    assert "actual classes" in (tmp_path / "curves.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("task", "keys"),
    [("node", {"accuracy", "auc"}), ("pair", {"accuracy", "auc"}), ("link", {"mrr", "hits@1", "hits@3", "hits@10"})],
)
def test_each_task_reports_its_metrics_as_json_and_in_words(karate, capsys, task, keys):
    command = ["train", karate, "--task", task, "--epochs", "2", "--width", "8"]
    assert run_program([*command, "--json"]) == 0
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert keys <= set(metrics)
    assert run_program(command) == 0
    text = capsys.readouterr().out
    assert all(f"{metrics[key]:.3f}" in text for key in keys)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--epochs", "0"], "epochs must be"),
        (["--rate", "nan"], "learning rate"),
        (["--seeds", "0"], "seeds must be"),
        (["--save-predictions", "x.xlsx"], ".csv or .tsv"),
        (["--out", "weights.pt"], "--state-dict"),
        (["--state-dict", "nowhere/weights.pt"], "no folder nowhere"),
        (["--label", "nothing"], "no node attribute is named 'nothing'"),
    ],
)
def test_bad_arguments_get_one_line(karate, capsys, more, message):
    assert run_program(["train", karate, "--task", "node", *more]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def trained(capsys, tmp_path, *arguments):
    """The JSON and the saved predictions of a short run."""
    path = tmp_path / "predictions.csv"
    command = ["train", *arguments, "--epochs", "3", "--width", "8", "--save-predictions", str(path), "--json"]
    assert run_program(command) == 0
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return json.loads(capsys.readouterr().out), list(csv.DictReader(stream))


@pytest.mark.parametrize("task", ["node", "pair"])
def test_saved_classes_are_those_of_the_test_items_and_give_the_accuracy(karate, capsys, tmp_path, task):
    result, rows = trained(capsys, tmp_path, karate, "--task", task)
    clubs = {str(node): club for node, club in nx.karate_club_graph().nodes(data="club")}
    for row in rows:
        if task == "node":
            assert row["label"] == clubs[row["node"]]
        else:
            assert (row["label"] == "same") == (clubs[row["first"]] == clubs[row["second"]])
        assert float(row[f"p({row['predicted']})"]) >= 0.5
    assert len(rows) == result["sizes"]["test"]
    assert np.mean([row["label"] == row["predicted"] for row in rows]) == pytest.approx(result["metrics"]["accuracy"])


def test_saved_numbers_give_the_error(karate, capsys, tmp_path):
    result, rows = trained(capsys, tmp_path, karate, "--task", "node", "--label", "triangles")
    triangles = nx.triangles(nx.karate_club_graph())
    errors = [(float(row["predicted"]) - triangles[int(row["node"])]) ** 2 for row in rows]
    assert np.mean(errors) == pytest.approx(result["metrics"]["mse"])


def test_each_graph_is_saved_once_with_its_fold(capsys, tmp_path):
    result, rows = trained(capsys, tmp_path, str(RELEASE.parent / "inputs" / "SHAPES"), "--task", "graph")
    assert sorted(int(row["graph"]) for row in rows) == list(range(20))
    assert {row["fold"] for row in rows} == set("0123456789")
    assert np.mean([row["label"] == row["predicted"] for row in rows]) == pytest.approx(result["metrics"]["accuracy"])


def test_the_task_injective_saves_each_nodes_classes(karate, capsys, tmp_path):
    result, rows = trained(capsys, tmp_path, karate, "--task", "injective", "--seeds", "2")
    first = [row for row in rows if row["seed"] == "0"]
    assert (len(first), len({row["ideal"] for row in first})) == (34, 27)
    assert len({row["actual"] for row in first}) == result["runs"][0]["metrics"]["classes_after"]


def test_seeds_give_the_mean_and_spread_of_single_runs_and_all_their_ranks(karate, capsys, tmp_path):
    single = [trained(capsys, tmp_path, karate, "--task", "link", "--seed", seed) for seed in "456"]
    assert list(single[0][1][0]) == ["head", "relation", "tail", "asked", "rank", "candidates"]
    scores = [result["metrics"]["mrr"] for result, _ in single]
    result, rows = trained(capsys, tmp_path, karate, "--task", "link", "--seed", "4", "--seeds", "3")
    assert set(single[0][0]) <= set(result)
    assert (result["metrics"]["mrr"], result["spread"]) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))
    assert [np.mean([1 / float(r["rank"]) for r in rows if r["seed"] == s]) for s in "456"] == pytest.approx(scores)
    assert (
        run_program(["train", karate, "--task", "link", "--epochs", "3", "--width", "8", "--seed=4", "--seeds=3"]) == 0
    )
    assert f"3 seeds: filtered MRR {np.mean(scores):.3f} ± {result['spread']:.3f}" in capsys.readouterr().out


def test_files_whose_held_out_triples_are_all_in_train_are_split_anew_and_both_are_said(tmp_path, capsys):
    triples = [f"n{number}\tnext\tn{number + 1}\n" for number in range(30)]
    for name, lines in {"train": triples, "valid": triples[:4], "test": triples[4:11]}.items():
        (tmp_path / f"{name}.txt").write_text("".join(lines), encoding="utf-8")
    assert run_program(["train", str(tmp_path), "--task", "link", "--epochs", "1", "--width", "8"]) == 0
    notes = capsys.readouterr().err
    assert "All 7 test triples are in train" in notes and "a random tenth of the training edges" in notes
