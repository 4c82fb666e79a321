"""A function's result says what its command prints, and shows itself in a notebook."""

import json
import pickle
import re
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest

import explorer
from explorer.cli import main
from explorer.cli.program import all_commands
from tests import own_models
from tests.symbolic_links import skip_unless_linked, try_to_link

SUM = f"{own_models.FILE}:Sum"
MARKUP = '<b onclick="x">&'
CALLS = {
    "analyze path.txt --model mean --layers 2": lambda: explorer.analyze("path.txt", "mean", 2),
    "explain path.txt 1 2 --layers 1": lambda: explorer.explain("path.txt", 1, 2, layers=1),
    "explain ring.txt triangles.txt": lambda: explorer.explain("ring.txt", "triangles.txt"),
    "compare ring.txt triangles.txt --model 3wl": lambda: explorer.compare("ring.txt", "triangles.txt", "3wl"),
    "compare ring.txt path.txt --model pgnn": lambda: explorer.compare("ring.txt", "path.txt", "pgnn"),
    "compare four.g6 --pairs": lambda: explorer.compare("four.g6", pairs=True),
    "compare four.g6 --all-pairs": lambda: explorer.compare("four.g6", all_pairs=True),
    "ladder path.txt --node 0 --node 1": lambda: explorer.ladder("path.txt", nodes=[0, 1]),
    "audit path.txt --nodes teams.csv --label team": lambda: explorer.audit("path.txt", "team", nodes="teams.csv"),
    f"check ring.txt --model {SUM} --pairs four.g6": lambda: explorer.check(SUM, "ring.txt", pairs="four.g6"),
    "find --separates gin --not mean --level node": lambda: explorer.find(separates="gin", fails="mean", level="node"),
    "find --not gin --counts cycle:4": lambda: explorer.find(fails="gin", counts="cycle:4"),
    "find --not gin --counts cycle:4 --counts cut-edge": lambda: explorer.find(
        fails="gin", counts=["cycle:4", "cut-edge"]
    ),
    "score four.g6 --model wl --model spd": lambda: explorer.score("four.g6", models=["wl", "spd"]),
    "train path.txt --task injective --epochs 3": lambda: explorer.train("path.txt", "injective", epochs=3),
    "train path.txt --task injective --epochs 3 --seeds 2": lambda: explorer.train(
        "path.txt", "injective", epochs=3, seeds=2
    ),
    "figure path.txt --view trees --out t.svg": lambda: explorer.figure("path.txt", view="trees").save("t.svg"),
    "convert path.txt p.graphml --colours": lambda: explorer.save("path.txt", "p.graphml", colours=True),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    graphs = {"ring": nx.cycle_graph(6), "triangles": triangles, "path": nx.path_graph(5), "star": nx.star_graph(4)}
    for name, graph in graphs.items():
        nx.write_edgelist(graph, f"{name}.txt", data=False)
    Path("four.g6").write_bytes(b"".join(nx.to_graph6_bytes(graph, header=False) for graph in graphs.values()))
    Path("teams.csv").write_text("id,team\n0,x\n1,x\n2,y\n3,y\n4,y\n")


def pictures(page):
    return [b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', page)]


def without_times(text):
    return re.sub(r" +[\d.]+ m?s\b", "", text)


def test_every_command_with_a_result_is_compared_here():
    """`load` returns a graph and `embed` an array."""
    without_result = {"info", "embed", "lessons", "mark", "doctor", "launcher"}
    assert {command.split()[0] for command in CALLS} == set(all_commands()) - without_result


@pytest.mark.parametrize("command", CALLS)
def test_a_result_has_the_json_and_the_text_of_its_command(command, capsys):
    result = CALLS[command]()
    assert main([*command.split(), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert {**result.to_dict(), "seconds": None} == {**printed, "seconds": None}
    assert main(command.split()) == 0
    assert without_times(repr(result)) == without_times(capsys.readouterr().out.removesuffix("\n"))
    page = result._repr_html_()
    assert "<script" not in page and " id=" not in page
    assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in pictures(page))


def test_embed_writes_the_file_that_its_command_does():
    rows = explorer.embed("path.txt", layer=1, width=4, out="python.csv")
    assert main(["embed", "path.txt", "--layer", "1", "--width", "4", "--out", "command.csv"]) == 0
    assert Path("python.csv").read_text() == Path("command.csv").read_text()
    assert (rows == explorer.analyze("path.txt", width=4).embedding(1)).all()


def test_a_users_text_stays_text():
    graph = nx.relabel_nodes(nx.path_graph(4), {0: MARKUP})
    graph.name = MARKUP
    nx.set_node_attributes(graph, dict(zip(graph, [MARKUP, "b", "b", "c"], strict=True)), MARKUP)
    shown = [
        explorer.load(graph),
        explorer.analyze(graph),
        explorer.explain(graph, MARKUP, 3),
        explorer.ladder(graph, nodes=[MARKUP, 1]),
        explorer.audit(graph, MARKUP),
        explorer.check(own_models.Sum, graph),
    ]
    for result in shown:
        page = result._repr_html_()
        assert "&lt;b onclick" in page
        assert not any("<b " in text for text in [page, *pictures(page)])


def test_an_analysis_has_a_picture_for_each_layer_that_needs_no_script():
    page = explorer.refine(nx.path_graph(5), layers=2)._repr_html_()
    assert re.findall(r"<summary>(.*?)</summary>", page) == [
        "Layer 0: 1 ideal class",
        "Layer 1: 2 ideal classes",
        "Layer 2: 3 ideal classes",
    ]
    assert 'type="range" min="0" max="2"' in page and len(set(pictures(page))) == 3


@pytest.mark.parametrize(
    "data", [nx.path_graph(3000), nx.complete_graph(120), [nx.cycle_graph(9)] * 500], ids=["long", "dense", "many"]
)
def test_a_large_graph_stays_light_and_says_what_is_left_out(data):
    page = explorer.refine(data, layers=30)._repr_html_()
    assert len(page) < 1_000_000 and "The picture shows" in page and "Layer 30" in page


def test_an_explanation_can_be_sent_to_another_process():
    found = explorer.analyze("path.txt", layers=1).explain(1, 2)
    assert pickle.loads(pickle.dumps(found)).text == found.text


def test_a_project_brings_its_settings():
    explorer.save("path.txt", "work.gnnx", model="mean", layers=2, width=5)
    found = explorer.analyze("work.gnnx", model=None, layers=None)
    assert (found.to_dict()["model"], found.layers, found.embedding().shape) == ("mean", 2, (5, 5))


def test_modules_are_models_in_every_job():
    assert explorer.find(separates="gin", fails=own_models.Sum(1))._repr_html_()
    assert explorer.audit("path.txt", "team", own_models.Sum, nodes="teams.csv").ceiling == pytest.approx(3 / 5)
    assert explorer.check(own_models.Sum).score.separated == 0


def test_a_module_that_fits_only_its_own_data_is_still_checked():
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, {node: [1.0, node, 0.5] for node in graph}, "x")
    found = explorer.check(own_models.Sum(3), graph, feature="x:raw")
    assert found.score is None and found.nodes.classes == 4 and "Not tested" in found.text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explorer.audit("path.txt", widht=3), "audit has no option 'widht'; did you mean 'width'"),
        (lambda: explorer.train("path.txt", "node", qqq=None), "train has no option 'qqq'"),
        (lambda: explorer.train("path.txt", "node", epochs="5"), "epochs must be a whole number"),
        (lambda: explorer.refine("path.txt", feature="a", features="b"), "set the same thing"),
        (lambda: explorer.load("path.txt", width=3), "load has no option 'width'"),
        (lambda: explorer.ladder("path.txt", "ring.txt", budget=-1), "number of seconds"),
        (lambda: explorer.figure("path.txt", theme="pink"), "theme must be one of"),
        (lambda: explorer.figure("path.txt", set={"zoom": 2}), "no option 'zoom'"),
        (lambda: explorer.find(separates="gin", fails="mean", level="edge"), "level must be one of"),
        (lambda: explorer.check("gin"), "for your own model"),
        (lambda: explorer.save("path.txt", 3), "name of a file"),
    ],
)
def test_a_bad_keyword_is_named(call, message):
    with pytest.raises(explorer.ExplorerError, match=message):
        call()


def save_through_a_link(graph):
    skip_unless_linked("link.svg")
    explorer.figure(graph).save("link.svg")


@pytest.mark.parametrize(
    "write",
    [
        lambda graph: explorer.save(graph, "path.txt"),
        lambda graph: explorer.save([graph, graph], "teams.csv"),
        lambda graph: explorer.save("path.txt", "./path.txt"),
        lambda graph: explorer.embed(graph, out="teams.csv"),
        lambda graph: explorer.audit(graph, "team", report="teams.csv"),
        lambda graph: explorer.train(graph, "node", label="team", save_predictions="teams.csv"),
        save_through_a_link,
    ],
)
def test_no_function_writes_onto_a_file_that_its_graph_was_loaded_from(write):
    try_to_link("link.svg", "path.txt")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(explorer.ExplorerError, match="one of the inputs"):
        write(explorer.load("path.txt", nodes="teams.csv"))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
