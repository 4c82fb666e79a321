"""Files as other programs write them, which are easy to read as some other graph."""

import io
import re
import shlex

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, read_edge_text, read_graph
from explorer.graph import Column
from tests.formats.samples import edges, spelled_in_every_format, texts, workbook, zipped

FILES = {**spelled_in_every_format(5, [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5)]), "g.g6": "DQc\n"}
TEXT_FILES = [name for name, content in FILES.items() if isinstance(content, str)]


def saved_by_numpy(array, **options):
    stream = io.StringIO()
    np.savetxt(stream, array, **options)
    return stream.getvalue()


@pytest.mark.parametrize("title", ["", "from to weight\n", "Roads, by their length\n"])
@pytest.mark.parametrize("separator", [" ", "|", "\t", ";"])
def test_a_decimal_comma_is_no_separator(read, separator, title):
    text = "7 8 0,25\n8 9 3\n9 7 12,5\n9 5 1,75\n".replace(" ", separator)
    graph = read("g.txt", title.replace("from to weight", separator.join(["from", "to", "weight"])) + text)
    assert edges(graph) == ["7-8", "8-9", "9-7", "9-5"]
    assert graph.edge_data["weight"].values.tolist() == [0.25, 3, 12.5, 1.75]


def test_a_matrix_between_spaces_may_have_decimal_commas(read):
    graph = read("g.txt", "0 0,5 0\n0,5 0 1,5\n0 1,5 0")
    assert (edges(graph), graph.edge_data["weight"].values.tolist()) == (["0-1", "1-2"], [0.5, 1.5])


def test_names_with_spaces_and_digits_keep_their_commas_as_separators(read):
    assert edges(read("g.csv", "Room 1,Room 2\nRoom 2,Hall 3")) == ["Room 1-Room 2", "Room 2-Hall 3"]


@pytest.mark.parametrize(
    ("cells", "expected", "is_noted"),
    [
        (["3.400", "820", "15.000"], None, True),
        (["3.417", "820", "15.321"], [3.417, 820, 15.321], True),
        (["3.400", "0.820", "15.000"], [3.4, 0.82, 15], False),
        (["3.400.000", "820", "15.000"], [3_400_000, 820, 15_000], False),
    ],
)
def test_a_point_that_may_mark_thousands_is_never_passed_in_silence(read, cells, expected, is_noted):
    graph = read("g.csv", "from;to;km\n" + "".join(f"n{row};n{row + 1};{cell}\n" for row, cell in enumerate(cells)))
    column = graph.edge_data["km"].as_numbers()
    assert (None if column.is_text else column.values.tolist()) == expected
    assert ("thousands" in " ".join(graph.notes)) == is_noted


def test_a_matrix_whose_points_may_mark_thousands_says_so(read):
    assert "thousands" in " ".join(read("g.csv", ";a;b;c\na;0;1.200;950\nb;1.200;0;0\nc;950;0;0").notes)


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"fmt": "%d"}, {"header": "edge_index"}])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_edges_saved_by_numpy_keep_their_node_numbers(read, options, transposed, weighted):
    random = np.random.default_rng(3)
    array = random.integers(1, 25, (3 if weighted else 2, 40))
    graph = read("g.txt", saved_by_numpy(array.T if transposed else array, **options), keep_parallel=True)
    assert edges(graph) == [f"{u}-{v}" for u, v in array[:2].T]
    assert not weighted or graph.edge_data["weight"].values.tolist() == array[2].tolist()


def test_an_edge_index_saved_by_pandas_loses_its_labels(read):
    assert edges(read("g.csv", ",0,1,2,3\n0,5,6,7,8\n1,6,7,8,5")) == ["5-6", "6-7", "7-8", "8-5"]


def test_a_node_table_and_a_tu_set_saved_by_numpy_are_read(read, tmp_path):
    (tmp_path / "n.txt").write_text(saved_by_numpy([[2, 0.5], [1, 1.5]]))
    assert texts(read("g.txt", "1 2", nodes=tmp_path / "n.txt").node_data) == {"label": ["1.5", "0.5"]}
    arrays = {"A": [[1, 2], [2, 1]], "graph_indicator": [1, 1], "node_labels": [3, 4]}
    graph = read("T.zip", zipped({f"T_{name}.txt": saved_by_numpy(array) for name, array in arrays.items()}))
    assert (edges(graph), texts(graph.node_data)) == (["1-2"], {"label": ["3", "4"]})


