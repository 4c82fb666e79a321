"""Scores, witnesses, what a model cannot count, the arrows of the ladder, and the place of the user's model."""

import csv
import json
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import pytest
import torch

import explorer
from explorer.analysis.hierarchy import Hierarchy
from explorer.analysis.placement import place
from explorer.cli import main
from explorer.graph import generators
from explorer.library import hard
from explorer.library.separating_pairs import STRICT_ARROWS, separating_pair
from explorer.models import Settings
from tests import own_models
from tests.benchmarks.brec_scores import CATEGORIES, TABLE
from tests.sample_graphs import run_of

MODELS = Path(__file__).parents[1] / "hierarchy_models.py"
HEXAGON = nx.cycle_graph(6)
TRIANGLES = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))


def from_graph6(text):
    return nx.from_graph6_bytes(text.encode())


def to_networkx(graph):
    plain = nx.empty_graph(graph.node_count)
    plain.add_edges_from(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    return plain


def induced_copies(graph, pattern):
    subsets = map(graph.subgraph, combinations(graph, len(pattern)))
    return sum(each.size() == pattern.size() and nx.is_isomorphic(each, pattern) for each in subsets)


@pytest.fixture
def folder(tmp_path):
    pairs = {"easy_ones": [HEXAGON, TRIANGLES, HEXAGON, HEXAGON], "hard": map(to_networkx, hard.shrikhande_and_rook())}
    for name, graphs in pairs.items():
        (tmp_path / f"{name}.g6").write_bytes(b"".join(nx.to_graph6_bytes(each, header=False) for each in graphs))
    (tmp_path / "README.txt").write_text("Two files of pairs.\n")
    return tmp_path


@pytest.mark.parametrize("model", [model for model in TABLE if model != "3wl"])
def test_the_small_categories_of_brec_give_the_known_scores(data, model):
    names = ["basic", "regular", "extension"]
    found = explorer.score([data / "expressiveness" / "brec" / f"{name}.g6" for name in names], [model])
    assert found.scores == {model: {name: TABLE[model][CATEGORIES.index(name)] for name in names}}


def test_a_folder_is_scored_and_written_in_every_format(folder, capsys):
    arguments = ["score", str(folder), "--model", "wl", "subgraph", "--model", "gsn", "--pattern-size", "4"]
    for suffix in ("csv", "md", "tex"):
        assert main([*arguments, "--json", "--out", str(folder / f"table.{suffix}")]) == 0
        assert json.loads(capsys.readouterr().out)["scores"] == {
            "wl": {"easy_ones": 0, "hard": 0},
            "subgraph": {"easy_ones": 1, "hard": 0},
            "gsn": {"easy_ones": 1, "hard": 1},
        }
    rows = list(csv.reader((folder / "table.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows[:2] == [["Model", "easy_ones", "hard", "Total"], ["Pairs", "2", "1", "3"]]
    assert "| GSN | 1 | 1 | 2 |" in (folder / "table.md").read_text()
    latex = (folder / "table.tex").read_text()
    assert r"easy\_ones" in latex and r"GSN & 1 & 1 & 2 \\" in latex and r"\bottomrule" in latex


@pytest.mark.parametrize(
    ("options", "message"),
    [({"out": "table.xls"}, ".tex"), ({"sharing": "all"}, "no model has"), ({"models": []}, "needs a model")],
)
def test_a_bad_request_for_a_score_is_named(folder, options, message):
    with pytest.raises(explorer.ExplorerError, match=message):
        explorer.score(folder, **{"models": ["wl"], **options})


def test_a_model_past_its_limit_leaves_the_rest_of_the_table():
    found = explorer.score({"long": [generators.path(401)] * 2}, ["spd,distance=resistance", "wl"])
    assert found.totals == {"spd,distance=resistance": None, "wl": 0} and "limited to" in found.text


class FaintTriangles(torch.nn.Module):
    def forward(self, x, edge_index):
        adjacency = x.new_zeros(len(x), len(x)).index_put(tuple(edge_index), x.new_ones(1))
        return x + 1e-8 * adjacency.matrix_power(3).diagonal()[:, None]


def test_a_near_miss_is_counted():
    pairs = {"pairs": [HEXAGON, TRIANGLES, HEXAGON, HEXAGON]}
    found = explorer.score(pairs, [FaintTriangles()])
    assert list(found.scores.values()) == list(found.near_misses.values()) == [{"pairs": 1}]
    rough = explorer.score(pairs, [FaintTriangles()], dtype="float32")
    assert list(rough.totals.values()) == [0] and "Near misses" in rough.text


@pytest.mark.parametrize(
    ("name", "size", "words"),
    [("hexagon", 3, "triangles"), ("shrikhande", 4, "8 cliques of 4"), ("decalin", 5, "2 chordless 5-cycles")],
)
def test_the_witness_is_a_pattern_with_the_counts_of_brute_force(name, size, words):
    graphs = separating_pair(name)
    found = explorer.explain(*graphs, model="wl")
    witness = found.to_dict()["witness"]
    pattern = from_graph6(witness["pattern"])
    assert len(pattern) == size and words in found.text
    assert witness["counts"] == [induced_copies(to_networkx(graph), pattern) for graph in graphs]


def test_without_a_small_pattern_it_says_so():
    two_rings = nx.disjoint_union(nx.cycle_graph(10), nx.cycle_graph(10))
    found = explorer.explain(nx.cycle_graph(20), two_rings, model="wl")
    assert found.witness is None and "No small pattern" in found.text
    assert "pattern" not in explorer.explain(HEXAGON, HEXAGON, model="wl").text


def count_of(name, graph):
    if name == "cut-vertex":
        return len(list(nx.articulation_points(graph)))
    if name == "cut-edge":
        return len(list(nx.bridges(graph)))
    size = int(name[-1])
    found = nx.simple_cycles(graph, size) if name.startswith("cycle") else nx.enumerate_all_cliques(graph)
    return sum(len(nodes) == size for nodes in found)


def test_wl_counts_no_cycle_and_sees_no_cut():
    table = explorer.find(fails="wl", counts="all")
    assert all(all(row.values()) for row in table.cannot.values())
    for name, row in table.cells.items():
        graphs = [from_graph6(text) for text in row["graph"].graph6]
        assert row["graph"].counts == [count_of(name, graph) for graph in graphs] and len(set(row["graph"].counts)) == 2
        assert not explorer.compare(*graphs, "wl").separated


@pytest.mark.parametrize(
    ("model", "cannot", "no_counterexample"),
    [
        ("3wl", ["cycle:8", "clique:4"], ["cycle:3", "cycle:4", "cycle:5", "cycle:6", "cycle:7"]),
        ("spd", ["cut-vertex"], ["cut-edge"]),
        ("spd,distance=resistance", ["clique:4"], ["cut-vertex"]),
        ("gsn", ["cycle:5"], ["clique:4", "pattern:a-b,b-c,c-a,c-d"]),
    ],
)
def test_the_known_results_on_counting(model, cannot, no_counterexample):
    table = explorer.find(fails=model, counts=[*cannot, *no_counterexample])
    assert [list(row.values()) for row in table.cannot.values()] == [
        *([True, True] for _ in cannot),
        *([False, False] for _ in no_counterexample),
    ]
    assert "no counterexample up to 7 nodes" in table.text and " can " not in table.text


def test_the_users_model_is_asked_what_it_counts():
    table = explorer.find(fails=f"{own_models.FILE}:Triangles", counts=["triangles", "cycle:5"], level="graph")
    assert table.cannot == {"triangles": {"graph": False}, "cycle:5": {"graph": True}}


@pytest.mark.parametrize(("weaker", "stronger"), STRICT_ARROWS)
def test_the_pair_of_an_arrow_shows_it_to_be_strict(weaker, stronger):
    graphs = separating_pair(STRICT_ARROWS[weaker, stronger])
    assert not explorer.compare(*graphs, weaker).separated and explorer.compare(*graphs, stronger).separated


@pytest.mark.parametrize("level", ["node", "graph"])
def test_every_arrow_on_plain_input_has_a_pair(level):
    covers = Hierarchy(run_of(generators.cycle(5), "gin"), level).covers()
    assert len(covers) > 15
    assert [arrow for arrow in covers if not STRICT_ARROWS.keys() & product(*arrow)] == []


@pytest.mark.parametrize(("model", "reference"), [("PPGN", "3wl"), ("NodeMarking", "subgraph,sharing=none")])
def test_networks_past_wl_are_placed_at_their_bounds(model, reference):
    placement = place(Settings(model=f"{MODELS}:{model}"))
    assert [each.name for each in placement.at_least] == [each.name for each in placement.at_most] == [reference]


def test_check_gives_a_witness_each_way():
    model = f"{own_models.FILE}:Triangles"
    placement = explorer.check(model, HEXAGON).to_dict()["placement"]
    assert placement["at_least"] == ["wl"] and "gsn" in placement["at_most"]
    for way, separates in (("beyond", True), ("short", False)):
        graphs = [from_graph6(text) for text in placement["references"]["spd"][way]["graph6"]]
        assert explorer.compare(*graphs, model).separated is separates
        assert explorer.compare(*graphs, "spd").separated is not separates


@pytest.mark.parametrize(("name", "tier"), [("Triangles", "Between 1-WL and 3-WL"), ("Sum", "Equal to 1-WL")])
def test_the_ladder_lists_the_users_model_where_it_is_measured(name, tier):
    model = f"{own_models.FILE}:{name}"
    result = explorer.ladder(HEXAGON, TRIANGLES, model=model)
    assert result.to_dict()["tiers"][model] == tier
    above, _, _ = result.text.partition(result.models[model].label + " ")
    assert [line for line in above.splitlines() if line.endswith(":")][-1] == f"{tier}:"
    assert any("measured, and not proved" in note for note in result.notes)


def test_the_users_model_is_a_rung_of_the_ladder():
    for name, separates in (("Triangles", True), ("Sum", False)):
        rungs = explorer.ladder(HEXAGON, TRIANGLES, model=f"{own_models.FILE}:{name}").separates
        assert list(rungs.items())[-1] == (f"{own_models.FILE}:{name}", separates)
