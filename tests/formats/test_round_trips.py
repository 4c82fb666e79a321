import codecs
import gzip
import json
import random

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, from_networkx, read_graph, to_networkx, write_graph
from explorer.graph import Column, Graph
from explorer.graph.parts import union
from tests.formats.samples import edges, spelled_in_every_format, texts

AWKWARD = (
    *("=1+1", "<b>&", "100%_\\", "007", "7", "7.0", "NA", "nan", "-1", "-a", "@x", "#tag", "%", "//"),
    *("a,b", "a;b", "a b", "a\tb", "a\nb", "a|b", 'say "hi"', '"', "α", "𝔸", "source", "target", "id", "{}", "sep=;"),
    *("'=2", "=2", "''-", "Infinity", "a  b"),
)
RICH = (".graphml", ".gexf", ".json", ".json.gz")
TABLES = (".csv", ".tsv", ".edgelist")
KEEP = ReadOptions(keep_parallel=True)


def columns(length):
    def of(values):
        return st.lists(values, min_size=length, max_size=length)

    reals = st.floats(allow_nan=False, allow_infinity=False)
    return st.one_of(
        of(st.sampled_from((*AWKWARD, None))).map(Column.of_text),
        of(st.integers(-(2**62), 2**62)).map(Column.of_numbers),
        of(reals | st.just(np.nan)).map(Column.of_numbers),
        of(st.tuples(reals, reals)).map(Column.of_numbers),
    ).filter(lambda column: not column.missing.all())


@st.composite
def graphs(draw, attributes=True):
    names = draw(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6, unique=True))
    pairs = draw(st.lists(st.tuples(st.sampled_from(names), st.sampled_from(names)), min_size=1, max_size=8))
    fields = {"directed": draw(st.booleans())}
    if draw(st.booleans()):
        fields["relations"] = Column.of_text(draw(st.sampled_from(AWKWARD)) for _ in pairs)
    if attributes:
        keys = st.sampled_from(("label", "weight", "id", "source", "x", "y", "relation", "directed", "data", "<&>"))
        fields["node_data"] = draw(st.dictionaries(keys, columns(len(names)), max_size=3))
        fields["edge_data"] = draw(st.dictionaries(keys, columns(len(pairs)), max_size=3))
        if draw(st.booleans()):
            fields["node_types"] = Column.of_text(draw(st.sampled_from(AWKWARD)) for _ in names)
            fields["positions"] = np.random.default_rng(len(pairs)).normal(size=(len(names), 2))
    return Graph.from_edges(pairs, names, **fields)


def content(graph):
    return {
        "names": graph.names,
        "edges": edges(graph),
        "data": [texts(data) for data in (graph.node_data, graph.edge_data, graph.graph_data)],
        "text": [{name for name, c in data.items() if c.is_text} for data in (graph.node_data, graph.edge_data)],
        "roles": [None if column is None else column.texts() for column in (graph.node_types, graph.relations)],
        "positions": None if graph.positions is None else graph.positions.tolist(),
        "parts": graph.parts.tolist(),
    }


@pytest.mark.parametrize("suffix", RICH)
@given(graph=graphs())
def test_everything_written_reads_back_equal(tmp_path, suffix, graph):
    assert write_graph(graph, tmp_path / f"g{suffix}") == ()
    assert content(read_graph(tmp_path / f"g{suffix}", KEEP)) == content(graph)


@pytest.mark.parametrize("suffix", TABLES)
@given(graph=graphs(attributes=False))
def test_edge_tables_keep_names_direction_and_relations(tmp_path, suffix, graph):
    write_graph(graph, tmp_path / f"g{suffix}")
    back = read_graph(tmp_path / f"g{suffix}", KEEP)
    assert (edges(back), content(back)["roles"]) == (edges(graph), content(graph)["roles"])


@pytest.mark.parametrize("suffix", RICH)
def test_a_labelled_collection_stays_one(tmp_path, suffix):
    members = [Graph.from_edges([(0, 1)], range(n), graph_data={"label": Column.of_text([str(n)])}) for n in (2, 3)]
    write_graph(union(members), tmp_path / f"g{suffix}")
    assert content(read_graph(tmp_path / f"g{suffix}")) == content(union(members))


