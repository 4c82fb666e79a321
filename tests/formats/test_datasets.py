import csv

import numpy as np
import pytest

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, read_graph
from tests.formats.samples import edges, texts, zipped

TU = {
    "T_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n2, 2",
    "T_graph_indicator.txt": "1\n1\n2\n2\n2",
    "T_graph_labels.txt": "-1\n1",
    "T_node_labels.txt": "0\n1\n0\n0\n2",
    "T_node_attributes.txt": "1, .5\n2, .5\n3, .5\n4, .5\n5, 1e-3",
    "T_edge_labels.txt": "7\n7\n8\n8\n9",
    "README.txt": "About this set",
}


def folder(path, files):
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def test_a_tu_set_keeps_its_last_line_and_its_loop_however_it_is_opened(tmp_path, read):
    graphs = [read_graph(folder(tmp_path, TU)), read_graph(tmp_path / "T_A.txt")]
    for graph in (*graphs, read("T.zip", zipped({f"T/{name}": text for name, text in TU.items()}))):
        assert (edges(graph), graph.parts.tolist()) == (["1-2", "3-4", "2-2"], [0, 0, 1, 1, 1])
        assert (texts(graph.edge_data), texts(graph.graph_data)) == ({"label": list("789")}, {"label": ["-1", "1"]})
        assert (graph.default_features, graph.node_data["attributes"].text(4)) == (("label",), "5 0.001")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"T_node_labels.txt": "0\n1"}, "T_node_labels.txt: it has 2 lines for 5 nodes"),
        ({"T_A.txt": "1, 2\n1, 6"}, "T_A.txt: line 2: nodes are numbered from 1 to 5"),
        ({"T_A.txt": "1, 2\n2, 3"}, "line 2: the edge joins two different graphs"),
        ({"T_A.txt": "1, 2\n2,"}, "line 2: expected 2 whole numbers"),
    ],
)
def test_a_tu_set_whose_files_disagree_is_refused(tmp_path, change, message):
    with pytest.raises(ExplorerError, match=message):
        read_graph(folder(tmp_path, TU | change))


def test_a_folder_of_splits_is_one_graph_whose_edges_know_their_file(tmp_path):
    files = {
        "train.txt": "a\tp\tb\nb\tq\tc\n",
        "valid.txt": "x\tp\ty\n",
        "test.txt": "c\tp\ta\n",
        "entities.dict": "0 a",
    }
    graph = read_graph(folder(tmp_path, files))
    assert (edges(graph), graph.relations.texts()) == (["a>b", "b>c", "x>y", "c>a"], list("pqpp"))
    assert graph.edge_data["split"].texts() == ["train", "train", "valid", "test"]


def test_a_folder_with_tables_of_nodes_and_edges_is_joined(tmp_path):
    graph = read_graph(folder(tmp_path, {"edges.csv": "Source,Target\na,b", "nodes.csv": "Id,Label\na,x\nb,y"}))
    assert (edges(graph), texts(graph.node_data)) == (["a-b"], {"Label": ["x", "y"]})


def test_every_public_sample_gives_its_expected_counts(data):
    with (data / "formats" / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) > 30
    for row in rows:
        graph = read_graph(data / "formats" / row["file"], ReadOptions(keep_parallel=True))
        pairs = {frozenset(pair) for pair in zip(graph.sources, graph.targets, strict=True) if pair[0] != pair[1]}
        expected = [int(row[key]) for key in ("nodes", "edges_listed", "undirected_nonloop_pairs", "self_loops")]
        assert [graph.node_count, graph.edge_count, len(pairs), graph.loop_count] == expected, row["file"]
        assert graph.directed == (row["directed"] == "yes"), row["file"]


@pytest.mark.parametrize(
    ("path", "summary", "relations"),
    [
        ("tu/MUTAG", "188 graphs, 3,371 nodes, 3,721 edges", 0),
        ("tu/gin_format/MUTAG.txt", "188 graphs, 3,371 nodes, 3,721 edges", 0),
        ("tu/gin_format/IMDBBINARY.txt", "1,000 graphs, 19,773 nodes, 96,531 edges", 0),
        ("networks/snap/Wiki-Vote.txt", "7,115 nodes, 100,762 edges", 0),
        ("kg/umls", "135 nodes, 6,529 directed edges", 46),
        ("kg/wn18rr", "40,943 nodes, 93,003 directed edges", 11),
        ("kg/rdf/data-cube.ttl", f"62 nodes, {265 - 84} directed edges", 14),
        ("kg/rdf/schemaorg-bib.nt", f"44 nodes, {169 - 63} directed edges", 8),
    ],
)
def test_public_data_sets_have_their_published_sizes(data, path, summary, relations):
    graph = read_graph(data / path)
    assert (graph.summary(), graph.relation_count) == (summary, relations)


def test_cora_gets_its_words_and_classes_by_name(data):
    cora = data / "networks" / "cora"
    graph = read_graph(cora / "cora.cites", ReadOptions(nodes=cora / "cora.content"))
    name, *words, label = (cora / "cora.content").read_text().partition("\n")[0].split()
    assert (graph.summary(), graph.node_data["label"].text(graph.index(name))) == ("2,708 nodes, 5,278 edges", label)
    np.testing.assert_array_equal(graph.node_data["words"].values[graph.index(name)], np.array(words, dtype=int))
