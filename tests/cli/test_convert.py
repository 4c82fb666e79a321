import csv
import json

import networkx as nx
import pytest

from explorer.cli.program import run_program


@pytest.fixture
def convert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_gml(nx.karate_club_graph(), "karate.gml")
    return lambda *arguments: run_program(["convert", "karate.gml", *arguments])


def groups(colours):
    return {frozenset(str(node) for node in colours if colours[node] == colour) for colour in colours.values()}


@pytest.mark.parametrize("out", ["k.graphml", "k.gexf.gz", "k.json", "k.csv", "k.g6", "k.s6", "k.gnnx"])
def test_what_is_converted_opens_as_the_same_graph(convert, capsys, out):
    assert convert(out) == 0
    capsys.readouterr()
    run_program(["info", out, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert (found["nodes"], found["edges"]) == (34, 78)
    assert "wl_0" not in found["node_attributes"]


@pytest.mark.filterwarnings("ignore")
def test_colours_are_the_classes_that_networkx_finds(convert):
    convert("k.graphml", "--colours")
    network = nx.karate_club_graph()
    nx.set_node_attributes(network, "x", "start")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(network, node_attr="start", iterations=3)
    for layer in (1, 2, 3):
        written = nx.get_node_attributes(nx.read_graphml("k.graphml"), f"wl_{layer}")
        assert groups(written) == groups({node: found[layer - 1] for node, found in hashes.items()})


def test_an_edge_list_carries_the_colours_of_both_ends(convert, tmp_path):
    convert("k.csv", "--layers", "1")
    rows = list(csv.DictReader((tmp_path / "k.csv").read_text().splitlines()))
    written = {row[end]: row[f"wl_1_{end}"] for row in rows for end in ("source", "target")}
    assert groups(written) == groups(dict(nx.karate_club_graph().degree))


@pytest.mark.parametrize(("out", "cause"), [("k.docx", "cannot write this format"), ("absent/k.csv", "cannot write")])
def test_a_bad_destination_gets_one_line(convert, capsys, out, cause):
    assert convert(out) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert out in line and cause in line