@pytest.mark.parametrize("suffix", (*RICH, *TABLES, ".g6", ".s6", ".d6"))
@pytest.mark.parametrize("pairs", [[(0, 1)], []])
def test_an_isolated_node_is_kept_or_its_loss_is_stated(tmp_path, suffix, pairs):
    notes = write_graph(Graph.from_edges(pairs, range(3)), tmp_path / f"g{suffix}")
    assert ("isolated node" in " ".join(notes)) == (suffix in TABLES)
    assert read_graph(tmp_path / f"g{suffix}").node_count == (2 * len(pairs) if suffix in TABLES else 3)


@pytest.mark.parametrize("seed", range(8))
def test_every_reader_gives_the_graph_that_was_spelled(read, seed):
    count = 3 + seed
    network = nx.compose(nx.gnp_random_graph(count, 0.3, seed), nx.random_labeled_tree(count, seed=seed))
    pairs = [(min(edge) + 1, max(edge) + 1) for edge in network.edges]
    for name, spelled in spelled_in_every_format(count, pairs).items():
        packed = [(name + ".gz", gzip.compress(spelled.encode()))] if isinstance(spelled, str) else []
        for file in [(name, spelled), *packed]:
            graph = read(*file)
            numbers = np.array(list(map(int, graph.names))) + (name == "gin.txt")
            found = np.sort(np.column_stack([numbers[graph.sources], numbers[graph.targets]]))
            assert (graph.node_count, sorted(map(tuple, found.tolist()))) == (count, sorted(pairs)), name


@pytest.mark.parametrize(
    "name", ["g.graphml", "g.gexf", "g.json", "g.gml", "g.dot", "g.net", "g.mtx", "g.col", "g.ttl"]
)
def test_a_format_is_recognised_under_another_suffix(read, name):
    spelled = spelled_in_every_format(3, [(1, 2), (2, 3)])[name]
    assert content(read("download.txt", spelled)) == content(read(name, spelled))


@pytest.mark.parametrize("size", [1, 2, 4, 7, 8, 16, 62, 63, 64, 130])
def test_graph6_and_sparse6_agree_with_networkx(tmp_path, read, size):
    choose = random.Random(size)
    for _ in range(6):
        network = nx.gnm_random_graph(size, choose.randrange(2 * size), choose.randrange(99))
        expected = (size, sorted(network.edges))
        for suffix, encode, decode in (
            (".g6", nx.to_graph6_bytes, nx.read_graph6),
            (".s6", nx.to_sparse6_bytes, nx.read_sparse6),
        ):
            graph = read(f"theirs{suffix}", encode(network))
            assert (graph.node_count, sorted(zip(graph.sources, graph.targets, strict=True))) == expected
            write_graph(graph, tmp_path / f"ours{suffix}")
            back = decode(tmp_path / f"ours{suffix}")
            assert (len(back), sorted(map(tuple, map(sorted, back.edges())))) == expected


def test_digraph6_follows_the_example_of_its_specification(read):
    assert edges(read("g.d6", "&DI?AO?")) == ["0>2", "0>4", "3>1", "3>4"]


def weighted(network, name=str):
    return sorted((*sorted([name(u), name(v)]), weight) for u, v, weight in network.edges(data="weight"))


@pytest.mark.parametrize(
    ("suffix", "reader"),
    [
        (".graphml", nx.read_graphml),
        (".gexf", nx.read_gexf),
        (".json", lambda path: nx.node_link_graph(json.loads(path.read_text()))),
        (".edgelist", nx.read_weighted_edgelist),
    ],
)
def test_networkx_reads_what_is_written(tmp_path, suffix, reader):
    karate = nx.karate_club_graph()
    write_graph(from_networkx(karate), tmp_path / f"g{suffix}")
    back = reader(tmp_path / f"g{suffix}")
    assert weighted(back) == weighted(karate)
    assert suffix == ".edgelist" or back.nodes["33"]["club"] == "Officer"


def as_json(layout):
    return lambda network, path: path.write_text(json.dumps(layout(network)))


