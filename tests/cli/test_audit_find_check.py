import csv
import json
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.graph.generators import path
from explorer.models import Settings
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import save_project
from tests import own_models

LABEL = "<script>&=1+1"


@pytest.fixture
def command(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--json"]) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    return run


@pytest.fixture
def collection(tmp_path):
    """A hexagon, two triangles, a path and a star, in the GIN paper's format."""
    graphs = [nx.cycle_graph(6), nx.disjoint_union(*[nx.cycle_graph(3)] * 2), nx.path_graph(4), nx.star_graph(3)]
    lines = ["4"]
    for graph, label in zip(graphs, "0101", strict=True):
        lines += [f"{len(graph)} {label}", *(" ".join(map(str, [0, len(graph[v]), *graph[v]])) for v in graph)]
    (file := tmp_path / "set.txt").write_text("\n".join(lines))
    return file


def own(name):
    return f"{own_models.FILE}:{name}"


def test_audit_reports_three_models_unless_one_is_named(command, collection):
    found = command("audit", collection)
    assert found["items"] == 4 and list(found["models"]) == ["gin", "mean", "max"]
    assert [(p["layers"], p["distinct"], p["ceiling"]) for p in found["models"]["gin"][:2]] == [
        (0, 2, 0.5),
        (1, 3, 0.75),
    ]
    assert [(group["members"], group["cause"]) for group in found["groups"]] == [([0, 1], "beyond-wl")]
    assert list(command("audit", collection, "--model", "GCN")["models"]) == ["gcn"]
    assert list(command("audit", collection, "--model", own("Sum"))["models"]) == [own("Sum")]


class Elements(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_is_self_contained_and_draws_the_pairs(command, collection, tmp_path):
    command("audit", collection, "--report", tmp_path / "r.html", "--plot", tmp_path / "p.svg")
    page = Elements((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert page.tags.count("svg") == 2 and not {"src", "href"} & page.attributes and "75.00%" in page.texts
    assert "Best possible accuracy" in (tmp_path / "p.svg").read_text(encoding="utf-8")


def test_names_and_labels_stay_text_in_the_report(command, tmp_path):
    (tmp_path / "e.csv").write_text("source,target\n<b>,x\n")
    (tmp_path / "n.csv").write_text(f"id,<i>\n<b>,{LABEL}\nx,y\n")
    command(
        "audit", tmp_path / "e.csv", "--nodes", tmp_path / "n.csv", "--label", "<i>", "--report", tmp_path / "r.html"
    )
    page = Elements((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert (
        not {"script", "b", "i"} & set(page.tags)
        and "<b> (label " in "".join(page.texts)
        and LABEL in "".join(page.texts)
    )


def test_the_matrices_serve_scikit_learn(command, collection, tmp_path):
    from sklearn.svm import SVC

    command(
        "audit", collection, "--layers", 1, "--kernel", tmp_path / "k.npz", "--graph-embeddings", tmp_path / "e.csv"
    )
    saved = np.load(tmp_path / "k.npz")
    # Round 0 gives the product of the sizes; round 1 that of the degree histograms.
    assert saved["kernel"].tolist() == [[72, 72, 36, 24], [72, 72, 36, 24], [36, 36, 24, 22], [24, 24, 22, 26]]
    assert (
        SVC(kernel="precomputed", C=100).fit(saved["kernel"], saved["labels"]).score(saved["kernel"], list("0101"))
        == 0.75
    )
    _, *rows = csv.reader((tmp_path / "e.csv").read_text().splitlines())
    assert [row[:2] for row in rows] == [["0", "0"], ["1", "1"], ["2", "0"], ["3", "1"]]
    nodes = explorer.embed(explorer.load(collection), layers=1)
    np.testing.assert_allclose(np.array(rows[3][2:], dtype=float), nodes[16:].sum(axis=0), atol=1e-5)


def test_audit_refuses_the_label_as_a_feature_and_a_wrong_suffix(command, collection):
    assert "cannot be a --feature" in command("audit", collection, "--label", "label", "--feature", "label", status=2)
    assert ".npz, .csv and .tsv" in command("audit", collection, "--kernel", "k.mat", status=2)


def test_find_prints_graph6_and_saves_a_project_that_explains_it(command, tmp_path):
    found = command("find", "--separates", "gin", "--not", "mean", "--out", tmp_path / "pair.gnnx")
    assert sorted(nx.from_graph6_bytes(code.encode()).size() for code in found["graph6"]) == [2, 3]
    assert (found["complete_to"], found["smallest"]) == (3, True)
    assert command("explain", tmp_path / "pair.gnnx")["cause"] == "aggregator"


def test_find_gives_each_model_its_own_options(command):
    found = command("find", "--separates", "gin", "--not", "gin,epsilon=0", "--colours", 2, "--level", "node")
    assert found["graph6"] == ["A_", "A_"] and sorted(found["colours"][0]) == ["orange", "sky"]
    assert command("find", "--separates", "wl", "--not", "gin", "--epsilon", 0.25)["graph6"] is None


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--not", "gin,2"], "expected NAME=VALUE"),
        (["--not", "gin,layers=many"], "layers must be a whole number"),
        (["--not", "gin,heads=2"], "no option 'heads'"),
        (["--not", "mean", "--epsilon", 1], "neither model has the option --epsilon"),
        (["--not", "gin", "--colours", 0], "colours must be from 1"),
        (["--not", "gin", "--out", "pair.png"], "must end in .gnnx"),
    ],
)
def test_find_names_what_is_wrong(command, more, message):
    assert message in command("find", "--separates", "wl", *more, status=2)


def test_check_finds_where_a_model_falls_short_exceeds_or_depends_on_numbering(command, collection):
    mean, triangles, numbered = (
        command("check", collection, "--model", own(n)) for n in ("Mean", "Triangles", "Numbered")
    )
    assert mean["graphs"]["short"] == {"classes": 1, "witness": [2, 3]} and not mean["graphs"]["beyond"]["classes"]
    assert triangles["graphs"]["beyond"]["witness"] == [0, 1] and not triangles["nodes"]["short"]["classes"]
    assert [each["numbering_matters"] for each in (mean, triangles, numbered)] == [False, False, True]
    assert numbered["graphs"]["beyond"]["classes"] == 0
    assert mean["score"]["separated"] < triangles["score"]["separated"] < triangles["score"]["pairs"]


def test_check_scores_a_file_of_pairs_and_needs_no_graph(command, collection):
    found = command("check", "--model", own("Sum"), "--pairs", collection)
    assert found["score"] == {"pairs": 2, "separated": 1, "results": [False, True]}
    assert found["graphs"]["items"] == 156 and found["graphs"]["short"]["classes"] == 0
    assert "for your own model" in command("check", collection, status=2)


def test_a_table_of_embeddings_gets_the_same_check(command, collection, tmp_path):
    command("embed", collection, "--model", "mean", "--out", tmp_path / "rows.csv")
    found = command("check", collection, "--model", tmp_path / "rows.csv")
    assert found["graphs"]["short"]["witness"] == [2, 3] and found["numbering_matters"] is None


def test_what_a_model_prints_stays_out_of_the_json(command, collection, tmp_path):
    (tmp_path / "m.py").write_text("from tests.own_models import Sum\nprint('loading')")
    assert command("compare", collection, "--pairs", "--model", f"{tmp_path / 'm.py'}:Sum")["separated"] == 1


def test_a_project_never_runs_the_model_that_it_names(command, tmp_path):
    (tmp_path / "m.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    document = Document((Drawing.of(path(3)),), Settings(model=f"{tmp_path / 'm.py'}:make"))
    save_project(document, tmp_path / "p.gnnx")
    assert command("analyze", tmp_path / "p.gnnx")["model"] == "wl"
    command("check", tmp_path / "p.gnnx", status=2)
    command("find", tmp_path / "p.gnnx", "--separates", "gin", "--not", "mean")
    assert not (tmp_path / "ran").exists()
