import csv
import json

import numpy as np
import pytest

from explorer.errors import ExplorerError
from explorer.formats import read_embeddings, write_embeddings
from explorer.graph import Graph

NAMES = ["30", "=1+1", "<b>&", "100%_\\", "007", "7", "NA", "a,b", "node"]
GRAPH = Graph(tuple(NAMES))
ROWS = np.random.default_rng(0).normal(size=(len(NAMES), 3)) * [1e-9, 1, 1e9]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".npz"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_read_back_exactly_and_by_name(tmp_path, suffix, dtype):
    write_embeddings(tmp_path / f"e{suffix}", NAMES[::-1], ROWS.astype(dtype)[::-1], {})
    np.testing.assert_array_equal(read_embeddings(tmp_path / f"e{suffix}", GRAPH), ROWS.astype(dtype))


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_a_table_holds_a_header_names_and_numbers_alone(tmp_path, suffix, separator):
    write_embeddings(tmp_path / f"e{suffix}", NAMES, ROWS, {"seed": 1})
    header, *rows = csv.reader((tmp_path / f"e{suffix}").read_text().splitlines(), delimiter=separator)
    assert header == ["node", "e0", "e1", "e2"]
    assert [row[0] for row in rows] == ["30", "'=1+1", *NAMES[2:]]
    assert [list(map(float, row[1:])) for row in rows] == ROWS.tolist()


def test_npz_and_pt_hold_the_settings_and_load_without_running_code(tmp_path):
    import torch

    for name in ("e.npz", "e.pt"):
        write_embeddings(tmp_path / name, NAMES, ROWS, {"seed": np.int64(1)})
    arrays, tensors = np.load(tmp_path / "e.npz", allow_pickle=False), torch.load(tmp_path / "e.pt", weights_only=True)
    assert arrays["nodes"].tolist() == tensors["nodes"] == NAMES
    assert arrays["embeddings"].tolist() == tensors["embeddings"].tolist() == ROWS.tolist()
    assert json.loads(arrays["settings"].item()) == tensors["settings"] == {"seed": 1}


@pytest.mark.parametrize(
    "text", ["2 2\nb 3 4\na 1 2", "a,1,2\nb,3,4", ",id,0,1\n0,a,1,2\n1,b,3,4", "Id;x;y\na;1,0;2\nb;3;4"]
)
def test_embeddings_from_other_tools_are_read(tmp_path, text):
    (tmp_path / "e.txt").write_text(text)
    assert read_embeddings(tmp_path / "e.txt", Graph(("a", "b"))).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,2", "no row for 1 node: b"),
        ("a,1,2\nb,3,4\na,5,6", "two rows"),
        ("a,1,2\nb,3,x", "line 2"),
        ("a,1,2\nb,,4", "missing"),
    ],
)
def test_embeddings_that_do_not_fit_the_graph_are_refused(tmp_path, text, message):
    (tmp_path / "e.csv").write_text(text)
    with pytest.raises(ExplorerError, match=message):
        read_embeddings(tmp_path / "e.csv", Graph(("a", "b")))


def test_pickled_arrays_are_refused(tmp_path):
    np.savez(tmp_path / "e.npz", nodes=np.array(NAMES, dtype=object), embeddings=ROWS)
    with pytest.raises(ExplorerError, match="plain text and numbers"):
        read_embeddings(tmp_path / "e.npz", GRAPH)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".npz"])
def test_names_that_differ_invisibly_read_back(tmp_path, suffix):
    names = ("a", " a", "a ", "", "'=b", "=b", "é", "e\u0301", "x\r\ny", "n\xa0b", '"', "#c")
    rows = np.arange(2.0 * len(names)).reshape(-1, 2)
    write_embeddings(tmp_path / f"e{suffix}", names[::-1], rows[::-1], {})
    assert read_embeddings(tmp_path / f"e{suffix}", Graph(names)).tolist() == rows.tolist()


def test_a_padded_name_finds_its_row_in_another_tools_table(tmp_path):
    (tmp_path / "e.csv").write_text("id;x\nb;2\n a ;1")
    assert read_embeddings(tmp_path / "e.csv", Graph((" a ", "b"))).tolist() == [[1], [2]]
