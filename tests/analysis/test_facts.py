"""Each sentence is read back as a reader would, and its claim is counted on the graph's own edges and attributes."""

import re
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from explorer.analysis.explain import explain
from explorer.analysis.facts import in_common, missed_by_wl, seen_by_model, seen_by_wl
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair
from explorer.analysis.run import Run
from explorer.graph import Column, Graph
from explorer.graph.generators import cycle, path
from explorer.graph.parts import union
from explorer.models import Settings
from tests.analysis.random_inputs import EDGES, FEATURES, random_collection
from tests.sample_graphs import drawn

WORDS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
NOUN = r"(in-|out-|)(neighbour|node)s?(?: \((.*?)\))? ?(.*)"
ONCE_PER_EDGE = ", counting a neighbour once for each edge"


def number(word):
    return 0 if word == "none" else WORDS.index(word) if word in WORDS else int(word)


class Reader:
    def __init__(self, run, classes_of):
        self.graph, self.classes_of = run.graph, classes_of
        self.direction = run.settings.direction if run.graph.directed else "ignored"
        self.nodes = {name: node for node, name in enumerate(run.graph.names)}

    def heard(self, node, prefix=""):
        """(neighbour, edge) for each edge. The prefix must be the right one for what the model hears."""
        assert prefix in {"incoming": ["in-"], "outgoing": ["out-"], "ignored": [""]}.get(self.direction, [prefix])
        found = []
        for edge, (u, v) in enumerate(zip(self.graph.sources.tolist(), self.graph.targets.tolist(), strict=True)):
            if v == node and prefix != "out-":
                found.append((u, edge))
            if u == node and prefix != "in-" and not (u == v and self.direction == "ignored"):
                found.append((v, edge))
        return found

    def edge_is(self, edge, words):
        columns = {**self.graph.edge_data, "relation": self.graph.relations}
        pairs = [part.split() for part in words.removeprefix("along edges with ").split(", ")] if words else []
        return all(columns[name].text(edge) == value for name, value in pairs)

    def matching(self, owner, words):
        prefix, noun, edge_words, trait = re.fullmatch(NOUN, words).groups()
        if trait.startswith("along edges with "):
            edge_words, trait = trait, ""
        if noun == "node":
            return [v for v in np.flatnonzero(self.graph.parts == owner) if self.has(v, trait)]
        return [v for v, edge in self.heard(owner, prefix) if self.edge_is(edge, edge_words) and self.has(v, trait)]

    def has(self, node, trait):
        if not trait:
            return True
        if found := re.fullmatch(r"of (in-|out-|)degree (\d+)", trait):
            return len(self.heard(node, found[1])) == int(found[2])
        if found := re.fullmatch(r"in the class of (\S+) at layer (\d+)", trait):
            classes = self.classes_of(int(found[2]))
            return classes[node] == classes[self.nodes[found[1]]]
        if found := re.fullmatch(r"with (?:exactly )?(\w+) ((?:in-|out-)?neighbour.*)", trait):
            count = len(self.matching(node, found[2]))
            return count > 0 if found[1] in ("a", "an") else count == number(found[1])
        return all(self.has_value(node, part) for part in trait.removeprefix("with ").split(" and "))

    def has_value(self, node, words):
        data = self.graph.node_data
        if found := re.fullmatch(r"no (\w+)", words):
            return data[found[1]].text(node) is None
        if found := re.fullmatch(r"the (\w+) of (\S+)", words):
            return data[found[1]].text(node) == data[found[1]].text(self.nodes[found[2]])
        if found := re.fullmatch(r"(\w+) from (\S+) to (\S+)", words):
            return float(found[2]) <= data[found[1]].values[node] <= float(found[3])
        name, value = words.split()
        return data[name].text(node) == value

    def within(self, node, steps, prefix):
        reached = {node}
        for _ in range(steps):
            reached |= {u for v in reached for u, _ in self.heard(v, prefix)}
        return reached

    def check(self, fact, owners, pooling="sum"):
        """`owners` maps the two names to nodes or graphs. Returns the form of the sentence."""
        clause = fact.clause.removesuffix(ONCE_PER_EDGE).replace("Graph ", "Graph")
        if found := re.fullmatch(r"only (\S+) is within (\w+) steps ?(\w*) of a node (.*)", clause):
            prefix = {"": "", "downstream": "in-", "upstream": "out-"}[found[3]]
            for name, node in owners.items():
                near = {v for v in self.within(node, number(found[2]), prefix) if self.has(v, found[4])}
                assert near == (set(fact.nodes) if name == found[1] else set()) and fact.nodes
            return "within"
        if found := re.fullmatch(r"only (\S+) has an? (.*)", clause):
            for name, owner in owners.items():
                assert bool(self.matching(owner, found[2])) == (name == found[1])
            assert set(fact.nodes) == set(self.matching(owners[found[1]], found[2]))
            return "only"
        if found := re.fullmatch(r"(\S+) has (\w+) (.*) out of (\w+) and (\S+) has (\w+) out of (\w+)", clause):
            everyone = re.match(NOUN, found[3]).expand(r"\1\2") if self.direction != "both" else "neighbour"
            everyone = "node" if found[3].startswith("node") else everyone
            shares = set()
            for name, count, total in (found.group(1, 2, 4), found.group(5, 6, 7)):
                assert len(self.matching(owners[name], found[3])) == number(count)
                assert len(self.matching(owners[name], everyone)) == number(total)
                shares.add(number(count) / number(total))
            assert len(shares) == 2 and pooling == "mean"
            return "share"
        if found := re.fullmatch(r"(\S+) has (\w+) ((?:in-|out-)?(?:neighbour|node).*) and (\S+) has (\w+)", clause):
            matches = [self.matching(owners[name], found[3]) for name in found.group(1, 4)]
            assert list(map(len, matches)) == [number(found[2]), number(found[5])]
            assert found[2] != found[5] and pooling == "sum"
            assert fact.clause.endswith(ONCE_PER_EDGE) or all(len(set(each)) == len(each) for each in matches)
            return "count"
        if found := re.fullmatch(r"they differ in (\w+)", clause):
            assert len({self.graph.node_data[found[1]].text(node) for node in owners.values()}) == 2
            return "input"
        first, own, second, other = re.fullmatch(r"(\S+) has (.*) and (\S+) has (.*)", clause).groups()
        assert self.has_value(owners[first], own) and self.has_value(owners[second], other)
        assert not self.has_value(owners[first], other)
        return "input"


