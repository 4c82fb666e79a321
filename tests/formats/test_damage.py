"""Whatever a file holds, reading it ends in a sound graph or in one line that names the file."""

import gzip
import random
import re

import pytest

from explorer.errors import ExplorerError, LimitError
from explorer.formats import limits, read_graph
from tests.formats.samples import spelled_in_every_format, unzipped, workbook, zipped

FILES = {
    **spelled_in_every_format(4, [(1, 2), (1, 3), (2, 3), (3, 4)]),
    "g.g6": "DQc\nCF\n",
    "g.s6": ":Fa@x^\n",
    "g.d6": "&DI?AO?\n",
    "g.content": "a 0 1 0 x\nb 1 1 0 y\nc 0 0 1 x\n",
    "g.csv.gz": gzip.compress(b"a,b\nb,c\n", mtime=0),
}
SPLINTERS = (
    *(bytes([byte]) for byte in b"\"'[]{}<>,;:#%*&\\\n\t -0\0\xff"),
    b"9" * 25,
    b"1e999",
    b"null",
    "²".encode(),
)


def damaged(content, choose):
    if content.startswith(b"PK") and choose.random() < 0.8:
        members = unzipped(content)
        name = choose.choice([name for name in members if "theme" not in name and "docProps" not in name])
        return zipped({**members, name: damaged(members[name], choose)})
    pieces = re.findall(rb"\w+|.", content, re.DOTALL)
    for _ in range(choose.randint(1, 3)):
        start = choose.randrange(len(pieces) + 1)
        end = start + choose.choice([0, 1, 1, 1, 2, 5, len(pieces)])
        pieces[start:end] = choose.choice([[], [choose.choice(SPLINTERS)], choose.sample(pieces, min(1, len(pieces)))])
    return b"".join(pieces)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.filterwarnings("error", "ignore:The default load_merged_cells:DeprecationWarning")
def test_a_damaged_file_never_gives_a_traceback(read, name):
    choose, whole = random.Random(name), FILES[name]
    for _ in range(60):
        try:
            graph = read(name, damaged(whole.encode() if isinstance(whole, str) else whole, choose))
        except ExplorerError as error:
            assert name in str(error) and "\n" not in str(error)
            continue
        assert len(set(graph.names)) == graph.node_count
        assert set(graph.sources) | set(graph.targets) <= set(range(graph.node_count))
        assert all(len(column) == graph.node_count for column in graph.node_data.values())
        assert all(len(column) == graph.edge_count for column in graph.edge_data.values())


@pytest.mark.parametrize(
    "name",
    ["g.graphml", "g.gexf", "g.json", "g.gml", "g.dot", "g.mtx", "g.col", "gin.txt", "g.xlsx", "tu.zip", "g.csv.gz"],
)
def test_a_format_that_can_tell_refuses_a_file_that_is_cut_off(read, name):
    with pytest.raises(ExplorerError):
        read(name, FILES[name][: len(FILES[name]) * 4 // 5])


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [b"", b" \n\n", b"\xef\xbb\xbf", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_an_empty_or_foreign_file_is_refused(read, name, content):
    with pytest.raises(ExplorerError, match=name):
        read(name, content)


def test_a_missing_file_a_pickle_and_prose_are_refused(read, tmp_path):
    with pytest.raises(ExplorerError, match=r"absent\.csv: cannot read"):
        read_graph(tmp_path / "absent.csv")
    with pytest.raises(ExplorerError, match="can run code"):
        read("g.gpickle", b"\x80\x04N.")
    with pytest.raises(ExplorerError, match="no known format"):
        read("letter.xyz", "Dear reader, this is no graph at all.\n")


def far_cell():
    members = unzipped(workbook(Sheet=[("a", "b"), ("b", "c")]))
    sheet = "xl/worksheets/sheet1.xml"
    return zipped({**members, sheet: members[sheet].replace(b'r="B2"', b'r="XFD1048576"')})


ENTITIES = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
PAST_A_LIMIT = {
    "nodes.net": lambda: "*Vertices 4000000000\n*Edges\n1 2\n",
    "nodes.paj": lambda: "*Vertices 15000000\n" * 50,
    "nodes.col": lambda: "p edge 4000000000 1\ne 1 2\n",
    "edges.col": lambda: "p edge 2 4000000000\ne 1 2\n",
    "nodes.mtx": lambda: "%%MatrixMarket matrix coordinate pattern general\n4000000000 4000000000 1\n1 2\n",
    "dense.mtx": lambda: "%%MatrixMarket matrix array real general\n1000000 1000000\n1\n",
    "nodes.s6": lambda: ":~~~~~~~~\n",
    "nodes.g6": lambda: "~~~~~~~~\n",
    "nodes.txt": lambda: "1\n4000000000 0\n0 1 1\n0 1 0\n",
    "entities.graphml": lambda: f'<!DOCTYPE graphml [{ENTITIES}]><graphml><graph><node id="&e9;"/></graph></graphml>',
    "entities.gexf": lambda: f'<!DOCTYPE gexf [{ENTITIES}]><gexf><graph><node id="&e9;"/></graph></gexf>',
    "deep.graphml": lambda: "<graphml>" + "<graph>" * 100_000,
    "deep.json": lambda: "[" * 100_000 + "]" * 100_000,
    "deep.gml": lambda: "graph [ " * 100_000,
    "deep.dot": lambda: "graph " + "{" * 100_000,
    "deep.ttl": lambda: "<a> <b> " + "<<( <a> <b> " * 100_000 + "<c>" + " )>>" * 100_000 + " .",
    "product.dot": lambda: "graph {{ {{{0}}} -- {{{0}}} }}".format(" ".join(map(str, range(8000)))),
    "bomb.txt.gz": lambda: gzip.compress(b"1 2\n" * 2**18) * 2000,
    "bomb.zip": lambda: zipped({"edges.txt": bytes(40 * 2**20)}),
    "wide.csv": lambda: ",".join(map(str, range(20_000))),
    "wide.dot": lambda: "graph { a [" + " ".join(f"k{n}=1" for n in range(10_001)) + "] }",
    "far.xlsx": far_cell,
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_with_that_limit(read, name):
    with pytest.raises(LimitError, match="limit"):
        read(name, PAST_A_LIMIT[name]())


@pytest.mark.parametrize("name", [name for name in FILES if name not in ("g.content", "g.csv.gz")])
def test_every_reader_heeds_the_limit_on_edges(read, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_EDGES", 3)
    with pytest.raises(LimitError, match="edges are past the limit of 3"):
        read(name, FILES[name])


def test_xml_never_reads_another_file(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    entity = f'<!DOCTYPE graphml [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(ExplorerError, match="entities"):
        read("g.graphml", entity + '<graphml><graph><node id="a"><data key="k">&x;</data></node></graph></graphml>')
