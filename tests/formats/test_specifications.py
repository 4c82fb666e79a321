"""What each format's specification allows beyond the plain case."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, read_graph
from tests.formats.samples import edges, texts

CASES = {
    "chains and subgraphs.dot": (
        "digraph { a -> {b c} -> d; subgraph s { e } subgraph s { f } -> a }",
        "a>b a>c b>d c>d e>a f>a",
    ),
    "ports and comments.dot": (
        '/* x */ GRAPH "g" {\n# 1\na:p:n -- "b" + "c" // -- z\n <<i>d</i>> -- -1.5 }',
        "a-bc <i>d</i>--1.5",
    ),
    "strict.dot": ('strict graph { rankdir=LR; a--b; b--a; "node", "x\\"y" -- a; 1--2 }', 'a-b node-a x"y-a 1-2'),
    "two graphs.gv": ("graph { a -- b } graph { a -- b }", "0:a-0:b 1:a-1:b"),
    "late direction.gml": (
        '# x\ngraph [ edge [ source "a" target 2 ] node [ id "a" ] node [ id 2 ] directed 1 ]',
        "a>2",
    ),
    "lists.net": ("*Vertices 4\n*Edgeslist\n1 2 3\n*Edges\n3 4", "1-2 1-3 3-4"),
    "empty arcs.net": ("*vertices 2\n*arcs\n*edges\n1 2", "1-2"),
    "two modes.net": ("*Vertices 3 1\n*Matrix\n1 0", "1>2"),
    "arcs.gr": ("c x\np sp 3 2\na 1 2 7\na 3 2 1", "1>2 3>2"),
    "pace.gr": ("p tw 3 2\n1 2\n2 3", "1-2 2-3"),
    "counted twice.col": ("p edge 2 2\ne 1 2", "1-2"),
    "tabs.sif": ("a b\tpp\tc d\te\nf", "a b-c d a b-e"),
    "trailing tab.sif": ("a pp b\t\nb pp c", "a-b b-c"),
    "not square.mtx": ("%%MatrixMarket matrix coordinate pattern general\n1 2 2\n1 1\n1 2", "r1-c1 r1-c2"),
    "places.json": ('{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}]}', "b-a"),
    "ids before places.json": ('{"nodes": [{"id": 1}, {"id": 0}], "links": [{"source": 0, "target": 1}]}', "0-1"),
    "equal names.json": ('{"nodes": [{"name": "a"}, {"name": "a"}], "links": [{"source": 0, "target": 1}]}', "0-1"),
    "simulated.json": (
        '{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": {"id": "a"}, "target": {"id": "b"}}]}',
        "a-b",
    ),
    "vis.json": ('{"nodes": [{"id": 1}, {"id": 2}], "edges": [{"from": 1, "to": 2}]}', "1-2"),
    "jgf.json": (
        '{"graph": {"directed": true, "nodes": {"a": {}, "b": {}}, "edges": [{"source": "a", "target": "b"}]}}',
        "a>b",
    ),
    "graphology.json": (
        '{"options": {"type": "directed"}, "nodes": [{"key": "a", "attributes": {"id": 5}}, {"key": "b"}],'
        ' "edges": [{"source": "a", "target": "b", "attributes": {}}]}',
        "a>b",
    ),
    "pairs.json": ("[[0, 1], [1, 2]]", "0-1 1-2"),
    "neighbours.json": ('{"a": ["b"], "b": ["a", "c"], "c": ["b"]}', "a-b b-c"),
    "mutual.gexf": (
        '<gexf><graph><edges><edge source="a" target="b" type="mutual"/></edges></graph></gexf>',
        "a>b b>a",
    ),
    "same edge id.graphml": (
        '<graphml><graph><edge id="e" source="a" target="b"/><edge id="e" source="a" target="b"/></graph></graphml>',
        "a-b a-b",
    ),
    "blank nodes.ttl": ("@prefix : <http://x/> . :a :p [ :p _:n ], <#me> .", "[1]>_:n :a>[1] :a>#me"),
    "redefined.ttl": ("@prefix : <http://x/> . :a :p :b . @prefix : <http://y/> . :a :p :c .", ":a>:b <http://y/a>>:c"),
}


@pytest.mark.parametrize("name", CASES)
def test_edges(read, name):
    text, expected = CASES[name]
    assert " ".join(edges(read(name, text, keep_parallel=True))) == expected


REFUSED = {
    "g.dot": ("graph {\na -> b }", "line 2: expected --"),
    "g.gml": ("graph [\nedge [ source 1 ] ]", "line 2: the edge has no source or no target"),
    "g.net": ("*Vertices 2\n*Edges\n1 3", "line 3: expected a node's number from 1 to 2"),
    "g.col": ("p edge 2 1\ne 0 1", "line 2: expected a node's number from 1 to 2"),
    "g.mtx": ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n0 1", "line 3: the entry is outside"),
    "g.sif": ("a pp b\na b", "line 2"),
    "g.ttl": ("<a> <b> <c> .\nx:a <b> <c> .", "line 2"),
    "g.g6": ("DQc\nDQ", "line 2"),
    "g.graphml": ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
    "ids.json": ('{"nodes": [{"id": 1}, {"id": "1"}], "links": []}', "rename one"),
    "package.json": ('{"name": "x", "version": "1"}', "no graph"),
    "other key.json": ('{"nodes": [1, 2], "arcs": [[1, 2]]}', '"arcs"'),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_fault_is_named_with_its_line(read, name):
    with pytest.raises(ExplorerError, match=REFUSED[name][1]):
        read(name, REFUSED[name][0])


def test_dot_defaults_hold_from_where_they_stand_to_the_end_of_their_subgraph(read):
    graph = read("g.dot", 'graph { a; node [k=1]; b; { node [k=2]; a; c } d [label="007"]; a--b [weight=3]; c--d }')
    assert texts(graph.node_data) == {"k": [None, "1", "2", "1"], "label": [None, None, None, "007"]}
    assert graph.edge_data["weight"].values.tolist() == [3, 1]


def test_gml_nodes_are_told_apart_by_id_and_a_repeated_edge_is_noted(read):
    nodes = 'node [ id 1 label "R&amp;D &#233;" v 1 v 2.5 ] node [ id 2 label "R&amp;D &#233;" v 3 v 4 ]'
    graph = read("g.gml", f"graph [ {nodes} edge [ source 1 target 2 ] edge [ source 1 target 2 ] ]")
    assert texts(graph.node_data) == {"label": ["R&D é"] * 2, "v": ["1 2.5", "3 4"]}
    assert edges(graph) == ["1-2"] and "Merged 1" in graph.notes[0]


def test_gexf_has_defaults_lists_kinds_and_nested_nodes(read):
    graph = read(
        "g.gexf",
        """<gexf xmlns="http://gexf.net/1.3"><graph><attributes class="node">
        <attribute id="0" title="size" type="float"><default>2</default></attribute>
        <attribute id="1" title="v" type="listinteger"/></attributes>
        <nodes><node id="a"><nodes><node id="b"><attvalues><attvalue for="0" value="5"/>
        <attvalue for="1" value="[1, 2]"/></attvalues></node></nodes></node></nodes>
        <edges><edge source="a" target="b" kind="x" weight="0.5"/><edge source="a" target="b" kind="y"/></edges>
        </graph></gexf>""",
    )
    assert (graph.names, texts(graph.node_data)) == (("b", "a"), {"size": ["5", "2"], "v": ["1 2", None]})
    assert (graph.relations.texts(), texts(graph.edge_data)) == (["x", "y"], {"weight": ["0.5", "1"]})


def test_a_pajek_project_has_relations_partitions_and_isolated_nodes(read):
    network = '*Network n\n*Vertices 3\n1 "a b"\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "hates"\n1 2 -1\n'
    graph = read("g.paj", network + "*Partition club\n*Vertices 3\n1\n1\n2\n")
    assert texts(graph.node_data) == {"label": ["a b", None, None], "club": ["1", "1", "2"]}
    assert (graph.relations.texts(), texts(graph.edge_data)) == (["likes", "hates"], {"weight": ["1", "-1"]})


def test_mixed_directions_are_noted_and_can_be_kept(read):
    text = "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3"
    assert "--directed" in read("g.net", text).notes[0]
    assert edges(read("g.net", text, directed=True)) == ["1>2", "2>3", "3>2"]


def test_rdf_literals_are_attributes_and_types_are_node_types(read):
    graph = read("g.ttl", '@prefix : <http://x/> . :a a :T ; :age 31 ; :says "<< hi", "ho"@en ; :p :b .')
    assert (edges(graph), graph.node_types.texts()) == ([":a>:T", ":a>:b"], [":T", None, None])
    assert texts(graph.node_data) == {":age": ["31", None, None], ":says": ["<< hi | ho", None, None]}
    assert "3 triples with a literal" in graph.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "y"),
    [
        ("g.dot", 'graph { a [pos="1,2!"] }', -2),
        ("g.gexf", '<gexf><graph><nodes><node id="a"><position x="1" y="2"/></node></nodes></graph></gexf>', -2),
        ("g.gml", "graph [ node [ id 0 graphics [ x 1.0 y 2.0 ] ] ]", 2),
        ("g.net", '*Vertices 1\n1 "a" 1 2 0', 2),
        ("g.cyjs", '{"elements": {"nodes": [{"data": {"id": "a"}, "position": {"x": 1, "y": 2}}]}}', 2),
        ("g.json", '{"nodes": [{"id": "a", "x": 1, "y": 2}], "links": []}', 2),
    ],
)
def test_a_drawing_stays_the_right_way_up(read, name, text, y):
    assert read(name, text).positions.tolist() == [[1, y]]


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.coo_array])
@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market_agrees_with_scipy(tmp_path, layout, symmetry):
    matrix = np.random.default_rng(0).normal(size=(7, 7)).clip(0)
    matrix = matrix if symmetry == "general" else matrix + matrix.T
    scipy.io.mmwrite(tmp_path / "g.mtx", layout(matrix), symmetry=symmetry)
    graph, found = read_graph(tmp_path / "g.mtx", ReadOptions(directed=True)), np.zeros((7, 7))
    found[graph.sources, graph.targets] = graph.edge_data["weight"].values
    np.testing.assert_allclose(found, matrix)


def test_a_json_list_of_graphs_is_a_labelled_collection(read):
    graph = read("g.json", '[{"edges": [[0, 1]], "label": "a"}, {"edges": [[1, 2]], "graph": {"label": "b"}}]')
    assert (edges(graph), graph.graph_data["label"].texts()) == (["0:0-0:1", "1:1-1:2"], ["a", "b"])