@pytest.mark.parametrize(
    "text",
    [
        "#Record ID\tProtein A\tProtein B\tMethod\n900\t1\t2\tx\n901\t2\t3\ty\n902\t3\t1\tx",
        "# Version 4\n# Record ID,Protein A,Protein B,Method\n900,1,2,x\n901,2,3,y\n902,3,1,x",
        "#Method\tgene1\tgene2\nx\t1\t2\ny\t2\t3\nz\t3\t1",
        "% Method target source\nx 2 1\ny 3 2\nx 1 3",
    ],
)
def test_a_comment_can_be_the_header(read, text):
    graph = read("g.txt", text)
    assert edges(graph) == ["1-2", "2-3", "3-1"]
    assert "Method" in graph.edge_data


def test_columns_are_found_by_their_names_in_a_comment(read, tmp_path):
    assert edges(read("g.txt", "# when who whom\n5 1 2\n6 2 3", source="who", target="whom")) == ["1-2", "2-3"]
    (tmp_path / "n.csv").write_text("#id,age\n1,30\n2,40")
    assert texts(read("g.txt", "1 2", nodes=tmp_path / "n.csv").node_data) == {"age": ["30", "40"]}


@pytest.mark.parametrize("comment", ["# made by me, in May, at home", "# nodes: 3, edges: 2, weighted: yes"])
def test_a_sentence_above_the_rows_is_no_header(read, comment):
    assert list(read("g.csv", f"{comment}\n1,2,0.5\n2,3,1.5").edge_data) == ["weight"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_matrix_that_is_symmetric_but_for_rounding_is_undirected(read, dtype):
    matrix = np.random.default_rng(0).random((7, 7)).astype(dtype)
    matrix += matrix.T
    matrix[1, 4] = np.nextafter(matrix[1, 4], dtype(9))
    assert read("g.txt", saved_by_numpy(matrix)).summary() == "7 nodes, 28 edges"
    matrix[1, 4] *= 1.001
    assert read("g.txt", saved_by_numpy(matrix)).directed


def test_counts_that_differ_by_one_in_a_billion_are_directed(read):
    assert read("g.csv", ",a,b\na,0,1000000000\nb,1000000001,0").directed


@pytest.mark.parametrize("names", ["123", "ab", "12", "abc"])
def test_an_extra_row_of_a_small_or_numbered_matrix_is_named(read, names):
    rows = [",".join([name, *("1" if other != name else "0" for other in names)]) for name in names]
    top = "," + ",".join(names)
    with pytest.raises(ExplorerError, match=f"line {len(names) + 2}: the row has no name, so this is not a square"):
        read("g.csv", "\n".join([top, *rows, ",2" * len(names)]))
    assert read("g.csv", "\n".join([top, ",km" * len(names), *rows])).names == tuple(names)


@pytest.mark.parametrize("options", [{}, {"source": "_start", "target": "_end", "relation": "_type"}])
def test_a_table_may_hold_its_nodes_above_its_edges(read, options):
    graph = read("g.csv", "_id,town,_start,_end,_type\n5,Oslo,,,\n6,Rome,,,\n7,Bern,,,\n,,6,5,FLIES", **options)
    assert (edges(graph), graph.relations.texts()) == (["6>5"], ["FLIES"])
    assert dict(zip(graph.names, graph.node_data["town"].texts(), strict=True)) == {
        "5": "Oslo",
        "6": "Rome",
        "7": "Bern",
    }


@pytest.mark.parametrize(
    "text", ["From,To\nx,y\nq,\ny,z", "x y\ny z\nq", "from;to;weight\nx;y;1\ny;z;2\nq;;\nTotal;;3"]
)
def test_a_row_without_a_target_is_a_node_alone(read, text):
    graph = read("g.csv", text)
    assert (graph.names, edges(graph)) == (("x", "y", "z", "q"), ["x-y", "y-z"])
    assert "a node alone: q." in " ".join(graph.notes)


def test_a_header_is_never_a_list_of_neighbours(read):
    assert read("g.csv", "Source,Target\na,b\nc,", format="adjlist").names == ("a", "b", "c")


@pytest.mark.parametrize(
    "text",
    [
        "a b c\nd e f",
        "1 2\n2 3 5\n3 4",
        "a/b\nb/c",
        "a,0,1,1\nb,1,0,0\nc,1,1,1\nd,0,0,1\ne,1,1,0\nf,0,0,0",
        ",a,b,c,All\na,0,1,0,1\nb,1,0,1,2\nc,0,1,0,1\nAll,1,2,1,4",
    ],
)
def test_all_advice_gives_the_graph_that_it_promises(read, text):
    with pytest.raises(ExplorerError) as refusal:
        read("g.txt", text)
    advice = re.findall(r"(--.*?) reads [^(]*\((.*?)\)", str(refusal.value))
    assert advice
    for flags, summary in advice:
        words = shlex.split(flags)
        options = {flag.removeprefix("--"): value for flag, value in zip(words[0::2], words[1::2], strict=True)}
        assert read("g.txt", text, **options).summary() == summary


def test_advice_that_would_fail_is_not_given(read):
    with pytest.raises(ExplorerError, match=r"line 3: the edge has no source$"):
        read("g.csv", "source,target\na,b\n,c")


def test_numbers_typed_as_text_are_numbers_when_asked_for():
    assert Column.of_text(["12.5", None, "3"]).as_numbers().texts() == ["12.5", None, "3"]
    assert not Column.of_text(["12.5", None, "3"]).as_numbers().is_text
    assert Column.of_text(["12.5", "far"]).as_numbers().is_text


@pytest.mark.parametrize("name", ["g.graphml", "g.gexf", "g.json", "g.gml", "g.dot", "g.net", "g.mtx", "g.ttl"])
@pytest.mark.parametrize("suffix", [".gml", ".graphml", ".json", ".net", ".csv", ".sif", ".tgf", ".adjlist", ".g6"])
def test_a_format_is_read_under_another_formats_suffix(read, name, suffix):
    graph = read(f"misnamed{suffix}", FILES[name])
    assert edges(graph) == edges(read(name, FILES[name]))
    assert ("but it holds" in " ".join(graph.notes)) == (not name.endswith(suffix))


def test_a_workbook_is_read_under_any_name(read):
    assert edges(read("g.csv", FILES["g.xlsx"])) == edges(read("g.xlsx", FILES["g.xlsx"]))


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize(
    "preamble", ["Friendships in the spring term\n", "My network\nExported by: Ann Lee\n\n", "```text\n"]
)
def test_a_preamble_is_skipped_in_every_format(read, name, preamble):
    is_fence = preamble.startswith("```")
    graph = read(name, preamble + FILES[name] + ("\n```\n" if is_fence else ""))
    clean = read(name, FILES[name])
    assert (graph.names, edges(graph)) == (clean.names, edges(clean))
    assert is_fence or any(note.startswith("Skipped") for note in graph.notes)


@pytest.mark.parametrize("name", ["g.net", "g.graphml", "g.json", "g.gml", "g.dot", "g.mtx", "g.ttl"])
def test_a_format_is_recognised_under_a_preamble(read, name):
    assert edges(read("g.txt", "Our class, last year\n" + FILES[name])) == edges(read(name, FILES[name]))


def test_typed_edges_may_have_a_title():
    assert edges(read_edge_text("Who follows whom:\na -> b\nb -> c")) == ["a>b", "b>c"]


def test_lines_keep_their_numbers_under_a_preamble(read):
    with pytest.raises(ExplorerError, match="line 4: expected a node's number"):
        read("g.net", "A title\n*Vertices 2\n*Edges\n1 3")


def test_a_tu_set_may_come_from_a_spreadsheet(read):
    files = {"T_A.txt": "Edge list\n1;2\n2;1", "T_graph_indicator.txt": "1\n1", "T_node_attributes.txt": "0,5;1\n2;1,5"}
    graph = read("T.zip", zipped(files))
    assert (edges(graph), graph.node_data["attributes"].values.tolist()) == (["1-2"], [[0.5, 1], [2, 1.5]])
    assert graph.notes[0].startswith("T_A.txt: Skipped 1 line")


@pytest.mark.parametrize(("encoding", "name"), [("shift_jis", "東京"), ("gbk", "北京"), ("cp1251", "Москва")])
@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        ("g.csv", "source,target\nNAME,x"),
        ("g.json", '{"edges": [["NAME", "x"]]}'),
        ("g.dot", 'graph { "NAME" -- x }'),
        (
            "g.graphml",
            '<?xml version="1.0" encoding="CODE"?><graphml><graph><edge source="NAME" target="x"/></graph></graphml>',
        ),
    ],
)
def test_text_is_read_in_the_encoding_that_is_named(read, tmp_path, encoding, name, file, pattern):
    content = pattern.replace("NAME", name).replace("CODE", encoding).encode(encoding)
    (tmp_path / "n.csv").write_bytes(f"id,city\nx,{name}".encode(encoding))
    graph = read(file, content, encoding=encoding, nodes=tmp_path / "n.csv")
    assert (graph.names, graph.node_data["city"].text(1)) == ((name, "x"), name)
    assert read("g.zip", zipped({file: content}), encoding=encoding).names == (name, "x")


