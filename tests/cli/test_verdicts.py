"""Verdicts whose right value is known by hand, from the command line."""

import json

import networkx as nx
import pytest

from explorer.cli import main

FILES = {
    "forks.txt": "p a\np b\nq c\nq d\n",
    "cars.csv": (
        "id,paint,body,label\np,red,bus,1\nq,red,bus,0\na,red,van,0\nb,blue,cab,0\nc,red,cab,0\nd,blue,van,0\n"
    ),
    "loads.csv": "id,load\np,0.25\nq,0.25\na,0.1\nb,0.7\nc,0.3\nd,0.5\n",
    "between.txt": "p a\np b\nq a\nq b\nq c\n",
    "heights.csv": "id,height\np,0.5\nq,0.5\na,1.25\nb,9.5\nc,4.75\n",
    "claw.txt": "h a\nh b\nh c\n",
    "paw.txt": "h a\nh b\nh c\nb c\n",
    "short.txt": "a b\nb c\nc d\nx y\n",
    "fork.txt": "a b\nx y\ny z\nz w\nw x\n",
    "flows.csv": "source,target,weight\na,b,3\nc,d,1.5\nd,e,1.5\ne,c,1.5\n",
    "roads.csv": "source,target,surface,lanes,road name\na,b,tar,2,High\nb,c,tar,4,Low\n",
    "line.txt": "a b\nb c\n",
    "people.csv": "id,name,label,split,train_mask\na,Ann,x,train,1\nb,Bo,x,train,1\nc,Cy,y,test,0\n",
    "teams.csv": "id,name,team\na,Ann,red\nb,Bo,red\nc,Cy,blue\n",
    "hexagon.txt": "a b\nb c\nc d\nd e\ne f\nf a\n",
    "triangles.txt": "a b\nb c\nc a\nx y\ny z\nz x\n",
    "triangle.txt": "a b\nb c\nc a\n",
    "bowtie.txt": "0 1\n0 2\n1 2\n2 3\n3 4\n3 5\n4 5\n",
}
TWO_CATEGORIES = "forks.txt --nodes cars.csv --feature paint --feature body --layers 1"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


@pytest.fixture
def printed(capsys):
    def run(command):
        assert main(command.split()) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def answer(printed):
    return lambda command: json.loads(printed(command + " --json"))


@pytest.mark.parametrize("model", ["gin", "sum", "mean", "gcn", "rgcn", "idgnn"])
@pytest.mark.parametrize("given", [TWO_CATEGORIES, "forks.txt --nodes loads.csv --feature load --layers 1"])
def test_inputs_that_add_up_alike_collide_in_every_command(answer, model, given):
    found = answer(f"explain {given} p q --model {model}")
    assert (found["collide"], found["cause"], found["verdict"]) == (True, "input", "exact") and found["remedy"]
    analysis = answer(f"analyze {given} --model {model}")
    classes = dict(zip(analysis["nodes"], analysis["ideal"], strict=True))
    assert classes["p"] == classes["q"] and analysis["classes"] == [5, 5]
    separates = answer(f"ladder {given} --node p --node q")["separates"]
    assert separates[model] is False and separates["wl"] and separates["de"] and separates["gps"]


def test_the_ceiling_knows_that_inputs_add_up_alike(printed):
    assert "cannot pass 83.33%" in printed(f"audit {TWO_CATEGORIES} --label label")


def test_a_maximum_of_numbers_is_only_a_bound_and_adds_nothing(answer):
    given = "between.txt --nodes heights.csv --feature height --layers 1 --model max"
    found = answer(f"explain {given} p q")
    assert (found["collide"], found["cause"], found["verdict"]) == (True, "input", "bound")
    assert "4.75 lies between 1.25 and 9.5" in found["text"] and "add up" not in found["text"]
    assert answer(f"analyze {given}")["verdict"] == "bound"
    assert answer(f"analyze {given.replace('height ', 'height:category ')}")["verdict"] == "exact"
    ladder = answer(f"ladder {given} --node p --node q")
    assert (ladder["verdicts"]["max"], ladder["verdicts"]["gin"]) == ("bound", "exact")


def test_max_readout_is_only_a_bound_and_the_weights_are_not_blamed(answer, printed):
    given = "claw.txt paw.txt --model sum --readout max --layers 1"
    assert answer(f"compare {given}")["verdict"] == "bound" and "upper bound" in printed(f"compare {given}")
    found = answer(f"explain {given}")
    assert (found["cause"], found["verdict"], found["remedy"]) == ("readout", "bound", "Use sum readout")
    assert "may separate" in printed(f"ladder {given}")
    assert answer("compare claw.txt paw.txt --model sum")["verdict"] == "exact"
    assert answer("compare claw.txt paw.txt --model wl --readout max")["verdict"] == "exact"


def test_the_readout_does_not_weaken_wl(answer):
    """Both have ends and middles only, but in other numbers."""
    nx.write_edgelist(nx.disjoint_union_all([nx.path_graph(2)] * 2 + [nx.cycle_graph(3)]), "few.txt", data=False)
    nx.write_edgelist(nx.disjoint_union(nx.path_graph(2), nx.cycle_graph(5)), "many.txt", data=False)
    found = answer("explain few.txt many.txt --model mean --readout max")
    assert found["cause"] == "aggregator" and "1-WL separates them at round 1" in found["text"]
    assert found["remedy"] == "Switch to GIN (sum), with sum readout"


