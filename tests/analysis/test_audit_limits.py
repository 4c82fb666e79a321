import csv
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pytest
from sklearn import metrics

import explorer
from explorer.analysis.audit import limits, samples
from explorer.analysis.audit.held_out import HeldOut
from explorer.errors import ExplorerError
from explorer.formats import from_networkx
from explorer.graph import Column
from explorer.graph.generators import cycle, path, star
from explorer.graph.parts import union
from explorer.training import short_runs
from tests.sample_graphs import drawn

TRIANGLES = drawn("0-1 1-2 2-0 3-4 4-5 5-3")


def collection(graphs, **columns):
    data = {
        name: Column.of_text(cells) if isinstance(cells[0], str) else Column.of_numbers(cells)
        for name, cells in columns.items()
    }
    return replace(union(graphs), graph_data=data, title="set")


def rows_of(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("seed", range(4))
def test_no_answer_for_each_class_beats_the_limits_and_one_reaches_them(seed):
    random = np.random.default_rng(seed)
    classes = np.append(np.arange(3), random.integers(3, size=11))
    positive = random.permutation(14) < 6
    values = random.normal(size=14)
    rankings = [np.array(scores)[classes] for scores in product(range(3), repeat=3)]
    assert limits.auc_ceiling(classes, positive) == pytest.approx(
        max(metrics.roc_auc_score(positive, scores) for scores in rankings)
    )
    answers = np.array(list(product(*(values[classes == c] for c in range(3)))))[:, classes]
    assert limits.mae_floor(classes, values) == pytest.approx(np.abs(answers - values).mean(axis=1).min())
    one_hot = np.eye(3)[classes]
    fitted = one_hot @ np.linalg.lstsq(one_hot, values)[0]
    assert limits.rmse_floor(classes, values) == pytest.approx(metrics.mean_squared_error(values, fitted) ** 0.5)


def test_a_number_gets_a_floor_and_a_change_that_lowers_it():
    data = collection([cycle(6), TRIANGLES, path(3), path(3), star(3)], y=[1.5, 3.5, 0.1, 0.7, 9])
    found = explorer.audit(data, "y", "gin")
    last = found.to_dict()["models"]["gin"][-1]
    assert (last["ceiling"], last["mae_floor"]) == (None, pytest.approx(2.6 / 5))
    assert last["rmse_floor"] == pytest.approx((2.18 / 5) ** 0.5)
    assert [(group.cause, group.labels) for group in found.groups] == [
        ("beyond-wl", ["1.5", "3.5"]),
        ("symmetric", ["0.1", "0.7"]),
    ]
    assert found.recommendation.rmse_floor == pytest.approx(found.to_dict()["duplicates_floor"])
    assert found.recommendation.rmse_floor == pytest.approx((0.18 / 5) ** 0.5)
    limit, size, change = found.text.splitlines()[:3]
    assert "message passing itself" in limit and "RMSE of 0.66" in size and change.startswith("Switch to ID-GNN")


def test_each_target_leaves_out_its_own_missing_labels():
    data = collection([path(3)] * 3 + [star(3)], a=[0, 1, np.nan, 1], b=[1, 1, 1, 0], name=list("wxyz"))
    targets = explorer.audit(data, ["a", "B"], "wl").to_dict()["targets"]
    summary = {name: (each["items"], each["models"]["wl"][-1]["auc_ceiling"]) for name, each in targets.items()}
    assert summary == {"a": (3, 0.75), "b": (4, 1)}
    assert list(explorer.audit(data, "all", "wl").targets) == ["a", "b"]
    with pytest.raises(ExplorerError, match="it has 'a' and 'b'"):
        explorer.audit(data)


def test_computed_labels_are_the_graphs_of_a_collection_and_else_the_nodes():
    pair = union([cycle(6), TRIANGLES])
    assert explorer.audit(pair, "triangles", "wl").rmse_floor == 1
    assert explorer.audit(pair, "cycle:6", "3wl").rmse_floor == 0
    assert explorer.audit(pair, "clustering", "wl", level="node").items == 12
    # 1-WL cannot tell the ends of a bridge from those of a chord.
    bridged = drawn("0-1 1-2 2-0 2-3 3-4 4-5 5-3 a-b b-c c-d d-e e-f f-a a-d")
    assert explorer.audit(bridged, "cut-vertex", "wl").ceiling == 10 / 12
    trained = explorer.train(union([cycle(3 + n % 4) for n in range(12)]), "graph", label="cycle:4", epochs=1, width=4)
    assert "4-cycles" in trained.text and "mse" in trained.metrics


def test_homophily_agrees_with_networkx():
    network = nx.karate_club_graph()
    found = explorer.audit(network, "club", "wl").homophily
    assert found.edge == np.mean([network.nodes[u]["club"] == network.nodes[v]["club"] for u, v in network.edges])
    assert found.adjusted == pytest.approx(nx.attribute_assortativity_coefficient(network, "club"))


def test_conflicts_are_written_with_the_files_own_rows_and_names(tmp_path):
    (tmp_path / "m.csv").write_text("name,smiles,y\n=evil(),CCO,1\nbroken,C(,1\n\nbutane,CCCC,0\nspirit,OCC,0\n")
    found = explorer.audit(tmp_path / "m.csv", model="wl", conflicts=tmp_path / "c.csv", report=tmp_path / "r.html")
    assert [(row["row"], row["name"], row["label"], row["verdict"]) for row in rows_of(tmp_path / "c.csv")] == [
        ("2", "'=evil()", "1", "one compound, listed twice"),
        ("6", "spirit", "0", "one compound, listed twice"),
    ]
    assert "spirit (row 6, label 0)" in found.text
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("spirit (row 6, label 0)") == 2


def test_a_column_of_serial_numbers_is_no_label():
    data = collection([path(3), star(3)] * 10, num=[*range(19), 25], active=[0, 1] * 10)
    assert explorer.audit(data, model="wl").to_dict()["label"] == "active"


def test_a_large_collection_gets_the_same_audit_from_its_conflicts_alone(monkeypatch):
    data = collection([star(3), cycle(6), path(4), TRIANGLES, star(4), path(4)], label=list("aaabab"))
    whole = explorer.audit(data, model="gin").to_dict()
    monkeypatch.setattr(samples, "_MANY_NODES", 0)
    assert explorer.audit(data, model="gin").to_dict() == whole and len(whole["groups"]) == 2


class TestPredictions:
    DATA = collection([path(3)] * 3 + [star(3), cycle(4), cycle(4)], label=list("001101"))

    @pytest.mark.parametrize(
        "text",
        [
            "graph,predicted\n5,0\n4,0\n3,0\n2,0\n1,0\n0,0\n",
            "My model\n\nGraph;Label;Score\n0;0;0,1\n1;0;0,1\n2;1;0,1\n3;1;0,4\n4;0;0,2\n5;1;0,2\n",
            "-2\n-2\n-2\n-1\n-3\n-3\n",
            ",label\n0,0.0\n1,0.0\n2,0.0\n3,0.0\n4,0.0\n5,0.0\n",
        ],
    )
    def test_errors_are_forced_only_where_labels_collide(self, text, tmp_path):
        (tmp_path / "p.csv").write_text(text)
        found = explorer.audit(self.DATA, model="wl", predictions=tmp_path / "p.csv", errors=tmp_path / "e.csv")
        kinds = {row["graph"]: row["error"] for row in rows_of(tmp_path / "e.csv")}
        assert kinds == {"2": "forced", "3": "not forced", "5": "forced"}
        assert "makes 3 errors: collisions force 2, and better weights could avoid 1" in found.text

    def test_any_weights_make_the_forced_number_of_errors(self):
        for answers in product("01", repeat=3):
            predicted = np.repeat(answers, [3, 1, 2])
            found = explorer.audit(self.DATA, model="wl", predictions=predicted)
            assert found.to_dict()["errors"]["forced"] == round(6 * (1 - found.ceiling)) == 2

    def test_an_error_that_copies_a_colliding_training_label_is_contradicted(self):
        found = explorer.audit(self.DATA, model="wl", predictions={"graph": [2, 3], "predicted": [0, 0]})
        assert found.errors.kinds.tolist() == ["contradicted", "not forced"]

    def test_predictions_that_the_model_cannot_give_are_noted(self):
        found = explorer.audit(self.DATA, model="wl", predictions=np.eye(2)[[0, 0, 1, 1, 0, 1]])
        assert "makes no error" in found.text and "In 2 groups" in found.notes[-1]

    def test_the_users_own_model_needs_no_file(self):
        import torch

        class IsLarge(torch.nn.Module):
            """Logits for each node: of the class 1 if it has two neighbours or more."""

            def forward(self, x, edge_index):
                degrees = torch.bincount(edge_index[1], minlength=len(x)).to(x.dtype)
                return torch.stack([1.5 - degrees, degrees - 1.5], 1)

        graph = replace(path(5), node_data={"label": Column.of_numbers([1, 1, 1, 0, 1])})
        errors = explorer.audit(graph, model=IsLarge()).errors
        assert errors.kinds.tolist() == ["not forced", "right", "right", "forced", "not forced"]

    def test_squared_error_splits_into_the_floor_and_the_rest(self):
        data = collection([path(3), path(3), star(3)], y=[0.5, 2.5, 7])
        errors = explorer.audit(data, model="wl", predictions=[1.5, 1.5, 5]).errors
        assert errors.forced_share == pytest.approx(2 / 6)
        assert errors.kinds.tolist() == ["forced", "forced", "not forced"]

    @pytest.mark.parametrize(
        ("predictions", "message"),
        [
            ([0, 1], "2 predictions for 6 graphs"),
            (list("01010x"), "'x' is no label"),
            ({"a": [0] * 6, "b": [1] * 6}, "name the column"),
            ({"graph": [77], "predicted": [0]}, "no prediction is of a graph"),
        ],
    )
    def test_what_cannot_be_matched_is_refused(self, predictions, message):
        with pytest.raises(ExplorerError, match=message):
            explorer.audit(self.DATA, model="wl", predictions=predictions)

    def test_the_predictions_of_training_read_back_and_are_never_replaced(self, tmp_path):
        file = tmp_path / "p.csv"
        trained = explorer.train(nx.karate_club_graph(), "node", label="club", epochs=2, save_predictions=file)
        errors = explorer.audit(nx.karate_club_graph(), "club", "wl", predictions=file).to_dict()["errors"]
        assert 1 - errors["errors"] / errors["items"] == pytest.approx(trained.metrics["accuracy"])
        with pytest.raises(ExplorerError):
            explorer.audit(nx.karate_club_graph(), "club", "wl", predictions=file, errors=file)


class TestShortRuns:
    @pytest.fixture(autouse=True)
    def shorter(self, monkeypatch):
        monkeypatch.setattr(short_runs, "EPOCHS", 20)

    def test_where_the_ceiling_is_trivial_they_find_that_the_features_hold_the_label(self):
        random = np.random.default_rng(0)
        x = random.normal(size=(200, 2))
        data = {"x": Column(x), "label": Column.of_numbers(x[:, 0] > 0)}
        graph = replace(from_networkx(nx.gnm_random_graph(200, 900, 0)), node_data=data, default_features=("x",))
        found = explorer.audit(graph, model="gin", layers=2)
        runs = found.to_dict()["held_out"]["runs"]
        assert runs["features"]["mean"] > 0.95 > 0.7 > runs["structure"]["mean"] and runs["structure"]["spread"] > 0
        assert "does not limit" in found.summary[0] and "ignores the edges" in found.summary[2]
        assert explorer.audit(graph, model="gin", layers=2, held_out=False).held_out is None

    @pytest.mark.parametrize("is_signal", [True, False])
    def test_a_recommendation_is_said_to_help_only_if_it_does(self, is_signal):
        random = np.random.default_rng(1)
        labels = random.integers(2, size=200)
        hint = np.where(random.random(200) < 0.85, labels, 1 - labels) if is_signal else random.integers(50, size=200)
        graph = replace(cycle(200), node_data={"hint": Column.of_numbers(hint), "label": Column.of_numbers(labels)})
        found = explorer.audit(graph, model="gin", layers=0)
        assert found.recommendation.ceiling > found.ceiling
        assert found.to_dict()["recommendation"]["helps"] is is_signal
        assert ("does not help on held-out data" in found.summary[2]) is not is_signal

    def test_a_gain_must_hold_under_every_seed(self):
        runs = HeldOut("rmse", {"both": (1, 1, 1), "features": (0.5, 0.6, 1.01), "structure": (0.8, 0.7, 0.9)}, "")
        assert not runs.beats("features", "both") and runs.beats("structure", "both")