def test_a_wrong_encoding_names_the_way_out(read):
    assert "--encoding" in read("g.csv", "Москва,Тверь".encode("cp1251")).notes[-1]
    with pytest.raises(ExplorerError, match="line 2: this is not text in the encoding utf-8"):
        read("g.csv", "a,b\nb,é".encode("cp1252"), encoding="utf-8")
    for unknown in ("klingon", "zlib"):
        with pytest.raises(ExplorerError, match="no known encoding"):
            read("g.csv", "a,b", encoding=unknown)


def test_matrix_market_of_unsigned_integers_is_read(tmp_path):
    scipy.io.mmwrite(tmp_path / "g.mtx", scipy.sparse.coo_array(np.array([[0, 7], [0, 0]], dtype=np.uint64)))
    graph = read_graph(tmp_path / "g.mtx")
    assert (edges(graph), graph.edge_data["weight"].values.tolist()) == (["1>2"], [7])


def test_lock_files_beside_a_graph_are_passed_over(tmp_path, read):
    files = {"links.xlsx": workbook(Sheet=[("From", "To"), ("a", "b")]), "~$links.xlsx": b"lock", "Thumbs.db": b"x"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert edges(read_graph(tmp_path)) == ["a-b"]
    assert edges(read("g.zip", zipped({"e.csv": "a,b", "~$e.csv": "lock"}))) == ["a-b"]


def test_an_empty_name_is_described_in_a_note(read):
    graph = read("g.json", '{"nodes": [{"id": "a"}], "edges": [{"source": "a", "target": ""}]}')
    assert graph.notes == ("Added 1 node that only edges mention: one with an empty name.",)


def test_a_split_keeps_the_attributes_of_its_nodes(read):
    files = {"train.nt": '<a> <p> <b> .\n<a> <size> "big" .', "test.nt": '<b> <p> <a> .\n<b> <size> "small" .'}
    assert texts(read("g.zip", zipped(files)).node_data) == {"size": ["big", "small"]}


def described(graph):
    relations = None if graph.relations is None else graph.relations.texts()
    return graph.names, edges(graph), relations, texts(graph.edge_data)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("option", "value"),
    [("separator", ":"), ("source", 2), ("target", 1), ("relation", "absent"), ("two_mode", True), ("sheet", "absent")],
)
def test_no_option_is_ignored_in_silence(read, name, option, value):
    plain = read(name, FILES[name])
    try:
        graph = read(name, FILES[name], **{option: value})
    except ExplorerError:
        return
    flag = "--" + option.replace("_", "-")
    new_notes = " ".join(note for note in graph.notes if note not in plain.notes)
    assert described(graph) != described(plain) or flag in new_notes