def forms_checked(run, subjects, pooling):
    forms = []
    for subject in subjects:
        names = [name.replace(" ", "") for name in subject.each_name(run)]
        owners = dict(zip(names, (subject.first, subject.second), strict=True))
        is_graphs = isinstance(subject, GraphPair)
        by_wl = seen_by_wl(run, subject)
        assert (by_wl is None) == (subject.first_apart(run.wl_limit) is None)
        if by_wl is not None:
            forms.append(Reader(run, run.wl_limit.ideal).check(by_wl, owners))
        depth = subject.first_apart(run)
        if depth is not None and (by_model := seen_by_model(run, subject, depth)) is not None:
            forms.append(Reader(run, run.ideal).check(by_model, owners, run.settings.readout if is_graphs else pooling))
    return forms


@pytest.mark.parametrize("edges", [*EDGES, "outgoing"])
@pytest.mark.parametrize(("model", "pooling"), [("gin", "sum"), ("mean", "mean"), ("max", "max")])
def test_what_is_said_of_two_nodes_or_graphs_is_true(model, pooling, edges):
    forms = set()
    for seed, features in enumerate([*FEATURES.values(), ("size:bins=2",), (), ("sex",)]):
        graph = random_collection(seed, 3, edges if edges in EDGES else "both ways", 7, untidy=seed % 2 == 1)
        readout = ("sum", "mean", "max")[seed % 3]
        inputs = EDGES.get(edges, {"direction": edges})
        run = Run(graph, Settings(model=model, features=features, readout=readout, **inputs))
        nodes = [NodePair(*pair) for pair in combinations(range(graph.node_count), 2)][seed % 2 :: 2]
        forms |= set(forms_checked(run, [*nodes, GraphPair(0, 1), GraphPair(1, 2)], pooling))
    assert {"only", "count", "input"} <= forms


