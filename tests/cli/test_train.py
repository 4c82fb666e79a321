import json

import networkx as nx
import numpy as np
import pytest
import torch

from explorer.analysis.run import Run
from explorer.cli.program import run_program
from explorer.workspace.project import load_project
from explorer.workspace.trained import checkpoints, scrubbed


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
        (["--out", "weights.pt"], "--state-dict"),
        (["--state-dict", "nowhere/weights.pt"], "no folder nowhere"),
        (["--label", "nothing"], "no node attribute is named 'nothing'"),
    ],
)
def test_bad_arguments_get_one_line(karate, capsys, more, message):
    assert run_program(["train", karate, "--task", "node", *more]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
