"""info, analyze, explain, embed and compare, as a script uses them."""

import csv
import json

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.graph.parts import shuffled, side_by_side
from tests.sample_graphs import same_partition

FILES = {
    "five.txt": "1 2\n1 5\n2 5\n3 4\n4 5\n",
    "hexagon.txt": "a b\nb c\nc d\nd e\ne f\nf a\n",
    "triangles.txt": "a b\nb c\nc a\nd e\ne f\nf d\n",
    "repeats.csv": "source,target,weight\n30,10,1\n10,30,1\n10,20,2\n20,20,1\n",
    "three.g6": "".join(nx.to_graph6_bytes(nx.cycle_graph(n), header=False).decode() for n in (4, 4, 5)),
    "empty.txt": "",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


@pytest.fixture
def printed(capsys):
    def run(*arguments):
        assert main([part for argument in arguments for part in split(argument)]) == 0
        return capsys.readouterr().out

    def split(argument):
        return argument.split() if isinstance(argument, str) else [str(argument)]

    return run


@pytest.fixture
def answer(printed):
    return lambda *arguments: json.loads(printed(*arguments, "--json"))


def test_info_counts_after_merging_and_says_so(answer):
    found = answer("info repeats.csv")
    assert [found[key] for key in ("graphs", "nodes", "edges", "self_loops", "directed")] == [1, 3, 3, 1, False]
    assert any("Merged 1 repeated edge" in note for note in found["notes"])
    assert answer("info repeats.csv --directed")["edges"] == answer("info repeats.csv --keep-parallel")["edges"] == 4
    assert answer("info three.g6")["graphs"] == 3 and answer("info three.g6 --graph 2")["nodes"] == 5


def test_analyze_gives_a_class_for_each_name(answer):
    found = answer("analyze five.txt --layers 1")
    assert found["classes"] == [1, 3] and found["nodes"] == list("12534")
    assert found["ideal"] == found["actual"] and same_partition(found["ideal"], "aabca")
    assert answer("analyze five.txt --layers stable --model wl")["classes"] == [1, 3, 4]


def test_analyze_reads_as_sentences(printed):
    assert printed("analyze five.txt").splitlines() == [
        "GIN, 3 layers, on 5 nodes, 5 edges",
        "ideal classes from layer 0: 1  3  4  4 (stable at 2)",
        "actual classes at layer 3: 4",
        "1 group of colliding nodes:",
        "  1 and 2: symmetric",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause", "first_differ"),
    [
        ("five.txt 1 5 --layers 1", None, 1),
        ("five.txt 1 4 --layers 1", "depth", 2),
        ("five.txt 1 2", "symmetric", None),
        ("five.txt 1 5 --model mean", "aggregator", None),
        ("hexagon.txt triangles.txt", "beyond-wl", None),
        ("hexagon.txt triangles.txt a a", "beyond-wl", None),
        ("hexagon.txt five.txt B:1 B:2", "symmetric", None),
        ("hexagon.txt five.txt 1 a", None, 2),
        ("hexagon.txt five.txt 1 2", "symmetric", None),
        ("hexagon.txt hexagon.txt", "symmetric", None),
    ],
)
def test_explain_names_the_cause(answer, arguments, cause, first_differ):
    found = answer("explain", arguments)
    assert (found["collide"], found["cause"], found["first_differ"]) == (cause is not None, cause, first_differ)
    assert ("collide" if cause else "differ") in found["text"]


def test_embed_writes_each_row_with_its_name(printed):
    printed("embed repeats.csv --width 4 --out rows.csv")
    printed("embed repeats.csv --width 4 --out rows.npz")
    expected = explorer.embed(explorer.load("repeats.csv"), width=4)
    with open("rows.csv", newline="", encoding="utf-8-sig") as file:
        _, *rows = csv.reader(file)
    assert [row[0] for row in rows] == np.load("rows.npz")["nodes"].tolist() == ["30", "10", "20"]
    assert np.array_equal(np.array([row[1:] for row in rows], dtype=np.float32), expected)
    assert np.array_equal(np.load("rows.npz")["embeddings"], expected)


def test_compare_counts_pairs(answer):
    assert answer("compare hexagon.txt triangles.txt")["results"] == [False]
    assert answer("compare hexagon.txt five.txt")["separated"] == 1
    assert answer("compare three.g6 --all-pairs")["separated"] == 2
    assert answer("compare three.g6 --all-pairs --readout mean")["separated"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("info absent.txt", "absent.txt"),
        ("info empty.txt", "empty.txt"),
        ("info three.g6 --graph 3", "no graph 3"),
        ("analyze five.txt --model gni", "no model 'gni'"),
        ("analyze five.txt --layers -1", "stable"),
        ("analyze five.txt --layers 300", "limit of 256"),
        ("analyze five.txt --width 0", "width"),
        ("analyze five.txt --device cuda:99", "no device cuda:99"),
        ("analyze five.txt --device cuda:4096", "no device cuda:4096"),
        ("analyze five.txt --device cuda:007", "no device cuda:007"),
        ("analyze five.txt --device tpu", "device must be"),
        ("analyze five.txt --feature age", "no node attribute is named 'age'"),
        ("analyze five.txt --weight cost", "no edge attribute is named 'cost'"),
        ("analyze five.txt --hide-relation likes", "no relation is named 'likes'"),
        ("analyze five.txt --epsilon nan", "epsilon"),
        ("analyze five.txt --model mean --epsilon 1", "no option 'epsilon'"),
        ("explain five.txt 1 9", "no node is named '9'"),
        ("explain five.txt", "two of its nodes"),
        ("explain five.txt 1", "two of its nodes"),
        ("explain five.txt hexagon.txt 1 z", "no node is named 'z'"),
        ("explain five.txt 1 2 --budget nan", "seconds"),
        ("embed five.txt", "--out"),
        ("embed five.txt --out rows.doc", "csv"),
        ("embed five.txt --out nowhere/rows.csv", "cannot write"),
        ("embed five.txt --out rows.csv --layer 4", "no layer 4"),
        ("compare five.txt", "second graph"),
        ("compare three.g6 --pairs", "even number"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(capsys, tmp_path, arguments, cause):
    assert main(arguments.split()) == 2
    out, error = capsys.readouterr()
    assert out == "" and len(error.splitlines()) == 1 and cause in error
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)


@pytest.mark.parametrize(("name", "classes"), [("cora/cora.cites", 2301), ("email-Eu-core/email.txt", 972)])
def test_default_weights_reach_every_ideal_class_of_real_networks(answer, data, name, classes):
    found = answer("analyze", data / "networks" / name)
    assert found["classes"][3] == len(set(found["ideal"])) == len(set(found["actual"])) == classes


@pytest.mark.parametrize("model", ["gin", "sum", "mean", "max", "gcn", "gat"])
def test_default_weights_reach_every_ideal_class_of_molecules(answer, data, model):
    found = answer("analyze", data / "tu/MUTAG", "--model", model)
    assert found["actual"] == found["ideal"] and found["classes"][3] > 250


@pytest.mark.parametrize("model", ["gin", "gcn"])
def test_cora_beside_a_shuffled_copy_splits_no_node_from_its_twin(data, model):
    cora = explorer.load(data / "networks/cora/cora.cites")
    both = side_by_side(cora, shuffled(cora))
    rows = explorer.embed(both, model)
    assert np.array_equal(rows[: cora.node_count], rows[[both.index(f"B:{name}") for name in cora.names]])


@pytest.mark.parametrize(("name", "together"), [("graph8c.g6", 312), ("sr251256.g6", 105)])
def test_wl_leaves_the_published_pairs_together(answer, data, name, together):
    found = answer("compare", data / "expressiveness" / name, "--all-pairs --model wl")
    assert found["pairs"] - found["separated"] == together


@pytest.mark.parametrize(
    ("name", "separated"),
    [
        ("basic", {"wl": 0, "idgnn": 60, "3wl": 60, "4wl": 60, "exact": 60}),
        ("strongly_regular", {"wl": 0, "idgnn": 0, "3wl": 0, "4wl": 50, "exact": 50}),
        ("cfi", {"wl": 0, "3wl": 60}),
    ],
)
def test_brec_s_pairs_are_separated_as_published(answer, data, name, separated):
    path = data / "expressiveness" / "brec" / f"{name}.g6"
    assert {model: answer("compare", path, f"--pairs --model {model}")["separated"] for model in separated} == separated