def from_networkx(graph):
    sources, targets = np.array(graph.edges).T
    return Graph(tuple(map(str, graph)), sources, targets)


def test_deep_differences_in_trees_are_true_and_name_no_class_as_a_rule():
    forms = []
    for seed in range(6):
        run = Run(from_networkx(nx.random_labeled_tree(22, seed=seed)), Settings(model="wl"))
        alike = [NodePair(u, v) for u, v in combinations(range(22), 2) if run.ideal(2)[u] == run.ideal(2)[v]]
        forms += forms_checked(run, alike, "sum")
    assert {"within", "only"} <= set(forms)
    assert seen_by_wl(Run(path(12), Settings()), NodePair(4, 5)).clause == (
        "only 4 is within four steps of a node of degree 1"
    )


def test_a_deep_difference_along_arrows_says_which_way():
    graph = Graph(tuple("abcdefg"), np.array([0, 1, 3, 4, 5]), np.array([1, 2, 4, 5, 6]), directed=True)
    run = Run(graph, Settings())
    assert forms_checked(run, [NodePair(2, 6)], "sum") == ["within", "within"]
    assert seen_by_wl(run, NodePair(2, 6)).clause == "only c is within two steps downstream of a node of in-degree 0"


def test_unused_data_is_blamed_only_with_a_fact_about_it():
    bonds = {"bond": Column.of_text(["single", "double"])}
    found = explain(Run(replace(drawn("a-b b-c"), edge_data=bonds), Settings()), NodePair(0, 2), 1)
    assert "is not given: only a has a neighbour along edges with bond single." in found.reason
    found = explain(Run(replace(drawn("a-b b-c"), edge_data=bonds), Settings(model="max")), NodePair(0, 1), 1)
    assert found.cause == "ignored" and "is not given. Using" in found.reason


def test_what_1wl_misses_is_true():
    said = set()
    for seed in range(5):
        graphs = [nx.random_regular_graph(2 + seed % 2, 10, seed=seed + 9 * side) for side in (0, 1)]
        graphs = [nx.Graph(sorted(graph.edges)) for graph in graphs]
        whole = nx.disjoint_union_all([nx.convert_node_labels_to_integers(graph) for graph in graphs])
        run = Run(union([from_networkx(nx.convert_node_labels_to_integers(graph)) for graph in graphs]), Settings())
        triangles = nx.triangles(whole)
        for u, v in combinations(range(20), 2):
            assert in_common(run, NodePair(u, v), 1) == f"Each has {WORDS[whole.degree[u]]} neighbours."
            fact = missed_by_wl(run, NodePair(u, v))
            sizes = [len(nx.node_connected_component(whole, node)) for node in (u, v)]
            if triangles[u] != triangles[v] and 0 in (triangles[u], triangles[v]):
                assert fact.clause == f"only {run.graph.names[u if triangles[u] else v]} lies on a triangle"
            elif fact is not None:
                counts = re.search(r"(?:on|of) (\w+) \w+ and \S+ (?:on|in one of) (\w+)$", fact.clause).groups()
                assert list(map(number, counts)) == (
                    sizes if "component" in fact.clause else [triangles[u], triangles[v]]
                )
            said.add(fact and fact.clause.split()[2])
    assert {"lies", "in"} <= said
    rings = Run(union([cycle(6), drawn("a-b b-c c-a d-e e-f f-d")]), Settings())
    assert missed_by_wl(rings, GraphPair(0, 1)).clause == "A has no triangles and B has two"


def test_an_early_layer_is_no_fault_of_the_model():
    graph = drawn("1-2 1-5 2-5 5-4 4-3")
    pair = NodePair(graph.index("1"), graph.index("4"))
    found = explain(Run(graph, Settings(layers=3)), pair, 1)
    assert f"{found.headline} {found.reason}" == (
        "1 and 4 look alike after one layer. Each has two neighbours. "
        "Layer 2 tells them apart: only 4 has a neighbour of degree 1."
    )
    assert found.evidence == (graph.index("3"),)
    assert (found.remedy.label, found.remedy.changes, found.remedy.layer) == ("Look at layer 2", {}, 2)
    assert explain(Run(graph, Settings(layers=1)), pair, 1).remedy.label == "Use 2 layers"