@pytest.mark.parametrize("name", FILES)
def test_header_and_no_header_never_both_pass_in_silence(read, name):
    try:
        with_header, without = (read(name, FILES[name], header=header) for header in (True, False))
    except ExplorerError:
        return
    assert described(with_header) != described(without) or "header" in " ".join(with_header.notes + without.notes)


def test_format_csv_overrules_the_suffix(read):
    assert edges(read("g.gml", "a,b\nb,c", format="csv")) == ["a-b", "b-c"]


@pytest.mark.parametrize("name", ["g.graphml", "g.json", "g.dot"])
def test_any_edge_attribute_can_be_the_relation(read, name):
    text = {
        "g.graphml": '<graphml><graph><edge source="a" target="b"><data key="verb">saw</data></edge>'
        '<edge source="a" target="b"><data key="verb">met</data></edge></graph></graphml>',
        "g.json": '[{"source": "a", "target": "b", "verb": "saw"}, {"source": "a", "target": "b", "verb": "met"}]',
        "g.dot": "graph { a -- b [verb=saw]; a -- b [verb=met] }",
    }[name]
    assert read(name, text, relation="Verb").relations.texts() == ["saw", "met"]


def test_the_relation_none_holds_in_every_format(tmp_path):
    (tmp_path / "g.sif").write_text("a pp b")
    graph = read_graph(tmp_path / "g.sif", ReadOptions(relation="none"))
    assert (graph.relations, texts(graph.edge_data)) == (None, {"relation": ["pp"]})