@pytest.mark.parametrize(("readout", "separated"), [("sum", 1), ("mean", 0), ("max", 0)])
def test_only_a_sum_readout_counts_the_nodes(answer, readout, separated):
    given = f"triangle.txt hexagon.txt --readout {readout} --layers 2"
    assert answer(f"compare {given}")["separated"] == separated
    found = answer(f"explain {given}")
    assert found["cause"] == (None if separated else "readout")
    assert found["distance"] == pytest.approx(separated / 2, abs=1e-6)


@pytest.mark.parametrize(("readout", "separated"), [("sum", 1), ("mean", 0)])
def test_random_features_keep_to_the_readout_too(answer, readout, separated):
    found = answer(f"compare triangle.txt triangles.txt --model random --layers 2 --readout {readout}")
    assert found["separated"] == separated


@pytest.mark.parametrize("model", ["gin", "sum", "wl"])
def test_summed_weights_are_not_the_limit_of_message_passing(answer, model):
    found = answer(f"explain flows.csv a c --weight weight --model {model}")
    assert found["cause"] == "aggregator" and "(weight, colour) pairs" in found["text"] and found["remedy"]
    assert answer("explain flows.csv a c --weight weight --model mean")["collide"] is False


def test_unused_attributes_are_the_cause_unless_they_are_names_labels_or_splits(answer):
    found = answer("explain roads.csv a c --undirected")
    assert (found["cause"], found["remedy"]) == ("ignored", "Use the edge attribute 'lanes'")
    assert answer("explain roads.csv a c --undirected --edge-feature surface")["cause"] == "ignored"
    assert not answer("explain roads.csv a c --undirected --edge-feature lanes --edge-feature surface")["collide"]
    found = answer("explain line.txt a c --nodes teams.csv")
    assert (found["cause"], found["remedy"]) == ("ignored", "Use the node attribute 'team'")
    found = answer("explain line.txt a c --nodes people.csv")
    assert found["cause"] == "symmetric" and "on this input" in found["text"]


def test_a_collision_of_anchors_is_not_blamed_on_an_aggregator(answer):
    assert answer("explain bowtie.txt 0 3 --model pgnn --anchors 2 --layers 1")["cause"] == "anchors"


def by_tier(text):
    """The ladder's text as {tier: {model: outcome}}."""
    tiers = {}
    for line in text.splitlines()[1:]:
        if not line.startswith(" "):
            rungs = tiers.setdefault(line.removesuffix(":"), {})
        else:
            label, outcome, *_ = (cell.strip() for cell in line.split("  ") if cell)
            rungs[label] = outcome
    return tiers


def test_the_ladder_of_a_hexagon_and_two_triangles(printed):
    never, gps = "does not separate", "Transformer (random walks)"
    tiers = by_tier(printed("ladder hexagon.txt triangles.txt"))
    assert tiers.pop("Outside the order").keys() == {"GSN", "P-GNN", "Random features"}
    assert tiers == {
        "Below 1-WL": dict.fromkeys(
            ["GCN (mean-pool)", "GraphSAGE (MLP + max-pool)", "GCN (Kipf)", "GAT", "RGCN", "HGT"], never
        ),
        "Equal to 1-WL": dict.fromkeys(["1-WL", "GIN", "Sum (GraphConv)"], never),
        "Between 1-WL and 3-WL": {
            "ID-GNN-Fast": "separates, 3 layers",
            "ID-GNN": "separates, 3 layers",
            "Distance encoding": "separates, 2 layers",
            gps: "separates, 1 layer",
            "SPD-WL": "separates, 1 round",
            "Subgraph WL": "separates, 2 rounds",
        },
        "3-WL and above": {
            "3-WL": "separates, 2 rounds",
            "4-WL": "separates, 2 rounds",
            "Exact (symmetry)": "separates",
        },
    }


def test_the_ladder_of_two_nodes_that_only_counting_separates(answer):
    found = answer("ladder claw.txt --node h --node a")
    assert {model for model, separates in found["separates"].items() if not separates} == {
        *("mean", "max", "gat", "rgcn", "hgt")
    }
    assert found["layers"]["gin"] == 1
    symmetric = answer("ladder claw.txt --node a --node b")["separates"]
    assert {model for model, separates in symmetric.items() if separates} <= {"pgnn"}


def test_edge_weights_take_a_mean_out_of_the_order(answer):
    found = answer("ladder flows.csv --node a --node c --weight weight")
    assert found["separates"]["mean"] and not found["separates"]["wl"]
    assert (found["tiers"]["mean"], found["tiers"]["sum"]) == ("Outside the order", "Equal to 1-WL")


def test_ladder_and_explain_read_names_by_one_rule(printed):
    def names(nodes):
        return printed("ladder hexagon.txt triangles.txt --layers 1 --node " + " --node ".join(nodes)).splitlines()[0]

    for nodes, expected in ((["a", "a"], "A:a and B:a"), (["x", "f"], "B:x and A:f"), (["B:a", "b"], "B:a and B:b")):
        assert names(nodes) == expected
        assert printed("explain hexagon.txt triangles.txt " + " ".join(nodes)).startswith(expected)
    assert names("xaab") == "The links B:x–B:a and B:a–B:b"