@pytest.mark.parametrize(
    ("graph", "links", "settings", "cause", "words"),
    [
        (path(6), LinkPair(0, 0, 2, 3), {}, "beyond-wl", "The ends of 0–2 are two steps apart and those of 0–3 three."),
        (path(6), LinkPair(0, 3, 2, 5), {}, "symmetric", "one link in the other's place"),
        (path(7), LinkPair(0, 0, 2, 1), {"layers": 1}, "depth", "only 1 has a neighbour of degree 1"),
        (path(7), LinkPair(3, 3, 0, 1), {"model": "mean"}, "aggregator", "0 has one neighbour and 1 has two."),
    ],
)
def test_links_get_a_cause_and_a_remedy_that_works(graph, links, settings, cause, words):
    run = Run(graph, Settings(**settings))
    found = explain(run, links, run.depth)
    assert (found.collide, found.cause) == (True, cause) and words in found.reason
    assert not links.collides(run.varied(**found.remedy.changes), found.remedy.layer)


def test_links_are_symmetric_exactly_where_networkx_finds_an_automorphism():
    graph = nx.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (0, 3)])
    automorphisms = list(nx.isomorphism.GraphMatcher(graph, graph).isomorphisms_iter())
    run = Run(from_networkx(graph), Settings(model="wl"))
    for (a, b), (c, d) in combinations(combinations(range(6), 2), 2):
        symmetric = any({image[a], image[b]} == {c, d} for image in automorphisms)
        assert (explain(run, LinkPair(a, c, b, d), 3).cause == "symmetric") == symmetric


def test_nodes_are_called_what_the_canvas_calls_them():
    graph = replace(path(3), node_data={"name": Column.of_text(["Ann", "Bo", "Cy"])})
    found = explain(Run(graph, Settings(model="wl")), NodePair(0, 1), 1)
    assert found.headline.startswith("Ann and Bo differ") and "Ann has one neighbour and Bo has two" in found.reason


def test_random_features_without_layers_are_not_said_to_lose_counts():
    found = explain(Run(path(3), Settings(model="random", layers=0)), NodePair(0, 1), 0)
    assert found.cause == "weights" and found.remedy.changes["layers"] > 0


@pytest.mark.parametrize("members", ["nearest", "all"])
def test_under_anchors_the_reason_is_a_distance_to_a_set(members):
    run = Run(path(7), Settings().changed(model="pgnn", anchors="3; 0,4", members=members))
    assert seen_by_model(run, NodePair(0, 6), 1).clause == (
        "0 is in anchor set 2 (nodes 0 and 4), and 6 is two steps from it"
    )


def test_an_unpainted_node_is_not_said_to_have_no_colour():
    colours = Column.of_text(["orange", None, None])
    run = Run(replace(path(3), node_data={"colour": colours}, default_features=("colour",)), Settings())
    assert seen_by_wl(run, NodePair(0, 2)).clause == "0 has colour orange and 2 is not painted"


def test_an_edge_attribute_is_said_to_be_of_the_edges():
    graph = replace(path(3), edge_data={"label": Column.of_text(["0", "1"])})
    run = Run(graph, Settings().changed(edge_feature="label"))
    assert seen_by_wl(run, NodePair(0, 2)).clause == "only 0 has a neighbour along edges with label 0"


def test_what_only_one_node_has_is_named_before_a_count():
    paint = Column.of_text([None, None, None, None, None, "orange"])
    graph = replace(Graph.from_edges(["ab", "ac", "de", "df"]), node_data={"colour": paint})
    found = explain(Run(graph, Settings(model="wl", features=("colour",))), NodePair(0, 3), 1)
    assert found.reason.endswith("only d has a neighbour with colour orange.") and found.evidence == (5,)


def test_features_that_a_model_adds_are_not_called_the_input():
    run = Run(union([cycle(6), Graph.from_edges(["ab", "bc", "ca", "de", "ef", "fd"])]), Settings(model="idgnn-fast"))
    assert explain(run, GraphPair(0, 1), 3).reason.startswith("ID-GNN-Fast adds closed walks to the input")