def test_a_matrix_with_a_name_missing_is_not_read_as_one_without_names(read):
    with pytest.raises(ExplorerError, match="line 2: the row has no name"):
        read("g.csv", ",1,2,3,4,5,6\n,0,1,0,0,0,0\n" + "".join(f"{row},1,0,0,0,0,0\n" for row in range(2, 7)))


def test_a_table_of_one_column_is_refused(read):
    with pytest.raises(ExplorerError, match="needs two columns"):
        read("g.csv", "From\n1\n2\n3")


@pytest.mark.parametrize("line", ["about 1, 2", "#DIV/0!, 2"])
def test_a_damaged_first_line_of_a_tu_set_is_no_preamble(read, line):
    with pytest.raises(ExplorerError, match="line 1: expected 2 whole numbers"):
        read("T.zip", zipped({"T_A.txt": f"{line}\n2, 1", "T_graph_indicator.txt": "1\n1"}))


def test_an_edge_in_two_splits_stays_in_the_training_set(read):
    rows = ["a,b,test", "b,c,test", "b,c,valid", "a,b,train", "c,d,valid", "b,c,train"]
    graph = read("g.csv", "\n".join(["from,to,Split", *rows]))
    assert (edges(graph), graph.edge_data["Split"].texts()) == (["a-b", "c-d", "b-c"], ["train", "valid", "train"])
    assert graph.notes[1:] == (
        "All 2 test edges are in train, so they count as train only.",
        "1 of the 2 valid edges is in train, so it counts as train only.",
    )


def test_a_node_alone_may_have_a_space_in_its_name(read):
    assert read("g.csv", "Source,Target,Weight\na,b,1\nNew York,,").names == ("a", "b", "New York")


@pytest.mark.parametrize("header", ["id,u,v", "edge_id,a,b", "#id,u,v"])
def test_the_ids_of_edges_are_no_nodes(read, header):
    assert edges(read("g.csv", f"{header}\n70,1,2\n71,2,3\n72,3,1")) == ["1-2", "2-3", "3-1"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g.txt", "My matrix\n[[0, 1, 0], [1, 0, 1], [0, 1, 0]]", ["0-1", "1-2"]),
        ("g.txt", "One small graph\n\nB_\nB?", ["0:0-0:1"]),
        ("g.sif", "My proteins\na pp b\nb pp c", ["a-b", "b-c"]),
        ("g.adjlist", "My old friends\n\na b c\nb c\nc", ["a-b", "a-c", "b-c"]),
    ],
)
def test_a_title_is_skipped_where_no_keyword_marks_the_start(read, name, text, expected):
    graph = read(name, text)
    assert edges(graph) == expected
    assert any(note.startswith("Skipped 1 line") for note in graph.notes)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.sif", "Proteins of yeast\na pp b\nb pp c"),
        ("g.tgf", "My graph\na A\nb B\n#\na b"),
        ("g.adjlist", "My pals\na b c\nb c"),
    ],
)
def test_a_first_line_that_may_be_a_title_or_data_gets_a_note_that_works(read, name, text):
    assert "start it with “# ”" in " ".join(read(name, text).notes)
    assert set(read(name, "# " + text).names) <= set("abc")


@pytest.mark.parametrize("suffix", [".net", ".gml", ".mtx"])
def test_a_list_of_edges_under_another_suffix_is_named(read, suffix):
    with pytest.raises(ExplorerError, match=r"--format edges reads it as a list of edges \(3 nodes, 2 edges\)"):
        read(f"g{suffix}", "% downloaded\n1 2\n2 3\n")