@pytest.mark.parametrize(
    ("suffix", "writer"),
    [
        (".graphml", nx.write_graphml),
        (".gexf", nx.write_gexf),
        (".gml", nx.write_gml),
        (".net", nx.write_pajek),
        (".edgelist", nx.write_edgelist),
        (".txt", nx.write_weighted_edgelist),
        (".json", as_json(nx.node_link_data)),
        (".json", as_json(nx.adjacency_data)),
        (".json", as_json(nx.cytoscape_data)),
        (".json", as_json(nx.to_dict_of_dicts)),
        *(
            (f".{kind}", lambda network, path: igraph.Graph.from_networkx(network, "name").write(str(path)))
            for kind in ("graphml", "gml", "dot", "net", "ncol")
        ),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_networkx_and_igraph_write_is_read(tmp_path, suffix, writer):
    network = nx.les_miserables_graph()
    writer(network, tmp_path / f"g{suffix}")
    graph = read_graph(tmp_path / f"g{suffix}")

    def strengths(found):
        return sorted(strength for _, strength in found.degree(weight="weight"))

    assert (graph.summary(), strengths(to_networkx(graph))) == ("77 nodes, 254 edges", strengths(network))
    assert not graph.notes


def test_graphml_edge_ids_are_unique_even_if_they_were_not(tmp_path, read):
    listed = '<edge id="e" source="a" target="b"/><edge id="e" source="b" target="c"/>'
    write_graph(read("in.graphml", f"<graphml><graph>{listed}</graph></graphml>"), tmp_path / "out.graphml")
    assert sorted(key for _, _, key in nx.read_graphml(tmp_path / "out.graphml").edges(data="id")) == ["e0", "e1"]


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "g.graphml").write_text("old")
    with pytest.raises(ExplorerError, match="XML cannot hold"):
        write_graph(Graph.from_edges([("a", "\x01")]), tmp_path / "g.graphml")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_graph6_says_what_it_leaves_out(tmp_path):
    (note,) = write_graph(Graph.from_edges(["ab", "ba", "aa"], directed=True), tmp_path / "g.g6")
    assert all(loss in note for loss in ("node names", "direction", "self-loops", "repeated edges"))


def test_an_infinite_weight_is_written_as_other_programs_read_it(tmp_path):
    graph = Graph.from_edges([("Infinity", "b"), ("b", "c")], edge_data={"weight": Column(np.array([np.inf, -np.inf]))})
    for suffix in (*RICH, *TABLES):
        write_graph(graph, tmp_path / f"g{suffix}")
        back = read_graph(tmp_path / f"g{suffix}")
        assert (back.names, back.edge_data["weight"].values.tolist()) == (graph.names, [np.inf, -np.inf])
    strict = json.loads((tmp_path / "g.json").read_text(), parse_constant=pytest.fail)
    assert [edge["weight"] for edge in strict["edges"]] == [np.inf, -np.inf]
    assert ">-Infinity<" in (tmp_path / "g.graphml").read_text()


@pytest.mark.parametrize("suffix", [".edgelist", ".edges", ".txt"])
@pytest.mark.parametrize("pairs", [[("a", "b"), ("b", "a"), ("b", "é")], []])
def test_networkx_reads_a_directed_edge_list(tmp_path, suffix, pairs):
    write_graph(Graph.from_edges(pairs, directed=True), tmp_path / f"g{suffix}")
    assert list(nx.read_edgelist(tmp_path / f"g{suffix}", create_using=nx.DiGraph).edges) == pairs
    back = read_graph(tmp_path / f"g{suffix}")
    assert (back.directed, back.edge_count) == (True, len(pairs))


@pytest.mark.parametrize("directed", [False, True])
def test_networkx_reads_the_attributes_of_an_edge_list(tmp_path, directed):
    values = {"weight": Column(np.array([np.inf])), "tag": Column.of_text(["#1,  it's"])}
    graph = Graph.from_edges([("a", "b")], directed=directed, edge_data=values, relations=Column.of_text(["knows"]))
    assert write_graph(graph, tmp_path / "g.edgelist") == ()
    expected = {"relation": "knows", "weight": np.inf, "tag": "#1,  it's"}
    assert nx.read_edgelist(tmp_path / "g.edgelist").edges["a", "b"] == expected
    assert content(read_graph(tmp_path / "g.edgelist")) == content(graph)


def test_a_name_that_networkx_would_cut_gets_a_note(tmp_path):
    assert "“New York”" in write_graph(Graph.from_edges([("New York", "b")]), tmp_path / "g.edgelist")[0]


@pytest.mark.parametrize(("name", "is_marked"), [("Zoë", True), ("Zoe", False)])
def test_a_table_tells_excel_that_it_is_utf_8(tmp_path, name, is_marked):
    write_graph(Graph.from_edges([("a", "b"), ("b", name)]), tmp_path / "g.csv")
    assert (tmp_path / "g.csv").read_bytes().startswith(codecs.BOM_UTF8) == is_marked
    assert read_graph(tmp_path / "g.csv").names == ("a", "b", name)
