import codecs

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions, preview_table, read_edge_text, write_table
from explorer.formats.tables.rows import split_rows
from tests.formats.samples import edges, texts, workbook

CLEAN = "source,target,weight\nAnn Lee,José,1.5\nJosé,007,1200\n007,7,3\n7,NA,4\n"
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "semicolons and decimal commas": SEMICOLONS.replace("1.5", "1,5").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "a title": "Who knows whom,,\n,,\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.replace("source,target", "SOURCE,Target"),
    "from and to": CLEAN.replace("source,target", "From,To"),
    "quotes": '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    "another order": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "one accent stored apart": CLEAN.replace("é", "e\u0301", 1),
    "a no-break space": CLEAN.replace(" ", "\xa0"),
    "a row of units": CLEAN.replace("weight\n", "weight\n-,-,kg\n"),
    "a repeated header": CLEAN.replace("007,7,3", "source,target,weight\n007,7,3"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "|" + CLEAN.rstrip().replace("t\n", "t\n---,---,---\n").replace(",", "|").replace("\n", "|\n|") + "|",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, how):
    graph = read("g.csv", SAVED[how])
    assert edges(graph) == ["Ann Lee-José", "José-007", "007-7", "7-NA"]
    assert graph.edge_data["weight"].values.tolist() == [1.5, 1200, 3, 4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('\ufeffa,b\n"b","c"\nc,a', "a-b b-c c-a"),
        ("# edges\n0 1 # first\n\n1\t2\n2   0 # the last one", "0-1 1-2 2-0"),
        ("a b # first\nb c", "a-b b-c"),
        ("#a #b\n#b c", "#a-#b #b-c"),
        ("% sym\n% 2 3 3\n1 2\n2 3", "1-2 2-3"),
        ("a -> b -> c\nd <- c", "a>b b>c c>d"),
        ("a--b, b--c", "a-b b-c"),
        ("0-1\n1-2", "0-1 1-2"),
        ("0-1, 1-2, 2-0", "0-1 1-2 2-0"),
        ("x-1,y-1\ny-1,z-2", "x-1-y-1 y-1-z-2"),
        ("(0, 1)\n(1, 2)", "0-1 1-2"),
        ("edges = [('a', 'b', 0.5),\n ('b', 'c', 2)]", "a-b b-c"),
        ("0: 1 2\n1: 2\n2:", "0-1 0-2 1-2"),
        ("3 2\n1 2 5\n2 3 7", "1-2 2-3"),
        (",0,1\n0,a,b\n1,b,c", "a-b b-c"),
        (",0,1\n0,5,6\n1,6,7\n2,7,5\n3,7,8", "5-6 6-7 7-5 7-8"),
        ("user,item\nu1,i1\nu2,i1", "u1-i1 u2-i1"),
        ("Id,Source,Target,Type\n0,a,b,Directed\n1,b,a,Directed", "a>b b>a"),
        ("start,end\nend,a\na,start", "start-end end-a a-start"),
        ("0 1 1\n1 2 1\n2 0 1", "0-1 1-2 2-0"),
    ],
)
def test_edges_are_read_as_they_are_typed(text, expected):
    assert " ".join(edges(read_edge_text(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a\tlikes\tb\nb\tknows\tc",
        "a,b,likes\nb,c,knows",
        "head,relation,tail\na,likes,b\nb,knows,c",
        "Object;Subject;Predicate\nb;a;likes\nc;b;knows",
        "h r t\na likes b\nb knows c",
    ],
)
def test_triples_are_directed_edges_with_relations(read, text):
    graph = read("g.txt", text)
    assert (edges(graph), graph.relations.texts()) == (["a>b", "b>c"], ["likes", "knows"])


@pytest.mark.parametrize(
    ("text", "expected", "weights"),
    [
        ("0 1 0\n1 0 1\n0 1 0", "0-1 1-2", None),
        ("0,1,2,3\n1,0,0,0\n2,0,0,0\n3,0,0,0", "0-1 0-2 0-3", [1, 2, 3]),
        (",a,b,c\nb,0,0,2\na,0,1,0\nc,,,", "b>c a>b", [2, 1]),
        ("a,b,c\n0,1,1\n1,0,0\n1,0,0", "a-b a-c", None),
        ("0,1,2,3\n0,1,0,0\n1,0,0,0\n0,0,0,1\n0,0,1,0", "0-1 2-3", None),
        (",1.0,2.0\n1,0,1\n2,1,0", "1-2", None),
        ("a;b\nb;c;d\ne\nf; a ;g", "a-b b-c b-d f-a f-g", None),
    ],
)
def test_matrices_and_adjacency_lists_are_recognised_and_say_so(read, text, expected, weights):
    graph = read("g.csv", text)
    assert " ".join(edges(graph)) == expected
    assert [column.values.tolist() for column in graph.edge_data.values()] == [weights] * bool(weights)
    assert "--format edges" in graph.notes[-1]


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("a b c\nd e f", "--source 1 --target 2", {"source": 1, "target": 3}, "a-c d-f"),
        ("1 2\n2 3 5\n3 4", "line 2 has 3 cells.*--format adjlist", {"format": "adjlist"}, "1-2 2-3 2-5 3-4"),
        ("a/b\nb/c", "line 1.*--separator", {"separator": "/"}, "a-b b-c"),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(read, text, message, options, expected):
    with pytest.raises(ExplorerError, match=message):
        read("g.txt", text)
    assert " ".join(edges(read("g.txt", text, **options))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\na,b\n,c\n", "line 3: the edge has no source"),
        ("source,target\na,b\nb;c\n", "line 3: the edge has no target"),
        ("source,target\nLee, Ann,bob\nbob,cy\n", "line 2: 3 cells under a header of 2"),
        ('a,b\n"b,c\nc,d\n', "line 2: a quotation mark is never closed"),
        (",a,b,c\na,0,1,0\nb,1,0,yes\nc,0,1,0", "line 3: an entry of the adjacency matrix"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\nTotal,1,2,1", "not a square matrix"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n,1,2,1", "not a square matrix"),
        (",a,b,c,All\na,0,1,0,1\nb,1,0,1,2\nc,0,1,0,1\nAll,1,2,1,4", "are the totals of the others"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(ExplorerError, match=message):
        read("g.csv", text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a,b\nb,a", "Merged 1 repeated edge"),
        ("ann,bob\nBob,cy", "“bob” and “Bob” look alike"),
        ("1,2.0\n2,3.0", "“2.0” and “2” look alike"),
        ("from,to,w\na,b,1\nb,c,2\nc,a,#DIV/0!", "w is read as text, because “#DIV/0!”"),
        ('from,to,w\na,b,"1,200"\nb,c,2', "comma in 1,200"),
        ("left,right\na,b\nb,c\nc,a", "use --header"),
        ("3 2\n0 1\n1 2", "--header skips it"),
        ("# Directed graph\n0 1", "--directed"),
        ("source,target", "no rows"),
    ],
)
def test_what_may_not_be_meant_gets_a_note(read, text, note):
    assert note in " ".join(read("g.csv", text).notes)


def test_repeated_edges_merge_only_within_a_relation_and_a_direction(read):
    text = "source,target,relation\na,b,x\na,b,x\na,b,y\nb,a,x"
    counts = [read("g.csv", text, **o).edge_count for o in ({}, {"directed": False}, {"keep_parallel": True})]
    assert counts == [3, 2, 4]


@pytest.mark.parametrize(
    "table",
    [
        "Id,group,age\nb,y,2\na,x,1\nc,x,3",
        "My people\n\nage;group;name\n1;x;a\n2;y;b\n3;x;c",
        ",values,\nid,group,age\na,x,1\nb,y,2\nc,x,3",
    ],
)
def test_a_node_table_is_joined_by_name(read, tmp_path, table):
    (tmp_path / "nodes.csv").write_text(table)
    graph = read("g.csv", "a,b", nodes=tmp_path / "nodes.csv")
    assert (graph.names, texts(graph.node_data)) == (("a", "b", "c"), {"group": list("xyx"), "age": list("123")})


def test_a_node_without_a_row_has_missing_values_and_a_note(read, tmp_path):
    (tmp_path / "g.content").write_text("b 0 1 0 x\na 1 1 0 y\n")
    graph = read("g.cites", "a b\nb c", nodes=tmp_path / "g.content")
    np.testing.assert_array_equal(graph.node_data["words"].values, [[1, 1, 0], [0, 1, 0], [np.nan] * 3])
    assert graph.node_data["label"].texts() == ["y", "x", None]
    assert "no row for 1 node: c" in graph.notes[0]


def test_a_workbook_gives_its_sheets_of_edges_and_nodes(read, tmp_path):
    book = workbook(
        About=[("Made in", 2024)],
        Nodes=[("Id", "Group"), (7, "x"), ("007", "y"), ("NA", "x")],
        Sheet3=[(None, "My graph"), (), (None, "Source", "Target"), (None, 7.0, "007")],
    )
    graph = read("g.xlsx", book)
    assert (graph.names, edges(graph), texts(graph.node_data)) == (
        ("7", "007", "NA"),
        ["7-007"],
        {"Group": list("xyx")},
    )
    assert "not About" in graph.notes[-1]
    assert read("g.xlsx", book, sheet="nodes").edge_count == 0
    assert preview_table(tmp_path / "g.xlsx").sheet == "Sheet3"
    with pytest.raises(ExplorerError, match="About, Nodes and Sheet3"):
        read("g.xlsx", book, sheet=9)


def test_a_preview_shows_the_rows_even_when_they_cannot_be_read(tmp_path):
    (tmp_path / "g.csv").write_text("a;b;c\nd;e;f")
    seen = preview_table(tmp_path / "g.csv")
    assert (seen.rows, seen.separator) == ((("a", "b", "c"), ("d", "e", "f")), ";")
    assert "cannot tell" in seen.problem
    seen = preview_table(tmp_path / "g.csv", ReadOptions(source=3, target=1))
    assert (seen.source, seen.target, seen.problem) == ("column 3", "column 1", None)


def test_no_written_text_can_run_as_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["=name"], [[name] for name in ("=1+1", "+a", "-a", "@a", "-1", "007", -0.1)])
    assert (tmp_path / "t.csv").read_text().split() == ["'=name", "'=1+1", "'+a", "'-a", "'@a", "-1", "007", "-0.1"]


@pytest.mark.parametrize("separator", [",", "\t", " ", "¦"])
@given(rows=st.lists(st.lists(st.text("ab7é𝔸", max_size=10), min_size=1, max_size=4), max_size=8))
def test_cells_of_any_length_are_split_as_python_splits_them(separator, rows):
    found = split_rows("\n".join(separator.join(["x", *row, "y"]) for row in rows), separator)
    expected = [["x", *(cell for cell in row if cell or separator != " "), "y"] for row in rows]
    assert [found.cells(row) for row in range(len(found))] == expected
    assert len(set(found.pool)) == len(found.pool)


def test_an_unnamed_row_under_the_names_of_a_matrix_is_no_node(read):
    graph = read("g.csv", ",a,b,c,d\n,-,-,-,-\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0")
    assert (graph.node_count, " ".join(edges(graph))) == (4, "a-b b-c c-d")


def test_totals_are_a_node_when_a_matrix_is_asked_for(read):
    assert read("g.csv", ",a,b,All\na,0,1,1\nb,1,0,1\nAll,1,1,2", format="matrix").names == ("a", "b", "All")
